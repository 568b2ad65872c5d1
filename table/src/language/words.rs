//! Splits a line into words.

use std::ops::Range;

use crate::error::{Result, refuse};
use crate::{Refusal, limits};

/// Word processors curl quotes, so those count too.
const QUOTES: [(char, char); 4] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];

#[derive(Clone, Debug)]
pub(crate) struct Word {
    pub(crate) text: String,
    /// In the line's bytes.
    pub(crate) span: Range<usize>,
    pub(crate) is_quoted: bool,
}

impl Word {
    pub(crate) fn is_option(&self) -> bool {
        !self.is_quoted && is_option(&self.text)
    }

    pub(crate) fn wrong(&self, message: impl ToString) -> Refusal {
        Refusal { span: Some(self.span.clone()), ..Refusal::new(message) }
    }
}

/// It comes before the name of a command's result, and is read as an option is.
pub(crate) const ARROW: &str = "=>";

pub(super) fn is_option(text: &str) -> bool {
    text.starts_with("--") || text == ARROW
}

/// Text as one word of a command, whatever it holds.
pub fn quoted(text: &str) -> String {
    let is_plain = !text.is_empty()
        && !text.contains(is_space)
        && !text.starts_with(|first| "#!–—".contains(first) || QUOTES.iter().any(|&(open, _)| open == first))
        && !text.starts_with("--")
        && !text.starts_with(ARROW)
        && !text.ends_with(',');
    if is_plain { text.to_owned() } else { format!("\"{}\"", text.replace('"', "\"\"")) }
}

/// Files that were joined have a byte order mark in the middle.
fn is_space(letter: char) -> bool {
    letter.is_whitespace() || letter == '\u{feff}'
}

/// Whether a line holds no command, but at most a comment.
pub fn is_blank(line: &str) -> bool {
    line.trim_start_matches(is_space).chars().next().is_none_or(|first| first == '#')
}

/// What follows any `!N` and `as PLAYER`.
fn command_in(words: &[Word]) -> &[Word] {
    let is_number = |word: &Word| !word.is_quoted && word.text.starts_with('!');
    match &words[words.iter().take_while(|word| is_number(word)).count()..] {
        [first, _, rest @ ..] if first.is("as") => rest,
        words => words,
    }
}

/// Whether the rest of the line is what someone says, in which no letter has a meaning of its own.
fn starts_speech(words: &[Word]) -> bool {
    match command_in(words) {
        [verb] => ["say", "gm", "roll", "gmroll"].iter().any(|name| verb.is(name)),
        [verb, _] => verb.is("whisper"),
        _ => false,
    }
}

/// The words of a line, and whether the last lacks its closing quote.
pub(super) fn split(line: &str) -> (Vec<Word>, bool) {
    let (mut words, mut rest): (Vec<Word>, _) = (Vec::new(), line);
    loop {
        rest = rest.trim_start_matches(is_space);
        let (start, Some(first)) = (line.len() - rest.len(), rest.chars().next()) else {
            return (words, false);
        };
        let in_quotes = QUOTES.iter().find(|&&(open, _)| open == first);
        let in_quotes = in_quotes.map(|&(_, close)| unquote(&rest[first.len_utf8()..], close));
        if starts_speech(&words) {
            let whole = in_quotes.filter(|(_, after)| after.is_some_and(|after| after.trim().is_empty()));
            let text = whole.map_or_else(|| rest.trim_end().to_owned(), |(text, _)| text);
            words.push(Word { text, span: start..line.len(), is_quoted: true });
            return (words, false);
        }
        if let Some((text, after)) = in_quotes {
            rest = after.unwrap_or_default();
            words.push(Word { text, span: start..line.len() - rest.len(), is_quoted: true });
            if after.is_none() {
                return (words, true);
            }
            continue;
        }
        let mut text = rest.split(is_space).next().unwrap_or_default();
        let is_colour = text.len() > 3
            && text.bytes().skip(1).all(|byte| byte.is_ascii_hexdigit())
            && words.last().is_some_and(Word::is_option);
        if first == '#' && !is_colour {
            return (words, false);
        }
        let option = ["--", "–", "—"].iter().find_map(|dashes| text.strip_prefix(dashes));
        let option = option
            .filter(|name| name.starts_with(char::is_alphabetic))
            .and_then(|name| name.split('=').next());
        if option.is_some() {
            text = text.split_inclusive('=').next().unwrap_or(text);
        }
        if text.strip_prefix(ARROW).is_some_and(|name| name.starts_with(['$', '@', '%'])) {
            text = ARROW;
        }
        rest = &rest[text.len()..];
        let span = start..start + text.len();
        match words.last_mut() {
            // "3, 4" is one position.
            Some(x)
                if !x.is_quoted
                    && x.text.strip_suffix(',').and_then(super::number).is_some()
                    && super::number(text).is_some() =>
            {
                (x.text, x.span.end) = (x.text.clone() + text, span.end);
            }
            _ => {
                let text = match text.strip_prefix('/').filter(|_| command_in(&words).is_empty()) {
                    Some("r" | "R") => "roll".to_owned(),
                    Some("w" | "W") => "whisper".to_owned(),
                    Some(name) => name.to_owned(),
                    None => option.map_or(text.to_owned(), |name| format!("--{}", name.to_lowercase())),
                };
                words.push(Word { text, span, is_quoted: false });
            }
        }
    }
}

/// The text up to a closing quote, and what follows that. A doubled quote stands for itself.
fn unquote(mut rest: &str, close: char) -> (String, Option<&str>) {
    let mut text = String::new();
    while let Some((part, after)) = rest.split_once(close) {
        text += part;
        let Some(more) = after.strip_prefix(close) else { return (text, Some(after)) };
        text.push(close);
        rest = more;
    }
    (text + rest, None)
}

/// A line's first `!N` and its second, as far as it has them, and its other words.
pub(crate) fn numbered(line: &str) -> Result<([Option<i64>; 2], Vec<Word>)> {
    if line.len() > limits::LINE_BYTES {
        refuse!("this line is longer than the limit of {} KB", limits::LINE_BYTES >> 10);
    }
    let mut words = match split(line) {
        (words, true) => return Err(words[words.len() - 1].wrong("this quote is never closed")),
        (words, false) => words,
    };
    let mut take = || {
        let word = words
            .first()
            .is_some_and(|word| !word.is_quoted && word.text.starts_with('!'))
            .then(|| words.remove(0));
        let read = |word: Word| {
            let number = word.text[1..].parse().ok().filter(|number| *number >= 0);
            number.ok_or_else(|| word.wrong("expected a whole number after !, such as !12"))
        };
        word.map(read).transpose()
    };
    Ok(([take()?, take()?], words))
}
