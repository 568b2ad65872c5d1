//! A creator's choices for one map, kept as RON so that it can be cut again when it is revised.

use std::path::{Path, PathBuf};

use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::{Cause, Cutting, Encoding, Error, OpenPortals, Options};

const MOST_BYTES: u64 = 16 << 20;

/// A change to the proposed cuts. Chunks are named by points in them, in squares, which outlast a revision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Edit {
    Merge(Vec<DVec2>),
    /// Parts each chunk that the line runs right across.
    Split(DVec2, DVec2),
    /// Makes a chunk of all that is in sight of a point, out to so many squares.
    Paint(DVec2, f64),
    Name(DVec2, String),
    /// Adds tags, and takes away those that start with a dash.
    Tag(DVec2, Vec<String>),
}

/// What is left out is as the options of `chunk` have it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Recipe {
    /// From the recipe's own folder, as `image` is.
    map: PathBuf,
    #[serde(skip_serializing_if = "Option::is_none")]
    scene: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    all_scenes: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    image: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    grid: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    grid_offset: Option<DVec2>,
    #[serde(skip_serializing_if = "Option::is_none")]
    nudge: Option<DVec2>,
    #[serde(skip_serializing_if = "is_default")]
    open_portals: OpenPortals,
    #[serde(skip_serializing_if = "is_default")]
    encoding: Encoding,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    author: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none", alias = "license")]
    licence: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    player_safe: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tags: Vec<String>,
    by: Cutting,
    edits: Vec<Edit>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Edit {
    pub(crate) fn points(&self) -> Vec<DVec2> {
        match *self {
            Self::Merge(ref points) => points.clone(),
            Self::Split(from, to) => vec![from, to],
            Self::Paint(at, _) | Self::Name(at, _) | Self::Tag(at, _) => vec![at],
        }
    }

    pub fn moved(&self, place: impl Fn(DVec2) -> DVec2) -> Self {
        match self.clone() {
            Self::Merge(points) => Self::Merge(points.into_iter().map(place).collect()),
            Self::Split(from, to) => Self::Split(place(from), place(to)),
            Self::Paint(at, range) => Self::Paint(place(at), range),
            Self::Name(at, name) => Self::Name(place(at), name),
            Self::Tag(at, tags) => Self::Tag(place(at), tags),
        }
    }
}

/// Whether a file is a recipe, and not a map or a painted tile.
pub fn is_recipe(path: &Path) -> bool {
    let is_ron = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("ron"));
    let names_a_map = |bytes: Vec<u8>| {
        memchr::memmem::find(
            &bytes.into_iter().filter(|byte| !b"\0 \t".contains(byte)).collect::<Vec<_>>(),
            b"map:",
        )
        .is_some()
    };
    is_ron
        && path.metadata().is_ok_and(|file| file.len() <= MOST_BYTES)
        && std::fs::read(path).is_ok_and(names_a_map)
}

/// The map that a recipe is for, and its choices.
pub fn read_recipe(path: &Path) -> Result<(PathBuf, Options), Error> {
    let read = || -> Result<Recipe, Cause> {
        if path.metadata()?.len() > MOST_BYTES {
            crate::error::refuse!("it is too large for a recipe; the limit is {} MB", MOST_BYTES >> 20);
        }
        Ok(farscroll_world::parse_ron(&std::fs::read(path)?)?)
    };
    let Recipe {
        map,
        scene,
        all_scenes,
        image,
        grid,
        grid_offset,
        nudge,
        open_portals,
        encoding,
        title,
        author,
        licence,
        player_safe,
        tags,
        by,
        edits,
    } = read().map_err(|cause| cause.in_file(path))?;
    let beside = |file: PathBuf| path.with_file_name("").join(file.to_string_lossy().replace('\\', "/"));
    let image = image.map(|image| if image == Path::new(crate::NO_IMAGE) { image } else { beside(image) });
    let options = Options {
        scene,
        all_scenes,
        image,
        grid,
        grid_offset,
        nudge,
        open_portals,
        encoding,
        title,
        author,
        licence,
        player_safe,
        tags,
        cutting: by,
        edits,
        ..Options::default()
    };
    Ok((beside(map), options))
}

/// It replaces only another recipe.
pub fn write_recipe(path: &Path, map: &Path, options: &Options) -> Result<(), Error> {
    if path.exists() && !is_recipe(path) {
        return Err(
            Cause::Refused("it exists and is not a recipe, so it was left alone".to_owned()).in_file(path)
        );
    }
    let Options {
        scene,
        all_scenes,
        image,
        grid,
        grid_offset,
        nudge,
        open_portals,
        encoding,
        title,
        author,
        licence,
        player_safe,
        tags,
        cutting,
        edits,
        ..
    } = options.clone();
    let from_here = |file: &Path| {
        let [file, folder] =
            [file, &path.with_file_name(".")].map(|path| std::path::absolute(path).unwrap_or_default());
        PathBuf::from(
            pathdiff::diff_paths(&file, folder)
                .unwrap_or(file)
                .to_string_lossy()
                .replace(std::path::MAIN_SEPARATOR, "/"),
        )
    };
    let image =
        image.map(|image| if image == Path::new(crate::NO_IMAGE) { image } else { from_here(&image) });
    let recipe = Recipe {
        map: from_here(map),
        scene,
        all_scenes,
        image,
        grid,
        grid_offset,
        nudge,
        open_portals,
        encoding,
        title,
        author,
        licence,
        player_safe,
        tags,
        by: cutting,
        edits,
    };
    let write = || {
        let mut file = atomic_write_file::AtomicWriteFile::open(path)?;
        std::io::Write::write_all(&mut file, farscroll_world::print_ron(&recipe, 2)?.as_bytes())?;
        file.commit()
    };
    write().map_err(|cause| Cause::Write(cause).in_file(path))
}
