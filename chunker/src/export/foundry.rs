//! Writes a scene as Foundry 12 exports one. Later versions bring it up to date on import.

use farscroll_world::{Blocks, DoorKind, DoorState, Segment, Stops, Thing, is_dark};
use glam::DVec2;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Sheet, hex};

const UNSAFE_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

fn code(stops: Stops) -> u8 {
    match stops {
        Stops::Never => 0,
        Stops::Second => 10,
        Stops::Always => 20,
    }
}

impl Sheet {
    /// `art` is the name of the picture's file.
    pub fn foundry(&self, art: &str) -> Value {
        let (scene, distance) = (&self.scene, self.scale.distance);
        let pixel = |point: DVec2| ((point - self.area.min) * self.px_per_square * 1e4).round() / 1e4;
        let wall = |Segment { from, to }: Segment, blocks: Blocks| {
            let (movement, [from, to]) = (if blocks.movement { 20 } else { 0 }, [from, to].map(pixel));
            json!({
                "c": [from.x, from.y, to.x, to.y], "move": movement, "sight": code(blocks.sight), "light": code(blocks.light),
                "sound": code(blocks.sight), "dir": if blocks.one_way { 2 } else { 0 }, "door": 0, "ds": 0,
            })
        };
        let doors = scene.doors.iter().map(|door| {
            let mut entry =
                wall(door.segment(), if door.kind == DoorKind::Window { Blocks::WINDOW } else { door.shut });
            match door.kind {
                DoorKind::Window => entry["flags"] = json!({ "farscroll": { "window": true } }),
                kind => entry["door"] = (1 + u8::from(kind == DoorKind::Secret)).into(),
            }
            entry["ds"] = [DoorState::Closed, DoorState::Open, DoorState::Locked]
                .iter()
                .position(|&state| state == door.state)
                .into();
            entry
        });
        let lights = scene.lights.iter().map(|light| {
            let (rotation, angle) = light.cone.map_or((0.0, 360.0), |cone| ((cone.facing - 90.0).rem_euclid(360.0), cone.width));
            json!({
                "x": pixel(light.at).x, "y": pixel(light.at).y, "rotation": rotation, "walls": light.shadows, "hidden": light.off,
                "config": {
                    "bright": light.bright * distance, "dim": light.dim * distance, "angle": angle,
                    "color": (light.colour != [u8::MAX; 3]).then(|| format!("#{}", hex(light.colour))), "alpha": 0.5,
                },
                "flags": { "farscroll": { "intensity": light.intensity } },
            })
        });
        let notes = scene.extras.iter().filter_map(|extra| match &extra.thing {
            Thing::Note { text } => Some(json!({ "x": pixel(extra.at).x, "y": pixel(extra.at).y, "text": text, "global": !extra.hidden })),
            _ => None,
        });
        let (ambient, size) = (scene.lighting.ambient, self.pixels());
        let darkness = if scene.lighting.baked {
            0.0
        } else {
            1.0 - f64::from(ambient.into_iter().max().unwrap_or(0)) / 255.0
        };
        json!({
            "_comment": self.comment(),
        "name": self.title,
            "width": size.x,
            "height": size.y,
            "padding": 0,
            "background": { "src": utf8_percent_encode(art, UNSAFE_IN_PATH).to_string(), "offsetX": 0, "offsetY": 0 },
            "grid": { "type": u8::from(!self.is_gridless), "size": self.px_per_square as u32, "distance": distance, "units": self.scale.units },
            "tokenVision": true,
            "environment": { "darknessLevel": darkness, "globalLight": { "enabled": !is_dark(ambient) } },
            "walls": scene.all_walls().map(|(line, blocks)| wall(line, blocks)).chain(doors).collect::<Value>(),
            "lights": lights.collect::<Value>(),
            "notes": notes.collect::<Value>(),
            "flags": { "farscroll": { "lighting": scene.lighting } },
            "_stats": { "coreVersion": "12.331" },
        })
    }
}
