//! What a host answers over HTTP, and what a map's web page holds.

use std::io::{Read, Write};
use std::net::TcpStream;

use farscroll_chunker::Progress;
use farscroll_link::{Host, HostOptions};
use farscroll_table::{Hall, Table};
use farscroll_viewer::ExportOptions;

use crate::party::*;
use crate::servers::*;

/// All of an answer; or of a WebSocket's, its start.
fn get(address: &str, target: &str, headers: &str) -> String {
    let (mut stream, mut answer) = (TcpStream::connect(address).unwrap(), Vec::new());
    write!(stream, "GET {target} HTTP/1.1\r\n{headers}\r\n").unwrap();
    stream.shutdown(std::net::Shutdown::Write).unwrap();
    _ = stream.read_to_end(&mut answer);
    String::from_utf8_lossy(&answer).into_owned()
}

#[test]
fn only_the_hosts_own_page_may_open_a_socket() {
    let desk = Party::new().leave();
    let served = Served::with(&desk, "--listen 127.0.0.1:0 --public-url https://play.example/table");
    let own = served.address();
    let cases = [
        (own, None, 101),
        (own, Some(format!("http://{own}")), 101),
        ("localhost:8000", Some("http://localhost:8000".to_owned()), 101),
        (own, Some("https://PLAY.example:443".to_owned()), 101),
        (own, Some("http://play.example".to_owned()), 403),
        (own, Some("https://play.example.other.example".to_owned()), 403),
        (own, Some("http://127.0.0.1:1".to_owned()), 403),
        (own, Some("null".to_owned()), 403),
        ("rebound.example:80", Some("http://rebound.example".to_owned()), 403),
        ("rebound.example", Some("http://rebound.example".to_owned()), 403),
    ];
    for (host, origin, status) in cases {
        let upgrade = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n";
        let origin = origin.map(|origin| format!("Origin: {origin}\r\n")).unwrap_or_default();
        let answer = get(own, "/", &format!("Host: {host}\r\n{origin}{upgrade}"));
        assert!(answer.starts_with(&format!("HTTP/1.1 {status}")), "{origin}: {answer}");
    }
    for target in
        ["/game.fsgame", "/out.fspack", "/../game.fsgame", "/%2e%2e/etc/passwd", "/table/../Rooms.uvtt"]
    {
        assert!(get(own, target, "").starts_with("HTTP/1.1 404"), "{target}");
    }
    let page = get(own, "/", "");
    assert!(page.contains(if cfg!(feature = "web") { "<!doctype html>" } else { "scripts/build-web" }));
    assert!(
        ["/table", "/?fbclid=1", "/?module=../game.fsgame"].iter().all(|target| get(own, target, "") == page)
    );
}

/// The tests' own program embeds no page.
#[test]
fn a_build_without_the_web_part_says_how_to_add_it() {
    let Party { table, desk } = Party::new();
    let (hall, options) = (
        std::sync::Arc::new(Hall::from(table).into()),
        HostOptions { listen: "127.0.0.1:0".to_owned(), ..HostOptions::default() },
    );
    let host = Host::start(&hall, &options, || {}).unwrap();
    assert!(get(&host.listening().to_string(), "/", "").contains("scripts/build-web"));
    let table =
        Table::in_memory(farscroll_viewer::open_pack(&desk.path("out.fspack")).unwrap().into()).unwrap();
    let options = ExportOptions { is_for_web: true, ..ExportOptions::default() };
    let error =
        farscroll_viewer::export(table, &desk.path("site"), &options, &Progress::default()).unwrap_err();
    assert!(error.to_string().contains("scripts/build-web") && !desk.path("site").exists());
}

#[cfg(feature = "web")]
mod exported {
    use std::fs;

    use farscroll_world::{Pack, Thing};

    use super::*;
    use crate::support::*;

    /// The rooms, with some of their RON rewritten, as a page's pack.
    fn published(desk: &Desk, map: &serde_json::Value, edit: impl Fn(&str, String) -> String) -> Vec<u8> {
        desk.chunk(&desk.write("Rooms.uvtt", map.to_string()), &cut(5));
        for entry in walkdir::WalkDir::new(desk.unzip()).into_iter().flatten() {
            let name = entry.file_name().to_string_lossy();
            if name.ends_with(".ron") {
                fs::write(entry.path(), edit(&name, fs::read_to_string(entry.path()).unwrap())).unwrap();
            }
        }
        json_from(desk, "export unzipped --web -o site --json");
        fs::read(desk.path("site/map.fspack")).unwrap()
    }

    #[test]
    fn a_map_with_secrets_gives_the_very_pack_of_one_without() {
        let (desk, mut walled) = (Desk::new(), rooms());
        walled["portals"] = serde_json::json!([]);
        walled["line_of_sight"]
            .as_array_mut()
            .unwrap()
            .push(serde_json::json!([point(10.0, 4.0), point(10.0, 5.0)]));
        let plain = published(&desk, &walled, |_, text| text);
        let secrets = |name: &str, text: String| match name {
            "manifest.ron" | "layout.ron" => text,
            _ => {
                let mut chunk: farscroll_world::Chunk = farscroll_world::parse_ron(text.as_bytes()).unwrap();
                chunk.doors.iter_mut().for_each(|door| door.kind = farscroll_world::DoorKind::Secret);
                (chunk.name, chunk.tags) = (format!("Lair {name}"), vec!["dragon".to_owned()]);
                let lurker = Thing::Token {
                    name: "Mimic".to_owned(),
                    size: 1.0,
                    art: None,
                    darkvision: 0.0,
                    light: None,
                };
                let prop = Thing::Prop {
                    art: farscroll_world::ArtId(0),
                    size: farscroll_world::DVec2::ONE,
                    turn: 0.0,
                    order: 0,
                    overhead: false,
                };
                let things =
                    [(false, Thing::Note { text: "A trap".to_owned() }), (false, lurker), (true, prop)];
                chunk.extras = things
                    .map(|(hidden, thing)| farscroll_world::Extra { at: Default::default(), hidden, thing })
                    .into();
                farscroll_world::print_ron(&chunk, 2).unwrap()
            }
        };
        assert!(published(&desk, &rooms(), secrets) == plain);
        assert!(published(&desk, &rooms(), |_, text| text) != plain);
    }

    #[test]
    fn ground_that_is_not_laid_is_blank_at_every_level() {
        let desk = Desk::new();
        published(&desk, &rooms(), |name, text| match name {
            "layout.ron" => {
                let mut laid: Vec<farscroll_world::Placement> =
                    farscroll_world::parse_ron(text.as_bytes()).unwrap();
                laid.retain(|placement| placement.at.x < 20.0);
                farscroll_world::print_ron(&laid, 1).unwrap()
            }
            _ => text,
        });
        let [whole, safe] =
            ["out.fspack", "site/map.fspack"].map(|name| Pack::open(&desk.path(name)).unwrap());
        for number in 0..whole.manifest().arts[0].levels() {
            let (theirs, ours) = (level(&whole, number), level(&safe, number));
            for (x, y, pixel) in ours.enumerate_pixels() {
                assert_eq!(
                    pixel.0,
                    if (x + 1) << number <= 320 { theirs[(x, y)].0 } else { [0; 4] },
                    "level {number}, {x},{y}"
                );
            }
        }
    }

    #[test]
    fn it_replaces_only_its_own_files_and_takes_no_game() {
        let desk = Party::new().leave();
        fs::create_dir(desk.path("site")).unwrap();
        desk.write("site/index.html", "mine");
        assert!(failure_of(&desk, "export out.fspack --web -o site").contains("--replace"));
        assert_eq!(fs::read_dir(desk.path("site")).unwrap().count(), 1);
        json_from(&desk, "export out.fspack --web -o site --replace --json");
        json_from(&desk, "export out.fspack --web -o site --json");
        assert!(
            failure_of(&desk, "export site/map.fspack --web -o site --replace").contains("the input too")
        );
        assert!(failure_of(&desk, "export game.fsgame --web -o other").contains("not from a game"));
    }
}
