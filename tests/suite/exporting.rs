//! Maps out, and back in.

use std::fs;

use farscroll_chunker::{Cutting, Options};
use farscroll_world::Pack;
use serde_json::{Value, json};

use crate::foundry::keep_pack;
use crate::party::*;
use crate::support::*;

fn reimported(desk: &Desk, file: &str) -> Vec<String> {
    json_from(desk, &format!("chunk {file} -o back.fspack --size 1000 --json"));
    fixtures_of(&Pack::open(&desk.path("back.fspack")).unwrap())
}

#[test]
fn a_foundry_scene_comes_back_with_the_same_walls_doors_and_lights() {
    let desk = Desk::new();
    let wanted =
        fixtures_of(&keep_pack(&desk, &Options { cutting: Cutting::Grid(1000), ..Options::default() }));
    keep_pack(&desk, &cut(2));
    let made = json_from(&desk, "export out.fspack -o Fort.json --lossless --json");
    assert_eq!(
        (&made["files"], &made["not_carried_over"]["tokens"]),
        (&json!(["Fort.json", "Fort-scene.png"]), &json!(2))
    );
    assert_eq!(reimported(&desk, "Fort.json"), wanted);
    let art = image::open(desk.path("Fort-scene.png")).unwrap().into_rgb8();
    assert_eq!([art.get_pixel(100, 225).0, art.get_pixel(500, 300).0], [[0, 0, 220], [0, 120, 0]]);
    assert_eq!(json_from(&desk, "info back.fspack --json")["extras"], json!({ "notes": 1 }));

    json_from(&desk, "export out.fspack -o safe.json --player-safe --json");
    let safe = json_from(&desk, "chunk safe.json -o back.fspack --json");
    assert_eq!(
        (&safe["secret_doors"], &safe["extras"], &safe["wall_length"]),
        (&json!(0), &json!({}), &json!(14.0))
    );

    let source = fs::read(desk.path("keep/packs/keep.json")).unwrap();
    for file in ["keep/packs/keep.json", "keep/maps/rug.png"] {
        assert!(failure_of(&desk, &format!("export out.fspack -o {file}")).contains("left alone"));
    }
    assert!(source == fs::read(desk.path("keep/packs/keep.json")).unwrap());
    json_from(&desk, "chunk keep -o rooms.fspack --by rooms --author Studio --json");
    for again in ["a.json", "a.uvtt", "a.png", "a.jpg"].repeat(2) {
        json_from(&desk, &format!("export rooms.fspack -o {again} --json"));
        assert!(
            String::from_utf8_lossy(&fs::read(desk.path(again)).unwrap()).contains("The Keep, by Studio")
        );
    }
    let names = |more: &str| {
        json_from(&desk, &format!("export rooms.fspack -o each/ --json {more}"))["files"].to_string()
    };
    assert!(names("").contains("trapdoor") && !names("--player-safe").contains("trapdoor"));

    let lost = json_from(&desk, "export out.fspack -o Fort.uvtt --json")["not_carried_over"].clone();
    for (kind, count) in [
        ("one-way walls", 2),
        ("terrain walls", 1),
        ("curtains", 1),
        ("secret doors", 1),
        ("locked doors", 1),
    ] {
        assert!(
            lost.as_object().unwrap().iter().any(|(what, found)| what.starts_with(kind) && *found == count),
            "{lost}"
        );
    }
}

#[test]
fn real_universal_vtt_files_come_back_the_same_through_both_formats() {
    let (Some(corpus), desk) = (corpus(), Desk::new()) else { return };
    for file in ["Red Tower - Base", "sampleMap", "the-litch-and-his-tomb"]
        .map(|name| corpus.join(format!("uvtt/{name}.dd2vtt")))
    {
        let wanted =
            fixtures_of(&desk.chunk(&file, &Options { cutting: Cutting::Grid(1000), ..Options::default() }));
        for (cutting, out) in [(Cutting::ROOMS, "a.uvtt"), (Cutting::Grid(3), "a.json")] {
            desk.chunk(&file, &Options { cutting, ..Options::default() });
            json_from(&desk, &format!("export out.fspack -o {out} --grid 20 --json"));
            assert_eq!(reimported(&desk, out), wanted, "{file:?} as {out}");
        }
    }
}

#[test]
fn a_picture_wider_than_a_texture_is_exact() {
    let (desk, source) = (Desk::new(), painting(17_000, 600));
    desk.chunk(&desk.save("wide.png", &source), &lossless(100.0));
    json_from(&desk, "export out.fspack -o all.png --json");
    assert_eq!(worst_difference(&image::open(desk.path("all.png")).unwrap().into_rgb8(), &source), 0);
    json_from(&desk, "export out.fspack -o part.JPG --area 20.5,0.1,30,5.5 --json");
    desk.convert("part.JPG part.png");
    let part = image::imageops::crop_imm(&source, 2050, 10, 3000, 550).to_image();
    assert!(psnr(&image::open(desk.path("part.png")).unwrap().into_rgb8(), &part) > 36.0);

    for (args, cause) in [
        ("-o a.gif", "must end in"),
        ("-o a.png --area 500,0,5,5", "off the map"),
        ("-o a.jpg --grid 1000", "65500"),
        ("-o no/a.png", "cannot be written"),
    ] {
        assert!(failure_of(&desk, &format!("export out.fspack {args}")).contains(cause), "{args}");
    }
}

#[test]
fn a_labyrinth_is_seen_alike_in_another_tabletop_and_its_game_is_untouched() {
    let desk = Desk::new();
    json_from(&desk, "maze -o game.fsgame --seed 4 --json");
    let before = fs::read(desk.path("game.fsgame")).unwrap();
    json_from(&desk, "export game.fsgame -o deep.json --area -40,-40,80,80 --grid 10 --json");
    json_from(&desk, "chunk deep.json -o back.fspack --json");
    let seen = |file: &str, shift: f64| {
        let eyes: Vec<String> = (0..100)
            .map(|n| {
                format!("{} {}", f64::from(n % 10) * 2.0 - 9.7 + shift, f64::from(n / 10) * 2.0 - 9.4 + shift)
            })
            .collect();
        desk.write("eyes.txt", eyes.join("\n"));
        json_from(&desk, &format!("sight {file} --eyes eyes.txt --json"))["areas"].as_array().unwrap().clone()
    };
    for (ours, theirs) in seen("game.fsgame", 0.0).iter().zip(seen("back.fspack", 40.0)) {
        assert!(
            (ours.as_f64().unwrap_or(0.0) - theirs.as_f64().unwrap_or(0.0)).abs() < 0.01,
            "{ours} {theirs}"
        );
    }
    assert!(before == fs::read(desk.path("game.fsgame")).unwrap());
}

#[test]
fn a_games_own_walls_go_too_and_each_chunk_is_whole_alone() {
    let mut party = Party::new();
    party.ok("wall add 1,1 3,1\nlight add 25,5\ndoor open 10,4.5");
    let desk = party.leave();
    json_from(&desk, "export game.fsgame -o all.json --json");
    let all = reimported(&desk, "all.json");
    assert!(all.len() == 7 && all[0].contains("Open"), "{all:?}");

    json_from(&desk, "chunk Rooms.uvtt -o rooms.fspack --by rooms --json");
    assert_eq!(json_from(&desk, "export rooms.fspack -o each/ --json")["files"].as_array().unwrap().len(), 3);
    let packs = json_from(&desk, "chunk each -o packs/ --json")["packs"].clone();
    let figures = |pack: &Value| json!([pack["bounds"][2], pack["wall_length"], pack["doors"]]);
    let mut found: Vec<String> =
        packs.as_array().unwrap().iter().map(|pack| figures(pack).to_string()).collect();
    found.sort();
    assert_eq!(found, ["[10.0,18.0,1]", "[10.0,9.0,0]", "[10.0,9.0,1]"]);
}
