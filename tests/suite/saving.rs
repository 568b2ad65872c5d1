//! The game's file: kills, full disks, second processes, and packs that move or change.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use farscroll_table::Table;
use farscroll_viewer::IMPORTER;
use serde_json::{Value, json};

use crate::party::*;
use crate::support::*;
use crate::xvfb::Running;

fn start(mut command: Command) -> (Running, impl Iterator<Item = Value>) {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
    (Running(child), lines.map_while(|line| serde_json::from_str(&line).ok()))
}

fn failure(desk: &Desk, args: &str) -> String {
    let output = desk.farscroll(args).stdin(Stdio::null()).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{args}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn one_step_then_a_kill_leaves_the_same_fog() {
    let desk = Party::new().leave();
    let (child, mut replies) = start(desk.farscroll("run game.fsgame"));
    child
        .0
        .stdin
        .as_ref()
        .unwrap()
        .write_all(b"door open 10,4.5\nas Alice token move Ann 3.5,4.5\nas Alice fog show\n")
        .unwrap();
    let before = replies.nth(2).unwrap()["value"].clone();
    drop(child);
    assert!(before["area"].as_f64().unwrap() > 110.0);
    assert_eq!(Party::reopen(desk).ok("as Alice fog show"), before);
}

/// A limit on the size of files stands in for the disk.
#[test]
fn a_full_disk_refuses_the_command_and_loses_nothing() {
    let desk = Party::new().leave();
    let mut limited = Command::new("bash");
    limited.args([
        "-c",
        "trap '' XFSZ; ulimit -f 300; exec \"$0\" run game.fsgame --keep-going",
        env!("CARGO_BIN_EXE_farscroll"),
    ]);
    limited.current_dir(desk.path(""));
    let (mut child, mut replies) = start(limited);
    let mut input = child.0.stdin.take().unwrap();
    let mut kept = vec![json!("Ann"), json!("Ben")];
    for batch in 0..30 {
        let names: Vec<String> = (0..10).map(|n| format!("T{batch}-{n}")).collect();
        input
            .write_all(
                names.iter().map(|name| format!("token add {name} 15,5\n")).collect::<String>().as_bytes(),
            )
            .unwrap();
        for (name, reply) in names.into_iter().zip(&mut replies) {
            match reply["error"].as_str() {
                Some(error) => assert!(
                    error.starts_with("game.fsgame: cannot be saved") && error.contains("full"),
                    "{error}"
                ),
                None => kept.push(name.into()),
            }
        }
    }
    assert!((10..250).contains(&kept.len()), "{}", kept.len());
    input.write_all(b"token list\n").unwrap();
    assert_eq!(replies.next().unwrap()["value"], json!(kept));
    drop(input);
    assert_eq!(child.0.wait().unwrap().code(), Some(1));
    assert_eq!(Party::reopen(desk).ok("token list"), json!(kept));
}

#[test]
fn a_second_process_may_read_an_open_game_but_not_play_it() {
    let mut party = Party::new();
    for args in ["run game.fsgame", "run ./game.fsgame", "view game.fsgame"] {
        assert!(failure(&party.desk, args).contains("game.fsgame: it is open in another Farscroll"));
    }
    assert!(failure(&party.desk, "new -o game.fsgame").contains("already exists"));
    let info: Value =
        serde_json::from_slice(&party.desk.farscroll("info game.fsgame --json").output().unwrap().stdout)
            .unwrap();
    assert_eq!((&info["tokens"], &info["chunks"]), (&json!(["Ann", "Ben"]), &json!(12)));
    party.ok("token add Orc 1,1");
    assert_eq!(Party::reopen(party.leave()).ok("token list"), json!(["Ann", "Ben", "Orc"]));
}

#[test]
fn files_that_are_not_sound_games_are_named_and_left_alone() {
    let desk = Party::new().leave();
    let game = fs::read(desk.path("game.fsgame")).unwrap();
    let with = |offset: usize, byte: u8| [&game[..offset], &[byte], &game[offset + 1..]].concat();
    let cases = [
        (Vec::new(), "game"),
        (game[..5000].to_vec(), "damaged"),
        (with(63, 9), "format 9"),
        (with(70, 0), "not a game"),
        (b"token list, and so on".to_vec(), "not a game"),
    ];
    for (bytes, cause) in cases {
        let path = desk.write("bad.fsgame", &bytes);
        let message = failure(&desk, "run bad.fsgame");
        assert!(message.starts_with("farscroll: bad.fsgame: ") && message.contains(cause), "{message}");
        assert_eq!(fs::read(path).unwrap(), bytes);
    }
    assert!(
        failure(&desk, "run absent.fsgame").contains("absent.fsgame") && !desk.path("absent.fsgame").exists()
    );
    assert!(
        failure(&desk, "new absent.fspack -o new.fsgame").contains("absent.fspack")
            && !desk.path("new.fsgame").exists()
    );
}

#[test]
fn a_game_finds_its_packs_wherever_it_goes_and_names_those_that_it_cannot() {
    let mut party = Party::new();
    let elsewhere = Desk::new();
    party.ok(&format!(
        "save copy {}\ntoken remove Ben",
        farscroll_table::quoted(&elsewhere.path("game.fsgame").to_string_lossy())
    ));
    let mut copy = Party::reopen(elsewhere);
    assert_eq!(copy.ok("as Alice token list"), json!(["Ann", "Ben"]));

    let (old, moved) = (party.leave(), Desk::new());
    _ = ["game.fsgame", "out.fspack"].map(|name| fs::rename(old.path(name), moved.path(name)).unwrap());
    let mut party = Party::reopen(moved);
    party.refused("as Alice token move Ann 12,4", "blocked");

    let desk = party.leave();
    fs::rename(desk.unzip(), desk.path("folder")).unwrap();
    fs::remove_file(desk.path("out.fspack")).unwrap();
    assert!(failure(&desk, "render game.fsgame -o x.png").contains("out.fspack: this pack is missing"));
    fs::rename(desk.path("folder"), desk.path("out.fspack")).unwrap();
    assert!(
        Table::open(&desk.path("game.fsgame"), IMPORTER).unwrap().missing_packs().is_empty(),
        "unzipped, it is the same pack"
    );

    fs::remove_dir_all(desk.path("out.fspack")).unwrap();
    let mut repainted = rooms();
    repainted["image"] = base64_simd::STANDARD
        .encode_to_string(encoded(
            &image::imageops::flip_vertical(&painting(480, 160)),
            image::ImageFormat::Png,
        ))
        .into();
    desk.chunk(&desk.write("Rooms.uvtt", repainted.to_string()), &cut(5));
    let mut party = Party::reopen(desk);
    party.refused("token list", "out.fspack: this pack has changed");
    assert!(!party.refused("as Alice token list", "ask the GM").contains("out.fspack"));
}

#[test]
fn a_revised_pack_keeps_tokens_fog_and_doors_by_position() {
    let mut map = rooms();
    map["portals"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "bounds": [point(20.0, 8.0), point(20.0, 9.0)], "closed": true }));
    let mut party = Party::on(&map);
    party.ok("door open 10,4.5\ndoor lock 20,8.5\ntoken add Orc 5.5,1.5\ntoken add Far 28,5\nas Alice token move Ann 12.5,4.5");
    let (fog, desk) = (party.ok("fog show"), party.leave());

    // It is taller and narrower, is cut differently, has a new wall, and has lost a door.
    let mut revised = uvtt(26, 14, 16);
    (revised["line_of_sight"], revised["portals"]) =
        (rooms()["line_of_sight"].clone(), rooms()["portals"].clone());
    let walls = [
        [point(5.5, 0.0), point(5.5, 2.0)],
        [point(0.0, 10.0), point(26.0, 10.0)],
        [point(20.0, 8.0), point(20.0, 9.0)],
    ];
    revised["line_of_sight"].as_array_mut().unwrap().extend(walls.map(|wall| json!(wall)));
    desk.chunk(&desk.write("Rooms.uvtt", revised.to_string()), &cut(7));
    let mut party = Party::reopen(desk);
    let misfits = party.ok(&format!(
        "pack update {}",
        farscroll_table::quoted(&party.desk.path("out.fspack").to_string_lossy())
    ));
    let expected = [
        "the door at 20,8.5 is gone",
        "the token Orc at 5.5,1.5 is in a wall",
        "the token Far at 28,5 is off the map",
    ];
    assert_eq!(misfits["misfits"], json!(expected));
    let mut party = Party::reopen(party.leave());
    assert_eq!((party.ok("fog show"), party.ok("token show Ann")["chunk"].clone()), (fog, json!("B1")));
    party.ok("as Alice token move Ann 8.5,4.5");
}

#[test]
fn the_wrong_pack_reveals_nothing_and_can_be_undone() {
    let (mut party, other) = (Party::new(), Desk::new());
    party.ok("door set 10,4.5 secret\ntoken add Far 15,5 --owner Bob --sight 1");
    let (fog, state) = (party.ok("fog show"), party.state());
    let wrong = other.write("Field.uvtt", uvtt(14, 30, 8).to_string());
    let updated = party.ok(&format!("pack update {}", farscroll_table::quoted(&wrong.to_string_lossy())));
    assert_eq!(updated["misfits"].as_array().unwrap().len(), 2);
    assert_eq!((party.ok("token set Far --sight 9\nundo\nundo\nfog show"), party.state()), (fog, state));
    party.ok("token move Ann 9.5,4.5");
    party.refused("as Alice door open 10,4.5", "no token beside");
    party.ok(&format!(
        "pack update {}\nundo",
        farscroll_table::quoted(&party.desk.path("out.fspack").to_string_lossy())
    ));
}

#[test]
fn a_raw_maps_pack_is_saved_beside_the_game_and_never_in_a_cache() {
    let (maps, desk) = (Desk::new(), Desk::new());
    let raw = maps.write("Rooms.uvtt", rooms().to_string());
    desk.write("Rooms.fspack", "someone else's file");
    assert!(desk.farscroll("new -o game.fsgame").arg(&raw).output().unwrap().status.success());
    let mut party = Party::reopen(desk);
    assert_eq!(
        party.ok(&format!("pack add {}", farscroll_table::quoted(&raw.to_string_lossy())))["map"],
        "Rooms 2"
    );
    drop(maps);
    let desk = party.leave();
    assert_eq!(desk.listing(), ["Rooms 2.fspack", "Rooms.fspack", "game.fsgame"]);
    assert!(Party::reopen(desk).table.missing_packs().is_empty());
}

/// It was written by the first release, whose index this one no longer reads.
#[test]
fn a_pack_of_the_first_release_opens_whole() {
    let desk = Desk::new();
    let old =
        farscroll_world::Pack::open(&desk.write("old.fspack", include_bytes!("../fixtures/format-1.fspack")))
            .unwrap();
    let summary = old.summary().unwrap();
    assert_eq!((summary.chunks, summary.wall_length, summary.doors, summary.lights), (4, 3.0, 1, 1));
    assert_eq!(
        old.tile(farscroll_world::TileKey { art: farscroll_world::ArtId(0), level: 0, x: 0, y: 0 })
            .unwrap()
            .size
            .to_array(),
        [32, 32]
    );
    desk.write("eyes.txt", "\u{feff}0.5 0.5\r\n\r\n2, 0.5\r\n-1 1\r\n");
    let survey: Value = serde_json::from_slice(
        &desk.farscroll("sight old.fspack --eyes eyes.txt --json").output().unwrap().stdout,
    )
    .unwrap();
    assert!(
        (survey["areas"][0].as_f64().unwrap() - 8.0).abs() < 1e-9
            && survey["query_us"].as_f64().unwrap() > 0.0
    );
    assert_eq!(survey["areas"].as_array().unwrap()[1..], [Value::Null, Value::Null]);
}

#[test]
fn a_game_of_format_1_opens_whole() {
    let desk = Desk::new();
    desk.write("format-1.fspack", include_bytes!("../fixtures/format-1.fspack"));
    desk.write("game.fsgame", include_bytes!("../fixtures/format-1.fsgame"));
    let mut party = Party::reopen(desk);
    let ann = party.ok("as Alice token show Ann");
    assert_eq!(
        [&ann["at"], &ann["hp"], &ann["markers"], &ann["light"]["cone"]],
        [&json!([2.5, 3.5]), &json!(7), &json!(["prone"]), &json!(90.0)]
    );
    let picture = party.table.game().tokens.values().find_map(|token| token.picture).unwrap();
    assert_eq!(party.table.picture(picture).unwrap().dimensions(), (32, 32));
    assert_eq!(
        (party.table.game().fixtures.len(), party.ok("as Alice overlay list")[0]["text"].clone()),
        (3, json!("A lever"))
    );
    assert!(
        party.remembers("Alice", "3.5,0.5")
            && party.remembers("Alice", "1,1")
            && !party.remembers("Alice", "2.5,0.5")
    );
    assert_eq!(party.ok("!7 as Alice token move Ann 2.5,3.5")["distance"], 1.5);
    assert_eq!(party.ok("as Alice undo\ntoken show Ann")["at"], json!([1.5, 3.5]));
    assert_eq!(party.ok("maze add Deep\nmap use Deep\nmaze pin 5,5\nchunk show 5,5")["pinned"], true);
}
