//! An open pack, turned into a picture for each view.

use std::sync::Arc;

use farscroll_renderer::Picture;
use farscroll_world::{CacheFigures, Camera, Loader, Map, Motion, Pack, Stream, TileChange, View};
use glam::{DVec2, UVec2};

use crate::overlay::{self, Overlays};

/// A first view. What is left out is chosen to show the whole map.
#[derive(Clone, Copy, Debug, Default)]
pub struct Framing {
    pub centre: Option<DVec2>,
    /// Screen pixels to a square.
    pub zoom: Option<f64>,
    pub overlays: Overlays,
}

impl Framing {
    pub(crate) fn camera(&self, map: &Map, screen: UVec2) -> Camera {
        let whole = Camera::fitting(map.layer().bounds(), screen);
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
    fn view(&self) -> View {
        View { camera: self.camera, look_ahead: self.look_ahead, whole_chunks: self.overlays.need_chunks() }
    }
}

pub(crate) struct Stage {
    pack: Arc<Pack>,
    stream: Stream,
}

impl Stage {
    /// `on_loaded` is called from another thread when a frame could show more than the last did.
    pub(crate) fn new(pack: Pack, on_loaded: impl Fn() + Send + Sync + 'static) -> Self {
        let pack = Arc::new(pack);
        Self { stream: Stream::new(Loader::new(Arc::clone(&pack), on_loaded)), pack }
    }

    pub(crate) fn pack(&self) -> &Pack {
        &self.pack
    }

    pub(crate) fn map(&self) -> &Map {
        self.pack.map()
    }

    pub(crate) fn figures(&self) -> CacheFigures {
        self.stream.figures()
    }

    pub(crate) fn warm_up(&mut self, shot: &Shot) {
        self.stream.warm_up(self.pack.map(), &shot.view());
    }

    pub(crate) fn forget_tiles(&mut self) {
        self.stream.forget_tiles();
    }

    pub(crate) fn frame(&mut self, shot: &Shot) -> Frame {
        let step = self.stream.step(self.pack.map(), &shot.view());
        let mut picture = Picture {
            size: shot.camera.screen,
            backdrop: self.pack.manifest().backdrop,
            patches: step.patches,
            ..Picture::default()
        };
        let hides_overlays = !overlay::draw(shot, self.pack.map(), &self.stream, &step.visible, &mut picture);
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
