//! The program, run as scripts and people run it.

use std::fs;
use std::process::{Command, Stdio};

use farscroll_chunker::Options;
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn chunk_then_info_then_render() {
    let desk = Desk::new();
    let source = painting(880, 600);
    desk.save("Café-22x15.png", &source);
    let made = json_from(
        &desk,
        "chunk Café-22x15.png -o map.fspack --size 8 --tag cave --tag wet --lossless --json",
    );
    let info = json_from(&desk, "info map.fspack --json");
    assert_eq!(made, info);
    let expected = json!({"chunks": 6, "bounds": [0.0, 0.0, 22.0, 15.0], "px_per_square": 40.0, "wall_length": 0.0, "doors": 0, "lights": 0, "tags": ["cave", "wet"]});
    expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&info[key], value, "{key}"));

    let output = desk
        .farscroll("render map.fspack -o out.png --size 200x120 --centre -0.5,1.5 --zoom 40 --art-only")
        .output()
        .unwrap();
    assert_eq!((output.status.success(), stderr(&output)), (true, String::new()));
    let drawn = image::open(desk.path("out.png")).unwrap();
    assert!(
        drawn.crop_imm(120, 0, 80, 120).into_rgb8()
            == image::imageops::crop_imm(&source, 0, 0, 80, 120).to_image()
    );
}

#[test]
fn the_grid_comes_from_the_option_then_the_name_or_is_said_to_be_assumed() {
    let desk = Desk::new();
    desk.save("cave-50ppi.png", &painting(200, 100));
    desk.save("cave.png", &painting(200, 100));
    assert_eq!(json_from(&desk, "chunk cave-50ppi.png -o a.fspack --grid 20 --json")["px_per_square"], 20.0);
    assert_eq!(json_from(&desk, "chunk cave-50ppi.png -o a.fspack --json")["px_per_square"], 50.0);
    assert!(
        stderr(&desk.farscroll("chunk cave.png -o a.fspack").output().unwrap())
            .contains("cave.png: found no grid")
    );
    assert_eq!(json_from(&desk, "info a.fspack --json")["grid_assumed"], true);
}

#[test]
fn several_inputs_lie_side_by_side() {
    let desk = Desk::new();
    for name in ["a.png", "b.png", "c.png"] {
        desk.save(name, &painting(240, 120));
    }
    let info = json_from(&desk, "chunk a.png b.png c.png -o set.fspack --grid 10 --by file --json");
    assert_eq!((&info["chunks"], &info["bounds"]), (&json!(3), &json!([0.0, 0.0, 50.0, 26.0])));
}

#[test]
fn bench_reports_its_figures() {
    let desk = Desk::new();
    desk.chunk(&desk.save("map.png", &painting(900, 900)), &Options::default());
    let report = json_from(&desk, "bench out.fspack --scene art --frames 20 --json");
    assert_eq!(report["frames"], 20);
    assert!(report["frame_ms_p50"].as_f64().unwrap() <= report["frame_ms_p99"].as_f64().unwrap());
    assert!((1..=20).contains(&report["blurry_frames"].as_u64().unwrap()), "the first frame is cold");
    assert!(report["adapter"].is_string());
}

#[test]
fn a_failure_is_one_line_that_names_the_file_and_the_cause() {
    let desk = Desk::new();
    desk.chunk(&desk.save("map.png", &painting(64, 64)), &Options::default());
    desk.save("other.png", &painting(8, 8));
    desk.write("half.fspack", &fs::read(desk.path("out.fspack")).unwrap()[..900]);
    let before = (desk.listing(), fs::read(desk.path("other.png")).unwrap());
    for (args, message) in [
        ("chunk gone.png -o a.fspack", "gone.png: No such file"),
        ("chunk map.png -o gone/a.fspack", "gone/a.fspack: cannot be written"),
        ("chunk map.png -o map.png", "map.png: it is an input too"),
        ("chunk map.png -o other.png", "other.png: it exists and is not a pack"),
        ("chunk out.fspack -o a.fspack", "out.fspack: it is a pack"),
        ("info map.png", "map.png: it is not a pack; `farscroll chunk`"),
        ("info half.fspack", "half.fspack: not a pack, or cut off"),
        ("render out.fspack -o out.fspack", "must end in .png"),
        ("render out.fspack -o a.png --size 99999x9", "more than this adapter can draw"),
        ("view gone.fspack", "gone.fspack: No such file"),
        ("view out.fspack", "cannot open a window"),
        ("out.fspack", "cannot open a window"),
        ("info .", "a folder with no manifest.ron"),
    ] {
        let output = desk.farscroll(args).output().unwrap();
        assert_eq!(
            (output.status.code(), stderr(&output).lines().count()),
            (Some(1), 1),
            "{args}: {}",
            stderr(&output)
        );
        assert!(stderr(&output).contains(message) && output.stdout.is_empty(), "{args}: {}", stderr(&output));
    }
    assert!(before == (desk.listing(), fs::read(desk.path("other.png")).unwrap()));
}

#[test]
fn a_failing_back_end_gives_way_to_the_next_and_then_to_advice() {
    let desk = Desk::new();
    desk.chunk(&desk.save("map.png", &painting(64, 64)), &Options::default());
    let mut command = desk.farscroll("bench out.fspack --frames 1 --json");
    command
        .env_remove("WGPU_BACKEND")
        .env("VK_ICD_FILENAMES", "none.json")
        .env("VK_DRIVER_FILES", "none.json");
    let report: Value = serde_json::from_slice(&command.output().unwrap().stdout).unwrap();
    assert!(report["adapter"].as_str().unwrap().ends_with("on OpenGL"));
    let output = command.env("__EGL_VENDOR_LIBRARY_FILENAMES", "none.json").output().unwrap();
    assert!(
        !output.status.success() && stderr(&output).contains("apt install mesa-vulkan-drivers"),
        "{}",
        stderr(&output)
    );
}

#[test]
fn a_full_disk_a_signal_or_a_damaged_input_leaves_the_old_pack_whole() {
    let desk = Desk::new();
    desk.chunk(&desk.save("small.png", &painting(64, 64)), &Options::default());
    let large = fs::read(desk.save("large.jpg", &painting(2000, 2000))).unwrap();
    desk.write("damaged.jpg", &large[..large.len() * 3 / 4]);
    let state = || (desk.listing(), fs::read(desk.path("out.fspack")).unwrap());
    let before = state();

    assert!(!desk.farscroll("chunk damaged.jpg -o out.fspack").output().unwrap().status.success());
    assert!(state() == before);

    // A limit on a file's size fails a write just as a full disk does.
    let limited = "trap '' XFSZ; ulimit -f 100; exec \"$0\" chunk large.jpg -o out.fspack";
    let output = Command::new("sh")
        .args(["-c", limited, env!("CARGO_BIN_EXE_farscroll")])
        .current_dir(desk.path(""))
        .output()
        .unwrap();
    assert!(stderr(&output).contains("out.fspack: cannot be written"), "{}", stderr(&output));
    assert!(state() == before);

    for (signal, code) in [("INT", Some(130)), ("TERM", Some(130)), ("KILL", None)] {
        let endless = format!("chunk {} -o out.fspack --lossless", "large.jpg ".repeat(500));
        let mut child = desk.farscroll(&endless).stderr(Stdio::null()).spawn().unwrap();
        let sizes = || {
            fs::read_dir(format!("/proc/{}/fd", child.id()))
                .unwrap()
                .flatten()
                .filter_map(|fd| fs::metadata(fd.path()).ok())
        };
        eventually("a part of the pack to be written", || {
            sizes().find(|file| file.len() > large.len() as u64 * 2)
        });
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -{signal} {}", child.id())])
                .status()
                .unwrap()
                .success()
        );
        assert_eq!(child.wait().unwrap().code(), code);
        assert!(fs::read(desk.path("out.fspack")).unwrap() == before.1);
        // Where the file system has no nameless files, only a kill can leave one behind.
        assert!(signal == "KILL" || state() == before, "{signal}");
    }
}

#[test]
fn a_damaged_tile_is_one_warning_and_its_ancestor_shows() {
    let desk = Desk::new();
    let source = painting(1024, 1024);
    desk.chunk(&desk.save("map.png", &source), &Options::default());
    fs::write(desk.unzip().join("art/0/0/1_0.jpg"), b"\xff\xd8\xff rubbish").unwrap();
    let output = desk.farscroll("render unzipped -o out.png --size 1024x1024").output().unwrap();
    assert!(
        output.status.success()
            && stderr(&output).lines().count() == 1
            && stderr(&output).contains("art/0/0/1_0"),
        "{}",
        stderr(&output)
    );
    assert!(psnr(image::open(desk.path("out.png")).unwrap().as_bytes(), &source) > 35.0);
}
