//! The built-in geomorphs, and the labyrinth that the window opens on.

use std::sync::{Arc, OnceLock};

use farscroll_assets::{TITLE, tiles};
use farscroll_table::{Table, point_text};
use farscroll_world::Pack;

use crate::{Error, IMPORTER};

/// The owner of the token that it starts with.
pub(crate) const PLAYER: &str = "Player";

pub(crate) fn bytes() -> Result<Vec<u8>, Error> {
    Ok(farscroll_chunker::chunk_cells(TITLE, &tiles())?)
}

pub fn builtin() -> Result<Arc<Pack>, Error> {
    static PACK: OnceLock<Arc<Pack>> = OnceLock::new();
    if let Some(pack) = PACK.get() {
        return Ok(Arc::clone(pack));
    }
    let bytes = bytes()?;
    let length = bytes.len() as u64;
    let pack = Pack::from_reader(TITLE.to_owned(), bytes, length)?;
    Ok(Arc::clone(PACK.get_or_init(|| pack.into())))
}

/// A game with no file, in which a torch-bearer stands at the entrance. With no `seed` it is new each time.
pub fn builtin_labyrinth(seed: Option<u64>) -> Result<Table, Error> {
    let mut table = Table::unsaved(builtin()?, IMPORTER)?;
    let seed = seed.map(|seed| format!(" --seed {seed}")).unwrap_or_default();
    table.set_up(&[format!("maze add Labyrinth{seed}"), format!("player add {PLAYER}")])?;
    let start = point_text(table.entrance(table.game().gm_map())?.unwrap_or_default());
    table.set_up(&[
        format!("token add Wanderer {start} --owner {PLAYER} --light torch"),
        "token use Wanderer".to_owned(),
    ])?;
    Ok(table)
}
