//! Frames beside the floor, and the window beside OpenSeadragon and PixiJS.

use std::time::Duration;

use anyhow::{Result, ensure};

use crate::floor;
use crate::measure::{Bench, FARSCROLL, Run, Target, median, row};

const ROUNDS: usize = 3;
pub const BROWSER_PEERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/browser-peers.cjs");
/// The view that the browser peers open on: the top-left corner, at 0.9 of the art's size.
pub const FIRST_VIEW: [&str; 4] = ["--zoom", "90", "--centre", "10.67,6"];

pub fn run(bench: &Bench) -> Result<()> {
    for map in ["16k", "65k"] {
        let (file, pack) = (format!("{map}.jpg"), format!("{map}.fspack"));
        bench.chunk(&file, &pack)?;
        frames(bench, map, &pack)?;
        bench.dzsave(&file, map, "fs")?;
        window(bench, map, &pack)?;
    }
    let pixi = bench.run("node", &[BROWSER_PEERS, "pixi-art", &bench.map("8k.jpg")])?;
    bench.chunk("8k.jpg", "8k.fspack")?;
    let ours = bench.run(FARSCROLL, &["bench", "8k.fspack", "--json"])?.figure("frame_ms_p50");
    row(
        "Frame, median, 8k",
        "ms",
        ours,
        Some(("PixiJS", pixi.figure("offscreen_frame_ms_p50"))),
        Target::TimesFaster(2.0),
    );
    Ok(())
}

/// Flights of one scene, and the median of the floors measured between them.
fn fly(bench: &Bench, pack: &str, scene: &str) -> Result<(Vec<Run>, f64)> {
    let (mut floors, mut flights, floor) = (Vec::new(), Vec::new(), || floor::frame_ms(scene == "lit"));
    for _ in 0..ROUNDS {
        floors.push(floor()?);
        flights.push(bench.run(FARSCROLL, &["bench", pack, "--scene", scene, "--json"])?);
        floors.push(floor()?);
    }
    floors.push(floor()?);
    Ok((flights, median(floors)))
}

pub fn lit_rows(bench: &Bench, file: &str, map: &str) -> Result<()> {
    let (flights, floor) = fly(bench, file, "lit")?;
    let (of, floor) =
        (|name: &str| median(flights.iter().map(|flight| flight.figure(name))), Some(("floor", floor)));
    ensure!(of("explored_share") >= 0.8, "too little of the screen was explored");
    row(&format!("Lit frame, median, {map}"), "ms", of("frame_ms_p50"), floor, Target::AtMostTimes(1.4));
    row(&format!("Lit frame, p99, {map}"), "ms", of("frame_ms_p99"), floor, Target::AtMostTimes(2.3));
    Ok(())
}

pub fn lit(bench: &Bench) -> Result<()> {
    for map in ["16k", "65k"] {
        bench.chunk(&format!("{map}.jpg"), "lit.fspack")?;
        lit_rows(bench, "lit.fspack", map)?;
    }
    bench.chunk("8k.jpg", "lit.fspack")?;
    let pixi = bench.run("node", &[BROWSER_PEERS, "pixi-lit", &bench.map("8k.jpg")])?;
    let ours = bench
        .run(FARSCROLL, &["bench", "lit.fspack", "--scene", "lit", "--window", "--json"])?
        .figure("frame_ms_p50");
    row(
        "Lit frame in the window, 8k",
        "ms",
        ours,
        Some(("PixiJS", 1e3 / pixi.figure("window_fps"))),
        Target::TimesFaster(2.0),
    );
    Ok(())
}

fn frames(bench: &Bench, map: &str, pack: &str) -> Result<()> {
    let (flights, floor) = fly(bench, pack, "art")?;
    let floor = Some(("floor", floor));
    let of = |name: &str| median(flights.iter().map(|flight| flight.figure(name)));
    row(&format!("Frame, median, {map}"), "ms", of("frame_ms_p50"), floor, Target::AtMostTimes(1.25));
    row(&format!("Frame, p99, {map}"), "ms", of("frame_ms_p99"), floor, Target::AtMostTimes(3.0));
    row(
        &format!("Blurry while panning, {map}"),
        "%",
        100.0 * of("blurry_pan_frames") / of("pan_frames"),
        None,
        Target::AtMost(2.0),
    );
    row(
        &format!("Blurry, zooms included, {map}"),
        "%",
        100.0 * of("blurry_frames") / of("frames"),
        None,
        Target::None,
    );
    Ok(())
}

fn window(bench: &Bench, map: &str, pack: &str) -> Result<()> {
    let (mut starts, mut peers) = (Vec::new(), Vec::<Run>::new());
    for _ in 0..ROUNDS {
        starts.push(bench.open_window(&[&["view", pack], &FIRST_VIEW[..]].concat(), Duration::from_secs(3))?);
        peers.push(bench.run("node", &[BROWSER_PEERS, "openseadragon", &format!("{map}.dzi")])?);
    }
    let peer = |name: &str| median(peers.iter().map(|run| run.figure(name)));
    let beside = |value: f64| Some(("OpenSeadragon", value));
    let first = median(starts.iter().map(|start| start.0));
    row(
        &format!("Start to first sharp frame, {map}"),
        "ms",
        first,
        beside(peer("first_frame_ms")),
        Target::AtMostTimes(1.0 / 3.0),
    );
    row(
        &format!("CPU in 3 s at rest, {map}"),
        "ms",
        median(starts.iter().map(|start| start.1)),
        None,
        Target::AtMost(0.0),
    );
    let flight = bench.run(FARSCROLL, &["bench", pack, "--window", "--json"])?;
    row(
        &format!("Viewer memory, {map}"),
        "MB",
        flight.peak_mb,
        beside(peer("memory_mb")),
        Target::AtMostTimes(0.5),
    );
    row(
        &format!("Frame in the window, {map}"),
        "ms",
        flight.figure("frame_ms_p50"),
        beside(1e3 / peer("window_fps")),
        Target::TimesFaster(2.0),
    );
    Ok(())
}
