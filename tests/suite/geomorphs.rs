//! Folders of tiles in: exits, tracing, tags, notes, and what `info` says.

use std::fs;
use std::sync::Arc;

use farscroll_world::{BlockAt, DVec2, Pack, Scenery, dvec2};
use image::{GrayImage, Luma};
use serde_json::{Value, json};

use crate::support::*;
use crate::tiles::*;

/// `+` is a door, `=` stairs, `-` a dashed line and `o` a lone mark. Each lies across a passage that runs down.
const ROOMS: &str = "##.####.## ##.####.## ...####... ##+####=## ##.####.## #...###-## #.o.###.## .......... ##.####.## ##.####.##";
const APART: &str = "##.####.## ##.####.## .......... ########## ########## ########## ########## ....###... ##.####.## ##.####.##";
const ALL_EIGHT: &str = "top:3,8 right:3,8 bottom:3,8 left:3,8";

/// Draws a plan in ink, with crossed hatching for rock.
fn inked(plan: &str, px_per_square: f64) -> GrayImage {
    let rows: Vec<&[u8]> = plan.split_whitespace().map(str::as_bytes).collect();
    let size = dvec2(rows[0].len() as f64, rows.len() as f64);
    let letter = |at: DVec2| {
        let at = at.clamp(DVec2::ZERO, size - 0.5).as_uvec2();
        rows[at.y as usize][at.x as usize]
    };
    let is_ink = |at: DVec2| {
        let DVec2 { x, y } = (at.fract() - 0.5).abs();
        let is_outline = farscroll_world::Rect::about(at, 0.05)
            .corners()
            .iter()
            .any(|&near| (letter(near) == b'#') != (letter(at) == b'#'));
        is_outline
            || match letter(at) {
                b'#' => [at.x + at.y, at.x - at.y + 50.0].iter().any(|across| across * 3.1 % 1.0 < 0.22),
                b'+' => x > 0.33 && y < 0.04 || x < 0.38 && y < 0.17 && (x > 0.33 || y > 0.12),
                b'=' => at.y * 5.0 % 1.0 < 0.25,
                b'-' => y < 0.03 && x < 0.4 && at.x * 4.0 % 1.0 < 0.55,
                b'o' => (x.hypot(y) - 0.25).abs() < 0.03,
                _ => false,
            }
    };
    let pixels = (size * px_per_square).as_uvec2();
    GrayImage::from_fn(pixels.x, pixels.y, |x, y| {
        let samples = [(0.25, 0.25), (0.75, 0.25), (0.25, 0.75), (0.75, 0.75)].map(DVec2::from);
        let inked =
            samples.iter().filter(|&&within| is_ink((dvec2(x.into(), y.into()) + within) / px_per_square));
        Luma([255 - 60 * inked.count() as u8])
    })
}

struct Folder(Desk);

impl Folder {
    fn new() -> Self {
        let desk = Desk::new();
        ["Set/Old Ruins", "Set/Border", "Set/corners"]
            .iter()
            .for_each(|folder| fs::create_dir_all(desk.path(folder)).unwrap());
        Self(desk)
    }

    fn draw(&self, name: &str, plan: &str, px_per_square: f64) {
        inked(plan, px_per_square).save(self.0.path("Set").join(name)).unwrap();
    }

    /// The summary, or `null`, and what was said on standard error.
    fn chunk(&self, options: &str) -> (Value, String) {
        let output = self
            .0
            .farscroll(&format!("chunk --by file Set -o set.fspack --json {options}"))
            .output()
            .unwrap();
        (
            serde_json::from_slice(&output.stdout).unwrap_or_default(),
            String::from_utf8(output.stderr).unwrap(),
        )
    }

    fn pack(&self) -> Pack {
        Pack::open(&self.0.path("set.fspack")).unwrap()
    }
}

fn tile<'a>(summary: &'a Value, name: &str) -> &'a Value {
    summary["geomorphs"]["tiles"].as_array().unwrap().iter().find(|tile| tile["name"] == name).unwrap()
}

#[test]
fn ink_is_traced_however_the_tile_was_saved() {
    let folder = Folder::new();
    folder.draw("plain.png", ROOMS, 30.0);
    folder.draw("small.png", ROOMS, 20.0);
    folder.draw("Old Ruins/apart.png", APART, 40.0);
    for saved in [
        "-resize 398x400! -quality 80 Set/odd.JPG",
        "-bordercolor white -border 14 Set/margin.png",
        "-shave 3x3 -bordercolor black -border 3 Set/frame.png",
        "-negate -background black -alpha shape PNG32:Set/clear.png",
        "+level-colors #402810,#e8dcc0 PNG8:Set/sepia.png",
        "JPEG:Set/liar.png",
    ] {
        folder.0.convert(&format!("Set/plain.png {saved}"));
    }
    folder.0.write("Set/Thumbs.db", "x");
    let (summary, notes) = folder.chunk("--tag Ink");
    assert_eq!(notes, "note: Set: not taken as tiles: thumbs.db\n");
    for name in ["plain", "small", "odd", "margin", "frame", "clear", "sepia", "liar"] {
        assert_eq!(tile(&summary, name)["passages"], json!([ALL_EIGHT]), "{name}");
        assert_eq!(tile(&summary, name)["tags"], json!(["ink", "door", "junction", "set"]), "{name}");
        let chunk = chunk_named(&folder.pack(), name);
        assert!(
            chunk.doors.len() == 1 && chunk.doors[0].segment().middle().distance(dvec2(2.5, 3.5)) < 0.1,
            "{name}"
        );
    }
    let apart = tile(&summary, "apart");
    assert_eq!(apart["passages"], json!(["top:3,8 right:3 left:3", "right:8 bottom:8", "bottom:3 left:8"]));
    assert_eq!(apart["tags"], json!(["ink", "junction", "old-ruins", "set", "split"]));

    // Every square of floor can be walked to, over the stairs and the marks, and no square of rock.
    let pack = Arc::new(folder.pack());
    for (placement, chunk) in placed(&pack).into_iter().filter(|(_, chunk)| chunk.name != "apart") {
        let plan = Floorplan::of(
            &mut Scenery::new(Arc::clone(&pack), []),
            chunk.outline.placed(&placement).bounds(),
        );
        let reached = plan.reach(placement.at + 2.5);
        let walked = (0..10).map(|y| {
            (0..10)
                .map(|x| {
                    if reached.contains(&(placement.at + dvec2(x.into(), y.into())).as_ivec2()) {
                        '.'
                    } else {
                        '#'
                    }
                })
                .collect::<String>()
        });
        assert_eq!(
            walked.collect::<Vec<_>>().join(" "),
            ROOMS.replace(['+', '=', '-', 'o'], "."),
            "{}",
            chunk.name
        );
    }
    let made = labyrinth(&pack, 1, |_| {}).unwrap();
    let (area, start) = (made.area_of(BlockAt(0, 0)).grown(40.0), made.foothold(DVec2::ZERO).unwrap().0);
    assert!(Floorplan::of(&mut Scenery::new(made, []), area).leads_out(start));
}

#[test]
fn edges_and_corners_are_known_by_folder_or_by_shape_and_what_is_not_ink_is_named() {
    let folder = Folder::new();
    let (edge, corner) =
        ("########## ########## .......... ##.####.## ##.####.##", "##### ##### ##... ##.## ##.##");
    folder.draw("Border/a.png", edge, 30.0);
    folder.draw("b.png", edge, 40.0);
    folder.draw("corners/a.png", corner, 30.0);
    folder.draw("c.png", corner, 40.0);
    folder.0.save("Set/painted.jpg", &painting(300, 300));
    folder.0.save("Set/blank.png", &image::RgbImage::from_pixel(300, 300, [255; 3].into()));
    let (summary, notes) = folder.chunk("");
    let patterns = json!({"10x5 right:3 bottom:3,8 left:3": 2, "5x5 right:3 bottom:3": 2, format!("10x10 {ALL_EIGHT}"): 2});
    assert_eq!(summary["geomorphs"]["exit_patterns"], patterns);
    let counts = &summary["geomorphs"]["tag_counts"];
    assert_eq!([&counts["edge"], &counts["corner"], &counts["untraced"]], [2, 2, 2]);
    assert_eq!(tile(&summary, "Border/a")["size"], json!([10.0, 5.0]));
    assert!(notes.contains("painted.jpg: could not be traced, since it is not ink on white"), "{notes}");
    assert!(notes.contains("blank.png: could not be traced"), "{notes}");

    let output = folder.0.farscroll("info set.fspack --sheet sheet.png").output().unwrap();
    let said = String::from_utf8(output.stdout).unwrap();
    assert!(
        said.contains("Untraced   blank, painted")
            && said.contains("Lacks      dead end, straight corridor, bend"),
        "{said}"
    );
    let sheet = image::open(folder.0.path("sheet.png")).unwrap().into_rgb8();
    let count = |colour: [u8; 3]| sheet.pixels().filter(|pixel| pixel.0 == colour).count();
    assert!(count([236, 40, 40]) > 1000 && count([0, 200, 90]) > 28 * 200, "walls and exits are drawn");
}

#[test]
fn the_threshold_and_the_notes_correct_a_tracing() {
    let folder = Folder::new();
    folder.draw("Rooms.png", ROOMS, 30.0);
    folder.draw("Old Ruins/Café.png", APART, 30.0);
    folder.0.convert("Set/Rooms.png +level 70%,100% Set/faint.png");
    assert!(folder.chunk("").1.contains("faint.png: could not be traced"));
    assert_eq!(tile(&folder.chunk("--threshold 88").0, "faint")["passages"], json!([ALL_EIGHT]));
    assert_eq!(tile(&folder.chunk("--exits top:3,left:3").0, "Rooms")["passages"], json!(["top:3 left:3"]));

    let notes = "\u{feff}(\r\n tags: [\"Mine\"], mirrors: false,\r\n tiles: {\r\n\
        \"faint\": (threshold: 88, weight: 3, turns: false),\r\n\
        \"ROOMS.PNG\": (not_doors: [(2.5, 3.5)], rock: [(7, 4, 1, 1)], exits: \"top: 3, 8 bottom: 3\"),\r\n\
        \"old ruins\\\\cafe\u{301}.png\": (floor: [(2, 3, 1, 4), (4, 7, 3, 1)], secret_doors: [((5, 7), (5, 8))]),\r\n})";
    folder.0.write("Set/Tiles.RON", notes);
    let (summary, said) = folder.chunk("");
    assert_eq!(said, "");
    assert_eq!(tile(&summary, "Rooms")["passages"], json!(["top:3 bottom:3", "top:8"]));
    assert_eq!(
        tile(&summary, "Café")["passages"],
        json!(["top:3,8 right:3 bottom:3 left:3,8", "right:8 bottom:8"])
    );
    let (faint, rooms) = (chunk_named(&folder.pack(), "faint"), chunk_named(&folder.pack(), "Rooms"));
    assert_eq!((faint.weight, faint.turns, faint.mirrors, rooms.turns), (3.0, false, false, true));
    assert_eq!(rooms.tags, ["Mine", "corridor", "set", "split"]);

    for (notes, cause) in [
        ("(tiles: {\"Roms.png\": ()})", "Tiles.RON: it names \"Roms.png\", but"),
        ("(wieght: 2)", "Tiles.RON: 1:"),
        ("(exits: \"north\")", "expected exits such as"),
        ("(exits: \"top:11\")", "has no square 11 on its top side"),
        ("(exits: \"3,12\")", "has no square 12"),
        ("(weight: -1)", "`weight` may be"),
        ("(floor: [(60, 210, 30, 30)])", "in squares, not pixels"),
        ("(not_doors: [(9, 9)])", "no door is within a square"),
    ] {
        folder.0.write("Set/Tiles.RON", notes);
        let (summary, said) = folder.chunk("");
        assert!(summary.is_null() && said.contains(cause), "{notes}: {said}");
    }
}

#[test]
fn a_walled_tile_gets_its_exits_and_its_passages_from_its_walls() {
    // Two corridors run from top to bottom, and one of them has a door and a side way that is locked.
    let (folder, mut file) = (Folder::new(), uvtt(10, 10, 8));
    let line = |points: &[(f64, f64)]| points.iter().map(|&(x, y)| point(x, y)).collect::<Value>();
    file["line_of_sight"] = json!([
        line(&[(2.0, 0.0), (2.0, 10.0)]),
        line(&[(3.0, 0.0), (3.0, 10.0)]),
        line(&[(7.0, 0.0), (7.0, 10.0)]),
        line(&[(8.0, 0.0), (8.0, 4.0), (10.0, 4.0)]),
        line(&[(8.0, 10.0), (8.0, 6.0), (10.0, 6.0)]),
    ]);
    let portal = |ends: &[(f64, f64)], closed: bool| json!({"bounds": line(ends), "closed": closed});
    file["portals"] =
        json!([portal(&[(2.0, 5.0), (3.0, 5.0)], true), portal(&[(9.0, 4.0), (9.0, 6.0)], false)]);
    folder.0.write("Set/walled.dd2vtt", file.to_string());
    folder.0.save("Set/walled.png", &painting(80, 80));
    folder.0.write("Set/cells.ron", painted("tags: [\"own\"], floor: Earth, rock: Rock,", FORK));
    let (summary, _) = folder.chunk("");
    assert_eq!(summary["chunks"], 2);
    assert_eq!(
        tile(&summary, "walled")["passages"],
        json!(["top:3 bottom:3", "top:8 bottom:8", "right:5-6"])
    );
    assert_eq!(tile(&summary, "cells")["passages"], json!(["top:3 right:3 left:3"]));
    for (rows, cause) in
        [("##.## ##.#", "row 2 has 4 letters"), ("##?##", "row 1 has '?'"), ("", "its cells are 0 by 0")]
    {
        folder.0.write("Set/cells.ron", painted("", rows));
        assert!(folder.chunk("").1.contains(&format!("cells.ron: {cause}")), "{rows}");
    }
}

#[test]
fn real_geomorphs_make_a_labyrinth() {
    let Some(corpus) = corpus() else { return };
    let desk = Desk::new();
    let output =
        desk.farscroll("chunk --by file -o set.fspack --json").arg(corpus.join("geomorph")).output().unwrap();
    let summary: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        summary["geomorphs"]["exit_patterns"],
        json!({"10x10 top:5-6 right:5-6 bottom:5-6 left:5-6": 3})
    );
    assert_eq!(summary["wall_length"], 96.0);
    let pack = Arc::new(Pack::open(&desk.path("set.fspack")).unwrap());
    for seed in 0..20 {
        let made = labyrinth(&pack, seed, |maze| maze.connected = seed as u8 * 5).unwrap();
        let (area, start) = (made.area_of(BlockAt(0, 0)).grown(40.0), made.foothold(DVec2::ZERO).unwrap().0);
        let plan = Floorplan::of(&mut Scenery::new(made, []), area);
        // Each room is 8 by 8 squares, with two more in each of its four doorways.
        assert!(plan.leads_out(start) && plan.reach(start).len() == 144 * 72, "seed {seed}");
    }
}
