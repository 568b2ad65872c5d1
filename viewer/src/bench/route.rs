//! The benchmark's flight, as a function of time.

use farscroll_world::{Camera, Land, Motion};
use glam::{DVec2, UVec2, dvec2};

use super::Stride;
use crate::rig::{native_zoom, zoom_range};

pub(crate) const SCREEN: UVec2 = UVec2::new(1920, 1080);
/// In screen pixels a second.
const PAN_SPEED: f64 = 1000.0;

#[derive(Clone, Copy)]
enum Leg {
    /// In this direction, bouncing off the map's edges.
    Pan(DVec2),
    /// To this many screen pixels for one of the art.
    Zoom(f64),
}

const FIRST_SCALE: f64 = 0.9;
/// Screen pixels to a square. Tiles of few pixels are played at about this.
const LEAST_WALKING_ZOOM: f64 = 64.0;
/// It has almost four texels to load for each pixel.
const WORST_SCALE: f64 = 0.52;
/// Each with its seconds: 15 in all, after which they repeat.
const LEGS: [(Leg, f64); 8] = [
    (Leg::Pan(dvec2(0.8, 0.6)), 3.0),
    (Leg::Zoom(WORST_SCALE), 0.5),
    (Leg::Pan(dvec2(0.96, -0.28)), 3.0),
    (Leg::Zoom(0.06), 1.5),
    (Leg::Pan(dvec2(-0.6, 0.8)), 2.0),
    (Leg::Zoom(1.6), 2.5),
    (Leg::Pan(dvec2(-0.28, -0.96)), 2.0),
    (Leg::Zoom(FIRST_SCALE), 0.5),
];

/// The camera `seconds` after the start, and how it is moving.
pub(crate) fn camera_at(map: &Land, seconds: f64) -> (Camera, Motion) {
    let range = zoom_range(map, SCREEN);
    let zoom_for = |scale: f64| (native_zoom(map) * scale).clamp(*range.start(), *range.end());
    let (mut travel, mut zoom, mut left) = (DVec2::ZERO, zoom_for(FIRST_SCALE), seconds);
    let mut motion = Motion::default();
    for (leg, length) in LEGS.into_iter().cycle() {
        let flown = left.min(length);
        motion = match leg {
            Leg::Pan(direction) => Motion { pan: direction * PAN_SPEED, zoom: 0.0 },
            Leg::Zoom(scale) => Motion { pan: DVec2::ZERO, zoom: (zoom_for(scale) / zoom).log2() / length },
        };
        travel += motion.pan * flown / zoom;
        zoom *= (motion.zoom * flown).exp2();
        left -= length;
        if left < 0.0 {
            break;
        }
    }
    // Where the map allows, the camera turns before an edge shows, so that art fills the frame.
    let bounds = map.bounds().unwrap_or_default();
    let span = (bounds.size() - SCREEN.as_dvec2() / zoom_for(WORST_SCALE))
        .max(bounds.size() / 4.0)
        .max(DVec2::splat(1e-6));
    let phase = (travel / span + 0.5).rem_euclid(DVec2::splat(2.0));
    motion.pan *= (1.0 - phase).signum();
    let centre = bounds.centre() + span * (0.5 - (1.0 - phase).abs());
    (Camera { centre, zoom, screen: SCREEN }, motion)
}

fn walking_zoom(map: &Land) -> f64 {
    (native_zoom(map) * WORST_SCALE).max(LEAST_WALKING_ZOOM)
}

/// How many squares a walker in a labyrinth has gone after some seconds. The camera pans as fast as in a flight.
pub(super) fn squares_walked(map: &Land, seconds: f64) -> f64 {
    seconds * PAN_SPEED / walking_zoom(map)
}

/// As [`camera_at`], for a camera that follows a walk.
pub(super) fn camera_on(map: &Land, walk: &[Stride], seconds: f64) -> (Camera, Motion) {
    let walked = squares_walked(map, seconds);
    let [from, to] = [0, 1].map(|ahead| walk[(walked as usize + ahead).min(walk.len() - 1)].to);
    let camera = Camera { centre: from.lerp(to, walked.fract()), zoom: walking_zoom(map), screen: SCREEN };
    (camera, Motion { pan: (to - from) * PAN_SPEED, zoom: 0.0 })
}
