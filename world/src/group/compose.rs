//! What a stack of layers shows.

use glam::IVec2;

use super::{CellBlock, Content, GroupLayer, Placeable, Stamp, block, rejoined};
use crate::{Area, Fixture, Kind, Slot, Square};

/// Layers from the bottom up, with their stamps numbered as one.
pub(super) struct Stack<'a> {
    canvas: Area,
    /// Each with the stack's number for each of its own stamps.
    pub(super) layers: Vec<(&'a GroupLayer, &'a Content, Vec<u16>)>,
    /// In the world's coordinates.
    pub(super) stamps: Vec<Stamp>,
}

impl<'a> Stack<'a> {
    pub(super) fn new(canvas: Area, layers: impl IntoIterator<Item = (&'a GroupLayer, &'a Content)>) -> Self {
        let mut stamps = Vec::new();
        let numbered = |(layer, content): (&'a GroupLayer, &'a Content)| {
            let numbers = layer
                .stamps
                .iter()
                .map(|stamp| stamp.transformed(&layer.world_from_layer()).number_in(&mut stamps));
            (layer, content, [0].into_iter().chain(numbers).collect())
        };
        Self { canvas, layers: layers.into_iter().map(numbered).collect(), stamps }
    }

    /// Row by row, `count` squares each way from `first`, and `step` apart. Art stays under a terrain, since it
    /// shows where that one's edge is rough.
    pub(super) fn squares(&self, first: IVec2, count: IVec2, step: i32) -> Vec<Square> {
        let mut squares = vec![Square::EMPTY; count.element_product() as usize];
        let all = Area::new(first, count * step);
        for (layer, content, numbers) in &self.layers {
            let (own, default) = (layer.own_squares(), layer.terrain);
            let keys = all.transformed(&layer.world_from_layer().inverse()).blocks(block::SIDE);
            if default == Kind::NONE && !keys.into_iter().any(|(key, _)| content.blocks.contains_key(&key)) {
                continue;
            }
            let mut held = (IVec2::MAX, None);
            for (row, y) in squares.chunks_mut(count.x as usize).zip(0..) {
                for (lower, x) in row.iter_mut().zip(0..) {
                    let at = first + IVec2::new(x, y) * step;
                    let key = CellBlock::key_of(own(at));
                    held = if key == held.0 { held } else { (key, content.blocks.get(&key)) };
                    let mut upper = held.1.map_or(Square::EMPTY, |block| block.get(own(at)));
                    if !upper.has_ground() && default != Kind::NONE && self.canvas.contains(at) {
                        upper = upper.with(Slot::Terrain, default);
                    }
                    if upper.has_ground() {
                        let art = numbers.get(usize::from(upper.art)).copied().filter(|&art| art != 0);
                        *lower = Square { kinds: upper.kinds, art: art.unwrap_or(lower.art) };
                    } else if upper != Square::EMPTY {
                        lower.kinds = std::array::from_fn(|slot| {
                            Some(upper.kinds[slot])
                                .filter(|&kind| kind != Kind::NONE)
                                .unwrap_or(lower.kinds[slot])
                        });
                    }
                }
            }
        }
        squares
    }

    /// The parts of a placeable of the layer in some place that no layer above hides, in the world's coordinates.
    pub(super) fn shown(&self, place: usize, thing: &Placeable) -> Vec<Placeable> {
        let (thing, above) =
            (thing.transformed(&self.layers[place].0.world_from_layer()), &self.layers[place + 1..]);
        if above.is_empty() {
            return vec![thing];
        }
        let is_covered = |at: IVec2| {
            above.iter().any(|(layer, content, _)| {
                layer.terrain != Kind::NONE && self.canvas.contains(at)
                    || content.get(layer.own_squares()(at)).has_ground()
            })
        };
        let [_, open] = thing.parted(is_covered);
        open
    }
}

/// One layer that shows what some did, which are given from the bottom up. It has the lowest one's name and id.
pub fn merge(canvas: Area, layers: &[(GroupLayer, Content)]) -> (GroupLayer, Content) {
    use rayon::prelude::*;
    let stack = Stack::new(canvas, layers.iter().map(|(layer, content)| (layer, content)));
    let mut keys = rustc_hash::FxHashSet::default();
    for (layer, content) in layers {
        let areas =
            content.blocks.keys().map(|&key| CellBlock::area(key).transformed(&layer.world_from_layer()));
        keys.extend(
            areas
                .chain((layer.terrain != Kind::NONE).then_some(canvas))
                .flat_map(|area| area.blocks(block::SIDE))
                .map(|(key, _)| key),
        );
    }
    let block = |key: IVec2| {
        Some((key, CellBlock::new(&stack.squares(CellBlock::area(key).min, CellBlock::area(key).size(), 1))?))
    };
    let mut content =
        Content { blocks: keys.into_par_iter().filter_map(block).collect(), ..Content::default() };
    let (mut walls, mut others) = (Vec::new(), Vec::new());
    for (place, (_, own)) in layers.iter().enumerate() {
        for thing in own.placeables.values().flat_map(|thing| stack.shown(place, thing)) {
            if let Placeable::Fixture(Fixture::Wall(wall)) = thing {
                walls.push(wall)
            } else {
                others.push(thing)
            }
        }
    }
    let (id, name) = layers.first().map(|(layer, _)| (layer.id, layer.name.clone())).unwrap_or_default();
    let layer = GroupLayer { stamps: stack.stamps, ..GroupLayer::new(id, name) };
    content.add(&layer, rejoined(walls).into_iter().map(Fixture::Wall).map(Placeable::Fixture).chain(others));
    (layer, content)
}
