//! Has the browser decode a tile, on its own threads. A JPEG goes from there to the GPU, and a PNG is
//! copied back, to be premultiplied.

use glam::{UVec2, uvec2};
use js_sys::{Array, Object, Reflect, Uint8Array, Uint8ClampedArray};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Blob, ColorSpaceConversion, ImageBitmap, ImageBitmapOptions, OffscreenCanvas,
    OffscreenCanvasRenderingContext2d,
};

use super::{TileImage, check_size};
use crate::{Fault, TILE_SIDE};

/// Its memory is freed with it, and not when the browser next collects garbage.
pub struct Bitmap(pub ImageBitmap);

impl Drop for Bitmap {
    fn drop(&mut self) {
        self.0.close();
    }
}

thread_local! {
    static EASEL: Result<OffscreenCanvasRenderingContext2d, JsValue> = easel();
}

fn easel() -> Result<OffscreenCanvasRenderingContext2d, JsValue> {
    // This keeps the canvas off the GPU, which reading it would wait for.
    let options = Object::new();
    Reflect::set(&options, &"willReadFrequently".into(), &true.into())?;
    let context =
        OffscreenCanvas::new(TILE_SIDE, TILE_SIDE)?.get_context_with_context_options("2d", &options)?;
    let context: OffscreenCanvasRenderingContext2d = context.ok_or(JsValue::NULL)?.unchecked_into();
    context.set_global_composite_operation("copy").map(|()| context)
}

async fn bitmap(file: &[u8]) -> Result<ImageBitmap, JsValue> {
    let (blob, options) =
        (Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(file)))?, ImageBitmapOptions::new());
    options.set_color_space_conversion(ColorSpaceConversion::None);
    let window = web_sys::window().ok_or(JsValue::NULL)?;
    let decoding = window.create_image_bitmap_with_blob_and_image_bitmap_options(&blob, &options)?;
    Ok(JsFuture::from(decoding).await?.unchecked_into())
}

fn copy(bitmap: &ImageBitmap, texels: &mut [u8]) -> Result<(), JsValue> {
    let easel = EASEL.with(Clone::clone)?;
    easel.draw_image_with_image_bitmap(bitmap, 0.0, 0.0)?;
    let read = easel.get_image_data(0.0, 0.0, bitmap.width().into(), bitmap.height().into())?;
    let read: Uint8ClampedArray = Reflect::get(&read, &"data".into())?.unchecked_into();
    read.copy_to(texels);
    // This frees it at once, where the browser can. Dozens would otherwise wait for the collector.
    _ = read.buffer().transfer_with_length(0);
    Ok(())
}

impl TileImage {
    pub(crate) async fn decode_apart(file: &[u8], size: UVec2) -> Result<Self, Fault> {
        let failed = |_: JsValue| Fault::Invalid("damaged picture: the browser cannot decode it".to_owned());
        let (format, bitmap) = (image::guess_format(file)?, Bitmap(bitmap(file).await.map_err(failed)?));
        check_size(uvec2(bitmap.0.width(), bitmap.0.height()), size)?;
        match format {
            image::ImageFormat::Jpeg => {
                Ok(Self { bitmap: Some(bitmap.into()), ..Self::new(size, true, Vec::new()) })
            }
            _ => Self::filled(size, format, |texels| copy(&bitmap.0, texels).map_err(failed)),
        }
    }
}
