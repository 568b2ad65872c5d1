//! A map's walls without its art, for trying cuts on.

use std::path::Path;

use farscroll_world::{ArtId, Chunk, ChunkId, Pack, Rect};
use glam::DVec2;

use crate::assembly::Rows;
use crate::cut::{Family, cut};
use crate::source::Source;
use crate::{Cause, Cutting, Error, Options, Progress, Report, Scene, gather};

pub struct Draft {
    floors: Vec<Floor>,
}

struct Floor {
    name: String,
    scene: Scene,
    bounds: Rect,
    at: DVec2,
}

/// Each chunk has its origin's place on the map.
#[derive(Default)]
pub struct Cuts {
    pub chunks: Vec<(Chunk, DVec2)>,
    /// The places in the options' list of the edits that did nothing.
    pub idle: Vec<usize>,
}

impl Draft {
    /// `pack` was made from the same input with the same options, which found its grid.
    pub fn open(input: &Path, options: &Options, pack: &Pack) -> Result<Self, Error> {
        let options = Options { cutting: Cutting::default(), ..options.clone() };
        let maps = gather::maps(&[input.to_owned()], &options, &mut Report::default())?;
        let mut sources = Vec::new();
        for (map, entry) in maps.iter().flat_map(|map| map.floors.iter().map(move |entry| (map, entry))) {
            match Source::open(entry, &options, &std::env::temp_dir(), Progress::default().meter()) {
                Ok(source) => sources.push((entry.name.clone(), source)),
                Err(_) if map.is_one_of_many => {}
                Err(cause) => return Err(cause.in_file(input)),
            }
        }
        let mut rows = Rows::new(maps.iter().map(|map| map.floors.len()).sum());

        let floor = |(name, source): (String, Source)| {
            let bounds =
                pack.map().edge().filter(|_| source.grid_assumed && maps.len() == 1).unwrap_or(source.bounds);
            Floor { name, scene: source.scene, bounds, at: rows.make_room(bounds.max.ceil()) }
        };
        Ok(Self { floors: sources.into_iter().map(floor).collect() })
    }

    pub fn has_walls(&self) -> bool {
        self.floors.iter().any(|floor| floor.scene.all_walls().next().is_some())
    }

    pub fn cut(&self, options: &Options) -> Result<Cuts, Cause> {
        let mut cuts = Cuts { chunks: Vec::new(), idle: (0..options.edits.len()).collect() };
        for Floor { name, scene, bounds, at } in &self.floors {
            let (mut scene, first_id) = (scene.clone(), ChunkId(cuts.chunks.len() as u32));
            scene.crop(*bounds);
            options.player_safe.then(|| scene.make_player_safe(*bounds));
            let family = Family {
                art: ArtId(0),
                first_id,
                name: (self.floors.len() > 1).then_some(name),
                tags: &options.tags,
            };
            let chunks = cut(scene, *bounds, *at, options, family, &mut cuts.idle)?;
            cuts.chunks.extend(chunks.map(|(chunk, origin)| (chunk, origin + at)));
        }
        Ok(cuts)
    }
}
