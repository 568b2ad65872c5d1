//! The part of a map that a host has told of. All other ground is as rock.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::DVec2;
use rstar::RTree;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::fixtures::{Entry, entry};
use crate::{
    Art, ArtId, Chunk, ChunkHead, ChunkId, Coming, Error, Fault, Ground, Lighting, Loaded, Orientation,
    Outline, Placed, Plot, PlotArt, Rect, Request, Segment, Site, TileImage, TileKey,
};

/// The most ground that a joined window shows at once, in square squares.
pub const WIDEST_TOLD_VIEW: f64 = 1024.0 * 576.0;

/// Gets a tile's file, or `None` if it cannot be had just now.
pub type Fetch = Arc<dyn Fn(TileKey) -> Coming<Option<Vec<u8>>> + Send + Sync>;

/// What holds for the whole of a map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Looks {
    pub lighting: Lighting,
    pub backdrop: Option<[u8; 3]>,
    /// Whether it is an open grid.
    pub is_open: bool,
    /// Where it ends. Only a GM is told.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub edge: Option<Rect>,
}

pub struct Told {
    pub(super) looks: Looks,
    fetch: Fetch,
    plots: Mutex<Plots>,
}

#[derive(Default)]
struct Plots {
    /// Numbers only rise, so one also says when a tile was asked for.
    by_number: BTreeMap<u32, Held>,
    by_place: RTree<Entry<u32>>,
    arts: FxHashMap<ArtId, Art>,
    /// For each part of an art, how many plots show it, and the number of the one that first did.
    parts: FxHashMap<Part, (u32, u32)>,
}

type Part = (Option<ArtId>, Vec<[i64; 4]>);

fn part_of(chunk: &Chunk) -> Part {
    (chunk.ground.map(|ground| ground.art), chunk.outline.key())
}

struct Held {
    /// The age from which its art has been there to fetch.
    since: u32,
    placed: Placed,
    head: ChunkHead,
    outline: Outline,
    /// On its art's grid.
    chunk: Arc<Chunk>,
    rubble: Vec<Segment>,
}

impl Told {
    pub fn new(looks: Looks, fetch: Fetch) -> Self {
        Self { looks, fetch, plots: Mutex::default() }
    }

    fn plots(&self) -> MutexGuard<'_, Plots> {
        self.plots.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add_art(&self, id: ArtId, art: Art) -> Result<(), Fault> {
        art.check_within(crate::limits::CANVAS_SIDE as u32 * crate::PAINTED_PX_PER_SQUARE)
            .map(|()| _ = self.plots().arts.entry(id).or_insert(art))
    }

    /// Its walls and doors are left to the caller.
    pub fn add_plot(&self, number: u32, plot: &Plot) -> Result<(), Fault> {
        plot.check()?;
        let plots = &mut *self.plots();
        require!(plot.art.is_none_or(|art| plots.arts.contains_key(&art.id)), "some ground has unknown art");
        require!(!plots.by_number.contains_key(&number), "some ground is told twice");
        let art =
            plot.art.unwrap_or(PlotArt { id: ArtId(0), at: DVec2::ZERO, orientation: Orientation::Upright });
        let ground = plot.art.map(|art| Ground { art: art.id, at: DVec2::ZERO });
        let chunk = Arc::new(Chunk { ground, ..Chunk::new("", art.on_grid(&plot.outline)) });
        let (bounds, outline, rubble) = (plot.outline.bounds(), plot.outline.clone(), plot.rubble.clone());
        let placed =
            Placed { site: Site::Piece { piece: number }, placement: art.placement(ChunkId(number)), bounds };
        let head = chunk.head(size_of::<Chunk>() + 64 * outline.points().count());
        plots.by_place.insert(entry(bounds, number));
        let (count, since) = plots.parts.entry(part_of(&chunk)).or_insert((0, number));
        *count += 1;
        plots.by_number.insert(number, Held { since: *since, placed, head, outline, chunk, rubble });
        Ok(())
    }

    pub fn remove_plot(&self, number: u32) {
        let plots = &mut *self.plots();
        let Some(held) = plots.by_number.remove(&number) else { return };
        plots.by_place.remove(&entry(held.placed.bounds, number));
        let part = part_of(&held.chunk);
        if let Some((count @ 2.., since)) = plots.parts.remove(&part) {
            plots.parts.insert(part, (count - 1, since));
        }
    }

    pub(super) fn px_per_square(&self) -> Option<f64> {
        self.plots().arts.values().map(|art| art.px_per_square.x).reduce(f64::max)
    }

    pub(super) fn bounds(&self) -> Option<Rect> {
        super::all_of(&self.plots().by_place)
    }

    /// Row by row, so that those cut from one picture join into one sheet.
    pub(super) fn within(&self, area: Rect) -> Vec<Placed> {
        let plots = self.plots();
        let near = plots.by_place.locate_in_envelope_intersecting(area.envelope());
        let mut placed: Vec<Placed> = near
            .map(|entry| plots.by_number[&entry.data].placed)
            .filter(|p| p.bounds.overlap(area).is_some())
            .collect();
        placed.sort_by(|a, b| {
            let (p, q) = (a.bounds.min, b.bounds.min);
            p.y.total_cmp(&q.y).then(p.x.total_cmp(&q.x)).then(a.site.cmp(&b.site))
        });
        placed
    }

    pub(super) fn head(&self, id: ChunkId) -> ChunkHead {
        self.plots().by_number[&id.0].head
    }

    pub(super) fn art(&self, id: ArtId) -> Art {
        self.plots().arts[&id]
    }

    pub(crate) fn chunk(&self, id: ChunkId) -> Result<Arc<Chunk>, Error> {
        let chunk = self.plots().by_number.get(&id.0).map(|held| Arc::clone(&held.chunk));
        chunk.ok_or_else(|| Fault::Missing.in_file(FROM_HOST))
    }

    pub(super) fn rubble(&self, id: ChunkId) -> Vec<Segment> {
        self.plots().by_number.get(&id.0).map(|held| held.rubble.clone()).unwrap_or_default()
    }

    /// Where the told ground ends, in and near `area`.
    pub(crate) fn shore(&self, area: Rect) -> Vec<Segment> {
        let (near, plots) = (self.within(area.grown(1.0)), self.plots());
        let outline = |placed: &Placed| plots.by_number[&placed.placement.chunk.0].outline.clone();
        super::stitch::shore(&near.iter().map(outline).collect::<Vec<_>>())
    }

    pub(super) fn age(&self) -> u32 {
        self.plots().by_number.last_key_value().map_or(0, |(number, _)| number.saturating_add(1))
    }

    /// Whether ground has been told since `age` that the host then blanked in a tile.
    pub(super) fn has_outgrown(&self, key: TileKey, age: u32) -> bool {
        let plots = self.plots();
        let Some(art) = plots.arts.get(&key.art) else { return false };
        let tile = art.tile_on_grid(key);
        plots.by_number.range(age..).any(|(_, Held { since, head, .. })| {
            *since >= age
                && head.ground.is_some_and(|ground| ground.art == key.art)
                && head.bounds.overlap(tile).is_some()
        })
    }

    pub(super) async fn load(&self, request: Request) -> Result<Loaded, Error> {
        let loaded = match request {
            Request::Chunk(id) => self.chunk(id).ok().map(|chunk| {
                let triangles =
                    if chunk.outline.is_rect() { Vec::new() } else { chunk.outline.triangles()? };
                Ok(Loaded::Chunk(Box::new((*chunk).clone()), triangles))
            }),
            Request::Tile(key) => {
                let (age, size) = (self.age(), self.art(key.art).tile_size(key));
                let Some(file) = (self.fetch)(key).await else { return Ok(Loaded::Nothing) };
                Some(TileImage::decode_apart(&file, size).await.map(|tile| Loaded::Tile(tile, age)))
            }
        };
        loaded.unwrap_or(Ok(Loaded::Nothing)).map_err(|fault: Fault| fault.in_file(FROM_HOST))
    }
}

const FROM_HOST: &str = "the host's map";
