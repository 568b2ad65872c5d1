//! A map's walls, doors and lights where they stand in the world: its pack's, and a game's over them.

use std::sync::Arc;

use glam::DVec2;
use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::cache::Memo;
use crate::{
    Blocks, Chunk, ChunkId, Cone, Door, Error, Light, LocalId, Pack, Placement, PlacementId, Reach, Rect,
    Segment, Wall, tidy,
};

const CHUNK_BUDGET: usize = 128 << 20;

/// Names a placeable of a placed chunk, or with no placement, one that a game has added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FixtureId {
    pub placement: Option<PlacementId>,
    pub local: LocalId,
}

/// A placeable in the world's coordinates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fixture {
    Wall(Wall),
    Door(Door),
    Light(Light),
}

impl Fixture {
    pub fn bounds(&self) -> Rect {
        match self {
            Self::Wall(wall) => wall.segment().bounds(),
            Self::Door(door) => door.segment().bounds(),
            Self::Light(light) => light.bounds(),
        }
    }

    pub fn distance(&self, point: DVec2) -> f64 {
        match self {
            Self::Wall(wall) => wall.segment().distance(point),
            Self::Door(door) => door.segment().distance(point),
            Self::Light(light) => light.at.distance(point),
        }
    }

    /// Where it stands in the way, and of what.
    pub fn barrier(&self) -> Option<(Segment, Blocks)> {
        match self {
            Self::Wall(wall) => Some((wall.segment(), wall.blocks)),
            Self::Door(door) => Some((door.segment(), door.blocks())),
            Self::Light(_) => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    WallsAndDoors,
    Doors,
    Lights,
}

pub(crate) type Entry<T> = GeomWithData<Rectangle<[f64; 2]>, T>;

pub(crate) fn entry<T>(bounds: Rect, data: T) -> Entry<T> {
    Entry::new(Rectangle::from_aabb(bounds.envelope()), data)
}

pub(crate) struct Fixtures {
    pub(crate) pack: Option<Arc<Pack>>,
    chunks: Memo<ChunkId, Arc<Chunk>>,
    /// What a game has added, or put in place of the pack's.
    own: FxHashMap<FixtureId, Fixture>,
    own_barriers: RTree<Entry<FixtureId>>,
    own_lights: RTree<Entry<FixtureId>>,
}

impl Fixtures {
    pub(crate) fn new(pack: Option<Arc<Pack>>, own: FxHashMap<FixtureId, Fixture>) -> Self {
        let tree = |of_lights: bool| {
            let chosen = own.iter().filter(|(_, fixture)| matches!(fixture, Fixture::Light(_)) == of_lights);
            RTree::bulk_load(chosen.map(|(&id, fixture)| entry(fixture.bounds(), id)).collect())
        };
        Self { pack, chunks: Memo::new(CHUNK_BUDGET), own_barriers: tree(false), own_lights: tree(true), own }
    }

    pub(crate) fn refuse(&self, cause: String) -> Error {
        crate::Fault::Invalid(cause).in_file(self.pack.as_ref().map_or("the map", |pack| pack.name()))
    }

    fn tree(&mut self, fixture: &Fixture) -> &mut RTree<Entry<FixtureId>> {
        if matches!(fixture, Fixture::Light(_)) { &mut self.own_lights } else { &mut self.own_barriers }
    }

    /// Returns what the game had there before.
    pub(crate) fn set(&mut self, id: FixtureId, fixture: Option<Fixture>) -> Option<Fixture> {
        let old = self.own.remove(&id);
        if let Some(old) = &old {
            self.tree(old).remove(&entry(old.bounds(), id));
        }
        if let Some(new) = fixture {
            self.tree(&new).insert(entry(new.bounds(), id));
            self.own.insert(id, new);
        }
        old
    }

    fn chunk(&mut self, pack: &Pack, id: ChunkId) -> Result<Arc<Chunk>, Error> {
        self.chunks.get(id, || Ok((Arc::new(pack.chunk(id)?), pack.map().head(id).bytes as usize)))
    }

    /// The chunk whose ground holds a point, and the point in that chunk's coordinates.
    pub(crate) fn chunk_at(&mut self, point: DVec2) -> Result<Option<(Arc<Chunk>, DVec2)>, Error> {
        let Some(pack) = self.pack.clone() else { return Ok(None) };
        let layer = pack.map().layer();
        // On a border, the chunk to the right or below holds it.
        let probe = point + DVec2::new(2e-7, 3e-7);
        for (id, _) in layer.within(Rect::about(point, 1e-3)) {
            let placement = layer.placement(id);
            let chunk_from_world = placement.world_from_chunk().inverse();
            let chunk = self.chunk(&pack, placement.chunk)?;
            if chunk.outline.contains(chunk_from_world.transform_point2(probe)) {
                return Ok(Some((chunk, tidy(chunk_from_world.transform_point2(point)))));
            }
        }
        Ok(None)
    }

    /// Those whose bounds touch `area`. Only chunks that have some are read.
    pub(crate) fn within(&mut self, area: Rect, kind: Kind) -> Result<Vec<(FixtureId, Fixture)>, Error> {
        let tree = if kind == Kind::Lights { &self.own_lights } else { &self.own_barriers };
        let mut found: Vec<(FixtureId, Fixture)> = (tree.locate_in_envelope_intersecting(area.envelope()))
            .map(|entry| (entry.data, self.own[&entry.data].clone()))
            .filter(|(_, fixture)| kind != Kind::Doors || matches!(fixture, Fixture::Door(_)))
            .collect();
        found.sort_by_key(|&(id, _)| id);
        let Some(pack) = self.pack.clone() else { return Ok(found) };
        let (map, reach) =
            (pack.map(), |reach: Reach| if kind == Kind::Lights { reach.lights } else { reach.walls });
        let Some(furthest) = reach(map.reach()) else { return Ok(found) };
        for (id, bounds) in map.layer().within(area.grown(furthest + 1e-3)) {
            let placement = map.layer().placement(id);
            if reach(map.head(placement.chunk).reach).is_some_and(|reach| bounds.grown(reach).touches(area)) {
                let chunk = self.chunk(&pack, placement.chunk)?;
                let placed = place(&chunk, placement, kind)
                    .map(|(local, fixture)| (FixtureId { placement: Some(id), local }, fixture));
                found.extend(placed.filter(|(id, fixture)| {
                    fixture.bounds().touches(area)
                        && self.own.get(id).is_none_or(|own| !is_same_kind(own, fixture))
                }));
            }
        }
        Ok(found)
    }
}

fn is_same_kind(a: &Fixture, b: &Fixture) -> bool {
    std::mem::discriminant(a) == std::mem::discriminant(b)
}

/// A chunk's placeables of one kind, where a placement puts them.
fn place<'a>(
    chunk: &'a Chunk,
    placement: &Placement,
    kind: Kind,
) -> impl Iterator<Item = (LocalId, Fixture)> + use<'a> {
    let transform = placement.world_from_chunk();
    let moved = move |point: DVec2| tidy(transform.transform_point2(point));
    // A mirror swaps left and right, so swapping the ends keeps a one-way wall facing as it did.
    let is_mirrored = transform.matrix2.determinant() < 0.0;
    let walls = chunk.walls.iter().take_while(move |_| kind == Kind::WallsAndDoors).map(move |wall| {
        let (from, to) = if is_mirrored { (wall.to, wall.from) } else { (wall.from, wall.to) };
        (wall.id, Fixture::Wall(Wall { from: moved(from), to: moved(to), ..*wall }))
    });
    let doors = (chunk.doors.iter().take_while(move |_| kind != Kind::Lights)).map(move |door| {
        (door.id, Fixture::Door(Door { from: moved(door.from), to: moved(door.to), ..*door }))
    });
    let lights = chunk.lights.iter().take_while(move |_| kind == Kind::Lights).map(move |light| {
        let turned = |cone: Cone| Cone {
            facing: (transform.matrix2 * DVec2::from_angle(cone.facing.to_radians())).to_angle().to_degrees(),
            ..cone
        };
        (light.id, Fixture::Light(Light { at: moved(light.at), cone: light.cone.map(turned), ..*light }))
    });
    walls.chain(doors).chain(lights)
}
