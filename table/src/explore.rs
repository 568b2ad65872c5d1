//! After each command, what the players' tokens have seen is added to their fog.

use std::collections::{BTreeMap, BTreeSet};

use farscroll_world::{Rect, is_dark};

use crate::error::Result;
use crate::fog::Layer;
use crate::game::Record;
use crate::history::Step;
use crate::{Audience, Knowledge, MapId, Poses, Table, Token, TokenId, Walk, objects};

/// Whose view a command may have changed, on one map.
#[derive(Default)]
struct Touched {
    is_everyone: bool,
    tokens: BTreeSet<TokenId>,
    /// Those who have any of these in sight.
    areas: Vec<Rect>,
    /// The same, and those who see by light that passes here.
    barriers: Vec<Rect>,
}

impl Table {
    fn touched(&self, step: &Step) -> BTreeMap<MapId, Touched> {
        let mut maps: BTreeMap<MapId, Touched> = BTreeMap::new();
        for change in &step.changes {
            match (&change.before, &change.after) {
                (_, Record::Token(id, Some(token))) => {
                    let touched = maps.entry(token.map).or_default();
                    touched.tokens.insert(*id);
                    touched.areas.extend(token.lamp(token.at).map(|light| light.bounds()));
                }
                (Record::Fixture(_, old), Record::Fixture((map, _), new)) => {
                    let touched = maps.entry(*map).or_default();
                    for fixture in [old, new].into_iter().flatten() {
                        if fixture.barrier().is_some() { &mut touched.barriers } else { &mut touched.areas }
                            .push(fixture.bounds());
                    }
                    // With the game's own gone, the pack's is back, and may reach further.
                    touched.is_everyone |= new.is_none();
                }
                (
                    _,
                    Record::Map(map, Some(_))
                    | Record::Shelf(map, _)
                    | Record::Piece((map, _), _)
                    | Record::Block((map, _), _),
                ) => maps.entry(*map).or_default().is_everyone = true,
                _ => {}
            }
        }
        for group in objects::changed(&step.changes).into_keys() {
            self.game.maps_of(group).for_each(|map| maps.entry(map).or_default().is_everyone = true);
        }
        // A walk that ends as it began changes no record, but still sees and lights what it passes.
        for (walk, token) in
            step.walks.iter().filter_map(|walk| Some((walk, self.game.tokens.get(&walk.token)?)))
        {
            let (touched, way) =
                (maps.entry(token.map).or_default(), Rect::around(walk.path.iter().copied()));
            touched.tokens.insert(walk.token);
            touched.areas.extend(way.zip(token.lamp(token.at)).map(|(way, light)| way.grown(light.radius())));
        }
        step.fog.iter().for_each(|edit| maps.entry(edit.place.0).or_default().is_everyone = true);
        maps
    }

    fn lookers(
        &mut self,
        map: MapId,
        Touched { is_everyone, tokens, mut areas, barriers }: Touched,
    ) -> Result<Vec<TokenId>> {
        let looks = |token: &Token| token.is_open_to(Audience::Party) && token.sight > 0.0;
        let party = self
            .game
            .tokens_on(map)
            .filter(|(_, token)| looks(token))
            .map(|(id, token)| (id, token.at, token.sight));
        let party: Vec<_> = party.collect();
        if !party.is_empty() && !is_everyone && is_dark(self.ambient(map)?) {
            areas.extend(
                self.lamps(map, &barriers, &Poses::default())?.iter().map(|lamp| lamp.light.bounds()),
            );
        } else {
            areas.clear();
        }
        areas.extend(barriers);
        let touches = |sight: Rect| areas.iter().any(|area| area.touches(sight.grown(0.1)));
        let mut lookers = Vec::new();
        for (id, at, sight) in party {
            let is_touched = is_everyone
                || tokens.contains(&id)
                || touches(Rect::about(at, sight)) && touches(self.scenery(map)?.sight(at, sight)?.bounds());
            lookers.extend(is_touched.then_some(id));
        }
        Ok(lookers)
    }

    /// Returns whether any ground was new.
    pub(crate) fn explore(&mut self, step: &Step) -> Result<bool> {
        let walks: Vec<Walk> = step
            .walks
            .iter()
            .filter(|walk| self.game.tokens.get(&walk.token).is_some_and(|token| walk.ends_at(token)))
            .cloned()
            .collect();
        let mut is_new = false;
        for (map, touched) in self.touched(step) {
            let (changed, lookers) = (touched.tokens.clone(), self.lookers(map, touched)?);
            self.meet(map, &lookers, &changed, &walks)?;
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
