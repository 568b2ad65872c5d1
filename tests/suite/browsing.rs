//! The page, in Chromium, against a real host and real web servers.

use std::fs;

use farscroll_link::Guest;
use image::RgbImage;
use serde_json::{Value, json};

use crate::chromium::*;
use crate::party::*;
use crate::servers::*;
use crate::support::*;

/// The view that tests open on: 40 px to a square.
const VIEW: &str = "centre=7.5,5&zoom=40";
/// A part of the screen that no panel covers.
const CLEAR: [u32; 4] = [110, 100, 590, 500];

fn on_screen(x: f64, y: f64) -> [f64; 2] {
    [(x - 7.5) * 40.0 + 500.0, (y - 5.0) * 40.0 + 350.0]
}

fn in_view(invite: &str) -> String {
    invite.replace('#', &format!("?{VIEW}#"))
}

fn clear_part(picture: &RgbImage) -> RgbImage {
    let [x, y, width, height] = CLEAR;
    image::imageops::crop_imm(picture, x, y, width, height).to_image()
}

/// How near the page's picture is to the program's of some file or invite, in dB.
fn likeness(browser: &mut Browser, desk: &Desk, subject: &str) -> f64 {
    let args = format!("render {subject} -o native.png --size 1000x700 --centre 7.5,5 --zoom 40");
    assert!(desk.farscroll(&args).status().unwrap().success());
    psnr(
        &clear_part(&browser.picture()),
        &clear_part(&image::open(desk.path("native.png")).unwrap().into_rgb8()),
    )
}

struct Night {
    browser: Browser,
    gm: Guest,
    served: Served,
    desk: Desk,
}

impl Night {
    /// Alice joins after the GM has given a script. She lets go of her token, whose ring a picture would not have.
    fn after(script: &str, flags: &str) -> Self {
        let mut party = Party::new();
        party.ok(script);
        let desk = party.leave();
        let (served, mut browser) =
            (Served::with(&desk, &format!("--listen 127.0.0.1:{}", free_port())), Browser::start(flags));
        browser.open(&in_view(served.invite("Alice")));
        assert_eq!(browser.status(), "");
        browser.key("Escape");
        // The view stays where it is, and does not follow her.
        browser.key("f");
        Self { browser, gm: served.join(&desk, "gm"), served, desk }
    }

    fn ann(&mut self) -> Value {
        give(&mut self.gm, "token show Ann")["at"].clone()
    }

    #[track_caller]
    fn looks_native(&mut self) {
        let likeness = likeness(&mut self.browser, &self.desk, self.served.invite("Alice"));
        assert!(
            likeness > 42.0 && self.browser.errors.is_empty(),
            "{likeness} dB, {:?}",
            self.browser.errors
        );
    }

    /// The first message of chat that the GM hears from now on.
    fn chat(&mut self) -> String {
        self.hear(
            |event| if let farscroll_table::Event::Chat(message) = event { Some(message.text) } else { None },
        )
    }

    fn hear<T>(&mut self, pick: impl Fn(farscroll_table::Event) -> Option<T>) -> T {
        eventually("the GM to hear of it", || match self.gm.wait(std::time::Duration::from_millis(200))? {
            farscroll_table::Heard::Events(events) => events.into_iter().find_map(&pick),
            farscroll_table::Heard::Reply(..) => None,
        })
    }
}

const TORCHLIT: &str = "map set --ambient dark\ntoken set Ann --light torch\nlight add 8.5,1.5 --radii 1,3\ntemplate circle 6,7 1";

#[test]
fn a_player_joins_moves_meets_a_lock_talks_and_reloads() {
    let mut night = Night::after(TORCHLIT, "");
    assert!(night.browser.evaluate("document.title").as_str().unwrap().starts_with("Alice at 127.0.0.1"));
    night.looks_native();
    night.browser.drag(on_screen(2.5, 4.5), on_screen(8.5, 4.5));
    night.browser.key("ArrowRight");
    assert_eq!(night.ann(), json!([9.5, 4.5]));
    night.browser.drag(on_screen(10.0, 4.5), on_screen(10.0, 4.5));
    assert!(give(&mut night.gm, "as Alice fog show 11.5,4.5")["explored"] == true);

    give(&mut night.gm, "lock on\nlock move on");
    night.browser.drag(on_screen(9.5, 4.5), on_screen(6.5, 2.5));
    assert_eq!(night.ann(), json!([9.5, 4.5]));
    give(&mut night.gm, "lock move off");
    night.browser.drag(on_screen(9.5, 4.5), on_screen(6.5, 2.5));
    assert_eq!(night.ann(), json!([6.5, 2.5]));

    ["Enter", "H", "i", "x", "Backspace"].into_iter().for_each(|key| night.browser.key(key));
    // As a tablet's keyboard does: it types a word, and then corrects it.
    night
        .browser
        .call("Input.imeSetComposition", json!({ "text": " teh", "selectionStart": 4, "selectionEnd": 4 }));
    night.browser.call("Input.insertText", json!({ "text": " thé" }));
    night.browser.key("Enter");
    assert_eq!(night.chat(), "Hi thé");

    night.browser.requests.clear();
    night.browser.reload();
    assert!(night.browser.requests.iter().all(|url| !url.contains("module")), "{:?}", night.browser.requests);
    night.browser.key("Escape");
    night.looks_native();
}

#[test]
fn webgpu_draws_the_same_picture_and_outlives_its_device() {
    let mut night = Night::after(
        TORCHLIT,
        "--enable-unsafe-webgpu --use-webgpu-adapter=swiftshader --enable-features=Vulkan --use-vulkan=swiftshader",
    );
    night.looks_native();
    let lose = "window.old = document.querySelector('canvas'); old.getContext('webgpu').getConfiguration().device.destroy(); true";
    assert_eq!(night.browser.evaluate(lose), true);
    eventually("a new canvas", || (night.browser.evaluate("!old.isConnected") == true).then_some(()));
    night.looks_native();
}

#[test]
fn it_outlives_a_lost_context_and_a_killed_host_and_is_told_when_it_is_out() {
    let mut night = Night::after(TORCHLIT, "");
    for _ in 0..2 {
        let lose = "window.old = document.querySelector('canvas'); old.getContext('webgl2').getExtension('WEBGL_lose_context').loseContext(); true";
        assert_eq!(night.browser.evaluate(lose), true);
        eventually("a new canvas", || (night.browser.evaluate("!old.isConnected") == true).then_some(()));
        night.looks_native();
    }
    let Night { mut browser, served, desk, .. } = night;
    let listen = format!("--listen {}", served.address());
    drop(served);
    for (kind, key) in [("keyDown", "]"), ("keyUp", "]")] {
        browser.call("Input.dispatchKeyEvent", json!({ "type": kind, "key": key }));
    }
    let served = Served::with(&desk, &listen);
    let mut night = Night { browser, gm: served.join(&desk, "gm"), served, desk };
    night.browser.settle();
    night.browser.key("ArrowDown");
    assert_eq!(night.ann(), json!([2.5, 5.5]));

    // Only the fragment differs.
    night.browser.open(&in_view(night.served.invite("Bob")));
    assert!(night.browser.evaluate("document.title").as_str().unwrap().starts_with("Bob"));
    give(&mut night.gm, "player remove Bob");
    night.browser.reload();
    assert!(night.browser.status().contains("revoked"), "{}", night.browser.status());
    night.browser.open(&format!("http://{}/", night.served.address()));
    assert!(night.browser.status().contains("lacks the part after #"));
}

#[test]
fn fingers_drag_pan_pinch_and_hold() {
    let mut night = Night::after("", "");
    night.browser.call("Emulation.setTouchEmulationEnabled", json!({ "enabled": true, "maxTouchPoints": 5 }));
    night.browser.swipe(&[on_screen(2.5, 4.5)], &[on_screen(5.5, 2.5)]);
    assert_eq!(night.ann(), json!([5.5, 2.5]));
    // A long press pings, which tells where the view has come to.
    let under = |night: &mut Night, point: [f64; 2]| {
        night.browser.touch("Start", &[point]);
        let at = night
            .hear(|event| if let farscroll_table::Event::Ping { at, .. } = event { Some(at) } else { None });
        night.browser.touch("End", &[]);
        at.to_array()
    };
    assert_eq!(under(&mut night, on_screen(7.0, 7.0)), [7.0, 7.0]);
    // This one starts on the door, and leaves it shut.
    night.browser.swipe(&[on_screen(10.0, 4.5)], &[on_screen(12.0, 5.5)]);
    assert_eq!(under(&mut night, on_screen(7.0, 7.0)), [5.0, 6.0]);
    assert!(give(&mut night.gm, "as Alice fog show 11.5,4.5")["explored"] == false);
    night
        .browser
        .swipe(&[on_screen(6.0, 7.0), on_screen(8.0, 7.0)], &[on_screen(5.0, 7.0), on_screen(9.0, 7.0)]);
    assert_eq!(under(&mut night, on_screen(11.0, 5.0)), [7.0, 5.0]);
    assert!(night.ann() == json!([5.5, 2.5]) && night.browser.errors.is_empty());
}

/// Chromium takes the key of this certificate for one that an authority has vouched for.
fn trusting(desk: &Desk) -> String {
    let hash = "openssl x509 -in own.pem -pubkey -noout | openssl pkey -pubin -outform der | openssl dgst -sha256 -binary | base64";
    let output =
        std::process::Command::new("sh").args(["-c", hash]).current_dir(desk.path("")).output().unwrap();
    format!("--ignore-certificate-errors-spki-list={}", String::from_utf8(output.stdout).unwrap())
}

#[test]
fn it_is_reached_through_a_reverse_proxy_and_by_the_hosts_own_certificate() {
    let (desk, port) = (Party::new().leave(), free_port());
    let (served, _nginx) = proxied(&desk, port);
    let (invite, secret) = (served.invite("Alice"), served.invite("Alice").split('#').nth(1).unwrap());
    let direct = format!("{}/#{secret}", served.address());
    for (flags, url) in [
        (trusting(&desk), invite.to_owned()),
        ("--ignore-certificate-errors".to_owned(), format!("https://{direct}")),
    ] {
        let mut browser = Browser::start(&flags);
        browser.open(&in_view(&url));
        browser.key("Escape");
        assert!(
            likeness(&mut browser, &desk, &format!("http://{direct}")) > 42.0 && browser.errors.is_empty(),
            "{url}"
        );
    }
    let log = fs::read_to_string(desk.path("seen.log")).unwrap();
    assert!(log.contains("module") && log.contains(" 101 ") && !log.contains(secret), "{log}");
}

#[test]
fn an_exported_page_scrolls_from_any_static_server() {
    let (desk, port) = (Desk::new(), free_port());
    let mut noise = fastrand::Rng::with_seed(1);
    let mut art = painting(4000, 3000);
    art.pixels_mut().skip(4000 * 1500).for_each(|pixel| pixel.0 = [noise.u8(..); 3]);
    desk.chunk(
        &desk.save("<Tomb> & {pack}.png", &art),
        &farscroll_chunker::Options { grid: Some(50.0), ..Default::default() },
    );
    assert_eq!(
        json_from(&desk, "export out.fspack --web -o site --json")["files"].as_array().unwrap().len(),
        4
    );
    let types = "types { text/html html; text/javascript js; }";
    let _nginx = nginx(
        &desk,
        port,
        false,
        &format!("{types} root .; location /whole/ {{ alias site/; max_ranges 0; }}"),
    );
    let mut browser = Browser::start("");
    for folder in ["site", "whole"] {
        browser.open(&format!("http://127.0.0.1:{port}/{folder}/?{VIEW}"));
        assert_eq!(browser.evaluate("document.title"), "<Tomb> & {pack} - Farscroll");
        assert!(
            likeness(&mut browser, &desk, "out.fspack") > 42.0 && browser.errors.is_empty(),
            "{:?}",
            browser.errors
        );
        let sent: u64 = fs::read_to_string(desk.path("access.log"))
            .unwrap()
            .lines()
            .map(|line| line.parse::<u64>().unwrap())
            .sum();
        let size = |name: &str| desk.path("site").join(name).metadata().unwrap().len();
        assert_eq!(sent > size("farscroll.bin") + size("map.fspack"), folder == "whole");
    }
    browser.call(
        "Input.dispatchMouseEvent",
        json!({ "type": "mouseWheel", "x": 500, "y": 350, "deltaX": 0, "deltaY": -120 }),
    );
    eventually("the address to follow", || {
        (browser.evaluate("location.search") == "?centre=7.5,5&zoom=50").then_some(())
    });

    fs::write(desk.path("site/map.fspack"), "not a pack").unwrap();
    browser.open(&format!("http://127.0.0.1:{port}/site/"));
    assert!(browser.status().contains("map.fspack: not a pack"), "{}", browser.status());
}
