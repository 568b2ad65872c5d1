//! Keeps what a camera sees in memory, and no more.
//!
//! Each frame, [`Stream::step`] asks the R-tree what is in and near the view, ranks the tiles and
//! chunks that this needs, takes a bounded share of what its [`Source`] has finished, and says what
//! to draw with what is here. It never waits and reads no clock. Texels pass through to the
//! renderer, whose textures mirror this cache.

mod loader;
mod patch;
mod sheet;
mod source;
mod wishes;

use std::sync::Arc;

use glam::DVec2;
use rustc_hash::FxHashSet;

pub use loader::{Coming, Loader};
pub(crate) use loader::{THREADS_AFAR, threads_here};
pub use patch::Patch;
pub(crate) use sheet::{MOST_SHEETS, widest_view};
pub use source::{Loaded, Reply, Request, Source};

use crate::budget::{CHUNKS, TILES};
use crate::cache::Cache;
use crate::{Camera, Chunk, ChunkId, Error, Layout, Mask, Placed, Rect, TileImage, TileKey};
use sheet::Projected;
use wishes::Areas;

/// Tiles that are no longer wanted stay while all take less than this. A browser is short of memory, and has their files.
const ROOM_FOR_UNWANTED: usize = if cfg!(target_family = "wasm") { 40 << 20 } else { usize::MAX };
/// What one frame takes from the source. A long frame shows only while the view moves, and is worth
/// it then only to clear a blur.
const INTAKE_MOVING: usize = 2 << 20;
const INTAKE_BLURRY: usize = 5 << 20;
const INTAKE_STILL: usize = 16 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    /// Of the camera, in screen pixels a second.
    pub pan: DVec2,
    /// In doublings a second.
    pub zoom: f64,
}

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub camera: Camera,
    /// How the camera is moving. With `None`, nothing that is out of sight is loaded.
    pub look_ahead: Option<Motion>,
    /// Whether the visible chunks are wanted whole, with their names and placeables.
    pub whole_chunks: bool,
    /// If given, a tile with none of this ground is loaded last. A chunk with none is neither loaded nor
    /// drawn, unless its art is slow to come.
    pub explored: Option<&'a Mask>,
}

impl View<'_> {
    /// Whether fog covers all that a sheet shows of a tile.
    fn hides(&self, sheet: &Projected, key: TileKey) -> bool {
        /// The fog's edge is soft.
        const BLUR: f64 = 0.5;
        self.explored.is_some_and(|explored| {
            let Rect { min, max } = sheet.tile_on_screen(key);
            let tile =
                Rect { min: self.camera.world_from_screen(min), max: self.camera.world_from_screen(max) };
            tile.grown(BLUR).overlap(sheet.sheet.in_world).is_none_or(|shown| !explored.touches(shown))
        })
    }
}

pub enum TileChange {
    Add(TileKey, TileImage),
    Remove(TileKey),
    /// What the renderer holds is from another stream, or is gone.
    RemoveAll,
}

/// The outcome of one frame's streaming.
#[derive(Default)]
pub struct Step {
    /// To apply, in order, before the patches are drawn.
    pub changes: Vec<TileChange>,
    /// Ordered by tile.
    pub patches: Vec<Patch>,
    /// The placements on the screen.
    pub visible: Vec<Placed>,
    /// Whether some ground is drawn coarser than wanted, or not at all.
    pub blurry: bool,
    /// Requests that the source has yet to answer.
    pub pending: usize,
    /// Whether another step should follow unprompted: replies may be waiting, or damage has changed
    /// what is wanted.
    pub more: bool,
    /// Each damaged tile or chunk is reported once, and not asked for again unless its fault may pass.
    pub damage: Vec<Error>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct CacheFigures {
    pub tiles: usize,
    pub tile_bytes: usize,
    pub tile_budget: usize,
    pub chunks: usize,
}

pub struct Stream {
    source: Box<dyn Source>,
    /// Each with the [`Layout::age`] up to which it is known to be whole.
    tiles: Cache<TileKey, u32>,
    chunks: Cache<ChunkId, (Box<Chunk>, Vec<DVec2>)>,
    damaged: FxHashSet<Request>,
    tile_budget: usize,
    frame: u64,
    renderer_is_stale: bool,
    was_blurry: bool,
}

/// A screen pixel shows up to four texels of four bytes. The usual budget is three times that, for the parts of tiles
/// that overhang the screen and for what is loaded ahead. A still picture has no less, so that it is always sharp.
fn tile_budget(view: &View) -> usize {
    let bytes = TILES.bytes().max(if view.look_ahead.is_none() { TILES.usual << 20 } else { 0 });
    (bytes as f64 * (view.camera.screen.as_dvec2().element_product() / (1920.0 * 1080.0)).max(1.0)) as usize
}

impl Stream {
    pub fn new(source: impl Source + 'static) -> Self {
        Self {
            source: Box::new(source),
            tiles: Cache::new(),
            chunks: Cache::new(),
            damaged: FxHashSet::default(),
            tile_budget: TILES.bytes(),
            frame: 0,
            renderer_is_stale: true,
            was_blurry: true,
        }
    }

    pub fn chunk(&self, id: ChunkId) -> Option<&Chunk> {
        self.chunks.get(id).map(|(chunk, _)| &**chunk)
    }

    pub fn figures(&self) -> CacheFigures {
        CacheFigures {
            tiles: self.tiles.len(),
            tile_bytes: self.tiles.bytes(),
            tile_budget: self.tile_budget,
            chunks: self.chunks.len(),
        }
    }

    /// For when the renderer has lost its textures: all tiles are loaded again.
    pub fn forget_tiles(&mut self) {
        self.tiles = Cache::new();
        self.renderer_is_stale = true;
    }

    /// Starts loading for a view, and takes nothing yet. This lets loading overlap the start of the
    /// GPU.
    pub fn warm_up(&mut self, map: &dyn Layout, view: &View) {
        self.advance(map, view, 0);
    }

    pub fn step(&mut self, map: &dyn Layout, view: &View) -> Step {
        let mut step = self.advance(map, view, self.intake(view));
        if std::mem::take(&mut self.renderer_is_stale) {
            step.changes.insert(0, TileChange::RemoveAll);
        }
        step
    }

    fn intake(&self, view: &View) -> usize {
        match view.look_ahead.filter(|&motion| motion != Motion::default()) {
            None => INTAKE_STILL,
            Some(_) if self.was_blurry => INTAKE_BLURRY,
            Some(_) => INTAKE_MOVING,
        }
    }

    fn advance(&mut self, map: &dyn Layout, view: &View, intake: usize) -> Step {
        let camera = &view.camera;
        self.frame += 1;
        self.tile_budget = tile_budget(view);
        let areas = Areas::new(view, !self.was_blurry);
        let Rect { min, max } = areas.all();
        let mut step = Step::default();
        let near = Rect { min: camera.world_from_screen(min), max: camera.world_from_screen(max) };
        let mut placed = map.within(near).map_err(|error| step.damage.push(error)).unwrap_or_default();
        if let Some(explored) = view.explored.filter(|_| !map.is_afar()) {
            placed.retain(|placed| explored.touches(placed.bounds));
        }
        let sheets: Vec<Projected> =
            sheet::sheets(map, &placed).iter().map(|sheet| sheet.project(map, camera)).collect();
        let wishes = wishes::wish(map, &sheets, &areas, &self.damaged, self.tile_budget);
        let chunks = wanted_chunks(map, view, &placed);
        let mut wanted: Vec<Request> = (chunks.into_iter().map(Request::Chunk))
            .chain(wishes.tiles.into_iter().map(Request::Tile))
            .collect();

        self.keep_lacking(map, &mut wanted);
        let room = ROOM_FOR_UNWANTED.clamp(wishes.bytes, self.tile_budget);
        self.take_replies(map, &wanted, [intake, room], &mut step);
        self.keep_lacking(map, &mut wanted);
        let shown = sheets
            .iter()
            .flat_map(|sheet| sheet.tiles(sheet.coarsened(wishes.coarsening), camera.screen_rect()));
        self.repaint(
            map,
            shown
                .take_while(|_| intake > 0 && map.age() > 0)
                .filter(|&key| wanted.contains(&Request::Tile(key))),
            &mut step,
        );
        self.keep_lacking(map, &mut wanted);
        step.pending = wanted.len();
        step.blurry = wishes.coarsening > 0;
        for sheet in &sheets {
            self.draw(sheet, view, wishes.coarsening, &mut step);
        }
        self.was_blurry = step.blurry;
        self.source.want(&wanted, self.intake(view));
        step.patches.sort_by_key(|patch| patch.tile);
        let in_sight = camera.world_rect();
        placed.retain(|placed| placed.bounds.overlap(in_sight).is_some());
        step.visible = placed;
        step
    }

    /// Marks what is here as wanted in this frame, and leaves only what must still be asked for.
    /// A tile that has been outgrown is drawn until its successor comes.
    fn keep_lacking(&mut self, map: &dyn Layout, wanted: &mut Vec<Request>) {
        let now = map.age();
        wanted.retain(|request| {
            let is_here = match *request {
                Request::Tile(key) => self.tiles.touch(key, self.frame).is_some_and(|age| {
                    let is_whole = *age >= now || !map.has_outgrown(key, *age);
                    *age = if is_whole { now.max(*age) } else { *age };
                    is_whole
                }),
                Request::Chunk(id) => self.chunks.touch(id, self.frame).is_some(),
            };
            !is_here && !self.damaged.contains(request)
        });
    }

    /// A small edit shows in the very next frame. A large one is left to the source.
    fn repaint(&mut self, map: &dyn Layout, lacking: impl Iterator<Item = TileKey>, step: &mut Step) {
        const MOST: usize = 9;
        let now = map.age();
        let outgrown: Vec<TileKey> =
            lacking.filter(|&key| self.tiles.get(key).is_some()).take(MOST + 1).collect();
        for (key, image) in outgrown
            .iter()
            .filter(|_| outgrown.len() <= MOST)
            .map_while(|&key| Some((key, map.repaint(key)?)))
        {
            self.tiles.insert(key, now, TileImage::bytes_for(image.size), self.frame);
            step.changes.push(TileChange::Add(key, image));
        }
    }

    fn take_replies(
        &mut self,
        map: &dyn Layout,
        lacking: &[Request],
        [intake, room]: [usize; 2],
        step: &mut Step,
    ) {
        let lacking: FxHashSet<Request> = lacking.iter().copied().collect();
        let mut arrivals = Vec::new();
        let (mut taken, known_damage) = (0, self.damaged.len());
        while taken < intake
            && let Some(reply) = self.source.take()
        {
            // What the view has left behind is not worth its upload.
            if !lacking.contains(&reply.request) {
                continue;
            }
            taken += reply.weight();
            match (reply.request, reply.result) {
                (Request::Tile(key), Ok(Loaded::Tile(image, age))) => {
                    self.tiles.insert(key, age, TileImage::bytes_for(image.size), self.frame);
                    arrivals.push(TileChange::Add(key, image));
                }
                (Request::Chunk(id), Ok(Loaded::Chunk(chunk, triangles))) => {
                    self.chunks.insert(id, (chunk, triangles), map.head(id).bytes as usize, self.frame);
                }
                (request, result) => {
                    self.damaged
                        .extend(result.as_ref().is_err_and(|error| !error.may_pass()).then_some(request));
                    step.damage.extend(result.err());
                }
            }
        }
        step.more = taken >= intake || self.damaged.len() > known_damage;
        // Everything wanted fits the budgets, so this drops nothing that has just arrived.
        self.chunks.trim(CHUNKS.bytes());
        step.changes.extend(self.tiles.trim(room).into_iter().map(TileChange::Remove));
        step.changes.append(&mut arrivals);
    }

    fn draw(&mut self, sheet: &Projected, view: &View, coarsening: u32, step: &mut Step) {
        let camera = &view.camera;
        if sheet.on_screen.overlap(camera.screen_rect()).is_none() {
            return;
        }
        let mut within = None;
        if let Some(placement) = sheet.sheet.cut_by {
            let Some((_, triangles)) = self.chunks.get(placement.chunk) else {
                step.blurry = true;
                return;
            };
            let world_from_chunk = placement.world_from_chunk();
            let on_screen = |&point: &DVec2| {
                patch::snap(camera.screen_from_world(world_from_chunk.transform_point2(point)))
            };
            within = Some(triangles.iter().map(on_screen).collect::<Arc<[DVec2]>>());
        }
        let is_here = |key: TileKey| self.tiles.get(key).is_some();
        step.blurry |=
            !patch::cover(sheet, sheet.coarsened(coarsening), view, within, is_here, &mut step.patches);
    }
}

/// The chunks whose outline or contents are needed, nearest first, as far as the budget goes.
fn wanted_chunks(map: &dyn Layout, view: &View, placed: &[Placed]) -> Vec<ChunkId> {
    let mut seen = FxHashSet::default();
    let mut needed: Vec<(f64, ChunkId)> = (placed.iter())
        .map(|placed| (placed.bounds, placed.placement.chunk))
        .filter(|&(_, chunk)| (view.whole_chunks || !map.head(chunk).is_rect) && seen.insert(chunk))
        .map(|(bounds, chunk)| (bounds.centre().distance_squared(view.camera.centre), chunk))
        .collect();
    needed.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut spent = 0;
    let fits = |&chunk: &ChunkId| {
        spent += map.head(chunk).bytes as usize;
        spent <= CHUNKS.bytes()
    };
    needed.into_iter().map(|(_, chunk)| chunk).take_while(fits).collect()
}
