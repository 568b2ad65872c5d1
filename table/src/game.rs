//! A game's state, as records that are each saved, undone and announced whole.

use std::collections::{BTreeMap, BTreeSet};

use farscroll_world::{BlockAt, CellBlock, Fixture, FixtureId, Kind, MazeBlock, Piece, Placeable, Shifts};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::language::fold;
use crate::{
    Board, Destination, Hosting, Locks, Material, Object, Order, Overlay, PackRef, Portal, Token, Trail, Trek,
};

macro_rules! ids {
    ($($name:ident),+) => {$(
        /// It is never used again for anything else in its game.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub u32);
    )+};
}
ids!(MapId, PlayerId, TokenId, OverlayId, PictureId, PortalId, ObjectId);

/// Who gives a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Person {
    Gm,
    Player(PlayerId),
}

/// Whose eyes a map is seen through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    Gm,
    /// All the players together.
    Party,
    Player(PlayerId),
}

impl From<Person> for Audience {
    fn from(person: Person) -> Self {
        match person {
            Person::Gm => Self::Gm,
            Person::Player(player) => Self::Player(player),
        }
    }
}

impl Audience {
    /// Whether they know what some players saw.
    pub(crate) fn is_among(self, players: &[PlayerId]) -> bool {
        match self {
            Self::Gm => true,
            Self::Party => !players.is_empty(),
            Self::Player(player) => players.contains(&player),
        }
    }

    /// The party's view is the GM's to use.
    pub fn controls(self, token: &Token) -> bool {
        if let Self::Player(player) = self { token.obeys(Person::Player(player)) } else { true }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Player {
    pub name: String,
    pub colour: [u8; 3],
    /// A secret that proves who they are.
    pub(crate) invite: String,
}

/// A number that holds for the whole game, and is 0 until it is set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Setting {
    LastId,
    /// The GM's. Each player's are numbered in a range of their own.
    LastOverlay,
    LastOverlayRange,
    /// The id of the map that the GM is on.
    GmMap,
    /// 1 if each player sees only their own fog.
    SeparateFog,
    /// 1 while paths are recorded.
    Tracking,
    /// The kilobytes of masks that were left when unused ones were last dropped.
    MaskKilobytes,
}

macro_rules! records {
    ($($field:ident: $kind:ident($key:ty, $value:ty),)+) => {
        #[derive(Default)]
        pub struct Game {
            $(pub $field: BTreeMap<$key, $value>,)+
            /// Who is playing over a network just now. It is not saved.
            pub connected: BTreeSet<PlayerId>,
            /// By folded name.
            tokens_named: FxHashMap<String, TokenId>,
        }

        /// A key, and its value if it has one.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub(crate) enum Record {
            $($kind($key, Option<$value>),)+
            /// The game does not hold these, but only saves them.
            Block((MapId, BlockAt), Option<MazeBlock>),
        }

        impl Record {
            /// Its key as text, and whether it has a value.
            pub(crate) fn key(&self) -> serde_json::Result<(String, bool)> {
                match self {
                    $(Self::$kind(key, value) => {
                        Ok((format!("{} {}", stringify!($field), serde_json::to_string(key)?), value.is_some()))
                    })+
                    Self::Block(key, block) => Ok((format!("blocks {}", serde_json::to_string(key)?), block.is_some())),
                }
            }
        }

        impl Game {
            /// What the game now has under a record's key.
            pub(crate) fn current(&self, like: &Record) -> Record {
                match like {
                    $(Record::$kind(key, _) => Record::$kind(*key, self.$field.get(key).cloned()),)+
                    Record::Block(key, _) => Record::Block(*key, None),
                }
            }

            fn store(&mut self, record: Record) {
                match record {
                    $(Record::$kind(key, Some(value)) => _ = self.$field.insert(key, value),
                      Record::$kind(key, None) => _ = self.$field.remove(&key),)+
                    Record::Block(..) => {}
                }
            }
        }
    };
}

records! {
    maps: Map(MapId, Board),
    players: Player(PlayerId, Player),
    tokens: Token(TokenId, Token),
    fixtures: Fixture((MapId, FixtureId), Fixture),
    overlays: Overlay(OverlayId, Overlay),
    shelves: Shelf(MapId, Vec<PackRef>),
    pieces: Piece((MapId, u32), Piece),
    portals: Portal(PortalId, Portal),
    treks: Trek(MapId, Trek),
    shifts: Shifts(MapId, Shifts),
    last_used: LastUsed(Audience, TokenId),
    settings: Setting(Setting, u32),
    overlay_numbers: OverlayNumber(PlayerId, u32),
    hosting: Hosting((), Hosting),
    orders: Order((), Order),
    locks: Locks((), Locks),
    trails: Trail(TokenId, Trail),
    spent: Spent(TokenId, crate::turns::Spent),
        met: Met(TokenId, Vec<PlayerId>),
    objects: Object(ObjectId, Object),
    cells: Cells((ObjectId, u32, [i32; 2]), CellBlock),
    placeables: Placeable((ObjectId, u32, u32), Placeable),
    sources: Source(u32, PackRef),
    materials: Material(Kind, Material),
}

impl Game {
    pub(crate) fn put(&mut self, record: Record) {
        if let Record::Token(id, new) = &record {
            let (old, new) =
                (self.tokens.get(id).map(|token| &token.name), new.as_ref().map(|token| &token.name));
            if old != new {
                old.map(|name| self.tokens_named.remove(&fold(name)));
                self.tokens_named.extend(new.map(|name| (fold(name), *id)));
            }
        }
        if record.block().is_none() || matches!(record, Record::Fixture(_, None)) {
            self.store(record);
        }
    }

    pub(crate) fn setting(&self, setting: Setting) -> u32 {
        self.settings.get(&setting).copied().unwrap_or(0)
    }

    pub fn shares_fog(&self) -> bool {
        self.setting(Setting::SeparateFog) == 0
    }

    /// Names are found whatever their letter case.
    pub fn token_named(&self, name: &str) -> Option<TokenId> {
        self.tokens_named.get(&fold(name)).copied()
    }

    pub fn player_named(&self, name: &str) -> Option<PlayerId> {
        let name = fold(name);
        self.players.iter().find(|(_, player)| fold(&player.name) == name).map(|(&id, _)| id)
    }

    /// A player's name, `party` or `gm`.
    pub fn audience_named(&self, name: &str) -> Result<Audience, crate::Refusal> {
        let word = crate::language::Word { text: name.to_owned(), span: 0..0, is_quoted: true };
        match self.player_named(name) {
            Some(player) => Ok(Audience::Player(player)),
            None if word.is("party") => Ok(Audience::Party),
            None if word.is("gm") => Ok(Audience::Gm),
            None => Err(word.unknown("player", self.players.values().map(|player| player.name.as_str()))),
        }
    }

    pub fn map_named(&self, name: &str) -> Option<MapId> {
        let name = fold(name);
        self.maps.iter().find(|(_, board)| fold(&board.name) == name).map(|(&id, _)| id)
    }

    /// Its own pack first, and then those that its pieces or its labyrinth are from.
    pub fn packs_of(&self, map: MapId) -> impl Iterator<Item = &PackRef> {
        let own = self.maps.get(&map).and_then(|board| board.pack.as_ref());
        own.into_iter().chain(self.shelves.get(&map).into_iter().flatten())
    }

    pub fn pieces_on(&self, map: MapId) -> impl Iterator<Item = (u32, &Piece)> {
        self.pieces.range((map, 0)..=(map, u32::MAX)).map(|(&(_, number), piece)| (number, piece))
    }

    pub fn trek(&self, labyrinth: MapId) -> Trek {
        self.treks.get(&labyrinth).cloned().unwrap_or_default()
    }

    /// A map itself if it is a labyrinth; or else the one that leads out at it, or the game's only one.
    pub fn labyrinth_for(&self, map: MapId) -> Option<MapId> {
        let leads_here =
            self.treks.iter().find(|(_, trek)| trek.encounters.iter().any(|encounter| encounter.map == map));
        let only = self.treks.first_key_value().filter(|_| self.treks.len() == 1);
        self.treks.get_key_value(&map).or(leads_here).or(only).map(|(&id, _)| id)
    }

    pub fn name_of(&self, place: Destination) -> &str {
        match place {
            Destination::Entrance => "entrance",
            Destination::Encounter(map) => self.maps.get(&map).map_or("", |board| &board.name),
        }
    }

    pub fn has_party_on(&self, map: MapId) -> bool {
        self.tokens_on(map).any(|(_, token)| token.is_open_to(Audience::Party))
    }

    pub fn tokens_on(&self, map: MapId) -> impl DoubleEndedIterator<Item = (TokenId, &Token)> {
        self.tokens.iter().filter(move |(_, token)| token.map == map).map(|(&id, token)| (id, token))
    }

    /// `wanted` if no token has that name, or else its stem with the next free number.
    pub fn free_token_name(&self, wanted: &str) -> String {
        let (stem, number) = crate::token::split_number(wanted);
        let stem: String = stem.chars().take(crate::limits::NAME_LETTERS - 6).collect();
        let numbered = (u32::from(number.unwrap_or(1)) + 1..).map(|number| format!("{stem} {number}"));
        let mut names = std::iter::once(wanted.to_owned()).chain(numbered);
        names.find(|name| self.token_named(name).is_none()).unwrap_or_default()
    }

    /// The token that an audience last used. Players who have used none get their first.
    pub fn token_of(&self, audience: Audience) -> Option<TokenId> {
        let is_theirs = |id: &TokenId| self.tokens.get(id).is_some_and(|token| token.is_open_to(audience));
        match self.last_used.get(&audience) {
            Some(id) if is_theirs(id) => Some(*id),
            _ if audience == Audience::Gm => None,
            _ => self.tokens.keys().copied().find(is_theirs),
        }
    }

    /// The map that an audience is on. Players with no token are on none.
    pub fn map_of(&self, audience: Audience) -> Option<MapId> {
        if audience != Audience::Gm {
            return self.token_of(audience).map(|id| self.tokens[&id].map);
        }
        Some(self.gm_map())
    }

    /// A game always has a map.
    pub fn gm_map(&self) -> MapId {
        let chosen = MapId(self.setting(Setting::GmMap));
        self.maps.keys().copied().next().filter(|_| !self.maps.contains_key(&chosen)).unwrap_or(chosen)
    }

    pub fn person_name(&self, who: Person) -> &str {
        match who {
            Person::Player(id) => self.players.get(&id).map_or("", |player| &player.name),
            Person::Gm => "GM",
        }
    }

    pub fn colour_of(&self, who: Person) -> [u8; 3] {
        const GM: [u8; 3] = [255, 176, 46];
        match who {
            Person::Player(id) => self.players.get(&id).map_or(GM, |player| player.colour),
            Person::Gm => GM,
        }
    }
}
