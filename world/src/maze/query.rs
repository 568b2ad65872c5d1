//! Picks tiles by their tags: `(cave or crypt) and not water`.

use std::iter::Peekable;
use std::vec::IntoIter;

use crate::fold_tag;

const DEEPEST: usize = 32;
const MOST_WORDS: usize = 500;

pub enum Query {
    Tag(String),
    Not(Box<Query>),
    All(Vec<Query>),
    Any(Vec<Query>),
}

#[derive(PartialEq)]
enum Word {
    Tag(String),
    And,
    Or,
    Not,
    Open,
    Close,
}

type Words = Peekable<IntoIter<Word>>;

fn split(text: &str) -> Result<Vec<Word>, String> {
    const QUOTES: &str = "\"'“”‘’";
    let (mut words, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let word;
        (word, rest) = match first {
            '(' => (Word::Open, after),
            ')' => (Word::Close, after),
            '&' => (Word::And, after.trim_start_matches('&')),
            '|' | ',' => (Word::Or, after.trim_start_matches('|')),
            '!' | '-' => (Word::Not, after),
            _ if QUOTES.contains(first) => {
                let quoted = after.split_once(|letter| QUOTES.contains(letter));
                quoted
                    .map(|(tag, after)| (Word::Tag(fold_tag(tag)), after))
                    .ok_or("a quote is never closed")?
            }
            _ => {
                let end = rest.find(|letter: char| letter.is_whitespace() || "()&|,".contains(letter));
                let (tag, after) = rest.split_at(end.unwrap_or(rest.len()));
                match &*fold_tag(tag) {
                    "and" => (Word::And, after),
                    "or" => (Word::Or, after),
                    "not" => (Word::Not, after),
                    tag => (Word::Tag(tag.to_owned()), after),
                }
            }
        };
        // "a, b, or c" has one `or` between the last two.
        if word != Word::Or || words.last() != Some(&Word::Or) {
            words.push(word);
        }
        rest = rest.trim_start();
    }
    Ok(words)
}

fn any(words: &mut Words, depth: usize) -> Result<Query, String> {
    let mut choices = vec![all(words, depth)?];
    while words.next_if_eq(&Word::Or).is_some() {
        choices.push(all(words, depth)?);
    }
    Ok(Query::Any(choices))
}

fn all(words: &mut Words, depth: usize) -> Result<Query, String> {
    let mut needs = vec![one(words, depth)?];
    while !matches!(words.peek(), None | Some(Word::Or | Word::Close)) {
        words.next_if_eq(&Word::And);
        needs.push(one(words, depth)?);
    }
    Ok(Query::All(needs))
}

fn one(words: &mut Words, depth: usize) -> Result<Query, String> {
    match words.next() {
        _ if depth > DEEPEST => Err(format!("it is nested more than {DEEPEST} deep")),
        Some(Word::Tag(tag)) => Ok(Query::Tag(tag)),
        Some(Word::Not) => Ok(Query::Not(Box::new(one(words, depth + 1)?))),
        Some(Word::Open) => {
            let inner = any(words, depth + 1)?;
            words.next().map(|_| inner).ok_or("a ( is never closed".to_owned())
        }
        None => Err("a tag is missing at its end".to_owned()),
        Some(_) => Err("a tag is missing before an `and`, an `or` or a )".to_owned()),
    }
}

impl Query {
    /// An empty one passes everything.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut words = split(text)?.into_iter().peekable();
        match words.len() {
            0 => return Ok(Self::All(Vec::new())),
            1..=MOST_WORDS => {}
            _ => return Err(format!("it has more than {MOST_WORDS} words")),
        }
        let query = any(&mut words, 0)?;
        words.next().map_or(Ok(query), |_| Err("a ) has no ( before it".to_owned()))
    }

    /// `tags` are folded.
    pub fn passes(&self, tags: &[String]) -> bool {
        match self {
            Self::Tag(tag) => tags.contains(tag),
            Self::Not(inner) => !inner.passes(tags),
            Self::All(parts) => parts.iter().all(|part| part.passes(tags)),
            Self::Any(parts) => parts.iter().any(|part| part.passes(tags)),
        }
    }

    pub(super) fn tags(&self) -> Vec<&str> {
        match self {
            Self::Tag(tag) => vec![tag],
            Self::Not(inner) => inner.tags(),
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::tags).collect(),
        }
    }
}
