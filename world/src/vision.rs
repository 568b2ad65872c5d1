//! What some eyes make out: the ground in their sight that is lit, or within their darkvision.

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
    pub ambient: [u8; 3],
}

impl Vision {
    pub fn sees(&self, point: DVec2) -> bool {
        let in_the_dark = |eye: &Eye| eye.darkvision.as_ref().is_some_and(|fan| fan.contains(point));
        self.eyes.iter().any(|eye| eye.sight.contains(point))
            && (!is_dark(self.ambient)
                || self.eyes.iter().any(in_the_dark)
                || self.lamps.iter().any(|lamp| lamp.reach.contains(point)))
    }

    /// Gives what one eye makes out as shapes on a mask's lattice, each with its bounds in squares.
    /// They may overlap.
    pub fn ground_seen_by<E>(
        &self,
        eye: &Eye,
        mut take: impl FnMut(&Spans, Rect) -> Result<(), E>,
    ) -> Result<(), E> {
        let bounds = |fan: &Fan| fan.bounds().grown(DOTS_PER_SQUARE.recip());
        if !is_dark(self.ambient) {
            return take(eye.sight.dots(), bounds(&eye.sight));
        }
        if let Some(fan) = &eye.darkvision {
            take(fan.dots(), bounds(fan))?;
        }
        for lamp in &self.lamps {
            if let Some(both) = bounds(&lamp.reach).overlap(bounds(&eye.sight)) {
                take(&lamp.reach.dots().intersection(eye.sight.dots()), both)?;
            }
        }
        Ok(())
    }
}
