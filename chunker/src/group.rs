//! A group that was built in the editor, as a pack.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use farscroll_world::{
    Area, ArtId, Built, Extra, Fixture, Lighting, Orientation, PAINTED_PX_PER_SQUARE, Placeable, Scale,
    Segment, Square, TILE_SIDE, Thing, TileKey,
};
use glam::{DVec2, IVec2};
use rayon::prelude::*;

use crate::assembly::Assembly;
use crate::decode::{Decoder, Fill, Picture};
use crate::exits::open_stretches;
use crate::job::replaceable;
use crate::output::Output;
use crate::set::{Entry, LONGEST_SIDE};
use crate::source::Source;
use crate::strip::Samples;
use crate::{Cause, Cutting, Error, Options, Pattern, Progress, Scene};

/// A group, and the level of its art that is wanted.
struct Painter(Arc<Built>, u32);

impl Decoder for Painter {
    fn strips(&mut self) -> Fill<'_> {
        let (Self(built, level), mut rows) = (&*self, 0..);
        Box::new(move |strip| {
            let (y, columns, plane) =
                (rows.next().unwrap_or(0), strip.size.x.div_ceil(TILE_SIDE), &mut strip.planes[0]);
            let tiles = (0..columns)
                .into_par_iter()
                .map(|x| built.picture(TileKey { art: ArtId(0), level: *level, x, y }));
            let tiles =
                tiles.collect::<Result<Vec<_>, _>>().map_err(|cause| Cause::Refused(cause.to_string()))?;
            for (tile, left) in tiles.iter().zip((0..).step_by(4 * TILE_SIDE as usize)) {
                for (row, part) in
                    plane.samples.chunks_mut(plane.width).zip(tile.chunks(4 * tile.width() as usize))
                {
                    row[left..][..part.len()].copy_from_slice(part);
                }
            }
            Ok(())
        })
    }
}

/// Those that were placed, or else wherever painted floor meets the edge. `None` leaves them to the walls, as for
/// any imported tile.
fn exits(built: &Built, things: &[Placeable], scene: &Scene) -> Option<Pattern> {
    let canvas = built.canvas();
    let placed =
        things.iter().filter_map(|thing| if let &Placeable::Exit(line) = thing { Some(line) } else { None });
    let mut lines: Vec<Segment> = placed.filter(|&line| canvas.side_along(line).is_some()).collect();
    let squares = built.squares(canvas);
    let square = |at: DVec2| squares[canvas.index(at.floor().as_ivec2().clamp(canvas.min, canvas.end - 1))];
    if lines.is_empty() {
        let walls = || scene.all_walls().filter(|(_, blocks)| blocks.movement).map(|(wall, _)| wall);
        lines.extend(canvas.rect().sides().into_iter().flat_map(|side| open_stretches(side, walls())));
        let is_art = |square: Square| square.art != 0 && square.terrain() == Default::default();
        lines.iter().all(|line| !is_art(square(line.middle()))).then_some(())?;
        lines
            .retain(|line| square(line.middle()).has_ground() && !square(line.middle()).terrain().is_solid());
    }
    let exits = lines.into_iter().filter_map(|line| {
        let (side, along) = (canvas.side_along(line)?, line.map(|end| end - canvas.min.as_dvec2()).bounds());
        let [from, to] = [along.min, along.max].map(|end| end[side % 2].round() as u32);
        (to > from).then_some((Some(side), from + 1, to))
    });
    Some(Pattern(exits.collect()))
}

/// Writes all that a group shows, with its art halved `level` times. With [`Cutting::File`] it is a geomorph.
pub fn chunk_group(
    built: Arc<Built>,
    level: u32,
    (ambient, scale): ([u8; 3], Option<Scale>),
    output: &Path,
    options: &Options,
) -> Result<(), Error> {
    let write = || {
        let (canvas, title): (Area, _) = (built.canvas(), options.title.clone().unwrap_or_default());
        let (mut scene, area) =
            (Scene { lighting: Lighting { ambient, ..built.lighting() }, ..Scene::default() }, canvas.rect());
        for fixture in [false, true].into_iter().flat_map(|of_lights| built.fixtures(area, of_lights)) {
            match fixture {
                Fixture::Wall(wall) => scene.add_wall(wall.segment(), wall.blocks),
                Fixture::Door(door) => scene.doors.push(door),
                Fixture::Light(light) => scene.lights.push(light),
            }
        }
        let things: Vec<Placeable> = built.placeables(area).into_iter().map(|(.., thing)| thing).collect();
        scene.extras.extend(things.iter().filter_map(|thing| match thing.clone() {
            Placeable::Note { at, text } => Some(Extra { at, hidden: true, thing: Thing::Note { text } }),
            _ => None,
        }));
        let mut entry = Entry::named(PathBuf::new(), title.clone());
        if options.cutting == Cutting::File {
            let IVec2 { x, y } = canvas.size();
            if f64::from(x.max(y)) > LONGEST_SIDE {
                return Err(Cause::Refused(format!(
                    "a geomorph may be {LONGEST_SIDE} squares a side, and this is {x}x{y}"
                )));
            }
            entry = entry.with_exits(exits(&built, &things, &scene))?;
        }
        scene.regrid(DVec2::ONE, -area.min);
        let (px, target) = (PAINTED_PX_PER_SQUARE >> level, replaceable(output, &[])?);
        let (size, decoder) = (canvas.size().as_uvec2() * px, Box::new(Painter(Arc::clone(&built), level)));
        let picture = Picture { size, orientation: Orientation::Upright, samples: Samples::Rgba, decoder };
        let scale = scale.filter(|scale| *scale != Scale::default());
        let mut source =
            Source { scale, ..Source::new(picture, scene, DVec2::splat(px.into()), DVec2::ZERO)? };
        let mut job = Assembly::new(Output::create(&target).map_err(Cause::Write)?, &title, options, 1);
        job.add(&mut source, &entry, None, Progress::default().meter())?;
        job.pack.finish().and_then(Output::commit).map_err(Cause::Write)
    };
    write().map_err(|cause| cause.in_file(output))
}
