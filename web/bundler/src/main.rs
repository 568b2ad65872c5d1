//! `farscroll-bundler MODULE.wasm FOLDER` writes the two files that the binary embeds.
//!
//! It stands in for wasm-bindgen's own program, whose version would have to be kept in step by hand.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use flate2::Compression;
use flate2::write::GzEncoder;
use wasm_bindgen_cli_support::Bindgen;

const LOADER: &str = include_str!("loader.js");

fn main() -> Result<()> {
    let [module, folder] = &std::env::args_os().skip(1).map(PathBuf::from).collect::<Vec<_>>()[..] else {
        bail!("usage: farscroll-bundler MODULE.wasm FOLDER")
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).web(true)?.typescript(false).omit_default_module_path(true);
    // Profiles need the names of functions, which make the download a tenth larger.
    bindgen.remove_name_section(std::env::var_os("FARSCROLL_WEB_NAMES").is_none());
    let mut bound = bindgen.generate_output()?;
    let mut packed = GzEncoder::new(Vec::new(), Compression::best());
    packed.write_all(&bound.wasm_mut().emit_wasm())?;
    fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    write(&folder.join("farscroll.bin"), &packed.finish()?)?;
    write(&folder.join("farscroll.js"), [bound.js(), LOADER].concat().as_bytes())
}

/// A file that would not change is left alone, so that cargo builds nothing again.
fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    fs::write(path, bytes).with_context(|| path.display().to_string())
}
