//! Tiles that a browser has decoded. They come with no gutter.

use farscroll_world::{GUTTER, TileImage, TileKey};
use glam::UVec2;

use super::{NEIGHBOURS, Tile, Tiles, copy};
use crate::Gpu;
use crate::textures::extent;

/// `None` if the image is of plain texels.
pub(super) fn write(gpu: &Gpu, tile: &Tile, image: &TileImage) -> Option<()> {
    let source = wgpu::ExternalImageSource::ImageBitmap(image.bitmap.as_ref()?.0.clone());
    let from = wgpu::CopyExternalImageSourceInfo { source, origin: wgpu::Origin2d::ZERO, flip_y: false };
    let within = wgpu::TexelCopyTextureInfo {
        origin: wgpu::Origin3d { x: GUTTER, y: GUTTER, z: 0 },
        ..tile.texture.as_image_copy()
    };
    gpu.queue.copy_external_image_to_texture(
        &from,
        within.to_tagged(wgpu::PredefinedColorSpace::Srgb, false),
        extent(image.size),
    );
    Some(())
}

impl Tiles {
    /// Fills the sides of their gutters that no neighbour will.
    pub(super) fn repeat_edges(
        &self,
        added: &[(TileKey, Option<TileImage>)],
        encoder: &mut wgpu::CommandEncoder,
    ) {
        let bare =
            added.iter().filter(|(_, image)| image.as_ref().is_some_and(|image| image.bitmap.is_some()));
        for (key, tile) in bare.filter_map(|&(key, _)| Some((key, self.get(key)?))) {
            for step in NEIGHBOURS.into_iter().take(4).filter(|&step| self.neighbour(key, step).is_none()) {
                let axis = step.abs().as_uvec2();
                let size = tile.size * (UVec2::ONE - axis) + axis * GUTTER;
                let far = axis * (tile.size - GUTTER);
                let (edge, gutter) = if step.min_element() < 0 {
                    (axis * GUTTER, UVec2::ZERO)
                } else {
                    (far - axis * GUTTER, far)
                };
                copy((tile, edge), (&self.scratch, UVec2::ZERO), size, encoder);
                copy((&self.scratch, UVec2::ZERO), (tile, gutter), size, encoder);
            }
        }
    }
}
