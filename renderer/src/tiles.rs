//! The resident tiles, one texture each.
//!
//! Plain 2D textures sample faster than an array on a software adapter, and small tiles take only
//! their own size. When a tile arrives, it and its neighbours fill each other's gutters, so that
//! filtering across their borders gives what it would on the uncut picture.

use std::sync::{Arc, Weak};

use farscroll_world::{GUTTER, TILE_SIDE, TileChange, TileImage, TileKey};
use glam::{IVec2, UVec2, ivec2};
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
}

impl Tiles {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        Self {
            resident: FxHashMap::default(),
            spares: Vec::new(),
            pictures: FxHashMap::default(),
            bindings: Bindings::new(gpu, false),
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
                    added.push(key);
                }
            }
        }
        if !added.is_empty() {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            added.into_iter().for_each(|key| self.exchange_gutters(key, &mut encoder));
            gpu.queue.submit([encoder.finish()]);
        }
    }

    fn upload(&mut self, gpu: &Gpu, image: &TileImage) -> Tile {
        let size = image.size + 2 * GUTTER;
        let tile = self.spares.pop_if(|spare| spare.size == size).unwrap_or_else(|| self.create(gpu, size));
        write(gpu, &tile.texture, image.texels.as_flattened());
        Tile { opaque: image.opaque, ..tile }
    }

    fn create(&self, gpu: &Gpu, size: UVec2) -> Tile {
        let texture = sampled_texture(gpu, "tile", size);
        let binding = self.bindings.bind(gpu, &texture, None);
        Tile { texture, binding, size, opaque: true }
    }

    fn exchange_gutters(&self, key: TileKey, encoder: &mut wgpu::CommandEncoder) {
        let Some(tile) = self.get(key) else { return };
        let neighbour = |step: IVec2| {
            let cell = key.cell().checked_add_signed(step)?;
            Some((step, self.get(TileKey { x: cell.x, y: cell.y, ..key })?))
        };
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
    encoder.copy_texture_to_texture(
        wgpu::TexelCopyTextureInfo {
            origin: wgpu::Origin3d { x: source_x, y: source_y, z: 0 },
            ..from.texture.as_image_copy()
        },
        wgpu::TexelCopyTextureInfo {
            origin: wgpu::Origin3d { x: target_x, y: target_y, z: 0 },
            ..tile.texture.as_image_copy()
        },
        extent(UVec2::new(width, height)),
    );
}
