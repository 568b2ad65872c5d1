//! What is on no one map: the players, the maps themselves, and which of them is in focus.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::ledger::Ledger;
use crate::share::news::{Kind, News};
use crate::{Board, Destination, Game, MapId, Person, PictureId, PlayerId, Table};

pub(super) struct Lists {
    players: Ledger<PlayerId>,
    maps: Ledger<MapId>,
    treks: Ledger<MapId>,
    focus: Option<News>,
    /// The game's ids, by the connection's.
    pub(super) pictures: RefCell<Vec<PictureId>>,
}

impl Default for Lists {
    fn default() -> Self {
        Self {
            players: Ledger::new(Kind::Player),
            maps: Ledger::new(Kind::Map),
            treks: Ledger::new(Kind::Survival),
            focus: None,
            pictures: RefCell::default(),
        }
    }
}

impl Lists {
    pub(super) fn player(&self, who: Person) -> Option<PlayerId> {
        if let Person::Player(id) = who { self.players.id(&id).map(PlayerId) } else { None }
    }

    pub(super) fn map(&self, id: MapId) -> MapId {
        MapId(self.maps.id(&id).unwrap_or(u32::MAX))
    }

    /// From now on it may be fetched.
    pub(super) fn picture(&self, id: PictureId) -> PictureId {
        let mut pictures = self.pictures.borrow_mut();
        let number = pictures.iter().position(|&known| known == id).unwrap_or(pictures.len());
        if number == pictures.len() {
            pictures.push(id);
        }
        PictureId(number as u32)
    }

    pub(super) fn tell(&mut self, out: &mut Vec<News>, table: &Table, who: Person) {
        let game = &table.game;
        self.players.retain(out, |id, _| game.players.contains_key(id));
        for (&key, player) in &game.players {
            let (name, connected) = (player.name.clone(), game.connected.contains(&key));
            self.players.tell(out, key, |id| News::Player { id, name, colour: player.colour, connected });
        }
        if who != Person::Gm {
            return;
        }
        self.maps.retain(out, |id, _| game.maps.contains_key(id));
        for (&key, board) in &game.maps {
            self.maps.tell(out, key, |id| News::Map { id, board: board.clone().into() });
        }
        self.treks.retain(out, |id, _| game.treks.contains_key(id));
        for (&key, trek) in &game.treks {
            let (map, mut trek) = (self.map(key), Box::new(trek.clone()));
            trek.encounters.iter_mut().for_each(|encounter| encounter.map = self.map(encounter.map));
            if let Some(Destination::Encounter(next)) = &mut trek.next {
                *next = self.map(*next);
            }
            self.treks.tell(out, key, |id| News::Survival { id, map, trek });
        }
    }

    /// A player is told of the maps that their tokens are on, and only of how those are measured and lit.
    pub(super) fn tell_focus(&mut self, out: &mut Vec<News>, game: &Game, who: Person) {
        if who != Person::Gm {
            let theirs = game.tokens.values().filter(|token| token.is_open_to(who.into()));
            let maps: BTreeSet<MapId> = theirs.map(|token| token.map).collect();
            for key in maps {
                let Board { scale, ref units, grid, diagonals, ambient, .. } = game.maps[&key];
                let board = Board {
                    scale,
                    units: units.clone(),
                    grid,
                    diagonals,
                    ambient,
                    ..Board::open_grid(String::new())
                };
                self.maps.tell(out, key, |id| News::Map { id, board: board.into() });
            }
        }
        let focus = News::Focus {
            map: game.map_of(who.into()).map(|map| self.map(map)),
            token: game.token_of(who.into()).map(|id| game.tokens[&id].name.clone()),
            shares_fog: game.shares_fog(),
        };
        out.extend((self.focus.replace(focus.clone()).as_ref() != Some(&focus)).then_some(focus));
    }
}
