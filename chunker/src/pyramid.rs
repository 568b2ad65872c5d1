//! Slices a picture into the tiles of all its levels, in one pass from top to bottom.
//!
//! Each tile is encoded and halved by one task, while it is in cache. A level holds back one row of
//! halves until the next arrives; the two then make a row of the level above.

use std::io::{self, Write};

use farscroll_world::{Art, ArtId, EncodedTile, PackWriter, TILE_SIDE, TileKey};
use glam::uvec2;
use rayon::prelude::*;

use crate::decode::Picture;
use crate::encode::encode;
use crate::grid::Steps;
use crate::progress::Meter;
use crate::raster::Raster;
use crate::strip::Strip;
use crate::{Cause, Encoding};

struct Pyramid<'a, W> {
    pack: &'a mut PackWriter<W>,
    id: ArtId,
    art: &'a Art,
    encoding: Encoding,
    /// For each level, the halves of its last even row.
    held: Vec<Vec<Raster>>,
    /// Half of the top level, once that is made.
    thumbnail: Option<Raster>,
    /// The last strip's tiles. Writing is one thread's work, so it waits until another is decoding.
    unwritten: Vec<(TileKey, EncodedTile)>,
}

/// Returns the art's id, and all of it in a few pixels. `steps` is shown every strip.
pub(crate) fn slice<W: Write + Send>(
    picture: &mut Picture,
    art: &Art,
    encoding: Encoding,
    pack: &mut PackWriter<W>,
    mut steps: Option<&mut Steps>,
    mut meter: Meter,
) -> Result<(ArtId, Option<Raster>), Cause> {
    let id = pack.add_art(*art).map_err(Cause::Write)?;
    let held = (1..art.levels()).map(|_| Vec::new()).collect();
    let mut pyramid = Pyramid { pack, id, art, encoding, held, thumbnail: None, unwritten: Vec::new() };
    let rows = art.tile_grid(0).y;
    let (mut ready, mut next) = (Strip::new(picture.samples), Strip::new(picture.samples));
    let mut fill = picture.decoder.strips();
    let mut decode = |row: u32, strip: &mut Strip| {
        if row == rows {
            return Ok(());
        }
        strip.resize(uvec2(art.size.x, (art.size.y - row * TILE_SIDE).min(TILE_SIDE)));
        fill(strip)
    };
    // Inside the pool the decoder stays on one thread, and joins in the encoding when it is ahead.
    rayon::scope(|_| {
        decode(0, &mut ready)?;
        for row in 0..rows {
            let (decoded, sliced) = rayon::join(
                || decode(row + 1, &mut next),
                || {
                    steps.iter_mut().for_each(|steps| steps.add(&ready));
                    pyramid.add_strip(row, &ready)
                },
            );
            decoded?;
            sliced.map_err(Cause::Write)?;
            meter.reach((row + 1).into(), rows.into())?;
            std::mem::swap(&mut ready, &mut next);
        }
        pyramid.write().map_err(Cause::Write)?;
        Ok((id, pyramid.thumbnail))
    })
}

impl<W: Write> Pyramid<'_, W> {
    fn write(&mut self) -> io::Result<()> {
        self.unwritten.drain(..).try_for_each(|(key, file)| self.pack.add_tile(key, &file))
    }

    fn add_strip(&mut self, mut row: u32, strip: &Strip) -> io::Result<()> {
        self.write()?;
        let mut halves = self.add_row(0, row, |column| strip.tile(column))?;
        for level in 1..self.art.levels() {
            let held = &mut self.held[level as usize - 1];
            if row.is_multiple_of(2) && row + 1 < self.art.tile_grid(level - 1).y {
                *held = halves;
                return Ok(());
            }
            let below = [std::mem::take(held), halves];
            row /= 2;
            halves = self.add_row(level, row, |column| {
                let pairs = below.iter().filter_map(|halves| halves.chunks(2).nth(column as usize));
                Raster::joined(&pairs.collect::<Vec<_>>())
            })?;
        }
        self.thumbnail = halves.pop();
        Ok(())
    }

    /// Encodes a row of tiles, and returns their halves.
    fn add_row(
        &mut self,
        level: u32,
        y: u32,
        tile: impl Fn(u32) -> Raster + Sync,
    ) -> io::Result<Vec<Raster>> {
        let encoding = self.encoding;
        let columns = (0..self.art.tile_grid(level).x).into_par_iter().with_max_len(1);
        let made = columns.map(&tile).map(|raster| Ok((encode(&raster, encoding)?, raster.halved())));
        let (files, halves): (Vec<EncodedTile>, Vec<Raster>) = made.collect::<io::Result<_>>()?;
        self.unwritten.extend((0..).map(|x| TileKey { art: self.id, level, x, y }).zip(files));
        Ok(halves)
    }
}
