//! A game as one audience sees it, turned into a picture.

pub(crate) mod editing;
mod fixtures;
mod ground;
mod live;
mod memory;
mod overlays;
mod paths;
mod props;
mod shade;
mod tokens;
mod walking;
mod whereabouts;

use std::sync::Arc;

use farscroll_renderer::{Colour, Label, Mark, Picture, Place, Shade};
use farscroll_table::{Audience, Grid, Knowledge, MapId, Overlay, OverlayId, Refusal, TokenId};
use farscroll_world::{Camera, Door, Light, Outline, Placeable, Rect, Segment, Vision, is_dark, limits};
use glam::DVec2;

pub(crate) use ground::is_painted_in;
pub(crate) use live::Live;
pub(crate) use paths::{Asked, last_square, pace_colour};
pub(crate) use whereabouts::Whereabouts;

use crate::Overlays;
use crate::stage::{Frame, Shot, Stage};
use memory::Memory;
use shade::Look;

/// A GM's view wider than this, in square squares, is drawn without its lights.
const WIDEST_LIT_VIEW: f64 = 320.0 * 200.0;
const WHITE: Colour = [255; 4];
const CLEAR: Colour = [0; 4];
const CHOSEN: Colour = [255, 208, 84, 255];

/// Whose eyes a game is drawn through.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Viewpoint {
    Of(Audience),
    /// What could be seen from a point, by one who remembers nothing.
    Eye(DVec2),
    /// The ground as another tabletop would have it: no light, fog or tokens, and nothing hidden.
    Ground,
}

/// What a hand is in the middle of.
#[derive(Clone, Debug)]
pub(crate) enum Sketch {
    Route {
        path: Vec<DVec2>,
        text: String,
        is_blocked: bool,
        ghosts: Vec<(DVec2, f64)>,
        /// For a tracked token, the squares that would be counted.
        paces: Option<Vec<(DVec2, Colour)>>,
    },
    Area(Rect),
    Line(Segment),
    Overlay(Overlay),
    /// A chunk where it would go, with its picture and that one's corners, and the exits that would meet.
    Chunk {
        outline: Outline,
        picture: Option<(Arc<image::RgbaImage>, [DVec2; 4])>,
        joins: Vec<Segment>,
        fits: bool,
    },
}

/// What the person at the window has added to their view.
#[derive(Default)]
pub(crate) struct Hand<'a> {
    pub(crate) tokens: &'a [TokenId],
    pub(crate) overlay: Option<OverlayId>,
    pub(crate) sketch: Option<&'a Sketch>,
    /// Whether the GM's view dims what the party has not explored.
    pub(crate) shows_fog: bool,
    pub(crate) shows_lights: bool,
    pub(crate) shows_pins: bool,
    pub(crate) paths: Asked,
}

impl Hand<'_> {
    pub(crate) fn with_paths(all: bool) -> Self {
        Self { paths: Asked { all, ..Asked::default() }, ..Self::default() }
    }
}

/// What the last frame showed that can be clicked.
#[derive(Default)]
pub(crate) struct Shown {
    /// Back to front.
    pub(crate) tokens: Vec<TokenId>,
    pub(crate) doors: Vec<Door>,
    pub(crate) lights: Vec<Light>,
    pub(crate) overlays: Vec<OverlayId>,
    /// A group's, which only the GM has.
    pub(crate) placeables: Vec<Placeable>,
    /// How many squares of paths there were.
    pub(crate) dots: usize,
}

/// One view of one map, and what it keeps from frame to frame.
pub(crate) struct Lens {
    pub(crate) map: MapId,
    pub(crate) viewpoint: Viewpoint,
    pub(crate) shown: Shown,
    memory: Memory,
    /// With all that it was made from.
    shade: Option<((Camera, u64, bool), Arc<Shade>)>,
}

/// A picture in the making.
struct Sheet<'a> {
    camera: Camera,
    /// Physical pixels to a logical one.
    scale: f32,
    picture: &'a mut Picture,
}

impl Sheet<'_> {
    fn at(&self, point: DVec2) -> DVec2 {
        self.camera.screen_from_world(point)
    }

    fn pixels(&self, squares: f64) -> f32 {
        (squares * self.camera.zoom) as f32
    }

    fn line(&self, along: Segment, width: f32, colour: Colour) -> Mark {
        Mark::Line { along: along.map(|point| self.at(point)), width, colour }
    }

    fn label(&mut self, text: String, place: Place, size: f32) {
        // Each size is rasterised afresh, so large letters grow in steps.
        let step = (size / 7.0).max(1.0).log2().floor().exp2();
        self.picture.labels.push(Label { text, place, size: (size / step).round() * step, colour: WHITE });
    }
}

fn with_alpha([r, g, b]: [u8; 3], alpha: u8) -> Colour {
    [r, g, b, alpha]
}

fn disc(centre: DVec2, radius: f32, rim_width: f32, fill: Colour, rim: Colour) -> Mark {
    Mark::Disc { centre, radius, rim_width, fill, rim }
}

impl Lens {
    pub(crate) fn new(map: MapId, viewpoint: Viewpoint) -> Self {
        Self { map, viewpoint, shown: Shown::default(), memory: Memory::default(), shade: None }
    }

    /// A bare eye knows what a player with no token would.
    pub(crate) fn audience(&self) -> Audience {
        match self.viewpoint {
            Viewpoint::Of(audience) => audience,
            Viewpoint::Eye(_) | Viewpoint::Ground => Audience::Player(farscroll_table::PlayerId(0)),
        }
    }

    pub(crate) fn remembers(&self, point: DVec2) -> bool {
        self.memory.ground().contains(point)
    }

    fn vision(&self, live: &mut Live, in_view: Rect) -> Result<Vision, Refusal> {
        let (poses, table) = (live.eye_poses(self.map)?, &mut live.known);
        let mut eyes = match self.viewpoint {
            Viewpoint::Of(Audience::Gm) | Viewpoint::Ground => Vec::new(),
            Viewpoint::Of(audience) => table.eyes(self.map, audience, &poses)?,
            Viewpoint::Eye(at) => vec![table.eye(self.map, at, limits::RANGE, 0.0)?],
        };
        eyes.retain(|eye| eye.sight.bounds().touches(in_view));
        let ambient = table.ambient(self.map)?;
        let areas: Vec<Rect> = match self.audience() {
            _ if ambient == [u8::MAX; 3] => Vec::new(),
            Audience::Gm => Some(in_view).filter(|view| view.area() <= WIDEST_LIT_VIEW).into_iter().collect(),
            _ => eyes.iter().filter_map(|eye| eye.sight.bounds().overlap(in_view)).collect(),
        };
        Ok(Vision { lamps: table.lamps(self.map, &areas, &poses)?, eyes, ambient, spills: table.spills() })
    }

    /// Streams for a shot, and says what to draw.
    pub(crate) fn frame(
        &mut self,
        live: &mut Live,
        stage: &mut Stage,
        shot: &Shot,
        hand: &Hand,
    ) -> Result<Frame, Refusal> {
        let (camera, audience) = (shot.camera, self.audience());
        if self.viewpoint == Viewpoint::Ground {
            return ground::alone(live, stage, self.map, shot);
        }
        let is_gm = audience == Audience::Gm;
        // A large token shows while its centre is still off the screen.
        let largest = live.known.game().tokens_on(self.map).map(|(_, token)| token.size).fold(1.0, f64::max);
        let vision = self.vision(live, camera.world_rect().grown(largest))?;
        if !is_gm || hand.shows_fog {
            self.memory.refresh(live, self.map, self.viewpoint, camera.world_rect(), &vision)?;
        }
        let explored = self.memory.ground();

        let board = &live.known.game().maps[&self.map];
        let grid = shot.overlays.grid || board.grid == Grid::Shown;
        let overlays =
            if is_gm { Overlays { grid, ..shot.overlays } } else { Overlays { grid, ..Overlays::default() } };
        let mut frame =
            stage.frame(&Shot { overlays, ..*shot }, (!is_gm).then_some(self.memory.to_load()), false);
        frame.hides_overlays &= shot.overlays != Overlays::default();
        let is_bare = ground::lay_bare(stage.land(), &mut frame.picture);

        let made_from = (camera, live.version(), hand.shows_fog);
        let light = ambient_light(&mut *live.known, self.map, vision.ambient)?;
        if !is_gm || hand.shows_fog || light != [1.0; 3] {
            if self.shade.as_ref().is_none_or(|(before, _)| *before != made_from) {
                let look = match self.viewpoint {
                    Viewpoint::Of(Audience::Gm) => Look::Gm(hand.shows_fog.then_some(explored)),
                    Viewpoint::Of(_) => Look::Player(Some(explored)),
                    Viewpoint::Eye(_) | Viewpoint::Ground => Look::Player(None),
                };
                self.shade = Some((made_from, Arc::new(shade::build(&camera, &vision, light, look))));
            }
            frame.picture.shade = self.shade.as_ref().map(|(_, shade)| Arc::clone(shade));
        }

        let sheet = &mut Sheet { camera, scale: shot.display_scale, picture: &mut frame.picture };
        self.shown.overlays = overlays::draw(sheet, live, self.map, audience, explored, hand)?;
        let detail = fixtures::Detail {
            is_bare,
            walls: overlays.walls,
            lights: is_gm && (overlays.walls || hand.shows_lights),
        };
        (self.shown.doors, self.shown.lights) =
            fixtures::draw(sheet, &mut *live.known, self.map, audience, &vision, detail)?;
        let built = stage.land().built().filter(|_| is_gm);
        self.shown.placeables =
            built.and_then(|built| editing::placeables(sheet, built, overlays.walls)).unwrap_or_default();
        ground::portals(sheet, live.known.game(), self.map, audience, explored);
        stage
            .land()
            .labyrinth()
            .filter(|_| is_gm && hand.shows_pins)
            .map(|labyrinth| ground::pins(sheet, labyrinth))
            .transpose()?;
        let top = paths::draw(sheet, live, self.map, audience, &hand.paths);
        self.shown.tokens = tokens::draw(sheet, live, (self.map, audience), &vision, hand.tokens, &top)?;
        self.shown.dots = top.dots;
        top.draw(sheet, &self.shown.tokens);
        overlays::draw_passing(sheet, live, self.map, hand.sketch);
        Ok(frame)
    }
}

/// How bright ground in sight is with no lamp on it, from 0 to 1.
fn ambient_light(table: &mut dyn Knowledge, map: MapId, ambient: [u8; 3]) -> Result<[f32; 3], Refusal> {
    /// The faintest light that shows anything must still show more than memory does.
    const FAINTEST: f32 = 0.4;
    let lighting = table.scenery(map)?.land().lighting();
    // Baked art is already as dark as its pack's ambient light makes it.
    let painted = if lighting.baked { lighting.ambient } else { [u8::MAX; 3] };
    let level =
        |channel: usize| (f32::from(ambient[channel].max(1)) / f32::from(painted[channel].max(1))).min(1.0);
    Ok(if is_dark(ambient) {
        [0.0; 3]
    } else {
        [0, 1, 2].map(|channel| 1.0 - (1.0 - FAINTEST) * (1.0 - level(channel)))
    })
}
