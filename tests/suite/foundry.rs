//! Foundry's scenes, of each version and in each container.

use std::fs;
use std::io::Write;
use std::path::Path;

use farscroll_chunker::{Cutting, Options};
use farscroll_renderer::GpuChoice;
use farscroll_table::{Audience, Table};
use farscroll_viewer::{Offscreen, Subject, Viewpoint};
use farscroll_world::{ArtId, Blocks, DVec2, DoorKind, DoorState, Pack, Stops, dvec2, uvec2};
use image::{Rgb, RgbImage, Rgba, RgbaImage};
use serde_json::{Value, json};

use crate::party::Party;
use crate::support::*;

/// Of version 12, unpadded: 12 by 8 squares of 50 px, with one wall of each kind, and one of each other thing.
pub fn keep() -> Value {
    let wall = |x: u32, more: Value| {
        let mut wall = json!({ "c": [x * 50, 50, x * 50, 150], "move": 20, "sight": 20, "light": 20 });
        wall.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        wall
    };
    json!({
        "_id": "keep", "name": "The Keep", "width": 600, "height": 400, "padding": 0,
        "grid": { "size": 50, "type": 1, "distance": 1.5, "units": "m" },
        "background": { "src": "modules/keep/maps/Caf%C3%A9%20keep.png" }, "foreground": "modules/keep/maps/roof.png",
        "environment": { "globalLight": { "enabled": true } },
        "walls": [
            wall(1, json!({})), wall(2, json!({ "sight": 0, "light": 0 })), wall(3, json!({ "sight": 10, "light": 10 })),
            wall(4, json!({ "move": 0 })), wall(5, json!({ "dir": 1 })), wall(6, json!({ "dir": 2 })),
            wall(7, json!({ "door": 1, "ds": 2 })), wall(8, json!({ "door": 2 })), wall(9, json!({ "door": 1, "ds": 1, "sight": 0 })),
        ],
        "lights": [{ "x": 100, "y": 300, "rotation": 90, "config": { "bright": 3, "dim": 6, "angle": 60, "color": "#ff8000", "alpha": 0.5 } }],
        "tiles": [
            { "x": 50, "y": 200, "width": 100, "height": 50, "texture": { "src": "modules/keep/maps/rug.png" } },
            { "x": 0, "y": 0, "width": 50, "height": 50, "texture": { "src": "modules/other/lost.png" } },
        ],
        "tokens": [{ "name": "Guard", "x": 200, "y": 250, "width": 2, "height": 2 }, { "name": "Lurker", "x": 0, "y": 350, "hidden": true }],
        "notes": [{ "x": 575, "y": 25, "text": "The trapdoor" }],
        "sounds": [{ "x": 25, "y": 25, "radius": 3, "path": "modules/keep/drip.ogg" }],
        "drawings": [{ "x": 300, "y": 0, "strokeColor": "#0000ff", "shape": { "type": "p", "points": [0, 10, 100, 10] } }],
        "templates": [{}],
    })
}

/// A module in `keep/`, with no scene yet. The roof covers the map's bottom right corner.
pub fn module(desk: &Desk) {
    ["keep/maps", "keep/packs"].iter().for_each(|folder| fs::create_dir_all(desk.path(folder)).unwrap());
    desk.write("keep/module.json", "{}");
    desk.save("keep/maps/Café keep.png", &RgbImage::from_pixel(600, 400, Rgb([0, 120, 0])));
    desk.save("keep/maps/rug.png", &RgbImage::from_pixel(40, 20, Rgb([0, 0, 220])));
    let roof =
        RgbaImage::from_fn(600, 400, |x, y| Rgba([240, 0, 0, if x >= 400 && y >= 200 { 255 } else { 0 }]));
    roof.save(desk.path("keep/maps/roof.png")).unwrap();
}

pub fn keep_pack(desk: &Desk, options: &Options) -> Pack {
    module(desk);
    desk.chunk(&desk.write("keep/packs/keep.json", keep().to_string()), options)
}

fn files_in(folder: &Path) -> Vec<(std::path::PathBuf, std::time::SystemTime)> {
    let files = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    files
        .flat_map(|path| {
            if path.is_dir() {
                files_in(&path)
            } else {
                vec![(path.clone(), path.metadata().unwrap().modified().unwrap())]
            }
        })
        .collect()
}

#[test]
fn every_scene_of_the_corpus_agrees_with_its_facts() {
    let (Some(corpus), desk) = (corpus(), Desk::new()) else { return };
    let (facts, before) = (fs::read_to_string(corpus.join("FACTS.tsv")).unwrap(), files_in(&corpus));
    let rows: Vec<Vec<&str>> = facts
        .lines()
        .filter(|line| line.starts_with("foundry"))
        .map(|line| line.split('\t').collect())
        .collect();
    assert!(rows.len() > 50);
    for (row, cutting) in rows.iter().zip([Cutting::default(), Cutting::ROOMS].into_iter().cycle()) {
        let (file, scene) =
            row[0].split_once('#').map_or((row[0], None), |(file, id)| (file, Some(id.to_owned())));
        let image = row[10].is_empty().then(|| "none".into());
        let summary = desk
            .chunk(&corpus.join(file), &Options { scene, image, cutting, ..Options::default() })
            .summary()
            .unwrap();
        let fact = |column: usize| row[column].parse::<f64>().unwrap();
        let found = [
            summary.px_per_square.unwrap(),
            summary.doors as f64,
            summary.lights as f64,
            summary.secret_doors as f64,
        ];
        assert_eq!(
            (&*summary.title, found, summary.gridless),
            (row[8], [3, 6, 7, 21].map(fact), fact(13) != 1.0)
        );
        assert!((summary.wall_length - fact(17)).abs() < 0.002, "{}: {}", row[8], summary.wall_length);
        assert!((summary.bounds[2] * fact(3) - fact(11)).abs() < 0.01, "{}", row[8]);
    }
    assert_eq!(files_in(&corpus), before);
}

#[test]
fn walls_lie_on_their_art_under_any_padding_shift_and_stretch() {
    // The origins are worked out by hand. The art is 420 by 300 px, with a mark at 84,60.
    let old = |grid: u32, more: Value| {
        (json!({ "img": "art.png", "grid": grid, "width": 4200, "height": 3000 }), more)
    };
    let new = |grid: Value, more: Value| {
        (json!({ "background": { "src": "art.png" }, "grid": grid, "width": 4200, "height": 3000 }), more)
    };
    for ((mut scene, more), origin, is_gridless) in [
        (old(75, json!({})), dvec2(1050.0, 750.0), false),
        (new(json!({ "size": 75 }), json!({ "padding": 0.25 })), dvec2(1125.0, 750.0), false),
        (
            old(100, json!({ "padding": 0.1, "shiftX": -58, "shiftY": 30, "gridType": 0 })),
            dvec2(558.0, 270.0),
            true,
        ),
        (
            new(
                json!({ "size": 100 }),
                json!({ "padding": 0, "height": 4500, "background": { "src": "art.png", "offsetX": 17, "offsetY": -30 } }),
            ),
            dvec2(-17.0, 30.0),
            false,
        ),
        (new(json!({ "size": 100, "type": 2 }), json!({ "padding": 0.25 })), dvec2(1150.0, 779.4229), true),
        (new(json!({ "size": 100, "type": 4 }), json!({ "padding": 0.25 })), dvec2(1125.833, 850.0), true),
        (
            new(
                json!({ "size": 100 }),
                json!({ "background": null, "shiftX": 20, "levels": [{ "_id": "a", "background": { "src": "art.png" } }] }),
            ),
            dvec2(1080.0, 800.0),
            false,
        ),
    ] {
        let desk = Desk::new();
        desk.save("art.png", &painting(420, 300));
        scene.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        let mark = origin + dvec2(840.0, scene["height"].as_f64().unwrap() / 5.0);
        scene["walls"] = json!([{ "c": [mark.x, mark.y, mark.x + 10.0, mark.y] }]);
        let pack = desk.chunk(&desk.write("scene.json", scene.to_string()), &Options::default());
        let (art, chunks) = (pack.map().art(ArtId(0)), placed(&pack));
        let (placement, chunk) =
            chunks.iter().find(|(_, chunk)| chunk.walls.iter().any(|wall| !wall.copy)).unwrap();
        let on_art = (chunk.walls[0].from + placement.at - art.origin) * art.px_per_square;
        assert!(on_art.distance(dvec2(84.0, 60.0)) < 0.01, "{on_art}: {scene}");
        assert_eq!(pack.manifest().gridless, is_gridless, "{scene}");
        let grid = scene["grid"].as_f64().or(scene["grid"]["size"].as_f64()).unwrap();
        assert!(is_gridless || art.origin.distance((origin / grid).rem_euclid(DVec2::ONE)) < 1e-6, "{scene}");
    }
}

#[test]
fn each_kind_of_wall_keeps_its_meaning_in_both_codings() {
    let desk = Desk::new();
    let chunk = chunk_named(&keep_pack(&desk, &Options::default()), "A1");
    let (curtain, one_way) =
        (Blocks { movement: false, ..Blocks::WALL }, Blocks { one_way: true, ..Blocks::WALL });
    let kinds: Vec<Blocks> = chunk.walls.iter().map(|wall| wall.blocks).collect();
    assert_eq!(kinds, [Blocks::WALL, Blocks::WINDOW, Blocks::TERRAIN, curtain, one_way, one_way]);
    assert_eq!([chunk.walls[4].from.y, chunk.walls[5].from.y], [3.0, 1.0]);
    let doors: Vec<_> = chunk.doors.iter().map(|door| (door.kind, door.state, door.shut.sight)).collect();
    let [locked, secret] = [
        (DoorKind::Door, DoorState::Locked, Stops::Always),
        (DoorKind::Secret, DoorState::Closed, Stops::Always),
    ];
    assert_eq!(doors, [locked, secret, (DoorKind::Door, DoorState::Open, Stops::Never)]);
    let light = &chunk.lights[0];
    assert_eq!((light.at, light.bright, light.dim, light.colour), (dvec2(2.0, 6.0), 2.0, 4.0, [255, 128, 0]));
    assert_eq!(light.cone.map(|cone| (cone.facing, cone.width)), Some((180.0, 60.0)));

    let walls = [1, 0, 2].map(|sense| json!({ "c": [sense + 1, 1, 40, 40], "move": 1, "sense": sense }));
    let old = json!({ "grid": 50, "width": 600, "height": 400, "padding": 0, "walls": walls });
    desk.save("old.jpg", &painting(600, 400));
    let chunk = chunk_named(&desk.chunk(&desk.write("old.json", old.to_string()), &Options::default()), "A1");
    assert_eq!(chunk.walls.iter().map(|wall| wall.blocks).collect::<Vec<_>>(), kinds[..3]);
}

#[test]
fn a_game_gets_the_scenes_things_and_its_roof_fades_over_a_token() {
    let desk = Desk::new();
    keep_pack(&desk, &Options::default());
    let said = stderr(&desk.farscroll("chunk keep -o out.fspack --lossless").output().unwrap());
    for loss in ["measured templates: 1", "tiles whose pictures were not found: 1", "sounds' audio"] {
        assert!(said.contains(loss), "{said}");
    }
    let rug = whole_picture(Pack::open(&desk.path("out.fspack")).unwrap(), (600, 400));
    assert_eq!([rug.get_pixel(100, 225).0, rug.get_pixel(500, 300).0], [[0, 0, 220], [240, 0, 0]]);

    json_from(&desk, "new out.fspack -o game.fsgame --json");
    let mut party = Party::reopen(desk);
    assert_eq!(
        (party.at("Guard"), party.ok("token show Lurker")["hidden"].clone()),
        (json!([5.0, 6.0]), json!(true))
    );
    let map = party.ok("map list")[0].clone();
    assert_eq!((&map["scale"], &map["units"]), (&json!(1.5), &json!("m")));
    let overlays = party.ok("overlay list");
    let mut kinds: Vec<_> = overlays
        .as_array()
        .unwrap()
        .iter()
        .map(|one| (one["kind"].as_str().unwrap(), one["hidden"] == true))
        .collect();
    kinds.sort();
    assert_eq!(
        kinds,
        [("drawing", false), ("note", true), ("prop", false), ("prop", false), ("sound", true)]
    );

    party.ok("player add Alice\ntoken add Ann 6.5,7.5 --owner Alice");
    let roof = |party: &Party| {
        let table = Table::open_to_read(&party.path()).unwrap();
        let (map, alice) =
            (table.game().gm_map(), Audience::Player(table.game().player_named("Alice").unwrap()));
        let mut screen = Offscreen::new(
            Subject::Game(table.into(), map, Viewpoint::Of(alice)),
            uvec2(600, 400),
            GpuChoice::default(),
        )
        .unwrap();
        screen.picture(&looking(dvec2(6.0, 4.0), 50.0)).unwrap().get_pixel(550, 260).0
    };
    assert_eq!(roof(&party), [240, 0, 0]);
    party.ok("token move Ann 8.5,7.5");
    assert!(worst_difference(&roof(&party), &[60, 90, 0]) < 4);
}

#[test]
fn a_pack_for_players_holds_no_secret_and_says_whose_it_is() {
    let desk = Desk::new();
    keep_pack(&desk, &Options::default());
    let info = json_from(
        &desk,
        "chunk keep -o out.fspack --by rooms --player-safe --title Fort --author Studio --license CC0 --json",
    );
    assert_eq!([&info["title"], &info["author"], &info["licence"]], ["Fort", "Studio", "CC0"]);
    assert_eq!((&info["doors"], &info["wall_length"]), (&json!(2), &json!(14.0)));
    let bytes = String::from_utf8_lossy(&fs::read(desk.path("out.fspack")).unwrap()).to_lowercase();
    assert!(
        bytes.contains("guard")
            && ["secret", "lurker", "trapdoor", "drip"].iter().all(|word| !bytes.contains(word))
    );
    assert!(
        String::from_utf8(desk.farscroll("info out.fspack").output().unwrap().stdout)
            .unwrap()
            .contains("Licence  CC0")
    );
}

/// A LevelDB log of one batch, in one block. The reader checks no sums.
fn log(sequence: u64, entries: &[(&str, Option<Value>)]) -> Vec<u8> {
    let mut batch = [&sequence.to_le_bytes()[..], &(entries.len() as u32).to_le_bytes()].concat();
    for (key, value) in entries {
        batch.push(value.is_some().into());
        for text in [key.to_string()].into_iter().chain(value.as_ref().map(Value::to_string)) {
            batch.extend([text.len() as u8 | 0x80, (text.len() >> 7) as u8].iter().chain(text.as_bytes()));
        }
    }
    [&[0; 4][..], &(batch.len() as u16).to_le_bytes(), &[1], &batch].concat()
}

#[test]
fn every_container_gives_the_same_scene() {
    let desk = Desk::new();
    let wanted = fixtures_of(&keep_pack(&desk, &Options::default()));
    let check = |path: &str| {
        assert_eq!(fixtures_of(&desk.chunk(&desk.path(path), &Options::default())), wanted, "{path}")
    };
    let pretty = serde_json::to_string_pretty(&keep()).unwrap().replace('\n', "\r\n");
    desk.write(
        "keep/packs/keep.json",
        [0xff, 0xfe].into_iter().chain(pretty.encode_utf16().flat_map(u16::to_le_bytes)).collect::<Vec<_>>(),
    );
    check("keep/packs/keep.json");
    fs::remove_file(desk.path("keep/packs/keep.json")).unwrap();

    let (stale, other) =
        (json!({ "_id": "keep", "grid": 9, "width": 9 }), json!({ "_id": "x", "grid": 9, "width": 9 }));
    let lines = [stale.clone(), other.clone(), keep(), json!({ "_id": "x", "$$deleted": true })];
    desk.write("keep/packs/maps.db", lines.map(|line| line.to_string()).join("\n"));
    check("keep/packs/maps.db");
    desk.write(
        "keep/packs/maps.db",
        json!({ "_id": "tale", "name": "A tale", "scenes": [keep()] }).to_string(),
    );
    check("keep");

    let mut scene = keep();
    let walls = std::mem::replace(&mut scene["walls"], (0..9).map(|id| id.to_string()).collect());
    let keys: Vec<String> = (0..9).map(|id| format!("!scenes.walls!keep.{id}")).collect();
    let children = keys.iter().zip(walls.as_array().unwrap()).map(|(key, wall)| (&**key, Some(wall.clone())));
    let newer: Vec<_> =
        [("!scenes!keep", Some(scene)), ("!scenes!x", None)].into_iter().chain(children).collect();
    fs::create_dir(desk.path("keep/packs/maps")).unwrap();
    desk.write("keep/packs/maps.db", other.to_string());
    desk.write("keep/packs/maps/CURRENT", "MANIFEST-000009\n");
    desk.write("keep/packs/maps/000003.log", log(50, &newer));
    desk.write(
        "keep/packs/maps/000007.log",
        log(1, &[("!scenes!keep", Some(stale)), ("!scenes!x", Some(other))]),
    );
    ["keep/packs/maps", "keep"].into_iter().for_each(check);

    let mut zip = zip::ZipWriter::new(fs::File::create(desk.path("keep.zip")).unwrap());
    for (file, _) in files_in(&desk.path("keep")) {
        zip.start_file_from_path(
            file.strip_prefix(desk.path("")).unwrap(),
            zip::write::SimpleFileOptions::default(),
        )
        .unwrap();
        zip.write_all(&fs::read(file).unwrap()).unwrap();
    }
    zip.finish().unwrap();
    check("keep.zip");
}

#[test]
fn several_scenes_are_listed_and_missing_art_says_where_it_was_looked_for() {
    let desk = Desk::new();
    module(&desk);
    desk.save("private.png", &painting(60, 40));
    let other = json!({ "_id": "yard", "name": "Yard", "grid": 50, "width": 100, "height": 100, "img": "../private.png" });
    desk.write("keep/packs/maps.db", format!("{}\n{other}", keep()));
    let listed = failure_of(&desk, "chunk keep -o a.fspack");
    assert!(
        ["2 scenes", "--scene", "--all", "The Keep", "yard"].iter().all(|word| listed.contains(word)),
        "{listed}"
    );
    let missing = failure_of(&desk, "chunk keep -o a.fspack --scene YARD");
    assert!(
        ["private.png", "not found in", "keep", "--image"].iter().all(|word| missing.contains(word)),
        "{missing}"
    );
    assert_eq!(
        json_from(&desk, "chunk keep -o a.fspack --scene yard --image private.png --json")["px_per_square"],
        30.0
    );
    assert!(failure_of(&desk, "chunk keep -o all/ --all").contains("Yard: its art"));
    assert!(desk.path("all/The Keep.fspack").exists() && !desk.path("all/Yard.fspack").exists());
    desk.write("keep/packs/torn.db", &keep().to_string()[..300]);
    assert!(failure_of(&desk, "chunk keep -o rest/ --image none").contains("torn.db: it is cut off"));
    assert!(desk.path("rest/Yard.fspack").exists());
    desk.write("cut.json", &keep().to_string()[..300]);
    assert!(failure_of(&desk, "chunk cut.json -o a.fspack").contains("cut.json: it is cut off"));
}

#[test]
fn levels_become_layers_that_cannot_be_seen_between() {
    let desk = Desk::new();
    desk.save("art.png", &painting(200, 200));
    let level = |id: &str, bottom: i32| json!({ "_id": id, "name": id, "elevation": { "bottom": bottom }, "background": { "src": "art.png" } });
    let scene = json!({
        "name": "Tower", "grid": { "size": 50 }, "width": 200, "height": 200, "padding": 0, "initialLevel": "Hall",
        "levels": [level("Cellar", -10), level("Hall", 0)],
        "walls": [{ "c": [100, 0, 100, 200], "levels": ["Cellar"] }],
        "lights": [{ "x": 50, "y": 50, "levels": [], "config": { "dim": 5 } }],
    });
    desk.write("tower.json", scene.to_string());
    let info = json_from(&desk, "chunk tower.json -o a.fspack --json");
    assert_eq!(
        (&info["wall_length"], &info["lights"], &info["layers"][0]["name"]),
        (&json!(4.0), &json!(2), &json!("Hall"))
    );
    assert_eq!(
        info["layers"][1],
        json!({ "name": "Cellar", "elevation": -10.0, "at": [6.0, 0.0], "size": [4.0, 4.0] })
    );
    desk.write("eyes.txt", "1 1\n7 1");
    let areas = json_from(&desk, "sight a.fspack --eyes eyes.txt --json")["areas"].clone();
    assert!(
        (areas[0].as_f64().unwrap() - 16.0).abs() + (areas[1].as_f64().unwrap() - 8.0).abs() < 1e-6,
        "{areas}"
    );
}
