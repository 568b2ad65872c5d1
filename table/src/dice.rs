//! Rolling dice, such as `2d6+3` or `4d6kh3`.

use std::sync::LazyLock;

use farscroll_world::Dice;
use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use crate::error::{Result, refuse};
use crate::limits;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Roll {
    /// What was rolled, tidied.
    pub formula: String,
    /// Every die, in order.
    pub dice: Vec<u32>,
    /// The formula with each die's face. Those that do not count are in brackets.
    pub working: String,
    pub total: i64,
}

/// Rolls the formula that `text` starts with. Returns the rest of it too, which says what the roll is for.
pub(crate) fn roll(text: &str, luck: &mut Dice) -> Result<(Roll, String)> {
    static TERM: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(?i)^\s*([-+−–—]?)\s*(?:(\d*)d(\d+|%)(?:(k[hl]?|d[hl])(\d*))?|(\d+))(?:\s*\[([^\]]*)\])?",
        )
        .expect("the pattern is valid")
    });
    // Words that would change the roll must not pass for what it is for.
    static MORE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^[+*/×]|^[-−–—]$|^x\s*\d|^(adv|advantage|dis|disadv|disadvantage)\b|\b\d*d(\d+\b|%)|[+−]\s*\d")
            .expect("the pattern is valid")
    });
    let mut labels = Vec::new();
    let mut roll = Roll { formula: String::new(), dice: Vec::new(), working: String::new(), total: 0 };
    let mut rest = text;
    while let Some(term) = TERM.captures(rest).filter(|term| roll.formula.is_empty() || !term[1].is_empty()) {
        let number = |group: usize, otherwise: u32| match term.get(group).map_or("", |digits| digits.as_str())
        {
            "" => otherwise,
            "%" => 100,
            digits => digits.parse().unwrap_or(u32::MAX),
        };
        let (count, sides) = (number(2, 1) as usize, number(3, 0));
        if number(6, 0).max(sides) > limits::DIE_SIDES || roll.dice.len().saturating_add(count) > limits::DICE
        {
            refuse!("a roll may have {} dice, and no number above {}", limits::DICE, limits::DIE_SIDES);
        }
        let (value, working) = match term.get(6) {
            Some(_) => (number(6, 0), number(6, 0).to_string()),
            None if count == 0 || sides == 0 => {
                refuse!("a roll needs at least one die, of at least one side")
            }
            None => {
                let faces: Vec<u32> = (0..count).map(|_| luck.below(sides as usize) as u32 + 1).collect();
                let mut kept: Vec<usize> = (0..count).collect();
                if let Some(rule) = term.get(4).map(|rule| rule.as_str().to_lowercase()) {
                    let (sign, few) =
                        (if matches!(&*rule, "kl" | "dh") { 1 } else { -1 }, number(5, 1) as usize);
                    kept.sort_by_key(|&die| sign * i64::from(faces[die]));
                    kept.truncate(if rule.starts_with('k') { few } else { count.saturating_sub(few) });
                }
                let shown = |(die, face): (usize, &u32)| match kept.contains(&die) {
                    true => face.to_string(),
                    false => format!("({face})"),
                };
                let working =
                    format!("[{}]", faces.iter().enumerate().map(shown).collect::<Vec<_>>().join(" "));
                roll.dice.extend(&faces);
                (kept.iter().map(|&die| faces[die]).sum(), working)
            }
        };
        let is_taken = !matches!(&term[1], "" | "+");
        roll.total += if is_taken { -i64::from(value) } else { value.into() };
        roll.working += &format!(
            "{}{working}",
            if is_taken {
                " - "
            } else if roll.formula.is_empty() {
                ""
            } else {
                " + "
            }
        );
        let bare = term[0].split('[').next().unwrap_or_default().to_lowercase();
        roll.formula += &bare.replace(char::is_whitespace, "").replace(['−', '–', '—'], "-");
        labels.extend(term.get(7).map(|label| label.as_str().trim()));
        rest = &rest[term[0].len()..];
    }
    let is_ended =
        rest.is_empty() || rest.starts_with(|next: char| next.is_whitespace() || ",:;".contains(next));
    if roll.formula.is_empty() || !is_ended || MORE.is_match(rest.trim()) {
        refuse!(
            "expected dice such as 2d6+3, 2d20kh1, 4d6dl1 or 1d8[cold]+2d6[fire], and then any plain words"
        );
    }
    roll.working = roll.working.trim_start().to_owned();
    labels.push(rest.trim_start_matches(|letter: char| letter.is_whitespace() || "#,:;-–—".contains(letter)));
    labels.retain(|label| !label.is_empty());
    Ok((roll, labels.join(", ")))
}
