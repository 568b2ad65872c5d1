//! What the fuzzer feeds, and the sound inputs that it starts from. The test suite runs those, and each file in
//! `findings`, through the same functions.

use std::io::Cursor;
use std::sync::{Arc, LazyLock, mpsc};
use std::time::Duration;

use farscroll_chunker::{Cutting, Options, Progress};
use farscroll_table::{Client, Greeting, Hall, Knowledge, Mirror, Person, Post, Table};
use farscroll_world::{ChunkId, Pack, Query, Rect, Scenery, dvec2, print_ron};
use serde_json::json;

pub struct Target {
    pub name: &'static str,
    /// `None` if the input is refused. Only a panic, a hang or a huge allocation is a finding.
    pub run: fn(&[u8]) -> Option<()>,
    pub seeds: fn() -> Vec<Vec<u8>>,
}

pub static TARGETS: [Target; 5] = [
    Target { name: "commands", run: commands, seeds: scripts },
    Target {
        name: "tags",
        run: tags,
        seeds: || vec![b"(cave or 'old crypt') and not water, -a&b|!c".to_vec()],
    },
    Target { name: "importers", run: importers, seeds: maps },
    Target { name: "packs", run: packs, seeds: pack_files },
    Target { name: "protocol", run: protocol, seeds: news },
];

const PACK: &[u8] = include_bytes!("../tests/fixtures/format-3.fspack");
const PARTY: [&str; 3] = [
    "player add Alice",
    "token add Ann 2.5,2.5 --owner Alice --light torch --hp 9",
    "token add Goblin 3.5,2.5",
];

fn pack() -> Arc<Pack> {
    static OPEN: LazyLock<Arc<Pack>> =
        LazyLock::new(|| Pack::from_reader("pack".to_owned(), PACK, PACK.len() as u64).unwrap().into());
    Arc::clone(&OPEN)
}

/// With Alice connected, so that what she is told is worked out too.
fn hall(post: impl FnMut(Post) + Send + 'static) -> Hall {
    let mut table = Table::in_memory(pack()).unwrap();
    PARTY.iter().for_each(|line| _ = table.run(Person::Gm, line).outcome.unwrap());
    let invite = table.game().invites(Person::Player(table.game().player_named("Alice").unwrap())).remove(0);
    let mut hall = Hall::from(table);
    hall.join(format!("join 1 {invite}").parse().unwrap(), post).unwrap();
    hall
}

/// Lines that could write a file, or read one elsewhere, are left out.
fn commands(input: &[u8]) -> Option<()> {
    let (text, mut hall, mut outcome) = (String::from_utf8_lossy(input), hall(drop), None);
    for line in
        text.lines().filter(|line| !line.contains(['/', '\\']) && !line.to_lowercase().contains("save"))
    {
        hall.table_mut().complete(Person::Gm, line);
        outcome = outcome.or(hall.run(line).outcome.ok().map(drop));
    }
    outcome
}

fn scripts() -> Vec<Vec<u8>> {
    let reference = farscroll_table::reference();
    let family = |text: &str| {
        let examples = text.lines().filter_map(|line| line.split_once("Example: `")?.1.strip_suffix('`'));
        examples
            .chain(["as Alice token move Ann 4.5,3.5", "undo", "redo"])
            .collect::<Vec<_>>()
            .join("\n")
            .into_bytes()
    };
    reference
        .split("\n## ")
        .skip(1)
        .map(family)
        .chain([include_bytes!("../examples/cave.txt").to_vec()])
        .collect()
}

fn tags(input: &[u8]) -> Option<()> {
    Query::parse(&String::from_utf8_lossy(input)).ok().map(|query| _ = query.passes(&["cave".to_owned()]))
}

/// The first byte chooses how the rest is cut, and whether it does without art. A sound map may be huge, so the work is cancelled after a second.
fn importers(input: &[u8]) -> Option<()> {
    let ((cutting, file), folder) = (input.split_first()?, tempfile::tempdir().unwrap());
    let image = (cutting & 4 != 0).then(|| farscroll_chunker::NO_IMAGE.into());
    let (cutting, name) = [
        (Cutting::default(), "map"),
        (Cutting::ROOMS, "map"),
        (Cutting::File, "map"),
        (Cutting::File, "map.ron"),
    ][usize::from(cutting % 4)];
    let (map, pack, progress) =
        (folder.path().join(name), folder.path().join("out.fspack"), Progress::default());
    std::fs::write(&map, file).unwrap();
    let ((_working, done), watched) = (mpsc::channel::<()>(), progress.clone());
    std::thread::spawn(move || (done.recv_timeout(Duration::from_secs(1)), watched.cancel()));
    farscroll_chunker::chunk(&[map], &pack, &Options { cutting, image, ..Options::default() }, &progress)
        .ok()?;
    Pack::open(&pack).and_then(|pack| pack.summary()).expect("what was written can be read");
    Some(())
}

fn maps() -> Vec<Vec<u8>> {
    let picture = |format: image::ImageFormat| {
        let mut file = Cursor::new(Vec::new());
        image::RgbImage::from_fn(40, 40, |x, y| image::Rgb([(x * y) as u8; 3]))
            .write_to(&mut file, format)
            .unwrap();
        file.into_inner()
    };
    let pictures = [image::ImageFormat::Png, image::ImageFormat::Jpeg, image::ImageFormat::WebP].map(picture);
    let line = |x: f64| json!([{ "x": x, "y": 0 }, { "x": x, "y": 2.5 }]);
    let uvtt = json!({
        "format": 0.3, "resolution": { "map_origin": { "x": 0, "y": 0 }, "map_size": { "x": 4, "y": 4 }, "pixels_per_grid": 10 },
        "line_of_sight": [line(1.0), line(3.0)], "portals": [{ "bounds": line(2.0), "closed": true }],
        "lights": [{ "position": { "x": 1, "y": 1 }, "range": 2, "intensity": 1, "color": "ffff8000" }],
        "image": base64_simd::STANDARD.encode_to_string(&pictures[0]),
    });
    let foundry = json!({
        "name": "Keep", "width": 200, "height": 150, "padding": 0.1, "grid": { "size": 50, "type": 1, "distance": 5 },
        "walls": [{ "c": [50, 50, 50, 150], "door": 1, "ds": 2, "dir": 1 }, { "c": [0, 70, 200, 90], "sight": 10 }],
        "lights": [{ "x": 100, "y": 100, "rotation": 90, "config": { "bright": 3, "dim": 6, "angle": 60, "color": "#ff8000" } }],
        "tokens": [{ "name": "Guard", "x": 50, "y": 50, "width": 2 }], "notes": [{ "x": 75, "y": 75, "text": "Here" }],
        "drawings": [{ "x": 30, "y": 60, "shape": { "type": "p", "points": [0, 10, 100, 10] } }],
    });
    let scenes = [uvtt, foundry].map(|scene| scene.to_string().into_bytes());
    let cut = |cutting: u8, file: &[u8]| [&[cutting], file].concat();
    let whole = scenes
        .iter()
        .zip([0, 4])
        .flat_map(|(file, bare)| [cut(bare, file), cut(bare + 1, file)])
        .chain(pictures.iter().map(|file| cut(0, file)));
    whole
        .chain([cut(2, &pictures[0]), cut(3, include_bytes!("../assets/tiles/cave/Black pool.ron"))])
        .collect()
}

/// A ZIP; or, since its checksums stop most changes, a manifest, a layout and chunks with a zero between each.
fn packs(input: &[u8]) -> Option<()> {
    let folder = tempfile::tempdir().unwrap();
    let pack = if input.starts_with(b"PK") {
        Pack::from_reader("pack".to_owned(), input.to_vec(), input.len() as u64)
    } else {
        std::fs::create_dir(folder.path().join("chunks")).unwrap();
        let names = ["manifest".to_owned(), "layout".to_owned()]
            .into_iter()
            .chain((0..8).map(|id| format!("chunks/{id}")));
        names
            .zip(input.split(|&byte| byte == 0))
            .for_each(|(name, text)| std::fs::write(folder.path().join(name + ".ron"), text).unwrap());
        Pack::open(folder.path())
    };
    let pack = Arc::new(pack.ok()?);
    pack.summary().ok()?;
    pack.fingerprint();
    look(&mut Scenery::new(pack, []))
}

fn look(scenery: &mut Scenery) -> Option<()> {
    let eye = dvec2(2.5, 2.5);
    scenery.sight(eye, 30.0).ok()?;
    scenery
        .lights(Rect::about(eye, 30.0))
        .ok()?
        .iter()
        .try_for_each(|(_, light)| scenery.shine(light).ok().map(drop))
}

fn pack_files() -> Vec<Vec<u8>> {
    let pack = pack();
    let chunks = (0..pack.manifest().chunks).map(|id| print_ron(&pack.chunk(ChunkId(id)).unwrap(), 0));
    let texts = [print_ron(pack.manifest(), 0), print_ron(&pack.map().layer().placements(), 0)]
        .into_iter()
        .chain(chunks);
    vec![PACK.to_vec(), texts.map(Result::unwrap).collect::<Vec<_>>().join("\0").into_bytes()]
}

/// What a host sends, a message on each line. Each is tried as a greeting too.
fn protocol(input: &[u8]) -> Option<()> {
    let mut client = Client::new(Mirror::new(Arc::new(|_| Box::pin(async { None }))));
    client.connect();
    for line in String::from_utf8_lossy(input).lines() {
        _ = line.parse::<Greeting>();
        client.hear(line).ok()?;
    }
    let (audience, mirror) = (client.mirror.who().into(), &mut client.mirror);
    let map = mirror.game().map_of(audience)?;
    let eyes = mirror.eyes(map, audience, &Default::default()).ok()?;
    mirror.vision(map, eyes, &Default::default()).ok()?;
    look(mirror.scenery(map).ok()?)
}

fn news() -> Vec<Vec<u8>> {
    let told = |lines: &[&str]| {
        let (post, posted) = mpsc::channel();
        let mut hall =
            hall(move |(Post::Push(text) | Post::Answer(text, _) | Post::End(text))| _ = post.send(text));
        lines.iter().for_each(|line| _ = hall.run(line).outcome.unwrap());
        posted.try_iter().collect::<Vec<_>>().join("\n").into_bytes()
    };
    let fight = [
        "turn add Ann 5",
        "track on",
        "token move Ann 2.5,3.5",
        "roll 2d6",
        "ping 2,2",
        "template cone 2,2 4,4",
        "token remove Goblin",
    ];
    vec![
        told(&[]),
        told(&fight),
        told(&["map set --ambient dark", "light add 2,3", "draw 2,2 3,3", "fog reveal"]),
    ]
}
