//! A map and the choices made for it. Until they are saved they are kept in the cache, so none is lost.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use farscroll_chunker::{Cutting, Options, is_recipe, read_recipe, write_recipe};

use crate::{Error, cache};

#[derive(Clone)]
pub(crate) struct Recipe {
    pub(crate) map: PathBuf,
    pub(crate) options: Options,
    /// Its own file, if it was opened from one or has been saved.
    pub(crate) file: Option<PathBuf>,
    /// Whether it has been worked on, so that how it is cut is a choice and not a default.
    pub(crate) is_chosen: bool,
}

impl Recipe {
    /// `file` is a recipe, or a map that may have been worked on before.
    pub(crate) fn for_file(file: &Path, import: Options) -> Result<Self, Error> {
        if is_recipe(file) {
            let (map, own) = read_recipe(file)?;
            return Ok(Self { map, options: import.over(own), file: Some(file.to_owned()), is_chosen: true });
        }
        let fresh = Self { map: file.to_owned(), options: import, file: None, is_chosen: false };
        Ok(match read_recipe(&fresh.place_in_cache()) {
            Ok((_, own)) => Self { options: fresh.options.over(own), is_chosen: true, ..fresh },
            Err(_) => fresh,
        })
    }

    fn place_in_cache(&self) -> PathBuf {
        let mut hasher = DefaultHasher::new();
        (self.map.canonicalize().ok(), &self.options.scene, self.options.all_scenes).hash(&mut hasher);
        cache::root().join("recipes").join(format!("{:016x}.ron", hasher.finish()))
    }

    pub(crate) fn remember(&self) {
        let path = self.place_in_cache();
        _ = std::fs::create_dir_all(path.with_file_name(""));
        if let Err(cause) = write_recipe(&path, &self.map, &self.options) {
            tracing::warn!("{cause}");
        }
    }

    /// The options that decide how the map looks. Its pack in the cache is made with these alone.
    pub(crate) fn uncut(&self) -> Options {
        Options {
            cutting: Cutting::default(),
            edits: Vec::new(),
            tags: Vec::new(),
            title: None,
            author: None,
            licence: None,
            player_safe: false,
            ..self.options.clone()
        }
    }
}
