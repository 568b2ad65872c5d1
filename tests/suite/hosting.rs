//! The real host, over loopback.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use farscroll_link::{Error, Guest, Invite, Standing};
use farscroll_renderer::GpuChoice;
use farscroll_table::{Heard, Knowledge, Table};
use farscroll_viewer::{Offscreen, Subject, Viewpoint};
use farscroll_world::{dvec2, uvec2};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

use crate::party::*;
use crate::servers::*;
use crate::support::*;

fn socket(served: &Served, greeting: &str) -> (WebSocket<TcpStream>, Value) {
    let stream = TcpStream::connect(served.address()).unwrap();
    let (mut socket, _) = tungstenite::client(format!("ws://{}/", served.address()), stream).unwrap();
    socket.send(Message::text(greeting)).unwrap();
    let answer = serde_json::from_str(socket.read().unwrap().to_text().unwrap()).unwrap();
    (socket, answer)
}

fn tile_in(messages: &[Value]) -> image::RgbaImage {
    let hex = messages.last().unwrap()["body"].as_str().unwrap();
    let file: Vec<u8> =
        (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect();
    image::load_from_memory(&file).unwrap().into_rgba8()
}

#[test]
fn a_stock_client_plays_from_the_protocol_alone() {
    let desk = Party::new().leave();
    let served = Served::new(&desk);
    let lines = "!1 token move Ann 5.5,4.5\n!1 token move Ann 7.5,4.5\ntoken move Ann 15.5,8.5\n/roll 2d1+3\ntoken show Ann";
    let heard = stock_client(served.invite("Alice"), lines);
    assert_eq!(heard[0]["value"], json!({ "name": "Alice", "gm": false, "last": 0 }));
    let moved = json!({ "type": "token_moved", "token": "Ann", "path": [[2.5, 4.5], [5.5, 4.5]] });
    assert!(heard[1]["events"].as_array().unwrap().contains(&moved));
    assert_eq!((&heard[2]["value"], &heard[2]["events"]), (&heard[1]["value"], &json!([])));
    assert_eq!(
        heard[3],
        json!({ "ok": false, "error": "Ann cannot go there: the way is blocked", "events": [] })
    );
    assert_eq!((&heard[4]["value"]["total"], &heard[5]["value"]["at"]), (&json!(5), &json!([5.5, 4.5])));
    assert_eq!(stock_client(served.invite("Alice"), "")[0]["value"]["last"], 1);
}

#[test]
fn recorded_traffic_is_the_same_whatever_is_painted_or_hidden_beyond() {
    let recordings = [false, true].map(|has_secrets| {
        let (mut map, mut art) = (rooms(), painting(480, 160));
        if has_secrets {
            art.enumerate_pixels_mut()
                .filter(|(x, ..)| *x >= 240)
                .for_each(|(.., pixel)| pixel.0 = [255, 0, 255]);
        }
        map["image"] = base64_simd::STANDARD.encode_to_string(encoded(&art, image::ImageFormat::Png)).into();
        let mut party = Party::on(&map);
        party.ok(if has_secrets {
            "token add Spy 3.5,3.5 --hidden\nnote add 1,1 Trap\nwhisper Bob Hush"
        } else {
            "help"
        });
        let desk = party.leave();
        stock_client(
            Served::with(&desk, "--listen 127.0.0.1:0 --dice-seed 9").invite("Alice"),
            "roll 9d20\ntoken move Ann 8.5,4.5",
        )
    });
    assert_eq!(recordings[0], recordings[1]);
    // She has her own room, and the chunk behind its door; the chunk below that has no way in that she knows.
    let (tile, art) = (tile_in(&recordings[0]), painting(480, 160));
    for (x, y, pixel) in tile.enumerate_pixels() {
        let ([r, g, b], is_known) = (art.get_pixel(x, y).0, x < 160 || x < 240 && y < 80);
        assert_eq!(pixel.0, if is_known { [r, g, b, 255] } else { [0; 4] }, "{x},{y}");
    }
}

#[test]
fn no_level_of_a_jpeg_shows_unknown_ground() {
    let (desk, mut map) = (Desk::new(), uvtt(30, 10, 70));
    let art =
        image::RgbImage::from_fn(2100, 700, |x, _| image::Rgb(if x < 700 { [0, 60, 0] } else { [255; 3] }));
    map["image"] = base64_simd::STANDARD.encode_to_string(encoded(&art, image::ImageFormat::Jpeg)).into();
    map["line_of_sight"] = json!([[point(10.0, 0.0), point(10.0, 10.0)]]);
    desk.write("map.uvtt", map.to_string());
    assert!(desk.farscroll("new map.uvtt -o game.fsgame").output().unwrap().status.success());
    fed(&mut desk.farscroll("run game.fsgame"), "player add Alice\ntoken add Ann 2.5,2.5 --owner Alice");
    let served = Served::new(&desk);
    let (mut socket, _) = socket(&served, &format!("join 1 {}", served.invite("Alice")));
    let mut ask = |line: String| {
        socket.send(Message::binary(line.clone())).unwrap();
        std::iter::repeat_with(|| socket.read().unwrap()).find(Message::is_binary).unwrap().into_data()
            [line.len() + 1..]
            .to_vec()
    };
    for (level, x) in [(0, 1), (0, 3), (1, 0), (1, 1), (2, 0), (3, 0), (5, 0), (8, 0)] {
        let name = String::from_utf8(ask(format!("tile 0 {level} {x} 0"))).unwrap();
        let tile = image::load_from_memory(&ask(format!("fetch {name}"))).unwrap().into_rgb8();
        assert!(tile.pixels().all(|pixel| pixel.0.iter().all(|&channel| channel < 110)), "level {level}");
        assert_eq!(tile.get_pixel(0, 0)[1] > 40, (x * 512) << level < 700, "level {level}");
    }
    for line in [
        "tile 1 0 0 0",
        "tile 0 99 0 0",
        "tile 0 0 4000000000 0",
        "picture 0",
        "fetch 00",
        "fetch ../game.fsgame",
        "nonsense",
    ] {
        assert!(ask(line.to_owned()).is_empty(), "{line}");
    }
}

#[test]
fn a_joined_player_has_the_picture_that_the_host_would_draw_and_fetches_it_once() {
    let mut party = Party::new();
    let (face, rug) =
        (party.desk.save("face.png", &painting(40, 40)), party.desk.save("rug.png", &painting(64, 32)));
    party.ok(&format!(
        "token set Ben --picture {}\nprop add 6,2 {} --width 2",
        face.display(),
        rug.display()
    ));
    party.ok("map set --ambient dusk\nlight add 7,7\ntoken set Ann --light torch --hp 5\ndoor open 10,4.5\ndraw 1,1 3,2 --colour red");
    party.ok(
        "token add Orc 14.5,4.5\ntoken add Imp 14.5,8.5\ntoken move Ann 8.5,4.5\nportal add 1.5,8.5 25.5,5.5",
    );
    let (map, alice) = (party.table.game().gm_map(), party.table.game().audience_named("Alice").unwrap());
    let desk = party.leave();
    let served = Served::new(&desk);
    let draw = |subject: Subject| {
        let mut screen = Offscreen::new(subject, uvec2(960, 400), GpuChoice::default()).unwrap();
        (
            screen.picture(&looking(dvec2(15.0, 5.0), 32.0)).unwrap(),
            screen.traffic().unwrap_or_default().files,
        )
    };
    for (name, audience) in [("Alice", alice), ("gm", farscroll_table::Audience::Gm)] {
        let (own, _) = draw(Subject::Game(
            Table::open_to_read(&desk.path("game.fsgame")).unwrap().into(),
            map,
            Viewpoint::Of(audience),
        ));
        let [(first, fetched), (again, fetched_again)] =
            [(); 2].map(|()| draw(Subject::Joined(served.join(&desk, name).into())));
        assert!(psnr(&own, &first) > 45.0 && first == again, "{name}: {}", psnr(&own, &first));
        assert!(fetched > 0 && fetched_again == 0, "{name}");
    }
}

#[test]
fn a_failed_join_says_which_it_was() {
    let desk = Party::new().leave();
    let served = Served::new(&desk);
    let (alice, bob) = (served.invite("Alice").to_owned(), served.invite("Bob").to_owned());
    let renewed =
        fed(&mut desk.farscroll(&format!("run {}", served.invite("gm"))), "player invite Bob --renew");
    let renewed: Value = serde_json::from_slice(&renewed.stdout).unwrap();
    assert!(failure(&mut desk.farscroll(&format!("join {bob}"))).contains("revoked"));
    assert_eq!(stock_client(renewed["value"]["invite"].as_str().unwrap(), "")[0]["value"]["name"], "Bob");
    let (_, answer) = socket(&served, &format!("join 2 {alice} and more"));
    assert!(answer["refused"] == "version" && answer["error"].as_str().unwrap().contains("wrong version"));
    for greeting in ["token list", "join 1", "join 1 #", "art 1 AAAAAAAAAAAAAAAAAAAAAAAA 1"] {
        let (mut socket, answer) = socket(&served, greeting);
        assert!(
            answer["ok"] == false && answer["events"] == json!([]) && socket.read().unwrap().is_close(),
            "{greeting}"
        );
    }
    let (mut plain, mut page) = (TcpStream::connect(served.address()).unwrap(), Vec::new());
    plain.write_all(b"GET /game.fsgame HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
    _ = plain.read_to_end(&mut page);
    assert!(page.starts_with(b"HTTP/1.1 404"));
    assert!(
        failure(&mut desk.farscroll("host game.fsgame --listen 127.0.0.1:0")).contains("open in another")
    );
    drop(served);
    assert!(failure(&mut desk.farscroll(&format!("join {alice}"))).contains("unreachable"));
    assert!(
        failure(&mut desk.farscroll("host game.fsgame --public-url http://example.org")).contains("https://")
    );
}

#[test]
fn an_invite_is_read_however_it_was_pasted() {
    let (secret, pin) = ("-b3_".repeat(6), "Qx".repeat(21) + "-");
    let clean = format!("https://192.168.1.5:47410/#{secret}.{pin}");
    let (start, end) = clean.split_at(40);
    for pasted in [
        format!(" {clean}\r\n"),
        format!("<{clean}>"),
        format!("Here you are: \"{clean}\"."),
        format!("{start}\r\n  {end}"),
        format!("\u{feff}HTTPS{}", &clean[5..]),
    ] {
        assert!(pasted.parse::<Invite>() == clean.parse(), "{pasted}");
    }
    let wrong = [
        (secret.clone(), "only the secret"),
        (clean[..clean.len() - 1].to_owned(), "cut off"),
        ("https://example.org/".to_owned(), "after #"),
        (format!("http://example.org/#{secret}"), "this machine"),
        ("hello".to_owned(), "starts with"),
    ];
    for (text, cause) in wrong {
        assert!(text.parse::<Invite>().err().unwrap().to_string().contains(cause), "{text}");
    }
}

#[test]
fn tls_trusts_only_the_pinned_certificate_which_outlives_the_host() {
    let desk = Party::new().leave();
    drop(Served::new(&desk));
    let certificate =
        Table::open_to_read(&desk.path("game.fsgame")).unwrap().game().hosting().unwrap().certificate.clone();
    let hash = "base64 -d | openssl dgst -sha256 -binary | basenc --base64url | tr -d '=\\n'";
    let pin =
        String::from_utf8(fed(std::process::Command::new("sh").args(["-c", hash]), &certificate).stdout)
            .unwrap();
    let served = Served::new(&desk);
    let secure = served.invite("Alice").replace("http:", "https:");
    let join = |invite: String| Guest::join(&invite.parse().unwrap(), desk.path("tiles"), || {});
    assert_eq!(give(&mut join(format!("{secure}.{pin}")).unwrap(), "token list"), json!(["Ann", "Ben"]));
    assert_eq!(stock_client(&format!("{secure}.{pin}"), "")[0]["ok"], true);
    for invite in [format!("{secure}.{}", "A".repeat(43)), secure] {
        assert!(matches!(join(invite), Err(Error::Untrusted { .. })));
    }
}

#[test]
fn a_public_url_works_through_a_reverse_proxy() {
    let (desk, port) = (Party::new().leave(), free_port());
    let (served, _nginx) = proxied(&desk, port);
    let invite = served.invite("Alice").to_owned();
    assert!(invite.starts_with(&format!("https://localhost:{port}/play/#")));
    let render = || desk.farscroll(&format!("render {invite} -o seen.png --size 200x200"));
    assert!(failure(&mut render()).contains("cannot be trusted"));
    assert!(render().env("SSL_CERT_FILE", "authority.pem").status().unwrap().success());
    assert!(image::open(desk.path("seen.png")).unwrap().into_rgb8().pixels().any(|pixel| pixel[0] > 100));
    drop(served);
    assert!(failure(render().env("SSL_CERT_FILE", "authority.pem")).contains("502"));
}

#[test]
fn a_killed_host_loses_nothing_and_does_nothing_twice() {
    let mut party = Party::new();
    party.ok("token set Ann --hp 1000");
    let (desk, listen) = (party.leave(), format!("--listen 127.0.0.1:{}", free_port()));
    let mut served = Served::with(&desk, &listen);
    let (mut alice, mut answers) = (served.join(&desk, "Alice"), Vec::new());
    for round in 1..=6 {
        (0..20).for_each(|_| _ = alice.client.command("token hurt Ann 1").unwrap());
        // Each time it dies with more or fewer of them in hand.
        while answers.len() < 20 * round - if round < 6 { 3 * round } else { 0 } {
            if let Heard::Reply(_, reply) = alice.wait_for_news().unwrap() {
                answers.push(reply.outcome.unwrap()["hp"].as_i64().unwrap());
            }
        }
        drop(served);
        served = Served::with(&desk, &listen);
    }
    assert!(answers.iter().copied().eq((880..1000).rev()), "{answers:?}");
    give(&mut served.join(&desk, "gm"), "token move Ben 5.5,5.5");
    let ben = |alice: &Guest| {
        let game = alice.client.mirror.game();
        game.tokens[&game.token_named("Ben").unwrap()].at
    };
    while ben(&alice) != dvec2(5.5, 5.5) {
        alice.wait_for_news().unwrap();
    }
    give(&mut served.join(&desk, "gm"), "player remove Alice");
    while alice.wait_for_news().is_ok() {}
    assert!(matches!(alice.standing(), Standing::Ended(error) if error.to_string().contains("revoked")));
}

#[test]
fn silent_slow_and_greedy_clients_hold_up_nobody() {
    let desk = Party::new().leave();
    let served = Served::new(&desk);
    let _silent: Vec<TcpStream> = (0..300).map(|_| TcpStream::connect(served.address()).unwrap()).collect();
    // Bob reads nothing, while far more comes for him than the system's buffers hold.
    let (_deaf, _) = socket(&served, &format!("join 1 {}", served.invite("Bob")));
    let mut gm = served.join(&desk, "gm");
    let stroke = format!(
        "draw {}",
        (0..20_000).map(|n| format!("{}.{n},1.{n} ", n % 7)).take(15_000).collect::<String>()
    );
    (0..40).for_each(|_| _ = give(&mut gm, &format!("{stroke}\nundo")));
    let (mut greedy, _) = socket(&served, &format!("join 1 {}", served.invite("Bob")));
    greedy.get_ref().set_write_timeout(Some(Duration::from_millis(200))).unwrap();
    _ = (0..5_000).try_for_each(|_| greedy.send(Message::text("say spam")));
    let mut alice = served.join(&desk, "Alice");
    assert_eq!(give(&mut alice, "token move Ann 4.5,4.5")["at"], json!([4.5, 4.5]));
    let said =
        Table::open_to_read(&desk.path("game.fsgame")).unwrap().chat(farscroll_table::Person::Gm).unwrap();
    assert!(!said.is_empty());

    let (mut wordy, _) = socket(&served, &format!("join 1 {}", served.invite("Alice")));
    _ = wordy.send(Message::text("a".repeat(300 << 10)));
    let ending = std::iter::repeat_with(|| wordy.read())
        .find(|message| message.as_ref().map_or(true, Message::is_close));
    assert!(!matches!(ending, Some(Ok(Message::Close(None)))));
    let mut many: Vec<Guest> = (0..5).map(|_| served.join(&desk, "Alice")).collect();
    assert!(
        std::iter::repeat_with(|| many[0].wait_for_news())
            .find_map(Result::err)
            .unwrap()
            .to_string()
            .contains("taken the place")
    );
}

#[test]
fn a_numbered_script_runs_once_against_a_host_however_its_invite_was_pasted() {
    let mut party = Party::new();
    party.ok("token set Ann --hp 10\n!1 token hurt Ann 1");
    let desk = party.leave();
    let served = Served::new(&desk);
    for invite in [served.invite("gm").to_owned(), format!(" <{}>", served.invite("gm"))] {
        let output = fed(
            desk.farscroll("run").arg(invite),
            "!1 token hurt Ann 1\n!2 token hurt Ann 2\n!3 say It's #3",
        );
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    assert_eq!(give(&mut served.join(&desk, "gm"), "token show Ann")["hp"], 7);
}
