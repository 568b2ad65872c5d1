//! A map's walls, doors and lights where they stand in the world: its pack's, and a game's over them.

use std::sync::Arc;

use glam::{DAffine2, DVec2};
use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::cache::Memo;
use crate::land::stitch;
use crate::{
    BlockAt, Blocks, Chunk, ChunkId, Cone, Door, Error, Exit, Land, Layout, Light, LocalId, Map, Outline,
    Placed, Placement, Reach, Rect, Segment, Site, Wall, tidy,
};

/// The id of the walls that close a tile's or a piece's outline wherever it has no exit.
const SEAL: LocalId = LocalId(u32::MAX);

/// Names a placeable of a placed chunk, or with no placement, one that a game has added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FixtureId {
    pub placement: Option<Site>,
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

    /// A mirror swaps left and right, so the ends of a wall are swapped too, and a one-way one faces as it did.
    pub fn transformed(&self, transform: &DAffine2) -> Self {
        let moved = |point: DVec2| tidy(transform.transform_point2(point));
        let ends = |from: DVec2, to: DVec2, has_sides: bool| {
            if has_sides && transform.matrix2.determinant() < 0.0 { [to, from] } else { [from, to] }
                .map(moved)
        };
        match self {
            Self::Wall(wall) => {
                let [from, to] = ends(wall.from, wall.to, true);
                Self::Wall(Wall { from, to, ..*wall })
            }
            Self::Door(door) => {
                let [from, to] = ends(door.from, door.to, door.shut.one_way);
                Self::Door(Door { from, to, ..*door })
            }
            Self::Light(light) => {
                let degrees =
                    |way: DVec2| (way.to_angle().to_degrees() * 1e6).round().rem_euclid(360e6) / 1e6;
                let turned = |cone: Cone| Cone {
                    facing: degrees(transform.matrix2 * DVec2::from_angle(cone.facing.to_radians())),
                    ..cone
                };
                Self::Light(Light { at: moved(light.at), cone: light.cone.map(turned), ..*light })
            }
        }
    }

    pub fn id(&self) -> LocalId {
        let (Self::Wall(Wall { id, .. }) | Self::Door(Door { id, .. }) | Self::Light(Light { id, .. })) =
            self;
        *id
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
    pub(crate) land: Arc<Land>,
    chunks: Memo<ChunkId, Arc<Chunk>>,
    /// What a game has added, or put in place of the pack's.
    own: FxHashMap<FixtureId, Fixture>,
    own_barriers: RTree<Entry<FixtureId>>,
    own_lights: RTree<Entry<FixtureId>>,
}

impl Fixtures {
    pub(crate) fn new(land: Arc<Land>, own: FxHashMap<FixtureId, Fixture>) -> Self {
        let tree = |of_lights: bool| {
            let chosen = own.iter().filter(|(_, fixture)| matches!(fixture, Fixture::Light(_)) == of_lights);
            RTree::bulk_load(chosen.map(|(&id, fixture)| entry(fixture.bounds(), id)).collect())
        };
        Self {
            land,
            chunks: Memo::new(crate::budget::SIGHT.bytes() / 7 * 2),
            own_barriers: tree(false),
            own_lights: tree(true),
            own,
        }
    }

    pub(crate) fn refuse(&self, cause: String) -> Error {
        crate::Fault::Invalid(cause).in_file(self.land.pack().map_or("the map", |pack| pack.name()))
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

    pub(crate) fn chunk(&mut self, id: ChunkId) -> Result<Arc<Chunk>, Error> {
        if let Some(told) = self.land.told() {
            return told.chunk(id);
        }
        if let Some(built) = self.land.built() {
            return Ok(Arc::new(built.chunk()));
        }
        let (pack, number) = self.land.shelf().find(id);
        self.chunks.get(id, || Ok((Arc::new(pack.chunk(number)?), pack.map().head(number).bytes as usize)))
    }

    /// The placements whose bounds overlap `area`, with their chunks.
    pub(crate) fn chunks_within(&mut self, area: Rect) -> Result<Vec<(Placed, Arc<Chunk>)>, Error> {
        let placed = self.land.within(area)?.into_iter();
        placed.map(|placed| Ok((placed, self.chunk(placed.placement.chunk)?))).collect()
    }

    /// Where the land ends, in and near `area`.
    pub(crate) fn edge_within(&mut self, area: Rect) -> Result<Vec<Segment>, Error> {
        if let Some(told) = self.land.told() {
            return Ok(told.shore(area));
        }
        let laid_out = self
            .land
            .pack()
            .map(|pack| pack.map())
            .and_then(Map::edge)
            .or(self.land.built().map(|built| built.canvas().rect()))
            .map(Outline::from);
        if self.land.edge().is_none() || !self.land.has_pieces() {
            return Ok(laid_out.iter().flat_map(Outline::edges).collect());
        }
        let mut outlines = Vec::from_iter(laid_out);
        for placed in self.land.within(area.grown(1.0))? {
            if matches!(placed.site, Site::Piece { .. }) {
                outlines.push(self.chunk(placed.placement.chunk)?.outline.placed(&placed.placement));
            }
        }
        Ok(stitch::shore(&outlines))
    }

    fn seals(&self, placed: &Placed, chunk: &Chunk) -> Result<Vec<Segment>, Error> {
        match (placed.site, self.land.labyrinth()) {
            (_, Some(labyrinth)) => labyrinth.seals(placed),
            (Site::Piece { .. }, _) if !chunk.exits.is_empty() => {
                let closed = |edge: Segment| stitch::without(edge, chunk.exits.iter().map(Exit::segment));
                let transform = placed.placement.world_from_chunk();
                let moved = |wall: Segment| wall.map(|end| tidy(transform.transform_point2(end)));
                Ok(chunk.outline.edges().flat_map(closed).map(moved).collect())
            }
            _ => Ok(Vec::new()),
        }
    }

    /// Those whose bounds touch `area`. Only chunks that have some are read.
    pub(crate) fn within(&mut self, area: Rect, kind: Kind) -> Result<Vec<(FixtureId, Fixture)>, Error> {
        let tree = if kind == Kind::Lights { &self.own_lights } else { &self.own_barriers };
        let mut found: Vec<(FixtureId, Fixture)> = (tree.locate_in_envelope_intersecting(area.envelope()))
            .map(|entry| (entry.data, self.own[&entry.data].clone()))
            .filter(|(_, fixture)| kind != Kind::Doors || matches!(fixture, Fixture::Door(_)))
            .collect();
        found.sort_by_key(|&(id, _)| id);
        if let Some(built) = self.land.built() {
            // What a game has done to a door or a light counts only while the group still has that one.
            found.retain(|(id, _)| id.placement.is_none());
            let fixtures = built.fixtures(area, kind == Kind::Lights).into_iter();
            found.extend(
                fixtures.filter(|fixture| kind != Kind::Doors || matches!(fixture, Fixture::Door(_))).map(
                    |fixture| {
                        let id = FixtureId { placement: Some(built.placed().site), local: fixture.id() };
                        (
                            id,
                            self.own
                                .get(&id)
                                .filter(|own| is_same_kind(own, &fixture))
                                .cloned()
                                .unwrap_or(fixture),
                        )
                    },
                ),
            );
            return Ok(found);
        }
        let reach = |reach: Reach| if kind == Kind::Lights { reach.lights } else { reach.walls };
        let Some(furthest) = reach(self.land.reach()) else { return Ok(found) };
        for placed in self.land.within(area.grown(furthest + 1e-3))? {
            let is_sealed = kind == Kind::WallsAndDoors && !matches!(placed.site, Site::Layout(_));
            let own_reach = reach(self.land.head(placed.placement.chunk).reach).or(is_sealed.then_some(0.0));
            if !own_reach.is_some_and(|reach| placed.bounds.grown(reach).touches(area)) {
                continue;
            }
            let (chunk, first) = (self.chunk(placed.placement.chunk)?, found.len());
            let seals = if is_sealed { self.seals(&placed, &chunk)? } else { Vec::new() };
            let seals = seals.into_iter().map(|Segment { from, to }| {
                (SEAL, Fixture::Wall(Wall { id: SEAL, from, to, copy: false, blocks: Blocks::WALL }))
            });
            let here = (place(&chunk, &placed.placement, kind).chain(seals))
                .map(|(local, fixture)| (FixtureId { placement: Some(placed.site), local }, fixture));
            found.extend(here.filter(|(id, fixture)| {
                fixture.bounds().touches(area)
                    && self.own.get(id).is_none_or(|own| !is_same_kind(own, fixture))
            }));
            if let Some((labyrinth, block)) = self.land.labyrinth().zip(BlockAt::of(placed.site)) {
                for (id, used) in &labyrinth.solved(block)?.doors {
                    if let Some((_, Fixture::Door(door))) =
                        found[first..].iter_mut().find(|(known, _)| known == id)
                    {
                        (door.kind, door.state) = (used.kind, used.state);
                    }
                }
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
    let walls =
        chunk.walls.iter().take_while(move |_| kind == Kind::WallsAndDoors).cloned().map(Fixture::Wall);
    let doors = chunk.doors.iter().take_while(move |_| kind != Kind::Lights).cloned().map(Fixture::Door);
    let lights = chunk.lights.iter().take_while(move |_| kind == Kind::Lights).cloned().map(Fixture::Light);
    walls.chain(doors).chain(lights).map(move |fixture| (fixture.id(), fixture.transformed(&transform)))
}
