//! The first screen, the settings, and a view that lowers its resolution.

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use farscroll_renderer::{Canvas, Gpu, GpuChoice, Renderer};
use farscroll_viewer::{App, Launch, Settings};
use farscroll_world::{dvec2, uvec2};

use crate::party::*;
use crate::seat::*;
use crate::servers::*;
use crate::support::*;

/// The window, started with no file, by someone whose settings are in a desk.
fn start(home: &Desk) -> Seat {
    let settings = Settings::load_from(home.path("")).unwrap();
    Seat::launch(Desk::new(), move || Launch { settings: settings.clone(), ..Launch::default() })
}

#[test]
fn the_first_screen_starts_a_labyrinth_joins_and_continues_either() {
    let home = Desk::new();
    let mut seat = start(&home);
    assert!(
        ["Continue", "Open Map", "New Labyrinth", "Join", "No game yet"]
            .iter()
            .all(|label| seat.shows(label))
    );
    seat.click("New Labyrinth");
    seat.enter(&home.path("Deep").display().to_string());
    assert!(
        seat.app().title().unwrap() == "Deep" && seat.shows("Survival checks") && !seat.shows("Open Map")
    );
    drop(seat);
    let mut seat = start(&home);
    seat.click("Continue");
    assert_eq!(seat.app().table().unwrap().path().unwrap().file_name().unwrap(), "Deep.fsgame");
    drop(seat);

    let desk = Party::new().leave();
    let served = Served::new(&desk);
    for button in ["Join", "Continue"] {
        let mut seat = start(&home);
        seat.click(button);
        (button == "Join").then(|| seat.enter(served.invite("Alice")));
        eventually("the game", || (seat.ui.run_steps(2), seat.stands("Ann")).1);
    }
    let mode = std::os::unix::fs::MetadataExt::mode(&home.path("last-game.txt").metadata().unwrap());
    assert_eq!(mode & 0o077, 0, "an invite is a secret");
    let mut seat = start(&home);
    seat.key(Key::Escape);
    assert!(!seat.shows("Open Map"));
}

#[test]
fn a_setting_is_kept_and_a_wrong_one_is_named() {
    let home = Desk::new();
    let mut seat = start(&home);
    seat.key(Key::F3);
    seat.click("Settings");
    seat.ui.get_by_label("Lower the resolution to keep up").click();
    seat.ui.run_steps(4);
    assert!(!Settings::load_from(home.path("")).unwrap().lowers_resolution);

    let desk = Party::new().leave();
    std::fs::create_dir_all(desk.path("cache/settings")).unwrap();
    desk.write(
        "cache/settings/settings.ron",
        "\u{feff}(\r\n  memory_mb: {\"Tiles\": 48, \"sight\": 56},\r\n)",
    );
    json_from(&desk, "info game.fsgame --json");
    for (text, cause) in [
        ("(memory_mb: {\"tiles\": 1})", "48 to"),
        ("(memory_mb: {\"art\": 99})", "tiles, chunks"),
        ("(fast: true)", "fast"),
    ] {
        desk.write("cache/settings/settings.ron", text);
        let message = failure_of(&desk, "info game.fsgame");
        assert!(message.contains("settings.ron") && message.contains(cause), "{message}");
    }
}

#[test]
fn late_frames_are_coarser_while_the_view_moves_and_show_the_same_ground() {
    let desk = Party::new().leave();
    let (ui, size) = (egui::Context::default(), uvec2(640, 360));
    let launch = Launch {
        file: Some(desk.path("out.fspack")),
        framing: looking(dvec2(15.0, 5.0), 40.0),
        settings: Settings::unsaved(true),
        ..Launch::default()
    };
    let (mut app, gpu) =
        (App::new(&ui, launch).unwrap(), pollster::block_on(Gpu::headless(GpuChoice::default())).unwrap());
    let canvas = Canvas::new(&gpu, size).unwrap();
    let (mut renderer, mut time) = (Renderer::new(&gpu, canvas.format()), 0.0);
    // The clock is the test's own, and a frame takes as long as it has pixels.
    let mut step = |events: Vec<egui::Event>| {
        let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(640.0, 360.0)));
        ui.run_ui(egui::RawInput { screen_rect, time: Some(time), events, ..Default::default() }, |ui| {
            app.update(ui)
        })
        .textures_delta
        .clear();
        let frame = app.frame();
        time += 0.05 * f64::from(frame.picture.size.x * frame.picture.size.y) / f64::from(size.x * size.y);
        renderer.update_tiles(frame.changes);
        renderer.draw(&frame.picture, canvas.view());
        (frame.picture.size, frame.blurry, canvas.read().unwrap())
    };
    eventually("the art", || (!step(Vec::new()).1).then_some(()));
    let (unit, phase, source) =
        (egui::MouseWheelUnit::Point, egui::TouchPhase::Move, egui::MouseWheelSource::Trackpad);
    let scroll = egui::Event::MouseWheel {
        unit,
        delta: egui::vec2(3.0, 0.0),
        phase,
        source,
        modifiers: Modifiers::NONE,
    };
    let moving = (0..20)
        .map(|_| step(vec![egui::Event::PointerMoved(egui::pos2(300.0, 100.0)), scroll.clone()]))
        .last()
        .unwrap();
    let resting = (0..30).map(|_| step(Vec::new())).last().unwrap();
    assert_eq!(((moving.0, moving.1), (resting.0, resting.1)), ((size / 2, true), (size, false)));
    assert!(psnr(&moving.2, &resting.2) > 35.0 && moving.2 != resting.2);
}

#[test]
fn a_shell_completes_subcommands() {
    let desk = Desk::new();
    desk.write("script", desk.farscroll("completions Bash").output().unwrap().stdout);
    let typed = "source ./script; COMP_WORDS=(farscroll ex); COMP_CWORD=1; _farscroll farscroll ex farscroll; echo $COMPREPLY";
    assert_eq!(
        std::process::Command::new("bash")
            .args(["-c", typed])
            .current_dir(desk.path(""))
            .output()
            .unwrap()
            .stdout,
        b"export\n"
    );
}
