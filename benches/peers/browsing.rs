//! The page in Chromium, beside PixiJS and OpenSeadragon in the same.

use anyhow::{Result, ensure};
use farscroll_table::{Table, point_text};
use farscroll_viewer::IMPORTER;
use farscroll_world::dvec2;

use crate::hosting::{Served, give};
use crate::measure::{Bench, FARSCROLL, Run, Target, median, row};
use crate::viewing::BROWSER_PEERS;

const ROUNDS: usize = 3;

fn of(runs: &[Run], name: &str) -> f64 {
    median(runs.iter().map(|run| run.figure(name)))
}

/// Each driver's runs, taken turn about.
fn race<const N: usize>(
    bench: &Bench,
    drivers: [&dyn Fn() -> Result<Vec<String>>; N],
) -> Result<[Vec<Run>; N]> {
    let mut all = [const { Vec::new() }; N];
    for _ in 0..ROUNDS {
        for (runs, driver) in all.iter_mut().zip(drivers) {
            let args = driver()?;
            runs.push(bench.run(
                "node",
                &[BROWSER_PEERS].into_iter().chain(args.iter().map(String::as_str)).collect::<Vec<_>>(),
            )?);
        }
    }
    Ok(all)
}

fn words(words: &[&str]) -> Result<Vec<String>> {
    Ok(words.iter().map(|&word| word.to_owned()).collect())
}

fn speed(what: &str, ours: &[Run], (peer, theirs): (&str, &[Run]), times: f64) {
    let beside = Some((peer, 1e3 / of(theirs, "window_fps")));
    row(what, "ms", 1e3 / of(ours, "window_fps"), beside, Target::TimesFaster(times));
}

fn downloads(what: &str, runs: &[Run]) {
    row(
        &format!("Download before the first picture, {what}"),
        "MB",
        of(runs, "first_bytes") / 1e6,
        None,
        Target::AtMost(4.0),
    );
    row("The same, on the next visit", "MB", of(runs, "again_bytes") / 1e6, None, Target::None);
}

pub fn run(bench: &Bench) -> Result<()> {
    bench.chunk("16k.jpg", "16k.fspack")?;
    bench.dzsave("16k.jpg", "16k", "fs")?;
    let export = bench.run(FARSCROLL, &["export", "16k.fspack", "--web", "-o", "site"])?;
    row("Exporting 16k as a page", "s", export.seconds, None, Target::None);
    let small = bench.map("8k.jpg");
    let [ours, pixi, dragon] = race(
        bench,
        [&|| words(&["farscroll", "site/index.html"]), &|| words(&["pixi-art", &small]), &|| {
            words(&["openseadragon", "16k.dzi"])
        }],
    )?;
    speed("A frame of art", &ours, ("PixiJS", &pixi), 2.0);
    speed("A frame of art", &ours, ("OpenSeadragon", &dragon), 2.0);
    let beside = |name: &str| Some(("OpenSeadragon", of(&dragon, name)));
    row(
        "The browser's memory, 16k",
        "MB",
        of(&ours, "memory_mb"),
        beside("memory_mb"),
        Target::AtMostTimes(1.0),
    );
    row(
        "Opening it, to the first sharp frame",
        "ms",
        of(&ours, "first_frame_ms"),
        beside("first_frame_ms"),
        Target::None,
    );
    downloads("exported", &ours);

    lit_game(bench)?;
    let served = Served::new(bench, "lit.fsgame")?;
    let player = || {
        served.give(bench, "token move Walker 10.67,6 --free")?;
        words(&["farscroll", served.invite("Alice"), served.gms_invite()])
    };
    let [ours, pixi] = race(bench, [&player, &|| words(&["pixi-lit", &small])])?;
    ensure!(
        served.give(bench, "token show Walker")?["at"][0].as_f64() > Some(40.0),
        "the token did not walk"
    );
    speed("A lit frame", &ours, ("PixiJS", &pixi), 3.0);
    row("Joining, to the first sharp frame", "ms", of(&ours, "first_frame_ms"), None, Target::None);
    downloads("hosted", &ours);
    Ok(())
}

/// Explored ground in the dark. Each screen of it has 12 lights, 30 named tokens and some pillars.
fn lit_game(bench: &Bench) -> Result<()> {
    let path = bench.work.join("lit.fsgame");
    Table::create(&path, &[bench.work.join("16k.fspack")], IMPORTER)?;
    let mut table = Table::open(&path, IMPORTER)?;
    let mut lines = [
        "map set --ambient dark",
        "player add Alice",
        "fog reveal 0,0 80,50",
        "token add Idler 0.5,40.5 --owner Alice --sight 0",
    ]
    .map(str::to_owned)
    .to_vec();
    let spread = |across: u32, down: u32| {
        (0..3 * across).flat_map(move |x| {
            (0..4 * down).map(move |y| {
                dvec2(
                    21.33 * (f64::from(x) + 0.5) / f64::from(across),
                    12.0 * (f64::from(y) + 0.5) / f64::from(down),
                )
            })
        })
    };
    lines.extend(spread(4, 3).map(|at| format!("light add {} --radii 2,4", point_text(at))));
    let guard = |(at, number): (_, u32)| {
        format!("token add \"Guard {number}\" {} --owner Alice --sight 0 --hp 10", point_text(at))
    };
    lines.extend(spread(6, 5).zip(1..).map(guard));
    let pillar = |at: farscroll_world::DVec2| {
        [(1, 1), (2, 1), (2, 2), (1, 2), (1, 1)]
            .map(|(x, y)| point_text(at.floor() + dvec2(x.into(), y.into())))
            .join(" ")
    };
    lines.extend(spread(3, 2).map(|at| format!("wall add {}", pillar(at))));
    lines.extend(
        ["token add Walker 10.5,6.5 --owner Alice --light torch", "as Alice token use Idler"]
            .map(str::to_owned),
    );
    lines.iter().try_for_each(|line| give(&mut table, line).map(drop))
}
