//! The resident tiles, one texture each.
//!
//! Plain 2D textures sample faster than an array on a software adapter, and small tiles take only
//! their own size. When a tile arrives, it and its neighbours fill each other's gutters, so that
//! filtering across their borders gives what it would on the uncut picture.

use farscroll_world::{GUTTER, TILE_SIDE, TileChange, TileImage, TileKey};
use glam::{IVec2, UVec2, ivec2};
use rustc_hash::FxHashMap;

use crate::Gpu;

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
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
}

pub(crate) fn extent(size: UVec2) -> wgpu::Extent3d {
    wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 }
}

pub(crate) fn rgba_texture(gpu: &Gpu, name: &str, size: UVec2, usage: wgpu::TextureUsages) -> wgpu::Texture {
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some(name),
        size: extent(size),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: usage | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    })
}

impl Tiles {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let entry = |binding, ty| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::FRAGMENT,
            ty,
            count: None,
        };
        let texture = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let entries =
            [entry(0, texture), entry(1, wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering))];
        let layout = gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some("tile"),
            entries: &entries,
        });
        let linear = wgpu::FilterMode::Linear;
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: linear,
            min_filter: linear,
            ..Default::default()
        });
        Self { resident: FxHashMap::default(), spares: Vec::new(), layout, sampler }
    }

    pub(crate) fn layout(&self) -> &wgpu::BindGroupLayout {
        &self.layout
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
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(size.x * 4), rows_per_image: None };
        gpu.queue.write_texture(
            tile.texture.as_image_copy(),
            image.texels.as_flattened(),
            layout,
            extent(size),
        );
        Tile { opaque: image.opaque, ..tile }
    }

    fn create(&self, gpu: &Gpu, size: UVec2) -> Tile {
        let texture = rgba_texture(
            gpu,
            "tile",
            size,
            wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        );
        let view = texture.create_view(&Default::default());
        let entries = [
            wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(&view) },
            wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::Sampler(&self.sampler) },
        ];
        let binding = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layout,
            entries: &entries,
        });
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
