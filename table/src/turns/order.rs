//! Who acts when.

use serde::{Deserialize, Serialize};

use super::{Deed, Locks};
use crate::game::Setting;
use crate::{Audience, Game, Person, TokenId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Order {
    /// From the start of a round. A game with none has no order.
    pub(crate) entries: Vec<Entry>,
    /// The place of the one whose turn it is.
    turn: usize,
    round: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) token: TokenId,
    pub(crate) initiative: Option<f64>,
}

/// The order as one audience knows it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Turns {
    /// 0 while they know of no entry.
    pub round: u32,
    /// In the order that they will act.
    pub entries: Vec<Turn>,
    /// Whether it is the first entry's turn, and not that of someone unknown.
    pub has_top: bool,
    /// How many entries act before the round ends.
    pub waiting: usize,
    pub tracks: bool,
    /// Players do not learn the options of a padlock that is released.
    pub locks: Locks,
    pub cannot_move: bool,
    pub cannot_chat: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub token: String,
    pub colour: [u8; 3],
    pub initiative: Option<f64>,
}

impl Default for Order {
    fn default() -> Self {
        Self { entries: Vec::new(), turn: 0, round: 1 }
    }
}

impl Entry {
    fn rank(&self) -> f64 {
        self.initiative.unwrap_or(f64::NEG_INFINITY)
    }
}

impl Order {
    pub(crate) fn top(&self) -> Option<TokenId> {
        self.entries.get(self.turn).map(|entry| entry.token)
    }

    pub(crate) fn place_of(&self, token: TokenId) -> Option<usize> {
        self.entries.iter().position(|entry| entry.token == token)
    }

    pub(crate) fn next(&mut self) {
        self.turn += 1;
        self.wrap();
    }

    fn wrap(&mut self) {
        if self.turn >= self.entries.len() {
            (self.turn, self.round) = (0, self.round.saturating_add(1));
        }
    }

    /// Returns whether there was a turn before this one.
    pub(crate) fn previous(&mut self) -> bool {
        match (self.turn, self.round) {
            (0, ..=1) => return false,
            (0, _) => (self.turn, self.round) = (self.entries.len() - 1, self.round - 1),
            _ => self.turn -= 1,
        }
        true
    }

    pub(crate) fn remove(&mut self, token: TokenId) {
        if let Some(place) = self.place_of(token) {
            self.entries.remove(place);
            self.turn -= usize::from(place < self.turn);
            self.wrap();
        }
    }

    /// Puts an entry after those of equal or higher initiative. It takes the turn only before any has ended, and
    /// not from one that `has_moved`.
    pub(crate) fn add(&mut self, entry: Entry, has_moved: impl Fn(TokenId) -> bool) {
        let top = self.top().filter(|&top| (self.round, self.turn) != (1, 0) || has_moved(top));
        self.entries.retain(|other| other.token != entry.token);
        let place = self.entries.iter().position(|other| other.rank() < entry.rank());
        self.entries.insert(place.unwrap_or(self.entries.len()), entry);
        self.turn = top.and_then(|top| self.place_of(top)).unwrap_or(0);
    }

    /// In mid-round the turn stays with its token.
    pub(crate) fn sort(&mut self, restarts: bool) {
        let top = self.top().filter(|_| self.turn > 0 && !restarts);
        self.entries.sort_by(|a, b| b.rank().total_cmp(&a.rank()));
        self.turn = top.and_then(|top| self.place_of(top)).unwrap_or(0);
        self.round = if restarts { 1 } else { self.round };
    }

    /// `to` is counted from the top, and whoever ends up there has the turn.
    pub(crate) fn shift(&mut self, token: TokenId, to: usize) {
        let mut waiting = self.entries.len() - self.turn;
        self.entries.rotate_left(self.turn);
        if let Some(from) = self.place_of(token) {
            let (entry, was_waiting) = (self.entries.remove(from), from < waiting);
            waiting -= usize::from(was_waiting);
            self.entries.insert(to, entry);
            waiting += usize::from(to < waiting || to == waiting && was_waiting);
        }
        self.turn = self.entries.len() - waiting;
        self.entries.rotate_right(self.turn);
        self.wrap();
    }
}

impl Game {
    pub(crate) fn order(&self) -> Option<&Order> {
        self.orders.get(&())
    }

    pub(crate) fn is_tracking(&self) -> bool {
        self.setting(Setting::Tracking) != 0
    }

    pub(crate) fn is_tracked(&self, token: TokenId) -> bool {
        self.is_tracking() && self.order().is_some_and(|order| order.place_of(token).is_some())
    }

    pub(crate) fn controls_top(&self, who: Person) -> bool {
        self.order()
            .and_then(Order::top)
            .and_then(|top| self.tokens.get(&top))
            .is_some_and(|top| top.obeys(who))
    }

    /// Whether an audience is shown a token's entry: players know the party, and what they have seen.
    pub(crate) fn is_familiar(&self, audience: Audience, id: TokenId) -> bool {
        let has_seen = || self.met.get(&id).is_some_and(|players| audience.is_among(players));
        self.tokens.get(&id).is_some_and(|token| {
            audience == Audience::Gm || token.is_open_to(Audience::Party) || !token.hidden && has_seen()
        })
    }

    /// The tokens of the entries that an audience knows, from the top, each with its place in the round.
    pub(crate) fn entries_for(&self, audience: Audience) -> impl Iterator<Item = (usize, Entry)> {
        let rotated = self.order().into_iter().flat_map(|order| {
            order.entries.iter().copied().enumerate().cycle().skip(order.turn).take(order.entries.len())
        });
        rotated.filter(move |(_, entry)| self.is_familiar(audience, entry.token))
    }

    pub(crate) fn turns_for(&self, audience: Audience) -> Turns {
        let (known, locks): (Vec<_>, _) = (self.entries_for(audience).collect(), self.locks());
        let (turn, round) =
            self.order().filter(|_| !known.is_empty()).map_or((0, 0), |order| (order.turn, order.round));
        let is_barred =
            |deed: Deed| matches!(audience, Audience::Player(id) if self.bars(Person::Player(id), deed));
        let describe = |&(_, Entry { token, initiative }): &(usize, Entry)| {
            let token = &self.tokens[&token];
            Turn { token: token.name.clone(), colour: token.colour, initiative }
        };
        Turns {
            round,
            entries: known.iter().map(describe).collect(),
            has_top: known.first().is_some_and(|&(place, _)| place == turn),
            waiting: known.iter().filter(|&&(place, _)| place >= turn).count(),
            tracks: self.is_tracking(),
            locks: if locks.on || audience == Audience::Gm { locks } else { Locks::default() },
            cannot_move: is_barred(Deed::Move),
            cannot_chat: is_barred(Deed::Chat),
        }
    }
}
