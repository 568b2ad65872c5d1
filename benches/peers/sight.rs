//! Sight beside CGAL's triangular expansion, on the same walls and eyes.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use farscroll_chunker::{Options, Scene, chunk_painted};
use farscroll_world::{DVec2, Rect, Segment, dvec2, tidy};
use serde_json::Value;

use crate::measure::{Bench, FARSCROLL, Target, median, row};

const ROUNDS: usize = 9;
const EYES: usize = 4000;
const SCENES: usize = 4;

pub fn run(bench: &Bench) -> Result<()> {
    let mut scenes = Vec::new();
    find_scenes(&bench.corpus, &mut scenes)?;
    scenes.sort_by_key(|(_, walls)| std::cmp::Reverse(walls.len()));
    scenes.truncate(SCENES);
    scenes.push(("a cave".to_owned(), cave()));
    scenes.into_iter().try_for_each(|(name, walls)| compare(bench, &name, walls))
}

/// The walls of every Foundry scene in a JSON or NeDB file, in squares.
fn find_scenes(path: &Path, scenes: &mut Vec<(String, Vec<Segment>)>) -> Result<()> {
    if path.is_dir() {
        return fs::read_dir(path)?.try_for_each(|entry| find_scenes(&entry?.path(), scenes));
    }
    if path.extension().is_some_and(|extension| extension == "json" || extension == "db") {
        let bytes = fs::read(path)?;
        for scene in serde_json::Deserializer::from_slice(&bytes).into_iter::<Value>().map_while(Result::ok) {
            let grid = scene["grid"].as_f64().or(scene["grid"]["size"].as_f64()).unwrap_or(100.0);
            let wall = |wall: &Value| {
                let [a, b, c, d] = serde_json::from_value(wall["c"].clone()).ok()?;
                Some(Segment { from: dvec2(a, b) / grid, to: dvec2(c, d) / grid })
            };
            let walls = scene["walls"].as_array().into_iter().flatten().filter_map(wall).collect();
            scenes.push((scene["name"].as_str().unwrap_or_default().to_owned(), walls));
        }
    }
    Ok(())
}

/// The first 20,000 pieces of the contour of some smooth noise, each under a fifth of a square.
fn cave() -> Vec<Segment> {
    const STEP: f64 = 0.15;
    let mut random = fastrand::Rng::with_seed(3);
    let waves: Vec<(DVec2, f64)> = (0..24)
        .map(|n| (DVec2::from_angle(random.f64() * 7.0) * 0.35 * 1.12f64.powi(n), random.f64() * 7.0))
        .collect();
    let height = |at: DVec2| {
        waves.iter().map(|(wave, phase)| (wave.dot(at) + phase).sin() / wave.length()).sum::<f64>()
    };
    let piece = |index: u32| {
        let corners =
            Rect::new(dvec2(f64::from(index % 700), f64::from(index / 700)) * STEP, DVec2::splat(STEP))
                .corners();
        let crossing = |side: usize| {
            let (a, b) = (corners[side], corners[(side + 1) % 4]);
            (height(a) * height(b) < 0.0).then(|| a.lerp(b, height(a) / (height(a) - height(b))))
        };
        let ends: Vec<DVec2> = (0..4).filter_map(crossing).collect();
        ends.as_chunks().0.iter().map(|&[from, to]| Segment { from, to }).collect::<Vec<_>>()
    };
    (0..).flat_map(piece).take(20_000).collect()
}

pub fn write_pack(bench: &Bench, name: &str, scene: Scene, size: DVec2) -> Result<()> {
    let art = image::RgbImage::from_pixel(size.x as u32, size.y as u32, image::Rgb([128; 3]));
    let bytes = chunk_painted(name, art, 1.0, scene, &Options::default())
        .map_err(|cause| anyhow::anyhow!("{cause}"))?;
    Ok(fs::write(bench.work.join(name), bytes)?)
}

fn compare(bench: &Bench, name: &str, walls: Vec<Segment>) -> Result<()> {
    let (count, bounds) =
        (walls.len(), walls.iter().map(|wall| wall.bounds()).reduce(Rect::union).context("no walls")?);
    let size = bounds.size().ceil() + 3.0;
    let corners = Rect::new(DVec2::ZERO, size).corners();
    let border = (0..4).map(|side| Segment { from: corners[side], to: corners[(side + 1) % 4] });
    let mut walls: Vec<Segment> =
        walls.iter().map(|wall| wall.map(|end| tidy(end - bounds.min.floor() + 1.0))).chain(border).collect();
    let (mut random, mut wall_text, mut eye_text) =
        (fastrand::Rng::with_seed(5), String::new(), String::new());
    walls.iter().try_for_each(|Segment { from, to }| {
        writeln!(wall_text, "{} {} {} {}", from.x, from.y, to.x, to.y)
    })?;
    (0..EYES)
        .map(|_| tidy(dvec2(random.f64(), random.f64()) * size))
        .try_for_each(|eye| writeln!(eye_text, "{} {}", eye.x, eye.y))?;
    fs::write(bench.work.join("walls.txt"), wall_text)?;
    fs::write(bench.work.join("eyes.txt"), eye_text)?;
    write_pack(bench, "alone.fspack", Scene { walls: walls.clone(), ..Scene::default() }, size)?;
    // They start at the scene's very border, one to a square.
    let elsewhere = (0..1_000_000).map(|n| dvec2(size.x + f64::from(n % 1000), f64::from(n / 1000)) + 0.1);
    walls.extend(elsewhere.map(|from| Segment { from, to: from + dvec2(random.f64(), random.f64()) * 0.8 }));
    write_pack(bench, "world.fspack", Scene { walls, ..Scene::default() }, dvec2(size.x + 1000.0, 1000.0))?;

    let ours = |pack: &str| bench.run(FARSCROLL, &["sight", pack, "--eyes", "eyes.txt", "--json"]);
    let (mut alone, mut world, mut theirs, mut worst) = (Vec::new(), Vec::new(), Vec::new(), 0.0f64);
    for _ in 0..ROUNDS {
        let (run, peer) =
            (ours("alone.fspack")?, bench.run(&bench.map("cgal-sight"), &["walls.txt", "eyes.txt"])?);
        let areas =
            serde_json::from_slice::<Value>(&run.stdout)?["areas"].as_array().cloned().unwrap_or_default();
        let exact: Vec<f64> =
            String::from_utf8_lossy(&peer.stdout).lines().map(str::parse).collect::<Result<_, _>>()?;
        ensure!(areas.len() == EYES && exact.len() == EYES, "an eye was lost");
        let error = |(ours, exact): (&Value, &f64)| {
            ours.as_f64().map_or(f64::INFINITY, |ours| (ours - exact).abs() / exact.max(1.0))
        };
        worst = areas.iter().zip(&exact).map(error).fold(worst, f64::max);
        theirs.push(
            serde_json::from_str::<Value>(peer.stderr.lines().next().unwrap_or_default())?["query_us"]
                .as_f64()
                .context("no time")?,
        );
        alone.push(run.figure("query_us"));
        world.push(ours("world.fspack")?.figure("query_us"));
    }
    let (what, alone) = (format!("Sight, {name}, {count} walls"), median(alone));
    row(&what, "us", alone, Some(("CGAL", median(theirs))), Target::TimesFaster(2.0));
    row(
        "The same, with 1,000,000 walls elsewhere",
        "us",
        median(world),
        Some(("without", alone)),
        Target::AtMostTimes(1.1),
    );
    row("Its worst difference in area from CGAL", "ppm", worst * 1e6, None, Target::None);
    Ok(())
}
