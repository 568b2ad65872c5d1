//! The ground of a map in play: a pack's layout, chunks laid by hand, a labyrinth, a group, or what a host has told.

mod shelf;
pub(crate) mod stitch;
mod told;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::DVec2;
use rstar::RTree;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub use shelf::Shelf;
pub use stitch::Fit;
pub use told::{Fetch, Looks, Told, WIDEST_TOLD_VIEW};

use crate::fixtures::{Entry, entry};
use crate::stream::{MOST_SHEETS, THREADS_AFAR};
use crate::{
    Art, ArtId, Built, ChunkHead, ChunkId, Error, Labyrinth, Lighting, Loaded, Loader, Map, Pack, Placement,
    PlacementId, Reach, Rect, Request, Segment, TileImage, TileKey,
};

/// Names a placement for as long as it lies there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Site {
    Layout(PlacementId),
    /// The first cell of a labyrinth's tile.
    Cell(i64, i64),
    Piece {
        piece: u32,
    },
}

/// A placement, with its chunk numbered as on the shelf.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placed {
    pub site: Site,
    pub placement: Placement,
    pub bounds: Rect,
}

/// A chunk that was laid by hand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Piece {
    /// The slot of its pack on the shelf.
    pub pack: u32,
    /// It finds the chunk again in a revised pack.
    pub name: String,
    /// With the chunk numbered as in its pack.
    pub placement: Placement,
}

/// Where chunks lie, as far as streaming needs to know.
pub trait Layout {
    /// The placements whose bounds overlap `area`, in an order that does not depend on it.
    fn within(&self, area: Rect) -> Result<Vec<Placed>, Error>;
    fn head(&self, id: ChunkId) -> ChunkHead;
    fn art(&self, id: ArtId) -> Art;

    /// Whether its tiles come over a network.
    fn is_afar(&self) -> bool {
        false
    }

    /// A number that rises as more ground is told.
    fn age(&self) -> u32 {
        0
    }

    /// Whether a tile would now show more than it did at some age.
    fn has_outgrown(&self, _: TileKey, _: u32) -> bool {
        false
    }

    /// A tile as it now is, if that can be had without waiting.
    fn repaint(&self, _: TileKey) -> Option<TileImage> {
        None
    }
}

/// The default is open ground with no end.
#[derive(Default)]
pub struct Land {
    shelf: Shelf,
    /// Whether the first pack lies as it was laid out.
    has_layout: bool,
    /// Whether it stops where its chunks do.
    ends: bool,
    pieces: Mutex<Pieces>,
    labyrinth: Option<Labyrinth>,
    told: Option<Arc<Told>>,
    built: Option<Arc<Built>>,
}

#[derive(Default)]
struct Pieces {
    by_number: FxHashMap<u32, Placed>,
    by_place: RTree<Entry<u32>>,
}

impl From<Arc<Pack>> for Land {
    fn from(pack: Arc<Pack>) -> Self {
        Self::new([pack].into_iter().collect(), true, true)
    }
}

impl From<Labyrinth> for Land {
    fn from(labyrinth: Labyrinth) -> Self {
        Self { shelf: labyrinth.shelf().clone(), labyrinth: Some(labyrinth), ..Self::default() }
    }
}

impl From<Told> for Land {
    fn from(told: Told) -> Self {
        Self { told: Some(Arc::new(told)), ..Self::default() }
    }
}

impl From<Arc<Built>> for Land {
    fn from(built: Arc<Built>) -> Self {
        Self { built: Some(built), ends: true, ..Self::default() }
    }
}

fn all_of(tree: &RTree<Entry<u32>>) -> Option<Rect> {
    let envelope = (tree.size() > 0).then(|| tree.root().envelope());
    envelope.map(|all| Rect::between(all.lower().into(), all.upper().into()))
}

impl Land {
    pub fn new(shelf: Shelf, has_layout: bool, ends: bool) -> Self {
        Self { shelf, has_layout, ends, ..Self::default() }
    }

    pub fn shelf(&self) -> &Shelf {
        &self.shelf
    }

    pub fn labyrinth(&self) -> Option<&Labyrinth> {
        self.labyrinth.as_ref()
    }

    pub fn told(&self) -> Option<&Told> {
        self.told.as_deref()
    }

    pub fn built(&self) -> Option<&Arc<Built>> {
        self.built.as_ref()
    }

    /// A source of its tiles and chunks. `on_reply` is as for [`Loader::new`].
    pub fn loader(&self, on_reply: impl Fn() + Send + Sync + 'static) -> Loader {
        if let Some(built) = self.built.clone() {
            let load = async |built: &Built, request: Request| match (request, built.age()) {
                (Request::Tile(key), age) => Ok(Loaded::Tile(built.tile(key)?, age)),
                (Request::Chunk(_), _) => Ok(Loaded::Chunk(built.chunk().into(), Vec::new())),
            };
            return Loader::on(crate::stream::threads_here(), built, load, on_reply);
        }
        match self.told.clone() {
            Some(told) => Loader::on(THREADS_AFAR, told, Told::load, on_reply),
            None => Loader::new(self.shelf.clone(), on_reply),
        }
    }

    /// Whether one loader serves both.
    pub fn has_art_of(&self, other: &Self) -> bool {
        self.shelf == other.shelf
            && self.built.as_ref().map(Arc::as_ptr) == other.built.as_ref().map(Arc::as_ptr)
            && self.told.as_ref().map(Arc::as_ptr) == other.told.as_ref().map(Arc::as_ptr)
    }

    /// The parts of a labyrinth tile's exits that lead nowhere, and so must be drawn as blocked.
    pub fn blockages(&self, tile: &Placed) -> Result<Vec<Segment>, Error> {
        match (&self.labyrinth, &self.told) {
            (Some(labyrinth), _) => labyrinth.blockages(tile),
            (_, told) => Ok(told.iter().flat_map(|told| told.rubble(tile.placement.chunk)).collect()),
        }
    }

    pub fn looks(&self) -> Looks {
        Looks {
            lighting: self.lighting(),
            backdrop: self.backdrop(),
            is_open: self.is_open_ground(),
            edge: self.edge(),
        }
    }

    /// The pack that lies as it was laid out.
    pub fn pack(&self) -> Option<&Arc<Pack>> {
        self.shelf.packs().next().filter(|_| self.has_layout)
    }

    fn map(&self) -> Option<&Map> {
        self.pack().map(|pack| pack.map())
    }

    /// Whether it is an open grid, whatever has been laid on it.
    pub fn is_open_ground(&self) -> bool {
        self.told().map_or(!self.ends && self.labyrinth.is_none(), |told| told.looks.is_open)
    }

    fn pieces(&self) -> MutexGuard<'_, Pieces> {
        self.pieces.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn has_pieces(&self) -> bool {
        !self.pieces().by_number.is_empty()
    }

    /// Lays a piece, moves it or takes it away. Returns the ground that it left and that it took.
    pub fn set_piece(&self, number: u32, piece: Option<&Piece>) -> Vec<Rect> {
        let (pieces, mut touched) = (&mut *self.pieces(), Vec::new());
        if let Some(old) = pieces.by_number.remove(&number) {
            pieces.by_place.remove(&entry(old.bounds, number));
            touched.push(old.bounds);
        }
        if let Some(&Piece { pack, placement, .. }) = piece
            && let Some(chunk) = self.shelf.number(pack, placement.chunk)
        {
            let bounds = self.shelf.head(chunk).bounds.transformed(&placement.world_from_chunk());
            let (site, placement) = (Site::Piece { piece: number }, Placement { chunk, ..placement });
            pieces.by_number.insert(number, Placed { site, placement, bounds });
            pieces.by_place.insert(entry(bounds, number));
            touched.push(bounds);
        }
        touched
    }

    /// All of it; or of a labyrinth, the ground round its entrance.
    pub fn bounds(&self) -> Option<Rect> {
        if let Some(told) = self.told() {
            return told.looks.edge.or_else(|| told.bounds());
        }
        let laid = all_of(&self.pieces().by_place);
        let start = (self.labyrinth.as_ref())
            .map(|maze| Rect::new(DVec2::ZERO, DVec2::splat(maze.cell_side())).grown(2.0 * maze.cell_side()));
        [self.map().and_then(Map::edge), laid, start, self.built().map(|built| built.canvas().rect())]
            .into_iter()
            .flatten()
            .reduce(Rect::union)
    }

    /// What it ends within, if it ends.
    pub fn edge(&self) -> Option<Rect> {
        self.ends.then(|| self.bounds()).flatten().or_else(|| self.told()?.looks.edge)
    }

    /// The first pack's, unless the land is an open grid.
    pub fn lighting(&self) -> Lighting {
        let first = self.shelf.packs().next().filter(|_| !self.is_open_ground());
        first
            .map(|pack| pack.manifest().lighting)
            .or(self.told().map(|told| told.looks.lighting))
            .or(self.built().map(|built| built.lighting()))
            .unwrap_or_default()
    }

    pub fn backdrop(&self) -> Option<[u8; 3]> {
        self.shelf.packs().find_map(|pack| pack.manifest().backdrop).or_else(|| self.told()?.looks.backdrop)
    }

    /// That of the sharpest art, if there is any art.
    pub fn px_per_square(&self) -> Option<f64> {
        let own = self.shelf.packs().filter_map(|pack| pack.map().px_per_square()).reduce(f64::max);
        own.or_else(|| self.told()?.px_per_square()).or(self.built().map(|built| built.art().px_per_square.x))
    }

    /// The most ground, in square squares, that a view can show at a bounded cost for each frame.
    pub fn widest_view(&self) -> f64 {
        match (self.map(), &self.labyrinth) {
            _ if self.told.is_some() => WIDEST_TOLD_VIEW,
            _ if self.built.is_some() => f64::INFINITY,
            (Some(map), _) => map.widest_view(),
            (_, Some(maze)) => maze.cell_side().powi(2) * MOST_SHEETS as f64,
            _ => self.bounds().map_or(0.0, |all| 9.0 * all.size().max_element().powi(2)).max(1000.0 * 1000.0),
        }
    }

    /// The greatest of any chunk.
    pub(crate) fn reach(&self) -> Reach {
        let of_packs = || self.shelf.packs().map(|pack| pack.map().reach());
        // Pieces and tiles are walled wherever they have no exit.
        let seals = (self.labyrinth.is_some() || self.has_pieces()).then_some(0.0);
        Reach {
            walls: of_packs().filter_map(|reach| reach.walls).chain(seals).reduce(f64::max),
            lights: of_packs().filter_map(|reach| reach.lights).reduce(f64::max),
        }
    }
}

impl Layout for Land {
    fn within(&self, area: Rect) -> Result<Vec<Placed>, Error> {
        if let Some(labyrinth) = &self.labyrinth {
            return labyrinth.within(area);
        }
        if let Some(told) = self.told() {
            return Ok(told.within(area));
        }
        if let Some(built) = self.built() {
            return Ok(built.canvas().rect().overlap(area).map(|_| built.placed()).into_iter().collect());
        }
        let (mut placed, pieces) =
            (self.map().map_or(Ok(Vec::new()), |map| map.within(area))?, self.pieces());
        let first = placed.len();
        let near = pieces.by_place.locate_in_envelope_intersecting(area.envelope());
        placed.extend(
            near.map(|entry| pieces.by_number[&entry.data]).filter(|p| p.bounds.overlap(area).is_some()),
        );
        placed[first..].sort_by_key(|piece| piece.site);
        Ok(placed)
    }

    fn head(&self, id: ChunkId) -> ChunkHead {
        let own = || self.built().map_or_else(|| self.shelf.head(id), |built| built.chunk().head(0));
        self.told().map_or_else(own, |told| told.head(id))
    }

    fn art(&self, id: ArtId) -> Art {
        let own = || self.built().map_or_else(|| self.shelf.art(id), |built| built.art());
        self.told().map_or_else(own, |told| told.art(id))
    }

    fn is_afar(&self) -> bool {
        self.told.is_some() || self.shelf.packs().any(|pack| pack.is_afar())
    }

    fn age(&self) -> u32 {
        self.told().map(Told::age).or(self.built().map(|built| built.age())).unwrap_or(0)
    }

    fn has_outgrown(&self, key: TileKey, age: u32) -> bool {
        self.told().is_some_and(|told| told.has_outgrown(key, age))
            || self.built().is_some_and(|built| built.last_change(built.tile_area(key)) > age)
    }

    fn repaint(&self, key: TileKey) -> Option<TileImage> {
        self.built()?.tile(key).ok()
    }
}

impl Layout for Map {
    fn within(&self, area: Rect) -> Result<Vec<Placed>, Error> {
        Ok(self.layer().within(area))
    }

    fn head(&self, id: ChunkId) -> ChunkHead {
        *Map::head(self, id)
    }

    fn art(&self, id: ArtId) -> Art {
        *Map::art(self, id)
    }
}
