//! Packs on web servers, good and bad.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use farscroll_chunker::Options;
use farscroll_link::open_pack_at;
use farscroll_world::{ArtId, Pack, TileKey};

use crate::servers::*;
use crate::support::*;

fn published(desk: &Desk, seed: u64) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(seed);
    let art = image::RgbImage::from_fn(2560, 2048, |_, _| image::Rgb([random.u8(..); 3]));
    desk.chunk(&desk.save("map.png", &art), &Options { grid: Some(64.0), ..Options::default() });
    std::fs::read(desk.path("out.fspack")).unwrap()
}

#[derive(Default)]
struct Habits {
    file: Mutex<Vec<u8>>,
    ignores_ranges: bool,
    /// How many of the next answers stop halfway.
    breaks: AtomicUsize,
}

/// It ends with the test's process.
fn serve(habits: &Arc<Habits>) -> String {
    let (listener, habits) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::clone(habits));
    let url = format!("http://{}/map.fspack", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<String> = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let range = head
                .iter()
                .find_map(|line| line.to_lowercase().strip_prefix("range: bytes=").map(str::to_owned));
            let file = habits.file.lock().unwrap().clone();
            let (status, body) = match range
                .as_deref()
                .and_then(|range| range.split_once('-'))
                .filter(|_| !habits.ignores_ranges)
            {
                None => ("200 OK".to_owned(), &file[..]),
                Some((first, last)) => {
                    let last: usize = last.parse().unwrap();
                    let (first, last) = first
                        .parse()
                        .map_or((file.len().saturating_sub(last), file.len() - 1), |first| (first, last));
                    let body = file.get(first..=last.min(file.len() - 1)).unwrap_or_default();
                    (
                        format!("206 Partial Content\r\nContent-Range: bytes {first}-{last}/{}", file.len()),
                        body,
                    )
                }
            };
            let breaks = habits
                .breaks
                .try_update(Ordering::SeqCst, Ordering::SeqCst, |left| left.checked_sub(1))
                .is_ok();
            let head = format!(
                "HTTP/1.1 {status}\r\nETag: \"{}\"\r\nConnection: close\r\nContent-Length: {}\r\n\r\n",
                crc32fast::hash(&file),
                body.len()
            );
            _ = stream.write_all(&[head.as_bytes(), &body[..body.len() >> usize::from(breaks)]].concat());
        }
    });
    url
}

fn tile(pack: &Pack, x: u32) -> Result<Vec<[u8; 4]>, farscroll_world::Error> {
    pack.tile(TileKey { art: ArtId(0), level: 0, x, y: 0 }).map(|tile| tile.texels)
}

#[test]
fn nginx_serves_a_view_of_a_pack_without_sending_all_of_it() {
    let (desk, port) = (Desk::new(), free_port());
    let whole = published(&desk, 1).len();
    let _nginx = nginx(
        &desk,
        port,
        true,
        "root .; location /old { return 302 https://elsewhere.example/map.fspack; }",
    );
    let url = format!("https://localhost:{port}");
    let farscroll = |args: String| {
        let mut command = desk.farscroll(&args);
        command.env("SSL_CERT_FILE", "authority.pem");
        command
    };
    let view = "--size 400x300 --centre 5,5 --zoom 64";
    for (file, picture) in [(format!("{url}/out.fspack"), "far.png"), ("out.fspack".to_owned(), "near.png")] {
        assert!(farscroll(format!("render {file} -o {picture} {view}")).status().unwrap().success());
    }
    assert!(image::open(desk.path("far.png")).unwrap() == image::open(desk.path("near.png")).unwrap());
    let sent: usize = std::fs::read_to_string(desk.path("access.log"))
        .unwrap()
        .lines()
        .map(|line| line.parse::<usize>().unwrap())
        .sum();
    assert!(sent < whole / 8, "{sent} of {whole}");

    let info = |file: &str| farscroll(format!("info {file} --json")).output().unwrap().stdout;
    assert!(!info("out.fspack").is_empty() && info(&format!("{url}/out.fspack")) == info("out.fspack"));
    std::fs::create_dir(desk.path("games")).unwrap();
    assert!(farscroll(format!("new {url}/out.fspack -o games/game.fsgame")).status().unwrap().success());
    assert_eq!(std::fs::metadata(desk.path("games/map.fspack")).unwrap().len() as usize, whole);
    for (file, cause) in
        [("none.fspack", "404"), ("map.png", "not a pack"), ("old", "moved to https://elsewhere.example")]
    {
        let message = failure(&mut farscroll(format!("view {url}/{file}")));
        assert!(message.contains(&format!("{url}/{file}")) && message.contains(cause), "{message}");
    }
    assert!(failure(&mut desk.farscroll(&format!("info {url}/out.fspack"))).contains("certificate"));
}

#[test]
fn a_server_that_ignores_ranges_or_breaks_off_still_gives_the_right_tiles() {
    let desk = Desk::new();
    let (file, own) = (published(&desk, 1), Pack::open(&desk.path("out.fspack")).unwrap());
    for ignores_ranges in [false, true] {
        let habits = Arc::new(Habits { file: file.clone().into(), ignores_ranges, breaks: 2.into() });
        let pack = open_pack_at(&serve(&habits)).unwrap();
        habits.breaks.store(2, Ordering::SeqCst);
        assert!(tile(&pack, 0).unwrap() == tile(&own, 0).unwrap() && pack.fingerprint() == own.fingerprint());
        if !ignores_ranges {
            habits.breaks.store(usize::MAX, Ordering::SeqCst);
            assert!(
                tile(&pack, 1)
                    .is_err_and(|error| error.may_pass() && error.to_string().contains("broke off"))
            );
            habits.breaks.store(0, Ordering::SeqCst);
            assert!(tile(&pack, 1).unwrap() == tile(&own, 1).unwrap());
        }
    }
}

#[test]
fn a_swapped_file_is_named_and_never_mixed_in() {
    let desk = Desk::new();
    let habits = Arc::new(Habits { file: published(&desk, 1).into(), ..Habits::default() });
    let url = serve(&habits);
    let pack = open_pack_at(&url).unwrap();
    tile(&pack, 0).unwrap();
    *habits.file.lock().unwrap() = published(&desk, 2);
    let error = tile(&pack, 1).unwrap_err();
    assert!(
        !error.may_pass()
            && error.to_string().contains(&url)
            && error.to_string().contains("changed on the server"),
        "{error}"
    );
    assert!(
        tile(&open_pack_at(&url).unwrap(), 1).unwrap()
            == tile(&Pack::open(&desk.path("out.fspack")).unwrap(), 1).unwrap()
    );
}
