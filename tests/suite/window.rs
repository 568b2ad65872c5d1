//! The real window, under Xvfb.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::time::Duration;

use farscroll_world::{IVec2, ivec2};
use image::RgbImage;

use crate::support::*;
use crate::xvfb::{Display, Running};

fn launch(display: &Display, command: &mut Command) -> Running {
    Running(command.env("DISPLAY", &display.name).env("WINIT_X11_SCALE_FACTOR", "1.25").spawn().unwrap())
}

/// Whether the window, above its toolbar, shows `source` pixel for pixel with `centre` in its middle.
fn shows(shot: &RgbImage, source: &RgbImage, centre: IVec2) -> bool {
    let corner = (centre - ivec2(shot.width() as i32, shot.height() as i32) / 2).as_uvec2();
    let above_toolbar = shot.enumerate_pixels().filter(|&(_, y, _)| y + 70 < shot.height());
    above_toolbar.into_iter().all(|(x, y, pixel)| pixel == source.get_pixel(corner.x + x, corner.y + y))
}

/// Times that any of the program's threads has been woken.
fn wakings(program: &Running) -> u64 {
    let threads = fs::read_dir(format!("/proc/{}/task", program.0.id())).unwrap().flatten();
    let statuses: String =
        threads.filter_map(|thread| fs::read_to_string(thread.path().join("status")).ok()).collect();
    statuses
        .lines()
        .filter(|line| line.contains("ctxt_switches"))
        .map(|line| line.split('\t').nth(1).unwrap().parse::<u64>().unwrap())
        .sum()
}

fn scroll_a_map(backend: &str) {
    let (desk, display) = (Desk::new(), Display::start("1366x768"));
    let source = painting(3000, 2000);
    desk.chunk(&desk.save("tomb.png", &source), &lossless(50.0));
    let mut program = launch(
        &display,
        desk.farscroll("view out.fspack --centre 30,20 --zoom 50").env("WGPU_BACKEND", backend),
    );
    let window = display.window("tomb");
    let wait_for = |what: &str, holds: &dyn Fn(&RgbImage) -> bool| {
        eventually(what, || display.steady_screenshot(window).filter(holds))
    };
    let resize = |width: u32, height: u32| {
        display.xdotool(&format!("windowmove {window} 20 30 windowsize {window} {width} {height}"));
    };
    let status = Command::new("wmctrl")
        .args(["-ir", &window.to_string(), "-b", "remove,maximized_vert,maximized_horz"])
        .env("DISPLAY", &display.name)
        .status();
    assert!(status.unwrap().success());
    resize(1000, 600);
    wait_for("the map", &|shot| shot.dimensions() == (1000, 600) && shows(shot, &source, ivec2(1500, 1000)));

    let dragged = ivec2(1800, 1100);
    display.xdotool(&format!("mousemove --window {window} 600 300 sleep 0.2 mousedown 3 sleep 0.2 mousemove --window {window} 300 200"));
    wait_for("the drag", &|shot| shows(shot, &source, dragged));
    display.xdotool("sleep 0.5 mouseup 3");
    resize(900, 500);
    let plain =
        wait_for("the new size", &|shot| shot.dimensions() == (900, 500) && shows(shot, &source, dragged));

    display.xdotool("key g");
    let gridded = wait_for("the grid", &|shot| !shows(shot, &source, dragged));
    display.xdotool(&format!("windowminimize --sync {window} sleep 0.3 windowactivate --sync {window}"));
    wait_for("the window to come back", &|shot| psnr(shot, &gridded) > 45.0);
    // This destroys the device, and the grid goes only if a new one draws.
    display.xdotool("key ctrl+shift+F5 sleep 0.5 key g");
    let rebuilt = wait_for("a new device", &|shot| shows(shot, &source, dragged));
    assert!(rebuilt == plain, "the panels and their text are drawn again too");

    display.xdotool("click 4");
    wait_for("the zoom", &|shot| !shows(shot, &source, dragged));
    eventually("the program to sleep", || {
        let before = wakings(&program);
        std::thread::sleep(Duration::from_secs(1));
        (wakings(&program) == before).then_some(())
    });
    display.xdotool("key alt+F4");
    assert!(eventually("the program to end", || program.0.try_wait().unwrap()).success());
}

#[test]
fn a_map_scrolls_on_vulkan() {
    scroll_a_map("vulkan");
}

#[test]
fn a_map_scrolls_on_gl() {
    scroll_a_map("gl");
}

#[test]
fn maps_open_by_dropping_and_from_the_dialog() {
    let (desk, display) = (Desk::new(), Display::start("1024x600"));
    let plain =
        |name: &str, colour: [u8; 3]| desk.save(name, &RgbImage::from_pixel(600, 400, image::Rgb(colour)));
    let (red, blue) = (plain("red room.png", [200, 0, 0]), plain("blue.png", [0, 0, 200]));
    // With no desktop portal to ask, the dialog is zenity's. This one chooses at once.
    let zenity = desk.write(
        "zenity",
        format!("#!/bin/sh\n[ \"$1\" = --version ] && echo 3.44.0 || echo '{}'\n", blue.display()),
    );
    fs::set_permissions(zenity, fs::Permissions::from_mode(0o755)).unwrap();
    let _program = launch(
        &display,
        desk.farscroll("").env("PATH", desk.path("")).env("DBUS_SESSION_BUS_ADDRESS", "unix:path=none"),
    );
    let window = display.window("Labyrinth");
    let middle_is = |colour: [u8; 3]| {
        eventually("the map", || {
            // The proposed cuts tint it.
            display
                .steady_screenshot(window)
                .filter(|shot| worst_difference(&shot.get_pixel(512, 350).0, &colour) < 40)
        })
    };

    display.drop_file(window, &red);
    display.window("red.room");
    middle_is([200, 0, 0]);
    display.xdotool("key ctrl+o");
    display.window("blue");
    middle_is([0, 0, 200]);

    // A map that has changed is chunked again, and one that has not comes from the cache.
    plain("red room.png", [0, 200, 0]);
    display.drop_file(window, &red);
    middle_is([0, 200, 0]);
    display.drop_file(window, &blue);
    middle_is([0, 0, 200]);
    assert_eq!(fs::read_dir(desk.path("cache/chunked-maps")).unwrap().count(), 3);
}

#[test]
fn the_benchmark_flies_in_the_window() {
    let (desk, display) = (Desk::new(), Display::start("1920x1080"));
    desk.chunk(&desk.save("map.png", &painting(900, 900)), &lossless(30.0));
    let output = desk
        .farscroll("bench out.fspack --window --frames 12 --json")
        .env("DISPLAY", &display.name)
        .output()
        .unwrap();
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["frames"], 12);
}

#[test]
fn a_damaged_map_ends_the_window_with_its_cause() {
    let (desk, display) = (Desk::new(), Display::start("1024x600"));
    desk.write("half.png", &encoded(&painting(200, 200), image::ImageFormat::Png)[..5000]);
    let output = desk.farscroll("view half.png").env("DISPLAY", &display.name).output().unwrap();
    assert!(
        !output.status.success()
            && String::from_utf8_lossy(&output.stderr).contains("half.png: it is cut off")
    );
}

#[test]
fn the_tv_shows_only_what_the_party_sees_and_a_dropped_map_is_kept_beside_the_game() {
    let (desk, maps, display) = (crate::party::Party::new().leave(), Desk::new(), Display::start("1366x768"));
    let mut program = launch(&display, &mut desk.farscroll("view game.fsgame"));
    let window = display.window("game");
    eventually("the game", || display.steady_screenshot(window));
    display.xdotool("key F9");
    let tv = display.window("The.party");
    let lit = || {
        display.xdotool(&format!("windowactivate --sync {tv}"));
        display
            .steady_screenshot(tv)
            .map(|shot| shot.pixels().filter(|pixel| pixel.0 != [0; 3]).count() * 3000 / shot.len())
    };
    let one_room = eventually("one room", || lit().filter(|thousandths| (640..680).contains(thousandths)));

    display.xdotool(&format!("windowactivate --sync {window}"));
    display.drop_file(window, &maps.save("cave.png", &painting(700, 500)));
    eventually("the map's pack", || desk.path("cave.fspack").exists().then_some(()));
    let maps_in_game =
        || farscroll_table::Table::open_to_read(&desk.path("game.fsgame")).unwrap().game().maps.len();
    eventually("the map", || (maps_in_game() == 2).then_some(()));
    assert_eq!(eventually("the TV", lit), one_room, "the TV stays with the party");

    display.xdotool(&format!("windowactivate --sync {window} key Return sleep 0.5"));
    let typed = Command::new("xdotool")
        .args(["type", "as Alice token move Ann 9,4"])
        .env("DISPLAY", &display.name)
        .status();
    assert!(typed.unwrap().success());
    display.xdotool("key Return");
    eventually("the TV to follow", || lit().filter(|&thousandths| thousandths != one_room));
    display.xdotool("key alt+F4 sleep 0.5");
    assert!(program.0.try_wait().unwrap().is_none(), "closing the TV ends nothing else");
    display.xdotool(&format!("windowactivate --sync {window} key alt+F4"));
    assert!(eventually("the program to end", || program.0.try_wait().unwrap()).success());
    assert!(
        std::fs::read_to_string(desk.path("cache/settings/last-game.txt")).unwrap().ends_with("game.fsgame")
    );
    assert_eq!(desk.listing(), ["Rooms.uvtt", "cache", "cave.fspack", "game.fsgame", "out.fspack"]);
}
