//! `farscroll-bundler BUILT FOLDER` makes the two files that the binary embeds, from the modules that cargo has built.
//!
//! It stands in for wasm-bindgen's own program, whose version would have to be kept in step by hand.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use lzma_rust2::{LzipOptions, LzipWriter};
use wasm_bindgen_cli_support::{Bindgen, Output};

const LOADER: &str = include_str!("loader.js");
const WORKER: &str = include_str!("worker.js");

fn main() -> Result<()> {
    let [built, folder] = &std::env::args_os().skip(1).map(PathBuf::from).collect::<Vec<_>>()[..] else {
        bail!("usage: farscroll-bundler BUILT FOLDER")
    };
    let mut page = bind(Bindgen::new().web(true)?, &built.join("farscroll_web.wasm"))?;
    let mut unpacker = bind(Bindgen::new().no_modules(true)?, &built.join("farscroll_unpacker.wasm"))?;
    let mut packed = LzipWriter::new(Vec::new(), LzipOptions::with_preset(7));
    packed.write_all(&page.wasm_mut().emit_wasm())?;
    let module = base64_simd::STANDARD.encode_to_string(unpacker.wasm_mut().emit_wasm());
    let worker = format!("{}const MODULE = \"{module}\";\n{WORKER}", unpacker.js());
    let worker = format!("const WORKER = {};\n", serde_json::to_string(&worker)?);
    fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    write(&folder.join("farscroll.bin"), &packed.finish()?)?;
    write(&folder.join("farscroll.js"), [page.js(), &worker, LOADER].concat().as_bytes())
}

fn bind(bindgen: &mut Bindgen, module: &Path) -> Result<Output> {
    // Profiles need the names of functions, which make the download larger.
    bindgen.remove_name_section(std::env::var_os("FARSCROLL_WEB_NAMES").is_none());
    bindgen.input_path(module).typescript(false).omit_default_module_path(true).generate_output()
}

/// A file that would not change is left alone, so that cargo builds nothing again.
fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    fs::write(path, bytes).with_context(|| path.display().to_string())
}
