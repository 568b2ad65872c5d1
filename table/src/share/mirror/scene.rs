//! The told part of one map, made ready for sight and drawing.

use std::collections::BTreeMap;

use farscroll_world::{
    Block, Door, DoorState, Fetch, Fixture, FixtureId, Land, LocalId, Looks, Mask, Plot, Rect, Scenery, Site,
    Spill, Told,
};
use glam::DVec2;

use crate::error::{Result, refuse};
use crate::share::news::{Kind, News};
use crate::{Game, MapId, Refusal};

pub(super) struct Scene {
    pub(super) map: MapId,
    pub(super) scenery: Scenery,
    pub(super) fog: Mask,
    pub(super) spills: BTreeMap<u32, Spill>,
    plots: BTreeMap<u32, Furnishing>,
    /// By where they lie, each with how many plots have it.
    doors: BTreeMap<[i64; 4], (FixtureId, u32)>,
    states: BTreeMap<[i64; 4], DoorState>,
    lights: BTreeMap<u32, FixtureId>,
    fixtures_made: u32,
}

/// What came with one plot.
struct Furnishing {
    /// It takes in the doors.
    area: Rect,
    walls: Vec<FixtureId>,
    doors: Vec<[i64; 4]>,
    difficult: Vec<DVec2>,
}

impl Scene {
    pub(super) fn new(map: MapId, looks: Looks, fetch: Fetch) -> Self {
        let scenery = Scenery::new(Land::from(Told::new(looks, fetch)), []);
        let (fog, spills, plots, doors, states, lights, fixtures_made) = Default::default();
        Self { map, scenery, fog, spills, plots, doors, states, lights, fixtures_made }
    }

    fn told(&self) -> &Told {
        self.scenery.land().told().expect("a scene is made on a told land")
    }

    pub(super) fn is_difficult(&self, at: DVec2) -> bool {
        let under = self.plots.values().filter(|plot| plot.area.contains(at));
        under.flat_map(|plot| &plot.difficult).any(|centre| centre.floor() == at.floor())
    }

    fn new_id(&mut self) -> FixtureId {
        self.fixtures_made += 1;
        FixtureId { placement: None, local: LocalId(self.fixtures_made) }
    }

    fn record(&self, game: &mut Game, id: FixtureId, fixture: Option<&Fixture>) {
        match fixture {
            Some(fixture) => game.fixtures.insert((self.map, id), fixture.clone()),
            None => game.fixtures.remove(&(self.map, id)),
        };
    }

    fn set(&mut self, game: &mut Game, id: FixtureId, fixture: Option<Fixture>) {
        self.record(game, id, fixture.as_ref());
        self.scenery.set(id, fixture);
    }

    fn set_all(&mut self, game: &mut Game, area: Rect, fixtures: Vec<(FixtureId, Option<Fixture>)>) {
        fixtures.iter().for_each(|(id, fixture)| self.record(game, *id, fixture.as_ref()));
        self.scenery.set_all(area, fixtures);
    }

    fn add_plot(&mut self, game: &mut Game, number: u32, plot: &Plot) -> Result<()> {
        self.told().add_plot(number, plot).map_err(Refusal::new)?;
        let mut fixtures: Vec<_> =
            plot.each_wall().map(|wall| (self.new_id(), Some(Fixture::Wall(wall)))).collect();
        let (walls, mut area) = (fixtures.iter().map(|&(id, _)| id).collect(), plot.outline.bounds());
        for door in &plot.doors {
            let (key, new) = (door.segment().key(), self.new_id());
            let (id, plots) = self.doors.entry(key).or_insert((new, 0));
            *plots += 1;
            let state = self.states.get(&key).copied().unwrap_or_default();
            fixtures.push((*id, Some(Fixture::Door(Door { state, ..*door }))));
            area = area.union(door.segment().bounds());
        }
        let doors = plot.doors.iter().map(|door| door.segment().key()).collect();
        self.plots.insert(number, Furnishing { area, walls, doors, difficult: plot.difficult.clone() });
        self.set_all(game, area, fixtures);
        Ok(())
    }

    fn remove_plot(&mut self, game: &mut Game, number: u32) {
        let Some(Furnishing { area, walls: mut ids, doors, .. }) = self.plots.remove(&number) else { return };
        self.told().remove_plot(number);
        for key in doors {
            self.doors.entry(key).and_modify(|(_, plots)| *plots -= 1);
            ids.extend(self.doors.extract_if(key..=key, |_, (_, plots)| *plots == 0).map(|(_, (id, _))| id));
        }
        self.set_all(game, area, ids.into_iter().map(|id| (id, None)).collect());
    }

    pub(super) fn take(&mut self, game: &mut Game, news: News) -> Result<()> {
        match news {
            News::Art { id, art } => self.told().add_art(id, art).map_err(Refusal::new)?,
            News::Ground { id, plot } => self.add_plot(game, id, &plot)?,
            News::Removed { kind: Kind::Ground, id } => self.remove_plot(game, id),
            News::Fog { block, flips } => {
                let flips = base64_simd::STANDARD
                    .decode_to_vec(flips)
                    .ok()
                    .and_then(|bytes| Block::from_bytes(&bytes));
                let Some(flips) = flips else { refuse!("some fog is damaged") };
                self.fog.set_block(block, self.fog.block(block).flipped(&flips));
            }
            News::Door { line, state } => {
                let key = line.key();
                if state == DoorState::Closed {
                    self.states.remove(&key)
                } else {
                    self.states.insert(key, state)
                };
                if let Some(&(id, _)) = self.doors.get(&key)
                    && let Some(Fixture::Door(door)) = game.fixtures.get(&(self.map, id))
                {
                    let door = Door { state, ..*door };
                    self.set(game, id, Some(Fixture::Door(door)));
                }
            }
            News::Light { id, light, in_pack } => {
                self.take(game, News::Removed { kind: Kind::Light, id })?;
                let own =
                    FixtureId { placement: in_pack.then_some(Site::Piece { piece: 0 }), ..self.new_id() };
                self.lights.insert(id, own);
                self.set(game, own, Some(Fixture::Light(*light)));
            }
            News::Removed { kind: Kind::Light, id } => {
                self.lights.remove(&id).into_iter().for_each(|own| self.set(game, own, None))
            }
            News::Spill { id, spill } => _ = self.spills.insert(id, spill),
            News::Removed { kind: Kind::Spill, id } => _ = self.spills.remove(&id),
            _ => {}
        }
        Ok(())
    }
}
