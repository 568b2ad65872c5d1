//! Light that falls in someone's sight from a source that they are not told of.

use glam::DVec2;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::single::SingleFloatOverlay;
use serde::{Deserialize, Serialize};

use crate::{Eye, Fan, Lamp, Outline};

/// Corners are rounded to this many steps to a square.
const STEPS: f64 = 16.0;
const CIRCLE_CORNERS: u32 = 16;

/// Each ring is its first corner and then the way to each next one, in sixteenths of a square.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spill {
    pub colour: [u8; 3],
    pub dim: Vec<Vec<i64>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bright: Vec<Vec<i64>>,
    /// Whether it is seen across ground that was not told, so that no sight worked out there reaches it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub afar: bool,
}

type Rings = Vec<Vec<[f64; 2]>>;

fn combined(a: &Rings, b: &Rings, rule: OverlayRule) -> Rings {
    a.overlay(b, rule, FillRule::EvenOdd).into_iter().flatten().collect()
}

fn circle(centre: DVec2, radius: f64) -> Rings {
    let angles =
        (0..CIRCLE_CORNERS).map(|n| f64::from(n) / f64::from(CIRCLE_CORNERS) * std::f64::consts::TAU);
    vec![angles.map(|angle| (centre + DVec2::from_angle(angle) * radius).to_array()).collect()]
}

/// As seen from `origin`, which keeps the numbers small.
fn rings(fan: &Fan, origin: DVec2) -> Rings {
    vec![fan.sides().map(|side| (fan.eye() - origin + side.from).to_array()).collect()]
}

impl Spill {
    /// The part of a lamp's light that some eyes have in sight, if any is.
    pub fn of(lamp: &Lamp, eyes: &[Eye], afar: bool) -> Option<Self> {
        let (light, origin) = (&lamp.light, lamp.light.at.floor());
        let within = |rings: &Rings, at: DVec2, radius: f64| {
            combined(rings, &circle(at - origin, radius), OverlayRule::Intersect)
        };
        let reach = within(&rings(&lamp.reach, origin), light.at, light.radius());
        let parts = eyes.iter().map(|eye| &eye.sight).filter(|sight| sight.bounds().touches(light.bounds()));
        let parts = parts.map(|sight| {
            let part = combined(&reach, &rings(sight, origin), OverlayRule::Intersect);
            let is_in_range = sight.eye().distance(light.at) + light.radius() <= sight.range();
            if is_in_range { part } else { within(&part, sight.eye(), sight.range()) }
        });
        let dim = parts.reduce(|a, b| combined(&a, &b, OverlayRule::Union))?;
        let bright = if lamp.is_baked { dim.clone() } else { within(&dim, light.at, light.bright) };
        let [dim, bright] = [dim, bright].map(|rings| packed(rings, origin));
        let colour = if lamp.is_baked { [u8::MAX; 3] } else { light.colour };
        (!dim.is_empty()).then_some(Self { colour, dim, bright, afar })
    }

    /// The ground that it lights at all, and brightly.
    pub fn outlines(&self) -> [Outline; 2] {
        let ring = |numbers: &Vec<i64>| {
            let step = |at: &mut DVec2, &[x, y]: &[i64; 2]| {
                *at += DVec2::new(x as f64, y as f64) / STEPS;
                Some(*at)
            };
            numbers.as_chunks().0.iter().scan(DVec2::ZERO, step).collect()
        };
        [&self.dim, &self.bright].map(|rings| Outline(rings.iter().map(ring).collect()))
    }
}

/// Each ring starts at its least corner, so that the same shape is always the same numbers.
fn packed(rings: Rings, origin: DVec2) -> Vec<Vec<i64>> {
    let pack = |ring: Vec<[f64; 2]>| {
        let mut corners: Vec<_> =
            ring.into_iter().map(|at| ((DVec2::from(at) + origin) * STEPS).round().as_i64vec2()).collect();
        corners.dedup();
        let first = (0..corners.len()).min_by_key(|&index| corners[index].to_array())?;
        corners.rotate_left(first);
        let ways = corners.windows(2).map(|ends| ends[1] - ends[0]);
        (corners.len() > 2)
            .then(|| [corners[0]].into_iter().chain(ways).flat_map(|way| way.to_array()).collect())
    };
    let mut rings: Vec<Vec<i64>> = rings.into_iter().filter_map(pack).collect();
    rings.sort();
    rings
}
