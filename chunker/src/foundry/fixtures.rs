//! A scene's walls, doors and lights.

use farscroll_world::{Blocks, Cone, Door, DoorKind, DoorState, Light, Segment, Stops};
use glam::dvec2;
use serde_json::Value;

use super::canvas::Canvas;
use super::{flag, number, text};
use crate::Scene;

pub(super) fn colour(text: &str) -> Option<[u8; 3]> {
    let digits = text.trim_start_matches('#').get(..6)?;
    u32::from_str_radix(digits, 16).ok().map(|value| value.to_be_bytes()).map(|[_, r, g, b]| [r, g, b])
}

/// Version 9 changed the codes, and swapped the order of two.
fn stops(code: f64) -> Stops {
    match code as u32 {
        0 | 30 => Stops::Never,
        2 | 10 => Stops::Second,
        _ => Stops::Always,
    }
}

pub(super) fn wall(scene: &mut Scene, canvas: &Canvas, wall: &Value) {
    let [Some(x0), Some(y0), Some(x1), Some(y1)] =
        ["/c/0", "/c/1", "/c/2", "/c/3"].map(|place| number(wall, &[place]))
    else {
        return scene.lose("walls with no ends");
    };
    let code = |places: &[&str], usual: f64| number(wall, places).unwrap_or(usual);
    let codes = [code(&["/sight", "/sense"], 1.0), code(&["/light", "/sense", "/sight"], 1.0)];
    if codes.iter().any(|&code| code >= 30.0) {
        scene.lose("walls' limits of distance for sight or light");
    }
    let (side, [sight, light]) = (code(&["/dir"], 0.0), codes.map(stops));
    let blocks = Blocks { movement: code(&["/move"], 1.0) != 0.0, sight, light, one_way: side != 0.0 };
    // Side 1 stops what comes from its left.
    let [from, to] =
        if side == 1.0 { [dvec2(x1, y1), dvec2(x0, y0)] } else { [dvec2(x0, y0), dvec2(x1, y1)] }
            .map(|end| canvas.point(end));
    let state = match code(&["/ds"], 0.0) {
        1.0 => DoorState::Open,
        2.0 => DoorState::Locked,
        _ => DoorState::Closed,
    };
    match code(&["/door"], 0.0) {
        0.0 if flag(wall, &["/flags/farscroll/window"]) == Some(true) => {
            scene.doors.push(Door { kind: DoorKind::Window, ..Door::new(from, to) })
        }
        0.0 => scene.add_wall(Segment { from, to }, blocks),
        2.0 => scene.doors.push(Door { kind: DoorKind::Secret, state, shut: blocks, ..Door::new(from, to) }),
        _ => scene.doors.push(Door { state, shut: blocks, ..Door::new(from, to) }),
    }
}

pub(super) fn light(scene: &mut Scene, canvas: &Canvas, light: &Value) {
    let Some(at) = number(light, &["/x"]).zip(number(light, &["/y"])) else {
        return scene.lose("lights with no place");
    };
    let [bright, dim] = [["/config/bright", "/bright"], ["/config/dim", "/dim"]]
        .map(|places| canvas.length(number(light, &places).unwrap_or(0.0)));
    let is_darkness = bright.min(dim) < 0.0
        || flag(light, &["/config/negative"]) == Some(true)
        || number(light, &["/config/luminosity"]).is_some_and(|level| level < 0.0);
    if is_darkness {
        scene.lose("sources of darkness, which are kept as unlit lights");
    }
    if text(light, &["/config/animation/type", "/lightAnimation/type"]).is_some() {
        scene.lose("lights' animations");
    }
    // Foundry lays the colour over white light, by default at half strength.
    let share = (2.0 * number(light, &["/config/alpha", "/tintAlpha"]).unwrap_or(0.5)).clamp(0.0, 1.0);
    let tint = text(light, &["/config/color", "/tintColor"]).and_then(colour).unwrap_or([u8::MAX; 3]);
    let width = number(light, &["/config/angle", "/angle"]).filter(|&angle| angle > 0.0 && angle < 360.0);
    scene.lights.push(Light {
        colour: tint.map(|level| (255.0 + (f64::from(level) - 255.0) * share).round() as u8),
        intensity: number(light, &["/flags/farscroll/intensity"]).unwrap_or(1.0),
        shadows: flag(light, &["/walls"]).unwrap_or(light["t"] != "u"),
        // Unturned, it points down.
        cone: width.map(|width| Cone {
            facing: (number(light, &["/rotation"]).unwrap_or(0.0) + 90.0).rem_euclid(360.0),
            width,
        }),
        off: is_darkness || flag(light, &["/hidden"]) == Some(true),
        ..Light::new(canvas.point(at.into()), bright.abs(), dim.abs().max(bright.abs()))
    });
}
