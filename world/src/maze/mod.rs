//! An endless labyrinth of geomorphs.
//!
//! The world is divided into cells of one tile, and those into blocks. Each side of a block has a gate,
//! which its neighbour has too, and each block is solved alone so that its four gates connect. So a
//! block depends only on the settings and its place, and there is always a way on. A block that a game
//! has saved is read from its [`Archive`] in place of being solved.

mod dice;
mod edit;
mod geomorph;
mod layout;
mod plan;
mod query;
mod rules;
mod saved;
mod seams;
mod set;
mod solve;
mod survey;

use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::{DVec2, I64Vec2, IVec2};

pub use dice::Dice;
pub use edit::{Edit, Holds};
pub use geomorph::{ENCOUNTER, ENTRANCE, GOAL, Geomorph, SIDES, Way, side_of};
pub use query::Query;
pub use rules::{Maze, Trouble};
pub use saved::{Archive, BlockAt, MazeBlock, MazeTile, Saved, Shifts};
pub use survey::{SetSummary, TileSummary};

use crate::cache::Memo;
use crate::{Door, Error, Fault, FixtureId, Placed, Placement, Rect, Shelf, Site};
use layout::{Border, Laid, Layout, STEPS};
use rules::Proof;
use solve::Solver;

/// A block's side, in cells.
const BLOCK: i32 = 4;
/// The cell of block 0,0 that holds the entrance, and whose corner is the world's origin.
const START: IVec2 = IVec2::ONE;
const BLOCKS_KEPT: usize = 2048;
pub(crate) struct Solved {
    layout: Arc<Layout>,
    is_saved: bool,
    pub(crate) doors: Vec<(FixtureId, Door)>,
}

struct Known {
    blocks: Memo<BlockAt, Arc<Solved>>,
    originals: Memo<BlockAt, Arc<Layout>>,
    shifts: Shifts,
}

pub struct Labyrinth {
    maze: Maze,
    shelf: Shelf,
    proof: Proof,
    archive: Box<dyn Archive>,
    known: Mutex<Known>,
}

impl Labyrinth {
    /// Fails if the tiles could ever leave a walker with no way on. `maze` must have been fitted.
    pub fn new(shelf: Shelf, maze: Maze, archive: impl Archive + 'static) -> Result<Self, Trouble> {
        let known = Mutex::new(Known {
            blocks: Memo::new(BLOCKS_KEPT),
            originals: Memo::new(BLOCKS_KEPT),
            shifts: Shifts::default(),
        });
        Ok(Self { proof: maze.prove(&shelf)?, maze, shelf, archive: Box::new(archive), known })
    }

    pub fn maze(&self) -> &Maze {
        &self.maze
    }

    pub fn shelf(&self) -> &Shelf {
        &self.shelf
    }

    /// In squares.
    pub fn cell_side(&self) -> f64 {
        self.maze.cell.into()
    }

    /// The names of tiles that pass the query, but are of the wrong size or meet no other's exits.
    pub fn left_out(&self) -> Vec<String> {
        [self.proof.set.misfits.clone(), self.proof.set.strangers(self.maze.lanes)].concat()
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn cell_at(&self, point: DVec2) -> I64Vec2 {
        (point / self.cell_side()).floor().as_i64vec2()
    }

    pub fn block_at(&self, point: DVec2) -> BlockAt {
        BlockAt::holding(self.cell_at(point)).0
    }

    pub fn area_of(&self, at: BlockAt) -> Rect {
        Rect::new(
            at.corner().as_dvec2() * self.cell_side(),
            DVec2::splat(f64::from(BLOCK) * self.cell_side()),
        )
    }

    pub fn blocks_within(&self, area: Rect) -> impl Iterator<Item = BlockAt> + use<> {
        let (first, last) = (self.block_at(area.min), self.block_at(area.max));
        (first.1..=last.1).flat_map(move |y| (first.0..=last.0).map(move |x| BlockAt(x, y)))
    }

    /// For when the archive has changed there.
    pub fn reread(&self, at: BlockAt) {
        self.known().blocks.kept.remove(at);
    }

    /// Takes new counts, and returns a test for the ground that they may have changed.
    pub fn set_shifts(&self, shifts: &Shifts) -> impl Fn(Rect) -> bool {
        let known = &mut *self.known();
        let (before, now) = (std::mem::replace(&mut known.shifts, shifts.clone()), shifts.clone());
        let has_shifted = move |at: BlockAt| *before.clone().of(at) != *now.clone().of(at);
        known.blocks.kept.retain_keys(|at| !has_shifted(at));
        move |area: Rect| self.blocks_within(area.grown(1.0)).any(&has_shifted)
    }

    fn solver(&self, at: BlockAt, dice: Dice) -> Solver<'_> {
        let border = Border::of(&self.maze, at);
        Solver {
            set: &self.proof.set,
            maze: &self.maze,
            border,
            corner: at.corner(),
            around: Vec::new(),
            banned: None,
            dice,
        }
    }

    /// Fills a block round the tiles that are `settled`, or with none, makes it anew.
    fn fill(&self, at: BlockAt, settled: Option<&Layout>, shifts: u32, around: Vec<Laid>) -> Layout {
        let mut solver =
            Solver { around, ..self.solver(at, Dice::new(self.maze.seed, &[at.0, at.1, shifts.into(), 2])) };
        let entrances = self.proof.set.entrances.iter().copied().filter(|_| at == BlockAt(0, 0));
        let entrance =
            Layout::of(&self.proof.set, solver.dice.pick(entrances).map(|shape| Laid::new(shape, START)));
        let settled = settled.unwrap_or(&entrance);
        let is_open = |layout: &Layout| settled.tiles.len() > 1 || layout.tiles[0].reached != 0;
        (solver.solve(settled, is_open))
            .or_else(|| (!settled.tiles.is_empty()).then(|| solver.solve(&Layout::default(), |_| true))?)
            .unwrap_or_else(|| self.proof.fallbacks[solver.border.kind()].clone())
    }

    /// A block as it first was. As on a chessboard, every other one is made with no regard to its
    /// neighbours, and the rest avoid repeating those.
    fn original(&self, at: BlockAt, originals: &mut Memo<BlockAt, Arc<Layout>>) -> Arc<Layout> {
        let around = if originals.kept.get(at).is_some() { Vec::new() } else { self.around(at, originals) };
        let Ok(layout) =
            originals.get::<Infallible>(at, || Ok((Arc::new(self.fill(at, None, 0, around)), 1)));
        layout
    }

    fn around(&self, at: BlockAt, originals: &mut Memo<BlockAt, Arc<Layout>>) -> Vec<Laid> {
        let mut around = Vec::new();
        for step in STEPS.into_iter().filter(|_| (at.0 + at.1) % 2 != 0) {
            let beside =
                self.original(BlockAt(at.0 + i64::from(step.x), at.1 + i64::from(step.y)), originals);
            let moved = beside.tiles.iter().map(|tile| Laid { at: tile.at + step * BLOCK, ..*tile });
            around.extend(
                moved.filter(|tile| tile.at.min_element() >= -2 && tile.at.max_element() < BLOCK + 2),
            );
        }
        around
    }

    pub(crate) fn solved(&self, at: BlockAt) -> Result<Arc<Solved>, Error> {
        let Known { blocks, originals, shifts } = &mut *self.known();
        blocks.get(at, || {
            let Saved { block, doors } =
                self.archive.read(at).map_err(|cause| Fault::Invalid(cause).in_file("the game"))?;
            // A saved block has gaps if it is a forgotten entrance, or if a revised pack has lost tiles.
            let settled = block.map(|block| {
                Layout::of(&self.proof.set, block.0.iter().filter_map(|tile| self.restore(tile)))
            });
            let is_saved = settled.as_ref().is_some_and(Layout::is_full);
            let layout = match (settled, *shifts.of(at)) {
                (None, 0) => self.original(at, originals),
                (settled, shifts) => Arc::new(self.fill(at, settled.as_ref(), shifts, Vec::new())),
            };
            Ok((Arc::new(Solved { layout, is_saved, doors }), 1))
        })
    }

    fn restore(&self, tile: &MazeTile) -> Option<Laid> {
        let shape = 8 * self.proof.set.tile_named(tile.pack, &tile.name)? + tile.orientation as usize;
        layout::index(tile.at).map(|_| Laid {
            shut: tile.shut,
            pinned: tile.pinned,
            ..Laid::new(shape, tile.at)
        })
    }

    fn to_save(&self, layout: &Layout) -> MazeBlock {
        let saved = |&Laid { shape, at, shut, pinned, .. }: &Laid| {
            let (tile, orientation) =
                (&self.proof.set.tiles[shape / 8], self.proof.set.shapes[shape].orientation);
            MazeTile { pack: tile.pack, name: tile.geomorph.name.clone(), at, orientation, shut, pinned }
        };
        MazeBlock(layout.tiles.iter().map(saved).collect())
    }

    pub fn is_saved(&self, at: BlockAt) -> Result<bool, Error> {
        Ok(self.solved(at)?.is_saved)
    }

    /// A block as it now stands, saved or not.
    pub fn block(&self, at: BlockAt) -> Result<MazeBlock, Error> {
        Ok(self.to_save(&self.solved(at)?.layout))
    }

    /// The bounds of a block's pinned tiles.
    pub fn pins(&self, at: BlockAt) -> Result<Vec<Rect>, Error> {
        let pinned = self
            .solved(at)?
            .layout
            .tiles
            .iter()
            .filter(|tile| tile.pinned)
            .map(|tile| self.placed(at, tile).bounds)
            .collect();
        Ok(pinned)
    }

    fn placed(&self, at: BlockAt, tile: &Laid) -> Placed {
        let (shape, cell) = (&self.proof.set.shapes[tile.shape], at.corner() + tile.at.as_i64vec2());
        let bounds = Rect::new(cell.as_dvec2() * self.cell_side(), shape.cells.as_dvec2() * self.cell_side());
        let chunk = self.proof.set.tiles[shape.tile].chunk;
        let placement = Placement { chunk, at: bounds.min + shape.origin, orientation: shape.orientation };
        Placed { site: Site::Cell(cell.x, cell.y), placement, bounds }
    }

    pub fn within(&self, area: Rect) -> Result<Vec<Placed>, Error> {
        let mut found = Vec::new();
        for at in self.blocks_within(area) {
            let solved = self.solved(at)?;
            let placed = solved.layout.tiles.iter().map(|tile| self.placed(at, tile));
            found.extend(placed.filter(|tile| tile.bounds.overlap(area).is_some()));
        }
        Ok(found)
    }

    /// The tile under a point, with its number in its block.
    pub fn tile_at(&self, point: DVec2) -> Result<(Placed, usize), Error> {
        let (at, cell) = BlockAt::holding(self.cell_at(point));
        let layout = &self.solved(at)?.layout;
        let number = layout.owner(cell).unwrap_or(0);
        Ok((self.placed(at, &layout.tiles[number]), number))
    }
}
