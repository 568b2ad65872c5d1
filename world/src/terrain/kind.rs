//! What can be painted in a square.

use std::sync::OnceLock;

use image::RgbaImage;
use serde::{Deserialize, Serialize};

use super::textures::{LEVELS, halved};
use super::{Prop, Terrain};

/// A square has one of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Terrain,
    Feature,
    Improvement,
    Bonus,
}

/// A terrain or a prop, built in or a user's own. The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Kind(pub u16);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Square {
    /// By [`Slot`].
    pub kinds: [Kind; 4],
    /// The number of the stamp whose art lies under those, from 1.
    pub art: u16,
}

#[derive(Clone, Copy, PartialEq)]
enum What {
    Ground(Terrain),
    Thing(Slot, Prop),
}

/// Games save a kind by its place here, from 1, so new ones go at the end.
const BUILT_IN: [(&str, What); 43] = {
    use Slot::{Bonus, Feature, Improvement};
    use What::{Ground, Thing};
    [
        ("flagstones", Ground(Terrain::Flagstones)),
        ("tiles", Ground(Terrain::Tiles)),
        ("boards", Ground(Terrain::Boards)),
        ("rug", Ground(Terrain::Rug)),
        ("earth", Ground(Terrain::Earth)),
        ("sand", Ground(Terrain::Sand)),
        ("grass", Ground(Terrain::Grass)),
        ("moss", Ground(Terrain::Moss)),
        ("water", Ground(Terrain::Water)),
        ("pool", Ground(Terrain::Pool)),
        ("rock", Ground(Terrain::Rock)),
        ("masonry", Ground(Terrain::Masonry)),
        ("tomb", Ground(Terrain::Tomb)),
        ("tree", Thing(Feature, Prop::Tree)),
        ("stalagmite", Thing(Feature, Prop::Stalagmite)),
        ("mushrooms", Thing(Feature, Prop::Mushrooms)),
        ("crystals", Thing(Feature, Prop::Crystals)),
        ("rubble", Thing(Feature, Prop::Rubble)),
        ("web", Thing(Feature, Prop::Web)),
        ("bones", Thing(Feature, Prop::Bones)),
        ("chest", Thing(Bonus, Prop::Chest)),
        ("coins", Thing(Bonus, Prop::Coins)),
        ("pit", Thing(Bonus, Prop::Pit)),
        ("spikes", Thing(Bonus, Prop::Spikes)),
        ("door", Thing(Improvement, Prop::Door)),
        ("locked-door", Thing(Improvement, Prop::LockedDoor)),
        ("secret-door", Thing(Improvement, Prop::SecretDoor)),
        ("stairs", Thing(Improvement, Prop::Stairs)),
        ("pillar", Thing(Improvement, Prop::Pillar)),
        ("statue", Thing(Improvement, Prop::Statue)),
        ("brazier", Thing(Improvement, Prop::Brazier)),
        ("campfire", Thing(Improvement, Prop::Campfire)),
        ("candles", Thing(Improvement, Prop::Candles)),
        ("barrels", Thing(Improvement, Prop::Barrels)),
        ("crates", Thing(Improvement, Prop::Crates)),
        ("table", Thing(Improvement, Prop::Table)),
        ("shelves", Thing(Improvement, Prop::Shelves)),
        ("bed", Thing(Improvement, Prop::Bed)),
        ("coffin", Thing(Improvement, Prop::Coffin)),
        ("urns", Thing(Improvement, Prop::Urns)),
        ("altar", Thing(Improvement, Prop::Altar)),
        ("well", Thing(Improvement, Prop::Well)),
        ("bush", Thing(Feature, Prop::Bush)),
    ]
};

/// A user's own are numbered from here, 8 apart. What is left over says which of [`Kind::CLASSES`] one is.
const FIRST_OWN: u16 = 1024;

impl Slot {
    pub const ALL: [Self; 4] = [Self::Terrain, Self::Feature, Self::Improvement, Self::Bonus];

    pub fn name(self) -> &'static str {
        ["terrain", "feature", "improvement", "bonus"][self as usize]
    }
}

impl Kind {
    pub const NONE: Self = Self(0);
    pub const CLASSES: [&str; 5] = ["floor", "feature", "improvement", "bonus", "rock"];

    pub fn built_in() -> impl Iterator<Item = (Self, &'static str)> {
        (1..).map(Self).zip(BUILT_IN.map(|(name, _)| name))
    }

    /// Among those that are built in.
    pub fn named(name: &str) -> Option<Self> {
        Self::built_in().find(|&(_, own)| own == name).map(|(kind, _)| kind)
    }

    /// `class` is a place in [`Self::CLASSES`].
    pub fn own(number: u16, class: u16) -> Self {
        Self(FIRST_OWN + 8 * number + class)
    }

    pub(super) fn of_terrain(terrain: Terrain) -> Self {
        Self::find(|what| what == What::Ground(terrain))
    }

    pub(super) fn of_prop(prop: Prop) -> Self {
        Self::find(|what| matches!(what, What::Thing(_, own) if own == prop))
    }

    fn find(is_it: impl Fn(What) -> bool) -> Self {
        Self(BUILT_IN.iter().position(|&(_, what)| is_it(what)).map_or(0, |place| place as u16 + 1))
    }

    #[inline]
    fn what(self) -> Option<What> {
        BUILT_IN.get(usize::from(self.0).wrapping_sub(1)).map(|&(_, what)| what)
    }

    pub fn slot(self) -> Slot {
        match self.what() {
            Some(What::Thing(slot, _)) => slot,
            Some(What::Ground(_)) => Slot::Terrain,
            None => Slot::ALL[usize::from(self.0) % 4],
        }
    }

    /// For a user's own, the one that it lies as.
    #[inline]
    pub(super) fn terrain(self) -> Option<Terrain> {
        match (self.what(), self.0 % 8) {
            (Some(What::Ground(terrain)), _) => Some(terrain),
            (None, 0) if self.0 >= FIRST_OWN => Some(Terrain::Tiles),
            (None, 4) if self.0 >= FIRST_OWN => Some(Terrain::Tomb),
            _ => None,
        }
    }

    pub(super) fn prop(self) -> Option<Prop> {
        if let Some(What::Thing(_, prop)) = self.what() { Some(prop) } else { None }
    }

    pub fn is_door(self) -> bool {
        matches!(self.prop(), Some(Prop::Door | Prop::LockedDoor | Prop::SecretDoor))
    }

    #[inline]
    pub fn is_solid(self) -> bool {
        self.terrain().is_some_and(Terrain::is_solid)
    }
}

impl Square {
    pub const EMPTY: Self = Self { kinds: [Kind::NONE; 4], art: 0 };

    #[inline]
    pub fn terrain(self) -> Kind {
        self.kinds[Slot::Terrain as usize]
    }

    /// Whether it hides what is beneath it.
    #[inline]
    pub fn has_ground(self) -> bool {
        self.terrain() != Kind::NONE || self.art != 0
    }

    pub fn with(mut self, slot: Slot, kind: Kind) -> Self {
        self.kinds[slot as usize] = kind;
        self
    }

    pub(super) fn props(self) -> impl Iterator<Item = Prop> {
        self.kinds.into_iter().filter_map(Kind::prop)
    }

    pub(super) fn door(self) -> Option<Prop> {
        Some(self.kinds[Slot::Improvement as usize]).filter(|kind| kind.is_door())?.prop()
    }

    pub(super) fn is_secret_door(self) -> bool {
        self.door() == Some(Prop::SecretDoor)
    }

    /// Whether there is no room to stand in it. A secret door is painted as rock, but its square is hollow.
    pub fn is_filled(self) -> bool {
        self.terrain().is_solid() && !self.is_secret_door()
    }

    pub fn has_door(self) -> bool {
        self.door().is_some()
    }

    /// Whether it is slow to cross.
    pub fn is_difficult(self) -> bool {
        matches!(self.terrain().terrain(), Some(Terrain::Water | Terrain::Pool))
            || self.props().any(|prop| matches!(prop, Prop::Rubble | Prop::Web | Prop::Bush))
    }
}

/// The picture of a user's own kind: a texture of 4 by 4 squares, or a prop.
pub struct Skin {
    png: Vec<u8>,
    /// Premultiplied, from its own size down by halves.
    levels: OnceLock<Vec<Vec<[u8; 4]>>>,
}

impl Skin {
    pub const SIDE: u32 = 512;

    pub fn new(png: Vec<u8>) -> Self {
        Self { png, levels: OnceLock::new() }
    }

    /// One that is damaged is clear.
    pub(super) fn level(&self, level: usize) -> &[[u8; 4]] {
        let make = || {
            let read = image::load_from_memory(&self.png).ok().map(|picture| picture.into_rgba8());
            let whole = read.filter(|picture| picture.dimensions() == (Self::SIDE, Self::SIDE));
            let mut first =
                whole.unwrap_or_else(|| RgbaImage::new(Self::SIDE, Self::SIDE)).as_chunks().0.to_vec();
            first.iter_mut().for_each(crate::premultiply);
            std::iter::successors(Some(first), |texels| Some(halved(texels, texels.len().isqrt() / 2)))
                .take(LEVELS + 2)
                .collect()
        };
        &self.levels.get_or_init(make)[level]
    }
}
