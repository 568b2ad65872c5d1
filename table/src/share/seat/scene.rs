//! What one connection holds of the map in focus.
//!
//! It holds the blocks of fog that are near its tokens or on its screen, and whatever is known in those.
//! Near blocks are told with the command that changes them. Far ones wait until the host has time.

use std::collections::{BTreeMap, BTreeSet};

use farscroll_world::{Block, BlockKey, Fixture, Land, Looks, Mask, Rect};

use super::OverlayPlaces;
use super::ground::Ground;
use super::lights::Lights;
use super::lists::Lists;
use super::marks::Marks;
use super::outlook::Outlook;
use crate::error::Result;
use crate::game::{Record, Setting};
use crate::history::Change;
use crate::share::news::News;
use crate::{MapId, Person, Table, limits};

/// Ground this many squares from what is in sight is held too.
const MARGIN: f64 = 10.0;
/// Blocks that are no longer wanted stay until there are this many, since tokens come back.
const SPARE_BLOCKS: usize = 64;

/// What telling anything needs.
pub(super) struct Telling<'a> {
    pub(super) out: &'a mut Vec<News>,
    pub(super) table: &'a mut Table,
    pub(super) lists: &'a mut Lists,
    pub(super) places: &'a OverlayPlaces,
}

pub(super) struct Scene {
    pub(super) map: MapId,
    who: Person,
    looks: Looks,
    /// The bounds of what is in sight, and then of the lamps that may shine there.
    in_sight: Vec<Rect>,
    lamps: Vec<Rect>,
    near: BTreeSet<BlockKey>,
    view: Option<Rect>,
    held: BTreeSet<BlockKey>,
    /// Held blocks that may have changed, each with whether its known ground may have too.
    stale: BTreeMap<BlockKey, bool>,
    fog: Mask,
    pub(super) ground: Ground,
    lights: Lights,
    marks: Marks,
}

fn looks_for(who: Person, land: &Land) -> Looks {
    let looks = land.looks();
    // Any other pack's backdrop would tell of chunks that may not have been seen.
    let first =
        land.shelf().packs().next().filter(|_| !looks.is_open).and_then(|pack| pack.manifest().backdrop);
    if who == Person::Gm { looks } else { Looks { edge: None, backdrop: first, ..looks } }
}

impl Scene {
    pub(super) fn new(out: &mut Vec<News>, map: MapId, who: Person, land: &Land) -> Self {
        let (looks, ground) = (looks_for(who, land), Ground::new(map, who, land));
        out.push(News::Scene { looks });
        let (in_sight, lamps, near, view, held, stale, fog, lights, marks) = Default::default();
        Self { map, who, looks, in_sight, lamps, near, view, held, stale, fog, ground, lights, marks }
    }

    /// Whether what has been told still stands on the map's land as it now is.
    pub(super) fn carries_on(&mut self, land: &Land) -> bool {
        self.looks == looks_for(self.who, land) && self.ground.take_land(land)
    }

    /// Whether a change there could alter what is seen.
    pub(super) fn senses(&self, area: Rect) -> bool {
        self.in_sight.iter().chain(&self.lamps).any(|sensed| sensed.grown(0.1).touches(area))
    }

    pub(super) fn is_behind(&self) -> bool {
        !self.stale.is_empty()
    }

    /// Takes up the blocks that are near or in view, and lets others go.
    pub(super) fn hold(&mut self, out: &mut Vec<News>, view: Option<Rect>) {
        self.view = view;
        let wanted: BTreeSet<BlockKey> =
            view.into_iter().flat_map(BlockKey::within).chain(self.near.clone()).collect();
        self.stale.extend(wanted.difference(&self.held).map(|&key| (key, false)));
        self.held.extend(&wanted);
        if self.held.len() > wanted.len() + SPARE_BLOCKS {
            for key in std::mem::replace(&mut self.held, wanted) {
                if !self.held.contains(&key) {
                    self.stale.remove(&key);
                    self.tell_fog(out, key, Block::default());
                }
            }
            let is_held = |area: Rect| touches_any(&self.held, area);
            self.ground.retain(out, is_held);
            self.lights.retain(out, is_held);
            self.marks.retain(out, is_held);
        }
    }

    /// Returns whether any ground was forgotten.
    fn tell_fog(&mut self, out: &mut Vec<News>, key: BlockKey, new: Block) -> bool {
        let old = self.fog.block(key);
        if old == new {
            return false;
        }
        let flips = base64_simd::STANDARD.encode_to_string(old.flipped(&new).to_bytes());
        out.push(News::Fog { block: key, flips });
        let is_less = !old.without(&new).is_empty();
        self.fog.set_block(key, new);
        is_less
    }

    /// Notes what a command has made stale.
    fn note(&mut self, table: &Table) -> Vec<Rect> {
        let (journal, mut relaid) = (&table.journal, Vec::new());
        let mut is_all_stale = false;
        for Change { before, after } in &journal.changes {
            match (before, after) {
                (Record::Setting(Setting::SeparateFog, _), _) | (Record::Portal(..), _) => {
                    is_all_stale = true
                }
                (Record::Fixture((map, _), old), Record::Fixture(_, new)) if *map == self.map => {
                    let is_swing = matches!((old, new), (Some(Fixture::Door(a)), Some(Fixture::Door(b))) if a.kind == b.kind);
                    let told = [old, new].into_iter().flatten().filter(|fixture| {
                        self.who == Person::Gm || !is_swing && !matches!(fixture, Fixture::Light(_))
                    });
                    relaid.extend(told.map(Fixture::bounds));
                }
                _ => {}
            }
        }
        let fogged =
            table.fog.changed.iter().filter(|(map, key)| *map == self.map && self.held.contains(key));
        for key in fogged.map(|(_, key)| key).chain(self.held.iter().filter(|_| is_all_stale)) {
            self.stale.entry(*key).or_default();
        }
        relaid.extend(journal.relaid.iter().filter(|(map, _)| *map == self.map).map(|&(_, area)| area));
        // A wall or a door is dealt with at once, and a wide change block by block.
        for area in relaid.extract_if(.., |area| area.area() > BlockKey(0, 0).area().area()) {
            self.stale
                .extend(self.held.iter().filter(|key| key.area().touches(area)).map(|&key| (key, true)));
        }
        relaid
    }

    pub(super) fn follow(
        &mut self,
        telling: &mut Telling,
        outlook: Option<&mut Outlook>,
        view: Option<Rect>,
    ) -> Result<()> {
        let mut relaid = self.note(telling.table);
        let mut near = None;
        if let Some(outlook) = &outlook {
            let standing =
                telling.table.game.tokens_on(self.map).filter(|(_, token)| token.is_open_to(self.who.into()));
            self.in_sight =
                outlook.now.in_sight().chain(standing.map(|(_, token)| Rect::about(token.at, 1.0))).collect();
            self.lamps = outlook.now.vision.lamps.iter().map(|lamp| lamp.light.bounds()).collect();
            let areas = outlook.moments().flat_map(|moment| moment.in_sight()).chain(self.in_sight.clone());
            near = Some(areas.flat_map(|area| BlockKey::within(area.grown(MARGIN))).collect());
            for moment in outlook.moments() {
                relaid.extend(self.ground.see_doors(telling, moment)?);
            }
        }
        let has_moved = near.is_some_and(|near| std::mem::replace(&mut self.near, near) != self.near);
        if has_moved || view != self.view {
            self.hold(telling.out, view);
        }
        let due: Vec<(BlockKey, bool)> =
            self.stale.extract_if(.., |key, _| self.near.contains(key)).collect();
        self.refresh(telling, &due, &relaid)?;
        let overlays = telling.table.journal.changes.iter().filter_map(|change| match change.after {
            Record::Overlay(id, _) => Some(id),
            _ => None,
        });
        for id in overlays.collect::<Vec<_>>() {
            self.marks.tell_overlay(telling, (self.map, self.who), id, &self.fog, &self.held);
        }
        if let Some(outlook) = outlook {
            self.ground.look_ahead(telling, &self.fog, &self.in_sight, &self.held)?;
            self.lights.see(telling, outlook, &self.ground)?;
        }
        Ok(())
    }

    /// `relaid` are small areas whose ground may have changed.
    fn refresh(&mut self, telling: &mut Telling, blocks: &[(BlockKey, bool)], relaid: &[Rect]) -> Result<()> {
        let mut areas = Vec::new();
        for &(key, is_relaid) in blocks {
            let block = telling.table.explored_block(self.map, self.who.into(), key)?;
            let is_less = self.tell_fog(telling.out, key, block) && self.who != Person::Gm;
            if is_less {
                self.ground.doubt(key.area());
            }
            areas.push((key.area(), is_relaid || is_less));
        }
        let held = self.held.iter().map(|key| key.area());
        areas.extend(
            relaid
                .iter()
                .flat_map(|area| held.clone().filter_map(|block| block.overlap(area.grown(0.01))))
                .map(|area| (area, true)),
        );
        self.ground.survey(telling, &areas, &self.fog)?;
        for &(area, _) in areas.iter().filter(|_| self.who == Person::Gm) {
            self.lights.tell_all(telling, self.map, area)?;
        }
        for (key, _) in blocks {
            self.marks.survey(telling, (self.map, self.who), key.area(), &self.fog, &self.held);
        }
        Ok(())
    }

    /// From the middle of the view outward.
    pub(super) fn catch_up(&mut self, telling: &mut Telling) -> Result<()> {
        let middle = self.view.unwrap_or_default().centre();
        let distance = |key: &BlockKey| key.area().centre().distance_squared(middle);
        let next = self.stale.keys().copied().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let due = next.and_then(|key| self.stale.remove_entry(&key));
        match due {
            Some((_, false)) if self.ground.count() >= limits::PLOTS_HELD => Ok(()),
            _ => self.refresh(telling, due.as_slice(), &[]),
        }
    }
}

pub(super) fn touches_any(blocks: &BTreeSet<BlockKey>, area: Rect) -> bool {
    let (first, last) = (BlockKey::at(area.min), BlockKey::at(area.max));
    blocks.range(first..=last).any(|key| (first.1..=last.1).contains(&key.1))
}
