//! Ground as a host tells of it: a shape, its art, and walls that give nothing else away.
//!
//! A plot is a placed chunk without its name, tags or exits. Open ground, which has no chunks, is told
//! in squares. Walls are joined wherever they run on in a line, and sorted, so that a secret door
//! cannot be told from the wall round it by its ends or by its place in the list.

use std::collections::BTreeMap;

use glam::{DVec2, I64Vec2, IVec2};
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::fixtures::{Fixtures, Kind};
use crate::geometry::{STEPS, in_range};
use crate::{
    ArtId, Blocks, Chunk, Door, DoorKind, DoorState, Error, Fault, Fixture, Layout, LocalId, Mask,
    Orientation, Outline, Passages, Placed, Placement, Rect, Segment, Site, Wall, lattice, tidy,
};

/// The side of a plot of open ground, in squares.
const OPEN_SIDE: f64 = 10.0;
/// In squares. The ways out of a larger plot cost too much to find.
const LARGEST_SEARCHED: f64 = 64.0;

/// All positions are in the world's coordinates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plot {
    pub outline: Outline,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub art: Option<PlotArt>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub walls: Vec<Walls>,
    /// Each is given as shut.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub doors: Vec<Door>,
    /// Where a labyrinth's exits are drawn as blocked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rubble: Vec<Segment>,
    /// The centres of its squares that are slow to cross.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub difficult: Vec<DVec2>,
    /// On a host, it differs once a group's art there has been painted afresh.
    #[serde(skip)]
    pub coat: u32,
}

/// An art, and how its grid lies in the world.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlotArt {
    pub id: ArtId,
    pub at: DVec2,
    pub orientation: Orientation,
}

/// Those of one kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Walls {
    pub blocks: Blocks,
    pub lines: Vec<Segment>,
}

/// Names a plot on the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum PlotKey {
    Chunk(Site),
    Open(i64, i64),
}

/// Where a plot is, which costs far less to find than the plot.
#[derive(Clone, Copy)]
pub struct Spot {
    pub key: PlotKey,
    pub bounds: Rect,
    placed: Option<Placed>,
}

impl From<Placed> for Spot {
    fn from(placed: Placed) -> Self {
        Self { key: PlotKey::Chunk(placed.site), bounds: placed.bounds, placed: Some(placed) }
    }
}

impl PlotArt {
    pub(crate) fn placement(self, chunk: crate::ChunkId) -> Placement {
        Placement { chunk, at: self.at, orientation: self.orientation }
    }

    /// An outline in the world, on the art's own grid.
    pub fn on_grid(self, outline: &Outline) -> Outline {
        outline.transformed(&self.placement(crate::ChunkId(0)).world_from_chunk().inverse())
    }
}

impl Plot {
    pub fn each_wall(&self) -> impl Iterator<Item = Wall> {
        self.walls.iter().flat_map(|&Walls { blocks, ref lines }| {
            lines.iter().map(move |&Segment { from, to }| Wall {
                id: LocalId(0),
                from,
                to,
                copy: false,
                blocks,
            })
        })
    }

    pub(crate) fn check(&self) -> Result<(), Fault> {
        let mut others =
            self.rubble.iter().flat_map(|line| [line.from, line.to]).chain(self.art.map(|art| art.at));
        require!(others.all(in_range), "some ground is out of range");
        self.as_chunk().check()
    }

    fn as_chunk(&self) -> Chunk {
        Chunk {
            walls: self.each_wall().collect(),
            doors: self.doors.clone(),
            ..Chunk::new("", self.outline.clone())
        }
    }

    /// Points just beyond each way out that can be walked to from explored ground, through plain doors.
    pub fn ways_out(&self, explored: &Mask) -> Vec<DVec2> {
        let bounds = Some(self.outline.bounds()).filter(|all| all.size().max_element() <= LARGEST_SEARCHED);
        let Some((bounds, passages)) = bounds.and_then(|all| Some((all, Passages::of(&self.as_chunk())?)))
        else {
            return Vec::new();
        };
        let centres = lattice(IVec2::ZERO, bounds.size().ceil().as_ivec2() + 1)
            .map(|square| bounds.min.floor() + square.as_dvec2() + 0.5);
        let known = centres.filter(|&centre| explored.contains(centre) && self.outline.contains(centre));
        let reached: Vec<u32> = known.filter_map(|centre| passages.at(centre)).collect();
        let mut points = Vec::new();
        for (part, _) in self
            .outline
            .edges()
            .flat_map(|edge| passages.behind(edge))
            .filter(|(_, way)| reached.contains(way))
        {
            let (count, aside) =
                (part.length().ceil(), (part.to - part.from).perp().normalize_or_zero() * 0.05);
            let along =
                (0..count as u32).map(|step| part.from.lerp(part.to, (f64::from(step) + 0.5) / count));
            points.extend(
                along.flat_map(|at| [at + aside, at - aside]).filter(|&at| !self.outline.contains(at)),
            );
        }
        points
    }
}

impl Fixtures {
    /// Those whose bounds overlap `area`.
    pub(crate) fn spots_within(&self, area: Rect) -> Result<Vec<Spot>, Error> {
        let (land, edge, is_open) = (&self.land, self.land.edge(), self.land.is_open_ground());
        // A pack's layout may leave gaps, and tokens can walk in those.
        if !is_open && land.built().is_none() && (land.pack().is_none() || land.has_pieces()) {
            return Ok(land.within(area)?.into_iter().map(Spot::from).collect());
        }
        let Some(area) = edge.map_or(Some(area), |edge| edge.overlap(area)) else { return Ok(Vec::new()) };
        let squares_of = |area: Rect| [(area.min / OPEN_SIDE).floor(), (area.max / OPEN_SIDE).ceil()];
        let [first, end] = squares_of(area);
        let whole =
            |square: IVec2| Rect::new((first + square.as_dvec2()) * OPEN_SIDE, DVec2::splat(OPEN_SIDE));
        let (size, placed) = (
            (end - first).as_ivec2(),
            self.chunks_under(Rect { min: first * OPEN_SIDE, max: end * OPEN_SIDE })?,
        );
        let mut covered = vec![0.0; size.element_product() as usize];
        for chunk in placed.iter().filter(|_| !is_open) {
            let [min, max] =
                squares_of(chunk.bounds).map(|at| (at - first).as_ivec2().clamp(IVec2::ZERO, size));
            for square in lattice(min, max) {
                covered[(square.y * size.x + square.x) as usize] +=
                    chunk.bounds.overlap(whole(square)).map_or(0.0, Rect::area);
            }
        }
        let open = lattice(IVec2::ZERO, size).zip(covered).filter_map(|(square, covered)| {
            let bounds = edge.map_or(Some(whole(square)), |edge| edge.overlap(whole(square)))?;
            let I64Vec2 { x, y } = first.as_i64vec2() + square.as_i64vec2();
            (covered < bounds.area() * 0.999).then_some(Spot {
                key: PlotKey::Open(x, y),
                bounds,
                placed: None,
            })
        });
        Ok(placed
            .into_iter()
            .filter(|chunk| chunk.bounds.overlap(area).is_some())
            .map(Spot::from)
            .chain(open)
            .collect())
    }

    /// A group is told in squares, as open ground is.
    fn chunks_under(&self, area: Rect) -> Result<Vec<Placed>, Error> {
        if self.land.built().is_some() { Ok(Vec::new()) } else { self.land.within(area) }
    }

    pub(crate) fn outline_of(&mut self, spot: &Spot) -> Result<Outline, Error> {
        match spot.placed.filter(|placed| !self.land.head(placed.placement.chunk).is_rect) {
            Some(Placed { placement, .. }) => Ok(self.chunk(placement.chunk)?.outline.placed(&placement)),
            None => Ok(Rect { min: tidy(spot.bounds.min), max: tidy(spot.bounds.max) }.into()),
        }
    }

    /// A secret door is given as wall unless it `is_known`.
    pub(crate) fn plot(&mut self, spot: &Spot, is_known: impl Fn(&Door) -> bool) -> Result<Plot, Error> {
        let (outline, mut walls, mut doors) = (self.outline_of(spot)?, Vec::new(), Vec::new());
        // A chunk that lies on open ground tells of its own inside.
        let chunks = match spot.placed {
            None => self.chunks_under(spot.bounds)?,
            Some(_) => Vec::new(),
        };
        for (_, fixture) in self.within(spot.bounds, Kind::WallsAndDoors)? {
            if chunks.iter().any(|chunk| chunk.bounds.grown(-1e-3).contains(fixture.bounds().centre())) {
                continue;
            }
            match fixture {
                Fixture::Door(door) if door.kind == DoorKind::Secret && !is_known(&door) => {
                    walls.push((door.shut, door.segment()))
                }
                Fixture::Door(door) if !outline.clip(door.segment()).is_empty() => {
                    doors.push(Door { id: LocalId(0), state: DoorState::Closed, ..door })
                }
                Fixture::Wall(wall) => walls.push((wall.blocks, wall.segment())),
                _ => {}
            }
        }
        doors.sort_by_key(|door| door.segment().key());
        doors.dedup();
        let built = self.land.built().cloned();
        let art = spot.placed.or(built.as_ref().map(|built| built.placed())).and_then(
            |Placed { placement, .. }| {
                let ground = self.land.head(placement.chunk).ground?;
                let at = tidy(placement.world_from_chunk().transform_point2(-ground.at));
                Some(PlotArt { id: ground.art, at, orientation: placement.orientation })
            },
        );
        let rubble = spot.placed.map(|placed| self.land.blockages(&placed)).transpose()?.unwrap_or_default();
        let difficult = match spot.placed {
            Some(Placed { placement, .. }) => self.chunk(placement.chunk)?.difficult(&placement).collect(),
            None => {
                built.iter().flat_map(|built| built.difficult(crate::Area::around(spot.bounds))).collect()
            }
        };
        let coat = built.map_or(0, |built| built.last_change(spot.bounds));
        Ok(Plot { walls: join_walls(walls, &outline), outline, art, doors, rubble, difficult, coat })
    }
}

fn common_factor(a: i64, b: i64) -> i64 {
    if b == 0 { a.abs() } else { common_factor(b, a % b) }
}

/// The same walls within an outline, in a form that depends only on what they stop and where.
pub fn join_walls(walls: Vec<(Blocks, Segment)>, outline: &Outline) -> Vec<Walls> {
    let origin = outline.bounds().min.floor();
    let steps = |point: DVec2| ((point - origin) * STEPS).round().as_i64vec2();
    let wide = |a: i64, b: i64| i128::from(a) * i128::from(b);
    // By kind and by line, where along it each starts and ends.
    let mut lines: BTreeMap<_, Vec<[(i128, DVec2); 2]>> = BTreeMap::new();
    for (blocks, wall) in walls {
        let [from, to] = [wall.from, wall.to].map(steps);
        let is_reversed = !blocks.one_way && to.to_array() < from.to_array();
        let [start, end] = if is_reversed { [wall.to, wall.from] } else { [wall.from, wall.to] };
        let span = steps(end).saturating_sub(steps(start));
        if span != I64Vec2::ZERO {
            let way = span / common_factor(span.x, span.y);
            let along = |point: DVec2| (wide(way.x, steps(point).x) + wide(way.y, steps(point).y), point);
            let line = (way.to_array(), wide(way.x, from.y) - wide(way.y, from.x));
            lines.entry((blocks, line)).or_default().push([along(start), along(end)]);
        }
    }
    let mut kinds: BTreeMap<Blocks, Vec<Segment>> = BTreeMap::new();
    for ((blocks, _), mut stretches) in lines {
        stretches.sort_by_key(|[start, _]| start.0);
        stretches.dedup_by(|next, kept| {
            let joins = next[0].0 <= kept[1].0;
            kept[1] = if joins && next[1].0 > kept[1].0 { next[1] } else { kept[1] };
            joins
        });
        let inside =
            stretches.into_iter().flat_map(|[(_, from), (_, to)]| outline.clip(Segment { from, to }));
        inside.for_each(|line| kinds.entry(blocks).or_default().push(line));
    }
    kinds.into_iter().map(|(blocks, lines)| Walls { blocks, lines }).collect()
}
