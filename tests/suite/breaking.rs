//! Hostile files under caps on memory and time, and all that the fuzzer has found.

use std::fs;
use std::process::{Command, Output};

use serde_json::json;

use crate::party::*;
use crate::servers::fed;
use crate::support::*;

#[path = "../../fuzz/targets.rs"]
mod targets;

#[test]
fn the_fuzzers_seeds_are_taken_and_its_findings_stay_mended() {
    for target in &targets::TARGETS {
        let seeds = (target.seeds)();
        assert!(!seeds.is_empty());
        seeds.iter().for_each(|seed| {
            assert!((target.run)(seed).is_some(), "{}: {}", target.name, String::from_utf8_lossy(seed))
        });
        for finding in fs::read_dir(format!("{}/fuzz/findings/{}", env!("CARGO_MANIFEST_DIR"), target.name))
            .into_iter()
            .flatten()
        {
            (target.run)(&fs::read(finding.unwrap().path()).unwrap());
        }
    }
}

/// With 400 MB, and 10 s of the processor. Past either it is killed, and so has no exit code.
fn capped(desk: &Desk, args: &str, input: &str) -> Output {
    let (own, mut command) = (desk.farscroll(args), Command::new("prlimit"));
    command.args(["--data=400000000", "--cpu=10", "--core=0"]).arg(own.get_program()).args(own.get_args());
    command
        .envs(own.get_envs().filter_map(|(name, value)| Some((name, value?))))
        .env("RAYON_NUM_THREADS", "2");
    fed(command.current_dir(desk.path("")), input)
}

#[track_caller]
fn is_refused(desk: &Desk, verb: &str, (name, bytes): (&str, &[u8]), cause: &str) {
    desk.write(name, bytes);
    let output = capped(desk, &verb.replace("FILE", name), "");
    let message = stderr(&output);
    let is_clear = message.contains(name.trim_start_matches("unzipped/"))
        && message.contains(cause)
        && message.len() < 600;
    assert!(
        output.status.code() == Some(1) && is_clear,
        "{name} of {} bytes, {}: {message}",
        bytes.len(),
        output.status
    );
    assert!(!desk.path("new.fspack").exists());
}

const CHUNK: &str = "chunk FILE -o new.fspack";

#[test]
fn every_kind_of_file_is_refused_when_cut_off() {
    let desk = Party::new().leave();
    desk.save("whole.png", &painting(600, 600));
    desk.convert("whole.png whole.jpg");
    desk.convert("whole.png whole.webp");
    desk.write("whole.json", crate::foundry::keep().to_string());
    let kinds = [
        ("whole.png", CHUNK),
        ("whole.jpg", CHUNK),
        ("whole.webp", CHUNK),
        ("Rooms.uvtt", CHUNK),
        ("whole.json", CHUNK),
        ("out.fspack", "info FILE"),
        ("game.fsgame", "info FILE"),
    ];
    for (name, verb) in kinds {
        let whole = fs::read(desk.path(name)).unwrap();
        for length in [0, 3, 17, 100, whole.len() / 7, whole.len() / 2, whole.len() / 10 * 9] {
            is_refused(&desk, verb, (&format!("cut-{name}"), &whole[..length]), "");
        }
    }
}

fn png_claiming(side: u32, is_interlaced: bool) -> Vec<u8> {
    let mut file = encoded(&painting(8, 8), image::ImageFormat::Png);
    file[16..24].copy_from_slice(&[side.to_be_bytes(); 2].concat());
    file[28] = is_interlaced.into();
    let crc = crc32fast::hash(&file[12..29]);
    file[29..33].copy_from_slice(&crc.to_be_bytes());
    file
}

#[test]
fn huge_claims_wild_numbers_and_deep_nesting_are_refused() {
    let desk = Desk::new();
    is_refused(&desk, CHUNK, ("trillion.png", &png_claiming(1_000_000, false)), "1000000x1000000");
    is_refused(&desk, CHUNK, ("interlaced.png", &png_claiming(200_000, true)), "megapixels");
    let mut inside = rooms();
    inside["image"] = base64_simd::STANDARD.encode_to_string(png_claiming(1_000_000, false)).into();
    is_refused(&desk, CHUNK, ("trillion.uvtt", inside.to_string().as_bytes()), "1000000x1000000");
    let scene = json!({ "name": "Vast", "width": 1e6, "height": 1e6, "grid": 100, "walls": [] });
    is_refused(&desk, CHUNK, ("trillion.json", scene.to_string().as_bytes()), "px");
    for number in ["NaN", "1e300", "-1e999", "\"far\""] {
        let mut map = rooms();
        map["line_of_sight"][0][0]["x"] = "WILD".into();
        is_refused(&desk, CHUNK, ("wild.uvtt", map.to_string().replace("\"WILD\"", number).as_bytes()), "");
    }
    let deep = "[".repeat(1_000_000);
    for start in ["{\"line_of_sight\":", "{\"walls\":", "{\"other\":", ""] {
        is_refused(&desk, CHUNK, ("deep.json", format!("{start}{deep}").as_bytes()), "");
    }
    desk.chunk(&desk.write("Rooms.uvtt", rooms().to_string()), &cut(5));
    desk.unzip();
    for outline in [&*deep, "[[(0,0),(NaN,0),(1,1)]]", "[[(0,0),(inf,0),(1,1)]]", "[[(0,0),(1e300,0),(1,1)]]"]
    {
        is_refused(
            &desk,
            "info unzipped",
            ("unzipped/chunks/0.ron", format!("(name: \"\", outline: {outline})").as_bytes()),
            "",
        );
    }
}

#[test]
fn wild_commands_are_refused_and_change_nothing() {
    let party = Party::new();
    let (before, desk) = (party.state(), party.leave());
    desk.write("itself.txt", "script run itself.txt");
    let lines = [
        "mask rect 1000000000x1000000000 => @m".to_owned(),
        "mask noise 1000000000x1000000000 => @m".to_owned(),
        "group new 1000000000x1000000000 => $g".to_owned(),
        "token add Far NaN,0".to_owned(),
        "token move Ann inf,1".to_owned(),
        "token move Ann 1e300,1e300".to_owned(),
        "wall add 0,0 1e11,1e11".to_owned(),
        "roll 1000000000d1000000000".to_owned(),
        "script run itself.txt".to_owned(),
        format!("{}token list", "as Alice ".repeat(20_000)),
        format!("maze add Deep --tags {}cave", "(".repeat(100_000)),
        format!("say {}", "a".repeat(10_000_000)),
    ];
    for line in lines {
        let output = capped(&desk, "run game.fsgame", &line);
        assert!(
            output.status.code() == Some(1) && output.stdout.starts_with(br#"{"ok":false"#),
            "{line:.60}: {:.600}",
            stderr(&output)
        );
    }
    assert_eq!(Party::reopen(desk).state(), before);
}

#[test]
fn no_path_in_a_file_leads_out_of_its_folder() {
    let desk = Desk::new();
    crate::foundry::module(&desk);
    let secret = desk.save("secret.png", &painting(600, 400)).display().to_string();
    for path in ["../../secret.png", "..\\..\\secret.png", "%2e%2e/%2e%2e/secret.png", &secret] {
        let mut scene = crate::foundry::keep();
        scene["background"]["src"] = path.into();
        is_refused(&desk, CHUNK, ("keep/packs/keep.json", scene.to_string().as_bytes()), "secret.png");
    }
    let mut zip = zip::ZipWriter::new(fs::File::create(desk.path("keep/module.zip")).unwrap());
    let scene = json!({ "name": "Out", "width": 600, "height": 400, "grid": 50, "img": "../escaped.png", "walls": [] });
    for (name, bytes) in
        [("scene.json", scene.to_string().into_bytes()), ("../escaped.png", fs::read(secret).unwrap())]
    {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut zip, &bytes).unwrap();
    }
    zip.finish().unwrap();
    assert!(capped(&desk, "chunk keep/module.zip -o keep/maps/out.fspack", "").status.code().is_some());
    assert!(
        walkdir::WalkDir::new(desk.path(""))
            .into_iter()
            .flatten()
            .all(|file| file.file_name() != "escaped.png")
    );
}
