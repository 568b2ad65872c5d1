//! A world of a million placements beside a small one of the same chunks.

use std::fs::File;
use std::io::{BufWriter, Read};
use std::time::Duration;

use anyhow::Result;
use farscroll_world::{
    ArtId, ChunkId, DVec2, EncodedTile, Orientation, Pack, PackWriter, Placement, TileFormat, TileKey, dvec2,
};

use crate::measure::{Bench, FARSCROLL, Run, Target, median, row};
use crate::viewing::FIRST_VIEW;

const ROUNDS: usize = 3;

pub fn run(bench: &Bench) -> Result<()> {
    write_world(bench, "small.fspack", 50, 8)?;
    write_world(bench, "large.fspack", 1000, 8)?;
    let fly = |pack: &str| bench.run(FARSCROLL, &["bench", pack, "--json"]);
    let (large, small): (Vec<Run>, Vec<Run>) =
        (0..ROUNDS).map(|_| Ok((fly("large.fspack")?, fly("small.fspack")?))).collect::<Result<_>>()?;
    let open = |_| {
        Ok(bench.open_window(&[&["view", "large.fspack"], &FIRST_VIEW[..]].concat(), Duration::ZERO)?.0 / 1e3)
    };
    let start = median((0..ROUNDS).map(open).collect::<Result<Vec<f64>>>()?);
    row("Start to first sharp frame, 1,000,000 placements", "s", start, None, Target::AtMost(1.0));
    for (what, name) in [("median", "frame_ms_p50"), ("p99", "frame_ms_p99")] {
        let [large, small] = [&large, &small].map(|runs| median(runs.iter().map(|run| run.figure(name))));
        row(
            &format!("Frame, {what}, 1,000,000 placements"),
            "ms",
            large,
            Some(("2,500 placements", small)),
            Target::AtMostTimes(1.1),
        );
    }
    let in_window = bench.run(FARSCROLL, &["bench", "large.fspack", "--window", "--json"])?;
    row("Viewer memory, 1,000,000 placements", "MB", in_window.peak_mb, None, Target::AtMost(310.0));
    // With chunks this small, the route's widest leg is at the limit of 10,000 placements in view.
    write_world(bench, "tiny.fspack", 1000, 1)?;
    row(
        "Frame, p99, zoomed out to 10,000 placements",
        "ms",
        fly("tiny.fspack")?.figure("frame_ms_p99"),
        None,
        Target::None,
    );
    Ok(())
}

/// Lays chunks of 8k.jpg `side` by `side`, chosen and oriented at random.
pub fn write_world(bench: &Bench, name: &str, side: u32, chunk_side: u32) -> Result<()> {
    bench.run(
        FARSCROLL,
        &[
            "chunk",
            &bench.map("8k.jpg"),
            "-o",
            "set.fspack",
            "--grid",
            "128",
            "--size",
            &chunk_side.to_string(),
        ],
    )?;
    let set = Pack::open(&bench.work.join("set.fspack"))?;
    let mut files = zip::ZipArchive::new(File::open(bench.work.join("set.fspack"))?)?;
    let mut world = PackWriter::new(BufWriter::new(File::create(bench.work.join(name))?), name);
    let art = set.map().art(ArtId(0));
    let id = world.add_art(*art)?;
    for level in 0..art.levels() {
        let grid = art.tile_grid(level);
        for key in
            (0..grid.element_product()).map(|n| TileKey { art: id, level, x: n % grid.x, y: n / grid.x })
        {
            let format = if files.index_for_name(&TileFormat::Png.path(key)).is_some() {
                TileFormat::Png
            } else {
                TileFormat::Jpeg
            };
            let mut bytes = Vec::new();
            files.by_name(&format.path(key))?.read_to_end(&mut bytes)?;
            world.add_tile(key, &EncodedTile { format, bytes })?;
        }
    }
    for chunk in 0..set.manifest().chunks {
        world.add_chunk(&set.chunk(ChunkId(chunk))?)?;
    }
    let mut random = fastrand::Rng::with_seed(7);
    for n in 0..side * side {
        let orientation = Orientation::ALL[random.usize(..8)];
        let middle = (dvec2(f64::from(n % side), f64::from(n / side)) + 0.5) * f64::from(chunk_side);
        let at = middle - orientation.matrix() * DVec2::splat(f64::from(chunk_side) / 2.0);
        world.place(Placement { chunk: ChunkId(random.u32(..set.manifest().chunks)), at, orientation });
    }
    world.finish()?.into_inner()?;
    Ok(())
}
