//! Universal VTT: `.dd2vtt`, `.uvtt` and `.df2vtt`, which are one format.

mod split;

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek};
use std::path::{Component, Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use farscroll_world::{Door, DoorKind, DoorState, Light, Lighting, Segment, limits};
use glam::{DVec2, dvec2};
use serde::Deserialize;

use crate::error::refuse;
use crate::input::Input;
use crate::{Cause, OpenPortals, Scene};

/// A file's contents, in squares from the top-left corner of its picture.
pub(crate) struct Uvtt {
    pub(crate) scene: Scene,
    pub(crate) size: Option<DVec2>,
    pub(crate) px_per_square: Option<f64>,
    /// A point where grid lines cross.
    pub(crate) crossing: DVec2,
    pub(crate) image: Image,
}

pub(crate) enum Image {
    Embedded(File),
    /// A path as the file gives it, which may be empty.
    Named(String),
}

/// Exporters leave lists out, or write null for them.
#[derive(Deserialize)]
struct Document {
    resolution: Resolution,
    line_of_sight: Option<Vec<Vec<Point>>>,
    objects_line_of_sight: Option<Vec<Vec<Point>>>,
    portals: Option<Vec<Portal>>,
    lights: Option<Vec<Lamp>>,
    environment: Option<Environment>,
    image: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
struct Resolution {
    map_origin: Option<Point>,
    map_size: Option<Point>,
    pixels_per_grid: Option<f64>,
}

#[derive(Clone, Copy, Deserialize)]
struct Coordinates {
    x: f64,
    y: f64,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Coordinates")]
struct Point(DVec2);

impl TryFrom<Coordinates> for Point {
    type Error = String;

    fn try_from(Coordinates { x, y }: Coordinates) -> Result<Self, String> {
        // Regridding may scale a point up, and it must still be within a pack's range then.
        let most = limits::COORDINATE / limits::PX_PER_SQUARE.end() / 8.0;
        if x.abs().max(y.abs()) <= most {
            Ok(Self(dvec2(x, y)))
        } else {
            Err(format!("the point {x:e},{y:e} is out of range"))
        }
    }
}

#[derive(Deserialize)]
struct Portal {
    bounds: [Point; 2],
    closed: Option<bool>,
}

#[derive(Deserialize)]
struct Lamp {
    position: Point,
    range: f64,
    intensity: Option<f64>,
    color: Option<Colour>,
    shadows: Option<bool>,
}

#[derive(Default, Deserialize)]
struct Environment {
    baked_lighting: Option<bool>,
    ambient_light: Option<Colour>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
struct Colour([u8; 3]);

impl Colour {
    const WHITE: Self = Self([u8::MAX; 3]);
}

impl TryFrom<String> for Colour {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let digits = text.trim().trim_start_matches('#');
        match (digits.len(), u32::from_str_radix(digits, 16).map(u32::to_be_bytes)) {
            (0, _) => Ok(Self::WHITE),
            (6 | 8, Ok([_alpha, red, green, blue])) => Ok(Self([red, green, blue])),
            _ => Err(format!("the colour {text:?} is not AARRGGBB")),
        }
    }
}

pub(crate) fn as_text(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// Whether the input starts as a JSON object does.
pub(crate) fn is_json(input: &mut Input) -> Result<bool, Cause> {
    let mut start = Vec::new();
    as_text(input.fill_buf()?).take(4096).read_to_end(&mut start)?;
    Ok(start.trim_ascii_start().starts_with(b"{"))
}

/// An embedded picture goes to a nameless file in `scratch`.
pub(crate) fn read(input: Input, open_portals: OpenPortals, scratch: &Path) -> Result<Uvtt, Cause> {
    let mut picture = tempfile::tempfile_in(scratch).map_err(Cause::Write)?;
    let json = split::split(&mut BufReader::with_capacity(256 << 10, as_text(input)), &mut picture)?;
    if memchr::memmem::find(&json, b"\"resolution\"").is_none() {
        refuse!("it is JSON with no `resolution`, so not Universal VTT");
    }
    let mut document: Document = serde_json::from_str(&String::from_utf8_lossy(&json))?;
    let resolution = document.resolution;
    let named = document.image.take().unwrap_or_default();
    let mut small = Vec::new();
    if split::decode_string(&mut format!("{named}\"").as_bytes(), &mut small).is_ok()
        && image::guess_format(&small).is_ok()
    {
        std::io::Write::write_all(&mut picture, &small).map_err(Cause::Write)?;
    }
    let origin = resolution.map_origin.map_or(DVec2::ZERO, |point| point.0);
    let mut scene = document.into_scene(open_portals);
    scene.regrid(DVec2::ONE, -origin);
    Ok(Uvtt {
        scene,
        size: resolution.map_size.map(|size| size.0).filter(|size| size.min_element() > 0.0),
        px_per_square: resolution.pixels_per_grid.filter(|&px| px > 0.0),
        crossing: -origin,
        image: if picture.stream_position()? > 0 { Image::Embedded(picture) } else { Image::Named(named) },
    })
}

impl Document {
    fn into_scene(self, open_portals: OpenPortals) -> Scene {
        let lines = self.line_of_sight.iter().chain(&self.objects_line_of_sight).flatten();
        let walls = lines
            .flat_map(|line| line.windows(2))
            .map(|pair| Segment { from: pair[0].0, to: pair[1].0 })
            .collect();
        let door = |Portal { bounds: [Point(from), Point(to)], closed }| {
            let (kind, state) = match (closed, open_portals) {
                (Some(false), OpenPortals::Windows) => (DoorKind::Window, DoorState::Closed),
                (Some(false), OpenPortals::OpenDoors) => (DoorKind::Door, DoorState::Open),
                _ => (DoorKind::Door, DoorState::Closed),
            };
            Door { kind, state, ..Door::new(from, to) }
        };
        let light = |lamp: Lamp| {
            let dim = lamp.range.clamp(0.0, limits::ART_SIDE.into());
            Light {
                colour: lamp.color.unwrap_or(Colour::WHITE).0,
                intensity: lamp.intensity.unwrap_or(1.0),
                shadows: lamp.shadows.unwrap_or(true),
                ..Light::new(lamp.position.0, dim / 2.0, dim)
            }
        };
        let environment = self.environment.unwrap_or_default();
        Scene {
            walls,
            doors: self.portals.into_iter().flatten().map(door).collect(),
            lights: self.lights.into_iter().flatten().map(light).collect(),
            lighting: Lighting {
                ambient: environment.ambient_light.unwrap_or(Colour::WHITE).0,
                baked: environment.baked_lighting.unwrap_or(false),
            },
            ..Scene::default()
        }
    }
}

/// Finds the picture that a file names, in or under that file's folder only: a downloaded map must
/// not pull some other picture of its reader's into a pack.
pub(crate) fn find_named(named: &str, uvtt: &Path) -> Result<PathBuf, Cause> {
    if named.is_empty() {
        refuse!("it holds no picture; give one with --image");
    }
    let path = PathBuf::from(named.replace('\\', "/"));
    let stays_inside = path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    let places = [stays_inside.then_some(path.as_path()), path.file_name().map(Path::new)];
    let folder = uvtt.parent().unwrap_or(Path::new(""));
    match places.into_iter().flatten().map(|place| folder.join(place)).find(|place| place.is_file()) {
        Some(found) => Ok(found),
        None => refuse!("its picture {named:.200?} is not in its folder; give it with --image"),
    }
}
