//! A chunk that is being dragged, from the browser or from where it was laid.

use std::sync::Arc;

use egui::{Event, Key, PointerButton, Response};
use farscroll_table::point_text;
use farscroll_world::{Chunk, ChunkId, Fit, Orientation, Pack, Placement, Site};
use glam::DVec2;

use super::Play;
use super::library::Source;
use super::pointer::Pointer;
use crate::scene::Sketch;

const PICTURE_SIDE: u32 = 384;

pub(super) struct Carried {
    pack: Arc<Pack>,
    id: ChunkId,
    chunk: Arc<Chunk>,
    /// How it lies, once its carrier has said. Until then it turns to fit.
    way: Option<Orientation>,
    origin: Origin,
}

enum Origin {
    /// What a command calls it, and its pack.
    Browser([String; 2]),
    /// Its site, a point on it, and from there to its middle.
    Map(Site, DVec2, DVec2),
}

impl Carried {
    pub(super) fn new(words: [String; 2], source: Source, id: ChunkId, chunk: Chunk) -> Self {
        Self { pack: source.pack, id, chunk: chunk.into(), way: None, origin: Origin::Browser(words) }
    }

    /// The chunk under a point, if it was laid by hand.
    pub(super) fn lift(play: &mut Play, pointer: &Pointer, at: DVec2) -> Option<Self> {
        let scenery = play.live.known.scenery(pointer.map).ok()?;
        let (placed, chunk) =
            scenery.chunk_at(at).ok()?.filter(|(placed, _)| matches!(placed.site, Site::Piece { .. }))?;
        let (pack, id) = scenery.land().shelf().find(placed.placement.chunk);
        let origin = Origin::Map(placed.site, at, placed.bounds.centre() - at);
        Some(Self { pack: Arc::clone(pack), id, chunk, way: Some(placed.placement.orientation), origin })
    }

    pub(super) fn hint(&self, is_labyrinth: bool) -> &'static str {
        match self.origin {
            _ if is_labyrinth => "Drop it on a tile to swap it in.",
            Origin::Browser(_) => "It snaps exit to exit. Space turns it, and Shift ignores exits.",
            Origin::Map(..) => "It snaps exit to exit. Shift ignores exits.",
        }
    }

    fn centre(&self, pointer: &Pointer) -> DVec2 {
        let grip = if let Origin::Map(_, _, grip) = self.origin { grip } else { DVec2::ZERO };
        ((pointer.at + grip) * 100.0).round() / 100.0
    }

    fn sketch(&self, play: &mut Play, pointer: &Pointer) -> Option<Sketch> {
        let (scenery, centre) = (play.live.known.scenery(pointer.map).ok()?, self.centre(pointer));
        let ways = self.way.map_or_else(|| self.chunk.orientations(), |way| vec![way]);
        let middle = |way: Orientation| way.matrix() * self.chunk.outline.bounds().centre();
        let fit = match (scenery.land().labyrinth(), &self.origin) {
            (Some(labyrinth), _) => {
                let at = labyrinth.tile_at(centre).ok()?.0.bounds.min - self.chunk.outline.bounds().min;
                Some(Fit { at, orientation: Orientation::Upright, joins: Vec::new() })
            }
            (_, origin) => {
                let lifted = if let Origin::Map(site, ..) = *origin { Some(site) } else { None };
                scenery.fit(&self.chunk, centre, &ways, !pointer.has_shift, lifted).ok()?
            }
        };
        let fits = fit.is_some();
        let Fit { at, orientation, joins } =
            fit.unwrap_or(Fit { at: centre - middle(ways[0]), orientation: ways[0], joins: Vec::new() });
        let placement = Placement { chunk: self.id, at, orientation };
        let corners = self
            .chunk
            .outline
            .bounds()
            .corners()
            .map(|corner| placement.world_from_chunk().transform_point2(corner));
        let picture = play
            .thumbnails
            .get(&self.pack, self.id, PICTURE_SIDE)
            .map(|made| (Arc::clone(&made.picture), corners));
        Some(Sketch::Chunk { outline: self.chunk.outline.placed(&placement), picture, joins, fits })
    }

    fn command(&self, pointer: &Pointer, is_labyrinth: bool) -> String {
        let (at, free) = (point_text(self.centre(pointer)), if pointer.has_shift { " --free" } else { "" });
        let turn = self.way.map(|way| format!(" --turn {}", way as usize % 4 * 90)).unwrap_or_default();
        match &self.origin {
            Origin::Browser([chunk, pack]) if is_labyrinth => format!("maze swap {at} {chunk} --pack {pack}"),
            Origin::Browser([chunk, pack]) => format!("chunk place {chunk} {at} --pack {pack}{turn}{free}"),
            Origin::Map(_, from, _) => format!("chunk move {} {at}{free}", point_text(*from)),
        }
    }
}

/// Shows where the chunk in hand would go, and lays it when it is let go over the map.
pub(super) fn follow(play: &mut Play, pointer: Option<&Pointer>, map: &Response) {
    let Some(mut carried) = play.carried.take() else { return };
    let input = map.ctx.input(egui::InputState::clone);
    let pointer =
        pointer.filter(|_| input.pointer.latest_pos().is_some_and(|at| crate::controls::is_on_map(map, at)));
    let is_turn =
        |event: &&Event| matches!(event, Event::Key { key: Key::Space, pressed: true, repeat: false, .. });
    for _ in input.events.iter().filter(is_turn).filter(|_| matches!(carried.origin, Origin::Browser(_))) {
        carried.way = Some(carried.way.unwrap_or_default().turned());
    }
    play.sketch = pointer.and_then(|pointer| carried.sketch(play, pointer));
    if input.pointer.button_down(PointerButton::Primary) {
        play.carried = Some(carried);
    } else if let Some(pointer) = pointer {
        let is_labyrinth = play.game().maps[&pointer.map].maze.is_some();
        play.sketch = None;
        play.command_then(&carried.command(pointer, is_labyrinth), |play, _| play.chosen = None);
    }
}
