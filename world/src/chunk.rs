//! A piece of a map that can be loaded, moved and reused alone.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::geometry::in_range;
use crate::{ArtId, Cells, Door, Extra, Fault, Light, Orientation, Outline, Rect, Segment, Wall, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ChunkId(pub u32);

/// All positions are in the chunk's own coordinates, whose grid lines lie at whole numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chunk {
    pub name: String,
    #[serde(default)]
    pub tags: Vec<String>,
    pub outline: Outline,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ground: Option<Ground>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cells: Option<Cells>,
    /// How often a labyrinth picks it, beside others that fit as well.
    #[serde(default = "usual_weight", skip_serializing_if = "is_usual_weight")]
    pub weight: f64,
    /// Whether a labyrinth, or snapping, may turn it and mirror it.
    #[serde(default = "yes", skip_serializing_if = "Clone::clone")]
    pub turns: bool,
    #[serde(default = "yes", skip_serializing_if = "Clone::clone")]
    pub mirrors: bool,
    /// The chunks that shared an edge with this one on the map that it was cut from.
    #[serde(default)]
    pub neighbours: Vec<ChunkId>,
    #[serde(default)]
    pub exits: Vec<Exit>,
    #[serde(default)]
    pub walls: Vec<Wall>,
    #[serde(default)]
    pub doors: Vec<Door>,
    #[serde(default)]
    pub lights: Vec<Light>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub extras: Vec<Extra>,
}

fn usual_weight() -> f64 {
    1.0
}

fn is_usual_weight(weight: &f64) -> bool {
    *weight == usual_weight()
}

fn yes() -> bool {
    true
}

/// The art that shows within a chunk's outline.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ground {
    pub art: ArtId,
    /// Where the chunk's origin lies on the art's grid.
    pub at: DVec2,
}

/// A passable stretch of a chunk's outline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exit {
    pub from: DVec2,
    pub to: DVec2,
    /// The neighbour beyond it; none at the edge of the source map.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub leads_to: Option<ChunkId>,
}

/// What is known of a chunk without loading it: enough to place it, and to draw a rectangular one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChunkHead {
    pub bounds: Rect,
    pub is_rect: bool,
    pub ground: Option<Ground>,
    /// The size of its file, which stands for its cost in a cache.
    pub bytes: u32,
    pub reach: Reach,
}

/// How far past a chunk's bounds its walls and doors lie, and its lights shine, in squares. Each is
/// `None` if it has none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reach {
    pub walls: Option<f64>,
    pub lights: Option<f64>,
}

impl Chunk {
    /// The centres of its painted squares that are slow to cross, where it is placed.
    pub(crate) fn difficult(&self, placement: &crate::Placement) -> impl Iterator<Item = DVec2> {
        let (squares, place) = (self.cells.iter().flat_map(Cells::difficult), placement.world_from_chunk());
        squares.map(move |square| crate::tidy(place.transform_point2(square.as_dvec2() + 0.5)))
    }
}

impl ChunkId {
    /// Fails unless this is one of `count` chunks. `who` is what names it.
    pub(crate) fn check(self, count: usize, who: impl std::fmt::Display) -> Result<(), Fault> {
        require!(
            (self.0 as usize) < count,
            "{who} names chunk {}, but the manifest counts {count} chunks, numbered from 0",
            self.0
        );
        Ok(())
    }
}

impl Exit {
    pub fn segment(&self) -> Segment {
        Segment { from: self.from, to: self.to }
    }
}

impl Chunk {
    /// A chunk with only a name and a shape.
    pub fn new(name: impl Into<String>, outline: impl Into<Outline>) -> Self {
        Self {
            name: name.into(),
            tags: Vec::new(),
            outline: outline.into(),
            ground: None,
            cells: None,
            weight: usual_weight(),
            turns: true,
            mirrors: true,
            neighbours: Vec::new(),
            exits: Vec::new(),
            walls: Vec::new(),
            doors: Vec::new(),
            lights: Vec::new(),
            extras: Vec::new(),
        }
    }

    /// Those that it allows, with the upright one first.
    pub fn orientations(&self) -> Vec<Orientation> {
        let is_allowed = |way: &Orientation| {
            (self.turns || (*way as usize).is_multiple_of(4)) && (self.mirrors || (*way as usize) < 4)
        };
        Orientation::ALL.into_iter().filter(is_allowed).collect()
    }

    pub(crate) fn head(&self, bytes: usize) -> ChunkHead {
        let bounds = self.outline.bounds();
        let beyond = |area: Rect| (bounds.min - area.min).max(area.max - bounds.max).max_element().max(0.0);
        let segments = self.walls.iter().map(Wall::segment).chain(self.doors.iter().map(Door::segment));
        ChunkHead {
            reach: Reach {
                walls: segments.map(Segment::bounds).reduce(Rect::union).map(beyond),
                lights: self.lights.iter().map(Light::bounds).reduce(Rect::union).map(beyond),
            },
            bounds,
            is_rect: self.outline.is_rect(),
            ground: self.ground,
            bytes: bytes as u32,
        }
    }

    pub(crate) fn check(&self) -> Result<(), Fault> {
        let mut points = (self.outline.points())
            .chain(self.ground.map(|ground| ground.at))
            .chain(self.exits.iter().flat_map(|exit| [exit.from, exit.to]))
            .chain(self.walls.iter().flat_map(|wall| [wall.from, wall.to]))
            .chain(self.doors.iter().flat_map(|door| [door.from, door.to]))
            .chain(self.lights.iter().flat_map(|l| [l.at, DVec2::new(l.bright, l.dim)]))
            .chain(self.extras.iter().flat_map(Extra::numbers));
        if let Some(point) = points.find(|&point| !in_range(point)) {
            let limit = limits::COORDINATE;
            return Err(Fault::Invalid(format!("{point} is not within {limit:e} squares of the origin")));
        }
        let mut numbers = self.lights.iter().flat_map(|light| {
            light.cone.into_iter().flat_map(|cone| [cone.facing, cone.width]).chain([light.intensity])
        });
        require!(numbers.all(f64::is_finite), "a light's intensity or cone is not a finite number");
        require!(
            self.outline.0.iter().all(|ring| ring.len() >= 3) && self.outline.bounds().area() > 0.0,
            "its outline needs rings of at least three points that enclose some ground"
        );
        require!(
            (0.0..=1e6).contains(&self.weight),
            "its weight is {}; it may be 0 to 1,000,000",
            self.weight
        );
        self.cells.iter().try_for_each(Cells::check)
    }
}
