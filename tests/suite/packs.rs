//! Packs as other tools and their users treat them.

use std::fs;
use std::io::Write;
use std::path::Path;

use farscroll_chunker::Options;
use farscroll_world::{ArtId, ChunkId, Pack, TileKey, dvec2};
use zip::write::SimpleFileOptions;

use crate::support::*;

fn sample(desk: &Desk) -> Pack {
    let mut file = uvtt(30, 12, 20);
    file["line_of_sight"] = serde_json::json!([[point(1.0, 1.0), point(25.0, 11.0)]]);
    desk.chunk(&desk.write("map.uvtt", file.to_string()), &Options::default())
}

pub fn edit(file: &Path, from: &str, to: &str) {
    let text = fs::read_to_string(file).unwrap();
    assert!(text.contains(from), "{text}");
    fs::write(file, text.replacen(from, to, 1)).unwrap();
}

#[test]
fn an_unzipped_pack_can_be_edited_in_notepad() {
    let desk = Desk::new();
    let pack = sample(&desk);
    let folder = desk.unzip();
    let unzipped = Pack::open(&folder).unwrap();
    assert_eq!((placed(&unzipped), level(&unzipped, 0)), (placed(&pack), level(&pack, 0)));

    edit(&folder.join("layout.ron"), "at: (0.0, 0.0)", "at: (-40, 0), orientation: Mirror");
    edit(&folder.join("chunks/1.ron"), "tags: []", "tags: [\"château\"] // mine\n");
    let text =
        format!("\u{feff}{}", fs::read_to_string(folder.join("chunks/1.ron")).unwrap().replace('\n', "\r\n"));
    let text = text.replace("// mine\r\n,", ", // mine");
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        fs::write(folder.join("chunks/1.ron"), bytes).unwrap();
        let summary = Pack::open(&folder).unwrap().summary().unwrap();
        assert_eq!((summary.bounds, summary.tags), ([-50.0, 0.0, 80.0, 12.0], ["château".to_owned()].into()));
    }
}

#[test]
fn a_pack_zipped_again_shows_its_edits_and_not_its_old_index() {
    let desk = Desk::new();
    let pack = sample(&desk);
    let folder = desk.unzip();
    edit(&folder.join("layout.ron"), "at: (20.0, 0.0)", "at: (90.0, 0.0)");
    let original = zip::ZipArchive::new(fs::File::open(desk.path("out.fspack")).unwrap()).unwrap();
    for (prefix, method) in
        [("", zip::CompressionMethod::Stored), ("My Map/", zip::CompressionMethod::Deflated)]
    {
        let mut zip = zip::ZipWriter::new(fs::File::create(desk.path("again.zip")).unwrap());
        _ = zip.set_raw_comment(original.comment().into());
        for name in original.file_names().map(|name| name.unwrap().to_string()) {
            zip.start_file(
                format!("{prefix}{name}"),
                SimpleFileOptions::default().compression_method(method),
            )
            .unwrap();
            zip.write_all(&fs::read(folder.join(name)).unwrap()).unwrap();
        }
        zip.finish().unwrap();
        let again = Pack::open(&desk.path("again.zip")).unwrap();
        assert_eq!(again.map().layer().bounds().max, dvec2(100.0, 12.0));
        assert_eq!(level(&again, 1), level(&pack, 1));
    }
}

#[test]
fn bad_edits_are_named_by_file_and_cause() {
    for (file, from, to, cause) in [
        ("manifest.ron", "format: 3", "format: 4, novelty: 3", "manifest.ron: made in pack format 4"),
        ("manifest.ron", "chunks: 6", "chunks: 7", "chunks/6.ron: missing"),
        ("manifest.ron", "size: (600, 240)", "size: (0, 240)", "manifest.ron: art is 0x240 px"),
        ("layout.ron", "chunk: 5", "chunk: 6", "layout.ron: placement 5 names chunk 6"),
        ("layout.ron", "at: (0.0, 0.0)", "at: (NaN, 0.0)", "placement 0 at"),
        ("chunks/2.ron", "tags:", "tagz:", "chunks/2.ron: 3:"),
        ("chunks/2.ron", "art: 0", "art: 1", "chunks/2.ron: it names art 1"),
        ("chunks/2.ron", "leads_to: 1", "leads_to: 99", "chunks/2.ron: it names chunk 99"),
        ("chunks/2.ron", "(10.0, 10.0)", "(1e99, 10.0)", "is not within 1e12 squares"),
    ] {
        let desk = Desk::new();
        sample(&desk);
        let folder = desk.unzip();
        edit(&folder.join(file), from, to);
        let message = Pack::open(&folder).err().unwrap().to_string();
        assert!(message.contains("unzipped: ") && message.contains(cause), "{message}");
    }
}

#[test]
fn a_damaged_pack_gives_an_error_or_the_truth() {
    let desk = Desk::new();
    let pack = sample(&desk);
    let key = TileKey { art: ArtId(0), level: 2, x: 0, y: 0 };
    let (whole, mut random) = (fs::read(desk.path("out.fspack")).unwrap(), fastrand::Rng::with_seed(2));
    let mut errors = 0;
    for round in 0..600 {
        let mut bytes = whole.clone();
        // The chunks, the index and the directory are at the end.
        bytes[random.usize(whole.len() - 14_000..whole.len())] ^= 1 << random.u8(..8);
        bytes.truncate(if round % 20 == 0 { random.usize(..whole.len()) } else { whole.len() });
        let length = bytes.len() as u64;
        let read = Pack::from_reader("damaged".into(), bytes, length).and_then(|found| {
            assert_eq!(found.map().layer().placements(), pack.map().layer().placements());
            assert_eq!(found.chunk(ChunkId(1))?, pack.chunk(ChunkId(1))?);
            assert!(found.tile(key)?.texels == pack.tile(key)?.texels);
            Ok(())
        });
        errors += usize::from(read.is_err());
    }
    assert!((40..500).contains(&errors), "{errors} errors");
}

#[test]
fn the_bytes_are_the_same_at_any_thread_count() {
    let desk = Desk::new();
    desk.save("map.jpg", &painting(2700, 2100));
    let [one, rest @ ..] = ["1", "2", "7"].map(|threads| {
        assert!(
            desk.farscroll("chunk map.jpg -o out.fspack")
                .env("RAYON_NUM_THREADS", threads)
                .output()
                .unwrap()
                .status
                .success()
        );
        fs::read(desk.path("out.fspack")).unwrap()
    });
    assert!(rest.iter().all(|other| *other == one));
}

#[test]
fn a_pack_of_format_3_opens_whole() {
    let desk = Desk::new();
    desk.write("keep.fspack", include_bytes!("../fixtures/format-3.fspack"));
    let info = json_from(&desk, "info keep.fspack --json");
    assert_eq!([&info["author"], &info["licence"]], ["Farscroll", "MIT"]);
    assert_eq!(
        info["extras"],
        serde_json::json!({ "drawings": 1, "notes": 1, "props": 1, "sounds": 1, "tokens": 1 })
    );
    assert_eq!((&info["wall_length"], &info["secret_doors"]), (&3.0.into(), &1.into()));
    assert_eq!(json_from(&desk, "new keep.fspack -o game.fsgame --json")["tokens"][0], "Guard");
}
