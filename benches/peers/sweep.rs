//! Every subcommand and every family of commands, at the usual size and at ten times that.

use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use farscroll_table::{Table, point_text};
use farscroll_viewer::IMPORTER;
use farscroll_world::dvec2;

use crate::creating::write_uvtt;
use crate::hosting::{Served, give};
use crate::measure::{Bench, FARSCROLL, Target, median, row};

const ROUNDS: usize = 5;

/// Each family's lines, which leave the game about as they found it. `SIZE` is that of the editor's group.
const FAMILIES: [(&str, &str); 26] = [
    ("The game", "help token move;token hurt Ann 1;undo;redo;as Alice token list;save copy COPY"),
    ("Players", "player add Zed;player set Zed --colour teal;player list;player remove Zed"),
    ("Chat", "say Hello;whisper Alice Hush;roll 2d20kh1+5;gmroll d6"),
    (
        "Maps",
        "map add Road;map use Road;map list;map use Keep;map set --ambient dusk;map set --ambient dark;map remove Road",
    ),
    (
        "Tokens",
        "token add Tom 3.5,4.5 --owner Alice --light torch;token set Tom --darkvision 60ft;token list;token remove Tom",
    ),
    ("Moving", "token move Ann 20.5,20.5;token move Ann 2.5,2.5;measure 0.5,0.5 20.5,9.5;ping 3,3"),
    ("The turn order", "turn add Ann 1d20;turn sort;turn next;turn previous;turn list;turn remove Ann"),
    (
        "Locks and paths",
        "turn add Ann 5;track on;token move Ann 9.5,9.5;path show Ann;token reset Ann;lock on;lock off;track off;turn remove Ann",
    ),
    ("Doors", "door add 3,2 3,3;door open 3,2.5;door close 3,2.5;door lock 3,2.5;wall remove 3,2.5"),
    ("Walls", "wall add 4,1 4,3;wall remove 4,2"),
    ("Lights", "light add 2,4 --radii 4,8;light set 2,4 --off;light remove 2,4"),
    ("Fog", "fog reveal;fog hide 0,0 15,15;fog show 3.5,4.5;fog reset"),
    ("Overlays", "template cone 4,4 7,4;draw 1,1 2,3 4,2;overlay list;undo;undo"),
    (
        "Labyrinths",
        "maze add Other --seed 2;map use Deep;maze show;maze reroll 95,95;maze set --twisty 80;maze set --twisty 20;map use Keep;map remove Other",
    ),
    (
        "Survival checks",
        "map use Deep;survival set --difficulty 20;survival pass;survival show;survival end;map use Keep",
    ),
    (
        "Stitching",
        "chunk place Library -25,5 --pack built-in;chunk move -25,5 -25,25;chunk turn -25,25;chunk remove -25,25",
    ),
    ("Portals", "portal add 1.5,1.5 9.5,7.5;portal list;portal remove 1.5,1.5"),
    (
        "The editor's objects",
        "weights new 0.9:moss 0:rock => %spare;object list;object remove %spare;material list",
    ),
    (
        "Groups",
        "group copy $cave => $spare;group crop $spare 20x20;group combine $cave $cave --by 40,0 => $spare;group flatten $cave => $spare",
    ),
    ("Groups, maps and packs", "group import MAP => $spare;group save $cave PACK"),
    (
        "Layers",
        "layer copy $cave.wild => $cave.spare;layer move $cave.spare 3,-2;layer turn $cave.spare;layer merge $cave.spare",
    ),
    (
        "Cells",
        "cell paint $cave earth 2,2 30,2 30,30 --size 2;cell rect $cave flagstones 4,4 11,9;cell flood $cave water 6,6",
    ),
    (
        "Placeables",
        "place wall $cave 4,4 12,4;place light $cave 8,7;place list $cave;place remove $cave 8,7;place remove $cave 9,4",
    ),
    (
        "Making masks",
        "mask noise SIZE --seed 3 => @a;mask terrain $cave earth => @b;mask union @a @b;mask grow @b 2;mask brightness $cave => @b;mask sight $cave 6.5,6.5 => @b",
    ),
    (
        "Using masks",
        "mask fill @floor $cave moss;mask walls @floor $cave --smooth;undo;layer generate @noise %ground => $cave.wild",
    ),
    ("Calling scripts", "script run SCRIPT 7 => $spare"),
];

type Times = Vec<(String, f64)>;

/// Usually: 26 squares a side with 400 walls, 5 players, 50 tokens, 20 lights and 100 templates; and a group of 60 by 40.
fn prepare(bench: &Bench, times: u32) -> Result<String> {
    let side = (2590.0 * f64::from(times).sqrt()) as u32;
    bench.run(
        "vips",
        &[
            "crop",
            &bench.map("16k.jpg"),
            "part.jpg[Q=90,subsample-mode=on]",
            "3000",
            "5000",
            &side.to_string(),
            &side.to_string(),
        ],
    )?;
    write_uvtt(bench, &bench.work.join("part.jpg").to_string_lossy(), 400 * times as usize)?;
    bench.run(FARSCROLL, &["chunk", "map.uvtt", "-o", "sweep.fspack", "--by", "rooms", "--title", "Keep"])?;
    let path = bench.work.join("sweep.fsgame");
    _ = fs::remove_file(&path);
    Table::create(&path, &[bench.work.join("sweep.fspack")], IMPORTER)?;
    let (mut random, size) = (fastrand::Rng::with_seed(1), if times == 1 { "60x40" } else { "190x126" });
    let mut spot = || point_text((dvec2(random.f64(), random.f64()) * f64::from(side / 100)).floor() + 0.5);
    let mut lines: Vec<String> = format!(
        "map set --ambient dark;player add Alice;token add Ann 2.5,2.5 --owner Alice --light torch --hp 999;maze add Deep --seed 1;map use Keep;\
         group new {size} --terrain rock => $cave;mask noise {size} --seed 1 => @noise;mask threshold @noise 0.5 => @floor;\
         weights new 0.6:moss 0.4:earth => %ground;layer generate @noise %ground => $cave.wild"
    ).split(';').map(str::to_owned).collect();
    for number in 0..5 * times {
        lines.extend([
            format!("player add P{number}"),
            format!("token add H{number} {} --owner P{number} --light torch", spot()),
        ]);
        lines.extend((0..9).map(|other| format!("token add M{number}-{other} {} --hp 9", spot())));
        lines.extend((0..4).map(|_| format!("light add {} --radii 2,4", spot())));
        lines.extend((0..20).map(|_| format!("template circle {} 1", spot())));
    }
    fs::write(
        bench.work.join("eyes.txt"),
        (0..100 * times).map(|_| spot().replace(',', " ") + "\n").collect::<String>(),
    )?;
    Table::open(&path, IMPORTER)?.set_up(&lines)?;
    Ok(size.to_owned())
}

fn subcommands(bench: &Bench) -> Result<Times> {
    const CALLS: [&str; 13] = [
        "chunk map.uvtt -o out.fspack",
        "new sweep.fspack -o out.fsgame",
        "maze -o out.fsgame",
        "run sweep.fsgame line.txt",
        "info sweep.fspack",
        "info sweep.fsgame",
        "sight sweep.fspack --eyes eyes.txt",
        "render sweep.fsgame -o out.png",
        "export sweep.fsgame -o out.uvtt",
        "export sweep.fspack --web -o site",
        "bench sweep.fspack --frames 1",
        "commands",
        "completions bash",
    ];
    fs::write(bench.work.join("line.txt"), "token list")?;
    let middle = |time: &dyn Fn() -> Result<f64>| {
        (0..ROUNDS).map(|_| time()).collect::<Result<Vec<f64>>>().map(median)
    };
    let mut times = Times::new();
    for call in CALLS {
        let once = || {
            _ = fs::remove_file(bench.work.join("out.fsgame"));
            Ok(bench.run(FARSCROLL, &call.split(' ').collect::<Vec<_>>())?.seconds * 1e3)
        };
        times.push((call.replace("sweep.", "").replace("out.", ""), middle(&once)?));
    }
    let window = |args: &[&str]| middle(&|| Ok(bench.open_window(args, Duration::ZERO)?.0));
    times.push(("view fsgame".to_owned(), window(&["view", "sweep.fsgame"])?));
    let host = || {
        let started = Instant::now();
        Served::new(bench, "sweep.fsgame").map(|_served| started.elapsed().as_secs_f64() * 1e3)
    };
    times.push(("host fsgame".to_owned(), middle(&host)?));
    let served = Served::new(bench, "sweep.fsgame")?;
    times.push(("join".to_owned(), window(&["join", served.invite("Alice")])?));
    Ok(times)
}

/// For each family, each line's median time.
fn commands(bench: &Bench, size: &str) -> Result<Vec<Times>> {
    let mut table = Table::open(&bench.work.join("sweep.fsgame"), IMPORTER)?;
    let file = |name: &str| farscroll_table::quoted(&bench.work.join(name).to_string_lossy());
    let script = farscroll_table::quoted(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/cave.txt"));
    let family = |(_, lines): (&str, &str)| {
        let mut times: Vec<(&str, Vec<f64>)> = lines.split(';').map(|line| (line, Vec::new())).collect();
        for _ in 0..ROUNDS {
            ["copy.fsgame", "cave.fspack"].iter().for_each(|name| _ = fs::remove_file(bench.work.join(name)));
            for (line, times) in &mut times {
                let line = line
                    .replace("SIZE", size)
                    .replace("COPY", &file("copy.fsgame"))
                    .replace("PACK", &file("cave.fspack"));
                let (line, started) =
                    (line.replace("MAP", &file("sweep.fspack")).replace("SCRIPT", &script), Instant::now());
                give(&mut table, &line)?;
                times.push(started.elapsed().as_secs_f64() * 1e3);
            }
        }
        let name = |line: &str| {
            line.split(' ')
                .take_while(|word| word.bytes().all(|byte| byte.is_ascii_lowercase()))
                .take(2)
                .collect::<Vec<_>>()
                .join(" ")
        };
        Ok(times.into_iter().map(|(line, times)| (name(line), median(times))).collect())
    };
    FAMILIES.into_iter().map(family).collect()
}

pub fn run(bench: &Bench) -> Result<()> {
    let reference = farscroll_table::reference();
    ensure!(
        reference.lines().filter_map(|line| line.strip_prefix("## ")).eq(FAMILIES.map(|family| family.0)),
        "a family is not timed"
    );
    let measure = |times: u32| {
        prepare(bench, times).and_then(|size| Ok((subcommands(bench)?, commands(bench, &size)?)))
    };
    let (usual, large) = (measure(1)?, measure(10)?);
    let show =
        |what: String, large: f64, usual: f64| row(&what, "ms", large, Some(("usual", usual)), Target::None);
    for ((call, large), (_, usual)) in large.0.into_iter().zip(usual.0) {
        show(format!("`{call}`"), large, usual);
    }
    for (((family, _), large), usual) in FAMILIES.into_iter().zip(large.1).zip(usual.1) {
        let slowest = large.into_iter().zip(usual).max_by(|a, b| a.0.1.total_cmp(&b.0.1));
        slowest
            .into_iter()
            .for_each(|((line, large), (_, usual))| show(format!("{family}: `{line}`"), large, usual));
    }
    Ok(())
}
