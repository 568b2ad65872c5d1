//! The turn order.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Command, chat};
use crate::act::{Act, check_room};
use crate::error::{Result, refuse};
use crate::language::{Args, Word};
use crate::turns::Entry;
use crate::{Order, Token, TokenId, limits};

const INITIATIVES: std::ops::RangeInclusive<f64> = -1_000_000.0..=1_000_000.0;

pub(super) const COMMANDS: &[Command] = &[
    Command {
        usage: "turn add TOKEN [INITIATIVE]... [--with TOKEN]...",
        about: "Puts tokens in the turn order, after those of equal or higher initiative. INITIATIVE is a number, or \
                dice that are rolled for each. Once a turn has ended, a newcomer waits for its place to come round. \
                A player may add their own token, or give it an initiative if it has none, unless locking is on.",
        example: "turn add \"Old Tom\" 1d20+2",
        is_gms: false,
        run: |act, args| {
            let tokens = act.own_tokens(args.all("TOKEN").chain(args.all("--with")))?;
            enter(act, tokens, joined(args, "INITIATIVE").as_ref())
        },
    },
    Command {
        usage: "turn roll [TOKEN]... [--dice FORMULA]",
        about: "Rolls initiative, by default 1d20, and places each token by it as `turn add` does. With no TOKEN it \
                rolls for those of yours in the order that have none. A player's initiative shows in the chat.",
        example: "turn roll \"Old Tom\" --dice 1d20+2",
        is_gms: false,
        run: roll,
    },
    Command {
        usage: "turn set TOKEN INITIATIVE|none...",
        about: "Changes an entry's initiative, and leaves it in its place.",
        example: "turn set \"Old Tom\" 14.5",
        is_gms: true,
        run: |act, args| {
            let (mut order, place) = entry(act, args.word("TOKEN"))?;
            let word = joined(args, "INITIATIVE|none").filter(|word| !word.is("none"));
            order.entries[place].initiative = word.map(|word| initiative(act, &word, "")).transpose()?;
            save(act, order, false)
        },
    },
    Command {
        usage: "turn move TOKEN PLACE",
        about: "Moves an entry to a place in the list, counted from 1 at the top. Whoever is then on top has the turn.",
        example: "turn move \"Old Tom\" 1",
        is_gms: true,
        run: |act, args| {
            let (mut order, place) = entry(act, args.word("TOKEN"))?;
            let to = args.word("PLACE").whole(1..=order.entries.len() as i32)?;
            order.shift(order.entries[place].token, to as usize - 1);
            save(act, order, false)
        },
    },
    Command {
        usage: "turn sort [--restart]",
        about: "Sorts the order by initiative, highest first. In mid-round the turn stays with its token; --restart \
                goes back to the start of round 1.",
        example: "turn sort",
        is_gms: true,
        run: |act, args| {
            let mut order = order(act)?;
            order.sort(args.has("--restart"));
            save(act, order, args.has("--restart"))
        },
    },
    Command {
        usage: "turn next [TOKEN]",
        about: "Ends the turn of the token on top. Whoever controls it may, and a player cannot undo that. Given a \
                TOKEN, it is refused unless that one is on top, so that two people never end two turns.",
        example: "turn next",
        is_gms: false,
        run: next,
    },
    Command {
        usage: "turn previous",
        about: "Goes back a turn. The token that was on top gets back the path that it had, unless it has moved.",
        example: "turn previous",
        is_gms: true,
        run: |act, _| {
            let mut order = order(act)?;
            if !order.previous() {
                refuse!("this is the first turn of round 1");
            }
            act.take_back_turn(order).map(|()| summary(act))
        },
    },
    Command {
        usage: "turn list",
        about: "Gives the round, the token on `top`, and the entries from there. A player gets those of the party and \
                of the creatures that they have seen.",
        example: "turn list",
        is_gms: false,
        run: |act, _| {
            let (mut value, turns) = (summary(act), act.game().turns_for(act.who.into()));
            let entries = turns
                .entries
                .iter()
                .map(|turn| json!({ "token": turn.token, "initiative": turn.initiative }));
            (value["entries"], value["tracking"], value["locks"]) =
                (entries.collect(), turns.tracks.into(), json!(turns.locks));
            Ok(value)
        },
    },
    Command {
        usage: "turn remove TOKEN...",
        about: "Takes tokens out of the turn order.",
        example: "turn remove \"Old Tom\"",
        is_gms: true,
        run: |act, args| {
            let mut order = order(act)?;
            for word in args.all("TOKEN") {
                let (whole, place) = entry(act, word)?;
                order.remove(whole.entries[place].token);
            }
            save(act, order, false)
        },
    },
    Command {
        usage: "turn clear",
        about: "Empties the turn order. The next one starts at round 1.",
        example: "turn clear",
        is_gms: true,
        run: |act, _| save(act, Order::default(), false),
    },
];

fn order(act: &Act) -> Result<Order> {
    let Some(order) = act.game().order() else { refuse!("the turn order is empty; `turn add` starts one") };
    Ok(order.clone())
}

/// The order, and the place in it of a token.
fn entry(act: &mut Act, word: &Word) -> Result<(Order, usize)> {
    let ((id, token), order) = (act.token(word)?, order(act)?);
    let place =
        order.place_of(id).ok_or_else(|| word.wrong(format!("{} is not in the turn order", token.name)))?;
    Ok((order, place))
}

fn summary(act: &Act) -> Value {
    let turns = act.game().turns_for(act.who.into());
    json!({ "round": turns.round, "top": turns.entries.first().filter(|_| turns.has_top).map(|turn| &turn.token) })
}

fn save(act: &mut Act, order: Order, is_new_turn: bool) -> Result<Value> {
    act.put_order(order, is_new_turn).map(|()| summary(act))
}

/// A formula may be typed with spaces in it.
fn joined(args: &Args, key: &'static str) -> Option<Word> {
    let join = |a: Word, b: Word| Word {
        text: format!("{} {}", a.text, b.text),
        span: a.span.start..b.span.end,
        ..a
    };
    args.all(key).cloned().reduce(join)
}

/// A player's is told to everyone, as that of the token of that name.
fn initiative(act: &mut Act, word: &Word, name: &str) -> Result<f64> {
    let (total, roll) = match word.number(INITIATIVES) {
        Ok(number) => (number, None),
        Err(_) => match chat::throw(act, word) {
            Ok((roll, label)) if label.is_empty() => {
                (roll.total as f64, Some(roll).filter(|roll| !roll.dice.is_empty()))
            }
            _ => return Err(word.expected("a number, or dice such as 1d20+2")),
        },
    };
    if !act.is_gm() {
        let number = if roll.is_none() { format!(" is {total}") } else { String::new() };
        chat::post(act, None, format!("initiative for {name}{number}"), roll)?;
    }
    Ok(total)
}

fn enter(act: &mut Act, tokens: Vec<(TokenId, Token)>, word: Option<&Word>) -> Result<Value> {
    let mut order = act.game().order().cloned().unwrap_or_default();
    let current =
        |order: &Order, id: TokenId| order.place_of(id).map(|place| order.entries[place].initiative);
    if !act.is_gm() {
        // Either would let a player put themselves on top.
        if act.game().locks().on {
            refuse!("while locking is on, only the GM may change the turn order");
        }
        if let Some((_, token)) = tokens.iter().find(|(id, _)| current(&order, *id).flatten().is_some()) {
            refuse!("{} already has an initiative; only the GM may change it", token.name);
        }
        act.can_be_undone = false;
    }
    let new = tokens.iter().filter(|(id, _)| current(&order, *id).is_none()).count();
    check_room("entries in the turn order", order.entries.len() + new, limits::TURNS)?;
    let mut initiatives = serde_json::Map::new();
    for (id, token) in &tokens {
        let initiative = word.map(|word| initiative(act, word, &token.name)).transpose()?;
        if initiative.is_some() || current(&order, *id).is_none() {
            order.add(Entry { token: *id, initiative }, |top| act.game().trails.contains_key(&top));
        }
        initiatives.insert(token.name.clone(), json!(current(&order, *id)));
        // A game from before there were turns has no record of who is in sight.
        act.table.meet(token.map, &[], &BTreeSet::from([*id]), &[])?;
    }
    let mut value = save(act, order, false)?;
    value["initiatives"] = initiatives.into();
    Ok(value)
}

fn roll(act: &mut Act, args: &Args) -> Result<Value> {
    let is_dice = |word: &&Word| word.text.contains('+') || word.text.to_lowercase().contains("d20");
    if let Some(word) = args.all("TOKEN").filter(is_dice).find(|word| {
        act.game().token_named(&word.text).is_none_or(|id| !act.game().tokens[&id].obeys(act.who))
    }) {
        return Err(word.wrong("give the dice as one word after --dice, as in `turn roll Ann --dice 1d20+2`"));
    }
    let mut tokens = act.own_tokens(args.all("TOKEN"))?;
    if tokens.is_empty() {
        let game = act.game();
        let blank = game.entries_for(act.who.into()).filter(|(_, entry)| entry.initiative.is_none());
        let blank = blank.map(|(_, entry)| (entry.token, game.tokens[&entry.token].clone()));
        tokens = blank.filter(|(_, token)| token.obeys(act.who)).collect();
    }
    if tokens.is_empty() {
        refuse!("no entry of yours lacks an initiative; name the tokens to roll for");
    }
    let plain = Word { text: "1d20".to_owned(), span: 0..0, is_quoted: true };
    enter(act, tokens, Some(args.get("--dice").unwrap_or(&plain)))
}

fn next(act: &mut Act, args: &Args) -> Result<Value> {
    if !act.is_gm() && !act.game().controls_top(act.who) {
        refuse!("it is not your turn");
    }
    let mut order = order(act)?;
    if let Some(word) = args.get("TOKEN")
        && let (id, token) = act.token(word)?
        && order.top() != Some(id)
    {
        return Err(word.wrong(format!("it is not the turn of {}", token.name)));
    }
    // Undoing it would give a player the turn back.
    act.can_be_undone = act.is_gm();
    order.next();
    save(act, order, true)
}
