//! Maps that are built by hand: a canvas, and a stack of layers on it.
//!
//! A layer is squares and placeables in coordinates of its own, so moving or turning it changes nothing in it. A
//! chunk that is laid on a layer becomes those too: each of its squares names a stamp, which says where its art
//! is. A [`Built`] composes a stack into one art and one set of walls, a part at a time, and an edit spoils only
//! the parts that it touches.

mod block;
mod built;
mod compose;
mod flood;
mod picture;
mod placeable;
mod stamp;

use std::collections::BTreeMap;

use glam::{DAffine2, IVec2};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub use block::CellBlock;
pub use built::{Built, Kit};
pub use compose::merge;
pub use placeable::{Placeable, rejoined};
pub use stamp::Stamp;

use crate::{Area, Kind, Lighting, Orientation, Rect, Slot, Square};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub canvas: Area,
    pub lighting: Lighting,
    /// From the bottom up.
    pub layers: Vec<GroupLayer>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GroupLayer {
    /// No other in its group has it.
    pub id: u32,
    pub name: String,
    /// It is oriented about its origin, which then lies here.
    pub at: IVec2,
    pub orientation: Orientation,
    pub hidden: bool,
    /// In percent.
    pub opacity: u8,
    /// What its squares on the canvas have where they have no ground of their own.
    pub terrain: Kind,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stamps: Vec<Stamp>,
}

/// What a layer holds, in its own coordinates.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Content {
    pub blocks: FxHashMap<IVec2, CellBlock>,
    pub placeables: BTreeMap<u32, Placeable>,
}

/// Blocks as they are to be.
pub type Repainted = Vec<(IVec2, Option<CellBlock>)>;

/// What painting does to a square.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Paint {
    Put(Slot, Kind),
    Erase,
}

impl Paint {
    pub fn of(kind: Kind) -> Self {
        Self::Put(kind.slot(), kind)
    }

    pub fn on(self, square: Square) -> Square {
        match self {
            Self::Put(slot, kind) => square.with(slot, kind),
            Self::Erase => Square::EMPTY,
        }
    }
}

impl Group {
    pub fn layer(&self, id: u32) -> Option<&GroupLayer> {
        self.layers.iter().find(|layer| layer.id == id)
    }

    /// The place of the top layer that shows, or if none does, of the top one.
    pub fn top(&self) -> usize {
        self.layers.iter().rposition(|layer| !layer.hidden).unwrap_or(self.layers.len().saturating_sub(1))
    }

    pub fn free_id(&self) -> u32 {
        self.layers.iter().map(|layer| layer.id + 1).max().unwrap_or(0)
    }
}

impl GroupLayer {
    pub fn new(id: u32, name: String) -> Self {
        Self {
            id,
            name,
            at: IVec2::ZERO,
            orientation: Orientation::Upright,
            hidden: false,
            opacity: 100,
            terrain: Kind::NONE,
            stamps: Vec::new(),
        }
    }

    pub fn world_from_layer(&self) -> DAffine2 {
        DAffine2::from_mat2_translation(self.orientation.matrix(), self.at.as_dvec2())
    }

    /// Finds the layer's own square for one of the world's.
    #[inline]
    pub fn own_squares(&self) -> impl Fn(IVec2) -> IVec2 + Copy + use<> {
        let (matrix, at) = (self.orientation.matrix(), self.at);
        let [across, down] = [matrix.x_axis, matrix.y_axis].map(|axis| axis.as_ivec2());
        // A square is named by its least corner, which an axis that runs backward makes another.
        let shift = IVec2::new(across.min_element().min(0), down.min_element().min(0));
        move |square| IVec2::new(across.dot(square - at), down.dot(square - at)) + shift
    }

    /// The world's squares that it has anything on.
    pub fn bounds(&self, content: &Content, canvas: Area) -> Area {
        if self.terrain != Kind::NONE {
            return canvas;
        }
        let squares = content.blocks.iter().map(|(&key, block)| block.extent(key));
        let placed = content.placeables.values().map(|thing| thing.line().bounds());
        let own = squares.map(Area::rect).chain(placed).reduce(Rect::union);
        own.map(|own| Area::touching(own).transformed(&self.world_from_layer())).unwrap_or_default()
    }

    /// Lays it another way round, with the top-left corner of its bounds where it was.
    pub fn reorient(&mut self, orientation: Orientation, bounds: Area) {
        let own = bounds.rect().transformed(&self.world_from_layer().inverse());
        self.orientation = orientation;
        self.at += bounds.min - own.transformed(&self.world_from_layer()).min.round().as_ivec2();
    }

    /// Turns it about the middle of a canvas. Where that would leave it between squares, it lies half a square
    /// further each way, so that turning back always restores it.
    pub fn turn_within(&mut self, orientation: Orientation, canvas: Area) {
        let is_uneven = canvas.size().element_sum() % 2 == 1;
        let pivot = |way: Orientation| {
            canvas.rect().centre() + if is_uneven && way.matrix().x_axis.x == 0.0 { 0.5 } else { 0.0 }
        };
        let own = self.world_from_layer().inverse().transform_point2(pivot(self.orientation));
        (self.orientation, self.at) =
            (orientation, (pivot(orientation) - orientation.matrix() * own).round().as_ivec2());
    }

    /// The blocks that change when `paint` is given each of the world's squares in some areas, and what is there.
    pub fn repainted<'a>(
        &self,
        block_at: impl Fn(IVec2) -> Option<&'a CellBlock>,
        areas: impl IntoIterator<Item = Area>,
        paint: impl Fn(IVec2, Square) -> Square + Sync,
    ) -> Repainted {
        use rayon::prelude::*;
        let (world, own, mut parts) =
            (self.world_from_layer(), self.own_squares(), BTreeMap::<[i32; 2], (_, Vec<Area>)>::new());
        for area in areas.into_iter().filter(|area| area.count() > 0) {
            for (key, whole) in area.transformed(&world.inverse()).blocks(block::SIDE) {
                let part = whole.transformed(&world).overlap(area);
                parts.entry(key.to_array()).or_insert_with(|| (block_at(key), Vec::new())).1.extend(part);
            }
        }
        let repaint = |(key, (old, parts)): ([i32; 2], (Option<&CellBlock>, Vec<Area>))| {
            let (key, mut squares) = (IVec2::from(key), CellBlock::squares(old));
            for square in parts.into_iter().flat_map(Area::squares) {
                let here = &mut squares[CellBlock::area(key).index(own(square))];
                *here = paint(square, *here);
            }
            Some((key, CellBlock::new(&squares))).filter(|(_, new)| new.as_ref() != old)
        };
        parts.into_iter().collect::<Vec<_>>().into_par_iter().with_min_len(8).filter_map(repaint).collect()
    }

    /// Gives its default terrain to the squares themselves, so that they can be emptied.
    pub fn bake(&mut self, content: &mut Content, canvas: Area) {
        let terrain = std::mem::take(&mut self.terrain);
        let fill = |_, square: Square| {
            if square.has_ground() { square } else { square.with(Slot::Terrain, terrain) }
        };
        content.repaint(self, (terrain != Kind::NONE).then_some(canvas), fill);
    }

    /// Takes out the squares of an area that are `chosen`, and what stands on them.
    pub fn cut(&self, content: &mut Content, area: Area, chosen: impl Fn(IVec2) -> bool + Sync) -> Content {
        let (mut taken, world, own) = (Content::default(), self.world_from_layer(), self.own_squares());
        taken.repaint(self, [area], |at, _| if chosen(at) { content.get(own(at)) } else { Square::EMPTY });
        content.repaint(self, [area], |at, square| if chosen(at) { Square::EMPTY } else { square });
        let near = content.placeables.extract_if(.., |_, thing| {
            Area::touching(thing.line().bounds()).transformed(&world).grown(1).overlap(area).is_some()
        });
        let near: Vec<(u32, Placeable)> = near.collect();
        let mut spare_ids =
            near.iter().map(|(id, _)| id).chain(content.placeables.keys()).max().map_or(0, |id| id + 1)..;
        for (id, thing) in near {
            for (parts, target) in
                thing.transformed(&world).parted(&chosen).into_iter().zip([&mut taken, content])
            {
                let ids = [id].into_iter().chain(&mut spare_ids);
                target
                    .placeables
                    .extend(parts.iter().zip(ids).map(|(part, id)| (id, part.transformed(&world.inverse()))));
            }
        }
        taken
    }
}

impl Content {
    /// By the layer's own square.
    pub fn get(&self, square: IVec2) -> Square {
        self.blocks.get(&CellBlock::key_of(square)).map_or(Square::EMPTY, |block| block.get(square))
    }

    pub fn set_block(&mut self, key: IVec2, block: Option<CellBlock>) -> Option<CellBlock> {
        match block {
            Some(block) => self.blocks.insert(key, block),
            None => self.blocks.remove(&key),
        }
    }

    /// As [`GroupLayer::repainted`], in place.
    pub fn repaint(
        &mut self,
        layer: &GroupLayer,
        areas: impl IntoIterator<Item = Area>,
        paint: impl Fn(IVec2, Square) -> Square + Sync,
    ) {
        for (key, block) in layer.repainted(|key| self.blocks.get(&key), areas, paint) {
            self.set_block(key, block);
        }
    }

    /// Adds some that are in the world's coordinates. The pieces of a wall go on sharing an id.
    pub fn add(&mut self, layer: &GroupLayer, things: impl IntoIterator<Item = Placeable>) {
        let (first, own, mut walls) = (
            self.placeables.last_key_value().map_or(0, |(id, _)| id + 1),
            layer.world_from_layer().inverse(),
            FxHashMap::default(),
        );
        for (id, thing) in (first..).zip(things) {
            let mut thing = thing.transformed(&own);
            if let Placeable::Fixture(crate::Fixture::Wall(wall)) = &mut thing {
                wall.id = *walls.entry(wall.id).or_insert(crate::LocalId(id));
            }
            self.placeables.insert(id, thing);
        }
    }
}
