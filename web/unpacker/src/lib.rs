//! A small module that unpacks the large one. A page can unpack only gzip by itself, which is two fifths larger, and a
//! static host cannot be counted on for more.

#![cfg(target_family = "wasm")]

use std::io::Read;

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn unpack(packed: &[u8]) -> Result<Vec<u8>, JsError> {
    let mut module = Vec::with_capacity(4 * packed.len());
    match lzma_rust2::LzipReader::new(packed).read_to_end(&mut module) {
        Ok(1..) => Ok(module),
        _ => Err(JsError::new("its program is damaged, or was cut off")),
    }
}
