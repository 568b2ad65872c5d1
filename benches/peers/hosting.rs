//! A crowded host, and what joining one costs.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use farscroll_link::Guest;
use farscroll_renderer::GpuChoice;
use farscroll_table::{Person, Runner, Table, point_text};
use farscroll_viewer::{Framing, IMPORTER, Offscreen, Subject, open_pack, wander};
use farscroll_world::{DVec2, Land, Scenery, dvec2, uvec2};
use serde_json::Value;

use crate::crowd::{self, PARTY, Part};
use crate::measure::{Bench, FARSCROLL, Target, median, row};
use crate::worlds::write_world;

const PARTIES: usize = 10;
/// Of each player, at five a second.
const MOVES: usize = 150;
const FRAME_MS: f64 = 16.7;

/// `farscroll host`, and what it announced.
pub struct Served(Child, Value);

impl Served {
    pub fn new(bench: &Bench, game: &str) -> Result<Self> {
        let mut command = Command::new(FARSCROLL);
        command.args(["host", game, "--listen", "127.0.0.1:0", "--json"]).current_dir(&bench.work);
        let (mut child, mut line) = (command.stdout(Stdio::piped()).spawn()?, String::new());
        BufReader::new(child.stdout.take().context("no output")?).read_line(&mut line)?;
        Ok(Self(child, serde_json::from_str(&line)?))
    }

    pub fn gms_invite(&self) -> &str {
        self.1["gm"].as_str().unwrap_or_default()
    }

    pub fn give(&self, bench: &Bench, line: &str) -> Result<Value> {
        let mut gm = Guest::join(&self.gms_invite().parse()?, bench.work.join("tiles"), || {})?;
        Ok(gm.run_lines(&[line], false).remove(0).outcome?)
    }

    pub fn invite(&self, player: &str) -> &str {
        self.1["players"][player].as_str().unwrap_or_default()
    }

    /// With an empty cache.
    fn join(&self, bench: &Bench) -> Result<Guest> {
        Ok(Guest::join(&self.invite("Alice").parse()?, tempfile::tempdir_in(&bench.work)?.keep(), || {})?)
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub fn give(table: &mut Table, line: &str) -> Result<Value> {
    table.run(Person::Gm, line).outcome.with_context(|| line.to_owned())
}

fn percentile(values: &mut [f64], share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share) as usize]
}

pub fn run(bench: &Bench) -> Result<()> {
    crowded(bench, "exploring", true)?;
    crowded(bench, "milling about", false)?;
    joining(bench)?;
    first_pictures(bench)
}

/// Every token has a torch. Each party either walks on in single file, or paces up and down the same rooms.
fn crowded(bench: &Bench, what: &str, walks_on: bool) -> Result<()> {
    let game = format!("{what}.fsgame");
    bench.run(FARSCROLL, &["maze", "-o", &game, "--seed", "2027"])?;
    let (mut table, mut parts) = (Table::open(&bench.work.join(&game), IMPORTER)?, Vec::new());
    for party in 0..PARTIES {
        let scenery = table.scenery(table.game().gm_map())?;
        let (start, _) = scenery
            .land()
            .labyrinth()
            .context("no labyrinth")?
            .foothold(dvec2(5.0, 5.0 + 400.0 * party as f64))?;
        let way = wander(scenery, start, (MOVES + 2 * PARTY) as i32)?;
        ensure!(way.len() >= MOVES + 2 * PARTY, "no way on from {start}");
        let opened = if walks_on { 2 * PARTY } else { 4 * PARTY + 8 };
        for door in way[..opened].iter().filter_map(|stride| stride.door) {
            give(&mut table, &format!("door open {}", point_text(door)))?;
        }
        for place in 0..PARTY {
            let (name, first) = (format!("P{party}-{place}"), place * if walks_on { 2 } else { 4 });
            let secret = give(&mut table, &format!("player add {name}"))?["invite"]
                .as_str()
                .unwrap_or_default()
                .to_owned();
            give(
                &mut table,
                &format!("token add {name} {} --owner {name} --light torch", point_text(way[first].to)),
            )?;
            let ahead = |number: usize| if walks_on { number } else { 8 - (number % 16).abs_diff(8) };
            let is_lead = walks_on && place + 1 == PARTY;
            let moves = (1..=MOVES)
                .map(|number| way[first + ahead(number)])
                .map(|stride| (stride.to, stride.door.filter(|_| is_lead)));
            parts.push(Part { secret, token: name, moves: moves.collect() });
        }
    }
    drop(table);
    let served = Served::new(bench, &game)?;
    let mut ours = crowd::gather(served.1["listening"].as_str().unwrap_or_default(), &parts)?;
    drop(served);
    parts.iter_mut().enumerate().for_each(|(number, part)| part.secret = number.to_string());
    let mut floor = crowd::gather(&crowd::relay(&bench.work)?, &parts)?;
    for (name, share, target) in [("median", 0.5, Target::None), ("p99", 0.99, Target::AtMost(FRAME_MS))] {
        let [ours, floor] = [&mut ours, &mut floor].map(|tally| percentile(&mut tally.delays, share));
        row(&format!("A move reaches a viewer, {name}, {what}"), "ms", ours, Some(("floor", floor)), target);
    }
    let mean = ours.bytes.iter().sum::<f64>() / ours.bytes.len() as f64;
    row(&format!("A move for each viewer, mean, {what}"), "bytes", mean, None, Target::AtMost(300.0));
    row(&format!("The same, p99, {what}"), "bytes", percentile(&mut ours.bytes, 0.99), None, Target::None);
    row(&format!("Tiles sent meanwhile, {what}"), "MB", ours.tile_bytes as f64 / 1e6, None, Target::None);
    Ok(())
}

fn game_on(bench: &Bench, pack: &str, at: DVec2, lines: &[&str]) -> Result<Served> {
    let game = tempfile::tempdir_in(&bench.work)?.keep().join("game.fsgame");
    Table::create(&game, &[bench.work.join(pack)], IMPORTER)?;
    let (mut table, token) = (
        Table::open(&game, IMPORTER)?,
        format!("token add Ann {} --owner Alice --light torch", point_text(at)),
    );
    lines
        .iter()
        .chain(&["player add Alice", &token])
        .try_for_each(|line| give(&mut table, line).map(drop))?;
    drop(table);
    Served::new(bench, &game.to_string_lossy())
}

fn joining(bench: &Bench) -> Result<()> {
    const ROUNDS: usize = 101;
    let world = |side: u32| {
        write_world(bench, &format!("{side}.fspack"), side, 8)?;
        game_on(bench, &format!("{side}.fspack"), dvec2(36.5, 36.5), &["map set --ambient dark"])
    };
    let (worlds, mut costs) = ([world(317)?, world(10)?], [Vec::new(), Vec::new()]);
    for world in (0..2 * ROUNDS).map(|round| round % 2) {
        // A host makes one who joins again and again wait.
        std::thread::sleep(std::time::Duration::from_millis(20));
        let (started, guest) = (Instant::now(), worlds[world].join(bench)?);
        costs[world].push([guest.traffic().news as f64, started.elapsed().as_secs_f64() * 1e3]);
    }
    for (figure, unit) in ["bytes", "ms"].into_iter().enumerate() {
        let [large, small] = costs.each_ref().map(|costs| median(costs.iter().map(|cost| cost[figure])));
        row(
            "Joining a world of 100,489 chunks",
            unit,
            large,
            Some(("of 100", small)),
            Target::AtMostTimes(1.1),
        );
    }
    Ok(())
}

/// From an empty cache, as the window starts: at 64 pixels to a square, here on a 1920x1080 screen.
fn first_picture(bench: &Bench, served: &Served, centre: DVec2) -> Result<f64> {
    let mut screen =
        Offscreen::new(Subject::Joined(served.join(bench)?.into()), uvec2(1920, 1080), GpuChoice::default())?;
    screen.picture(&Framing { centre: Some(centre), zoom: Some(64.0), ..Framing::default() })?;
    let traffic = screen.traffic().context("no traffic")?;
    Ok((traffic.news + traffic.art) as f64 / 1e6)
}

/// A torch-bearer stands at each of the first few lights of every Universal VTT map, and in a labyrinth.
fn first_pictures(bench: &Bench) -> Result<()> {
    const ROOMS: usize = 4;
    let files = walkdir::WalkDir::new(&bench.corpus)
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .map(walkdir::DirEntry::into_path);
    let mut costs = Vec::new();
    for map in files.filter(|map| map.extension().is_some_and(|end| end.to_string_lossy().ends_with("vtt"))) {
        // Some of them have no picture.
        if bench.run(FARSCROLL, &["chunk", &map.to_string_lossy(), "-o", "room.fspack"]).is_err() {
            continue;
        }
        let land = Land::from(Arc::new(open_pack(&bench.work.join("room.fspack"))?));
        let all = land.edge().unwrap_or_default();
        let lights = Scenery::new(land, []).lights(all)?.into_iter().map(|(_, light)| light.at);
        for at in lights.filter(|&at| all.contains(at)).take(ROOMS).chain([all.centre()]) {
            costs.push(first_picture(bench, &game_on(bench, "room.fspack", at, &[])?, at)?);
        }
    }
    for seed in 0..ROOMS {
        let (at, lines) = (dvec2(5.5, 5.5), [&format!("maze add Deep --seed {seed}"), "map use Deep"]);
        costs.push(first_picture(bench, &game_on(bench, "10.fspack", at, &lines)?, at)?);
    }
    // Nothing costs more: torchlight with no wall near, on art that is just short of the next level.
    bench.run(FARSCROLL, &["chunk", &bench.map("8k.jpg"), "-o", "room.fspack", "--grid", "127"])?;
    let at = dvec2(30.5, 30.5);
    let open = first_picture(bench, &game_on(bench, "room.fspack", at, &["map set --ambient dark"])?, at)?;
    let what = format!("The first picture of a lit room, median of {}", costs.len());
    row(&what, "MB", median(costs.clone()), None, Target::AtMost(1.0));
    row("The same, the worst", "MB", percentile(&mut costs, 1.0), None, Target::AtMost(1.0));
    row("The same, all of a torch's light, on art of 127 px a square", "MB", open, None, Target::AtMost(1.0));
    Ok(())
}
