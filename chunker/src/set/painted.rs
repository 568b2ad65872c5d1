//! A tile that is written as painted cells.

use std::collections::BTreeMap;

use farscroll_world::{Cell, Cells, Chunk, Rect, Segment, Terrain, Wall, parse_ron};
use glam::DVec2;
use serde::Deserialize;

use super::notes::read_ron;
use super::{Entry, exits, finish};
use crate::Cause;
use crate::exits::open_stretches;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    tags: Vec<String>,
    weight: Option<f64>,
    turns: Option<bool>,
    mirrors: Option<bool>,
    floor: Option<Terrain>,
    rock: Option<Terrain>,
    #[serde(default)]
    legend: BTreeMap<char, Cell>,
    rows: Vec<String>,
}

/// Its chunk, with no art yet. With no `text`, the entry's file is read.
pub(crate) fn paint(entry: &Entry, text: Option<&[u8]>) -> Result<Chunk, Cause> {
    let file =
        text.map_or_else(|| read_ron(&entry.path), |text| Ok(parse_ron(text)?)).map_err(
            |cause| match cause {
                Cause::Read(_) => cause,
                _ => Cause::Refused(format!(
                    "{cause}. It was read as a tile of painted cells; notes on pictures go in tiles.ron"
                )),
            },
        );
    let File { tags, weight, turns, mirrors, floor, rock, legend, rows } = file?;
    let cells =
        Cells { floor: floor.unwrap_or_default(), rock: rock.unwrap_or(Terrain::Masonry), legend, rows };
    cells.check()?;
    let (bounds, is_floor) = (Rect::new(DVec2::ZERO, cells.size().as_dvec2()), cells.floor_squares());
    let mut chunk = cells.furnish(&entry.name);
    let open = bounds
        .sides()
        .into_iter()
        .flat_map(|side| open_stretches(side, chunk.walls.iter().map(Wall::segment)));
    let on_floor = |gap: &Segment| is_floor.get(gap.middle().as_ivec2().min(is_floor.size() - 1));
    chunk.exits = exits(open.filter(on_floor));
    (chunk.tags, chunk.weight) = (tags, weight.unwrap_or(chunk.weight));
    (chunk.turns, chunk.mirrors) = (turns.unwrap_or(true), mirrors.unwrap_or(true));
    finish(&mut chunk, entry, None)?;
    Ok(chunk)
}
