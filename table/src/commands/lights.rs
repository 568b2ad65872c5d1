//! Fixed lights.

use farscroll_world::{Cone, Fixture, FixtureId, Light, Rect, limits::RANGE};
use serde_json::Value;

use super::{Command, walls};
use crate::act::Act;
use crate::error::Result;
use crate::game::Record;
use crate::language::{Args, Word};
use crate::{Board, Torch, point_text};

pub(super) const COMMANDS: &[Command] = &[
    Command {
        usage: "light add X,Y [--radii BRIGHT,DIM] [--colour COLOUR] [--cone DEGREES] [--facing DEGREES]",
        about: "Adds a light. By default it is a flame with 4 squares of bright light and 8 of dim. --cone narrows it \
                to a beam, and --facing turns that clockwise from the right.",
        example: "light add 8,3 --radii 20ft,40ft --colour orange",
        is_gms: true,
        run: |act, args| {
            let light = read(
                act,
                args,
                Light::new(args.word("X,Y").point()?, Torch::PLAIN.bright, Torch::PLAIN.dim),
            )?;
            walls::add_fixture(act, |id| Fixture::Light(Light { id, ..light })).map(|()| Value::Null)
        },
    },
    Command {
        usage: "light set X,Y [--on] [--off] [--radii BRIGHT,DIM] [--colour COLOUR] [--cone DEGREES] [--facing DEGREES]",
        about: "Changes the nearest light within a square of X,Y, whether the pack's or the game's.",
        example: "light set 8,3 --off",
        is_gms: true,
        run: |act, args| {
            let (id, old) = nearest(act, args.word("X,Y"))?;
            match read(act, args, old.clone())? {
                new if new == old => {}
                new => act.put(Record::Fixture((act.map()?, id), Some(Fixture::Light(new))))?,
            }
            Ok(Value::Null)
        },
    },
    Command {
        usage: "light remove X,Y",
        about: "Removes the nearest light that the game added.",
        example: "light remove 8,3",
        is_gms: true,
        run: |act, args| match nearest(act, args.word("X,Y"))? {
            (id, _) if id.placement.is_none() => {
                act.put(Record::Fixture((act.map()?, id), None)).map(|()| Value::Null)
            }
            (_, light) => Err(args.word("X,Y").wrong(format!(
                "that light is the pack's; `light set {} --off` puts it out",
                point_text(light.at)
            ))),
        },
    },
];

/// The bright and the dim radius.
pub(super) fn radii(word: &Word, board: &Board) -> Result<(f64, f64)> {
    let (bright, dim) =
        word.text.split_once(',').ok_or_else(|| word.expected("a bright and a dim radius, such as 4,8"))?;
    let read = |text: &str| Word { text: text.to_owned(), ..word.clone() }.length(board, 0.0..=RANGE);
    match (read(bright)?, read(dim)?) {
        (bright, dim) if dim < bright => {
            Err(word.wrong("the dim radius is where the light ends, so it cannot be less than the bright"))
        }
        radii => Ok(radii),
    }
}

fn nearest(act: &mut Act, word: &Word) -> Result<(FixtureId, Light)> {
    let at = word.point()?;
    let near = act
        .scenery()?
        .lights(Rect::about(at, 1.0))?
        .into_iter()
        .map(|(id, light)| (id, Fixture::Light(light)));
    match walls::nearest(near, at) {
        Some((id, Fixture::Light(light))) => Ok((id, light)),
        _ => Err(word.wrong(format!("there is no light within a square of {}", point_text(at)))),
    }
}

pub(super) fn read(act: &Act, args: &Args, mut light: Light) -> Result<Light> {
    let (mut reach, mut cone) =
        ((light.bright, light.dim), light.cone.unwrap_or(Cone { facing: 0.0, width: 360.0 }));
    args.set("--radii", &mut reach, |word| radii(word, act.board()?))?;
    args.set("--colour", &mut light.colour, Word::colour)?;
    args.set("--cone", &mut cone.width, |word| word.number(1.0..=360.0))?;
    args.set("--facing", &mut cone.facing, Word::angle)?;
    let off = args.switch("--off", "--on")?.unwrap_or(light.off);
    Ok(Light { bright: reach.0, dim: reach.1, cone: (cone.width < 360.0).then_some(cone), off, ..light })
}
