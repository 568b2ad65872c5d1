//! The ground of a map in play: a pack's layout, chunks laid by hand, or a labyrinth.

mod shelf;
pub(crate) mod stitch;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::DVec2;
use rstar::RTree;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub use shelf::Shelf;
pub use stitch::Fit;

use crate::fixtures::{Entry, entry};
use crate::stream::MOST_SHEETS;
use crate::{
    Art, ArtId, ChunkHead, ChunkId, Error, Labyrinth, Lighting, Map, Pack, Placement, PlacementId, Reach,
    Rect,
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
    fn art(&self, id: ArtId) -> &Art;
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

    /// The pack that lies as it was laid out.
    pub fn pack(&self) -> Option<&Arc<Pack>> {
        self.shelf.packs().next().filter(|_| self.has_layout)
    }

    fn map(&self) -> Option<&Map> {
        self.pack().map(|pack| pack.map())
    }

    /// Whether it is an open grid, whatever has been laid on it.
    pub fn is_open_ground(&self) -> bool {
        !self.ends && self.labyrinth.is_none()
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
        let pieces = self.pieces();
        let envelope = (pieces.by_place.size() > 0).then(|| pieces.by_place.root().envelope());
        let laid = envelope.map(|all| Rect::between(all.lower().into(), all.upper().into()));
        let start = (self.labyrinth.as_ref())
            .map(|maze| Rect::new(DVec2::ZERO, DVec2::splat(maze.cell_side())).grown(2.0 * maze.cell_side()));
        [self.map().and_then(Map::edge), laid, start].into_iter().flatten().reduce(Rect::union)
    }

    /// What it ends within, if it ends.
    pub fn edge(&self) -> Option<Rect> {
        self.ends.then(|| self.bounds()).flatten()
    }

    /// The first pack's, unless the land is an open grid.
    pub fn lighting(&self) -> Lighting {
        let first = self.shelf.packs().next().filter(|_| !self.is_open_ground());
        first.map(|pack| pack.manifest().lighting).unwrap_or_default()
    }

    pub fn backdrop(&self) -> Option<[u8; 3]> {
        self.shelf.packs().find_map(|pack| pack.manifest().backdrop)
    }

    /// That of the sharpest art, if there is any art.
    pub fn px_per_square(&self) -> Option<f64> {
        self.shelf.packs().filter_map(|pack| pack.map().px_per_square()).reduce(f64::max)
    }

    /// The most ground, in square squares, that a view can show at a bounded cost for each frame.
    pub fn widest_view(&self) -> f64 {
        match (self.map(), &self.labyrinth) {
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
        self.shelf.head(id)
    }

    fn art(&self, id: ArtId) -> &Art {
        self.shelf.art(id)
    }
}

impl Layout for Map {
    fn within(&self, area: Rect) -> Result<Vec<Placed>, Error> {
        Ok(self.layer().within(area))
    }

    fn head(&self, id: ChunkId) -> ChunkHead {
        *Map::head(self, id)
    }

    fn art(&self, id: ArtId) -> &Art {
        Map::art(self, id)
    }
}
