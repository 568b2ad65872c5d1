//! Cutting by rooms, Universal VTT files, finding grids, and exporting.

use std::fs::{self, File};
use std::io::{BufWriter, Read, Write};

use anyhow::{Context, Result};
use farscroll_world::{DVec2, dvec2};
use serde_json::{Value, json};

use crate::measure::{Bench, FARSCROLL, Run, Target, median, row};

const ROUNDS: usize = 9;

/// Rooms of about 5 squares a side, with crooked walls and a door in most, until there are `count` walls.
fn rooms(side: f64, count: usize) -> (Vec<Value>, Vec<Value>) {
    let (mut random, across) = (fastrand::Rng::with_seed(1), (count as f64 / 7.0).sqrt().ceil() as usize + 1);
    let (step, (mut walls, mut doors)) = (side / across as f64, (Vec::new(), Vec::new()));
    let line = |ends: &[DVec2]| ends.iter().map(|end| json!({ "x": end.x, "y": end.y })).collect::<Value>();
    for (cell, way) in (0..across * across).flat_map(|cell| [(cell, DVec2::X), (cell, DVec2::Y)]) {
        let corner = dvec2((cell % across) as f64, (cell / across) as f64) * step;
        let bend = |part: u8| f64::from(u8::from(!part.is_multiple_of(5))) * 0.3;
        let points = [0, 1, 2, 3, 4, 5]
            .map(|part| corner + way * step * f64::from(part) / 5.0 + way.perp() * bend(part) * random.f64());
        for (part, ends) in points.windows(2).enumerate() {
            match part {
                2 if random.u8(..4) > 0 => doors.push(json!({ "bounds": line(ends), "closed": true })),
                2 => {}
                _ => walls.push(line(ends)),
            }
        }
        if walls.len() >= count {
            break;
        }
    }
    (walls, doors)
}

/// Writes `map.uvtt`, at 100 px to a square, and returns its megabytes.
pub fn write_uvtt(bench: &Bench, picture: &str, walls: usize) -> Result<f64> {
    let side = f64::from(image::image_dimensions(picture)?.0) / 100.0;
    let (walls, doors) = rooms(side, walls);
    let head = json!({ "resolution": { "pixels_per_grid": 100 }, "line_of_sight": walls, "portals": doors })
        .to_string();
    let (mut out, mut file) =
        (BufWriter::new(File::create(bench.work.join("map.uvtt"))?), File::open(picture)?);
    write!(out, "{},\"image\":\"", &head[..head.len() - 1])?;
    let mut part = Vec::new();
    while (&mut file).take(3 << 20).read_to_end(&mut part)? > 0 {
        out.write_all(base64_simd::STANDARD.encode_to_string(std::mem::take(&mut part)).as_bytes())?;
    }
    out.write_all(b"\"}")?;
    let file = out.into_inner()?;
    file.sync_all()?;
    Ok(file.metadata()?.len() as f64 / 1e6)
}

fn chunk(bench: &Bench, args: &[&str]) -> Result<Run> {
    _ = fs::remove_file(bench.work.join("out.fspack"));
    bench.run(FARSCROLL, &[&["chunk", "-o", "out.fspack"], args].concat())
}

fn turn_about(bench: &Bench, ours: &[&str], theirs: &[&str]) -> Result<[f64; 2]> {
    let round = |_| Ok((chunk(bench, ours)?.seconds, chunk(bench, theirs)?.seconds));
    let (ours, theirs): (Vec<f64>, Vec<f64>) = (0..ROUNDS).map(round).collect::<Result<_>>()?;
    Ok([ours, theirs].map(median))
}

/// Draws lines of random pitch, offset, width and opacity over art that has none.
fn grids(bench: &Bench) -> Result<()> {
    const TRIES: usize = 60;
    let bare = [
        "orbs-bad-maps/maps/bm_orb_tavern_4.jpg",
        "cyphersystem-foundryvtt/icons/scenes/wooden-table_dark.webp",
        "dungeon-alchemist-toolkit/assets/demo/Inn by the Lake-_02.jpg",
    ];
    let open = |name: &str| {
        anyhow::Ok(image::open(bench.corpus.join("foundry").join(name)).context(name.to_owned())?.into_rgb8())
    };
    let (arts, mut random, mut errors) =
        (bare.into_iter().map(open).collect::<Result<Vec<_>>>()?, fastrand::Rng::with_seed(7), Vec::new());
    for art in arts.iter().cycle().take(TRIES) {
        let (pitch, width, opacity) =
            (25.0 + 150.0 * random.f64(), 1.0 + 2.0 * random.f64(), 0.1 + 0.4 * random.f64().powi(2));
        let (offset, ink, mut art) =
            (dvec2(random.f64(), random.f64()) * pitch, if random.bool() { 0.0 } else { 255.0 }, art.clone());
        for (x, y, pixel) in art.enumerate_pixels_mut() {
            let off = ((dvec2(x.into(), y.into()) + offset) % pitch - pitch / 2.0).abs().min_element();
            let share = (width / 2.0 + 0.5 - off).clamp(0.0, 1.0) * opacity;
            pixel.0 = pixel.0.map(|level| (f64::from(level) * (1.0 - share) + ink * share).round() as u8);
        }
        art.write_with_encoder(image::codecs::jpeg::JpegEncoder::new_with_quality(
            BufWriter::new(File::create(bench.work.join("lined.jpg"))?),
            85,
        ))?;
        let run = chunk(bench, &["lined.jpg", "--json"])?;
        errors.extend(
            run.stderr
                .contains("found a grid")
                .then(|| 100.0 * (run.figure("px_per_square") / pitch - 1.0).abs()),
        );
    }
    row(&format!("Drawn grids not found, of {TRIES}"), "", (TRIES - errors.len()) as f64, None, Target::None);
    row(
        "Error in the pitch of those found, at worst",
        "%",
        errors.iter().copied().fold(0.0, f64::max),
        None,
        Target::AtMost(0.1),
    );
    Ok(())
}

pub fn run(bench: &Bench) -> Result<()> {
    for (map, walls) in [("8k.jpg", 2_000), ("8k.png", 2_000), ("16k.jpg", 20_000)] {
        write_uvtt(bench, &bench.map(map), walls)?;
        let [rooms, grid] = turn_about(bench, &["map.uvtt", "--by", "rooms"], &["map.uvtt"])?;
        let target = if walls == 2_000 { Target::AtMostTimes(1.25) } else { Target::None };
        row(&format!("Cutting {walls} walls on {map} by rooms"), "s", rooms, Some(("by grid", grid)), target);
    }
    for map in ["8k.jpg", "8k.png", "8k.webp", "16k.jpg"] {
        write_uvtt(bench, &bench.map(map), 2_000)?;
        let [uvtt, bare] = turn_about(bench, &["map.uvtt"], &[&bench.map(map), "--grid", "100"])?;
        row(
            &format!("Slicing {map} in a Universal VTT file"),
            "s",
            uvtt,
            Some(("bare", bare)),
            Target::AtMostTimes(1.3),
        );
    }
    let [found, told] =
        turn_about(bench, &[&bench.map("16k.jpg")], &[&bench.map("16k.jpg"), "--grid", "100"])?;
    row("Slicing 16k.jpg and looking for its grid", "s", found, Some(("with --grid", told)), Target::None);
    for out in ["out.uvtt", "out.png"] {
        let run = bench.run(FARSCROLL, &["export", "out.fspack", "-o", out])?;
        row(&format!("Exporting 16k.jpg's pack as {out}"), "s", run.seconds, None, Target::None);
        row(&format!("Memory to export it as {out}"), "MB", run.peak_mb, None, Target::None);
    }
    let megabytes = write_uvtt(bench, &bench.map("65k.jpg"), 2_000)?;
    row(
        &format!("Memory to slice a Universal VTT file of {megabytes:.0} MB"),
        "MB",
        chunk(bench, &["map.uvtt"])?.peak_mb,
        None,
        Target::AtMost(400.0),
    );
    grids(bench)
}
