//! Laws that hold however a map is cut.

use std::collections::HashMap;

use farscroll_chunker::{Cutting, Options, Scene, chunk_painted};
use farscroll_world::{DVec2, Door, DoorKind, DoorState, LocalId, Pack, Rect, Segment, dvec2};

use crate::support::*;

const SIZE: DVec2 = dvec2(23.5, 17.0);

fn cut(scene: Scene, side: u32) -> Pack {
    let options = Options { cutting: Cutting::Grid(side), tags: vec!["crypt".into()], ..Options::default() };
    let bytes = chunk_painted("test", painting(47, 34), 2.0, scene, &options).unwrap();
    let length = bytes.len() as u64;
    Pack::from_reader("test".into(), bytes, length).unwrap()
}

/// Half of the ends lie on grid lines, where cuts are, and some lie off the map.
fn random_segment(random: &mut fastrand::Rng) -> Segment {
    let mut coordinate = |most: f64| {
        let value = random.f64() * (most + 8.0) - 4.0;
        if random.bool() { value.round() } else { value }
    };
    let (from, mut to) =
        (dvec2(coordinate(SIZE.x), coordinate(SIZE.y)), dvec2(coordinate(SIZE.x), coordinate(SIZE.y)));
    if let axis @ (0 | 1) = random.usize(..3) {
        to[axis] = from[axis];
    }
    Segment { from, to }
}

fn door(segment: Segment, kind: DoorKind) -> Door {
    Door {
        id: LocalId(0),
        from: segment.from,
        to: segment.to,
        kind,
        state: DoorState::Closed,
        drawn: false,
        buried: false,
        shut: Default::default(),
    }
}

fn length_on_map_by_sampling(wall: Segment) -> f64 {
    const SAMPLES: u32 = 20_000;
    let is_on_map = |point: DVec2| point.cmpge(DVec2::ZERO).all() && point.cmple(SIZE).all();
    let at = |n: u32| wall.from + (wall.to - wall.from) * (f64::from(n) + 0.5) / f64::from(SAMPLES);
    (0..SAMPLES).filter(|&n| is_on_map(at(n))).count() as f64 / f64::from(SAMPLES) * wall.length()
}

#[test]
fn walls_are_split_with_nothing_lost_or_doubled() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let walls: Vec<Segment> = (0..30).map(|_| random_segment(&mut random)).collect();
        let pack = cut(Scene { walls: walls.clone(), ..Scene::default() }, random.u32(1..9));
        // Only those that reach the map are numbered.
        let reaches = |wall: &Segment| Rect::new(DVec2::ZERO, SIZE).clip(*wall).is_some();
        let walls: Vec<Segment> = walls.into_iter().filter(reaches).collect();
        let mut lengths = vec![0.0; walls.len()];
        for (placement, chunk) in placed(&pack) {
            let bounds = chunk.outline.bounds();
            for piece in &chunk.walls {
                let source = walls[piece.id.0 as usize];
                let along = (source.to - source.from).normalize();
                assert!([piece.from, piece.to].iter().all(|&end| bounds.nearest(end) == end), "seed {seed}");
                assert!(
                    [piece.from, piece.to]
                        .iter()
                        .all(|&end| (end + placement.at - source.from).perp_dot(along).abs() < 1e-5)
                );
                assert!((piece.to - piece.from).dot(along) > 0.0, "a piece keeps its wall's direction");
                lengths[piece.id.0 as usize] += if piece.copy { 0.0 } else { piece.segment().length() };
            }
        }
        for (&wall, length) in walls.iter().zip(lengths) {
            assert!((length - length_on_map_by_sampling(wall)).abs() < 0.005, "seed {seed}: {wall:?}");
        }
    }
}

#[test]
fn chunks_tile_the_map_and_agree_with_their_neighbours() {
    for seed in 0..20 {
        let mut random = fastrand::Rng::with_seed(seed);
        let walls = (0..25).map(|_| random_segment(&mut random)).collect();
        let doors: Vec<Door> = (0..10).map(|_| door(random_segment(&mut random), DoorKind::Window)).collect();
        let is_dot_on_map =
            |door: &Door| door.from == door.to && Rect::new(DVec2::ZERO, SIZE).contains(door.from);
        let on_map = doors
            .iter()
            .filter(|door| is_dot_on_map(door) || length_on_map_by_sampling(door.segment()) > 0.0)
            .count();
        let chunks = placed(&cut(Scene { walls, doors, ..Scene::default() }, random.u32(2..9)));
        let areas: Vec<Rect> = chunks
            .iter()
            .map(|(placement, chunk)| chunk.outline.bounds().transformed(&placement.world_from_chunk()))
            .collect();
        assert_eq!(areas.iter().map(|area| area.area()).sum::<f64>(), SIZE.element_product());

        let mut owners = HashMap::new();
        for (index, (placement, chunk)) in chunks.iter().enumerate() {
            assert!(chunk.tags.contains(&"crypt".to_owned()));
            chunk.doors.iter().for_each(|door| assert_eq!(owners.insert(door.id, index), None));
            for (other, area) in areas.iter().enumerate().filter(|&(other, _)| other != index) {
                assert_eq!(area.overlap(areas[index]), None);
                let shares_edge = area
                    .grown(0.01)
                    .overlap(areas[index])
                    .is_some_and(|shared| shared.size().max_element() > 0.1);
                assert_eq!(chunk.neighbours.contains(&chunks[other].0.chunk), shares_edge);
            }
            for exit in &chunk.exits {
                let Some(beyond) = exit.leads_to else { continue };
                let (there, neighbour) = &chunks[beyond.0 as usize];
                let is_same = |back: &&farscroll_world::Exit| {
                    (back.from + there.at).distance(exit.from + placement.at)
                        + (back.to + there.at).distance(exit.to + placement.at)
                        < 1e-5
                };
                assert_eq!(
                    neighbour.exits.iter().find(is_same).and_then(|back| back.leads_to),
                    Some(placement.chunk),
                    "seed {seed}"
                );
            }
        }
        assert_eq!(owners.len(), on_map, "seed {seed}");
    }
}

#[test]
fn doors_and_gaps_are_exits_and_walls_and_windows_are_not() {
    let down = |x: f64, top: f64, foot: f64| Segment { from: dvec2(x, top), to: dvec2(x, foot) };
    let crossing = Segment { from: dvec2(8.0, 9.0), to: dvec2(12.0, 9.0) };
    let walls = vec![
        down(10.0, 0.0, 2.0),
        down(10.03, 3.0, 5.0),
        down(9.97, 6.0, 7.0),
        down(10.0, 7.1, 8.0),
        crossing,
    ];
    let doors =
        vec![door(down(10.0, 2.0, 3.0), DoorKind::Door), door(down(10.0, 5.0, 6.0), DoorKind::Window)];
    let pack = cut(Scene { walls, doors, ..Scene::default() }, 10);
    let (west, east) = (chunk_named(&pack, "A1"), chunk_named(&pack, "B1"));
    let eastward = west.exits.iter().filter(|exit| exit.from.x == 10.0 && exit.to.x == 10.0);
    assert_eq!(
        eastward.map(|exit| (exit.from.y, exit.to.y)).collect::<Vec<_>>(),
        [(2.0, 3.0), (8.0, 9.0), (9.0, 10.0)]
    );
    assert_eq!((west.doors.len(), east.doors.len()), (0, 2));
    assert_eq!(east.tags, ["crypt", "door"]);
}
