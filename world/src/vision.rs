//! What some eyes make out: the ground in their sight that is lit, or within their darkvision.

use std::borrow::Cow;
use std::sync::Arc;

use glam::DVec2;

use crate::{DOTS_PER_SQUARE, Fan, Light, Rect, Spans};

/// Ambient light whose brightest channel is below this shows nothing.
const FAINTEST_AMBIENT: u8 = 32;

pub fn is_dark(ambient: [u8; 3]) -> bool {
    ambient.iter().all(|&channel| channel < FAINTEST_AMBIENT)
}

#[derive(Clone)]
pub struct Eye {
    pub sight: Arc<Fan>,
    /// The part of the sight that needs no light.
    pub darkvision: Option<Arc<Fan>>,
}

/// A light, and the ground that it reaches.
#[derive(Clone)]
pub struct Lamp {
    pub light: Light,
    pub reach: Arc<Fan>,
    /// Whether the art already shows it.
    pub is_baked: bool,
}

#[derive(Clone, Default)]
pub struct Vision {
    pub eyes: Vec<Eye>,
    pub lamps: Vec<Lamp>,
    pub spills: Vec<crate::Spill>,
    pub ambient: [u8; 3],
}

impl Vision {
    /// Whether it is lit or not.
    pub fn is_in_sight(&self, point: DVec2) -> bool {
        self.eyes.iter().any(|eye| eye.sight.contains(point))
    }

    pub fn sees(&self, point: DVec2) -> bool {
        let in_the_dark = |eye: &Eye| eye.darkvision.as_ref().is_some_and(|fan| fan.contains(point));
        self.is_in_sight(point)
            && (!is_dark(self.ambient)
                || self.eyes.iter().any(in_the_dark)
                || self.lamps.iter().any(|lamp| lamp.reach.contains(point)))
    }

    /// The dots that a lamp reaches and some eye has in sight.
    pub fn lit_by(&self, lamp: &Lamp) -> Spans {
        let near = self.eyes.iter().filter(|eye| eye.sight.bounds().touches(lamp.reach.bounds()));
        Spans::union(near.map(|eye| lamp.reach.dots().intersection(eye.sight.dots())).collect())
    }

    /// What one eye makes out, in parts that may overlap.
    pub fn glimpses<'a>(&'a self, eye: &'a Eye) -> impl Iterator<Item = Glimpse<'a>> {
        let is_dark = is_dark(self.ambient);
        let unaided = if is_dark { eye.darkvision.as_deref() } else { Some(&*eye.sight) };
        let lamps =
            self.lamps.iter().filter(move |lamp| is_dark && lamp.reach.bounds().touches(eye.sight.bounds()));
        let lit = lamps.map(|lamp| Glimpse { sight: &eye.sight, light: Some(&lamp.reach) });
        unaided.map(|sight| Glimpse { sight, light: None }).into_iter().chain(lit)
    }
}

/// Ground in sight: all of it, or the part that one light reaches.
pub struct Glimpse<'a> {
    sight: &'a Fan,
    light: Option<&'a Fan>,
}

impl Glimpse<'_> {
    /// It is the same for the same ground, and costs far less than the dots.
    pub fn signature(&self) -> [u64; 2] {
        [self.sight.signature(), self.light.map_or(0, Fan::signature)]
    }

    pub fn bounds(&self) -> Rect {
        let [sight, light] = [self.sight, self.light.unwrap_or(self.sight)]
            .map(|fan| fan.bounds().grown(DOTS_PER_SQUARE.recip()));
        sight.overlap(light).unwrap_or(light)
    }

    /// On a mask's lattice.
    pub fn dots(&self) -> Cow<'_, Spans> {
        self.light.map_or_else(
            || Cow::Borrowed(self.sight.dots()),
            |light| Cow::Owned(light.dots().intersection(self.sight.dots())),
        )
    }
}
