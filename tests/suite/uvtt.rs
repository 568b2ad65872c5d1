//! Universal VTT files, as exporters write them and as editors save them.

use std::fs;

use farscroll_chunker::{OpenPortals, Options};
use farscroll_world::{DoorKind, DoorState, dvec2};
use serde_json::{Value, json};

use crate::support::*;

/// 12 by 8 squares, cropped from a larger map at 40,30.
fn cropped() -> Value {
    let mut file = uvtt(12, 8, 32);
    file["resolution"]["map_origin"] = point(40.0, 30.0);
    file["line_of_sight"] =
        json!([[point(35.0, 31.0), point(60.0, 31.0)], [point(0.0, 0.0), point(5.0, 0.0)]]);
    file["objects_line_of_sight"] = json!([[point(42.0, 33.0), point(42.0, 33.0), point(45.0, 37.0)]]);
    file["portals"] = json!([
        {"bounds": [point(49.5, 34.0), point(50.5, 34.0)], "closed": true},
        {"bounds": [point(41.0, 35.0), point(41.0, 36.0)], "closed": false},
        {"bounds": [point(1.0, 1.0), point(2.0, 1.0)], "closed": true},
    ]);
    file["lights"] = json!([
        {"position": point(43.0, 32.0), "range": 5.0, "intensity": 0.5, "color": "ffeccd8b", "shadows": true},
        {"position": point(39.0, 32.0), "range": 3.0, "color": "ffffffff"},
        {"position": point(9.0, 9.0), "range": 3.0, "color": "ffffffff"},
    ]);
    file["environment"] = json!({"baked_lighting": true, "ambient_light": "ff102030"});
    file
}

#[test]
fn origin_objects_portals_and_colours_are_read() {
    let desk = Desk::new();
    let pack = desk.chunk(&desk.write("map.dd2vtt", cropped().to_string()), &Options::default());
    let summary = pack.summary().unwrap();
    assert_eq!((summary.bounds, summary.px_per_square), ([0.0, 0.0, 12.0, 8.0], Some(32.0)));
    assert_eq!((summary.wall_length, summary.doors, summary.windows, summary.lights), (17.0, 2, 1, 2));
    let light = &chunk_named(&pack, "A1").lights[0];
    assert_eq!(
        (light.at, light.bright, light.dim, light.colour),
        (dvec2(3.0, 2.0), 2.5, 5.0, [0xec, 0xcd, 0x8b])
    );
    assert_eq!(
        (pack.manifest().lighting.ambient, pack.manifest().lighting.baked),
        ([0x10, 0x20, 0x30], true)
    );
}

#[test]
fn a_map_with_no_lights_starts_lit() {
    let desk = Desk::new();
    let mut file = cropped();
    file["lights"] = Value::Null;
    assert_eq!(
        desk.chunk(&desk.write("map.uvtt", file.to_string()), &Options::default())
            .manifest()
            .lighting
            .ambient,
        [255; 3]
    );
}

#[test]
fn open_portals_are_windows_unless_asked_otherwise() {
    let desk = Desk::new();
    let input = desk.write("map.uvtt", cropped().to_string());
    let read = |open_portals| {
        let door = chunk_named(&desk.chunk(&input, &Options { open_portals, ..Options::default() }), "A1")
            .doors
            .remove(0);
        (door.kind, door.state)
    };
    assert_eq!(read(OpenPortals::default()), (DoorKind::Window, DoorState::Closed));
    assert_eq!(read(OpenPortals::OpenDoors), (DoorKind::Door, DoorState::Open));
}

#[test]
fn every_way_of_saving_a_file_gives_the_same_pack() {
    let desk = Desk::new();
    let file = cropped();
    let (clean, image) = (file.to_string(), file["image"].as_str().unwrap());
    assert!(image.len() > 200_000, "the picture must span several reads");
    let with_image = |text: &str| clean.replace(image, text).into_bytes();
    let wrapped = |between: &str| {
        image
            .as_bytes()
            .chunks(76)
            .map(|line| str::from_utf8(line).unwrap())
            .collect::<Vec<_>>()
            .join(between)
    };
    let pack_of = |name: &str, bytes: &[u8]| {
        desk.try_chunk(&desk.write(name, bytes), &Options::default())
            .map(|_| fs::read(desk.path("out.fspack")).unwrap())
    };
    let expected = pack_of("map.dd2vtt", clean.as_bytes()).unwrap();
    desk.write("Größe 1.png", base64_simd::STANDARD.decode_to_vec(image).unwrap());
    for (what, bytes) in [
        ("BOM", format!("\u{feff}{clean}").into_bytes()),
        ("UTF-16", format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("indented, CRLF", format!("\n{file:#}\n").replace('\n', "\r\n").into_bytes()),
        ("escaped slashes", with_image(&image.replace('/', "\\/"))),
        ("escaped pluses", with_image(&image.replace('+', "\\u002B"))),
        ("wrapped", with_image(&wrapped("\\r\\n"))),
        ("wrapped by an editor", with_image(&wrapped("\r\n"))),
        ("unpadded", with_image(image.trim_end_matches('='))),
        ("data URL", with_image(&format!("data:image/png;base64,{image}"))),
        ("picture beside it", with_image("Gr\\u00f6ße 1.png")),
        ("picture by its maker's path", with_image("C:\\\\Maps\\\\Größe 1.png")),
        ("decoys", clean.replacen('{', r#"{"a":"image","b":{"image":"x\"}"},"c":"\\","#, 1).into_bytes()),
        ("format as text", clean.replace(r#""format":0.3"#, r#""format":"1.0""#).into_bytes()),
    ] {
        assert!(
            pack_of("map.JSON", &bytes).unwrap_or_else(|error| panic!("{what}: {error}")) == expected,
            "{what}"
        );
    }
}

#[test]
fn faults_are_named() {
    let desk = Desk::new();
    let (file, text) = (cropped(), cropped().to_string());
    let with = |pointer: &str, value: Value| {
        let mut file = file.clone();
        *file.pointer_mut(pointer).unwrap() = value;
        file.to_string()
    };
    desk.save("private.png", &painting(8, 8));
    fs::create_dir(desk.path("download")).unwrap();
    for (text, cause) in [
        (text[..text.len() / 2].to_owned(), "cut off"),
        (text[..text.len() - 1].to_owned(), "cut off"),
        (r#"{"walls": [], "lights": [{"x": 1}]}"#.to_owned(), "not Universal VTT"),
        (with("/image", json!("")), "--image"),
        (with("/image", json!("../private.png")), "not in its folder"),
        (with("/image", json!(desk.path("private.png"))), "not in its folder"),
        (with("/image", json!("!".repeat(400_000))), "not valid base64"),
        (with("/line_of_sight/0/0/x", json!(1e300)), "out of range"),
        (with("/lights/0/color", json!("warm")), "not AARRGGBB"),
        (with("/line_of_sight", json!("none")), "damaged Universal VTT"),
    ] {
        let message = desk
            .try_chunk(&desk.write("download/map.uvtt", text), &Options::default())
            .err()
            .unwrap()
            .to_string();
        assert!(message.contains("map.uvtt: ") && message.contains(cause), "{message}");
    }
}

#[test]
fn walls_keep_to_their_pixels_under_any_grid() {
    let desk = Desk::new();
    let mut file = uvtt(4, 4, 32);
    file["resolution"]["map_origin"] = point(-2.25, 7.5);
    file["line_of_sight"] = json!([[point(-1.25, 8.5), point(0.75, 8.5)]]);
    let input = desk.write("map.uvtt", file.to_string());
    let doubled = desk.save("doubled.png", &painting(256, 256));
    for (options, px_per_square, origin, scale) in [
        (Options::default(), 32.0, dvec2(0.75, 0.5), 1.0),
        (Options { grid: Some(16.0), ..Options::default() }, 16.0, dvec2(0.5, 0.0), 1.0),
        (Options { image: Some(doubled), ..Options::default() }, 64.0, dvec2(0.75, 0.5), 2.0),
    ] {
        let pack = desk.chunk(&input, &options);
        assert_eq!(
            (pack.map().px_per_square(), pack.map().layer().bounds().min),
            (Some(px_per_square), origin)
        );
        let on_art = chunk_named(&pack, "A1").walls[0].segment().map(|end| (end - origin) * px_per_square);
        assert_eq!([on_art.from, on_art.to], [dvec2(32.0, 32.0) * scale, dvec2(96.0, 32.0) * scale]);
    }
}

#[test]
fn real_files_agree_with_their_independent_counts() {
    let Some(corpus) = corpus() else { return };
    let desk = Desk::new();
    let facts = fs::read_to_string(corpus.join("FACTS.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = facts.lines().map(|line| line.split('\t').collect()).collect();
    let column = |name: &str| rows[0].iter().position(|&head| head == name).unwrap();
    let files: Vec<_> = rows.iter().filter(|row| row[column("schema")].starts_with("uvtt")).collect();
    assert!(!files.is_empty());
    for row in files {
        let fact = |name: &str| row[column(name)].parse::<f64>().unwrap();
        for cutting in [farscroll_chunker::Cutting::default(), farscroll_chunker::Cutting::Grid(1)] {
            let summary = desk
                .chunk(&corpus.join(row[0]), &Options { cutting, ..Options::default() })
                .summary()
                .unwrap();
            assert!(
                (summary.wall_length - fact("wall_length_inside_squares")).abs() < 0.001,
                "{}: {summary:?}",
                row[0]
            );
            assert_eq!(summary.px_per_square, Some(fact("pixels_per_square")));
            assert_eq!(summary.bounds[2] * fact("pixels_per_square"), fact("image_width"));
            let is_cropped = fact("wall_length_squares") > fact("wall_length_inside_squares") + 100.0;
            if !is_cropped {
                assert_eq!(
                    (summary.doors as f64, summary.lights as f64),
                    (fact("doors"), fact("lights")),
                    "{}",
                    row[0]
                );
            }
        }
    }
}
