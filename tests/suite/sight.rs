//! Sight and movement against brute force.

use std::f64::consts::TAU;
use std::sync::Arc;

use farscroll_chunker::{Cutting, Options, Scene, chunk_painted};
use farscroll_world::{
    Blocks, Chunk, Cone, DVec2, Door, DoorKind, DoorState, Fixture, FixtureId, Light, LocalId, Mask,
    Orientation, Pack, PackWriter, Placement, Rect, Scenery, Segment, Sense, Stops, Wall, dvec2, tidy,
};
use fastrand::Rng;

use crate::support::*;

type Walls = Vec<(Segment, Blocks)>;

fn segment(ax: f64, ay: f64, bx: f64, by: f64) -> Segment {
    Segment { from: dvec2(ax, ay), to: dvec2(bx, by) }
}

fn ring(corners: &[DVec2]) -> Walls {
    (0..corners.len())
        .map(|n| (Segment { from: corners[n], to: corners[(n + 1) % corners.len()] }, Blocks::WALL))
        .collect()
}

fn own(n: u32) -> FixtureId {
    FixtureId { placement: None, local: LocalId(n) }
}

fn wall(&(Segment { from, to }, blocks): &(Segment, Blocks)) -> Wall {
    Wall { id: LocalId(0), from, to, copy: false, blocks }
}

fn scenery(walls: &Walls) -> Scenery {
    Scenery::new(
        farscroll_world::Land::default(),
        (0..).map(own).zip(walls.iter().map(wall).map(Fixture::Wall)),
    )
}

fn in_memory(bytes: Vec<u8>) -> Scenery {
    let length = bytes.len() as u64;
    Scenery::new(Arc::new(Pack::from_reader("map".to_owned(), bytes, length).unwrap()), [])
}

/// How far a ray goes, by trying it on every wall.
fn reach(walls: &Walls, eye: DVec2, ray: DVec2, sense: Sense) -> f64 {
    let mut hits: Vec<(f64, Stops)> = Vec::new();
    for (wall, blocks) in walls {
        let (along, to_wall) = (wall.to - wall.from, wall.from - eye);
        let (t, u) =
            (to_wall.perp_dot(along) / ray.perp_dot(along), to_wall.perp_dot(ray) / ray.perp_dot(along));
        // With y down, the right of a wall that runs along +x is +y.
        let is_on_its_right = along.perp_dot(eye - wall.from) > 0.0;
        let stops = if sense == Sense::Sight { blocks.sight } else { blocks.light };
        if t > 0.0
            && (0.0..=1.0).contains(&u)
            && stops != Stops::Never
            && (is_on_its_right || !blocks.one_way)
        {
            hits.push((t, stops));
        }
    }
    hits.sort_by(|a, b| a.0.total_cmp(&b.0));
    let first = hits.first().map_or(0.0, |hit| hit.0);
    hits.iter()
        .find(|&&(t, stops)| stops == Stops::Always || t > first + 1e-9)
        .map_or(f64::INFINITY, |hit| hit.0)
}

/// Walls on a coarse lattice, so that T-joints, duplicates, overlaps and crossings are common.
fn tangle(random: &mut Rng, area: Rect, count: usize, kinds: &[Blocks]) -> Walls {
    let step = [1.0, 4.0, 0.37, 1e-6][random.usize(..4)];
    let point = |random: &mut Rng| {
        tidy(area.min + (dvec2(random.f64(), random.f64()) * area.size() / step).floor() * step)
    };
    let mut walls = ring(&area.corners());
    while walls.len() < count {
        let (old, blocks) = (walls[random.usize(..walls.len())].0, kinds[random.usize(..kinds.len())]);
        let from = [point(random), old.to, tidy(old.middle())][random.usize(..3)];
        let to = tidy(from.move_towards(point(random), [6.0, 1e3][usize::from(random.u8(..4) == 0)]));
        let new = [Segment { from, to }, Segment { from, to: from.with_x(to.x) }, old][random.usize(..7) / 3];
        walls.extend((new.length() > 0.0).then_some((new, blocks)));
    }
    walls
}

#[test]
fn sight_and_light_agree_with_rays_on_tangled_walls_of_every_kind() {
    let one_way = Blocks { one_way: true, ..Blocks::WALL };
    let every = [
        Blocks::WALL,
        Blocks::WINDOW,
        Blocks::TERRAIN,
        one_way,
        Blocks { light: Stops::Never, ..Blocks::WALL },
    ];
    let mut compared = 0;
    for seed in 0..120 {
        let random = &mut Rng::with_seed(seed);
        // Some lie far out, and some have walls along the borders of the cells that sight works in.
        let corner = [dvec2(-40.0, -8.0), DVec2::splat(-32.390_625), dvec2(3e6, -7e6)][seed as usize % 3];
        let area = Rect::new(corner, dvec2(80.0, 56.0));
        let walls = tangle(random, area, 70, if seed % 2 == 0 { &every } else { &every[..1] });
        let mut scenery = scenery(&walls);
        for _ in 0..12 {
            let near = walls[random.usize(4..walls.len())].0;
            let anywhere = area.min + dvec2(random.f64(), random.f64()) * area.size();
            let beside = near.to + DVec2::from_angle(random.f64() * TAU) * 0.01;
            let eye = tidy([anywhere, anywhere.floor() + 0.5, beside, area.min + 32.0][random.usize(..4)]);
            if !area.contains(eye) || walls.iter().any(|(wall, _)| wall.distance(eye) < 1e-3) {
                continue;
            }
            let (sense, range) =
                ([Sense::Sight, Sense::Light][random.usize(..2)], [f64::INFINITY, 17.0][random.usize(..2)]);
            let fan = scenery.cast(eye, range, sense).unwrap();
            for _ in 0..40 {
                let angle = random.f64() * TAU;
                let [before, length, after] = [-2e-4, 0.0, 2e-4]
                    .map(|turn| reach(&walls, eye, DVec2::from_angle(angle + turn), sense).min(range));
                // Positions are rounded, so a ray that grazes a corner may go either way.
                if (before - length).abs().max((after - length).abs()) < 0.004 {
                    let at = |distance: f64| eye + DVec2::from_angle(angle) * distance;
                    assert!(
                        fan.contains(at((length - 0.005).max(0.0))),
                        "seed {seed}: {eye} misses {}",
                        at(length)
                    );
                    assert!(!fan.contains(at(length + 0.005)), "seed {seed}: {eye} sees past {}", at(length));
                    compared += 1;
                }
            }
        }
    }
    assert!(compared > 25_000, "{compared}");
}

#[test]
fn areas_are_exact_on_beside_and_between_walls() {
    let mut walls = ring(&Rect::new(DVec2::ZERO, DVec2::splat(10.0)).corners());
    walls.extend(
        [segment(5.0, 0.0, 5.0, 4.999), segment(5.0, 5.001, 5.0, 10.0), segment(5.0, 10.0, 5.0, 7.0)]
            .map(|wall| (wall, Blocks::WALL)),
    );
    let mut scenery = scenery(&walls);
    let mut area = |x: f64, y: f64| scenery.cast(dvec2(x, y), f64::INFINITY, Sense::Sight).unwrap().area();
    // Through the gap, a sliver that widens from 0.002 to 0.006.
    assert!((area(2.5, 5.0) - (50.0 + 5.0 * 0.004)).abs() < 1e-9);
    for (x, y) in [(4.999_999, 2.0), (5.000_001, 8.0), (0.000_001, 0.000_001), (5.0, 2.0), (5.0, 7.0)] {
        assert!((area(x, y) - 50.0).abs() < 0.02, "{x},{y}");
    }
    assert!((area(5.0, 5.0) - 100.0).abs() < 1e-9);
}

#[test]
fn walls_crowded_into_a_few_millionths_still_enclose() {
    for seed in 0..200 {
        let random = &mut Rng::with_seed(seed);
        let mut walls = ring(&Rect::about(DVec2::splat(3.0), 2.0).corners());
        let mut speck = || dvec2(5.0, 3.0) + dvec2(random.i8(-9..=9).into(), random.i8(-9..=9).into()) * 1e-6;
        walls.extend((0..25).map(|_| (Segment { from: speck(), to: speck() }, Blocks::WALL)));
        let area = scenery(&walls).cast(dvec2(2.2, 3.1), 50.0, Sense::Sight).unwrap().area();
        assert!((area - 16.0).abs() < 1e-4, "seed {seed}: {area}");
    }
}

#[test]
fn a_cut_map_has_the_sight_and_light_of_the_uncut_one() {
    for seed in 0..12 {
        let random = &mut Rng::with_seed(seed);
        let area = Rect::new(DVec2::ZERO, dvec2(45.0, 38.0));
        let walls = tangle(random, area, 60, &[Blocks::WALL]);
        let mut point = || tidy(dvec2(random.f64(), random.f64()) * area.size());
        let door = |&(Segment { from, to }, _): &(Segment, Blocks)| Door {
            drawn: false,
            buried: false,
            shut: Default::default(),
            id: LocalId(0),
            from,
            to,
            kind: DoorKind::Door,
            state: DoorState::Closed,
        };
        let scene = Scene {
            walls: walls[..50].iter().map(|wall| wall.0).collect(),
            doors: walls[50..].iter().map(door).collect(),
            lights: (0..8).map(|_| Light::new(point(), 6.0, 14.0)).collect(),
            ..Scene::default()
        };
        let [mut cut, mut whole] = [Cutting::Grid(1 + seed as u32 % 7), Cutting::File].map(|cutting| {
            let options = Options { cutting, ..Options::default() };
            in_memory(chunk_painted("map", painting(45, 38), 1.0, scene.clone(), &options).unwrap())
        });
        for _ in 0..30 {
            let at = point();
            let [a, b] = [&mut cut, &mut whole].map(|scenery| {
                let lights = scenery.lights(Rect::about(at, 0.0)).unwrap();
                let lit =
                    lights.iter().filter(|(_, light)| scenery.shine(light).unwrap().contains(at)).count();
                (scenery.cast(at, f64::INFINITY, Sense::Sight).unwrap().area(), lit)
            });
            let lit = scene.lights.iter().filter(|light| {
                let distance = light.at.distance(at);
                distance <= 14.0
                    && reach(&walls, light.at, (at - light.at) / distance, Sense::Light) > distance
            });
            assert!((a.0 - b.0).abs() < 2e-3, "seed {seed}, at {at}: {a:?} and {b:?}");
            assert_eq!([a.1, b.1], [lit.count(); 2], "seed {seed}, at {at}");
        }
    }
}

#[test]
fn turning_and_mirroring_carry_one_way_walls_and_cones() {
    let mut chunk = Chunk::new("room", Rect::about(DVec2::ZERO, 5.0));
    chunk.walls.push(wall(&(segment(-5.0, 1.0, 5.0, 1.0), Blocks { one_way: true, ..Blocks::WALL })));
    chunk.lights.push(Light {
        cone: Some(Cone { facing: 0.0, width: 40.0 }),
        ..Light::new(dvec2(0.0, -2.0), 3.0, 4.0)
    });
    for orientation in Orientation::ALL {
        let mut pack = PackWriter::new(Vec::new(), "turned");
        let placement =
            Placement { chunk: pack.add_chunk(&chunk).unwrap(), at: dvec2(30.0, -4.0), orientation };
        pack.place(placement);
        let (mut scenery, at) = (in_memory(pack.finish().unwrap()), |x, y| {
            placement.world_from_chunk().transform_point2(dvec2(x, y))
        });
        let areas = [at(1.0, 3.0), at(1.0, -3.0)]
            .map(|eye| scenery.cast(eye, f64::INFINITY, Sense::Sight).unwrap().area().round());
        assert_eq!(areas, [40.0, 100.0], "{orientation:?}");
        assert!(scenery.stops(Segment { from: at(0.0, 2.0), to: at(0.0, 0.0) }).unwrap());
        assert!(!scenery.stops(Segment { from: at(0.0, 0.0), to: at(0.0, 2.0) }).unwrap());
        let (_, light) = scenery.lights(Rect::about(placement.at, 5.0)).unwrap().remove(0);
        let beam = scenery.shine(&light).unwrap();
        assert_eq!(
            [at(3.0, -1.5), at(-3.0, -2.0), at(2.0, -4.0)].map(|point| beam.contains(point)),
            [true, false, false]
        );
    }
}

#[test]
fn a_fans_dots_are_those_whose_centres_it_holds() {
    for seed in 0..20 {
        let random = &mut Rng::with_seed(seed);
        let area = Rect::about(DVec2::ZERO, 12.0);
        let cone = Cone { facing: random.f64() * 360.0, width: random.f64() * 500.0 };
        let light =
            Light { cone: Some(cone), ..Light::new(tidy(dvec2(random.f64(), random.f64())), 1.0, 9.3) };
        let walls = tangle(random, area, 14, &[Blocks::WALL]);
        let (fan, mut mask) = (scenery(&walls).shine(&light).unwrap(), Mask::default());
        mask.add(fan.dots(), area);
        let centres =
            (0..192 * 192).map(|n| area.min + (dvec2(f64::from(n % 192), f64::from(n / 192)) + 0.5) / 8.0);
        let wrong = centres.filter(|&point| {
            let (ray, Cone { facing, width }) = (point - light.at, cone);
            let is_lit = ray.length() < reach(&walls, light.at, ray.normalize(), Sense::Light).min(9.3)
                && DVec2::from_angle(facing.to_radians()).angle_to(ray).abs().to_degrees() < width / 2.0;
            mask.contains(point) != is_lit && walls.iter().all(|(wall, _)| wall.distance(point) > 1e-5)
        });
        assert_eq!(wrong.count(), 0, "seed {seed}");
    }
}

#[test]
fn edits_give_what_building_afresh_would() {
    let random = &mut Rng::with_seed(4);
    let area = Rect::about(DVec2::ZERO, 40.0);
    let mut walls = tangle(random, area, 80, &[Blocks::WALL]);
    let (mut edited, eyes) = (scenery(&walls), [dvec2(1.3, 2.1), dvec2(-30.7, 20.2), dvec2(33.1, -9.9)]);
    for _ in 0..60 {
        let (index, other) = (random.usize(4..80), walls[random.usize(4..80)].0);
        let moved = Segment { from: walls[index].0.from, to: tidy(other.to + 0.25) };
        walls[index] =
            [(walls[index].0, Blocks::NOTHING), (walls[index].0, Blocks::WALL), (moved, Blocks::WALL)]
                [random.usize(..3)];
        edited.set(own(index as u32), Some(Fixture::Wall(wall(&walls[index]))));
        let mut fresh = scenery(&walls);
        for eye in eyes {
            assert!(
                (edited.sight(eye, 200.0).unwrap().area() - fresh.sight(eye, 200.0).unwrap().area()).abs()
                    < 1e-3
            );
        }
    }
}

#[test]
fn a_free_end_may_be_grazed_and_a_sealed_corner_never_passes() {
    let diagonal = segment(0.5, 1.5, 1.5, 0.5);
    let stops = |walls: &[Segment], step: Segment| {
        scenery(&walls.iter().map(|&wall| (wall, Blocks::WALL)).collect()).stops(step).unwrap()
    };
    for jut in [0.0, 0.01, -0.01] {
        let (down, right) = (segment(1.0, 1.0 - jut, 1.0, 5.0), segment(1.0 - jut, 1.0, 5.0, 1.0));
        assert!(!stops(&[down], diagonal) && !stops(&[down, right], diagonal), "{jut}");
        assert!(
            stops(&[down, right], segment(0.5, 0.5, 1.5, 1.5))
                && stops(&[down, right], segment(1.5, 1.5, 0.5, 0.5)),
            "{jut}"
        );
        assert!(stops(&[down, segment(1.0, 1.0 + jut, 1.0, -5.0)], diagonal), "{jut}");
    }
    assert!(stops(&[segment(1.0, 0.7, 1.0, 5.0)], diagonal));
    assert!(stops(&[segment(1.0, 0.0, 2.0, 1.0)], diagonal), "it may not end on a wall");
    assert!(
        !stops(&[segment(1.0, 0.0, 1.0, 5.0)], segment(0.5, 1.0, 0.9999, 1.0)),
        "but it may end beside one"
    );
    assert!(stops(&[segment(1.0, 0.0, 1.0, 5.0)], segment(0.9999, 1.0, 1.0001, 4.0)));
}

#[test]
fn no_move_leaves_a_closed_outline_and_none_that_is_clear_is_stopped() {
    let (mut crossings, mut clear) = (0, 0);
    for seed in 0..60 {
        let random = &mut Rng::with_seed(seed);
        let corner =
            |n: i32| (DVec2::from_angle(f64::from(n) * TAU / 14.0) * (2.0 + 4.0 * random.f64())).round();
        let mut corners: Vec<DVec2> = (0..14).map(corner).collect();
        corners.dedup();
        let (walls, outline) = (ring(&corners), farscroll_world::Outline(vec![corners.clone()]));
        let mut scenery = scenery(&walls);
        for _ in 0..400 {
            // Most steps pass exactly through a corner, or very near one.
            let through = corners[random.usize(..corners.len())]
                + dvec2(random.f64(), random.f64()) * [0.0, 0.0, 0.03, 3.0][random.usize(..4)];
            let half = dvec2(random.i8(-2..=2).into(), random.i8(-2..=2).into())
                * [0.5, 0.001, 0.37][random.usize(..3)];
            let step = Segment { from: tidy(through - half), to: tidy(through + half) };
            let gap = |point: DVec2| {
                walls.iter().map(|(wall, _)| wall.distance(point)).fold(f64::INFINITY, f64::min)
            };
            if gap(step.from) > 1e-5 && outline.contains(step.from) != outline.contains(step.to) {
                assert!(scenery.stops(step).unwrap(), "seed {seed}: {step:?}");
                crossings += 1;
            } else if (0..=100).all(|n| gap(step.from.lerp(step.to, f64::from(n) / 100.0)) > 0.07) {
                assert!(!scenery.stops(step).unwrap(), "seed {seed}: {step:?}");
                clear += 1;
            }
        }
    }
    assert!(crossings > 3000 && clear > 1000, "{crossings}, {clear}");
}

#[test]
fn real_maps_agree_with_rays() {
    let Some(corpus) = corpus() else { return };
    for name in ["Red Tower - Base", "sampleMap", "the-litch-and-his-tomb"] {
        let desk = Desk::new();
        let pack = Arc::new(desk.chunk(
            &corpus.join(format!("uvtt/{name}.dd2vtt")),
            &Options { cutting: Cutting::Grid(3), ..Options::default() },
        ));
        let (bounds, mut scenery, random) =
            (pack.map().layer().bounds(), Scenery::new(pack, []), &mut Rng::with_seed(1));
        let mut walls = ring(&bounds.corners());
        walls.extend(
            scenery.walls_and_doors(bounds).unwrap().iter().filter_map(|(_, fixture)| fixture.barrier()),
        );
        for _ in 0..20 {
            let eye = tidy(bounds.min + dvec2(random.f64(), random.f64()) * bounds.size());
            let wedge = |n: i32| {
                reach(&walls, eye, DVec2::from_angle((f64::from(n) + 0.3) * TAU / 4000.0), Sense::Sight)
                    .powi(2)
                    * TAU
                    / 8000.0
            };
            let (by_rays, area) = (
                (0..4000).map(wedge).sum::<f64>(),
                scenery.cast(eye, f64::INFINITY, Sense::Sight).unwrap().area(),
            );
            assert!((area / by_rays - 1.0).abs() < 0.01, "{name}, {eye}: {area} and {by_rays}");
        }
    }
}
