//! A map, turned into a picture for each view.

use std::sync::Arc;

use farscroll_renderer::Picture;
use farscroll_table::Refusal;
use farscroll_world::{CacheFigures, Camera, Land, Mask, Motion, Rect, Stream, TileChange, View};
use glam::{DVec2, UVec2};

use crate::overlay::{self, Overlays};
use crate::props::Props;
use crate::scene::{Hand, Lens, Live};

/// A first view. What is left out is chosen to show the whole map.
#[derive(Clone, Copy, Debug, Default)]
pub struct Framing {
    pub centre: Option<DVec2>,
    /// Screen pixels to a square.
    pub zoom: Option<f64>,
    pub overlays: Overlays,
}

impl Framing {
    pub(crate) fn camera(&self, map: Rect, screen: UVec2) -> Camera {
        let whole = Camera::fitting(map, screen);
        Camera { centre: self.centre.unwrap_or(whole.centre), zoom: self.zoom.unwrap_or(whole.zoom), screen }
    }
}

/// One frame's work for the renderer, and how streaming stands after it.
#[derive(Default)]
pub struct Frame {
    pub changes: Vec<TileChange>,
    pub picture: Picture,
    pub blurry: bool,
    /// Whether an overlay was left out because the view is too wide for it.
    pub hides_overlays: bool,
    /// Tiles and chunks that are still being loaded.
    pub pending: usize,
    /// Whether another frame should follow even if nothing else happens.
    pub more: bool,
    pub damage: Vec<farscroll_world::Error>,
}

/// How a frame is to be seen.
#[derive(Clone, Copy)]
pub(crate) struct Shot {
    pub(crate) camera: Camera,
    /// With `None`, nothing that is out of sight is loaded.
    pub(crate) look_ahead: Option<Motion>,
    pub(crate) overlays: Overlays,
    /// Physical pixels to a logical one.
    pub(crate) display_scale: f32,
}

impl Shot {
    /// The same ground, with `coarseness` pixels to one each way.
    pub(crate) fn coarsened(self, coarseness: u32) -> Self {
        self.scaled(f64::from(coarseness).recip(), self.camera.screen.map(|side| side.div_ceil(coarseness)))
    }

    /// With everything `share` times as large, on another screen.
    pub(crate) fn scaled(self, share: f64, screen: UVec2) -> Self {
        Self {
            camera: Camera { zoom: self.camera.zoom * share, screen, ..self.camera },
            look_ahead: self.look_ahead.map(|motion| Motion { pan: motion.pan * share, ..motion }),
            display_scale: self.display_scale * share as f32,
            ..self
        }
    }

    fn view<'a>(&self, explored: Option<&'a Mask>) -> View<'a> {
        View {
            camera: self.camera,
            look_ahead: self.look_ahead,
            whole_chunks: self.overlays.need_chunks(),
            explored,
        }
    }
}

pub(crate) struct Stage {
    land: Arc<Land>,
    stream: Stream,
    props: Option<Props>,
}

impl Stage {
    /// `on_loaded` is called from another thread when a frame could show more than the last did.
    pub(crate) fn new(land: Arc<Land>, on_loaded: impl Fn() + Send + Sync + 'static) -> Self {
        Self { stream: Stream::new(land.loader(on_loaded)), props: land.pack().map(Props::of), land }
    }

    pub(crate) fn land(&self) -> &Arc<Land> {
        &self.land
    }

    /// Takes another land if it is made of the same packs, and keeps their art. Returns whether it is.
    pub(crate) fn swap_land(&mut self, land: &Arc<Land>) -> bool {
        let is_alike = self.land.has_art_of(land);
        if is_alike {
            self.land = Arc::clone(land);
        }
        is_alike
    }

    pub(crate) fn figures(&self) -> CacheFigures {
        self.stream.figures()
    }

    pub(crate) fn warm_up(&mut self, shot: &Shot) {
        self.stream.warm_up(&*self.land, &shot.view(None));
    }

    pub(crate) fn forget_tiles(&mut self) {
        self.stream.forget_tiles();
    }

    /// The frame of a game if there is one, and otherwise of the map alone.
    pub(crate) fn frame_through(
        &mut self,
        game: Option<(&mut Lens, &mut Live)>,
        shot: &Shot,
        hand: &Hand,
    ) -> Result<Frame, Refusal> {
        let Some((lens, live)) = game else {
            let mut frame = self.frame(shot, None, true);
            match self.add_props(shot, &mut frame.picture) {
                Err(error) if error.is_early() => (frame.pending, frame.blurry) = (frame.pending + 1, true),
                outcome => frame.damage.extend(outcome.err()),
            }
            return Ok(frame);
        };
        // The tiles of a frame that is dropped never reach the renderer.
        lens.frame(live, self, shot, hand).inspect_err(|_| self.forget_tiles())
    }

    /// They go under the grid. Roofs are lifted to show the walls or the chunks.
    fn add_props(&mut self, shot: &Shot, picture: &mut Picture) -> Result<(), farscroll_world::Error> {
        let over = std::mem::take(&mut picture.ground);
        let drawn = self
            .props
            .iter_mut()
            .try_for_each(|props| props.draw(&shot.camera, !shot.overlays.need_chunks(), picture));
        picture.ground.extend(over);
        drawn
    }

    /// With `explored`, other chunks are left out. A game draws its own doors and lights, so it asks
    /// for them to be left out of the walls.
    pub(crate) fn frame(
        &mut self,
        shot: &Shot,
        explored: Option<&Mask>,
        has_doors_and_lights: bool,
    ) -> Frame {
        let map = &*self.land;
        let step = self.stream.step(map, &shot.view(explored));
        let mut picture = Picture {
            size: shot.camera.screen,
            backdrop: map.backdrop(),
            patches: step.patches,
            ..Picture::default()
        };
        overlay::blockages(&shot.camera, map, &step.visible, &mut picture);
        let hides_overlays =
            !overlay::draw(shot, map, &self.stream, &step.visible, has_doors_and_lights, &mut picture);
        Frame {
            changes: step.changes,
            picture,
            blurry: step.blurry,
            hides_overlays,
            pending: step.pending,
            more: step.more,
            damage: step.damage,
        }
    }
}
