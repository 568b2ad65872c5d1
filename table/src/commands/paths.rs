//! Locking players out of turn, and tracking where tokens go.

use serde_json::{Value, json};

use super::Command;
use crate::act::Act;
use crate::error::{Result, refuse};
use crate::game::{Record, Setting};
use crate::language::{Args, Word, fold};
use crate::{Audience, TokenId, turns};

const MOST_VALUE: f64 = 1e9;
const SWITCHES: &str = "on|off|move|move-initiative|chat|chat-initiative";

pub(super) const COMMANDS: &[Command] = &[
    Command {
        usage: "lock on|off|move|move-initiative|chat|chat-initiative [on|off]",
        about: "Turns locking on or off, or sets one of its options. They are kept, but ignored, while it is off. \
                `move` stops players' moves and their use of doors, and `chat` all that they would say or roll to \
                everyone. The `-initiative` options lift each for whoever controls the token on top.",
        example: "lock move on",
        is_gms: true,
        run: lock,
    },
    Command {
        usage: "track on|off",
        about: "Starts recording the paths of the tokens in the turn order, or stops and forgets them. A token's \
                record starts afresh with each of its turns.",
        example: "track on",
        is_gms: true,
        run: |act, args| {
            let is_on = args.word("on|off").is("on");
            act.put(Record::Setting(Setting::Tracking, is_on.then_some(1))).map(|()| Value::Null)
        },
    },
    Command {
        usage: "path show TOKEN",
        about: "Gives a token's path: its `squares` as x, y and value, once for each time that one was entered; their \
                `sum`; each move's subtotal in `moves`; and its `start`. A player gets only what they saw.",
        example: "path show \"Old Tom\"",
        is_gms: false,
        run: |act, args| {
            let id = in_order(act, args.word("TOKEN"))?;
            Ok(show(act, id))
        },
    },
    Command {
        usage: "path set TOKEN X,Y VALUE",
        about: "Gives a square a value, in the map's units, on the path of a token that you own. At 0 it leaves the \
                path, and one that was not on it is added. The value is for all the times that it was entered.",
        example: "path set \"Old Tom\" 4,4 10",
        is_gms: false,
        run: |act, args| adjust(act, args, 0.0, |_, value| value),
    },
    Command {
        usage: "path add TOKEN X,Y VALUE",
        about: "Adds to the value of a square on a path. A negative VALUE takes away.",
        example: "path add \"Old Tom\" 4,4 -5",
        is_gms: false,
        run: |act, args| adjust(act, args, -MOST_VALUE, |old, more| (old + more).min(MOST_VALUE)),
    },
    Command {
        usage: "token reset TOKEN",
        about: "Puts a tracked token back where its path began, and marks it unmoved. The GM may, and so may the \
                player who last moved it, unless the GM has moved it too.",
        example: "token reset \"Old Tom\"",
        is_gms: false,
        run: |act, args| {
            let (id, token) = act.own_token(args.word("TOKEN"))?;
            turns::reset(act, id, token).map(|at| json!({ "at": at }))
        },
    },
];

fn lock(act: &mut Act, args: &Args) -> Result<Value> {
    let (mut locks, switch) = (act.game().locks(), args.word(SWITCHES));
    let (option, state) = match (&*switch.text, args.get("on|off")) {
        ("on" | "off", None) => (&mut locks.on, switch),
        ("on" | "off", Some(word)) => {
            return Err(word.wrong(format!("{} is one word too many", word.shown())));
        }
        (name, None) => refuse!("`lock {name}` needs on or off"),
        ("move", Some(word)) => (&mut locks.movement, word),
        ("move-initiative", Some(word)) => (&mut locks.move_initiative, word),
        ("chat", Some(word)) => (&mut locks.chat, word),
        (_, Some(word)) => (&mut locks.chat_initiative, word),
    };
    *option = state.is("on");
    act.put(Record::Locks((), Some(locks).filter(|locks| *locks != Default::default())))
        .map(|()| json!(locks))
}

/// A player may name one whose entry they know, though they do not see it now.
fn in_order(act: &mut Act, word: &Word) -> Result<TokenId> {
    let game = act.game();
    let is_known = |id: &TokenId| game.entries_for(act.who.into()).any(|(_, entry)| entry.token == *id);
    let Some(id) = game.token_named(&word.text).filter(is_known) else {
        return Err(word.wrong(format!("{} is not in the turn order", act.token(word)?.1.name)));
    };
    Ok(id)
}

fn show(act: &Act, id: TokenId) -> Value {
    let (game, audience) = (act.game(), Audience::from(act.who));
    let token = &game.tokens[&id];
    let here = if token.is_open_to(audience) { Some(token.map) } else { game.map_of(audience) };
    let path = game.path_for(audience, here, id).unwrap_or_default();
    let dots = path.dots.iter().filter(|dot| dot.value > 0.0);
    let squares: Value =
        dots.map(|dot| json!([dot.at.x.floor() as i64, dot.at.y.floor() as i64, dot.value])).collect();
    let moves: Value = path.moves().map(|(subtotal, _)| subtotal).collect();
    json!({ "squares": squares, "sum": path.sum(), "moves": moves, "start": path.start, "moved": path.mover.is_some() })
}

/// `new` is given the square's value, and the command's.
fn adjust(act: &mut Act, args: &Args, least: f64, new: fn(f64, f64) -> f64) -> Result<Value> {
    let ((id, token), word) = (act.own_token(args.word("TOKEN"))?, args.word("VALUE"));
    let text = fold(&word.text).trim_end_matches(&*fold(&act.game().maps[&token.map].units)).to_owned();
    let value = Word { text, ..word.clone() }.number(least..=MOST_VALUE)?;
    turns::adjust(act, id, args.word("X,Y").point()?.floor(), |old| new(old, value)).map(|()| show(act, id))
}
