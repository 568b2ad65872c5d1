//! Walls of the game's own.

use farscroll_world::{Blocks, Fixture, FixtureId, LocalId, Rect, Segment, Stops, Wall};
use glam::DVec2;
use serde_json::Value;

use super::Command;
use crate::act::{Act, check_room};
use crate::error::Result;
use crate::game::Record;
use crate::language::{Args, Word};
use crate::{limits, point_text};

pub(super) const COMMANDS: &[Command] = &[
    Command {
        usage: "wall add FROM TO... [--kind wall|window|terrain|one-way|curtain] [--movement on|off] \
                [--sight on|off|second] [--light on|off|second]",
        about: "Adds a wall through each point in turn. A window stops only movement, and a curtain all but \
                movement. Terrain stops movement, and sight and light that have passed other terrain. A one-way wall \
                stops only what comes from its right, going from FROM to TO. The other options say what it stops.",
        example: "wall add 10,0 10,4 --kind window",
        is_gms: true,
        run: add,
    },
    Command {
        usage: "wall remove X,Y",
        about: "Removes the nearest wall or door that the game added, within a square of X,Y.",
        example: "wall remove 10,2",
        is_gms: true,
        run: |act, args| {
            let at = args.word("X,Y").point()?;
            let near = act.scenery()?.walls_and_doors(Rect::about(at, 1.0))?;
            let (id, _) =
                nearest(near.into_iter().filter(|(id, _)| id.placement.is_none()), at).ok_or_else(|| {
                    args.word("X,Y").wrong(format!(
                        "the game has added no wall or door within a square of {}",
                        point_text(at)
                    ))
                })?;
            act.put(Record::Fixture((act.map()?, id), None)).map(|()| Value::Null)
        },
    },
];

/// The nearest within a square.
pub(super) fn nearest(
    fixtures: impl Iterator<Item = (FixtureId, Fixture)>,
    at: DVec2,
) -> Option<(FixtureId, Fixture)> {
    let close = fixtures.filter(|(_, fixture)| fixture.distance(at) <= 1.0);
    close.min_by(|a, b| a.1.distance(at).total_cmp(&b.1.distance(at)))
}

pub(super) fn segment(from: DVec2, to: &Word) -> Result<Segment> {
    match (Segment { from, to: to.point()? }) {
        segment if segment.length() > 0.0 && segment.length() <= limits::LENGTH => Ok(segment),
        _ => Err(to.expected(format!(
            "another point within {} squares of {}",
            limits::LENGTH,
            point_text(from)
        ))),
    }
}

pub(super) fn add_fixture(act: &mut Act, make: impl FnOnce(LocalId) -> Fixture) -> Result<()> {
    check_room("walls, doors and lights", act.game().fixtures.len() + 1, limits::FIXTURES)?;
    let (map, local) = (act.map()?, LocalId(act.new_id()?));
    act.put(Record::Fixture((map, FixtureId { placement: None, local }), Some(make(local))))
}

pub(super) fn blocks_of(kind: Option<&Word>) -> Blocks {
    match kind.map(|word| &*word.text) {
        Some("window") => Blocks::WINDOW,
        Some("terrain") => Blocks::TERRAIN,
        Some("one-way") => Blocks { one_way: true, ..Blocks::WALL },
        Some("curtain") => Blocks { movement: false, ..Blocks::WALL },
        _ => Blocks::WALL,
    }
}

/// From FROM through each TO.
pub(super) fn chain(args: &Args) -> Result<Vec<Segment>> {
    let mut from = args.word("FROM").point()?;
    args.all("TO").map(|to| segment(from, to).inspect(|line| from = line.to)).collect()
}

fn add(act: &mut Act, args: &Args) -> Result<Value> {
    let mut blocks = blocks_of(args.get("--kind"));
    let stops = |word: &Word| {
        Ok(if word.is("on") {
            Stops::Always
        } else if word.is("off") {
            Stops::Never
        } else {
            Stops::Second
        })
    };
    args.set("--movement", &mut blocks.movement, |word| Ok(word.is("on")))?;
    args.set("--sight", &mut blocks.sight, stops)?;
    args.set("--light", &mut blocks.light, stops)?;
    for Segment { from, to } in chain(args)? {
        add_fixture(act, |id| Fixture::Wall(Wall { id, from, to, copy: false, blocks }))?;
    }
    Ok(Value::Null)
}
