//! Which tiles a view wants, most urgent first.

use glam::DVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::sheet::Projected;
use super::{Request, View};
use crate::{Layout, Rect, TileImage, TileKey};

/// Art this many screen pixels past each edge is loaded, whichever way the view may go.
const MARGIN: f64 = 192.0;
/// Motion is expected to go on for this many seconds.
const LOOK_AHEAD: f64 = 0.35;
/// A zoom needs a whole screen of new tiles at once, so it is foreseen from further off.
const ZOOM_LOOK_AHEAD: f64 = 0.5;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reason {
    /// The whole art in one tile, which stands in for any other.
    Root,
    /// Over a network, the view a level up: a quarter of the bytes, and nearly sharp.
    First,
    Visible,
    Ahead,
    /// A level up: a stand-in that is nearly sharp, and what zooming out needs.
    Parent,
    Nearby,
    /// It is under the fog, which may lift.
    Unexplored,
}

/// Parts of the screen's plane, some beyond its edges.
pub(super) struct Areas<'a> {
    view: View<'a>,
    /// Whether there is time to load what the fog hides.
    is_idle: bool,
    screen: Rect,
    /// What the screen will soon show, which stays within a screen of the present one.
    ahead: Rect,
    zoom_ahead: f64,
    nearby: Rect,
}

impl<'a> Areas<'a> {
    pub(super) fn new(&view: &View<'a>, is_idle: bool) -> Self {
        let screen = view.camera.screen_rect();
        let Some(motion) = view.look_ahead else {
            return Self { view, is_idle: false, screen, ahead: screen, zoom_ahead: 1.0, nearby: screen };
        };
        let travel = (motion.pan * LOOK_AHEAD).clamp(-screen.size() / 2.0, screen.size() / 2.0);
        let zoom_ahead = (motion.zoom * ZOOM_LOOK_AHEAD).clamp(-1.0, 1.0).exp2();
        let size = screen.size() / zoom_ahead.min(1.0);
        let ahead = Rect::new(screen.centre() + travel - size / 2.0, size);
        Self { view, is_idle, screen, ahead, zoom_ahead, nearby: screen.grown(MARGIN) }
    }

    /// The level that a sheet will soon need, and where. Zooming in, most of a finer level is needed
    /// at the moment that it takes over.
    fn ahead_of(&self, sheet: &Projected) -> (u32, Rect) {
        let level = sheet.level(self.zoom_ahead);
        let size = self.ahead.size() * if level < sheet.level(1.0) { sheet.texel_size() } else { 1.0 };
        (level, Rect::new(self.ahead.centre() - size / 2.0, size))
    }

    pub(super) fn all(&self) -> Rect {
        self.nearby.union(self.ahead)
    }
}

pub(super) struct Wishes {
    /// They fit the budget together.
    pub(super) tiles: Vec<TileKey>,
    pub(super) bytes: usize,
    /// How many levels coarser than sharp the view must be drawn for its tiles to fit the budget.
    pub(super) coarsening: u32,
}

impl Projected {
    pub(super) fn coarsened(&self, coarsening: u32) -> u32 {
        self.level(f64::from(1u32 << coarsening).recip())
    }
}

pub(super) fn wish(
    map: &dyn Layout,
    sheets: &[Projected],
    areas: &Areas,
    damaged: &FxHashSet<Request>,
    budget: usize,
) -> Wishes {
    const MOST_COARSENING: u32 = 16;
    let mut coarsening = 0;
    loop {
        let ranked = rank(sheets, areas, damaged, coarsening, map.is_afar());
        let mut spent = 0;
        let fits = |&&(_, _, key): &&(Reason, u32, TileKey)| {
            spent += TileImage::bytes_for(map.art(key.art).tile_size(key));
            spent <= budget
        };
        let tiles: Vec<TileKey> = ranked.iter().take_while(fits).map(|&(_, _, key)| key).collect();
        let view_fits = ranked.get(tiles.len()).is_none_or(|&(reason, ..)| reason > Reason::Visible);
        if view_fits || coarsening == MOST_COARSENING {
            return Wishes { tiles, bytes: spent.min(budget), coarsening };
        }
        coarsening += 1;
    }
}

/// By reason, then from the middle of the screen outward. A damaged tile's ancestor takes its place.
fn rank(
    sheets: &[Projected],
    areas: &Areas,
    damaged: &FxHashSet<Request>,
    coarsening: u32,
    is_afar: bool,
) -> Vec<(Reason, u32, TileKey)> {
    let mut best: FxHashMap<TileKey, (Reason, u32)> = FxHashMap::default();
    let middle: DVec2 = areas.screen.centre();
    for sheet in sheets {
        let mut add = |reason: Reason, level: u32, area: Rect| {
            let sound =
                |key: TileKey| sheet.art.lineage(key).find(|&key| !damaged.contains(&Request::Tile(key)));
            for key in sheet.tiles(level.min(sheet.art.levels() - 1), area).filter_map(sound) {
                let distance = || sheet.tile_on_screen(key).nearest(middle).distance(middle) as u32;
                let improves = |reason: Reason| best.get(&key).is_none_or(|&(earlier, _)| reason < earlier);
                if improves(reason) && !areas.view.hides(sheet, key) {
                    best.insert(key, (reason, distance()));
                } else if areas.is_idle && improves(Reason::Unexplored) {
                    best.insert(key, (Reason::Unexplored, distance()));
                }
            }
        };
        let level = sheet.coarsened(coarsening);
        add(Reason::Visible, level, areas.screen);
        if areas.all() != areas.screen {
            add(Reason::Root, level.max(sheet.art.root_level()), areas.screen);
            let (next_level, ahead) = areas.ahead_of(sheet);
            add(Reason::Ahead, next_level + coarsening, ahead);
            if is_afar {
                add(Reason::First, level + 1, areas.screen);
            }
            add(Reason::Parent, level + 1, areas.nearby);
            // A tile costs a browser several times as much, so while the view moves it loads only what is ahead.
            if !cfg!(target_family = "wasm") || areas.view.look_ahead == Some(Default::default()) {
                add(Reason::Nearby, level, areas.nearby);
            }
        }
    }
    let mut ranked: Vec<_> =
        best.into_iter().map(|(key, (reason, distance))| (reason, distance, key)).collect();
    ranked.sort_unstable();
    ranked
}
