//! Inputs and measures that the tests share.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use farscroll_chunker::{Encoding, Error, Options, Progress};
use farscroll_renderer::GpuChoice;
use farscroll_viewer::{Framing, Offscreen};
use farscroll_world::{ArtId, Chunk, ChunkId, DVec2, Pack, Placement, TILE_SIDE, TileKey, UVec2};
use image::{Rgb, RgbImage, RgbaImage};
use serde_json::{Value, json};

/// A folder that is deleted when the test ends.
pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    pub fn save(&self, name: &str, picture: &RgbImage) -> PathBuf {
        picture.save(self.path(name)).unwrap();
        self.path(name)
    }

    pub fn listing(&self) -> Vec<String> {
        let mut names: Vec<_> = fs::read_dir(self.0.path())
            .unwrap()
            .map(|e| e.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    /// Chunks `input` into `out.fspack`.
    pub fn try_chunk(&self, input: &Path, options: &Options) -> Result<Pack, Error> {
        farscroll_chunker::chunk(
            &[input.to_owned()],
            &self.path("out.fspack"),
            options,
            &Progress::default(),
        )?;
        Ok(Pack::open(&self.path("out.fspack")).unwrap())
    }

    pub fn chunk(&self, input: &Path, options: &Options) -> Pack {
        self.try_chunk(input, options).unwrap()
    }

    /// Unzips `out.fspack` with another ZIP library.
    pub fn unzip(&self) -> PathBuf {
        let folder = self.path("unzipped");
        zip::ZipArchive::new(fs::File::open(self.path("out.fspack")).unwrap())
            .unwrap()
            .extract(&folder)
            .unwrap();
        folder
    }

    /// The program, working in this folder and caching there.
    pub fn farscroll(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_farscroll"));
        command
            .args(args.split_whitespace())
            .current_dir(self.0.path())
            .env("FARSCROLL_CACHE", self.path("cache"))
            .env("FARSCROLL_SETTINGS", self.path("cache/settings"));
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
    }

    /// Runs ImageMagick here, as a writer and reader of pictures that shares no code with Farscroll.
    pub fn convert(&self, args: &str) {
        let status =
            Command::new("convert").args(args.split_whitespace()).current_dir(self.0.path()).status();
        assert!(status.expect("ImageMagick is needed; scripts/test installs it").success(), "convert {args}");
    }
}

pub fn lossless(grid: f64) -> Options {
    Options { grid: Some(grid), encoding: Encoding::Lossless, ..Options::default() }
}

/// Smooth colour with fine grain, unlike itself under any turn, mirror or shift.
pub fn painting(width: u32, height: u32) -> RgbImage {
    let mut random = fastrand::Rng::with_seed(u64::from(width));
    RgbImage::from_fn(width, height, |x, y| {
        let (x, y, grain) = (x as f32, y as f32, random.f32() * 8.0);
        let waves =
            [(x / 31.0 + y / 90.0).sin(), (y / 23.0 + x * x / 9e4).cos(), ((x + 2.0 * y) / 57.0).sin()];
        Rgb(waves.map(|wave| (124.0 + 100.0 * wave + grain) as u8))
    })
}

pub fn encoded(picture: &RgbImage, format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    picture.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn point(x: f64, y: f64) -> Value {
    json!({"x": x, "y": y})
}

/// A Universal VTT file with no walls, doors or lights.
pub fn uvtt(width: u32, height: u32, px_per_square: u32) -> Value {
    let png = encoded(&painting(width * px_per_square, height * px_per_square), image::ImageFormat::Png);
    json!({
        "format": 0.3,
        "resolution": {"map_origin": point(0.0, 0.0), "map_size": {"x": width, "y": height}, "pixels_per_grid": px_per_square},
        "line_of_sight": [],
        "portals": [],
        "lights": [],
        "image": base64_simd::STANDARD.encode_to_string(png),
    })
}

/// Each placement, with its chunk.
pub fn placed(pack: &Pack) -> Vec<(Placement, Chunk)> {
    pack.map()
        .layer()
        .placements()
        .iter()
        .map(|placement| (*placement, pack.chunk(placement.chunk).unwrap()))
        .collect()
}

pub fn chunk_named(pack: &Pack, name: &str) -> Chunk {
    (0..pack.manifest().chunks)
        .map(|id| pack.chunk(ChunkId(id)).unwrap())
        .find(|chunk| chunk.name == name)
        .unwrap()
}

/// A level of the first art, joined from its tiles. It is premultiplied.
pub fn level(pack: &Pack, level: u32) -> RgbaImage {
    let art = pack.map().art(ArtId(0));
    let size = art.size.map(|side| side.div_ceil(1 << level));
    let mut whole = RgbaImage::new(size.x, size.y);
    for (x, y) in (0..art.tile_grid(level).y).flat_map(|y| (0..art.tile_grid(level).x).map(move |x| (x, y))) {
        let tile = pack.tile(TileKey { art: ArtId(0), level, x, y }).unwrap();
        let padded =
            RgbaImage::from_raw(tile.size.x + 2, tile.size.y + 2, tile.texels.into_flattened()).unwrap();
        let inner = image::imageops::crop_imm(&padded, 1, 1, tile.size.x, tile.size.y);
        image::imageops::replace(&mut whole, &*inner, (x * TILE_SIDE).into(), (y * TILE_SIDE).into());
    }
    whole
}

pub fn rgb(picture: RgbaImage) -> RgbImage {
    image::DynamicImage::from(picture).into_rgb8()
}

pub fn psnr(a: &[u8], b: &[u8]) -> f64 {
    assert_eq!(a.len(), b.len());
    let error: f64 = a.iter().zip(b).map(|(&a, &b)| f64::from(a.abs_diff(b)).powi(2)).sum();
    10.0 * (255.0 * 255.0 * a.len() as f64 / error).log10()
}

pub fn worst_difference(a: &[u8], b: &[u8]) -> u8 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(&a, &b)| a.abs_diff(b)).max().unwrap()
}

pub fn looking(centre: DVec2, zoom: f64) -> Framing {
    Framing { centre: Some(centre), zoom: Some(zoom), ..Framing::default() }
}

pub fn whole_picture(pack: Pack, size: impl Into<UVec2>) -> RgbImage {
    Offscreen::new(pack, size.into(), GpuChoice::default()).unwrap().picture(&Framing::default()).unwrap()
}

/// The folder of other people's maps, if it lies beside the project.
pub fn corpus() -> Option<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpus");
    if !folder.is_dir() {
        // Written past the test runner's capture, so that it is seen.
        _ = writeln!(std::io::stderr(), "{} is not there, so no real maps were tested", folder.display());
        return None;
    }
    Some(folder)
}

/// Polls until `attempt` gives something. The limit only ends a test that has failed.
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(started.elapsed() < Duration::from_secs(90), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn stderr(output: &std::process::Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[track_caller]
pub fn json_from(desk: &Desk, args: &str) -> Value {
    let output = desk.farscroll(args).output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// What a command that must fail says.
#[track_caller]
pub fn failure_of(desk: &Desk, args: &str) -> String {
    let output = desk.farscroll(args).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{args}");
    stderr(&output)
}

/// Every wall, door and light of a pack, as text, where it lies.
pub fn fixtures_of(pack: &Pack) -> Vec<String> {
    let mut all = Vec::new();
    for (placement, chunk) in placed(pack) {
        let at = |point: DVec2| format!("{:.3}", point + placement.at + 1e-7);
        let walls = chunk.walls.iter().filter(|wall| !wall.copy);
        all.extend(walls.map(|wall| format!("wall {} {} {:?}", at(wall.from), at(wall.to), wall.blocks)));
        let doors = chunk.doors.iter();
        all.extend(
            doors.map(|d| format!("door {} {} {:?}", at(d.from), at(d.to), (d.kind, d.state, d.shut))),
        );
        let lights = chunk.lights.iter();
        all.extend(lights.map(|l| {
            format!(
                "light {} {:.3?}",
                at(l.at),
                (l.bright, l.dim, l.colour, l.intensity, l.shadows, l.cone, l.off)
            )
        }));
    }
    all.sort();
    all
}
