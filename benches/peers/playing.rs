//! Doors, commands, and reopening a long game.

use std::fmt::Write;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use farscroll_table::{Knowledge, Person, Poses, Table};
use farscroll_world::{Rect, dvec2};

use crate::measure::{Bench, FARSCROLL, Target, median, row};
use crate::viewing::FIRST_VIEW;

const ROUNDS: usize = 41;
const COMMANDS: usize = 100_000;

pub fn run(bench: &Bench) -> Result<()> {
    bench.chunk("8k.jpg", "8k.fspack")?;
    doors(bench)?;
    long_game(bench)
}

/// Rooms of 8 squares with a pillar each and a door on every side, in the dark, and five players.
fn dungeon() -> String {
    let mut script = "map set --ambient dark\n".to_owned();
    for (x, y) in (0..10).flat_map(|y| (0..10).map(move |x| (8 * x, 8 * y))) {
        let at = |dx: i32, dy: i32| format!("{},{}", x + dx, y + dy);
        for points in [
            vec![(4, 0), (8, 0)],
            vec![(3, 0), (0, 0), (0, 3)],
            vec![(0, 4), (0, 8)],
            vec![(5, 5), (6, 5), (6, 6), (5, 6), (5, 5)],
        ] {
            script += &format!(
                "wall add {}\n",
                points.iter().map(|&(dx, dy)| at(dx, dy)).collect::<Vec<_>>().join(" ")
            );
        }
        script += &format!(
            "door add {} {}\ndoor add {} {}\nlight add {}\n",
            at(3, 0),
            at(4, 0),
            at(0, 3),
            at(0, 4),
            at(2, 6)
        );
    }
    (0..5).fold(script, |script, n| {
        script + &format!("player add P{n}\ntoken add T{n} 3.5,3.5 --owner P{n} --light torch --hp 50\n")
    })
}

fn start(bench: &Bench, game: &str, script: &str) -> Result<f64> {
    std::fs::write(bench.work.join("script.txt"), script)?;
    bench.run(FARSCROLL, &["new", "8k.fspack", "-o", game])?;
    Ok(bench.run(FARSCROLL, &["run", game, "script.txt"])?.seconds)
}

/// From the command to having every light and the fog ready for the next frame, saving included.
fn doors(bench: &Bench) -> Result<()> {
    let lights = (0..50).map(|n| {
        format!(
            "light add {},{} --radii 6,12\n",
            34.3 + 1.25 * f64::from(n % 10),
            32.6 + 1.5 * f64::from(n / 10)
        )
    });
    let party = "token send 8k 39.5,35.5 T0 T1 T2 T3 T4\ntoken add Walker 37.5,35.5 --owner P0\n";
    start(bench, "doors.fsgame", &(dungeon() + &lights.collect::<String>() + party))?;
    let mut table = Table::open(&bench.work.join("doors.fsgame"), farscroll_viewer::IMPORTER)?;
    let map = table.game().gm_map();
    let mut play = |line: &str| -> Result<(f64, u64)> {
        let (before, started) = (table.scenery(map)?.lights_cast(), Instant::now());
        table.run(Person::Gm, line).outcome?;
        table.lamps(map, &[Rect::about(dvec2(40.0, 35.5), 12.0)], &Poses::default())?;
        Ok((started.elapsed().as_secs_f64() * 1e3, table.scenery(map)?.lights_cast() - before))
    };
    let (mut opening, mut moving) = (Vec::new(), Vec::new());
    for round in 0..ROUNDS {
        opening.push(play("as P0 door open 40,35.5")?);
        moving.push(play(&format!("as P0 token move Walker 3{}.5,35.5", 6 + round % 2))?);
        play("as P0 door close 40,35.5")?;
    }
    ensure!(opening.iter().all(|&(_, lights)| lights >= 25), "too few lights reach the door");
    row(
        "Opening a door among 50 lights, saving included",
        "ms",
        median(opening.iter().map(|door| door.0)),
        None,
        Target::AtMost(16.7),
    );
    row(
        "A player's step there, saving included",
        "ms",
        median(moving.iter().map(|step| step.0)),
        None,
        Target::None,
    );
    row(
        &format!("Fixed lights recomputed by {ROUNDS} steps"),
        "",
        moving.iter().map(|step| step.1 as f64).sum(),
        None,
        Target::AtMost(0.0),
    );
    Ok(())
}

fn long_game(bench: &Bench) -> Result<()> {
    let (mut script, mut random, mut rooms) = (dungeon(), fastrand::Rng::with_seed(9), [[0i32; 2]; 5]);
    for _ in 0..COMMANDS / 4 {
        let (n, axis) = (random.usize(..5), random.usize(..2));
        let from = rooms[n];
        rooms[n][axis] += if from[axis] == 9 || from[axis] > 0 && random.bool() { -1 } else { 1 };
        let [x, y] = rooms[n].map(|room| f64::from(8 * room) + 3.5);
        let mut door = [x, y];
        door[axis] = f64::from(8 * from[axis].max(rooms[n][axis]));
        let door = format!("{},{}", door[0], door[1]);
        writeln!(
            script,
            "door open {door}\nas P{n} token move T{n} {x},{y}\ndoor close {door}\ntoken set T{n} --hp {}",
            random.u8(..50)
        )?;
    }
    let seconds = start(bench, "long.fsgame", &script)?;
    row(
        "A script of 100,000 commands, a quarter of them walks of 8 squares",
        "s",
        seconds,
        None,
        Target::None,
    );
    bench.run(FARSCROLL, &["new", "8k.fspack", "-o", "new.fsgame"])?;
    std::fs::write(bench.work.join("list.txt"), "token list")?;
    let by_script = |game: &str| Ok(bench.run(FARSCROLL, &["run", game, "list.txt"])?.seconds * 1e3);
    let in_window =
        |game: &str| Ok(bench.open_window(&[&["view", game], &FIRST_VIEW[..]].concat(), Duration::ZERO)?.0);
    let ways =
        [("by `run`", &by_script as &dyn Fn(&str) -> Result<f64>, ROUNDS), ("in the window", &in_window, 7)];
    for (way, open, rounds) in ways {
        let (long, new): (Vec<f64>, Vec<f64>) =
            (0..rounds).map(|_| Ok((open("long.fsgame")?, open("new.fsgame")?))).collect::<Result<_>>()?;
        row(
            &format!("Reopening that game, {way}"),
            "ms",
            median(long),
            Some(("a new game", median(new))),
            Target::AtMostTimes(2.0),
        );
    }
    Ok(())
}
