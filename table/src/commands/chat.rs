//! Talking, and rolling dice.

use farscroll_world::Dice;
use serde_json::{Value, json};

use super::Command;
use crate::act::Act;
use crate::error::Result;
use crate::language::{Args, Word};
use crate::turns::Deed;
use crate::{Event, Message, Person, Refusal, Roll, dice, limits};

pub(super) const COMMANDS: &[Command] = &[
    Command {
        usage: "say TEXT",
        about: "Speaks to everyone. TEXT is the rest of the line as it stands, and needs no quotes. If it starts with \
                /roll or /gmroll, it is that command.",
        example: "say It's a trap!",
        is_gms: false,
        run: |act, args| speak(act, None, args.word("TEXT")),
    },
    Command {
        usage: "whisper PLAYER TEXT",
        about: "Speaks to one player. Nobody else is sent it, not even the GM.",
        example: "whisper Alice Keep an eye on the thief.",
        is_gms: false,
        run: whisper,
    },
    Command {
        usage: "gm TEXT",
        about: "Speaks to the GM alone.",
        example: "gm I pocket the gem.",
        is_gms: false,
        run: |act, args| speak(act, Some(Person::Gm), args.word("TEXT")),
    },
    Command {
        usage: "roll DICE",
        about: "Rolls dice for everyone to see. Add and take away dice and numbers; kh and kl keep the highest or the \
                lowest few, and dh and dl drop them. Words in square brackets, and any that follow, say what it is for.",
        example: "roll 2d20kh1+5 stealth",
        is_gms: false,
        run: |act, args| roll(act, None, args.word("DICE")),
    },
    Command {
        usage: "gmroll DICE",
        about: "Rolls dice that only you and the GM see.",
        example: "gmroll 2d6+3",
        is_gms: false,
        run: |act, args| roll(act, Some(Person::Gm), args.word("DICE")),
    },
];

fn text(word: &Word) -> Result<String> {
    match word.text.replace(char::is_control, " ").trim() {
        text if (1..=limits::CHAT_LETTERS).contains(&text.chars().count()) => Ok(text.to_owned()),
        _ => Err(word.expected(format!("1 to {} letters", limits::CHAT_LETTERS))),
    }
}

/// A name with spaces needs no quotes: the longest that the words start with is meant.
fn whisper(act: &mut Act, args: &Args) -> Result<Value> {
    let (word, text) = (args.word("PLAYER"), args.word("TEXT"));
    let named = |name: &str| {
        let player = |name: &str| act.game().player_named(name).map(Person::Player);
        let bare = name.trim_start_matches('@').trim_end_matches([':', ',']);
        player(name).or(player(bare)).or(bare.eq_ignore_ascii_case("gm").then_some(Person::Gm))
    };
    let ends = text.text.match_indices(char::is_whitespace).map(|(end, _)| end);
    let ends = ends.take_while(|&end| !word.is_quoted && end < 4 * limits::NAME_LETTERS);
    let longer =
        ends.filter_map(|end| Some((named(&format!("{} {}", word.text, &text.text[..end]))?, end))).last();
    let (to, end) = match longer.or(named(&word.text).map(|to| (to, 0))) {
        Some(found) => found,
        None => (Person::Player(act.player(word)?), 0),
    };
    speak(act, Some(to), &Word { text: text.text[end..].trim_start().to_owned(), ..text.clone() })
}

fn speak(act: &mut Act, to: Option<Person>, word: &Word) -> Result<Value> {
    let (first, rest) = word.text.split_once(char::is_whitespace).unwrap_or((&word.text, ""));
    let dice = Word { text: rest.to_owned(), ..word.clone() };
    match &*first.to_lowercase() {
        "/roll" | "/r" => roll(act, to, &dice),
        "/gmroll" => roll(act, Some(Person::Gm), &dice),
        // What was meant for one person must not reach everyone.
        "/w" | "/whisper" | "/gm" if to.is_none() => {
            Err(word.wrong(format!("give {first} as a command of its own, without `say`")))
        }
        _ => post(act, to, text(word)?, None),
    }
}

fn roll(act: &mut Act, to: Option<Person>, word: &Word) -> Result<Value> {
    let (roll, label) = throw(act, word)?;
    if roll.dice.is_empty() {
        return Err(word.expected("dice such as 2d6+3"));
    }
    let value = json!({ "total": roll.total, "dice": roll.dice });
    post(act, to, label, Some(roll)).map(|_| value)
}

/// Returns what the roll is for, too.
pub(super) fn throw(act: &mut Act, word: &Word) -> Result<(Roll, String)> {
    let (text, name) = (text(word)?, act.game().person_name(act.who).to_owned());
    let mut luck = match &mut act.table.fixed_dice {
        // Each person has a stream of their own, so that a private roll changes nobody else's.
        Some((seed, rolls)) => {
            let stream = crc32fast::hash(name.as_bytes());
            let count = rolls.entry(stream).and_modify(|count| *count += 1).or_default();
            Dice::new(*seed, &[stream.into(), *count])
        }
        None => Dice::new(
            getrandom::u64().map_err(|cause| Refusal::new(format!("no dice can be rolled: {cause}")))?,
            &[],
        ),
    };
    let (roll, label) = dice::roll(&text, &mut luck).map_err(|refusal| word.wrong(refusal))?;
    Ok((roll, label))
}

pub(super) fn post(act: &mut Act, to: Option<Person>, text: String, roll: Option<Roll>) -> Result<Value> {
    if to.is_none() {
        act.check_lock(Deed::Chat)?;
    }
    let (game, gm) = (act.game(), act.table.gm_name().filter(|_| act.is_gm()));
    let message = Message {
        from: gm.map_or_else(|| game.person_name(act.who).to_owned(), |name| format!("GM {name}")),
        colour: game.colour_of(act.who),
        to: to.map(|to| game.person_name(to).to_owned()),
        text,
        roll,
        between: to.map(|to| [act.who, to]),
    };
    act.table.save_message(&message)?;
    act.events.push(Event::Chat(message));
    Ok(Value::Null)
}
