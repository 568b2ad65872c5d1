//! A layer's squares, in blocks that clones share.

use std::sync::Arc;

use glam::IVec2;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{Area, Kind, Square};

pub(super) const SIDE: i32 = 64;
const COUNT: usize = (SIDE * SIDE) as usize;

/// It is never all empty. Equal squares give equal blocks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Saved", into = "Saved")]
pub struct CellBlock(Arc<Squares>);

#[derive(Debug, PartialEq, Eq)]
struct Squares {
    /// In the order that they first come in.
    palette: Vec<Square>,
    /// Row by row. A block that is all alike has none.
    places: Vec<u16>,
    /// Of those that are not empty, from the block's corner.
    extent: Area,
}

impl Squares {
    fn new(palette: Vec<Square>, places: Vec<u16>) -> Self {
        let extent = match palette.iter().position(|&square| square == Square::EMPTY) {
            Some(empty) => {
                extent(|index| places.get(index).is_some_and(|&place| usize::from(place) != empty))
            }
            None => CellBlock::area(IVec2::ZERO),
        };
        Self { palette, places, extent }
    }
}

/// Of the squares of a block that are `chosen`, each by its place there.
fn extent(chosen: impl Fn(usize) -> bool) -> Area {
    let ends = (0..SIDE).flat_map(|y| {
        let is_chosen = |x: &i32| chosen((y * SIDE + x) as usize);
        let first = (0..SIDE).find(is_chosen);
        first.into_iter().chain(first.and_then(|_| (0..SIDE).rfind(is_chosen))).map(move |x| IVec2::new(x, y))
    });
    ends.map(Area::of).fold(Area::default(), Area::union)
}

/// Each square is its kinds and then its art. `places` is base64 of LZ4 of little-endian numbers.
#[derive(Serialize, Deserialize)]
struct Saved {
    palette: Vec<([Kind; 4], u16)>,
    places: String,
}

impl From<CellBlock> for Saved {
    fn from(CellBlock(block): CellBlock) -> Self {
        let bytes: Vec<u8> = block.places.iter().flat_map(|place| place.to_le_bytes()).collect();
        let places = base64_simd::STANDARD.encode_to_string(lz4_flex::block::compress(&bytes));
        Self { palette: block.palette.iter().map(|square| (square.kinds, square.art)).collect(), places }
    }
}

impl TryFrom<Saved> for CellBlock {
    type Error = &'static str;

    fn try_from(Saved { palette, places }: Saved) -> Result<Self, Self::Error> {
        const DAMAGED: &str = "a block of squares is damaged";
        let packed = base64_simd::STANDARD.decode_to_vec(places).map_err(|_| DAMAGED)?;
        let bytes = lz4_flex::block::decompress(&packed, 2 * COUNT).map_err(|_| DAMAGED)?;
        let places: Vec<u16> = bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
        let last = places.iter().copied().max().unwrap_or(0);
        let is_sound = [0, COUNT].contains(&places.len()) && usize::from(last) < palette.len();
        let palette = palette.into_iter().map(|(kinds, art)| Square { kinds, art }).collect();
        is_sound.then(|| Self(Arc::new(Squares::new(palette, places)))).ok_or(DAMAGED)
    }
}

impl CellBlock {
    pub fn key_of(square: IVec2) -> IVec2 {
        square >> SIDE.ilog2()
    }

    /// In its layer's coordinates.
    pub fn area(key: IVec2) -> Area {
        Area::new(key * SIDE, IVec2::splat(SIDE))
    }

    /// `None` if they are all empty.
    pub(super) fn new(squares: &[Square]) -> Option<Self> {
        let (mut palette, mut known, mut places) =
            (Vec::new(), FxHashMap::default(), Vec::with_capacity(COUNT));
        for run in squares.chunk_by(Square::eq) {
            let place = *known.entry(run[0]).or_insert_with(|| {
                palette.push(run[0]);
                palette.len() as u16 - 1
            });
            places.extend(std::iter::repeat_n(place, run.len()));
        }
        let places = if palette.len() == 1 { Vec::new() } else { places };
        (palette != [Square::EMPTY]).then(|| Self(Arc::new(Squares::new(palette, places))))
    }

    /// Any square of the layer gives the one in its own place in a block.
    #[inline]
    pub fn get(&self, square: IVec2) -> Square {
        let within = square & (SIDE - 1);
        self.0.palette
            [self.0.places.get((within.y * SIDE + within.x) as usize).map_or(0, |&place| place.into())]
    }

    pub(super) fn squares(block: Option<&Self>) -> Vec<Square> {
        match block.map(|block| &*block.0) {
            Some(Squares { palette, places, .. }) if !places.is_empty() => {
                places.iter().map(|&place| palette[usize::from(place)]).collect()
            }
            other => vec![other.map_or(Square::EMPTY, |block| block.palette[0]); COUNT],
        }
    }

    /// The squares in which two blocks differ.
    pub(super) fn difference(key: IVec2, old: Option<&Self>, new: Option<&Self>) -> Area {
        let (old, new) = (Self::squares(old), Self::squares(new));
        let changed = extent(|index| old[index] != new[index]);
        Area::new(key * SIDE + changed.min, changed.size())
    }

    /// Its squares that are not empty.
    pub(super) fn extent(&self, key: IVec2) -> Area {
        Area::new(key * SIDE + self.0.extent.min, self.0.extent.size())
    }
}
