//! After each command, what the players' tokens have seen is added to their fog.

use std::collections::{BTreeMap, BTreeSet};

use farscroll_world::is_dark;

use crate::error::Result;
use crate::fog::Layer;
use crate::game::Record;
use crate::history::Step;
use crate::{Audience, Knowledge, MapId, Poses, Table, Token, TokenId, Walk};

impl Table {
    /// Returns whether any ground was new.
    pub(crate) fn explore(&mut self, step: &Step) -> Result<bool> {
        // For each map, the tokens whose view may differ; or `None` for all of them.
        let mut touched: BTreeMap<MapId, Option<BTreeSet<TokenId>>> = BTreeMap::new();
        for change in &step.changes {
            match &change.after {
                Record::Token(id, Some(token)) if token.light.is_none() => {
                    touched
                        .entry(token.map)
                        .or_insert(Some(BTreeSet::new()))
                        .as_mut()
                        .map(|ids| ids.insert(*id));
                }
                Record::Token(_, Some(Token { map, .. }))
                | Record::Map(map, Some(_))
                | Record::Shelf(map, _)
                | Record::Piece((map, _), _)
                | Record::Block((map, _), _)
                | Record::Fixture((map, _), _) => _ = touched.insert(*map, None),
                _ => {}
            }
        }
        // A walk that ends as it began changes no record, but still sees what it passes.
        let returned = step.walks.iter().filter(|walk| walk.path.first() == walk.path.last());
        touched.extend(returned.map(|walk| (self.game.tokens[&walk.token].map, None)));
        touched.extend(step.fog.iter().map(|edit| (edit.place.0, None)));
        let walks: Vec<Walk> = step
            .walks
            .iter()
            .filter(|walk| self.game.tokens.get(&walk.token).is_some_and(|token| walk.ends_at(token)))
            .cloned()
            .collect();
        let mut is_new = false;
        for (map, only) in touched {
            let ids =
                only.map_or_else(|| self.game.tokens_on(map).map(|(id, _)| id).collect(), Vec::from_iter);
            let looks =
                |token: &Token| token.map == map && token.is_open_to(Audience::Party) && token.sight > 0.0;
            let lookers: Vec<TokenId> = ids.into_iter().filter(|id| looks(&self.game.tokens[id])).collect();
            if !lookers.is_empty() {
                is_new |= self.explore_along(map, &lookers, &walks)?;
                is_new |= self.look(map, &lookers, &Poses::default())?;
            }
        }
        Ok(is_new)
    }

    fn explore_along(&mut self, map: MapId, lookers: &[TokenId], walks: &[Walk]) -> Result<bool> {
        // One who stands still sees more only if light is carried past.
        let carries_light = walks.iter().any(|walk| self.game.tokens[&walk.token].light.is_some());
        let all_look = carries_light && is_dark(self.ambient(map)?);
        let is_walking = |id: &TokenId| walks.iter().any(|walk| walk.token == *id);
        let lookers: Vec<TokenId> = lookers.iter().copied().filter(|id| all_look || is_walking(id)).collect();
        let Some(lead) =
            walks.iter().max_by(|a, b| a.clear.total_cmp(&b.clear)).filter(|_| !lookers.is_empty())
        else {
            return Ok(false);
        };
        let mut is_new = false;
        for distance in lead.strides().take_while(|&distance| distance <= lead.clear + 1e-9) {
            let poses = Walk::poses(walks, self.scenery(map)?, distance)?;
            is_new |= self.look(map, &lookers, &poses)?;
        }
        Ok(is_new)
    }

    fn look(&mut self, map: MapId, lookers: &[TokenId], poses: &Poses) -> Result<bool> {
        // What lies round a map may be part of it after its pack is updated.
        let edge = self.scenery(map)?.edge();
        let is_on_map = |id: &&TokenId| {
            edge.is_none_or(|edge| edge.contains(*poses.get(id).unwrap_or(&self.game.tokens[id].at)))
        };
        let lookers: Vec<TokenId> = lookers.iter().filter(is_on_map).copied().collect();
        let eyes = lookers.iter().map(|&id| self.eye_of(id, poses)).collect::<Result<_>>()?;
        let (vision, mut is_new) = (self.vision(map, eyes, poses)?, false);
        for (id, eye) in lookers.iter().zip(&vision.eyes) {
            self.keep(map, eye.sight.bounds())?;
            for glimpse in vision.glimpses(eye) {
                let layers = self.game.tokens[id].watchers().map(Some).chain([None]).map(Layer::explored);
                is_new |= self.fog.add(&self.store, map, layers, &glimpse)?;
            }
        }
        Ok(is_new)
    }
}
