//! The way that a token goes.

use farscroll_world::{GRAZE, Scenery, Segment, tidy};
use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::{TokenId, limits};

/// A walking token looks about it this often, in squares.
const STRIDE: f64 = 0.5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Walk {
    pub token: TokenId,
    /// The map that it is on, once it has been checked.
    #[serde(default)]
    pub(crate) map: Option<crate::MapId>,
    /// From where it stood to where it stands.
    pub path: Vec<DVec2>,
    /// How far it goes before the GM takes it through a wall, in squares. It sees nothing more until
    /// it arrives.
    pub(crate) clear: f64,
}

/// Where a token of some size stands if it is put at `point`: on a square's centre, or on a corner
/// if its size is even.
pub fn snap(point: DVec2, size: f64) -> DVec2 {
    let offset = if size.round().max(1.0) % 2.0 == 0.0 { 0.0 } else { 0.5 };
    (point - offset + 0.5).floor() + offset
}

/// A route's length, in squares and in diagonal steps. What those count for is the map's rule.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stretch {
    pub straight: f64,
    pub diagonal: f64,
}

/// The points that a move passes, from its start, and its length. With `snap_size` it goes from centre to
/// centre in the fewest steps.
pub fn route(from: DVec2, waypoints: &[DVec2], snap_size: Option<f64>) -> (Vec<DVec2>, Stretch) {
    let (mut path, mut length) = (vec![from], Stretch::default());
    let place = |point: DVec2| snap_size.map_or(tidy(point), |size| snap(point, size));
    let mut start = place(from);
    for end in waypoints.iter().copied().map(place) {
        let (steps, diagonal) = ((end - start).abs().max_element(), (end - start).abs().min_element());
        length.straight += if snap_size.is_some() { steps - diagonal } else { start.distance(end) };
        length.diagonal += if snap_size.is_some() { diagonal } else { 0.0 };
        if snap_size.is_some() && length.straight + length.diagonal <= limits::LENGTH {
            path.extend(
                (1..steps as u32).map(|step| start + ((end - start) * f64::from(step) / steps).round()),
            );
        }
        path.push(end);
        start = end;
    }
    path.dedup();
    (path, length)
}

/// How a step leaves a token, in degrees clockwise from the right.
pub(crate) fn facing(from: DVec2, to: DVec2) -> f64 {
    (to - from).to_angle().to_degrees().rem_euclid(360.0).round()
}

impl Walk {
    pub fn new(token: TokenId, path: Vec<DVec2>) -> Self {
        Self { token, map: None, path, clear: 0.0 }
    }

    /// Whether a token stands where this leaves it. One that went on through a portal does not.
    pub(crate) fn ends_at(&self, token: &crate::Token) -> bool {
        self.map == Some(token.map) && self.path.last() == Some(&token.at)
    }

    pub fn steps(&self) -> impl Iterator<Item = Segment> {
        self.path.windows(2).map(|ends| Segment { from: ends[0], to: ends[1] })
    }

    /// How far it has gone each time that it looks about it on the way.
    pub(crate) fn strides(&self) -> impl Iterator<Item = f64> {
        let (mut gone, end) = (0.0, self.length() - 1e-9);
        let distances = self.steps().flat_map(move |step| {
            let (start, looks) = (gone, (step.length() / STRIDE - 1e-9).ceil());
            gone += step.length();
            (1..=looks as u32).map(move |look| start + step.length() * f64::from(look) / looks)
        });
        distances.take_while(move |&distance| distance < end)
    }

    /// In a straight line from point to point, in squares.
    pub fn length(&self) -> f64 {
        self.steps().map(Segment::length).sum()
    }

    pub(crate) fn is_too_long(&self) -> bool {
        self.steps().map(|step| (step.to - step.from).abs().max_element()).sum::<f64>() > limits::LENGTH
    }

    /// Finds how far it can go. Returns whether that is all the way.
    pub fn check(&mut self, scenery: &mut Scenery) -> Result<bool> {
        let mut clear = 0.0;
        let mut is_open = !self.is_too_long();
        for step in self.steps() {
            is_open = is_open && !scenery.stops(step)?;
            clear += if is_open { step.length() } else { 0.0 };
        }
        self.clear = clear;
        Ok(is_open)
    }

    /// Whether it is known to be blocked.
    pub fn meets_a_wall(&self, scenery: &mut Scenery) -> Result<bool> {
        self.steps().try_fold(self.is_too_long(), |is_blocked, step| Ok(is_blocked || scenery.stops(step)?))
    }

    /// Where it is after going some way.
    pub fn at(&self, mut distance: f64) -> DVec2 {
        for step in self.steps() {
            if distance < step.length() {
                return tidy(step.from.lerp(step.to, distance.max(0.0) / step.length()));
            }
            distance -= step.length();
        }
        self.path.last().copied().unwrap_or_default()
    }

    /// Where each of some walkers sees from after going some way.
    pub(crate) fn poses(walks: &[Self], scenery: &mut Scenery, distance: f64) -> Result<crate::Poses> {
        walks.iter().map(|walk| Ok((walk.token, walk.eye(scenery, distance)?))).collect()
    }

    /// Where it sees from after going some way. Grazing a corner can put its centre just past a wall,
    /// so near one its eye stays a little behind.
    pub fn eye(&self, scenery: &mut Scenery, distance: f64) -> Result<DVec2> {
        if distance >= self.length() {
            return Ok(self.at(distance));
        }
        let mut distance = distance.min(self.clear);
        while distance > 0.0 && scenery.is_near_wall(self.at(distance), 1.01 * GRAZE)? {
            distance -= GRAZE;
        }
        Ok(self.at(distance))
    }
}
