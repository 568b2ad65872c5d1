//! What stands on a map before it is cut.

use farscroll_world::{Door, Light, Lighting, Segment};
use glam::DVec2;

/// Positions are in squares, and may lie off the map. Cutting gives doors and lights their ids.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub walls: Vec<Segment>,
    pub doors: Vec<Door>,
    pub lights: Vec<Light>,
    pub lighting: Lighting,
}

impl Scene {
    /// Scales everything about the origin, then shifts it.
    pub(crate) fn regrid(&mut self, scale: DVec2, shift: DVec2) {
        let moved = |point: DVec2| point * scale + shift;
        for wall in &mut self.walls {
            *wall = wall.map(moved);
        }
        for door in &mut self.doors {
            (door.from, door.to) = (moved(door.from), moved(door.to));
        }
        for light in &mut self.lights {
            (light.at, light.bright, light.dim) =
                (moved(light.at), light.bright * scale.x, light.dim * scale.x);
        }
    }
}
