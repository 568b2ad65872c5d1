//! The stream, against a source whose every answer the test decides.

use std::cell::RefCell;
use std::collections::{HashSet, VecDeque};
use std::rc::Rc;

use farscroll_world::*;

#[derive(Default)]
struct Script {
    asked: Vec<Request>,
    replies: VecDeque<Reply>,
}

#[derive(Clone, Default)]
struct Scripted(Rc<RefCell<Script>>);

impl Source for Scripted {
    fn want(&mut self, requests: &[Request], _: usize) {
        self.0.borrow_mut().asked = requests.to_vec();
    }

    fn take(&mut self) -> Option<Reply> {
        self.0.borrow_mut().replies.pop_front()
    }
}

impl Scripted {
    fn asked(&self) -> Vec<TileKey> {
        self.0
            .borrow()
            .asked
            .iter()
            .filter_map(|request| if let Request::Tile(key) = request { Some(*key) } else { None })
            .collect()
    }

    /// Answers the first `count` requests.
    fn answer(&self, map: &Map, count: usize, is_damaged: impl Fn(TileKey) -> bool) {
        let reply = |key: TileKey| {
            let size = map.art(key.art).tile_size(key);
            let tile =
                TileImage { size, opaque: true, texels: vec![[0; 4]; (size + 2).element_product() as usize] };
            let result = if is_damaged(key) {
                Err(Error { file: key.to_string(), fault: Fault::Damaged })
            } else {
                Ok(Loaded::Tile(tile, 0))
            };
            Reply { request: Request::Tile(key), result }
        };
        self.0.borrow_mut().replies = self.asked().into_iter().take(count).map(reply).collect();
    }
}

const SCREEN: UVec2 = UVec2::new(1920, 1080);

/// A picture of 65,000 px a side, in 65 by 65 chunks, which `place` lays out.
fn map_with(place: impl FnMut(Placement) -> Placement) -> Map {
    let art = Art {
        painted: None,
        size: UVec2::splat(65_000),
        orientation: Orientation::Upright,
        px_per_square: DVec2::splat(100.0),
        origin: DVec2::ZERO,
    };
    let corners = || (0..65 * 65).map(|n| dvec2(f64::from(n % 65), f64::from(n / 65)) * 10.0);
    let bounds = Rect::new(DVec2::ZERO, DVec2::splat(10.0));
    let heads = corners().map(|at| ChunkHead {
        reach: Default::default(),
        bounds,
        is_rect: true,
        ground: Some(Ground { art: ArtId(0), at }),
        bytes: 500,
    });
    let placements = corners().zip(0..).map(|(at, id)| Placement {
        chunk: ChunkId(id),
        at,
        orientation: Orientation::Upright,
    });
    Map::new(vec![art], heads.collect(), placements.map(place).collect()).unwrap()
}

fn view(centre: DVec2, zoom: f64, pan: DVec2) -> View<'static> {
    View {
        explored: None,
        camera: Camera { centre, zoom, screen: SCREEN },
        look_ahead: Some(Motion { pan, zoom: 0.0 }),
        whole_chunks: false,
    }
}

/// Steps until nothing is pending, and returns the last step and all the damage.
fn settle(
    stream: &mut Stream,
    source: &Scripted,
    map: &Map,
    view: &View,
    is_damaged: impl Fn(TileKey) -> bool,
) -> (Step, Vec<Error>) {
    let mut damage = Vec::new();
    for _ in 0..1000 {
        let mut step = stream.step(map, view);
        damage.append(&mut step.damage);
        if step.pending == 0 && !step.more {
            return (step, damage);
        }
        source.answer(map, 12, &is_damaged);
    }
    panic!("the stream never came to rest");
}

fn covered(step: &Step) -> f64 {
    step.patches.iter().map(|patch| patch.on_screen.area()).sum()
}

#[test]
fn the_index_finds_what_a_search_of_everything_finds() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut anywhere = || dvec2(random.f64(), random.f64()) * 700.0 - 350.0;
    let map = map_with(|placement| Placement {
        // Some stay in their rows, and some are scattered.
        at: if placement.chunk.0 % 50 < 40 { placement.at - 325.0 } else { anywhere() },
        orientation: Orientation::ALL[placement.chunk.0 as usize % 8],
        ..placement
    });
    for _ in 0..50 {
        let area = Rect::new(anywhere(), anywhere().abs() / 4.0);
        let touches = |placement: &Placement| {
            let corners = map
                .head(placement.chunk)
                .bounds
                .corners()
                .map(|corner| placement.world_from_chunk().transform_point2(corner));
            Rect::around(corners).unwrap().overlap(area).is_some()
        };
        let expected: Vec<_> = (0..)
            .zip(map.layer().placements())
            .filter(|(_, placement)| touches(placement))
            .map(|(id, _)| farscroll_world::Site::Layout(farscroll_world::PlacementId(id)))
            .collect();
        assert_eq!(map.layer().within(area).iter().map(|placed| placed.site).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn jumping_between_the_zoom_limits_keeps_everything_bounded() {
    let (map, source) = (map_with(|placement| placement), Scripted::default());
    let (mut stream, mut random) = (Stream::new(source.clone()), fastrand::Rng::with_seed(4));
    let mut textures = HashSet::new();
    for _ in 0..400 {
        let view =
            view(dvec2(random.f64(), random.f64()) * 650.0, (random.f64() * 12.0 - 2.0).exp2(), DVec2::X);
        for _ in 0..2 {
            let step = stream.step(&map, &view);
            let mut uploaded = 0;
            for change in step.changes {
                match change {
                    TileChange::Add(key, tile) => {
                        assert!(textures.insert(key));
                        uploaded += tile.texels.len() * 4;
                    }
                    TileChange::Remove(key) => assert!(textures.remove(&key)),
                    TileChange::RemoveAll => textures.clear(),
                }
            }
            assert!(uploaded <= 7 << 20 && source.asked().len() < 150 && step.patches.len() <= 60);
            assert!(step.patches.iter().all(|patch| textures.contains(&patch.tile)));
            assert!(stream.figures().tile_bytes <= 100 << 20 && stream.figures().tiles == textures.len());
            source.answer(&map, 9, |_| false);
        }
    }
    assert!(stream.figures().tile_bytes > 90 << 20, "the cache should have filled");
}

#[test]
fn loading_starts_in_the_middle_and_runs_ahead_of_motion() {
    let (map, source) = (map_with(|placement| placement), Scripted::default());
    let mut stream = Stream::new(source.clone());
    let middle = DVec2::splat(60.5 * 5.12);
    let columns = |stream: &mut Stream, pan: DVec2| {
        stream.step(&map, &view(middle, 100.0, pan));
        let sharp: Vec<_> = source.asked().into_iter().filter(|key| key.level == 0).collect();
        assert_eq!((sharp[0].x, sharp[0].y), (60, 60));
        (sharp.iter().map(|key| key.x).min().unwrap(), sharp.iter().map(|key| key.x).max().unwrap())
    };
    assert_eq!(columns(&mut stream, DVec2::ZERO), (58, 62));
    assert_eq!(columns(&mut stream, DVec2::X * 2000.0), (58, 63));
    assert_eq!(columns(&mut stream, DVec2::X * -2000.0), (57, 62));
}

#[test]
fn zooming_in_loads_the_finer_level_before_it_is_needed() {
    let (map, source) = (map_with(|placement| placement), Scripted::default());
    let mut stream = Stream::new(source.clone());
    let zooming = |zoom| View {
        look_ahead: Some(Motion { pan: DVec2::ZERO, zoom: 1.0 }),
        ..view(DVec2::splat(300.0), zoom, DVec2::ZERO)
    };
    let (before, _) = settle(&mut stream, &source, &map, &zooming(40.0), |_| false);
    let after = stream.step(&map, &zooming(50.5));
    assert_eq!((before.patches[0].tile.level, after.patches[0].tile.level, after.blurry), (1, 0, false));
}

#[test]
fn a_damaged_tile_is_reported_once_and_drawn_from_its_ancestor() {
    let (map, source) = (map_with(|placement| placement), Scripted::default());
    let mut stream = Stream::new(source.clone());
    let bad = TileKey { art: ArtId(0), level: 0, x: 20, y: 20 };
    let here = view(DVec2::splat(104.0), 100.0, DVec2::ZERO);
    let (step, damage) = settle(&mut stream, &source, &map, &here, |key| key == bad);
    assert_eq!((damage.len(), covered(&step)), (1, 1920.0 * 1080.0));
    assert_eq!(
        step.patches.iter().map(|patch| patch.tile).filter(|key| key.level > 0).collect::<Vec<_>>(),
        [TileKey { level: 1, x: 10, y: 10, ..bad }]
    );
    settle(&mut stream, &source, &map, &view(DVec2::splat(500.0), 51.0, DVec2::ZERO), |_| false);
    assert!(settle(&mut stream, &source, &map, &here, |key| key == bad).1.is_empty());
}

#[test]
fn a_view_that_needs_more_than_the_budget_is_coarsened_and_comes_to_rest() {
    let mut random = fastrand::Rng::with_seed(5);
    // Each chunk on the screen comes from another part of the art, and so from other tiles.
    let map = map_with(|placement| Placement { chunk: ChunkId(random.u32(..65 * 65)), ..placement });
    let source = Scripted::default();
    let mut stream = Stream::new(source.clone());
    let (step, _) =
        settle(&mut stream, &source, &map, &view(DVec2::splat(325.0), 13.0, DVec2::ZERO), |_| false);
    assert_eq!(covered(&step), 1920.0 * 1080.0);
    assert!(step.blurry && stream.figures().tile_bytes <= stream.figures().tile_budget);
}
