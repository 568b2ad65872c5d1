//! Tiles as a seat may have them, and the files that have been named to each person.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Cursor;
use std::sync::{Arc, Weak};

use farscroll_table::{Greeting, SeatId, TileOrder, TileSource};
use farscroll_world::{GUTTER, Memo, Spans, TileKey};
use image::ImageFormat;
use libjpeg_turbo_rs::{PixelFormat, Subsampling};
use parking_lot::Mutex;

use super::SharedHall;
use crate::ask::{Ask, Name};
use crate::limits;

/// A blanked tile is encoded for the second time, so it is given more than a pack's.
const QUALITY: u8 = 88;

type File = Arc<[u8]>;
type Made = (Name, File, Weak<dyn Send + Sync>);
type Failure = Box<dyn std::error::Error>;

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

/// A tile's file with all but some texels blank.
fn blanked(source: &TileSource, key: TileKey, kept: &Spans) -> Result<Vec<u8>, Failure> {
    let size = source.art(key.art).tile_size(key);
    let stored = if let TileSource::Pack(pack) = source { pack.tile_file(key)? } else { None };
    let copy = |from: &[[u8; 4]], stride: usize| {
        let mut to = vec![[0; 4]; size.element_product() as usize];
        for row in kept.rows() {
            for [start, end] in kept.row(row).iter().map(|run| run.map(|x| x as usize)) {
                to[row as usize * size.x as usize..][start..end]
                    .copy_from_slice(&from[row as usize * stride..][start..end]);
            }
        }
        to.into_flattened()
    };
    match stored {
        Some(file) if kept.count() == i64::from(size.element_product()) => Ok(file),
        Some(file) if image::guess_format(&file)? != ImageFormat::Jpeg => {
            let (whole, mut png) = (image::load_from_memory(&file)?.into_rgba8(), Cursor::new(Vec::new()));
            if whole.dimensions() != size.into() {
                return Err(format!("{key} is not of the size that it should be").into());
            }
            let texels = copy(whole.as_chunks().0, size.x as usize);
            image::write_buffer_with_format(
                &mut png,
                &texels,
                size.x,
                size.y,
                image::ColorType::Rgba8,
                ImageFormat::Png,
            )?;
            Ok(png.into_inner())
        }
        _ => {
            let whole = match source {
                TileSource::Pack(pack) => pack.tile(key)?,
                TileSource::Group(built, _) => built.tile(key)?,
            };
            let stride = (size.x + 2 * GUTTER) as usize;
            let texels = copy(&whole.texels[(stride + 1) * GUTTER as usize..], stride);
            let [width, height] = size.to_array().map(|side| side as usize);
            Ok(libjpeg_turbo_rs::compress(
                &texels,
                width,
                height,
                PixelFormat::Rgba,
                QUALITY,
                Subsampling::S420,
            )?)
        }
    }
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
