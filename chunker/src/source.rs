//! Opens an input of any kind as a picture and a scene on one grid.

use std::path::{Path, PathBuf};

use farscroll_world::{Art, Rect, limits};
use glam::DVec2;

use crate::decode::Picture;
use crate::error::refuse;
use crate::input::Input;
use crate::progress::Meter;
use crate::set::Traced;
use crate::uvtt::{self, Image, Uvtt};
use crate::{Cause, Options, Scene, grid};

pub(crate) struct Source {
    pub(crate) picture: Picture,
    pub(crate) art: Art,
    pub(crate) scene: Scene,
    /// The ground that becomes chunks, in squares.
    pub(crate) bounds: Rect,
    pub(crate) grid_assumed: bool,
    /// The picture's file, if that is not the input itself.
    pub(crate) linked_image: Option<PathBuf>,
    /// What was assumed or inferred, for the creator to check.
    pub(crate) notes: Vec<String>,
}

/// The file's name without its extension.
pub(crate) fn title(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

impl Source {
    pub(crate) fn open(
        path: &Path,
        options: &Options,
        scratch: &Path,
        mut meter: Meter,
    ) -> Result<Self, Cause> {
        if uvtt::is_json(&mut Input::open(path, meter.split(0.0))?)? {
            let file = uvtt::read(Input::open(path, meter.split(0.25))?, options.open_portals, scratch)?;
            return Self::from_uvtt(file, path, options, meter);
        }
        let picture = Picture::open(Input::open(path, meter)?, options.encoding)?;
        if options.image.is_some() {
            refuse!("it is a picture itself; --image is for Universal VTT files");
        }
        let told =
            options.grid.map(DVec2::splat).or_else(|| grid::from_name(&title(path), picture.upright_size()));
        let pitch = told.unwrap_or(DVec2::splat(grid::ASSUMED_PX_PER_SQUARE));
        let mut source =
            Self::new(picture, Scene::default(), pitch, options.grid_offset.unwrap_or_default() / pitch)?;
        source.grid_assumed = told.is_none();
        if source.grid_assumed {
            let (size, name) = (source.picture.upright_size(), title(path));
            let misfit = grid::count_in_name(&name).map_or(String::new(), |count| {
                format!(", since {count} squares do not fit {}x{} px", size.x, size.y)
            });
            source.notes.push(grid::assumed_grid_note(pitch.x, &misfit));
        } else if options.grid.is_none() {
            source.notes.push(format!(
                "took {} px to a square from the file's name",
                (pitch.x * 100.0).round() / 100.0
            ));
        }
        Ok(source)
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
        Ok(Self { picture, art, scene, bounds, grid_assumed: false, linked_image: None, notes: Vec::new() })
    }

    fn from_uvtt(mut file: Uvtt, path: &Path, options: &Options, meter: Meter) -> Result<Self, Cause> {
        let open = |image: PathBuf, meter: Meter| {
            let picture = Input::open(&image, meter).and_then(|input| Picture::open(input, options.encoding));
            match picture {
                Ok(picture) => Ok((picture, Some(image))),
                Err(cause) => refuse!("its picture {}", cause.in_file(&image)),
            }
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
        // With another grid, the walls still keep to their pixels.
        let pitch = options.grid.map_or(own_pitch, DVec2::splat);
        file.scene.regrid(own_pitch / pitch, DVec2::ZERO);
        let crossing = options.grid_offset.unwrap_or(file.crossing * own_pitch) / pitch;
        Ok(Self { linked_image, notes, ..Self::new(picture, file.scene, pitch, crossing)? })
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
