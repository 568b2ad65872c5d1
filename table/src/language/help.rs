//! Help for one command, and the reference page for all.

use super::Word;
use super::grammar::find;
use crate::Person;
use crate::commands::{FAMILIES, all};
use crate::error::Result;

const REFERENCE_START: &str = "# Command reference

Every change to a game is one of these lines. [Scripts](scripts.md) gives the syntax and the replies. This page is made
from the commands' definitions by `farscroll commands`.
";

/// With no words, the list of commands; with a family's name, its commands; otherwise one command.
pub(crate) fn help(who: Person, words: &[Word]) -> Result<String> {
    let open = || all().iter().filter(move |(command, _)| command.is_open_to(who));
    let in_family = |name: &str| {
        words.len() < 2
            && words.iter().all(|word| name.split_once(' ').is_some_and(|(family, _)| word.is(family)))
    };
    let lines = open().filter(|(_, grammar)| in_family(&grammar.name)).map(|(command, grammar)| {
        let summary = command.about.split_inclusive(". ").next().unwrap_or_default().trim();
        format!("{:16}{summary}", grammar.name)
    });
    match lines.collect::<Vec<_>>() {
        lines if lines.is_empty() => {
            let (command, ..) = find(who, words)?;
            Ok(format!("{}\n{}\nExample: {}", command.usage, command.about, command.example))
        }
        lines => Ok(lines.join("\n") + "\n`help COMMAND` says more."),
    }
}

/// The text of `docs/reference.md`.
pub fn reference() -> String {
    let mut page = REFERENCE_START.to_owned();
    for (title, commands) in FAMILIES {
        page += &format!("\n## {title}\n");
        for command in commands {
            let who = if command.is_gms { " GM only." } else { "" };
            page +=
                &format!("\n`{}`\n\n{}{who} Example: `{}`\n", command.usage, command.about, command.example);
        }
    }
    page
}
