//! Opens an input of any kind as a picture and a scene on one grid.

use std::path::{Path, PathBuf};

use farscroll_world::{Art, Rect, Scale, limits};
use glam::DVec2;

use crate::decode::Picture;
use crate::error::refuse;
use crate::foundry::Floor;
use crate::grid::Lines;
use crate::input::Input;
use crate::progress::Meter;
use crate::set::{Entry, Traced};
use crate::uvtt::{self, Image, Uvtt};
use crate::{Cause, NO_IMAGE, Options, Scene, grid};

pub(crate) struct Source {
    pub(crate) picture: Picture,
    pub(crate) art: Art,
    pub(crate) scene: Scene,
    /// The ground that becomes chunks, in squares.
    pub(crate) bounds: Rect,
    pub(crate) grid_assumed: bool,
    pub(crate) is_gridless: bool,
    pub(crate) scale: Option<Scale>,
    /// The picture's file, if that is not the input itself.
    pub(crate) linked_image: Option<PathBuf>,
    /// What was assumed or inferred, for the creator to check.
    pub(crate) notes: Vec<String>,
}

/// The file's name without its extension.
pub(crate) fn title(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn short(pixels: f64) -> f64 {
    (pixels * 100.0).round() / 100.0
}

fn open_linked(image: &Path, options: &Options, meter: Meter) -> Result<Picture, Cause> {
    let picture = Input::open(image, meter).and_then(|input| Picture::open(input, options.encoding));
    picture.map_err(|cause| Cause::Refused(format!("its picture {}", cause.in_file(image))))
}

impl Source {
    pub(crate) fn open(
        entry: &Entry,
        options: &Options,
        scratch: &Path,
        mut meter: Meter,
    ) -> Result<Self, Cause> {
        let path = &entry.path;
        if let Some(floor) = &entry.floor {
            return Self::from_foundry(floor, options, meter);
        }
        if uvtt::is_json(&mut Input::open(path, meter.split(0.0))?)? {
            let file = uvtt::read(Input::open(path, meter.split(0.25))?, options.open_portals, scratch)?;
            return Self::from_uvtt(file, path, options, meter);
        }
        let picture = Picture::open(Input::open(path, meter)?, options.encoding)?;
        if options.image.is_some() {
            refuse!("it is a picture itself; --image is for Universal VTT files and Foundry scenes");
        }
        let told =
            options.grid.map(DVec2::splat).or_else(|| grid::from_name(&title(path), picture.upright_size()));
        let pitch = told.unwrap_or(DVec2::splat(grid::ASSUMED_PX_PER_SQUARE));
        let mut source =
            Self::new(picture, Scene::default(), pitch, options.grid_offset.unwrap_or_default() / pitch)?;
        source.grid_assumed = told.is_none();
        if told.is_some() && options.grid.is_none() {
            source.notes.push(format!("took {} px to a square from the file's name", short(pitch.x)));
        }
        Ok(source)
    }

    /// For a picture that told nothing of its grid: takes the lines that were found on it, if any were.
    pub(crate) fn take_lines(&mut self, lines: Option<Lines>, name: &str, options: &Options) {
        let size = self.picture.upright_size();
        let Some(Lines { pitch, crossing }) = lines else {
            let misfit = grid::count_in_name(name).map_or(String::new(), |count| {
                format!(", and {count} squares do not fit {}x{} px", size.x, size.y)
            });
            self.is_gridless = true;
            return self.notes.push(grid::assumed_grid_note(self.art.px_per_square.x, &misfit));
        };
        let upright = Art { px_per_square: DVec2::ONE, origin: DVec2::ZERO, ..self.art }.grid_from_pixel();
        // Turning can leave a line a hair short of the corner.
        let found = upright
            .transform_point2(crossing)
            .rem_euclid(pitch)
            .map(|at| if at.min(pitch.x - at) < 0.5 { 0.0 } else { at });
        let crossing = options.grid_offset.unwrap_or(found);
        (self.art.px_per_square, self.art.origin) = (pitch, grid::origin(crossing / pitch));
        (self.bounds, self.grid_assumed) = (Rect::new(self.art.origin, size / pitch), false);
        let [pitch, x, y] = [pitch.x, crossing.x, crossing.y].map(short);
        self.notes.push(format!("found a grid of {pitch} px to a square, with lines crossing at {x},{y}"));
    }

    /// `crossing` is where two grid lines cross, in squares from the picture's corner, as is `scene`.
    pub(crate) fn new(
        picture: Picture,
        mut scene: Scene,
        px_per_square: DVec2,
        crossing: DVec2,
    ) -> Result<Self, Cause> {
        let allowed = limits::PX_PER_SQUARE;
        if let Some(px) = px_per_square.to_array().iter().find(|px| !allowed.contains(px)) {
            refuse!("its grid is {px} px to a square, and may be {} to {}", allowed.start(), allowed.end());
        }
        if !crossing.is_finite() {
            refuse!("its grid's offset is not a number");
        }
        let art = Art {
            size: picture.size,
            orientation: picture.orientation,
            px_per_square,
            origin: grid::origin(crossing),
            painted: None,
        };
        scene.regrid(DVec2::ONE, art.origin);
        let bounds = Rect::new(art.origin, picture.upright_size() / px_per_square);
        Ok(Self {
            picture,
            art,
            scene,
            bounds,
            grid_assumed: false,
            is_gridless: false,
            scale: None,
            linked_image: None,
            notes: Vec::new(),
        })
    }

    fn from_uvtt(mut file: Uvtt, path: &Path, options: &Options, meter: Meter) -> Result<Self, Cause> {
        let open = |image: PathBuf, meter: Meter| {
            open_linked(&image, options, meter).map(|picture| (picture, Some(image)))
        };
        let (picture, linked_image) = match (&options.image, file.image) {
            (Some(image), _) => open(image.clone(), meter)?,
            (None, Image::Named(named)) => open(uvtt::find_named(&named, path)?, meter)?,
            (None, Image::Embedded(image)) => {
                match Picture::open(Input::new(image, meter)?, options.encoding) {
                    Ok(picture) => (picture, None),
                    Err(cause) => refuse!("its embedded picture: {cause}"),
                }
            }
        };

        let pixels = picture.upright_size();
        let mut notes = Vec::new();
        let own_pitch = match (file.px_per_square, file.size) {
            (Some(px), Some(size)) if (size * px - pixels).abs().max_element() > 1.0 => {
                let [wanted, found] = [size * px, pixels].map(|size| format!("{}x{}", size.x, size.y));
                notes.push(format!(
                    "its picture is {found} px where its walls expect {wanted}, and was stretched to fit them"
                ));
                pixels / size
            }
            (Some(px), _) => DVec2::splat(px),
            (None, Some(size)) => pixels / size,
            (None, None) => refuse!("its `resolution` has neither `pixels_per_grid` nor `map_size`"),
        };
        file.scene.regrid(DVec2::ONE, options.nudge.unwrap_or_default());
        Ok(Self {
            linked_image,
            notes,
            ..Self::on_own_grid(picture, file.scene, own_pitch, file.crossing, options)?
        })
    }

    fn from_foundry(floor: &Floor, options: &Options, meter: Meter) -> Result<Self, Cause> {
        let linked_image = match &options.image {
            Some(image) => Some(image.clone()).filter(|image| image != Path::new(NO_IMAGE)),
            None => Some(floor.art()?),
        };
        let art = linked_image.as_ref().map(|image| open_linked(image, options, meter)).transpose()?;
        let canvas =
            floor.canvas(art.as_ref().map(Picture::upright_size), options.nudge.unwrap_or_default())?;
        let picture =
            art.map_or_else(|| Picture::flat(canvas.size.round().as_uvec2(), floor.backdrop()), Ok)?;
        let pitch = picture.upright_size() * canvas.grid / canvas.size;
        let source = Self::on_own_grid(picture, floor.read(&canvas)?, pitch, canvas.crossing(), options)?;
        let is_gridless = canvas.is_gridless && options.grid.is_none();
        Ok(Self {
            linked_image,
            is_gridless,
            scale: Some(canvas.scale).filter(|scale| *scale != Scale::default()),
            ..source
        })
    }

    /// If the options give another grid, the walls still keep to their pixels.
    fn on_own_grid(
        picture: Picture,
        mut scene: Scene,
        own_pitch: DVec2,
        crossing: DVec2,
        options: &Options,
    ) -> Result<Self, Cause> {
        let pitch = options.grid.map_or(own_pitch, DVec2::splat);
        scene.regrid(own_pitch / pitch, DVec2::ZERO);
        Self::new(picture, scene, pitch, options.grid_offset.unwrap_or(crossing * own_pitch) / pitch)
    }

    /// Leaves of the scene only what the pack is to have.
    pub(crate) fn trim(&mut self, options: &Options) {
        self.notes.extend(self.scene.crop(self.bounds));
        if options.player_safe {
            self.scene.make_player_safe(self.bounds);
        }
    }

    /// Makes a plain picture the geomorph that it was found to be.
    pub(crate) fn take_tracing(&mut self, traced: &mut Traced) {
        self.art.px_per_square = traced.within.size() / traced.size;
        self.art.origin = -traced.within.min / self.art.px_per_square + 0.0;
        (self.scene, self.bounds) = (std::mem::take(&mut traced.scene), Rect::new(DVec2::ZERO, traced.size));
        self.grid_assumed = false;
        let untraced =
            |why: &String| format!("could not be traced, since {why}; it has its exits, but no walls inside");
        self.notes = traced.failure.iter().map(untraced).collect();
    }
}
