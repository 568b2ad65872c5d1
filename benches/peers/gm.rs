//! The GM's real window under load, moved by real keys; and the GL back end.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use farscroll_table::{Table, point_text};
use farscroll_viewer::IMPORTER;
use farscroll_world::dvec2;

use crate::measure::{Bench, FARSCROLL, Target, median, row};
use crate::worlds::write_world;

/// The median time of the frames while the view pans to and fro, after some keys.
fn frame_ms(bench: &Bench, game: &str, view: &str, keys: &str) -> Result<f64> {
    let mut command = Command::new(FARSCROLL);
    command
        .args(["view", game])
        .args(view.split_whitespace())
        .current_dir(&bench.work)
        .env("FARSCROLL_LOG", "farscroll=debug");
    let mut window = command.env("FARSCROLL_SETTINGS", &bench.work).stderr(Stdio::piped()).spawn()?;
    let mut log = BufReader::new(window.stderr.take().context("no log")?).lines().map_while(Result::ok);
    ensure!(log.any(|line| line.contains("first sharp frame")), "the window never drew a sharp frame");
    let reader = std::thread::spawn(move || {
        log.filter_map(|line| line.split_once("a frame took ")?.1.split(' ').next()?.parse().ok())
            .collect::<Vec<f64>>()
    });
    let pans =
        ["d", "a", "a", "d"].repeat(3).into_iter().map(|key| format!("keydown {key} sleep 0.5 keyup {key} "));
    let keys: String = keys
        .split_whitespace()
        .chain(["F3"])
        .map(|key| format!("key {key} sleep 0.3 "))
        .chain(pans)
        .collect();
    // Keys that go to no window in particular are the X server's own.
    bench.run("xdotool", &["search", "--onlyvisible", "--name", "Farscroll", "windowfocus", "--sync"])?;
    bench.run("xdotool", &keys.split_whitespace().collect::<Vec<_>>())?;
    window.kill().and_then(|()| window.wait())?;
    let times = reader.join().ok().filter(|times| times.len() > 20).context("the view did not move")?;
    Ok(median(times))
}

fn game(bench: &Bench, name: &str, tokens: u32) -> Result<()> {
    let (path, mut random) = (bench.work.join(name), fastrand::Rng::with_seed(1));
    Table::create(&path, &[bench.work.join("world.fspack")], IMPORTER)?;
    let mut lines = vec!["player add Alice".to_owned()];
    for number in 0..tokens {
        let at = point_text(dvec2(380.0 + 40.0 * random.f64(), 388.0 + 24.0 * random.f64()));
        lines.push(format!("token add \"Goblin {number}\" {at} --hp 7"));
        lines.extend((number < 30).then(|| format!("turn add \"Goblin {number}\" {number}")));
    }
    Ok(Table::open(&path, IMPORTER)?.set_up(&lines).map(drop)?)
}

pub fn run(bench: &Bench) -> Result<()> {
    const NEAR: &str = "--centre 400,400 --zoom 40";
    std::fs::write(bench.work.join("settings.ron"), "(lower_resolution: false)")?;
    write_world(bench, "world.fspack", 100, 8)?;
    game(bench, "bare.fsgame", 0).and(game(bench, "crowd.fsgame", 500))?;
    let bare = Some(("none", frame_ms(bench, "bare.fsgame", NEAR, "")?));
    let cases = [
        ("500 tokens", NEAR, "F12"),
        ("500 tokens, with Tokens and Turns open", NEAR, "F4"),
        ("500 tokens, with Browse and Turns open", NEAR, "F6"),
        ("500 tokens, zoomed out to 10,000 chunks", "", "F12"),
    ];
    for (what, view, keys) in cases {
        row(
            &format!("The GM's frame, {what}"),
            "ms",
            frame_ms(bench, "crowd.fsgame", view, keys)?,
            bare,
            Target::None,
        );
    }
    bench.chunk("16k.jpg", "16k.fspack")?;
    for scene in ["art", "lit"] {
        let fly = |backend: &str| {
            bench
                .run("env", &[backend, FARSCROLL, "bench", "16k.fspack", "--scene", scene, "--json"])
                .map(|run| run.figure("frame_ms_p50"))
        };
        row(
            &format!("A frame on OpenGL, {scene}"),
            "ms",
            fly("WGPU_BACKEND=gl")?,
            Some(("Vulkan", fly("WGPU_BACKEND=vulkan")?)),
            Target::None,
        );
    }
    Ok(())
}
