//! Scripts that call scripts.
//!
//! Each line is a command of its own, with all that follows from it, but their changes make one step. An
//! argument is put into a word after the line is split, so it can never become another word or an option.

use std::cell::Cell;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::editor::{command, objects};
use super::{Command, perform};
use crate::act::Act;
use crate::error::{Result, refuse};
use crate::language::{self, ARROW, Args, Word};
use crate::{Event, Refusal, limits};

pub(super) const COMMANDS: &[Command] = &[
    command(
        "script run FILE [ARGUMENT]... [=> OBJECT]",
        "Runs a file of commands as one step, whole or not at all. In it, {1} stands for the first argument, and {1=7} \
         gives that a default. Names that start with _, such as @_noise, are its own, and go when it ends. It may call \
         others, 16 deep; those are looked for beside it.",
        "script run cave.txt 7 => $cave",
        run,
    ),
    command(
        "return OBJECT",
        "Ends a script that was called. The name after the caller's arrow is given a copy of the object.",
        "return $cave",
        |act, args| objects::describe_word(act, args.word("OBJECT")),
    ),
];

/// Where a command stands among scripts.
#[derive(Clone, Default)]
pub(crate) struct Call {
    depth: u32,
    folder: PathBuf,
    /// Of all the scripts under the first.
    lines_run: Option<Rc<Cell<u32>>>,
}

impl Call {
    pub(crate) fn is_within_script(&self) -> bool {
        self.depth > 0
    }
}

/// One script at work.
struct Run<'a, 'b> {
    act: &'a mut Act<'b>,
    call: Call,
    /// Where in the step each of the editor's records is, so that one that keeps changing is there once.
    places: FxHashMap<String, usize>,
}

impl Run<'_, '_> {
    /// Does something as a command of its own. Returns its value, and the command's name.
    fn line(&mut self, work: impl FnOnce(&mut Act) -> Result<Value>) -> Result<(Value, String)> {
        let (who, mut inner) = (self.act.who, Act::new(self.act.table, self.act.who));
        inner.call = self.call.clone();
        let value = work(&mut inner)?;
        let (name, is_ours) = (inner.step.command.clone(), inner.who == who && inner.can_be_undone);
        let (events, step) = match is_ours {
            true => (inner.conclude()?, inner.step),
            false => (inner.finish(Value::Null)?.events, Default::default()),
        };
        // Seats hear of the whole script at its end, when a walk that was hidden might no longer be.
        self.act.events.extend(events.into_iter().map(|event| match event {
            Event::TokenMoved { token, .. } => Event::TokenChanged { token },
            other => other,
        }));
        self.act.events.dedup();
        let whole = &mut self.act.step;
        for change in step.changes {
            let key = change.after.object().map(|_| change.after.key()).transpose()?;
            match key.map(|(key, _)| self.places.entry(key)) {
                Some(Entry::Occupied(place)) => whole.changes[*place.get()].after = change.after,
                new => {
                    new.map(|new| new.or_insert(whole.changes.len()));
                    whole.changes.push(change);
                }
            }
        }
        whole.fog.extend(step.fog);
        whole.relaid.extend(step.relaid);
        Ok((value, name))
    }
}

/// With a script's own names made unlike its caller's, and then its arguments put in.
fn filled(mut word: Word, arguments: &[&Word], depth: u32) -> Result<Word> {
    if !word.is_quoted && ["$_", "@_", "%_"].iter().any(|start| word.text.starts_with(start)) {
        word.text.insert_str(word.text.find('.').unwrap_or(word.text.len()), &format!(":{depth}"));
    }
    let (mut text, mut rest) = (String::new(), &*word.text);
    while let Some((before, after)) = rest.split_once('{') {
        let hole = after.split_once('}').and_then(|(inside, after)| {
            let (number, default) =
                inside.split_once('=').map_or((inside, None), |(number, default)| (number, Some(default)));
            Some((number.parse::<usize>().ok()?.checked_sub(1)?, default, after))
        });
        let (value, after) = match hole {
            Some((place, default, after)) => match arguments.get(place).map(|given| &*given.text).or(default)
            {
                Some(value) => (value, after),
                None => {
                    refuse!("this script needs argument {}, and was given {}", place + 1, arguments.len())
                }
            },
            None => ("{", after),
        };
        (text, rest) = (text + before + value, after);
        if text.len() > limits::LINE_BYTES {
            refuse!(
                "with its arguments, this line is longer than the limit of {} KB",
                limits::LINE_BYTES >> 10
            );
        }
    }
    let text = text + rest;
    Ok(Word { is_quoted: word.is_quoted || text != word.text, text, span: word.span })
}

fn read(path: &Path) -> Result<Vec<Vec<u8>>, String> {
    match path.metadata().map_err(|cause| cause.to_string())? {
        file if !file.is_file() => Err("it is not a file".to_owned()),
        file if file.len() > limits::SCRIPT_BYTES => {
            Err(format!("it is over the limit of {} MB", limits::SCRIPT_BYTES >> 20))
        }
        _ => std::fs::File::open(path)
            .and_then(|file| crate::script::lines(file).collect())
            .map_err(|cause| cause.to_string()),
    }
}

fn run(act: &mut Act, args: &Args) -> Result<Value> {
    let (file, arguments) = (args.word("FILE"), args.all("ARGUMENT").collect::<Vec<_>>());
    let (path, depth) = (act.call.folder.join(&file.text), act.call.depth + 1);
    if depth > limits::SCRIPT_DEPTH {
        refuse!("scripts may call scripts {} deep, and no more", limits::SCRIPT_DEPTH);
    }
    let lines = read(&path).map_err(|cause| file.wrong(format!("{}: {cause}", path.display())))?;
    let lines_run = act.call.lines_run.clone().unwrap_or_default();
    let call = Call { depth, folder: path.with_file_name(""), lines_run: Some(Rc::clone(&lines_run)) };
    let (mut run, mut result) = (Run { act, call, places: FxHashMap::default() }, None);
    for (number, line) in (1..).zip(&lines) {
        let mut perform_line = || {
            let Ok(line) = str::from_utf8(line) else {
                refuse!("this line is not UTF-8 text; save the script as UTF-8")
            };
            if language::is_blank(line) {
                return Ok(None);
            } else if lines_run.replace(lines_run.get() + 1) >= limits::SCRIPT_LINES {
                refuse!("one call may run {} lines in all", limits::SCRIPT_LINES);
            }
            let words = language::numbered(line)?.1.into_iter().map(|word| filled(word, &arguments, depth));
            let mut words = words.collect::<Result<Vec<_>>>()?;
            let (value, command) = run.line(|inner| perform(inner, &words))?;
            Ok(words.pop().filter(|_| command == "return").map(|name| (name, value)))
        };
        result = perform_line().map_err(|refusal: Refusal| {
            let place = format!("{}:{number}: ", path.display());
            let message =
                if refusal.message.starts_with(&place) { refusal.message } else { place + &refusal.message };
            Refusal { message, span: Some(file.span.clone()), ..refusal }
        })?;
        if result.is_some() {
            break;
        }
    }
    let is_own = |name: &str| name.split('.').next().is_some_and(|name| name.ends_with(&format!(":{depth}")));
    let caller = run.act.call.clone();
    let value = match (result, args.get(ARROW)) {
        (Some((from, _)), Some(to)) => {
            let copy = |inner: &mut Act| {
                inner.call = caller;
                objects::copy(inner, &Word { span: to.span.clone(), ..from }, to)
            };
            run.line(copy)?.0
        }
        (Some((from, _)), None) if is_own(&from.text) => {
            return Err(file.wrong("what it returns needs a name; add one after =>"));
        }
        (None, Some(to)) => return Err(to.wrong(format!("{} returns nothing", path.display()))),
        (result, None) => result.map_or(Value::Null, |(_, value)| value),
    };
    let own = run.act.game().objects.values().map(|object| object.name.clone()).filter(|name| is_own(name));
    for text in own.collect::<Vec<_>>() {
        run.line(|inner| objects::remove(inner, &Word { text, ..file.clone() }).map(|()| Value::Null))?;
    }
    act.step.changes.retain(|change| change.before != change.after);
    act.is_concluded = true;
    Ok(value)
}
