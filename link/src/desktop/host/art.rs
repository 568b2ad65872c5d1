//! Tiles as a seat may have them, and the files that have been named to each person.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Weak};

use farscroll_table::{Greeting, SeatId, TileOrder, TileSource};
use farscroll_world::{Memo, TileKey};
use parking_lot::Mutex;

use crate::SharedHall;
use crate::ask::{Ask, Name};
use crate::blank::{Failure, blanked};
use crate::limits;

type File = Arc<[u8]>;
type Made = (Name, File, Weak<dyn Send + Sync>);

pub(super) struct Studio {
    hall: SharedHall,
    /// By source, tile and what is kept of it. Holding the source weakly keeps its address from being used again.
    made: Mutex<Memo<(usize, TileKey, u64), Made>>,
    /// By person and name. Nobody can learn from a name whether someone else has been sent that file.
    named: Mutex<Memo<(u64, Name), File>>,
}

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Studio {
    pub(super) fn new(hall: SharedHall) -> Self {
        let budget = limits::READY_TILE_BYTES / 2;
        Self { hall, made: Mutex::new(Memo::new(budget)), named: Mutex::new(Memo::new(budget)) }
    }

    /// `None` if a group changed there meanwhile: half of an edit could show what its whole does not.
    fn tile(&self, TileOrder { source, key, known }: TileOrder) -> Result<Option<(Name, File)>, Failure> {
        let kept = source.art(key.art).texels_within(key, &known);
        let (holder, coat): (Arc<dyn Send + Sync>, u32) = match &source {
            TileSource::Pack(pack) => (pack.clone(), 0),
            TileSource::Group(built, coat) => (built.clone(), *coat),
        };
        let recipe = (Arc::as_ptr(&holder).addr(), key, hash_of((&kept, coat)));
        if let Ok((name, file, _)) = self.made.lock().get(recipe, || Err(())) {
            return Ok(Some((name, file)));
        }
        let file: File = blanked(&source, key, &kept)?.into();
        if matches!(source, TileSource::Group(built, _) if built.last_change(built.tile_area(key)) != coat) {
            return Ok(None);
        }
        let made = (Name::of(&file), Arc::clone(&file), Arc::downgrade(&holder));
        self.made
            .lock()
            .get(recipe, || Ok((made, file.len() + 128)))
            .map(|(name, file, _)| Some((name, file)))
    }

    /// The body of the answer, or `None` if it cannot be had. A connection that is only for art has no
    /// `seat` of its own. This may take some milliseconds.
    pub(super) fn answer(&self, greeting: &Greeting, seat: Option<SeatId>, ask: Ask) -> Option<File> {
        let (hall, person) = (self.hall.lock(), hash_of(&greeting.secret));
        let seat = hall.seat_of(greeting).map(|newest| seat.unwrap_or(newest))?;
        let (name, file) = match ask {
            Ask::Fetch(name) => return self.named.lock().get((person, name), || Err(())).ok(),
            Ask::Picture(id) => {
                let file = hall.picture(seat, id)?;
                drop(hall);
                (Name::of(&file), file.into())
            }
            Ask::Tile(key) => {
                let order = hall.tile(seat, key)?;
                drop(hall);
                self.tile(order).map_err(|cause| tracing::warn!("{cause}")).ok()??
            }
        };
        let bytes = file.len() + 128;
        self.named.lock().get((person, name), || Ok::<_, ()>((file, bytes))).ok()?;
        Some(name.to_string().into_bytes().into())
    }
}
