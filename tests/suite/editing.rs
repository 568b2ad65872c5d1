//! Groups, layers and scripts, by their laws.

use farscroll_renderer::GpuChoice;
use farscroll_table::{Hall, Person, Table};
use farscroll_viewer::{IMPORTER, Offscreen, Subject, Viewpoint};
use farscroll_world::{Area, DVec2, DoorState, Fixture, Land, Pack, Scenery, dvec2, uvec2};
use image::RgbImage;
use serde_json::json;

use crate::company::*;
use crate::party::*;
use crate::support::*;

/// Something of every kind, on imported art and over it.
const KEEP: &str = "group open => $g
cell rect $g.edits masonry 12,1 17,6
cell rect $g.edits boards 13,2 16,5
cell paint $g.edits door 14,6
cell paint $g.edits brazier 15,3
cell paint $g.edits water 9,1 11,2
place wall $g.edits 3,1 6,2 6,5 --kind one-way
place wall $g.edits 1,8 8,8
place door $g.edits 4,8 6,8
place light $g.edits 4,4 --cone 90 --facing 30
place prop $g.edits table 3,6 --size 2 --turn 30
place exit $g.edits 2,0 3,0
place note $g.edits 7,7 Hollow
layer new => $g.tile
layer place $g.tile Library 21,0 --pack built-in --turn 90";

fn keep() -> Party {
    let mut party = Party::new();
    party.ok(KEEP);
    party
}

/// A group as it is drawn, and the area in sight from all over it.
struct Looks(RgbImage, Vec<f64>);

impl Looks {
    fn of(party: &mut Party, name: &str) -> Self {
        let (id, layer) = party.table.game().find(name).unwrap();
        let built = party.table.built(id, layer).unwrap();
        let mut picture = RgbImage::new(30 * 32, 10 * 32);
        for x in 0..2 {
            let tile =
                built.picture(farscroll_world::TileKey { art: farscroll_world::ArtId(0), level: 2, x, y: 0 });
            image::imageops::replace(&mut picture, &rgb(tile.unwrap()), 512 * i64::from(x), 0);
        }
        let eyes = built.canvas().squares().map(|square| square.as_dvec2() + dvec2(0.43, 0.61));
        let mut scenery = Scenery::new(Land::from(built), []);
        Self(picture, eyes.map(|eye| scenery.sight(eye, 50.0).unwrap().area()).collect())
    }

    fn is_like(&self, other: &Self) -> bool {
        worst_difference(&self.0, &other.0) <= 1
            && self.1.iter().zip(&other.1).all(|(a, b)| (a - b).abs() < 1e-3)
    }
}

#[test]
fn four_turns_or_two_flips_change_nothing() {
    let mut party = keep();
    let (state, looks) = (party.state(), Looks::of(&mut party, "$g"));
    for layer in ["$g.map", "$g.edits", "$g.tile"] {
        for (verb, how, times) in
            [("turn", "", 4), ("turn", "180", 2), ("flip", "", 2), ("flip", "top-bottom", 2)]
        {
            for time in 1..=times {
                party.ok(&format!("layer {verb} {layer} {how}"));
                assert_eq!(party.state() == state, time == times, "{verb} {layer} {how}");
            }
        }
    }
    assert!(Looks::of(&mut party, "$g").is_like(&looks));
}

#[test]
fn turning_and_flipping_carry_walls_their_sides_and_exits() {
    let mut party = Party::new();
    party.ok("group new 6x6 --terrain earth => $g\nplace wall $g 2,0 2,6 --kind one-way\nplace exit $g 0,0 1,0\ncell paint $g chest 0,1");
    let sees = |party: &mut Party, from: &str, to: &str| {
        party.ok(&format!("mask sight $g {from} => @s\nmask get @s {to}")) == 1.0
    };
    let before = [sees(&mut party, "0.5,3.5", "4,3"), sees(&mut party, "4.5,3.5", "0,3")];
    assert_ne!(before[0], before[1]);
    party.ok("layer flip $g");
    assert_eq!([sees(&mut party, "5.5,3.5", "1,3"), sees(&mut party, "1.5,3.5", "5,3")], before);
    party.ok("layer turn $g");
    assert_eq!([sees(&mut party, "2.5,5.5", "2,1"), sees(&mut party, "2.5,1.5", "2,5")], before);
    assert_eq!(party.ok("place list $g")[1], json!({"kind": "exit", "from": [6.0, 6.0], "to": [6.0, 5.0]}));
    assert_eq!(party.ok("cell show $g 4,5")["bonus"], "chest");
}

#[test]
fn an_upper_square_hides_the_walls_beneath_it_and_an_empty_one_does_not() {
    let mut party = Party::new();
    party.ok("group open => $g\ncell paint $g chest 9,7 10,7");
    party.refused("as Alice token move Ann 9.5,7.5 10.5,7.5", "");
    party.ok("cell paint $g earth 9,7 10,7\nas Alice token move Ann 9.5,7.5 10.5,7.5");
    party.ok("layer set $g.edits --hide");
    party.refused("as Alice token move Ann 9.5,7.5", "");
    party.ok("layer set $g.edits --show\nlayer order $g.edits 1");
    party.refused("as Alice token move Ann 9.5,7.5", "");
    party.refused("as Alice cell paint $g earth 1,1", "GM");
}

#[test]
fn flattening_keeps_the_picture_and_the_sight() {
    let mut party = keep();
    for change in
        ["layer move $g.edits 3,1", "layer flip $g.map", "layer turn $g.tile", "layer order $g.tile 1"]
    {
        let before = Looks::of(&mut party, "$g");
        party.ok(change);
        let looks = Looks::of(&mut party, "$g");
        assert!(!looks.is_like(&before), "{change} did nothing");
        assert_eq!(party.ok("group flatten $g => $flat\nshow $flat")["layers"].as_array().unwrap().len(), 1);
        assert!(Looks::of(&mut party, "$flat").is_like(&looks), "after {change}");
    }
}

#[test]
fn cutting_out_and_flattening_restores_the_map() {
    let mut party = keep();
    party.ok("group flatten $g");
    let looks = Looks::of(&mut party, "$g");
    for seed in 0..5 {
        party.ok(&format!("mask noise 30x10 --seed {seed} --scale 4 => @m\nmask cut @m $g.map => $g.part"));
        assert!(!Looks::of(&mut party, "$g.map").is_like(&looks));
        assert!(Looks::of(&mut party, "$g").is_like(&looks), "cut by seed {seed}");
        party.ok("group flatten $g");
        assert!(Looks::of(&mut party, "$g").is_like(&looks), "flattened, by seed {seed}");
    }
}

fn any_edit(dice: &mut fastrand::Rng) -> String {
    let layer = ["$g.map", "$g.edits", "$g.tile", "$g.new", "$g", "$h"][dice.usize(..6)];
    let paint = ["rock", "earth", "water", "door", "campfire", "empty"][dice.usize(..6)];
    let [from, to] = [(); 2].map(|()| format!("{},{}", dice.i32(-1..31), dice.i32(-1..11)));
    match dice.u8(..26) {
        0 | 1 => format!("cell paint {layer} {paint} {from} {to} --size {}", dice.u8(1..4)),
        2 => format!("cell rect {layer} {paint} {from} {to}"),
        3 => format!("cell flood {layer} {paint} {from}"),
        4 => format!("place wall {layer} {from} {to}"),
        5 => format!("place door {layer} {from} {to}"),
        6 => format!("place move {layer} {from} {to} {}", ["", "--end"][dice.usize(..2)]),
        7 => format!("place remove {layer} {from}"),
        8 => format!("layer move {layer} {},{}", dice.i8(-3..4), dice.i8(-3..4)),
        9 => format!("layer {} {layer}", ["turn", "flip", "merge", "remove"][dice.usize(..4)]),
        10 => format!("layer order {layer} {}", dice.u8(1..4)),
        11 => format!(
            "layer set {layer} {}",
            ["--hide", "--show", "--opacity 50", "--terrain sand"][dice.usize(..4)]
        ),
        12 => format!("layer copy {layer} => $g.new"),
        13 => format!("group {} $g 20x8 --at {from}", ["crop", "expand"][dice.usize(..2)]),
        14 => format!("group combine $g $g --by {from} => $h"),
        15 => ["group flatten $g", "group copy $h => $g", "object remove $h", "object remove @m"]
            [dice.usize(..4)]
        .to_owned(),
        16 | 17 => format!("mask noise 12x9 --at {from} --seed {} => @m", dice.u8(..)),
        18 => format!("mask wand {layer} {from} => @m"),
        19 => format!("mask {} @m 1", ["grow", "shrink"][dice.usize(..2)]),
        20 => format!("mask fill @m {layer} {paint}"),
        21 => format!("mask cut @m {layer} => $g.new"),
        22 => format!("mask {} @m {layer}", ["walls", "delete"][dice.usize(..2)]),
        23 => format!("layer place {layer} Rotunda {from} --pack built-in"),
        24 => format!("door open {from}"),
        _ => format!("place retype {layer} {from} secret"),
    }
}

#[test]
fn undoing_any_run_of_commands_restores_the_start_and_what_is_shown_keeps_up() {
    for seed in 0..8 {
        let (mut party, mut dice) = (keep(), fastrand::Rng::with_seed(seed));
        let whole = |party: &Party| {
            let open = party
                .table
                .game()
                .fixtures
                .values()
                .filter(|own| matches!(own, Fixture::Door(door) if door.state == DoorState::Open));
            format!("{} {:?}", party.state(), Vec::from_iter(open))
        };
        let (looks, mut states, mut lines) = (Looks::of(&mut party, "$g"), vec![whole(&party)], Vec::new());
        for _ in 0..70 {
            let line = any_edit(&mut dice);
            let (is_done, state) = (party.table.run(Person::Gm, &line).outcome.is_ok(), whole(&party));
            if states.last() != Some(&state) {
                assert!(is_done, "{line}");
                states.push(state);
                lines.push(line);
            }
        }
        assert!(lines.len() > 20);
        let (map, area) = (party.table.game().gm_map(), Area::new([-40; 2].into(), [150; 2].into()));
        let seen = |party: &mut Party| {
            let eyes = area.squares().step_by(7).map(|square| square.as_dvec2() + 0.43);
            let scenery = party.table.scenery(map).unwrap();
            let edge = scenery.edge().unwrap();
            Vec::from_iter(
                eyes.filter(|&eye| edge.contains(eye))
                    .map(|eye| scenery.sight(eye, 30.0).unwrap().area().round()),
            )
        };
        let kept_up = seen(&mut party);
        party = Party::reopen(party.leave());
        assert_eq!(seen(&mut party), kept_up, "{lines:?}");
        for (state, line) in states.iter().zip(&lines).rev() {
            party.ok("undo");
            assert!(whole(&party) == *state, "seed {seed}: {line}");
        }
        assert!(Looks::of(&mut party, "$g").is_like(&looks));
        lines.iter().for_each(|_| _ = party.ok("redo"));
        assert!(Some(whole(&party)) == states.pop());
    }
}

#[test]
fn a_saved_pack_is_what_was_played_on() {
    let mut party = keep();
    party.desk.save("own.png", &painting(90, 70));
    let path = |name: &str| party.desk.path(name).display().to_string();
    let (own, saved, used) = (path("own.png"), path("keep.fspack"), path("out.fspack"));
    let plain = Looks::of(&mut party, "$g");
    party.ok(&format!("material add marble {own} --as floor\nmaterial add idol {own}"));
    party.ok("cell rect $g.edits marble 1,2 2,3\ncell paint $g.edits idol 8,5");
    std::fs::remove_file(own).unwrap();
    party.refused(&format!("group save $g {used}"), "uses that pack");
    party.refused(&format!("group save $g {}", party.path().display()), "");
    party.ok(&format!("group save $g {saved} --grid 32 --author Us"));
    let mut party = Party::reopen(party.leave());
    let (looks, pack) = (Looks::of(&mut party, "$g"), Pack::open(saved.as_ref()).unwrap());
    assert!([(48, 80), (272, 176)].iter().all(|&(x, y)| plain.0[(x, y)] != looks.0[(x, y)]));
    assert!(psnr(&rgb(level(&pack, 0)), &looks.0) > 30.0 && pack.manifest().author.as_deref() == Some("Us"));
    let mut scenery = Scenery::new(Land::from(std::sync::Arc::new(pack)), []);
    for (square, area) in Area::new([0; 2].into(), [30, 10].into()).squares().zip(looks.1) {
        let eye: DVec2 = square.as_dvec2() + dvec2(0.43, 0.61);
        assert!((scenery.sight(eye, 50.0).unwrap().area() - area).abs() < 0.01, "from {eye}");
    }
}

#[test]
fn opening_a_map_in_the_editor_changes_nothing_in_play() {
    let mut party = Party::new();
    party.ok("door open 10,4.5\nwall add 3,1 5,2\nlight add 14,2\nmap set --ambient dusk");
    let picture = |party: &Party| {
        let (table, game) = (Table::open_to_read(&party.path()).unwrap(), party.table.game());
        let subject =
            Subject::Game(table.into(), game.gm_map(), Viewpoint::Of(game.audience_named("Alice").unwrap()));
        Offscreen::new(subject, uvec2(480, 160), GpuChoice::default())
            .unwrap()
            .picture(&looking(dvec2(15.0, 5.0), 16.0))
            .unwrap()
    };
    let before = picture(&party);
    party.ok("group open => $g");
    assert!(psnr(&picture(&party), &before) > 40.0);
    party.refused("object remove $g", "plays it");
}

#[test]
fn players_get_each_edit_while_they_play() {
    let Party { table, desk: _desk } = Party::new();
    let mut hall = Hall::from(table);
    let mut alice = Visitor::join(&mut hall, "Alice");
    gm(&mut hall, "group open => $g\ncell rect $g rock 4,0 4,9");
    assert!(alice.give(&mut hall, "token move Ann 6.5,4.5").is_err());
    alice.check(hall.table_mut(), "walled in");
    gm(&mut hall, "cell paint $g door 4,4\ncell paint $g earth 4,4");
    alice.give(&mut hall, "token move Ann 3.5,4.5").unwrap();
    alice.give(&mut hall, "door open 4.5,4.5").unwrap();
    alice.give(&mut hall, "token move Ann 6.5,4.5").unwrap();
    alice.check(hall.table_mut(), "let out");
}

#[test]
fn scripts_call_scripts_with_arguments_and_a_result_as_one_step() {
    let mut party = Party::new();
    std::fs::create_dir(party.desk.path("lib")).unwrap();
    party.desk.write("lib/ring.txt", "\u{feff}mask rect {1} --at {2=0,0} => @_a\r\nmask shrink @_a 1 => @_b\r\nmask difference @_a @_b\r\nreturn @_a\r\nnonsense");
    party.desk.write(
        "lib/two.txt",
        "mask rect 1x1 --at 50,0 => @_a\nscript run ring.txt {1} 9,9 => @_b\nmask union @_a @_b\nreturn @_a",
    );
    party.desk.write("lib/loop.txt", "mask rect 1x1 => @kept\nscript run loop.txt");
    party.desk.write("lib/bad.txt", "mask rect 1x1 => @kept\n\nmask grow @nothing 1");
    let (folder, start) = (party.desk.path("lib"), party.state());
    let run = |rest: &str| format!("script run {}/{rest}", folder.display());
    party.ok(&run("two.txt 5x4 => @made"));
    assert_eq!((party.ok("mask count @made"), party.ok("object list")), (json!(15), json!(["@made"])));
    party.ok("undo");
    assert_eq!(party.state(), start);
    party.refused(&run("loop.txt"), "16 deep");
    party.refused(&run("bad.txt"), "bad.txt:3");
    party.refused(&run("two.txt => @made"), "argument 1");
    party.refused(&run("two.txt \"5x4 --value 0\" => @made"), "5x4 --value 0");
    party.refused(&format!("as Alice {}", run("bad.txt")), "GM");
}

#[test]
fn the_cave_script_makes_a_connected_cave_for_any_seed() {
    let (mut party, mut sizes) = (Party::new(), std::collections::BTreeSet::new());
    for seed in 0..8 {
        party.ok(&format!("script run {}/examples/cave.txt {seed} => $cave", env!("CARGO_MANIFEST_DIR")));
        let rock = party.ok("mask terrain $cave rock => @m\nmask count @m").as_u64().unwrap();
        let open = party.ok("mask wand $cave 23,18 => @m\nmask count @m").as_u64().unwrap();
        assert!(rock + open == 48 * 36 && (300..1200).contains(&open), "seed {seed}: {rock} and {open}");
        sizes.insert(open);
    }
    assert!(sizes.len() > 5);
    party.ok("group play $cave\ntoken send cave 23.5,18.5 Ann\nas Alice token move Ann 23.5,19.5");
}

#[test]
fn the_tutorial_makes_a_geomorph_that_the_labyrinth_uses() {
    let (desk, page) = (Desk::new(), include_str!("../../docs/editor-tutorial.md"));
    let blocks = page.split("```farscroll").skip(1).map(|rest| rest.split("```").next().unwrap());
    desk.write("script", blocks.collect::<String>());
    for line in ["maze -o game.fsgame --seed 3", "run game.fsgame script"] {
        let output = desk.farscroll(line).output().unwrap();
        assert!(output.status.success(), "{}", stderr(&output));
    }
    let shrine = chunk_named(&Pack::open(&desk.path("shrine.fspack")).unwrap(), "shrine");
    assert_eq!((shrine.exits.len(), shrine.doors.len(), shrine.lights.len()), (3, 1, 2));
    let mut party = Party { table: Table::open(&desk.path("game.fsgame"), IMPORTER).unwrap(), desk };
    let mut is_shrine = |at: &str| party.ok(&format!("chunk show {at}"))["name"] == "shrine";
    assert!(is_shrine("25,25") && (0..400).any(|step| is_shrine(&format!("{},505", step * 10 + 5))));
}

#[test]
fn a_game_of_format_4_opens_whole() {
    let desk = Desk::new();
    desk.write("format-1.fspack", include_bytes!("../fixtures/format-1.fspack"));
    desk.write("game.fsgame", include_bytes!("../fixtures/format-4.fsgame"));
    let mut party = Party::reopen(desk);
    let (square, things) = (party.ok("cell show $g 3,0"), party.ok("place list $g"));
    assert_eq!([&square["terrain"], &square["art"]], [&json!("amber"), &json!(true)]);
    assert_eq!([&things[1]["kind"], &things[3]["text"]], ["door", "Hollow"]);
    assert_eq!(party.ok("cell show $g 0,3")["bonus"], "chest");
    assert_eq!(party.ok("show %w")["rows"], json!(["0.5:moss"]));
    assert_eq!([party.ok("mask get @m 1,1"), party.ok("undo\nmask get @m 1,1")], [0.9095, 0.0905]);
}

#[test]
fn a_painted_secret_door_looks_like_the_wall_to_a_player() {
    let picture = |painting: &str| {
        let mut party = Party::new();
        party.ok("group new 24x14 --terrain masonry => $d\ncell rect $d flagstones 3,3 10,10\ncell paint $d flagstones 12,5 16,5");
        party.ok(&format!("{painting}\ngroup play $d\ntoken add A 6.5,6.5 --owner Alice"));
        let (table, game) = (Table::open_to_read(&party.path()).unwrap(), party.table.game());
        let subject =
            Subject::Game(table.into(), game.gm_map(), Viewpoint::Of(game.audience_named("Alice").unwrap()));
        Offscreen::new(subject, uvec2(448, 448), GpuChoice::default())
            .unwrap()
            .picture(&looking(dvec2(7.0, 7.0), 32.0))
            .unwrap()
    };
    let wall = picture("show $d");
    for door in [
        "cell paint $d flagstones 11,5\ncell paint $d secret-door 11,5",
        "cell paint $d secret-door 6,2",
        "cell paint $d secret-door 2,6",
    ] {
        assert!(worst_difference(&picture(door), &wall) < 12, "{door}");
    }
    assert!(worst_difference(&picture("cell paint $d flagstones 11,5\ncell paint $d door 11,5"), &wall) > 50);
}

#[test]
fn a_token_that_an_edit_buries_sees_nothing() {
    for rock in ["masonry", "rock"] {
        let mut party = Party::new();
        party.ok(&format!("group new 24x14 --terrain {rock} => $d\ncell rect $d tiles 3,3 10,10\ncell rect $d tiles 15,3 20,6"));
        party.ok("group play $d\ntoken add A 10.5,7.5 --owner Alice\ntoken send d 4.5,4.5 Ann Ben");
        let mut hall = Hall::from(party.table);
        let (mut alice, before) = (Visitor::join(&mut hall, "Alice"), gm(&mut hall, "as Alice fog show"));
        gm(&mut hall, &format!("cell rect $d {rock} 9,6 10,8"));
        alice.settle(&mut hall);
        alice.check(hall.table_mut(), rock);
        assert_eq!(gm(&mut hall, "undo\nas Alice fog show"), before);
    }
}

#[test]
fn locks_and_secrets_set_in_play_move_with_their_doors() {
    for (before, after, refusal) in [
        ("door lock 10,4.5", "", "locked"),
        ("", "door lock 10,4.5", "locked"),
        ("door set 10,4.5 secret", "", "no token beside a door"),
        ("", "door open 10,4.5\ndoor set 10,4.5 secret\ndoor close 10,4.5", "no token beside a door"),
        (
            "",
            "cell rect $g.map masonry 10,0 10,9\ncell paint $g.map tiles 9,4 11,4\ncell paint $g.map door 10,4\nplace remove $g 10,4.5\ndoor lock 10.5,4.5",
            "locked",
        ),
    ] {
        let mut party = Party::new();
        party.ok([before, "group open => $g", after, "layer move $g.map 0,1", "token move Ann 9.5,5.5"]
            .join("\n")
            .replace("\n\n", "\n")
            .trim());
        party.refused("as Alice door open 10.2,5.5", refusal);
        party.ok("undo\nundo\ndoor unlock 10.2,4.5\ndoor set 10.2,4.5 door\ntoken move Ann 9.5,4.5\nas Alice door open 10.2,4.5");
    }
}

#[test]
fn a_layer_flips_within_its_squares_and_turns_back_to_where_it_was() {
    let mut party = Party::new();
    party.ok(
        "group new 10x10 => $s\ncell rect $s earth 0,0 9,9\nplace exit $s 2,0 3,0\nlayer flip $s top-bottom",
    );
    assert_eq!(
        (party.ok("show $s.ground")["area"].clone(), party.ok("place list $s")[0]["from"].clone()),
        (json!([0, 0, 10, 10]), json!([2.0, 10.0]))
    );
    for size in ["10x6", "9x6"] {
        party.ok(&format!("group new {size} --terrain rock => $k\ncell rect $k earth 1,1 8,2"));
        let start = party.state();
        for turns in [&[90, 270][..], &[270, 90], &[90, 180, 90], &[90; 4]] {
            turns.iter().for_each(|turn| _ = party.ok(&format!("layer turn $k {turn}")));
            assert!(party.state() == start, "{size} {turns:?}");
        }
    }
}

#[test]
fn a_group_is_described_and_exported_with_its_notes() {
    let desk = keep().leave();
    let info = json_from(&desk, "info game.fsgame --json");
    assert!(info["bounds"] == json!([0.0, 0.0, 30.0, 10.0]) && info["doors"].as_u64().unwrap() >= 3);
    assert!(desk.farscroll("export game.fsgame -o scene.json").output().unwrap().status.success());
    assert!(std::fs::read_to_string(desk.path("scene.json")).unwrap().contains("Hollow"));
}

#[test]
fn a_tile_that_is_touched_up_is_what_it_would_be_if_painted_afresh() {
    let (mut party, mut dice) = (keep(), fastrand::Rng::with_seed(3));
    party.ok("group expand $g 1500x11 --at -3,0");
    let id = party.table.game().find("$g").unwrap().0;
    for _ in 0..60 {
        let line = any_edit(&mut dice);
        _ = (!line.starts_with("group")).then(|| party.table.run(Person::Gm, &line));
        let built = party.table.built(id, None).unwrap();
        let (game, canvas) = (party.table.game(), built.canvas());
        for layer in &game.group(id).unwrap().layers {
            assert_eq!(
                built.bounds_of(layer.id),
                layer.bounds(&game.content(id, layer.id), canvas),
                "{line}"
            );
        }
        for level in [3, 6, 9] {
            let key = farscroll_world::TileKey { art: farscroll_world::ArtId(0), level, x: 0, y: 0 };
            let (tile, fresh) = (built.tile(key).unwrap(), built.picture(key).unwrap());
            let padded =
                image::RgbaImage::from_raw(tile.size.x + 2, tile.size.y + 2, tile.texels.into_flattened())
                    .unwrap();
            let inner = |x: u32, y: u32| fresh[(x.clamp(1, tile.size.x) - 1, y.clamp(1, tile.size.y) - 1)];
            assert!(
                worst_difference(&padded, &image::RgbaImage::from_fn(padded.width(), padded.height(), inner))
                    <= 1,
                "{line}, level {level}"
            );
        }
    }
}

#[test]
fn a_token_may_stand_any_distance_off_a_group() {
    let mut party = keep();
    party.ok("track on\nturn add Ann 1\ntoken set Ann --light torch");
    for at in ["9e11,-9e11", "900000000003,-900000000001", "-3e9,5", "2.5,4.5"] {
        party.ok(&format!("token move Ann {at}\nas Alice token list"));
    }
    assert_eq!(party.at("Ann"), json!([2.5, 4.5]));
}
