//! What could come next in a half-typed line.

use super::grammar::{find, next_words};
use super::words::{is_option, split};
use super::{Word, fold, quoted};
use crate::{Knowledge, Person};

const MOST_CHOICES: usize = 60;

#[derive(Debug, Default, PartialEq)]
pub struct Completion {
    /// The byte at which the word to replace starts.
    pub start: usize,
    /// Each ready to put in its place.
    pub choices: Vec<String>,
    /// Of the command, once its name is typed.
    pub usage: Option<&'static str>,
}

pub(crate) fn complete(known: &mut (impl Knowledge + ?Sized), who: Person, line: &str) -> Completion {
    let (mut words, _) = split(line);
    let typing = words.pop_if(|word| word.span.end == line.len());
    let (start, typed) =
        typing.map_or((line.len(), String::new()), |word| (word.span.start, fold(&word.text)));
    let (usage, choices) = choices(known, who, &words, typed.starts_with('-'));
    let choices = choices.into_iter().filter(|choice| fold(choice).starts_with(&typed)).take(MOST_CHOICES);
    let ready = |choice: String| if is_option(&choice) { choice } else { quoted(&choice) };
    Completion { start, choices: choices.map(ready).collect(), usage }
}

fn choices(
    known: &mut (impl Knowledge + ?Sized),
    who: Person,
    words: &[Word],
    wants_option: bool,
) -> (Option<&'static str>, Vec<String>) {
    let owned = |words: Vec<&str>| words.into_iter().map(str::to_owned).collect::<Vec<_>>();
    let Ok((command, grammar, named)) = find(who, words) else {
        let start: String = words.iter().map(|word| word.text.to_lowercase() + " ").collect();
        return (None, owned(next_words(who, &start)));
    };
    let (mut placed, mut slot) = (0, None);
    for (index, word) in words.iter().enumerate().skip(named) {
        if grammar.place(placed).is_some_and(|slot| slot.value == "COMMAND") {
            let who = known
                .game()
                .player_named(&words[index - 1].text)
                .filter(|_| placed > 0)
                .map_or(who, Person::Player);
            return choices(known, who, &words[index..], wants_option);
        }
        placed += usize::from(slot.is_none() && !word.is_option());
        slot = grammar.option(&word.text).filter(|slot| word.is_option() && !slot.value.is_empty());
    }
    let Some(slot) = slot.or(grammar.place(placed).filter(|_| !wants_option)) else {
        let unused = grammar
            .slots
            .iter()
            .filter(|slot| slot.repeats || !words.iter().any(|word| Some(&*word.text) == slot.option));
        return (Some(command.usage), owned(unused.filter_map(|slot| slot.option).collect()));
    };
    let mut choices = owned(slot.choices().0);
    match slot.value.split('|').next().unwrap_or_default() {
        "TOKEN" => {
            let ids = known.known_tokens(who.into()).unwrap_or_default();
            choices.extend(ids.iter().map(|id| known.game().tokens[id].name.clone()));
        }
        "PLAYER" => choices.extend(known.game().players.values().map(|player| player.name.clone())),
        "MAP" => choices.extend(known.game().maps.values().map(|board| board.name.clone())),
        label @ ("OBJECT" | "GROUP" | "UPPER" | "LAYER" | "MASK" | "OTHER" | "WEIGHTS") => {
            let fits = |name: &String| match label {
                "GROUP" | "UPPER" => name.starts_with('$') && !name.contains('.'),
                "LAYER" => name.starts_with('$'),
                "MASK" | "OTHER" => name.starts_with('@'),
                _ => label == "OBJECT" || name.starts_with('%'),
            };
            choices.extend(known.game().object_names().filter(fits));
        }
        "PAINT" => choices.extend(known.game().paints().map(|(_, name)| name)),
        "KIND" => choices.extend(known.game().kinds().map(|(_, name)| name.to_owned())),
        "COMMAND" => choices = owned(next_words(who, "")),
        _ => {}
    }
    (Some(command.usage), choices)
}
