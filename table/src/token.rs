//! A creature on a map.

use farscroll_world::{Cone, Light};
use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::{Audience, MapId, Person, PictureId, PlayerId};

/// Lengths are in squares.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Token {
    pub name: String,
    pub map: MapId,
    /// Its centre.
    pub at: DVec2,
    pub size: f64,
    pub colour: [u8; 3],
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub picture: Option<PictureId>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub owners: Vec<PlayerId>,
    /// Those who share its sight, but cannot move it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub viewers: Vec<PlayerId>,
    /// Only the GM knows of a hidden token, and it gives nobody sight or light.
    pub hidden: bool,
    pub sight: f64,
    pub darkvision: f64,
    /// How far it goes in a turn. It only colours its path.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub speed: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub light: Option<Torch>,
    /// In degrees clockwise from the right. A move turns it.
    pub facing: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hp: Option<i32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_hp: Option<i32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub markers: Vec<String>,
}

/// A carried light.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Torch {
    pub bright: f64,
    pub dim: f64,
    pub colour: [u8; 3],
    /// The width of its beam, in degrees. 360 is all round.
    pub cone: f64,
}

impl Torch {
    /// What the word `torch` means, and how a new light shines.
    pub const PLAIN: Self = Self { bright: 4.0, dim: 8.0, colour: Light::FLAME, cone: 360.0 };
}

impl Token {
    pub(crate) fn new(name: String, map: MapId, at: DVec2, colour: [u8; 3]) -> Self {
        Self {
            name,
            map,
            at,
            size: 1.0,
            colour,
            picture: None,
            owners: Vec::new(),
            viewers: Vec::new(),
            hidden: false,
            sight: 60.0,
            darkvision: 0.0,
            speed: None,
            light: None,
            facing: 90.0,
            hp: None,
            max_hp: None,
            markers: Vec::new(),
        }
    }

    pub fn obeys(&self, who: Person) -> bool {
        match who {
            Person::Gm => true,
            Person::Player(player) => !self.hidden && self.owners.contains(&player),
        }
    }

    /// The players who see what it sees.
    pub(crate) fn watchers(&self) -> impl Iterator<Item = PlayerId> {
        self.owners.iter().chain(&self.viewers).copied().filter(|_| !self.hidden)
    }

    /// Whether an audience knows all about it. Players then see what it sees.
    pub fn is_open_to(&self, audience: Audience) -> bool {
        match audience {
            Audience::Gm => true,
            Audience::Party => self.watchers().next().is_some(),
            Audience::Player(player) => self.watchers().any(|watcher| watcher == player),
        }
    }

    /// What it carries, when it stands at `at`.
    pub(crate) fn lamp(&self, at: DVec2) -> Option<Light> {
        let Torch { bright, dim, colour, cone } = self.light.filter(|_| !self.hidden)?;
        let cone = (cone < 360.0).then_some(Cone { facing: self.facing, width: cone });
        Some(Light { colour, cone, ..Light::new(at, bright, dim) })
    }

    /// Up to two letters, and a number if the name ends in one.
    pub fn initials(&self) -> String {
        let (stem, number) = split_number(&self.name);
        let letters = stem.split_whitespace().filter_map(|word| word.chars().find(|c| c.is_alphanumeric()));
        let letters = letters.take(if number.is_some() { 1 } else { 2 }).flat_map(char::to_uppercase);
        letters
            .chain(number.iter().flat_map(|number| number.to_string().chars().collect::<Vec<_>>()))
            .collect()
    }
}

/// "Goblin 12" as its stem and its number.
pub(crate) fn split_number(name: &str) -> (&str, Option<u16>) {
    let numbered = name.rsplit_once(' ').and_then(|(stem, number)| Some((stem, Some(number.parse().ok()?))));
    numbered.unwrap_or((name, None))
}
