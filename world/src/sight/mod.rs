//! What walls let an eye see, a light reach and a token pass.
//!
//! The world is divided into fixed cells. When a query first enters one, the walls in it are split
//! where they cross and triangulated. Sight then spreads from triangle to triangle and from cell to
//! cell, so it meets only the walls that bound it. A door is a flag on an edge: opening one rebuilds
//! nothing. Positions are whole millionths of a square here, so no test of a side is ever wrong.

mod cell;
mod expand;
mod fan;
mod mesh;
mod noding;
mod passage;

use std::sync::Arc;

use glam::DVec2;

pub use fan::Fan;
pub use noding::{Pieces, split as split_at_crossings};
pub use passage::GRAZE;

use crate::cache::Memo;
use crate::fixtures::{Fixtures, Kind};
use crate::land::stitch;
use crate::{
    BlockAt, Chunk, Door, Error, Fit, Fixture, FixtureId, Land, Light, Orientation, Outline, Passages,
    Placed, Plot, Rect, Segment, Site, Spot, Stops,
};
use cell::{Cell, CellKey};

/// A labyrinth would fill any budget, and little of it is come back to, so it gets this part of each.
const LABYRINTH_SHARE: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Sense {
    Sight,
    Light,
}

pub enum Passing {
    Free,
    /// With the middle of the door that must be opened first.
    Door(DVec2),
    Stopped,
}

/// The walls, doors and lights of one map. Its edge stops sight and movement, but not light.
pub struct Scenery {
    cells: Cells,
    /// By eye and range, and for a light its facing and width.
    fans: Memo<([u64; 5], Sense), Arc<Fan>>,
    lights_cast: u64,
}

struct Cells {
    fixtures: Fixtures,
    built: Memo<CellKey, Arc<Cell>>,
}

impl Cells {
    fn get(&mut self, key: CellKey) -> Result<Arc<Cell>, Error> {
        self.built.get(key, || {
            let cell = Cell::build(key, &mut self.fixtures)?;
            let bytes = cell.bytes();
            Ok((Arc::new(cell), bytes))
        })
    }

    /// The barriers whose bounds touch `area`. One that spans cells comes more than once.
    fn barriers(&mut self, area: Rect) -> Result<Vec<cell::Barrier>, Error> {
        let mut found = Vec::new();
        for key in CellKey::within(area) {
            found.extend(self.get(key)?.barriers_within(area));
        }
        Ok(found)
    }
}

impl Scenery {
    /// `own` holds what a game has added, or put in place of the land's.
    pub fn new(land: impl Into<Land>, own: impl IntoIterator<Item = (FixtureId, Fixture)>) -> Self {
        let fixtures = Fixtures::new(Arc::new(land.into()), own.into_iter().collect());
        let share = fixtures.land.labyrinth().map_or(1, |_| LABYRINTH_SHARE);
        // The fixtures have the other two parts.
        let part = crate::budget::SIGHT.bytes() / 7 / share;
        let cells = Cells { fixtures, built: Memo::new(4 * part) };
        Self { cells, fans: Memo::new(part), lights_cast: 0 }
    }

    pub fn land(&self) -> &Arc<Land> {
        &self.cells.fixtures.land
    }

    /// Where the map ends, if it does.
    pub fn edge(&self) -> Option<Rect> {
        self.land().edge()
    }

    /// For when the land has changed. `has_changed` says whether it may have within some area.
    pub fn rebuild(&mut self, has_changed: impl Fn(Rect) -> bool) {
        // A door may stand out from its chunk.
        let reach = self.land().reach().walls.unwrap_or(0.0) + 1e-3;
        self.fans.kept.retain(|fan| !has_changed(fan.bounds().grown(reach)));
        self.cells.built.kept.retain(|cell| !has_changed(cell.area.grown(reach)));
    }

    /// Adds, replaces or takes away one of a game's own fixtures. Only what it touches is made again.
    pub fn set(&mut self, id: FixtureId, fixture: Option<Fixture>) {
        // A labyrinth's doors are kept with its blocks, and read from its archive.
        let archived =
            id.placement.and_then(BlockAt::of).filter(|_| matches!(fixture, Some(Fixture::Door(_))));
        let old = match self.land().labyrinth().zip(archived) {
            Some((labyrinth, block)) => {
                labyrinth.reread(block);
                None
            }
            None => self.cells.fixtures.set(id, fixture.clone()),
        };
        let [old, new] = [old, fixture].map(|fixture| fixture?.barrier());
        // What replaces a pack's door lies where that door does.
        let swung = new.filter(|new| old.map_or(id.placement.is_some(), |old| old.0 == new.0));
        for (segment, _) in old.filter(|_| swung.is_none()).into_iter().chain(new) {
            let area = segment.bounds().grown(1e-3);
            self.fans.kept.retain(|fan| !fan.bounds().touches(area));
            match swung {
                Some((_, blocks)) => (self.cells.built.kept.values_mut())
                    .filter(|cell| cell.area.touches(area))
                    .for_each(|cell| Arc::make_mut(cell).swing(id, segment, blocks)),
                None => self.cells.built.kept.retain(|cell| !cell.area.touches(area)),
            }
        }
    }

    /// As [`Self::set`] for many that all lie in `area`, where the land may have changed too.
    pub fn set_all(&mut self, area: Rect, fixtures: impl IntoIterator<Item = (FixtureId, Option<Fixture>)>) {
        fixtures.into_iter().for_each(|(id, fixture)| _ = self.cells.fixtures.set(id, fixture));
        self.rebuild(|other| other.touches(area));
    }

    /// The places of the plots whose bounds overlap `area`.
    pub fn spots_within(&self, area: Rect) -> Result<Vec<Spot>, Error> {
        self.cells.fixtures.spots_within(area)
    }

    pub fn outline_of(&mut self, spot: &Spot) -> Result<Outline, Error> {
        self.cells.fixtures.outline_of(spot)
    }

    /// A secret door is given as wall unless it `is_known`.
    pub fn plot(&mut self, spot: &Spot, is_known: impl Fn(&Door) -> bool) -> Result<Plot, Error> {
        self.cells.fixtures.plot(spot, is_known)
    }

    /// The ground in a straight line from `eye`, out to `range` squares. An eye that lies on a wall
    /// is taken to be just to one side of it.
    pub fn cast(&mut self, eye: DVec2, range: f64, sense: Sense) -> Result<Fan, Error> {
        expand::cast(&mut self.cells, eye, range, sense)
    }

    /// As [`Self::cast`] for sight, kept until a wall or a door within it changes.
    pub fn sight(&mut self, eye: DVec2, range: f64) -> Result<Arc<Fan>, Error> {
        let key = ([eye.x, eye.y, range, 0.0, 0.0].map(f64::to_bits), Sense::Sight);
        self.fans.get(key, || Ok(expand::cast(&mut self.cells, eye, range, Sense::Sight)?.sized()))
    }

    /// The ground that a light reaches, kept likewise.
    pub fn shine(&mut self, light: &Light) -> Result<Arc<Fan>, Error> {
        let (facing, width) = light.cone.map_or((0.0, 360.0), |cone| (cone.facing, cone.width));
        let range = if light.shadows { light.radius() } else { -light.radius() };
        let key = ([light.at.x, light.at.y, range, facing, width].map(f64::to_bits), Sense::Light);
        self.fans.get(key, || {
            self.lights_cast += 1;
            let fan = match light.shadows {
                true => expand::cast(&mut self.cells, light.at, light.radius(), Sense::Light)?,
                false => Fan::unwalled(light.at, light.radius()),
            };
            Ok(fan.within_cone(facing.to_radians(), width.to_radians()).sized())
        })
    }

    /// How many times the reach of a light has been worked out.
    pub fn lights_cast(&self) -> u64 {
        self.lights_cast
    }

    /// Whether something that stops sight lies within `distance` of a point.
    pub fn is_near_wall(&mut self, point: DVec2, distance: f64) -> Result<bool, Error> {
        let near = self.cells.barriers(Rect::about(point, distance))?;
        Ok(near
            .iter()
            .any(|wall| wall.blocks.sight != Stops::Never && wall.segment.distance(point) <= distance))
    }

    /// Whether a wall, a closed door or the map's edge stops a straight move.
    pub fn stops(&mut self, step: Segment) -> Result<bool, Error> {
        self.stops_but_for(step, None)
    }

    /// As [`Self::stops`], for one who can open plain doors.
    pub fn passing(&mut self, step: Segment) -> Result<Passing, Error> {
        if !self.stops(step)? {
            return Ok(Passing::Free);
        }
        for (id, door) in self.doors(step.bounds().grown(2.0 * GRAZE))? {
            if door.is_way_on() && !self.stops_but_for(step, Some(id))? {
                return Ok(Passing::Door(door.segment().middle()));
            }
        }
        Ok(Passing::Stopped)
    }

    fn stops_but_for(&mut self, step: Segment, door: Option<FixtureId>) -> Result<bool, Error> {
        /// A long diagonal is taken in parts, so that only the cells along it are prepared.
        const PART: f64 = 16.0;
        let parts = (step.length() / PART).ceil().max(1.0);
        let mut near = Vec::new();
        for part in 0..parts as u32 {
            let [from, to] = [part, part + 1].map(|n| step.from.lerp(step.to, f64::from(n) / parts));
            near.extend(self.cells.barriers(Rect::between(from, to).grown(GRAZE))?);
        }
        near.retain(|barrier| door.is_none() || barrier.id != door);
        Ok(passage::is_stopped(step, &near))
    }

    pub fn walls_and_doors(&mut self, area: Rect) -> Result<Vec<(FixtureId, Fixture)>, Error> {
        self.cells.fixtures.within(area, Kind::WallsAndDoors)
    }

    pub fn doors(&mut self, area: Rect) -> Result<Vec<(FixtureId, Door)>, Error> {
        let door = |(id, fixture)| if let Fixture::Door(door) = fixture { Some((id, door)) } else { None };
        Ok(self.cells.fixtures.within(area, Kind::Doors)?.into_iter().filter_map(door).collect())
    }

    /// The lights whose radius may reach `area`, on or off.
    pub fn lights(&mut self, area: Rect) -> Result<Vec<(FixtureId, Light)>, Error> {
        let light =
            |(id, fixture)| if let Fixture::Light(light) = fixture { Some((id, light)) } else { None };
        Ok(self.cells.fixtures.within(area, Kind::Lights)?.into_iter().filter_map(light).collect())
    }

    /// The chunk whose ground holds a point.
    pub fn chunk_at(&mut self, point: DVec2) -> Result<Option<(Placed, Arc<Chunk>)>, Error> {
        // On a border, the chunk to the right or below holds it.
        let probe = point + DVec2::new(2e-7, 3e-7);
        Ok(self.cells.fixtures.chunks_within(Rect::about(point, 1e-3))?.into_iter().find(
            |(placed, chunk)| {
                chunk.outline.contains(placed.placement.world_from_chunk().inverse().transform_point2(probe))
            },
        ))
    }

    /// Whether a point is in a painted square that is slow to cross.
    pub fn is_difficult(&mut self, point: DVec2) -> Result<bool, Error> {
        if let Some(built) = self.land().built() {
            return Ok(built.difficult(crate::Area::at(point)).next().is_some());
        }
        let is_there = |centre: DVec2| centre.floor() == point.floor();
        Ok(self
            .chunk_at(point)?
            .is_some_and(|(placed, chunk)| chunk.difficult(&placed.placement).any(is_there)))
    }

    /// Whether a point is in a tile or a piece, and no way leads from it to any exit, through any door.
    pub fn is_in_rock(&mut self, point: DVec2) -> Result<bool, Error> {
        let found = self
            .chunk_at(point)?
            .filter(|(placed, chunk)| !matches!(placed.site, Site::Layout(_)) && !chunk.exits.is_empty());
        Ok(found.is_some_and(|(placed, chunk)| {
            let Some(passages) = Passages::of(&Chunk { doors: Vec::new(), ..(*chunk).clone() }) else {
                return false;
            };
            let here = passages.at(placed.placement.world_from_chunk().inverse().transform_point2(point));
            here.is_some_and(|here| {
                chunk
                    .exits
                    .iter()
                    .flat_map(|exit| passages.behind(exit.segment()))
                    .all(|(_, passage)| passage != here)
            })
        }))
    }

    /// The best place for a chunk that is held with its middle at `centre`, in the first of some
    /// orientations. With `snaps` it goes exit to exit where it can. `None` if it would lie on other
    /// ground than that of the piece `lifted`.
    pub fn fit(
        &mut self,
        chunk: &Chunk,
        centre: DVec2,
        orientations: &[Orientation],
        snaps: bool,
        lifted: Option<Site>,
    ) -> Result<Option<Fit>, Error> {
        let mut near = self.cells.fixtures.chunks_within(stitch::neighbourhood(chunk, centre).1)?;
        near.retain(|(placed, _)| Some(placed.site) != lifted);
        Ok(stitch::fit(chunk, centre, orientations, snaps, &near))
    }
}
