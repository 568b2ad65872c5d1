//! Making tokens, changing them and asking about them.

use std::path::Path;

use farscroll_world::limits::RANGE;
use serde_json::{Value, json};

use super::{Command, moves};
use crate::act::{Act, check_room};
use crate::error::{Result, refuse};
use crate::game::{Record, Setting};
use crate::language::{Args, Word, fold};
use crate::token::split_number;
use crate::{Knowledge, PictureId, PlayerId, Token, TokenId, Torch, colour_text, limits, pictures};

/// For tokens with no owner. They are darker than the players' colours, so that nobody takes one for a friend.
const PALETTE: [[u8; 3]; 6] =
    [[122, 36, 36], [92, 66, 38], [58, 78, 44], [74, 46, 96], [66, 72, 82], [108, 44, 76]];
const HIT_POINTS: std::ops::RangeInclusive<i32> = -1_000_000..=1_000_000;
/// What a player may change of a token that they own.
const OWNERS_OPTIONS: [&str; 7] =
    ["--speed", "--hp", "--max-hp", "--mark", "--unmark", "--facing", "--colour"];

macro_rules! with_traits {
    ($start:literal) => {
        concat!(
            $start,
            " [--owner PLAYER|none]... [--viewer PLAYER|none]... [--hidden] [--size LENGTH] [--colour COLOUR] \
             [--picture FILE|none] [--speed LENGTH|none] [--sight LENGTH] [--darkvision LENGTH] \
             [--light BRIGHT,DIM|torch|none] \
             [--light-colour COLOUR] [--cone DEGREES] [--facing DEGREES] [--hp NUMBER|none] [--max-hp NUMBER|none] \
             [--mark MARKER]..."
        )
    };
}

pub(super) const COMMANDS: &[Command] = &[
    Command {
        usage: with_traits!("token add NAME X,Y"),
        about: "Puts a new token with its centre at X,Y. Owners move it, and viewers only share its sight. A hidden \
                token is known to the GM alone. It sees 60 squares unless --sight says otherwise. A torch is 4 squares \
                of bright light and 8 of dim; --cone narrows the light to a beam, which turns with each move. \
                --speed colours its tracked path, and stops nothing.",
        example: "token add \"Old Tom\" 3.5,4.5 --owner Alice --light torch --hp 12",
        is_gms: true,
        run: add,
    },
    Command {
        usage: with_traits!("token set TOKEN... [--name NAME] [--shown] [--unmark MARKER]..."),
        about: "Changes tokens. The options are those of `token add`; --owner and --viewer replace the whole list. \
                An owner may change hit points, markers, speed, facing and colour.",
        example: "token set \"Old Tom\" --darkvision 60ft --mark poisoned",
        is_gms: false,
        run: set,
    },
    Command {
        usage: "token hurt TOKEN NUMBER [--with TOKEN]...",
        about: "Takes hit points from a token, and from those given by --with. They may fall below 0. A negative \
                number heals, up to each one's most.",
        example: "token hurt \"Old Tom\" 5",
        is_gms: false,
        run: hurt,
    },
    Command {
        usage: "token copy TOKEN... [--count NUMBER]",
        about: "Makes numbered copies of tokens, on the nearest free squares. The reply lists their names.",
        example: "token copy Goblin --count 3",
        is_gms: true,
        run: copy,
    },
    Command {
        usage: "token remove TOKEN...",
        about: "Deletes tokens.",
        example: "token remove \"Goblin 2\"",
        is_gms: true,
        run: |act, args| {
            let tokens = act.own_tokens(args.all("TOKEN"))?;
            tokens.into_iter().try_for_each(|(id, _)| act.put(Record::Token(id, None))).map(|()| Value::Null)
        },
    },
    Command {
        usage: "token use TOKEN",
        about: "Switches to a token that you own or view, and to its map. The game reopens there.",
        example: "token use \"Old Tom\"",
        is_gms: false,
        run: |act, args| {
            let (id, token) = act.token(args.word("TOKEN"))?;
            if !token.is_open_to(act.who.into()) {
                return Err(args.word("TOKEN").wrong(format!("you neither own nor view {}", token.name)));
            }
            if act.is_gm() {
                act.put_quietly(Record::Setting(Setting::GmMap, Some(token.map.0)))?;
            }
            act.touch(id).map(|()| Value::Null)
        },
    },
    Command {
        usage: "token show TOKEN",
        about: "Describes a token. The GM also gets its map, its chunk and its offset there. Of one that they \
                merely see, a player gets only its name, place, size, colour and markers.",
        example: "token show \"Old Tom\"",
        is_gms: false,
        run: show,
    },
    Command {
        usage: "token list",
        about: "Lists the names of the tokens that you have or see.",
        example: "token list",
        is_gms: false,
        run: |act, _| {
            let known = act.table.known_tokens(act.who.into())?;
            Ok(known.iter().map(|id| act.game().tokens[id].name.clone()).collect())
        },
    },
];

fn free_name(act: &Act, word: &Word, keeper: Option<TokenId>) -> Result<String> {
    let name = word.name()?;
    match act.game().token_named(&name) {
        Some(other) if Some(other) != keeper => {
            let free = act.game().free_token_name(&name);
            Err(word.wrong(format!("there is already a token {}; \"{free}\" is free", word.shown())))
        }
        _ => Ok(name),
    }
}

/// Creatures of one kind get one colour.
pub(super) fn colour_for(name: &str) -> [u8; 3] {
    PALETTE[crc32fast::hash(fold(split_number(name).0).as_bytes()) as usize % PALETTE.len()]
}

fn add(act: &mut Act, args: &Args) -> Result<Value> {
    check_room("tokens", act.game().tokens.len() + 1, limits::TOKENS)?;
    let name = free_name(act, args.word("NAME"), None)?;
    let colour = colour_for(&name);
    let mut token = Token::new(name, act.map()?, args.word("X,Y").point()?, colour);
    read_traits(act, args, &mut token)?;
    args.set("--picture", &mut token.picture, |word| picture(act, word))?;
    let (id, value) = (TokenId(act.new_id()?), json!({ "name": token.name, "at": token.at }));
    act.put(Record::Token(id, Some(token))).map(|()| value)
}

fn set(act: &mut Act, args: &Args) -> Result<Value> {
    if let Some((option, word)) =
        args.options().find(|(option, _)| !act.is_gm() && !OWNERS_OPTIONS.contains(option))
    {
        return Err(word.wrong(format!("only the GM may use {option}")));
    }
    let mut tokens = act.own_tokens(args.all("TOKEN"))?;
    if let Some(word) = args.get("--name").filter(|_| tokens.len() > 1) {
        return Err(word.wrong("only one token can have that name"));
    }
    for (id, token) in &mut tokens {
        args.set("--name", &mut token.name, |word| free_name(act, word, Some(*id)))?;
        read_traits(act, args, token)?;
    }
    if let Some(word) = args.get("--picture") {
        let picture = picture(act, word)?;
        tokens.iter_mut().for_each(|(_, token)| token.picture = picture);
    }
    tokens
        .into_iter()
        .try_for_each(|(id, token)| act.put(Record::Token(id, Some(token))))
        .map(|()| Value::Null)
}

fn hurt(act: &mut Act, args: &Args) -> Result<Value> {
    let mut tokens = act.own_tokens(args.all("TOKEN").chain(args.all("--with")))?;
    let damage = args.word("NUMBER").whole(HIT_POINTS)?;
    for (_, token) in &mut tokens {
        let Some(hp) = token.hp else { refuse!("{} has no hit points yet", token.name) };
        token.hp =
            Some((hp - damage).clamp(*HIT_POINTS.start(), token.max_hp.unwrap_or(*HIT_POINTS.end()).max(hp)));
    }
    let value = json!({ "hp": tokens[0].1.hp });
    tokens.into_iter().try_for_each(|(id, token)| act.put(Record::Token(id, Some(token)))).map(|()| value)
}

/// The list that an option gives, if it was given.
fn players(act: &Act, args: &Args, option: &'static str) -> Result<Option<Vec<PlayerId>>> {
    let named = args.all(option).filter(|word| !word.is("none")).map(|word| act.player(word));
    let players: std::collections::BTreeSet<PlayerId> = named.collect::<Result<_>>()?;
    Ok(args.has(option).then(|| players.into_iter().collect()))
}

fn or_none<T>(word: &Word, read: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
    (!word.is("none")).then(read).transpose()
}

fn read_traits(act: &Act, args: &Args, token: &mut Token) -> Result<()> {
    let board = &act.game().maps[&token.map];
    for (option, list) in [("--owner", &mut token.owners), ("--viewer", &mut token.viewers)] {
        players(act, args, option)?.into_iter().for_each(|players| *list = players);
    }
    let owner = token.owners.first().and_then(|owner| act.game().players.get(owner));
    if let Some(owner) = owner.filter(|_| args.has("--owner") && PALETTE.contains(&token.colour)) {
        token.colour = owner.colour;
    }
    token.hidden = args.switch("--hidden", "--shown")?.unwrap_or(token.hidden);
    args.set("--size", &mut token.size, |word| word.length(board, limits::TOKEN_SIZE))?;
    args.set("--colour", &mut token.colour, Word::colour)?;
    args.set("--sight", &mut token.sight, |word| word.length(board, 0.0..=RANGE))?;
    args.set("--darkvision", &mut token.darkvision, |word| word.length(board, 0.0..=RANGE))?;
    args.set("--speed", &mut token.speed, |word| or_none(word, || word.length(board, 0.0..=limits::LENGTH)))?;
    args.set("--facing", &mut token.facing, Word::angle)?;
    args.set("--hp", &mut token.hp, |word| or_none(word, || word.whole(HIT_POINTS)))?;
    token.max_hp = token.max_hp.or(token.hp.filter(|&hp| hp > 0 && args.has("--hp")));
    args.set("--max-hp", &mut token.max_hp, |word| or_none(word, || word.whole(1..=*HIT_POINTS.end())))?;
    token.hp = token.hp.or(token.max_hp.filter(|_| !args.has("--hp") && args.has("--max-hp")));

    let lit = token.light.unwrap_or(Torch::PLAIN);
    args.set("--light", &mut token.light, |word| {
        let radii = || {
            if word.is("torch") {
                Ok((Torch::PLAIN.bright, Torch::PLAIN.dim))
            } else {
                super::lights::radii(word, board)
            }
        };
        Ok(or_none(word, radii)?.map(|(bright, dim)| Torch { bright, dim, ..lit }))
    })?;
    match (&mut token.light, args.get("--light-colour").or(args.get("--cone"))) {
        (Some(torch), _) => {
            args.set("--light-colour", &mut torch.colour, Word::colour)?;
            args.set("--cone", &mut torch.cone, |word| word.number(1.0..=360.0))?;
        }
        (None, Some(word)) => {
            return Err(word.wrong(format!("{} carries no light; give it one with --light", token.name)));
        }
        (None, None) => {}
    }

    token.markers.retain(|marker| args.all("--unmark").all(|word| fold(&word.text) != fold(marker)));
    for word in args.all("--mark") {
        if token.markers.iter().all(|marker| fold(marker) != fold(&word.text)) {
            check_room("markers", token.markers.len() + 1, limits::MARKERS)?;
            token.markers.push(word.name()?);
        }
    }
    Ok(())
}

/// Apart from the other traits, so that a file is read once for any number of tokens.
fn picture(act: &Act, word: &Word) -> Result<Option<PictureId>> {
    or_none(word, || Ok(pictures::import(&act.table.store, Path::new(&word.text), true)?.0))
}

fn copy(act: &mut Act, args: &Args) -> Result<Value> {
    let (tokens, mut count, mut names) = (act.own_tokens(args.all("TOKEN"))?, 1, Vec::new());
    args.set("--count", &mut count, |word| word.whole(1..=500))?;
    check_room("tokens", act.game().tokens.len() + tokens.len() * count as usize, limits::TOKENS)?;
    for (_, token) in tokens {
        let mut name = token.name.clone();
        for at in moves::free_places(
            act,
            token.map,
            token.at,
            token.size,
            count as usize,
            &[],
            moves::Arrival::Anywhere,
        )? {
            name = act.game().free_token_name(&name);
            names.push(name.clone());
            let id = TokenId(act.new_id()?);
            act.put(Record::Token(id, Some(Token { name: name.clone(), at, ..token.clone() })))?;
        }
    }
    Ok(names.into())
}

fn show(act: &mut Act, args: &Args) -> Result<Value> {
    let (_, token) = act.token(args.word("TOKEN"))?;
    let mut value = json!({
        "name": token.name,
        "at": token.at,
        "size": token.size,
        "colour": colour_text(token.colour),
        "markers": token.markers,
    });
    if !token.is_open_to(act.who.into()) {
        return Ok(value);
    }
    let (placed, chunk) = act.table.scenery(token.map)?.chunk_at(token.at)?.filter(|_| act.is_gm()).unzip();
    let offset = placed.map(|placed| {
        farscroll_world::tidy(placed.placement.world_from_chunk().inverse().transform_point2(token.at))
    });
    let game = act.game();
    let names = |ids: &[PlayerId]| {
        ids.iter().filter_map(|id| Some(game.players.get(id)?.name.clone())).collect::<Value>()
    };
    let light = |Torch { bright, dim, colour, cone }| json!({ "bright": bright, "dim": dim, "colour": colour_text(colour), "cone": cone });
    let more = json!({
        "map": act.is_gm().then(|| &game.maps[&token.map].name),
        "chunk": chunk.map(|chunk| chunk.name.clone()),
        "offset": offset,
        "picture": token.picture.is_some(),
        "owners": names(&token.owners),
        "viewers": names(&token.viewers),
        "hidden": token.hidden,
        "sight": token.sight,
        "darkvision": token.darkvision,
        "speed": token.speed,
        "light": token.light.map(light),
        "facing": token.facing,
        "hp": token.hp,
        "max_hp": token.max_hp,
    });
    if let (Value::Object(value), Value::Object(more)) = (&mut value, more) {
        value.extend(more);
    }
    Ok(value)
}
