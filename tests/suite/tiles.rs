//! Sets of tiles, and a walker that shares no code with Farscroll's own movement.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use farscroll_world::{DVec2, Fixture, IVec2, Labyrinth, Maze, Pack, Rect, Scenery, Segment, Shelf, lattice};

/// A painted tile from its rows, with spaces between them.
pub fn painted(fields: &str, rows: &str) -> String {
    format!("({fields} rows: {:?})", rows.split_whitespace().collect::<Vec<_>>())
}

pub fn set_of(tiles: &[(&str, String)]) -> Arc<Pack> {
    let files: Vec<_> = tiles.iter().map(|(name, text)| (Path::new(name), text.as_bytes())).collect();
    let bytes = farscroll_chunker::chunk_cells("set", &files).unwrap();
    let length = bytes.len() as u64;
    Arc::new(Pack::from_reader("set".to_owned(), bytes, length).unwrap())
}

pub const BEND: &str = "##.## ##.## ##... ##### #####";
pub const STRAIGHT: &str = "##.## ##.## ##.## ##.## ##.##";
pub const FORK: &str = "##.## ##.## ..... ##### #####";
pub const CROSSING: &str = "##.## ##.## ..... ##.## ##.##";

/// Every tile has all eight exits, and in none do they all connect.
pub fn split_set() -> Arc<Pack> {
    let tiles = [
        (
            "halves",
            "##.####.## ##.####.## .......... ########## ########## ########## ########## .......... ##.####.## ##.####.##",
        ),
        (
            "corners",
            "##.####.## ##.####.## ...####... ########## ########## ########## ########## ...####... ##.####.## ##.####.##",
        ),
        (
            "secret",
            "##.####.## ##.####.## ...####... ##.####.## ##.####.## ##...S..## ##.####.## ...####... ##.####.## ##.####.##",
        ),
        (
            "locked",
            "##.####.## ##.####.## .......... ##.####### ##.####### ##L####### ##.####### .......... ##.####.## ##.####.##",
        ),
    ];
    set_of(&tiles.map(|(name, rows)| (name, painted("", rows))))
}

pub fn labyrinth(pack: &Arc<Pack>, seed: u64, tune: impl FnOnce(&mut Maze)) -> Result<Labyrinth, String> {
    let (shelf, mut maze): (Shelf, _) = ([Arc::clone(pack)].into_iter().collect(), Maze::new(seed, vec![0]));
    tune(&mut maze);
    maze.fitted(&shelf)
        .and_then(|maze| Labyrinth::new(shelf, maze, ()))
        .map_err(|trouble| trouble.to_string())
}

/// The steps between the centres of squares that walls stop. A plain door stops none.
pub struct Floorplan {
    area: Rect,
    /// Each is a square, and the axis that leads from it to the next.
    stopped: HashSet<(IVec2, usize)>,
}

fn crosses(a: Segment, b: Segment) -> bool {
    let sides =
        |of: Segment, to: Segment| [to.from, to.to].map(|end| (of.to - of.from).perp_dot(end - of.from));
    let ([p, q], [r, s]) = (sides(a, b), sides(b, a));
    p * q <= 0.0 && r * s <= 0.0 && a.bounds().touches(b.bounds())
}

impl Floorplan {
    pub fn of(scenery: &mut Scenery, area: Rect) -> Self {
        let mut stopped = HashSet::new();
        for (_, fixture) in scenery.walls_and_doors(area).unwrap() {
            let wall = match fixture {
                Fixture::Wall(wall) if wall.blocks.movement => wall.segment(),
                Fixture::Door(door) if !door.is_way_on() => door.segment(),
                _ => continue,
            };
            let Rect { min, max } = wall.bounds();
            for square in lattice((min - 1.5).ceil().as_ivec2(), (max + 0.5).floor().as_ivec2()) {
                let from = square.as_dvec2() + 0.5;
                let hit =
                    (0..2).filter(|&axis| crosses(wall, Segment { from, to: from + DVec2::AXES[axis] }));
                stopped.extend(hit.map(|axis| (square, axis)));
            }
        }
        Self { area, stopped }
    }

    pub fn can_step(&self, square: IVec2, way: IVec2) -> bool {
        !self.stopped.contains(&(square.min(square + way), usize::from(way.y != 0)))
    }

    /// The squares of its area that can be walked to.
    pub fn reach(&self, start: DVec2) -> HashSet<IVec2> {
        let mut waiting = vec![start.floor().as_ivec2()];
        let mut reached: HashSet<IVec2> = waiting.iter().copied().collect();
        while let Some(square) = waiting.pop() {
            for way in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y] {
                let next = square + way;
                if self.area.contains(next.as_dvec2() + 0.5)
                    && self.can_step(square, way)
                    && reached.insert(next)
                {
                    waiting.push(next);
                }
            }
        }
        reached
    }

    /// Whether a walk from `start` leaves the area on all four sides.
    pub fn leads_out(&self, start: DVec2) -> bool {
        let reached = self.reach(start);
        [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].into_iter().all(|way| {
            reached
                .iter()
                .any(|&at| !self.area.contains((at + way).as_dvec2() + 0.5) && self.can_step(at, way))
        })
    }
}
