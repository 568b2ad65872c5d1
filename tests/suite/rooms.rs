//! Cutting along the walls.

use std::sync::Arc;

use farscroll_chunker::{Cutting, Edit, Encoding, Options, Scene, chunk_painted};
use farscroll_table::{Hall, Table};
use farscroll_world::{
    Chunk, DVec2, Door, DoorKind, Extra, Light, Outline, Pack, Scenery, Segment, Sense, Thing, dvec2,
};
use serde_json::{Value, json};

use crate::company::Visitor;
use crate::support::*;

fn cut(scene: &Scene, cutting: Cutting, edits: &[Edit]) -> Pack {
    let options =
        Options { cutting, edits: edits.to_vec(), encoding: Encoding::Lossless, ..Options::default() };
    let bytes = chunk_painted("test", painting(240, 160), 8.0, scene.clone(), &options).unwrap();
    Pack::from_reader("test".into(), bytes.clone(), bytes.len() as u64).unwrap()
}

fn line(x0: f64, y0: f64, x1: f64, y1: f64) -> Segment {
    Segment { from: dvec2(x0, y0), to: dvec2(x1, y1) }
}

fn chain(points: &[(f64, f64)]) -> Vec<Segment> {
    points.windows(2).map(|ends| line(ends[0].0, ends[0].1, ends[1].0, ends[1].1)).collect()
}

/// On 30 by 20 squares: a hall round a vault with a secret door, and through a door and a corridor, a den with
/// an open doorway.
fn dungeon() -> Scene {
    let walls = [
        chain(&[(12.0, 5.0), (12.0, 2.0), (2.0, 2.0), (2.0, 12.0), (12.0, 12.0), (12.0, 6.0)]),
        chain(&[(6.0, 5.0), (9.0, 5.0), (9.0, 9.0), (5.0, 9.0), (5.0, 5.0)]),
        chain(&[
            (12.0, 5.0),
            (20.0, 5.0),
            (20.0, 2.0),
            (27.0, 2.0),
            (28.0, 6.0),
            (27.0, 10.0),
            (20.0, 10.0),
            (20.0, 6.0),
            (12.0, 6.0),
        ]),
    ];
    let secret = Door { kind: DoorKind::Secret, ..Door::new(dvec2(5.0, 5.0), dvec2(6.0, 5.0)) };
    let note = Extra {
        at: dvec2(24.0, 4.0),
        hidden: true,
        thing: Thing::Note { text: "Ogre's den\nIt sleeps.".into() },
    };
    Scene {
        walls: walls.concat(),
        doors: vec![Door::new(dvec2(12.0, 5.0), dvec2(12.0, 6.0)), secret],
        extras: vec![note],
        ..Scene::default()
    }
}

fn at(pack: &Pack, x: f64, y: f64) -> (Chunk, Outline) {
    let shaped = placed(pack).into_iter().map(|(placement, chunk)| (chunk.outline.placed(&placement), chunk));
    shaped
        .filter(|(outline, _)| outline.contains(dvec2(x, y)))
        .map(|(outline, chunk)| (chunk, outline))
        .next()
        .unwrap()
}

fn area(outline: &Outline) -> f64 {
    outline.triangles().unwrap().chunks(3).map(|t| (t[1] - t[0]).perp_dot(t[2] - t[0]).abs() / 2.0).sum()
}

#[test]
fn chunks_follow_the_walls_and_are_named_tagged_and_linked() {
    let pack = cut(&dungeon(), Cutting::ROOMS, &[]);
    let [hall, vault, corridor, den] =
        [(3.0, 3.0), (7.0, 7.0), (15.0, 5.5), (24.0, 6.0)].map(|(x, y)| at(&pack, x, y));
    assert_eq!([&hall, &vault, &corridor, &den].map(|(_, outline)| area(outline)), [84.0, 16.0, 8.0, 60.0]);
    assert_eq!((hall.1.0.len(), &*den.0.name, &*corridor.0.name), (2, "Ogre's den", "Corridor 1"));
    assert_eq!([&vault.0.tags, &den.0.tags], [&["dead-end", "room", "secret"][..], &["dead-end", "room"]]);
    let mut beyond: Vec<String> =
        corridor.0.exits.iter().map(|exit| pack.chunk(exit.leads_to.unwrap()).unwrap().name).collect();
    beyond.sort();
    assert_eq!(beyond, [den.0.name, hall.0.name]);
    let small = cut(&dungeon(), Cutting::Rooms(5), &[]);
    assert!(area(&at(&small, 24.0, 6.0).1) <= 25.0 && area(&at(&small, 7.0, 7.0).1) == 16.0);
}

#[test]
fn edits_merge_split_paint_name_and_tag() {
    let edits = [
        Edit::Merge(vec![dvec2(3.0, 3.0), dvec2(7.0, 7.0)]),
        Edit::Split(dvec2(23.0, 2.0), dvec2(23.0, 10.0)),
        Edit::Name(dvec2(7.0, 7.0), "Great hall".into()),
        Edit::Tag(dvec2(3.0, 3.0), vec!["Safe Place".into(), "-room".into()]),
        Edit::Paint(dvec2(10.0, 16.0), 3.0),
    ];
    let pack = cut(&dungeon(), Cutting::ROOMS, &edits);
    let (hall, outline) = at(&pack, 3.0, 3.0);
    assert_eq!((&*hall.name, area(&outline)), ("Great hall", 100.0));
    assert_eq!(hall.tags, ["dead-end", "door", "safe-place"]);
    assert_eq!(
        [(21.0, 3.0), (25.0, 3.0), (10.0, 16.0)].map(|(x, y)| area(&at(&pack, x, y).1)),
        [24.0, 36.0, 36.0]
    );
    let painted = cut(&dungeon(), Cutting::Grid(4), &[Edit::Paint(dvec2(7.0, 7.0), 15.0)]);
    assert_eq!(
        at(&painted, 7.0, 7.0).1.bounds(),
        farscroll_world::Rect::new(dvec2(5.0, 5.0), dvec2(4.0, 4.0))
    );
}

fn check_against_uncut(rooms: Pack, uncut: Pack, random: &mut fastrand::Rng, context: &str) {
    let [ours, theirs] = [&rooms, &uncut].map(|pack| pack.summary().unwrap());
    assert_eq!(
        (ours.doors, ours.lights, ours.bounds),
        (theirs.doors, theirs.lights, theirs.bounds),
        "{context}"
    );
    assert!((ours.wall_length - theirs.wall_length).abs() < 1e-3, "{context}");
    let (chunks, map) = (placed(&rooms), uncut.map().layer().bounds());
    let outlines: Vec<Outline> =
        chunks.iter().map(|(placement, chunk)| chunk.outline.placed(placement)).collect();
    assert!((outlines.iter().map(area).sum::<f64>() - map.area()).abs() < 1e-2, "{context}");
    for (placement, chunk) in &chunks {
        for beyond in chunk.exits.iter().filter_map(|exit| exit.leads_to).map(|id| &chunks[id.0 as usize].1) {
            assert!(beyond.exits.iter().any(|back| back.leads_to == Some(placement.chunk)), "{context}");
        }
    }
    let packs = [rooms, uncut].map(Arc::new);
    let mut sceneries = packs.clone().map(|pack| Scenery::new(pack, []));
    for _ in 0..150 {
        let eye = map.min + dvec2(random.f64(), random.f64()) * map.size();
        assert_eq!(outlines.iter().filter(|outline| outline.contains(eye)).count(), 1, "{context}: {eye}");
        for sense in [Sense::Sight, Sense::Light] {
            let [a, b] = sceneries.each_mut().map(|scenery| scenery.cast(eye, 60.0, sense).unwrap().area());
            assert!((a - b).abs() < 2e-3 * b.max(1.0), "{context}: {eye} sees {a}, not {b}");
        }
    }
    let [a, b] = packs.map(|pack| {
        let subject = farscroll_viewer::Subject::Art(Arc::new(pack.into()));
        let mut screen =
            farscroll_viewer::Offscreen::new(subject, (700, 500).into(), Default::default()).unwrap();
        screen.picture(&looking(map.centre(), 690.0 / map.size().max_element())).unwrap()
    });
    assert!(worst_difference(&a, &b) <= 2, "{context}: {}", psnr(&a, &b));
}

#[test]
fn any_tangle_is_covered_once_with_the_same_art_sight_and_light() {
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut point = || {
            let point = dvec2(random.f64() * 34.0 - 2.0, random.f64() * 24.0 - 2.0);
            if random.bool() { point.round() } else { point }
        };
        let mut scene = dungeon();
        scene.walls.extend((0..seed * 3).map(|_| Segment { from: point(), to: point() }));
        scene.doors.extend((0..4).map(|_| point()).map(|at| Door::new(at, at + DVec2::X)));
        scene.lights.extend((0..4).map(|_| Light::new(point(), 2.0, 5.0)));
        let edits =
            [Edit::Split(point(), point()), Edit::Paint(point(), 8.0), Edit::Merge(vec![point(), point()])];
        let rooms = cut(&scene, Cutting::Rooms(6 + seed as u32), &edits[..seed as usize % 4]);
        check_against_uncut(
            rooms,
            cut(&scene, Cutting::Grid(1000), &[]),
            &mut random,
            &format!("seed {seed}"),
        );
    }
}

#[test]
fn real_maps_are_covered_once_with_the_same_art_sight_and_light() {
    let Some(corpus) = corpus() else { return };
    for (file, scene) in [
        ("uvtt/Red Tower - Base.dd2vtt", None),
        ("foundry/orbs-bad-maps", Some("Caves-4")),
        ("foundry/zahi-cartography-free-maps", Some("OotA - Warning Sign")),
    ] {
        let desks = [Desk::new(), Desk::new()];
        let [rooms, uncut] = [0, 1].map(|way| {
            let options = Options {
                cutting: [Cutting::ROOMS, Cutting::Grid(1000)][way],
                scene: scene.map(str::to_owned),
                ..Options::default()
            };
            desks[way].chunk(&corpus.join(file), &options)
        });
        check_against_uncut(rooms, uncut, &mut fastrand::Rng::with_seed(1), file);
    }
}

#[test]
fn a_player_is_told_of_no_room_that_they_are_not_near() {
    let mut hall = Hall::from(Table::in_memory(cut(&dungeon(), Cutting::ROOMS, &[]).into()).unwrap());
    for line in ["player add Alice", "token add Ann 3.5,3.5 --owner Alice"] {
        hall.run(line).outcome.unwrap();
    }
    let mut alice = Visitor::join(&mut hall, "Alice");
    alice.look_at(&mut hall, farscroll_world::Rect::new(DVec2::ZERO, dvec2(30.0, 20.0)));
    let known = |alice: &Visitor| {
        let outline = |event: Value| {
            serde_json::from_value::<Outline>(
                event.pointer("/plot/outline").unwrap_or(&event["outline"]).clone(),
            )
            .unwrap()
        };
        let outlines: Vec<Outline> = alice.events(0, "ground").into_iter().map(outline).collect();
        [(3.0, 3.0), (15.0, 5.5), (24.0, 6.0), (7.0, 7.0), (10.0, 16.0)]
            .map(|at| outlines.iter().any(|outline| outline.contains(at.into())))
    };
    assert_eq!(known(&alice), [true, true, false, false, false]);
    alice.give(&mut hall, "token move Ann 11.5,3.5 11.5,5.5").unwrap();
    alice.give(&mut hall, "door open 12,5.5").unwrap();
    assert_eq!(json!(known(&alice)), json!([true, true, true, false, false]));
}
