//! The built-in map, as a pack in memory.

use std::path::Path;

use farscroll_assets::{PX_PER_SQUARE, Plan, TITLE, paint};
use farscroll_chunker::{Encoding, Options, Scene, chunk_painted};
use farscroll_world::{Door, Light, LocalId, Pack, Segment};

use crate::Error;

pub fn builtin() -> Result<Pack, Error> {
    let bytes = bytes()?;
    let length = bytes.len() as u64;
    Ok(Pack::from_reader(TITLE.to_owned(), bytes, length)?)
}

pub(crate) fn bytes() -> Result<Vec<u8>, Error> {
    let (plan, id) = (Plan::default(), LocalId(0));
    let scene = Scene {
        walls: plan.walls().map(|[from, to]| Segment { from, to }).collect(),
        doors: plan
            .doors()
            .map(|[from, to]| Door { id, from, to, kind: Default::default(), state: Default::default() })
            .collect(),
        lights: plan
            .lights()
            .map(|at| Light { colour: [255, 190, 120], ..Light::new(at, 2.0, 4.0) })
            .collect(),
        lighting: farscroll_world::Lighting { baked: true, ..Default::default() },
    };
    let options =
        Options { tags: vec!["dungeon".to_owned()], encoding: Encoding::Lossy(92), ..Options::default() };
    chunk_painted(TITLE, paint(&plan), PX_PER_SQUARE.into(), scene, &options)
        .map_err(|cause| Error::in_file(Path::new(TITLE), cause))
}
