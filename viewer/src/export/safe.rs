//! A pack with nothing in it that players should not have.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::Arc;

use farscroll_chunker::Progress;
use farscroll_table::TileSource;
use farscroll_world::{
    Art, ArtId, Blocks, Chunk, Door, DoorKind, DoorState, EncodedTile, Light, LocalId, Manifest, Orientation,
    Outline, Pack, PackWriter, Placement, Segment, Thing, TileFormat, TileKey, Wall, join_walls, lattice,
};
use glam::IVec2;
use rayon::prelude::*;

use super::Trouble;
use crate::Error;

/// Tiles that are made at once, and then written in order.
const BATCH: usize = 64;

/// An art that is kept, with its new number.
struct Kept {
    id: ArtId,
    /// The parts of it that are ground. `None` for a prop's, which is kept whole.
    shown: Option<Vec<Outline>>,
}

/// In the world's coordinates. Each counts for the chunks on both of its sides.
fn secret_doors(pack: &Pack) -> Result<Vec<(Blocks, Segment)>, Error> {
    let mut found = Vec::new();
    for placement in pack.map().layer().placements() {
        let doors =
            pack.chunk(placement.chunk)?.doors.into_iter().filter(|door| door.kind == DoorKind::Secret);
        let place = placement.world_from_chunk();
        found.extend(doors.map(|door| (door.shut, door.segment().map(|end| place.transform_point2(end)))));
    }
    Ok(found)
}

/// It is built up from nothing, so that a field which chunks gain later is left out until it is named here.
fn safe_chunk(chunk: Chunk, placement: &Placement, secrets: &[(Blocks, Segment)]) -> Chunk {
    let (back, near) = (placement.world_from_chunk().inverse(), chunk.outline.bounds().grown(1.0));
    let secrets = secrets.iter().map(|&(blocks, door)| (blocks, door.map(|end| back.transform_point2(end))));
    let walls = chunk.walls.iter().map(|wall| (wall.blocks, wall.segment()));
    let joined = join_walls(
        walls.chain(secrets.filter(|(_, door)| door.bounds().touches(near))).collect(),
        &chunk.outline,
    );
    // A gap in the numbers would tell of what was left out.
    let mut ids = (0..).map(LocalId);
    let mut id = || ids.next().unwrap_or(LocalId(0));
    let lines = joined.iter().flat_map(|kind| kind.lines.iter().map(|&line| (kind.blocks, line)));
    let walls = lines
        .map(|(blocks, Segment { from, to })| Wall { id: id(), from, to, copy: false, blocks })
        .collect();
    let doors = chunk.doors.into_iter().filter(|door| door.kind != DoorKind::Secret).map(|door| Door {
        id: id(),
        state: if door.state == DoorState::Locked { DoorState::Closed } else { door.state },
        ..door
    });
    let doors = doors.collect();
    let lights = chunk
        .lights
        .into_iter()
        .filter(|light| !light.off)
        .map(|light| Light { id: id(), ..light })
        .collect();
    let extras = chunk
        .extras
        .into_iter()
        .filter(|extra| !extra.hidden && matches!(extra.thing, Thing::Prop { .. }))
        .collect();
    Chunk { ground: chunk.ground, walls, doors, lights, extras, ..Chunk::new("", chunk.outline) }
}

fn tiles_of(id: ArtId, art: &Art) -> impl Iterator<Item = TileKey> {
    (0..art.levels()).flat_map(move |level| {
        lattice(IVec2::ZERO, art.tile_grid(level).as_ivec2()).map(move |at| TileKey {
            art: id,
            level,
            x: at.x as u32,
            y: at.y as u32,
        })
    })
}

fn safe_tile(pack: &Arc<Pack>, key: TileKey, shown: Option<&[Outline]>) -> Result<EncodedTile, Error> {
    let (art, source) = (pack.map().art(key.art), TileSource::Pack(Arc::clone(pack)));
    let area = art.tile_on_grid(key).grown(1.0);
    let near = shown.map_or(vec![area.into()], |all| {
        all.iter().filter(|shape| shape.bounds().touches(area)).cloned().collect()
    });
    let bytes = farscroll_link::blanked(&source, key, &art.texels_within(key, &near))
        .map_err(farscroll_table::Refusal::new)?;
    let is_png = image::guess_format(&bytes).is_ok_and(|format| format == image::ImageFormat::Png);
    Ok(EncodedTile { format: if is_png { TileFormat::Png } else { TileFormat::Jpeg }, bytes })
}

/// Painted ground becomes plain tiles, which a browser can decode by itself.
pub(super) fn write(pack: &Arc<Pack>, out: &mut dyn Write, progress: &Progress) -> Result<(), Trouble> {
    let (manifest, secrets) = (pack.manifest(), secret_doors(pack)?);
    let (mut writer, mut arts) = (PackWriter::new(out, &manifest.title), BTreeMap::<ArtId, Kept>::new());
    *writer.manifest_mut() = Manifest {
        chunks: 0,
        arts: Vec::new(),
        has_extras: false,
        is_set: false,
        grid_assumed: false,
        format: writer.manifest_mut().format,
        ..manifest.clone()
    };
    for placement in pack.map().layer().placements() {
        let mut chunk = safe_chunk(pack.chunk(placement.chunk).map_err(Error::from)?, placement, &secrets);
        let mut keep = |art: &mut ArtId, part: Option<Outline>| -> io::Result<()> {
            if !arts.contains_key(art) {
                let id = writer.add_art(Art { painted: None, ..*pack.map().art(*art) })?;
                arts.insert(*art, Kept { id, shown: Some(Vec::new()) });
            }
            arts.entry(*art).and_modify(|kept| {
                kept.shown = kept.shown.take().zip(part).map(|(mut shown, part)| {
                    shown.push(part);
                    shown
                });
                *art = kept.id;
            });
            Ok(())
        };
        if let Some(ground) = &mut chunk.ground {
            keep(
                &mut ground.art,
                Some(chunk.outline.placed(&Placement {
                    at: ground.at,
                    orientation: Orientation::Upright,
                    ..*placement
                })),
            )?;
        }
        for extra in &mut chunk.extras {
            if let Thing::Prop { art, .. } = &mut extra.thing {
                keep(art, None)?;
            }
        }
        let chunk = writer.add_chunk(&chunk)?;
        writer.place(Placement { chunk, ..*placement });
    }
    let keys: Vec<TileKey> = arts.keys().flat_map(|&id| tiles_of(id, pack.map().art(id))).collect();
    for (done, batch) in (0..).step_by(BATCH).zip(keys.chunks(BATCH)) {
        if progress.is_cancelled() {
            return Err(Error::Cancelled.into());
        }
        progress.set_fraction(f64::from(done) / keys.len() as f64);
        let tiles = batch.par_iter().map(|&key| safe_tile(pack, key, arts[&key.art].shown.as_deref()));
        for (key, tile) in batch.iter().zip(tiles.collect::<Result<Vec<_>, _>>()?) {
            writer.add_tile(TileKey { art: arts[&key.art].id, ..*key }, &tile)?;
        }
    }
    Ok(writer.finish().map(drop)?)
}
