//! Reads a usage line, and matches words against it.
//!
//! A usage line is the command's name, then its slots. `NAME` takes a word, `on|off` one of those
//! words, and `--size SQUARES` an option. Brackets make a slot optional, and `...` lets it repeat.

use super::Word;
use super::values::nearest;
use super::words::is_option;
use crate::commands::{Command, all};
use crate::error::{Result, refuse};
use crate::{Person, Refusal};

pub(crate) struct Grammar {
    pub(crate) name: String,
    pub(super) slots: Vec<Slot>,
}

pub(super) struct Slot {
    /// With its dashes.
    pub(super) option: Option<&'static str>,
    /// What it takes. Empty for a flag.
    pub(super) value: &'static str,
    is_needed: bool,
    pub(super) repeats: bool,
}

/// A command's words, each under the option or the label of its slot.
pub(crate) struct Args(Vec<(&'static str, Word)>);

impl Slot {
    fn key(&self) -> &'static str {
        self.option.unwrap_or(self.value)
    }

    /// The words that it takes as they stand, and whether it takes others too.
    pub(super) fn choices(&self) -> (Vec<&'static str>, bool) {
        let (open, fixed): (Vec<_>, _) =
            self.value.split('|').partition(|part| part.starts_with(char::is_uppercase));
        (fixed, !open.is_empty())
    }

    fn accept(&self, word: &Word) -> Result<(&'static str, Word)> {
        let (choices, is_open) = self.choices();
        match choices.iter().find(|choice| word.is(choice)) {
            Some(choice) => Ok((self.key(), Word { text: (*choice).to_owned(), ..word.clone() })),
            None if is_open => Ok((self.key(), word.clone())),
            None => {
                let mut refusal = word.expected(choices.join(" or "));
                refusal.message.extend(
                    nearest(&word.text, choices).map(|choice| format!("; did you mean \"{choice}\"?")),
                );
                Err(refusal)
            }
        }
    }
}

impl Grammar {
    pub(crate) fn new(usage: &'static str) -> Self {
        let mut parts = usage.split_whitespace().peekable();
        let is_name = |part: &&str| part.chars().all(|letter| letter.is_ascii_lowercase());
        let name = std::iter::from_fn(|| parts.next_if(is_name)).collect::<Vec<_>>().join(" ");
        let bare = |part: &'static str| part.trim_matches(['[', ']', '.']);
        let mut slots = Vec::new();
        while let Some(part) = parts.next() {
            let option = Some(bare(part)).filter(|name| is_option(name));
            let last =
                if option.is_some() && !part.contains(']') { parts.next().unwrap_or(part) } else { part };
            let value = if option == Some(bare(last)) { "" } else { bare(last) };
            slots.push(Slot {
                option,
                value,
                is_needed: !part.starts_with('['),
                repeats: last.contains("..."),
            });
        }
        Self { name, slots }
    }

    pub(super) fn option(&self, name: &str) -> Option<&Slot> {
        let name = name.replace("color", "colour");
        self.slots.iter().find(|slot| slot.option == Some(&name))
    }

    /// The slot for the word that has this many others before it, options apart.
    pub(super) fn place(&self, index: usize) -> Option<&Slot> {
        let mut places = self.slots.iter().filter(|slot| slot.option.is_none());
        places.clone().nth(index).or(places.next_back().filter(|slot| slot.repeats))
    }

    /// `words` are those after the name, which ends at byte `end`.
    pub(crate) fn parse(&self, words: &[Word], end: usize) -> Result<Args> {
        let see = || format!("see `help {}`", self.name);
        let (mut args, mut rest, mut placed) = (Args(Vec::new()), words.iter(), 0);
        while let Some(word) = rest.next() {
            // What follows `as PLAYER` has options of its own.
            if !word.is_option() || self.place(placed).is_some_and(|slot| slot.value == "COMMAND") {
                let slot = self.place(placed).ok_or_else(|| {
                    word.wrong(format!(
                        "{} is one word too many; put a name with spaces in quotes, or {}",
                        word.shown(),
                        see()
                    ))
                })?;
                args.0.push(slot.accept(word)?);
                placed += 1;
                continue;
            }
            let slot = self
                .option(&word.text)
                .ok_or_else(|| word.unknown("option", self.slots.iter().filter_map(|slot| slot.option)))?;
            if !slot.repeats && args.has(slot.key()) {
                return Err(word.wrong(format!("{} is given twice", slot.key())));
            }
            args.0.push(match slot.value {
                "" => (slot.key(), word.clone()),
                value => slot.accept(
                    (rest.next().filter(|next| !next.is_option()))
                        .ok_or_else(|| word.wrong(format!("{} needs {value} after it", slot.key())))?,
                )?,
            });
        }
        match self.slots.iter().find(|slot| slot.is_needed && !args.has(slot.key())) {
            Some(slot) => {
                let end = words.last().map_or(end, |word| word.span.end);
                Err(Refusal {
                    span: Some(end..end),
                    ..Refusal::new(format!(
                        "`{}` needs {}; {}",
                        self.name,
                        [slot.option.unwrap_or_default(), slot.value].join(" ").trim(),
                        see()
                    ))
                })
            }
            None => Ok(args),
        }
    }
}

impl Args {
    pub(crate) fn all(&self, key: &'static str) -> impl Iterator<Item = &Word> {
        self.0.iter().filter(move |(under, _)| *under == key).map(|(_, word)| word)
    }

    pub(crate) fn get(&self, key: &'static str) -> Option<&Word> {
        self.all(key).next()
    }

    pub(crate) fn has(&self, key: &'static str) -> bool {
        self.get(key).is_some()
    }

    /// For a slot that the usage line says is needed.
    pub(crate) fn word(&self, key: &'static str) -> &Word {
        self.get(key).unwrap_or_else(|| panic!("{key} is not a needed slot of this command"))
    }

    /// Reads an option into `target`, if it was given.
    pub(crate) fn set<T>(
        &self,
        key: &'static str,
        target: &mut T,
        read: impl FnOnce(&Word) -> Result<T>,
    ) -> Result<()> {
        if let Some(word) = self.get(key) {
            *target = read(word)?;
        }
        Ok(())
    }

    /// Whichever of two opposite flags was given.
    pub(crate) fn switch(&self, on: &'static str, off: &'static str) -> Result<Option<bool>> {
        match (self.has(on), self.get(off)) {
            (true, Some(word)) => Err(word.wrong(format!("{on} and {off} cannot both be given"))),
            (is_on, is_off) => Ok((is_on || is_off.is_some()).then_some(is_on)),
        }
    }

    /// The options that were given, each with a word of it.
    pub(crate) fn options(&self) -> impl Iterator<Item = (&'static str, &Word)> {
        self.0.iter().filter(|(key, _)| key.starts_with("--")).map(|(key, word)| (*key, word))
    }
}

/// The words that can follow `start` in the names of the commands open to someone.
pub(super) fn next_words(who: Person, start: &str) -> Vec<&'static str> {
    let names = all().iter().filter(|(command, _)| command.is_open_to(who)).map(|(_, grammar)| &grammar.name);
    let mut words: Vec<&str> = names.filter_map(|name| name.strip_prefix(start)?.split(' ').next()).collect();
    let mut seen = rustc_hash::FxHashSet::default();
    words.retain(|word| seen.insert(*word));
    words
}

/// The command that some words start with, and how many of them are its name.
pub(crate) fn find(who: Person, words: &[Word]) -> Result<(&'static Command, &'static Grammar, usize)> {
    let is_named = |grammar: &Grammar| {
        let mut typed = words.iter();
        grammar.name.split(' ').all(|part| typed.next().is_some_and(|word| word.is(part)))
    };
    if let Some((command, grammar)) = all().iter().find(|(_, grammar)| is_named(grammar)) {
        return match command.is_open_to(who) {
            true => Ok((command, grammar, grammar.name.split(' ').count())),
            false => Err(words[0].wrong(format!("only the GM may use `{}`", grammar.name))),
        };
    }
    let [first, rest @ ..] = words else { refuse!("there is no command on this line; `help` lists them") };
    let family = first.text.to_lowercase();
    let actions = next_words(who, &format!("{family} "));
    if actions.is_empty() {
        // "move" is most likely "token move".
        let whole = all()
            .iter()
            .find(|(command, g)| command.is_open_to(who) && g.name.ends_with(&format!(" {family}")));
        let meant =
            whole.map(|(_, grammar)| grammar.name.as_str()).or_else(|| nearest(&family, next_words(who, "")));
        let hint = meant.map_or("`help` lists them".to_owned(), |name| format!("did you mean \"{name}\"?"));
        return Err(first.wrong(format!("there is no command {}; {hint}", first.shown())));
    }
    let list = format!("`{family}` takes {}", actions.join(", "));
    Err(match rest.first().map(|second| second.unknown(&format!("`{family}` command"), actions)) {
        Some(refusal) if refusal.message.ends_with('?') => refusal,
        Some(refusal) => Refusal { message: format!("{refusal}; {list}"), ..refusal },
        None => first.wrong(list),
    })
}
