//! What paths cost: to draw, and to record.

use std::time::Instant;

use anyhow::{Result, ensure};
use farscroll_table::{Person, Table};

use crate::measure::{Bench, FARSCROLL, Target, median, row};

const ROUNDS: usize = 5;

pub fn run(bench: &Bench) -> Result<()> {
    bench.chunk("16k.jpg", "16k.fspack")?;
    for (what, window) in
        [("Lit frame with 30 paths of 100 dots", None), ("The same, in the window", Some("--window"))]
    {
        let (mut without, mut with) = (Vec::new(), Vec::new());
        for _ in 0..ROUNDS {
            for (scene, times, dots) in [("fight", &mut without, 0.0), ("paths", &mut with, 3000.0)] {
                let args = ["bench", "16k.fspack", "--scene", scene, "--frames", "300", "--json"];
                let flight = bench.run(FARSCROLL, &args.into_iter().chain(window).collect::<Vec<_>>())?;
                ensure!(flight.figure("dots_drawn") == dots, "{scene} did not draw {dots} dots");
                times.push(flight.figure("frame_ms_p50"));
            }
        }
        row(what, "ms", median(with), Some(("without", median(without))), Target::AtMostTimes(1.2));
    }
    [30, 300].into_iter().try_for_each(|count| steps(bench, count))
}

/// A creature's step, late in a path of 100 squares, while five players with torches look on.
fn steps(bench: &Bench, count: usize) -> Result<()> {
    let mut times = Vec::new();
    for track in ["track off", "track on"] {
        let game = tempfile::tempdir_in(&bench.work)?.keep().join("game.fsgame");
        let mut lines =
            vec!["map add Field".to_owned(), "map set --ambient dark".to_owned(), track.to_owned()];
        for n in 0..5 {
            lines.extend([
                format!("player add P{n}"),
                format!("token add T{n} {n}.5,3.5 --owner P{n} --light torch"),
            ]);
        }
        for n in 0..count {
            lines.extend([
                format!("token add M{n} 0.5,0.5"),
                format!("turn add M{n} d20"),
                format!("token move M{n} 50.5,0.5 0.5,0.5"),
            ]);
        }
        Table::create_by(&game, &lines, farscroll_viewer::IMPORTER)?;
        let mut table = Table::open(&game, farscroll_viewer::IMPORTER)?;
        let step = |n: usize| {
            let started = Instant::now();
            table.run(Person::Gm, &format!("token move M{} {}.5,1.5", n % 30, n / 30)).outcome?;
            Ok(started.elapsed().as_secs_f64() * 1e3)
        };
        times.push(median((0..150).map(step).collect::<Result<Vec<_>>>()?));
    }
    let what = format!("A tracked step among {count} such paths, saving included");
    row(&what, "ms", times[1], Some(("untracked", times[0])), Target::None);
    Ok(())
}
