//! The resident tiles, one texture each.
//!
//! Plain 2D textures sample faster than an array on a software adapter, and small tiles take only
//! their own size. When a tile arrives, it and its neighbours fill each other's gutters, so that
//! filtering across their borders gives what it would on the uncut picture.

#[cfg(target_family = "wasm")]
mod bitmaps;

use std::sync::{Arc, Weak};

use farscroll_world::{GUTTER, TILE_SIDE, TileChange, TileImage, TileKey};
use glam::{IVec2, UVec2, ivec2, uvec2};
use image::RgbaImage;
use rustc_hash::FxHashMap;

use crate::Gpu;
use crate::textures::{Bindings, extent, sampled_texture, write};

const MOST_SPARES: usize = 8;
/// A side's strip includes two corners, which may be stale. So true corners are copied last.
const NEIGHBOURS: [IVec2; 8] = [
    ivec2(-1, 0),
    ivec2(1, 0),
    ivec2(0, -1),
    ivec2(0, 1),
    ivec2(-1, -1),
    ivec2(1, -1),
    ivec2(-1, 1),
    ivec2(1, 1),
];

pub(crate) struct Tile {
    texture: wgpu::Texture,
    pub(crate) binding: wgpu::BindGroup,
    /// With the gutter.
    pub(crate) size: UVec2,
    pub(crate) opaque: bool,
}

pub(crate) struct Tiles {
    resident: FxHashMap<TileKey, Tile>,
    /// Whole tiles' textures, kept to be filled again.
    spares: Vec<Tile>,
    /// By address, which the weak pointer keeps from being used again.
    pictures: FxHashMap<usize, (Weak<RgbaImage>, wgpu::BindGroup)>,
    pub(crate) bindings: Bindings,
    /// A texture cannot be copied to itself, so edges go by way of this.
    #[cfg(target_family = "wasm")]
    scratch: Tile,
}

impl Tile {
    fn new(gpu: &Gpu, bindings: &Bindings, size: UVec2) -> Self {
        let texture = sampled_texture(gpu, "tile", size);
        Self { binding: bindings.bind(gpu, &texture, None), texture, size, opaque: true }
    }
}

impl Tiles {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let bindings = Bindings::new(gpu, false);
        Self {
            #[cfg(target_family = "wasm")]
            scratch: Tile::new(gpu, &bindings, UVec2::splat(TILE_SIDE + 2 * GUTTER)),
            resident: FxHashMap::default(),
            spares: Vec::new(),
            pictures: FxHashMap::default(),
            bindings,
        }
    }

    /// A picture that is not art, uploaded when it is first drawn.
    pub(crate) fn picture(&mut self, gpu: &Gpu, image: &Arc<RgbaImage>) -> wgpu::BindGroup {
        let address = Arc::as_ptr(image).addr();
        if !self.pictures.contains_key(&address) {
            self.pictures.retain(|_, (image, _)| image.strong_count() > 0);
            let texture = sampled_texture(gpu, "picture", image.dimensions().into());
            write(gpu, &texture, image);
            self.pictures.insert(address, (Arc::downgrade(image), self.bindings.bind(gpu, &texture, None)));
        }
        self.pictures[&address].1.clone()
    }

    pub(crate) fn get(&self, key: TileKey) -> Option<&Tile> {
        self.resident.get(&key)
    }

    pub(crate) fn apply(&mut self, gpu: &Gpu, changes: Vec<TileChange>) {
        let mut added = Vec::new();
        for change in changes {
            match change {
                TileChange::RemoveAll => self.resident.clear(),
                TileChange::Remove(key) => {
                    let is_whole = |tile: &Tile| tile.size == UVec2::splat(TILE_SIDE + 2 * GUTTER);
                    self.spares.extend(self.resident.remove(&key).filter(is_whole));
                    self.spares.truncate(MOST_SPARES);
                }
                TileChange::Add(key, image) => {
                    let tile = self.upload(gpu, &image);
                    self.resident.insert(key, tile);
                    // A browser's bitmap must outlive the submission.
                    added.push((key, cfg!(target_family = "wasm").then_some(image)));
                }
            }
        }
        if !added.is_empty() {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            #[cfg(target_family = "wasm")]
            self.repeat_edges(&added, &mut encoder);
            added.iter().for_each(|&(key, _)| self.exchange_gutters(key, &mut encoder));
            gpu.queue.submit([encoder.finish()]);
        }
    }

    fn upload(&mut self, gpu: &Gpu, image: &TileImage) -> Tile {
        let size = image.size + 2 * GUTTER;
        let tile = self
            .spares
            .pop_if(|spare| spare.size == size)
            .unwrap_or_else(|| Tile::new(gpu, &self.bindings, size));
        #[cfg(target_family = "wasm")]
        if bitmaps::write(gpu, &tile, image).is_some() {
            return Tile { opaque: true, ..tile };
        }
        write(gpu, &tile.texture, image.texels.as_flattened());
        Tile { opaque: image.opaque, ..tile }
    }

    fn neighbour(&self, key: TileKey, step: IVec2) -> Option<&Tile> {
        let cell = key.cell().checked_add_signed(step)?;
        self.get(TileKey { x: cell.x, y: cell.y, ..key })
    }

    fn exchange_gutters(&self, key: TileKey, encoder: &mut wgpu::CommandEncoder) {
        let Some(tile) = self.get(key) else { return };
        let neighbour = |step: IVec2| Some((step, self.neighbour(key, step)?));
        let neighbours = || NEIGHBOURS.into_iter().filter_map(neighbour);
        // The new tile's gutter is completed first, since its corners travel with its strips.
        neighbours().for_each(|(step, other)| fill_gutter(tile, step, other, encoder));
        neighbours().for_each(|(step, other)| fill_gutter(other, -step, tile, encoder));
    }
}

/// Copies the facing edge of `from`, which lies at `step` from `tile`, into the gutter of `tile`.
fn fill_gutter(tile: &Tile, step: IVec2, from: &Tile, encoder: &mut wgpu::CommandEncoder) {
    let [(source_x, target_x, width), (source_y, target_y, height)] = [0, 1].map(|axis| match step[axis] {
        -1 => (from.size[axis] - 2 * GUTTER, 0, GUTTER),
        0 => (0, 0, tile.size[axis]),
        _ => (GUTTER, tile.size[axis] - GUTTER, GUTTER),
    });
    copy((from, uvec2(source_x, source_y)), (tile, uvec2(target_x, target_y)), uvec2(width, height), encoder);
}

fn copy(from: (&Tile, UVec2), to: (&Tile, UVec2), size: UVec2, encoder: &mut wgpu::CommandEncoder) {
    let [from, to] = [from, to].map(|(tile, UVec2 { x, y })| wgpu::TexelCopyTextureInfo {
        origin: wgpu::Origin3d { x, y, z: 0 },
        ..tile.texture.as_image_copy()
    });
    encoder.copy_texture_to_texture(from, to, extent(size));
}
