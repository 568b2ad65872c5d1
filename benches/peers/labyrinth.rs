//! Making a labyrinth, a lit walk through one, and a very long one.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use farscroll_table::{Person, Table, point_text};
use farscroll_viewer::{IMPORTER, builtin, wander};
use farscroll_world::{DVec2, Labyrinth, Maze, Rect, Shelf};
use serde_json::json;

use crate::measure::{Bench, FARSCROLL, Target, median, row};
use crate::viewing::lit_rows;

/// Makes this program the walker, so that its memory is the walk's alone.
pub const WALK: &str = "walk-alone";
const TILES: [usize; 2] = [10_000, 100_000];
const ROUNDS: usize = 7;

pub fn run(bench: &Bench) -> Result<()> {
    generating()?;
    let starts = (0..ROUNDS).map(|_| Ok(bench.open_window(&[], Duration::ZERO)?.0));
    row(
        "Bare `farscroll`, to its first sharp frame",
        "ms",
        median(starts.collect::<Result<Vec<_>>>()?),
        None,
        Target::None,
    );
    for (kind, flag) in [("fixed", None), ("shifting", Some("--shifting"))] {
        let game = format!("{kind}.fsgame");
        bench.run(FARSCROLL, &[&["maze", "-o", &game, "--seed", "2027"], flag.as_slice()].concat())?;
        lit_rows(bench, &game, &format!("{kind} labyrinth"))?;
    }
    Ok(())
}

pub fn long_walks(bench: &Bench) -> Result<()> {
    for (kind, flag) in [("fixed", None), ("shifting", Some("--shifting"))] {
        let game = format!("long-{kind}.fsgame");
        bench.run(FARSCROLL, &[&["maze", "-o", &game, "--seed", "2027"], flag.as_slice()].concat())?;
        let walk = bench.run(&std::env::current_exe()?.to_string_lossy(), &[WALK, &game])?;
        let flat = Target::AtMostTimes(1.1);
        for (what, name, target) in
            [("Memory", "memory", flat), ("The file", "file", flag.map_or(Target::None, |_| flat))]
        {
            let [early, late] = TILES.map(|tiles| walk.figure(&format!("{name} {tiles}")));
            row(
                &format!("{what} after 100,000 tiles, {kind}"),
                "MB",
                late,
                Some(("after 10,000", early)),
                target,
            );
        }
        row(
            &format!("That walk, for each tile, {kind}"),
            "ms",
            walk.seconds * 1e3 / TILES[1] as f64,
            None,
            Target::None,
        );
    }
    Ok(())
}

fn generating() -> Result<()> {
    let shelf: Shelf = [builtin()?].into_iter().collect();
    let time = |seed: u64| -> Result<f64> {
        let labyrinth = Labyrinth::new(shelf.clone(), Maze::new(seed, vec![0]).fitted(&shelf)?, ())?;
        let (area, started) = (Rect::about(DVec2::ZERO, 500.0), Instant::now());
        labyrinth.within(area)?;
        Ok(started.elapsed().as_secs_f64() * 1e3 / labyrinth.blocks_within(area).count() as f64)
    };
    row(
        "Making a block of 16 cells",
        "ms",
        median((0..ROUNDS as u64).map(time).collect::<Result<Vec<_>>>()?),
        None,
        Target::None,
    );
    Ok(())
}

/// A player carries a torch ever to the right, and opens the doors in the way.
pub fn walk(game: &Path) -> Result<()> {
    let mut table = Table::open(game, IMPORTER)?;
    let map = table.game().gm_map();
    let start = point_text(table.entrance(map)?.context("no labyrinth")?);
    table.set_up(&["player add P".to_owned(), format!("token add T {start} --owner P --light torch")])?;
    let place = |table: &Table| table.game().tokens.values().map(|token| token.at).next().unwrap_or_default();
    let (mut tiles, mut figures) = (0, json!({}));
    for goal in TILES {
        while tiles < goal {
            let from = place(&table);
            let way = wander(table.scenery(map)?, from, 20)?;
            ensure!(!way.is_empty(), "shut in at {from}");
            let moves = way.chunk_by(|_, next| next.door.is_none()).flat_map(|part| {
                let points: Vec<String> = part.iter().map(|stride| point_text(stride.to)).collect();
                let door = part[0].door.map(|at| format!("as P door open {}", point_text(at)));
                door.into_iter().chain([format!("as P token move T {}", points.join(" "))])
            });
            // If the way has shifted, it is found again from wherever this stops.
            let lines: Vec<String> = moves.collect();
            table.run_all(Person::Gm, &lines.iter().map(String::as_str).collect::<Vec<_>>(), false);
            let walked =
                way.iter().position(|stride| stride.to == place(&table)).context("it did not move")?;
            let mut cells: Vec<DVec2> = [from]
                .into_iter()
                .chain(way[..=walked].iter().map(|stride| stride.to))
                .map(|at| (at / 10.0).floor())
                .collect();
            cells.dedup();
            tiles += cells.len() - 1;
        }
        table.settle();
        let status = std::fs::read_to_string("/proc/self/status")?;
        let peak = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<f64>().ok());
        figures[format!("memory {goal}")] = (peak.context("no peak")? / 1024.0).into();
        figures[format!("file {goal}")] = (game.metadata()?.len() as f64 / 1024.0 / 1024.0).into();
    }
    println!("{figures}");
    Ok(())
}
