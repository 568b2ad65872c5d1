//! Writes Universal VTT.

use std::io::{self, Write};

use farscroll_world::{Blocks, DoorKind, DoorState, Stops, tidy};
use glam::DVec2;
use serde_json::{Value, json};

use super::{Sheet, hex};

fn point(point: DVec2) -> Value {
    let DVec2 { x, y } = tidy(point);
    json!({ "x": x, "y": y })
}

/// Turns what is written to it into base64.
struct Encoder<W> {
    out: W,
    spare: Vec<u8>,
}

impl<W: Write> Write for Encoder<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.spare.extend_from_slice(bytes);
        let whole = self.spare.len() / 3 * 3;
        self.out.write_all(base64_simd::STANDARD.encode_to_string(&self.spare[..whole]).as_bytes())?;
        self.spare.drain(..whole);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

impl Sheet {
    /// `picture` writes the picture's file.
    pub fn write_uvtt<E: From<io::Error>>(
        &mut self,
        mut out: impl Write,
        picture: impl FnOnce(&mut dyn Write) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut lines, mut portals, mut lights, mut scene): (Vec<Vec<DVec2>>, _, _, _) =
            (Vec::new(), Vec::new(), Vec::new(), self.scene.clone());
        // Some readers ignore an origin.
        scene.regrid(DVec2::ONE, -self.area.min);
        let portal = |from: DVec2, to: DVec2, closed: bool| {
            let (position, rotation) = (point(from.midpoint(to)), (to - from).to_angle());
            json!({ "position": position, "bounds": [point(from), point(to)], "rotation": rotation, "closed": closed, "freestanding": false })
        };
        for (wall, blocks) in scene.all_walls() {
            match blocks {
                Blocks::WALL => {}
                Blocks { movement: true, sight: Stops::Never, .. } => {
                    self.scene.lose("walls that can be seen through, written as windows");
                    portals.push(portal(wall.from, wall.to, false));
                    continue;
                }
                Blocks { sight: Stops::Never, .. } => {
                    self.scene.lose("walls that stop neither sight nor movement");
                    continue;
                }
                Blocks { one_way: true, .. } => self.scene.lose("one-way walls, written as plain ones"),
                Blocks { sight: Stops::Second, .. } => {
                    self.scene.lose("terrain walls, written as plain ones")
                }
                Blocks { movement: false, .. } => self.scene.lose("curtains, written as plain walls"),
                _ => self.scene.lose("walls that let light through, written as plain ones"),
            }
            match lines.last_mut().filter(|line| line.last() == Some(&wall.from)) {
                Some(line) => line.push(wall.to),
                None => lines.push(vec![wall.from, wall.to]),
            }
        }
        for door in &scene.doors {
            let losses = [
                (door.kind == DoorKind::Secret, "secret doors, written as plain ones"),
                (door.state == DoorState::Locked, "locked doors, written as unlocked"),
                (door.state == DoorState::Open, "open doors, written as shut"),
                (door.shut != Blocks::WALL, "doors that stop only some things, written as plain ones"),
            ];
            losses.into_iter().filter(|loss| loss.0).for_each(|loss| self.scene.lose(loss.1));
            portals.push(portal(door.from, door.to, door.kind != DoorKind::Window));
        }
        for light in &scene.lights {
            match light {
                _ if light.off => self.scene.lose("unlit lights"),
                _ if light.cone.is_some() => self.scene.lose("lights' cones"),
                _ if (light.bright * 2.0 - light.dim).abs() > 1e-3 => {
                    self.scene.lose("lights' bright radii, which become half of the dim")
                }
                _ => {}
            }
            let (color, range) = (format!("ff{}", hex(light.colour)), light.dim.max(light.bright));
            let entry = json!({ "position": point(light.at), "range": range, "intensity": light.intensity, "color": color, "shadows": light.shadows });
            lights.extend((!light.off).then_some(entry));
        }
        scene.extras.iter().for_each(|_| self.scene.lose("notes"));
        let document = json!({
            "_comment": self.comment(),
        "format": 0.3,
            "resolution": { "map_origin": point(DVec2::ZERO), "map_size": point(self.area.size()), "pixels_per_grid": self.px_per_square as u32 },
            "line_of_sight": lines.into_iter().map(|line| line.into_iter().map(point).collect::<Value>()).collect::<Value>(),
            "objects_line_of_sight": [],
            "portals": portals,
            "environment": { "baked_lighting": scene.lighting.baked, "ambient_light": format!("ff{}", hex(scene.lighting.ambient)) },
            "lights": lights,
        });
        let text = document.to_string();
        write!(out, "{},\"image\":\"", &text[..text.len() - 1])?;
        let mut encoder = Encoder { out, spare: Vec::new() };
        picture(&mut encoder)?;
        Ok(writeln!(encoder.out, "{}\"}}", base64_simd::STANDARD.encode_to_string(&encoder.spare))?)
    }
}
