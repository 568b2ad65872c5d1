//! The people at the table.

use serde_json::{Value, json};

use super::Command;
use crate::act::{Act, check_room};
use crate::error::Result;
use crate::game::Record;
use crate::history::Stack;
use crate::invites::new_secret;
use crate::language::{Args, Word};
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
        usage: "player add NAME [--colour COLOUR]",
        about: "Adds a player. The reply holds their invite, which is a secret. It has no address until the game has \
                been hosted. It cannot be undone.",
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
        usage: "player set PLAYER [--name NAME] [--colour COLOUR]",
        about: "Renames a player, or changes their colour.",
        example: "player set Alice --colour teal",
        is_gms: true,
        run: |act, args| {
            let id = act.player(args.word("PLAYER"))?;
            let mut player = act.game().players[&id].clone();
            args.set("--name", &mut player.name, |word| free_name(act, word, Some(id)))?;
            args.set("--colour", &mut player.colour, Word::colour)?;
            act.put(Record::Player(id, Some(player))).map(|()| Value::Null)
        },
    },
    Command {
        usage: "player remove PLAYER",
        about: "Removes a player. Their tokens stay, and the party keeps what they explored. It cannot be undone.",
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
    match act.game().player_named(&name) {
        Some(other) if Some(other) != keeper => {
            Err(word.wrong(format!("there is already a player {}", word.shown())))
        }
        _ => Ok(name),
    }
}

fn add(act: &mut Act, args: &Args) -> Result<Value> {
    let (name, count) = (free_name(act, args.word("NAME"), None)?, act.game().players.len());
    check_room("players", count + 1, limits::PLAYERS)?;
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
    let who = if word.is("gm") { Person::Gm } else { Person::Player(act.player(word)?) };
    if args.has("--renew") || act.game().secret_of(who).is_none() {
        let (game, invite) = (act.game(), new_secret()?);
        act.put_quietly(match who {
            Person::Player(id) => Record::Player(id, Some(Player { invite, ..game.players[&id].clone() })),
            Person::Gm => Record::Hosting(
                (),
                Some(Hosting { gm_invite: invite, ..game.hosting().cloned().unwrap_or_default() }),
            ),
        })?;
    }
    let invites = act.game().invites(who);
    Ok(json!({ "invite": invites.first(), "others": invites.get(1..) }))
}

fn remove(act: &mut Act, args: &Args) -> Result<Value> {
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
