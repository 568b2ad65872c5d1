//! The people at the table.

use serde_json::{Value, json};

use super::Command;
use crate::act::{Act, check_room};
use crate::error::{Result, refuse};
use crate::game::Record;
use crate::history::Stack;
use crate::invites::new_secret;
use crate::language::{Args, Word, fold};
use crate::{Hosting, Person, Player, PlayerId, colour_text, limits};

/// For new players, in turn.
const PALETTE: [[u8; 3]; 8] = [
    [52, 120, 220],
    [205, 62, 62],
    [46, 150, 84],
    [150, 84, 204],
    [214, 120, 28],
    [24, 148, 160],
    [206, 72, 148],
    [122, 132, 40],
];

pub(super) const COMMANDS: &[Command] = &[
    Command {
        usage: "player add NAME [--colour COLOUR] [--gm]",
        about: "Adds a player. The reply holds their invite, which is a secret. It has no address until the game has \
                been hosted. It cannot be undone. --gm adds another GM, with every right, whom notices and chat name.",
        example: "player add Alice",
        is_gms: true,
        run: add,
    },
    Command {
        usage: "player invite PLAYER|gm [--renew]",
        about: "Gives an invite. `others` are the same for the host's other addresses. --renew makes a new one: the \
                old one stops working, and whoever is using it is disconnected. That cannot be undone.",
        example: "player invite Alice --renew",
        is_gms: true,
        run: invite,
    },
    Command {
        usage: "player set PLAYER|gm [--name NAME] [--colour COLOUR]",
        about: "Renames a player, or changes their colour. `gm` takes only a name, for notices and chat, or `none`.",
        example: "player set Alice --colour teal",
        is_gms: true,
        run: |act, args| {
            let word = args.word("PLAYER|gm");
            if word.is("gm") {
                return name_gm(act, args);
            }
            let id = act.player(word)?;
            let mut player = act.game().players[&id].clone();
            args.set("--name", &mut player.name, |word| free_name(act, word, Some(id)))?;
            args.set("--colour", &mut player.colour, Word::colour)?;
            act.put(Record::Player(id, Some(player))).map(|()| Value::Null)
        },
    },
    Command {
        usage: "player remove PLAYER",
        about: "Removes a player, or another GM. Their tokens stay, and the party keeps what they explored. It cannot be undone.",
        example: "player remove Bob",
        is_gms: true,
        run: remove,
    },
    Command {
        usage: "player list",
        about: "Lists the players, and says who is connected.",
        example: "player list",
        is_gms: false,
        run: |act, _| {
            let entry = |(id, player): (&PlayerId, &Player)| json!({ "name": player.name, "colour": colour_text(player.colour), "connected": act.game().connected.contains(id) });
            Ok(act.game().players.iter().map(entry).collect())
        },
    },
];

fn free_name(act: &Act, word: &Word, keeper: Option<PlayerId>) -> Result<String> {
    let name = word.name()?;
    if ["gm", "party", "none"].iter().any(|kept| name.eq_ignore_ascii_case(kept)) {
        return Err(
            word.wrong(format!("{} has a meaning of its own, so it cannot be a player's name", word.shown()))
        );
    }
    if other_gm(act, word).is_some() {
        return Err(word.wrong(format!("there is already a GM {}", word.shown())));
    }
    match act.game().player_named(&name) {
        Some(other) if Some(other) != keeper => {
            Err(word.wrong(format!("there is already a player {}", word.shown())))
        }
        _ => Ok(name),
    }
}

/// The name of the other GM that a word means, if it means one.
fn other_gm(act: &Act, word: &Word) -> Option<String> {
    act.game().other_gms().find(|(name, _)| fold(name) == fold(&word.text)).map(|(name, _)| name.to_owned())
}

fn change_hosting(act: &mut Act, change: impl FnOnce(&mut Hosting)) -> Result<()> {
    let mut hosting = act.game().hosting().cloned().unwrap_or_default();
    change(&mut hosting);
    act.put_quietly(Record::Hosting((), Some(hosting)))
}

fn name_gm(act: &mut Act, args: &Args) -> Result<Value> {
    let Some(word) = args.get("--name").filter(|_| !args.has("--colour")) else {
        refuse!("`player set gm` takes --name, and nothing else")
    };
    let name = (!word.is("none")).then(|| word.name()).transpose()?;
    change_hosting(act, |hosting| hosting.gm_name = name).map(|()| Value::Null)
}

fn add(act: &mut Act, args: &Args) -> Result<Value> {
    let (name, count) = (free_name(act, args.word("NAME"), None)?, act.game().players.len());
    check_room("players", count + act.game().other_gms().count() + 1, limits::PLAYERS)?;
    if args.has("--gm") {
        let secret = new_secret()?;
        change_hosting(act, |hosting| _ = hosting.other_gms.insert(name, secret.clone()))?;
        return Ok(json!({ "invite": act.game().invites_with(&secret).first() }));
    }
    let mut colour = PALETTE[count % PALETTE.len()];
    args.set("--colour", &mut colour, Word::colour)?;
    let (invite, id) = (new_secret()?, PlayerId(act.new_id()?));
    act.can_be_undone = false;
    act.put(Record::Player(id, Some(Player { name, colour, invite })))?;
    super::overlays::start_range(act, Person::Player(id))?;
    Ok(json!({ "invite": act.game().invites(Person::Player(id)).first() }))
}

fn invite(act: &mut Act, args: &Args) -> Result<Value> {
    let word = args.word("PLAYER|gm");
    let other = other_gm(act, word);
    let who = if word.is("gm") || other.is_some() { Person::Gm } else { Person::Player(act.player(word)?) };
    let old = match &other {
        Some(other) => act.game().other_gms().find(|(name, _)| name == other).map(|(_, secret)| secret),
        None => act.game().secret_of(who),
    };
    let secret = old.filter(|_| !args.has("--renew")).map_or_else(new_secret, |old| Ok(old.to_owned()))?;
    let (invites, invite) = (act.game().invites_with(&secret), secret);
    match (who, other) {
        (Person::Player(id), _) => {
            act.put_quietly(Record::Player(id, Some(Player { invite, ..act.game().players[&id].clone() })))?
        }
        (_, Some(name)) => change_hosting(act, |hosting| _ = hosting.other_gms.insert(name, invite))?,
        (_, None) => change_hosting(act, |hosting| hosting.gm_invite = invite)?,
    }
    Ok(json!({ "invite": invites.first(), "others": invites.get(1..) }))
}

fn remove(act: &mut Act, args: &Args) -> Result<Value> {
    if let Some(name) = other_gm(act, args.word("PLAYER")) {
        return change_hosting(act, |hosting| _ = hosting.other_gms.remove(&name)).map(|()| Value::Null);
    }
    let id = act.player(args.word("PLAYER"))?;
    let theirs = act
        .game()
        .tokens
        .iter()
        .filter(|(_, token)| token.owners.contains(&id) || token.viewers.contains(&id));
    for (number, mut token) in theirs.map(|(&number, token)| (number, token.clone())).collect::<Vec<_>>() {
        token.owners.retain(|&player| player != id);
        token.viewers.retain(|&player| player != id);
        act.put(Record::Token(number, Some(token)))?;
    }
    act.can_be_undone = false;
    act.put(Record::Player(id, None))?;
    act.put(Record::OverlayNumber(id, None))?;
    [false, true]
        .into_iter()
        .try_for_each(|undone| Stack { who: Person::Player(id), undone }.clear(&act.table.store))?;
    Ok(Value::Null)
}
