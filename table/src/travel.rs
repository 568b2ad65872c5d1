//! The ways in which a token leaves the place that it walked to: by a portal, or led out of a labyrinth.

use std::collections::{BTreeMap, VecDeque};

use farscroll_world::{Rect, Segment};
use glam::DVec2;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::act::Act;
use crate::commands::{Arrival, free_places};
use crate::error::Result;
use crate::game::Record;
use crate::history::Change;
use crate::{Audience, Event, MapId, Table, Token, TokenId};

/// Those of the party within so many cells of the walker are led out together.
const TOGETHER: f64 = 4.0;

/// A square that carries whoever stops on it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Portal {
    pub map: MapId,
    pub at: DVec2,
    pub to_map: MapId,
    /// Without one, `to_map` is a labyrinth, and it leads back to where the token left that.
    pub to: Option<DVec2>,
    /// Whether only the GM sees it.
    pub hidden: bool,
}

/// A map that a labyrinth leads out at.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Encounter {
    pub map: MapId,
    /// Where the party arrives.
    pub at: DVec2,
    pub is_goal: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Destination {
    Entrance,
    Encounter(MapId),
}

/// The party's way through one labyrinth.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trek {
    pub encounters: Vec<Encounter>,
    pub difficulty: i32,
    /// What a bad round takes off the difficulty.
    pub ease: i32,
    /// The good rounds that lead to the goal, and those so far.
    pub rounds: i32,
    pub good_rounds: i32,
    /// Of the round under way.
    pub passes: i32,
    pub fails: i32,
    pub next: Option<Destination>,
    /// The draws so far, and the last thing drawn.
    pub(crate) draws: u32,
    pub(crate) drawn: Option<Destination>,
    /// Where each token was when it was last led out.
    left_at: BTreeMap<TokenId, DVec2>,
}

impl Default for Trek {
    fn default() -> Self {
        let (encounters, good_rounds, passes, fails, next, draws, drawn, left_at) = Default::default();
        Self {
            encounters,
            difficulty: 15,
            ease: 2,
            rounds: 3,
            good_rounds,
            passes,
            fails,
            next,
            draws,
            drawn,
            left_at,
        }
    }
}

impl Trek {
    pub(crate) fn drop_encounter(&mut self, map: MapId) {
        self.encounters.retain(|encounter| encounter.map != map);
        self.next.take_if(|next| *next == Destination::Encounter(map));
    }
}

impl Table {
    /// Ground near a point of a labyrinth from which all of it can be walked, as near as may be to the
    /// middle of its tile.
    fn footing(&mut self, map: MapId, near: DVec2) -> Result<DVec2> {
        let Some(labyrinth) = self.labyrinth(map)? else { return Ok(near) };
        let ((start, tile), scenery) = (labyrinth.foothold(near)?, self.scenery(map)?);
        let (mut best, mut queue, mut tried) = (start, VecDeque::from([start]), FxHashSet::default());
        while let Some(from) = queue.pop_front() {
            if from.distance(tile.centre() + 0.1) < best.distance(tile.centre() + 0.1) {
                best = from;
            }
            for to in [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(|way| from + way) {
                let key = (to - start).round().as_ivec2();
                if tile.contains(to) && !tried.contains(&key) && !scenery.stops(Segment { from, to })? {
                    tried.insert(key);
                    queue.push_back(to);
                }
            }
        }
        Ok(best)
    }

    /// Where a walk through a labyrinth begins. `None` on any other map.
    pub fn entrance(&mut self, map: MapId) -> Result<Option<DVec2>> {
        let middle = self.labyrinth(map)?.map(|labyrinth| DVec2::splat(labyrinth.cell_side() / 2.0));
        middle.map(|middle| self.footing(map, middle)).transpose()
    }
}

/// The changes that put tokens on the free squares nearest a point. They have been made, but are in no step.
fn carry(act: &mut Act, ids: &[TokenId], map: MapId, near: DVec2, arrival: Arrival) -> Result<Vec<Change>> {
    act.table.scenery(map)?;
    let mut changes = Vec::new();
    for (done, &id) in ids.iter().enumerate() {
        let old = act.game().tokens[&id].clone();
        let at = free_places(act, map, near, old.size, 1, &ids[done..], arrival)?[0];
        let name = act.game().maps[&map].name.clone();
        act.events.push(Event::TokenSent { token: old.name.clone(), map: name, at, id });
        let after = Record::Token(id, Some(Token { map, at, ..old.clone() }));
        act.put_quietly(after.clone())?;
        changes.push(Change { before: Record::Token(id, Some(old)), after });
    }
    Ok(changes)
}

/// Takes tokens out of a labyrinth, to wherever its trek says is next.
pub(crate) fn lead_out(act: &mut Act, map: MapId, party: &[TokenId]) -> Result<Vec<Change>> {
    let (mut trek, tokens) = (act.game().trek(map), &act.game().tokens);
    let before = Record::Trek(map, Some(trek.clone()));
    trek.left_at.retain(|id, _| tokens.contains_key(id));
    trek.left_at.extend(party.iter().map(|id| (*id, tokens[id].at)));
    let next = trek.next.take();
    let (to_map, near) =
        match trek.encounters.iter().find(|encounter| next == Some(Destination::Encounter(encounter.map))) {
            Some(&Encounter { map, at, is_goal }) => {
                trek.good_rounds = if is_goal { 0 } else { trek.good_rounds };
                (map, at)
            }
            None => (map, act.table.entrance(map)?.unwrap_or_default()),
        };
    let (mut changes, after) =
        (carry(act, party, to_map, near, Arrival::OffPortals)?, Record::Trek(map, Some(trek)));
    act.put_quietly(after.clone())?;
    changes.push(Change { before, after });
    Ok(changes)
}

/// An undo or a reset may put a token back on ground that has shifted since. It is then moved to floor nearby.
pub(crate) fn find_footing(act: &mut Act) -> Result<Vec<Change>> {
    let put_back = act.step.changes.iter().filter(|_| act.puts_back).filter_map(|change| {
        match (&change.before, &change.after) {
            (Record::Token(_, old), Record::Token(id, Some(new)))
                if old.as_ref().is_none_or(|old| (old.map, old.at) != (new.map, new.at)) =>
            {
                Some(*id)
            }
            _ => None,
        }
    });
    let mut changes = Vec::new();
    for id in put_back.collect::<Vec<_>>() {
        let Some(&Token { map, at, .. }) = act.game().tokens.get(&id) else { continue };
        let Some(labyrinth) = act.table.labyrinth(map)?.filter(|labyrinth| labyrinth.maze().shifting) else {
            continue;
        };
        if !labyrinth.is_saved(labyrinth.block_at(at))? || act.table.scenery(map)?.is_in_rock(at)? {
            let near = act.table.footing(map, at)?;
            changes.extend(carry(act, &[id], map, near, Arrival::OffPortals)?);
        }
    }
    Ok(changes)
}

/// Carries on the tokens whose walks have ended on a portal, or have brought the party to what is next.
/// Returns the changes, and whether they are the walker's to undo.
pub(crate) fn go_on(act: &mut Act) -> Result<(Vec<Change>, bool)> {
    let walkers: Vec<TokenId> = act.step.walks.iter().map(|walk| walk.token).collect();
    let Some(map) = walkers.first().map(|id| act.game().tokens[id].map) else {
        return Ok(Default::default());
    };
    let (tokens, portals) =
        (&act.game().tokens, act.game().portals.values().filter(|portal| portal.map == map));
    let is_on = |portal: &&Portal| {
        walkers
            .iter()
            .any(|id| (tokens[id].at - portal.at).abs().max_element() < tokens[id].size.max(1.0) / 2.0 + 1e-6)
    };
    if let Some(Portal { to_map, to, .. }) = portals.into_iter().find(is_on).cloned() {
        let near = match to {
            Some(to) => to,
            None => {
                let left_at = act.game().trek(to_map).left_at;
                let own = walkers.iter().find_map(|id| left_at.get(id)).or(left_at.values().next());
                act.table.footing(to_map, own.copied().unwrap_or_default())?
            }
        };
        return Ok((carry(act, &walkers, to_map, near, Arrival::Anywhere)?, true));
    }
    let is_due = act.game().treks.get(&map).is_some_and(|trek| trek.next.is_some());
    let Some(labyrinth) = act.table.labyrinth(map)?.filter(|_| is_due) else { return Ok(Default::default()) };
    for walk in act.step.walks.clone() {
        let walker = &act.game().tokens[&walk.token];
        if walker.is_open_to(Audience::Party)
            && !labyrinth.tile_at(walk.path[0])?.0.bounds.contains(walker.at)
        {
            let round = Rect::about(walker.at, TOGETHER * labyrinth.cell_side());
            let with = act.game().tokens_on(map).filter(|(id, token)| {
                *id != walk.token && token.is_open_to(Audience::Party) && round.contains(token.at)
            });
            let party: Vec<TokenId> = [walk.token].into_iter().chain(with.map(|(id, _)| id)).collect();
            return Ok((lead_out(act, map, &party)?, act.is_gm()));
        }
    }
    Ok(Default::default())
}
