//! What stands on a map before it is cut.

use std::collections::BTreeMap;
use std::path::PathBuf;

use farscroll_world::{Blocks, Door, DoorKind, Extra, Light, Lighting, Rect, Segment, Thing, join_walls};
use glam::DVec2;

/// Positions are in squares, and may lie off the map. Cutting gives walls, doors and lights their ids.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// Those that stop everything.
    pub walls: Vec<Segment>,
    pub other_walls: Vec<(Segment, Blocks)>,
    pub doors: Vec<Door>,
    pub lights: Vec<Light>,
    pub lighting: Lighting,
    /// Until they are sliced, the arts that these name are places in `cutouts`.
    pub extras: Vec<Extra>,
    pub cutouts: Vec<Cutout>,
    /// How many of each kind of thing could not be carried over.
    pub lost: BTreeMap<&'static str, usize>,
}

/// The picture of a prop or a token.
#[derive(Clone, Debug, PartialEq)]
pub struct Cutout {
    pub(crate) path: PathBuf,
    /// Left to right, and top to bottom.
    pub(crate) is_flipped: [bool; 2],
    pub(crate) opacity: u8,
}

impl Scene {
    pub fn add_wall(&mut self, wall: Segment, blocks: Blocks) {
        if blocks == Blocks::WALL { self.walls.push(wall) } else { self.other_walls.push((wall, blocks)) }
    }

    pub fn all_walls(&self) -> impl Iterator<Item = (Segment, Blocks)> {
        self.walls.iter().map(|&wall| (wall, Blocks::WALL)).chain(self.other_walls.iter().copied())
    }

    pub fn lose(&mut self, what: &'static str) {
        *self.lost.entry(what).or_default() += 1;
    }

    /// What was lost, as a line for its user.
    pub fn losses(&self) -> Option<String> {
        let counts: Vec<String> = self.lost.iter().map(|(what, count)| format!("{what}: {count}")).collect();
        (!counts.is_empty()).then(|| format!("not carried over: {}", counts.join("; ")))
    }

    /// Scales everything about the origin, then shifts it.
    pub(crate) fn regrid(&mut self, scale: DVec2, shift: DVec2) {
        let moved = |point: DVec2| point * scale + shift;
        for wall in self.walls.iter_mut().chain(self.other_walls.iter_mut().map(|(wall, _)| wall)) {
            *wall = wall.map(moved);
        }
        for door in &mut self.doors {
            (door.from, door.to) = (moved(door.from), moved(door.to));
        }
        for light in &mut self.lights {
            (light.at, light.bright, light.dim) =
                (moved(light.at), light.bright * scale.x, light.dim * scale.x);
        }
        for extra in &mut self.extras {
            extra.at = moved(extra.at);
            match &mut extra.thing {
                Thing::Prop { size, .. } => *size *= scale,
                Thing::Drawing { points, .. } => points.iter_mut().for_each(|point| *point *= scale),
                Thing::Sound { radius, .. } => *radius *= scale.x,
                Thing::Note { .. } | Thing::Token { .. } => {}
            }
        }
    }

    /// Drops what does not reach a map, as happens when an export is cropped. Returns what to say of that.
    pub fn crop(&mut self, map: Rect) -> Option<String> {
        let is_off =
            |line: Segment| map.clip(line).is_none() && (line.from != line.to || !map.contains(line.from));
        self.walls.retain(|wall| wall.from != wall.to);
        self.other_walls.retain(|(wall, _)| wall.from != wall.to);
        let walls = self.walls.extract_if(.., |wall| is_off(*wall)).count()
            + self.other_walls.extract_if(.., |(wall, _)| is_off(*wall)).count();
        let doors = self.doors.extract_if(.., |door| is_off(door.segment())).count();
        let lights =
            self.lights.extract_if(.., |light| map.nearest(light.at).distance(light.at) > light.dim).count();
        let counts =
            [(walls, "wall"), (doors, "door"), (lights, "light")].into_iter().filter(|&(count, _)| count > 0);
        let counts: Vec<String> = counts
            .map(|(count, thing)| format!("{count} {thing}{}", if count == 1 { "" } else { "s" }))
            .collect();
        (!counts.is_empty()).then(|| format!("left out what lies off the picture: {}", counts.join(", ")))
    }

    /// Leaves out the notes, unlit lights and all that is hidden. Secret doors become walls, which are joined with those round
    /// them so that their ends give nothing away.
    pub fn make_player_safe(&mut self, map: Rect) {
        self.extras.retain(|extra| !extra.hidden && !matches!(extra.thing, Thing::Note { .. }));
        self.lights.retain(|light| !light.off);
        let secret: Vec<Door> = self.doors.extract_if(.., |door| door.kind == DoorKind::Secret).collect();
        let walls = self.all_walls().chain(secret.iter().map(|door| (door.segment(), door.shut)));
        let joined = join_walls(walls.map(|(wall, blocks)| (blocks, wall)).collect(), &map.into());
        (self.walls, self.other_walls) = Default::default();
        joined.iter().for_each(|kind| kind.lines.iter().for_each(|&wall| self.add_wall(wall, kind.blocks)));
    }
}
