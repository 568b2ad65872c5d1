//! Sets of ground, as bits on a fine lattice that is fixed to the world.

mod spans;

use std::sync::{Arc, LazyLock};

use glam::{DVec2, I64Vec2};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub use spans::Spans;

use crate::Rect;

pub const DOTS_PER_SQUARE: f64 = 8.0;
const SIDE: i64 = 256;
const WORDS: usize = SIDE as usize / 64;

type Bits = [[u64; WORDS]; SIDE as usize];

/// A block's column and row. Blocks are 32 squares wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct BlockKey(pub i64, pub i64);

/// 256 rows of 256 dots. Clones share them until one changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block(Arc<Bits>);

static EMPTY: LazyLock<Block> = LazyLock::new(|| Block(Arc::new([[0; WORDS]; SIDE as usize])));
static FULL: LazyLock<Block> = LazyLock::new(|| Block(Arc::new([[!0; WORDS]; SIDE as usize])));

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Mask {
    blocks: FxHashMap<BlockKey, Block>,
}

fn dot_at(point: DVec2) -> I64Vec2 {
    (point * DOTS_PER_SQUARE).floor().as_i64vec2()
}

impl BlockKey {
    pub fn at(point: DVec2) -> Self {
        let key = dot_at(point).div_euclid(I64Vec2::splat(SIDE));
        Self(key.x, key.y)
    }

    pub fn area(self) -> Rect {
        let side = DVec2::splat(SIDE as f64 / DOTS_PER_SQUARE);
        Rect::new(I64Vec2::new(self.0, self.1).as_dvec2() * side, side)
    }

    pub fn within(area: Rect) -> impl Iterator<Item = Self> {
        let (first, last) = (Self::at(area.min), Self::at(area.max));
        (first.1..=last.1).flat_map(move |y| (first.0..=last.0).map(move |x| Self(x, y)))
    }
}

/// The dots of a row from `from` up to `to`, which may lie beyond its ends.
#[inline]
fn run_bits(from: i64, to: i64) -> [u64; WORDS] {
    /// For each dot, those before it.
    static BEFORE: [[u64; WORDS]; SIDE as usize + 1] = {
        let (mut table, mut dot) = ([[0; WORDS]; SIDE as usize + 1], 0);
        while dot < SIDE as usize {
            table[dot + 1] = table[dot];
            table[dot + 1][dot / 64] |= 1 << (dot % 64);
            dot += 1;
        }
        table
    };
    let [from, to] = [from, to].map(|dot| &BEFORE[dot.clamp(0, SIDE) as usize]);
    std::array::from_fn(|word| to[word] & !from[word])
}

impl Default for Block {
    fn default() -> Self {
        EMPTY.clone()
    }
}

impl Block {
    /// Blocks that are empty or full share their memory.
    fn new(bits: Bits) -> Self {
        [&*EMPTY, &*FULL]
            .into_iter()
            .find(|known| *known.0 == bits)
            .cloned()
            .unwrap_or_else(|| Self(Arc::new(bits)))
    }

    pub fn is_empty(&self) -> bool {
        *self == *EMPTY
    }

    pub fn is_full(&self) -> bool {
        Arc::ptr_eq(&self.0, &FULL.0)
    }

    fn combine(&self, other: &Self, word: impl Fn(u64, u64) -> u64) -> Self {
        Self::new(std::array::from_fn(|row| {
            std::array::from_fn(|at| word(self.0[row][at], other.0[row][at]))
        }))
    }

    pub fn union(&self, other: &Self) -> Self {
        match (self, other) {
            _ if other.is_full() || self.is_empty() => other.clone(),
            _ if other.is_empty() => self.clone(),
            _ => self.combine(other, |a, b| a | b),
        }
    }

    /// The dots that are in one and not in the other.
    pub fn flipped(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a ^ b)
    }

    pub fn without(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a & !b)
    }

    /// Adds the part of a shape that lies in this block, which is at `key`. Returns whether any dot
    /// was new.
    pub fn add(&mut self, key: BlockKey, shape: &Spans) -> bool {
        if self.is_full() {
            return false;
        }
        let (left, top, mut is_changed) = (key.0 * SIDE, key.1 * SIDE, false);
        for row in shape.rows().start.max(top)..shape.rows().end.min(top + SIDE) {
            let (old, mut added) = (&self.0[(row - top) as usize], [0; WORDS]);
            for &[from, to] in shape.row(row) {
                let run = run_bits(from - left, to - left);
                added = std::array::from_fn(|word| added[word] | run[word] & !old[word]);
            }
            if added.iter().fold(0, |any, word| any | word) != 0 {
                let words = &mut Arc::make_mut(&mut self.0)[(row - top) as usize];
                *words = std::array::from_fn(|word| words[word] | added[word]);
                is_changed = true;
            }
        }
        if is_changed && *self == *FULL {
            *self = FULL.clone();
        }
        is_changed
    }

    /// LZ4 of the rows, each as little-endian bits.
    pub fn to_bytes(&self) -> Vec<u8> {
        lz4_flex::block::compress(bytemuck::bytes_of(&*self.0))
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        // Far from walls nearly all are full, and undoing their one long match is slow.
        static FULL_BYTES: LazyLock<Vec<u8>> = LazyLock::new(|| FULL.to_bytes());
        if bytes == *FULL_BYTES {
            return Some(FULL.clone());
        }
        let mut bits: Bits = *EMPTY.0;
        let length = lz4_flex::block::decompress_into(bytes, bytemuck::bytes_of_mut(&mut bits)).ok()?;
        (length == size_of::<Bits>()).then(|| Self::new(bits))
    }
}

impl Mask {
    /// The dots whose centres lie in `area`.
    pub fn of_rect(area: Rect) -> Self {
        let mut mask = Self::default();
        mask.add(
            &Spans::of_rect(Rect { min: area.min * DOTS_PER_SQUARE, max: area.max * DOTS_PER_SQUARE }),
            area,
        );
        mask
    }

    pub fn blocks(&self) -> impl Iterator<Item = (BlockKey, &Block)> {
        self.blocks.iter().map(|(&key, block)| (key, block))
    }

    pub fn add_block(&mut self, key: BlockKey, block: &Block) {
        let ours = self.blocks.entry(key).or_default();
        *ours = ours.union(block);
    }

    pub fn block(&self, key: BlockKey) -> Block {
        self.blocks.get(&key).cloned().unwrap_or_default()
    }

    pub fn set_block(&mut self, key: BlockKey, block: Block) {
        if block.is_empty() {
            self.blocks.remove(&key)
        } else {
            self.blocks.insert(key, block)
        };
    }

    /// Whether it has any dot whose centre lies in an outline.
    pub fn enters(&self, outline: &crate::Outline) -> bool {
        let in_block = |key: BlockKey, block: &Block| {
            let (Rect { min, .. }, mut inside) = (key.area(), Block::default());
            let all = Rect::new(DVec2::ZERO, DVec2::splat(SIDE as f64));
            inside.add(BlockKey(0, 0), &Spans::of_outline(outline, min, DOTS_PER_SQUARE, all));
            inside.without(block) != inside
        };
        let bounds = outline.bounds();
        self.touches(bounds)
            && (outline.is_rect()
                || self.blocks().any(|(key, block)| key.area().touches(bounds) && in_block(key, block)))
    }

    pub fn retain(&mut self, keep: impl Fn(BlockKey) -> bool) {
        self.blocks.retain(|&key, _| keep(key));
    }

    /// Adds the part of a shape that lies in the blocks that `area` touches.
    pub fn add(&mut self, shape: &Spans, area: Rect) {
        BlockKey::within(area).for_each(|key| _ = self.blocks.entry(key).or_default().add(key, shape));
    }

    pub fn contains(&self, point: DVec2) -> bool {
        let mut dot = [0];
        self.sample_row(dot_at(point), 1, &mut dot);
        dot[0] != 0
    }

    /// In square squares.
    pub fn area(&self) -> f64 {
        let words = self.blocks.values().flat_map(|block| block.0.as_flattened());
        words.map(|word| u64::from(word.count_ones())).sum::<u64>() as f64 / DOTS_PER_SQUARE.powi(2)
    }

    /// Whether it has any dot whose centre lies in `area`.
    pub fn touches(&self, area: Rect) -> bool {
        let [first, end] =
            [area.min, area.max].map(|corner| (corner * DOTS_PER_SQUARE - 0.5).ceil().as_i64vec2());
        let in_block = |key: BlockKey, block: &Block| {
            let (run, top) = (run_bits(first.x - key.0 * SIDE, end.x - key.0 * SIDE), key.1 * SIDE);
            let mut rows = (first.y - top).max(0)..(end.y - top).min(SIDE);
            rows.any(|row| block.0[row as usize].iter().zip(run).any(|(word, run)| word & run != 0))
        };
        match (area.size() / BlockKey(0, 0).area().size() + 1.0).element_product() < self.blocks.len() as f64
        {
            true => BlockKey::within(area)
                .any(|key| self.blocks.get(&key).is_some_and(|block| in_block(key, block))),
            false => self.blocks().any(|(key, block)| in_block(key, block)),
        }
    }

    /// Writes 1 or 0 for the dot at `first`, and for every `stride`th dot to its right.
    pub fn sample_row(&self, first: I64Vec2, stride: i64, mut out: &mut [u8]) {
        let mut x = first.x;
        while !out.is_empty() {
            let (key, start) = (BlockKey(x.div_euclid(SIDE), first.y.div_euclid(SIDE)), x.rem_euclid(SIDE));
            let count = (((SIDE - start) as u64).div_ceil(stride as u64) as usize).min(out.len());
            let here;
            (here, out) = out.split_at_mut(count);
            match self.blocks.get(&key).map_or([0; WORDS], |block| block.0[first.y.rem_euclid(SIDE) as usize])
            {
                row if row == [0; WORDS] || row == [!0; WORDS] => here.fill(row[0] as u8 & 1),
                row => {
                    for (sample, dot) in here.iter_mut().zip((start as usize..).step_by(stride as usize)) {
                        *sample = (row[dot / 64 % WORDS] >> (dot % 64)) as u8 & 1;
                    }
                }
            }
            x += count as i64 * stride;
        }
    }
}
