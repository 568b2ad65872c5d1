//! The generator, judged by walking its walls and by the letters that its tiles were painted from.

use std::collections::HashMap;
use std::sync::Arc;

use farscroll_viewer::builtin;
use farscroll_world::{
    BlockAt, ChunkId, DVec2, IVec2, Labyrinth, Land, Maze, Orientation, Pack, Placed, Rect, Scenery, dvec2,
    lattice,
};

use crate::support::*;
use crate::tiles::*;

/// Whole blocks, from one to another.
fn blocks(labyrinth: &Labyrinth, first: BlockAt, last: BlockAt) -> Rect {
    labyrinth.area_of(first).union(labyrinth.area_of(last))
}

fn tiles_of(labyrinth: &Labyrinth, side: i64) -> Vec<Placed> {
    labyrinth.within(blocks(labyrinth, BlockAt(1, 1), BlockAt(side, side))).unwrap()
}

/// Each chunk's rows.
fn letters(pack: &Pack) -> Vec<Vec<String>> {
    (0..pack.manifest().chunks).map(|id| pack.chunk(ChunkId(id)).unwrap().cells.unwrap().rows).collect()
}

/// Walks two by two blocks, and returns how many steps between tiles are open, and how many are blocked.
fn check(labyrinth: Labyrinth, rows: &[Vec<String>], at: BlockAt) -> [usize; 2] {
    let (area, seed) = (blocks(&labyrinth, at, BlockAt(at.0 + 1, at.1 + 1)), labyrinth.maze().seed);
    let (tiles, start) =
        (labyrinth.within(area).unwrap(), labyrinth.foothold(area.centre() - 1.0).unwrap().0);
    let blockages: Vec<_> = tiles.iter().flat_map(|tile| labyrinth.blockages(tile).unwrap()).collect();
    let mut floor: HashMap<IVec2, usize> = HashMap::new();
    for (number, tile) in tiles.iter().enumerate() {
        for (y, row) in rows[tile.placement.chunk.0 as usize].iter().enumerate() {
            for (x, _) in row.bytes().enumerate().filter(|(_, letter)| !b"#%".contains(letter)) {
                let centre =
                    tile.placement.world_from_chunk().transform_point2(dvec2(x as f64, y as f64) + 0.5);
                assert!(
                    floor.insert(centre.floor().as_ivec2(), number).is_none(),
                    "seed {seed}: tiles overlap"
                );
            }
        }
    }
    assert_eq!(tiles.iter().map(|tile| tile.bounds.area()).sum::<f64>(), area.area(), "seed {seed}");
    let plan = Floorplan::of(&mut Scenery::new(labyrinth, []), area);
    assert!(plan.leads_out(start), "seed {seed}: no way on");
    assert!(
        plan.reach(start).iter().all(|square| floor.contains_key(square)),
        "seed {seed}: a way into rock"
    );
    let mut steps = [0; 2];
    for (&square, &number) in &floor {
        for way in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y] {
            let beyond = (square + way).as_dvec2() + 0.5;
            if area.contains(beyond) && !tiles[number].bounds.contains(beyond) {
                let is_blocked =
                    blockages.iter().any(|rubble| rubble.distance(beyond - way.as_dvec2() / 2.0) < 1e-6);
                assert_eq!(plan.can_step(square, way), !is_blocked, "seed {seed}: at {square}");
                assert!(
                    is_blocked || floor.contains_key(&(square + way)),
                    "seed {seed}: {square} opens onto rock"
                );
                steps[usize::from(is_blocked)] += 1;
            }
        }
    }
    steps
}

/// The share of steps between tiles that are blocked.
fn check_seeds(pack: &Arc<Pack>, seeds: u64, themes: &[&str]) -> f64 {
    let (rows, mut total) = (letters(pack), [0; 2]);
    for seed in 0..seeds {
        let mut random = fastrand::Rng::with_seed(seed);
        let made = labyrinth(pack, seed, |maze| {
            maze.tags = themes[seed as usize % themes.len()].to_owned();
            (maze.twisty, maze.connected) = (random.u8(..=100), random.u8(..=100));
        });
        let far = [1, 1, 1_000_000][seed as usize % 3];
        let [open, blocked] =
            check(made.unwrap(), &rows, BlockAt(random.i64(-far..far), random.i64(-far..far)));
        total = [total[0] + open, total[1] + blocked];
    }
    total[1] as f64 / (total[0] + total[1]) as f64
}

#[test]
fn the_built_in_tiles_fit_and_lead_on_for_1000_seeds() {
    let blocked = check_seeds(
        &builtin().unwrap(),
        1000,
        &["", "cave", "crypt", "masonry", "not door", "cave or water"],
    );
    assert!(blocked < 0.1, "{blocked}");
}

#[test]
fn tiles_of_separate_passages_lead_on_for_1000_seeds_with_no_secret_or_locked_door() {
    check_seeds(&split_set(), 1000, &[""]);
}

#[test]
fn poor_sets_still_lead_on() {
    check_seeds(&set_of(&[("fork", painted("", FORK))]), 40, &[""]);
    check_seeds(&set_of(&[("crossing", painted("turns: false, mirrors: false,", CROSSING))]), 40, &[""]);
}

#[test]
fn a_set_that_cannot_lead_on_is_refused_with_the_missing_piece() {
    let set = set_of(&[
        ("bend", painted("tags: [\"plain\"],", BEND)),
        ("straight", painted("tags: [\"plain\", \"Old Mine\"],", STRAIGHT)),
        ("upright", painted("tags: [\"upright\"], turns: false,", FORK)),
        ("lair", painted("tags: [\"encounter\"],", CROSSING)),
    ]);
    let refusal =
        |query: &str| labyrinth(&set, 1, |maze| maze.tags = query.to_owned()).err().unwrap_or_default();
    let cases = [
        ("plain", "they lack a junction"),
        ("'OLD  mine'", "they lack a junction"),
        ("upright", "an exit on its bottom side"),
        ("encounter", "they lack a square tile"),
        ("plain and upright", "there are none"),
        (
            "plian",
            "no tile has the tag \"plian\"; their tags are corridor, encounter, junction, old-mine, plain",
        ),
        ("(plain or", "missing at its end"),
        ("plain)", "no ( before it"),
        (&"not ".repeat(99), "nested"),
    ];
    for (query, cause) in cases {
        assert!(refusal(query).contains(cause), "{query}: {}", refusal(query));
    }
    assert_eq!(refusal("plain, upright"), "");
}

#[test]
fn a_query_is_obeyed() {
    let pack = builtin().unwrap();
    let tags: Vec<_> = (0..pack.manifest().chunks).map(|id| pack.chunk(ChunkId(id)).unwrap().tags).collect();
    type Truth = fn(&dyn Fn(&str) -> bool) -> bool;
    let queries: [(&str, Truth); 4] = [
        ("CAVE", |has| has("cave")),
        ("cave or crypt and not water", |has| has("cave") || has("crypt") && !has("water")),
        ("(cave, masonry) -dead_end", |has| (has("cave") || has("masonry")) && !has("dead-end")),
        ("not (door or cave)", |has| !has("door") && !has("cave")),
    ];
    for (query, truth) in queries {
        let made = labyrinth(&pack, 3, |maze| maze.tags = query.to_owned()).unwrap();
        let used: Vec<usize> =
            tiles_of(&made, 14).iter().map(|tile| tile.placement.chunk.0 as usize).collect();
        for (id, tags) in tags.iter().enumerate() {
            let has = |tag: &str| tags.iter().any(|own| own == tag);
            let is_set_aside = has("entrance") || has("encounter") || has("goal");
            assert_eq!(used.contains(&id), truth(&has) && !is_set_aside, "{query}: {tags:?}");
        }
    }
}

#[test]
fn the_seed_and_the_place_decide_a_tile_in_any_order() {
    let pack = builtin().unwrap();
    let mut places: Vec<DVec2> =
        lattice(IVec2::splat(-20), IVec2::splat(20)).map(|at| at.as_dvec2() * 10.0).collect();
    let survey = |seed: u64, places: &[DVec2]| {
        let made = labyrinth(&pack, seed, |_| {}).unwrap();
        let tiles = places.iter().map(|&place| (place.as_ivec2(), made.tile_at(place).unwrap().0));
        tiles.collect::<HashMap<_, _>>()
    };
    let first = survey(5, &places);
    fastrand::Rng::with_seed(1).shuffle(&mut places);
    assert!(first == survey(5, &places) && first != survey(6, &places));
}

#[test]
fn weights_and_forbidden_turns_hold_and_repeats_keep_apart() {
    let crossing = |name, fields| (name, painted(fields, CROSSING));
    let mut tiles =
        vec![crossing("never", "weight: 0,"), crossing("unturned", "turns: false,"), crossing("plain", "")];
    tiles.extend([crossing("common", "weight: 8, mirrors: false,"), crossing("rare", "weight: 0.1,")]);
    tiles.extend((0..30).map(|_| crossing("filler", "")));
    let placed = tiles_of(&labyrinth(&set_of(&tiles), 2, |_| {}).unwrap(), 20);
    let ways = |id: u32| -> Vec<Orientation> {
        placed
            .iter()
            .filter(|tile| tile.placement.chunk.0 == id)
            .map(|tile| tile.placement.orientation)
            .collect()
    };

    let [never, _, plain, common, rare] = [0, 1, 2, 3, 4].map(|id| ways(id).len());
    assert!(never == 0 && rare * 4 < plain && plain * 3 < common, "{rare} {plain} {common}");
    let used = |id: u32| Orientation::ALL.map(|way| u8::from(ways(id).contains(&way)));
    assert_eq!([used(1), used(2), used(3)], [[1, 0, 0, 0, 1, 0, 0, 0], [1; 8], [1, 1, 1, 1, 0, 0, 0, 0]]);

    // In a small set, avoiding repeats must not make a rare tile common.
    let placed = tiles_of(&labyrinth(&set_of(&tiles[2..12]), 2, |_| {}).unwrap(), 20);
    let [plain, common, rare] =
        [0, 1, 2].map(|id| placed.iter().filter(|tile| tile.placement.chunk.0 == id).count());
    assert!(rare * 4 < plain && plain * 3 < common * 2, "{rare} {plain} {common}");

    let made = labyrinth(&builtin().unwrap(), 4, |_| {}).unwrap();
    let placed = tiles_of(&made, 12);
    let is_twin = |tile: &&Placed| {
        let beside = [DVec2::X, DVec2::Y]
            .map(|way| made.tile_at(tile.bounds.centre() + way * tile.bounds.size()).unwrap().0);
        beside.iter().any(|other| other.placement.chunk == tile.placement.chunk)
    };
    // By chance alone, about one in twenty would be.
    assert!(placed.iter().filter(is_twin).count() * 200 < placed.len());
    assert!(placed.iter().any(|tile| tile.bounds.size() == dvec2(20.0, 20.0)));
    assert!(placed.iter().any(|tile| tile.bounds.size() == dvec2(10.0, 20.0)));
}

#[test]
fn the_dials_change_how_it_walks() {
    // Of the seams between cells: how many are open, and how many lie in line with the next.
    let measure = |pack: &Arc<Pack>, tune: fn(&mut Maze)| {
        let made = labyrinth(pack, 8, tune).unwrap();
        let (area, side) = (blocks(&made, BlockAt(1, 1), BlockAt(8, 8)), made.cell_side() as i32);
        let plan = Floorplan::of(&mut Scenery::new(made, []), area);
        let (mut open, mut straight) = (0.0, 0.0);
        for cell in lattice(area.min.as_ivec2() / side + 1, area.max.as_ivec2() / side - 1) {
            for way in [IVec2::X, IVec2::Y] {
                let is_open =
                    |cell: IVec2| (0..side).any(|along| plan.can_step(cell * side + (1 - way) * along, -way));
                open += f64::from(is_open(cell));
                straight += f64::from(is_open(cell) && is_open(cell + way));
            }
        }
        (open, straight / open)
    };
    for pack in [builtin().unwrap(), split_set()] {
        let [few, some, many] = [
            |m: &mut Maze| m.connected = 0,
            |m: &mut Maze| m.connected = 40,
            |m: &mut Maze| m.connected = 100,
        ]
        .map(|tune| measure(&pack, tune).0);
        assert!(few * 1.05 < some && some < many, "{few} {some} {many}");
    }
    let [straight, twisty] = [
        |m: &mut Maze| (m.twisty, m.connected) = (0, 20),
        |m: &mut Maze| (m.twisty, m.connected) = (100, 20),
    ]
    .map(|tune| measure(&builtin().unwrap(), tune).1);
    assert!(twisty * 1.5 < straight, "{twisty} {straight}");
}

#[test]
fn each_built_in_tile_is_walled_as_it_is_painted() {
    let pack = builtin().unwrap();
    let mut scenery = Scenery::new(Land::from(Arc::clone(&pack)), []);
    assert!(pack.manifest().chunks >= 40);
    for (placement, chunk) in placed(&pack) {
        let (rows, area) = (&chunk.cells.as_ref().unwrap().rows, chunk.outline.placed(&placement).bounds());
        let (plan, corner) = (Floorplan::of(&mut scenery, area), area.min.as_ivec2());
        let letter = |at: IVec2| rows[at.y as usize].as_bytes()[at.x as usize];
        let is_floor = |at: IVec2| !b"#%o^&SL".contains(&letter(at));
        for square in lattice(IVec2::ZERO, area.size().as_ivec2() - 1) {
            for next in [square + IVec2::X, square + IVec2::Y] {
                let pair = [square, next];
                if pair.iter().any(|&at| is_floor(at)) && pair.iter().all(|&at| letter(at) != b'S') {
                    let is_open = plan.can_step(corner + square, next - square);
                    assert_eq!(is_open, pair.iter().all(|&at| is_floor(at)), "{}: {square}", chunk.name);
                }
            }
        }
        // All its floor can be reached from its first exit, but for what a lock or a secret shuts off.
        let exit = chunk.exits[0].segment().middle();
        let reached = plan.reach(area.min + exit.min(area.size() - 0.5));
        let floor = lattice(IVec2::ZERO, area.size().as_ivec2()).filter(|&at| is_floor(at)).count();
        assert_eq!(reached.len() == floor, !rows.concat().contains(['S', 'L']), "{}", chunk.name);
    }
}
