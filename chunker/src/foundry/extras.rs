//! A scene's foreground, tiles, tokens, notes, sounds and drawings.

use farscroll_world::{ArtId, Extra, Rect, Thing};
use glam::{DVec2, dvec2};
use serde_json::Value;

use super::canvas::{Canvas, Floor};
use super::{fixtures, flag, list, number, text};
use crate::scene::Cutout;
use crate::{Cause, Scene};

/// The first of each pair of places is for x, and the second for y.
fn pair(thing: &Value, places: [&[&str]; 2], usual: f64) -> DVec2 {
    places.map(|places| number(thing, places).unwrap_or(usual)).into()
}

fn place(thing: &Value) -> DVec2 {
    pair(thing, [&["/x"], &["/y"]], 0.0)
}

fn is_hidden(thing: &Value) -> bool {
    flag(thing, &["/hidden"]) == Some(true)
}

fn turn(thing: &Value) -> f64 {
    number(thing, &["/rotation"]).unwrap_or(0.0)
}

/// Its number among the scene's cutouts, if its file is there.
fn cutout(
    scene: &mut Scene,
    floor: &Floor,
    name: Option<&str>,
    thing: &Value,
) -> Result<Option<ArtId>, Cause> {
    let Some(path) = name.map(|name| floor.scene.picture(name)).transpose()?.flatten() else {
        return Ok(None);
    };
    let scale = pair(thing, [&["/texture/scaleX", "/width"], &["/texture/scaleY", "/height"]], 1.0);
    let opacity = (number(thing, &["/alpha"]).unwrap_or(1.0).clamp(0.0, 1.0) * 255.0) as u8;
    let cutout = Cutout { path, is_flipped: scale.cmplt(DVec2::ZERO).into(), opacity };
    let number = scene.cutouts.iter().position(|known| *known == cutout).unwrap_or(scene.cutouts.len());
    scene.cutouts.extend((number == scene.cutouts.len()).then_some(cutout));
    Ok(Some(ArtId(number as u32)))
}

pub(super) fn read(scene: &mut Scene, floor: &Floor, canvas: &Canvas) -> Result<(), Cause> {
    tiles(scene, floor, canvas)?;
    for token in floor.things("tokens") {
        let size = pair(token, [&["/width"], &["/height"]], 1.0);
        let art = cutout(scene, floor, text(token, &["/texture/src", "/img"]), token)?;
        if art.is_none() {
            scene.lose("tokens' pictures that were not found");
        }
        if text(token, &["/actorId"]).is_some() {
            scene.lose("tokens' character sheets");
        }
        let reach = |places: &[&str]| canvas.length(number(token, places).unwrap_or(0.0).max(0.0));
        let [bright, dim] = [reach(&["/light/bright", "/brightLight"]), reach(&["/light/dim", "/dimLight"])];
        let thing = Thing::Token {
            name: text(token, &["/name"]).unwrap_or("Token").to_owned(),
            size: size.max_element(),
            art,
            darkvision: reach(&["/sight/range", "/dimSight"]).max(reach(&["/brightSight"])),
            light: (bright.max(dim) > 0.0).then_some([bright, dim.max(bright)]),
        };
        scene.extras.push(Extra {
            at: canvas.point(place(token)) + size / 2.0,
            hidden: is_hidden(token),
            thing,
        });
    }
    for note in floor.things("notes") {
        let entry = text(note, &["/entryId"]).inspect(|_| scene.lose("journal entries behind notes"));
        let words =
            text(note, &["/text"]).or(entry.and_then(|id| floor.scene.journal.get(id)).map(String::as_str));
        let thing = Thing::Note { text: words.unwrap_or("Note").to_owned() };
        scene.extras.push(Extra {
            at: canvas.point(place(note)),
            hidden: flag(note, &["/global"]) != Some(true),
            thing,
        });
    }
    for sound in floor.things("sounds") {
        let path = percent_encoding::percent_decode_str(text(sound, &["/path"]).unwrap_or("Sound"))
            .decode_utf8_lossy();
        let name = path.rsplit('/').next().unwrap_or_default().to_owned();
        let thing =
            Thing::Sound { name, radius: canvas.length(number(sound, &["/radius"]).unwrap_or(0.0).abs()) };
        scene.extras.push(Extra { at: canvas.point(place(sound)), hidden: true, thing });
        scene.lose("sounds' audio, of which only the places and names are kept");
    }
    floor.things("drawings").for_each(|thing| drawing(scene, canvas, thing));
    Ok(())
}

fn tiles(scene: &mut Scene, floor: &Floor, canvas: &Canvas) -> Result<(), Cause> {
    let heads =
        number(&floor.scene.document, &["/foregroundElevation"]).unwrap_or(4.0 * canvas.scale.distance);
    let rank = |tile: &Value| {
        let height = number(tile, &["/elevation"]).unwrap_or(0.0);
        // Levels have heights of their own, so there only what can fade is taken to be overhead.
        let fades = number(tile, &["/occlusion/mode"]).is_some_and(|mode| mode > 0.0)
            || !list(&tile["occlusion"], "modes").is_empty();
        let is_overhead = flag(tile, &["/overhead"]).unwrap_or(if floor.has_levels() {
            fades
        } else {
            height >= heads || height > 0.0 && fades
        });
        (is_overhead, height, number(tile, &["/sort", "/z"]).unwrap_or(0.0))
    };
    let mut tiles: Vec<&Value> = floor.things("tiles").collect();
    tiles.sort_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(std::cmp::Ordering::Equal));
    for (order, tile) in (0..).zip(&tiles) {
        let Some(art) = cutout(scene, floor, text(tile, &["/texture/src", "/img"]), tile)? else {
            scene.lose("tiles whose pictures were not found");
            continue;
        };
        let size = pair(tile, [&["/width"], &["/height"]], canvas.grid).abs();
        let middle = match floor.has_levels() {
            true => DVec2::from_angle(turn(tile).to_radians())
                .rotate((0.5 - pair(tile, [&["/texture/anchorX"], &["/texture/anchorY"]], 0.5)) * size),
            false => size / 2.0,
        };
        let scale = pair(tile, [&["/texture/scaleX", "/scale"], &["/texture/scaleY", "/scale"]], 1.0).abs();
        let thing = Thing::Prop {
            art,
            size: size * scale / canvas.grid,
            turn: turn(tile),
            order,
            overhead: rank(tile).0,
        };
        scene.extras.push(Extra { at: canvas.point(place(tile) + middle), hidden: is_hidden(tile), thing });
    }
    match cutout(scene, floor, floor.foreground(), &Value::Null)? {
        Some(art) => {
            let size = canvas.size / canvas.grid;
            let thing = Thing::Prop { art, size, turn: 0.0, order: tiles.len() as u32, overhead: true };
            scene.extras.push(Extra { at: size / 2.0, hidden: false, thing });
        }
        None if floor.foreground().is_some() => scene.lose("foregrounds whose pictures were not found"),
        None => {}
    }
    Ok(())
}

fn drawing(scene: &mut Scene, canvas: &Canvas, drawing: &Value) {
    const ELLIPSE_CORNERS: u8 = 48;
    let shape = drawing.get("shape").unwrap_or(drawing);
    let (size, kind) =
        (pair(shape, [&["/width"], &["/height"]], 0.0), text(shape, &["/type"]).unwrap_or("r"));
    let numbers = list(shape, "points")
        .iter()
        .flat_map(|point| point.as_array().map_or(std::slice::from_ref(point), Vec::as_slice));
    let numbers: Vec<f64> = numbers.filter_map(|value| number(value, &[""])).collect();
    let round = |corner: u8| {
        DVec2::from_angle(f64::from(corner) / f64::from(ELLIPSE_CORNERS) * std::f64::consts::TAU)
    };
    let points: Vec<DVec2> = match kind {
        "p" | "f" => numbers.as_chunks().0.iter().map(|&[x, y]| dvec2(x, y)).collect(),
        "e" | "c" => (0..=ELLIPSE_CORNERS).map(|corner| (round(corner) + 1.0) * size / 2.0).collect(),
        "t" => Vec::new(),
        _ => [0, 1, 2, 3, 0].map(|corner| Rect::between(DVec2::ZERO, size).corners()[corner]).to_vec(),
    };
    let (at, hidden, turn) = (
        canvas.point(place(drawing) + size / 2.0),
        is_hidden(drawing),
        DVec2::from_angle(turn(drawing).to_radians()),
    );
    let width = number(drawing, &["/strokeWidth"]).unwrap_or(8.0)
        * f64::from(number(drawing, &["/strokeAlpha"]) != Some(0.0));
    let is_filled = number(drawing, &["/fillType"]).is_some_and(|kind| kind > 0.0);
    if is_filled {
        scene.lose("drawings' fills");
    }
    if points.len() > 1 && (width > 0.0 || is_filled) {
        let points = points.iter().map(|&point| turn.rotate(point - size / 2.0) / canvas.grid).collect();
        let colour = text(drawing, if width > 0.0 { &["/strokeColor"] } else { &["/fillColor"] })
            .and_then(fixtures::colour);
        let thing = Thing::Drawing {
            points,
            width: width.max(2.0) / canvas.grid,
            colour: colour.unwrap_or([u8::MAX; 3]),
        };
        scene.extras.push(Extra { at, hidden, thing });
    }
    scene.extras.extend(text(drawing, &["/text"]).map(|text| Extra {
        at,
        hidden,
        thing: Thing::Note { text: text.to_owned() },
    }));
}
