//! Templates, drawings, notes, props, sounds and difficult terrain.

use std::path::Path;

use farscroll_world::{Mask, tidy};
use glam::DVec2;
use serde_json::{Value, json};

use super::{Command, walls};
use crate::act::{Act, check_room};
use crate::error::Result;
use crate::game::{Record, Setting};
use crate::language::{Args, Word};
use crate::turns::Deed;
use crate::{Audience, Knowledge, Overlay, OverlayId, Person, Shape, colour_text, limits, pictures};

/// Each person's overlays are numbered in a range this long, so that no number tells of anyone else's.
const RANGE: u32 = 100_000;
const SIZES: std::ops::RangeInclusive<f64> = 0.01..=limits::LENGTH;

pub(super) const COMMANDS: &[Command] = &[
    Command {
        usage: "template circle X,Y LENGTH [--colour COLOUR] [--hidden]",
        about: "Lays down a circle of some radius. Like every overlay it gets a number, which the reply gives.",
        example: "template circle 10,10 20ft",
        is_gms: false,
        run: |act, args| {
            let radius = args.word("LENGTH").length(act.board()?, SIZES)?;
            add(act, args, args.word("X,Y").point()?, Shape::Circle { radius })
        },
    },
    Command {
        usage: "template cone FROM TO [--colour COLOUR] [--hidden]",
        about: "Lays down a cone that ends as wide as it is long.",
        example: "template cone 4,4 7,4",
        is_gms: false,
        run: |act, args| {
            let (at, to) = aim(args)?;
            add(act, args, at, Shape::Cone { to })
        },
    },
    Command {
        usage: "template line FROM TO [--width LENGTH] [--colour COLOUR] [--hidden]",
        about: "Lays down a line, by default one square wide.",
        example: "template line 4,4.5 16,4.5",
        is_gms: false,
        run: |act, args| {
            let (at, to) = aim(args)?;
            add(act, args, at, Shape::Line { to, width: 1.0 })
        },
    },
    Command {
        usage: "draw FROM TO... [--width LENGTH] [--colour COLOUR] [--hidden]",
        about: "Draws a stroke through each point.",
        example: "draw 1,1 2,3 4,2 --colour red",
        is_gms: false,
        run: |act, args| {
            let at = args.word("FROM").point()?;
            let from_start = |word: &Word| match word.point()? == at {
                true => Ok(DVec2::ZERO),
                false => Ok(tidy(walls::segment(at, word)?.to - at)),
            };
            let points =
                [Ok(DVec2::ZERO)].into_iter().chain(args.all("TO").map(from_start)).collect::<Result<_>>()?;
            add(act, args, at, Shape::Drawing { points, width: Shape::PEN })
        },
    },
    Command {
        usage: "note add X,Y TEXT... [--colour COLOUR] [--shown]",
        about: "Pins a note. The GM's are hidden unless --shown is given.",
        example: "note add 12,3 \"The lever is a trap.\"",
        is_gms: false,
        run: |act, args| {
            let text = args.all("TEXT").map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
            let text = note_text(&Word { text, ..args.word("TEXT").clone() })?;
            add(act, args, args.word("X,Y").point()?, Shape::Note { text })
        },
    },
    Command {
        usage: "prop add X,Y FILE [--width LENGTH] [--turn DEGREES] [--hidden]",
        about: "Lays a picture on the ground, with its middle at X,Y. By default it is one square wide.",
        example: "prop add 6,6 chest.png --width 1.5",
        is_gms: true,
        run: |act, args| {
            let at = args.word("X,Y").point()?;
            let (picture, pixels) =
                pictures::import(&act.table.store, Path::new(&args.word("FILE").text), false)?;
            add(
                act,
                args,
                at,
                Shape::Prop {
                    picture,
                    size: pixels.as_dvec2() / f64::from(pixels.x),
                    turn: 0.0,
                    order: None,
                    overhead: false,
                },
            )
        },
    },
    Command {
        usage: "sound add X,Y NAME [--width LENGTH]",
        about: "Marks where a sound is heard, for the GM alone. It is kept and shown, but not played.",
        example: "sound add 20,8 waterfall.ogg --width 12",
        is_gms: true,
        run: |act, args| {
            let name = note_text(args.word("NAME"))?;
            add(act, args, args.word("X,Y").point()?, Shape::Sound { name, radius: 3.0 })
        },
    },
    Command {
        usage: "terrain add FROM TO [--cost NUMBER] [--colour COLOUR] [--hidden]",
        about: "Paints the squares between two corners as difficult. On a path each counts --cost times, by default \
                twice. The latest paint decides, so a cost of 1 makes ground easy again. It counts only while shown.",
        example: "terrain add 4,4 8,6",
        is_gms: true,
        run: |act, args| {
            let area = walls::segment(args.word("FROM").point()?, args.word("TO"))?.bounds();
            let (at, size) = (area.min.floor(), (area.max.ceil() - area.min.floor()).max(DVec2::ONE));
            add(act, args, at, Shape::Terrain { size, cost: Shape::DIFFICULT })
        },
    },
    Command {
        usage: "overlay set NUMBER [--at X,Y] [--text TEXT] [--width LENGTH] [--turn DEGREES] [--cost NUMBER] \
                [--colour COLOUR] [--hidden] [--shown]",
        about: "Moves or changes an overlay. A player may change only their own.",
        example: "overlay set 1 --at 12,10",
        is_gms: false,
        run: |act, args| {
            let (id, mut overlay) = own(act, args.word("NUMBER"))?;
            args.set("--at", &mut overlay.at, Word::point)?;
            read(act, args, &mut overlay)?;
            act.put(Record::Overlay(id, Some(overlay))).map(|()| Value::Null)
        },
    },
    Command {
        usage: "overlay remove NUMBER...",
        about: "Removes overlays.",
        example: "overlay remove 1",
        is_gms: false,
        run: |act, args| {
            let overlays = args.all("NUMBER").map(|word| own(act, word)).collect::<Result<Vec<_>>>()?;
            overlays
                .into_iter()
                .try_for_each(|(id, _)| act.put(Record::Overlay(id, None)))
                .map(|()| Value::Null)
        },
    },
    Command {
        usage: "overlay list",
        about: "Lists the overlays that you know of on your map, with the number of each that you may change.",
        example: "overlay list",
        is_gms: false,
        run: list,
    },
];

fn aim(args: &Args) -> Result<(DVec2, DVec2)> {
    let line = walls::segment(args.word("FROM").point()?, args.word("TO"))?;
    Ok((line.from, tidy(line.to - line.from)))
}

pub(super) fn note_text(word: &Word) -> Result<String> {
    match word.text.trim() {
        text if (1..=limits::NOTE_LETTERS).contains(&text.chars().count()) => Ok(text.to_owned()),
        _ => Err(word.expected(format!("1 to {} letters", limits::NOTE_LETTERS))),
    }
}

fn own(act: &Act, word: &Word) -> Result<(OverlayId, Overlay)> {
    let id = OverlayId(word.whole(1..=i32::MAX)? as u32);
    let overlay = act.game().overlays.get(&id).filter(|overlay| overlay.obeys(act.who));
    let whose = if act.is_gm() { "there is no" } else { "you have no" };
    Ok((
        id,
        overlay
            .ok_or_else(|| {
                word.wrong(format!("{whose} overlay {}; `overlay list` gives their numbers", id.0))
            })?
            .clone(),
    ))
}

fn read(act: &Act, args: &Args, overlay: &mut Overlay) -> Result<()> {
    if let Some(word) = args.get("--hidden").filter(|_| !act.is_gm()) {
        return Err(word.wrong("only the GM may use --hidden"));
    }
    if matches!(overlay.shape, Shape::Note { .. }) {
        act.check_lock(Deed::Chat)?;
    }
    overlay.hidden = args.switch("--hidden", "--shown")?.unwrap_or(overlay.hidden);
    args.set("--colour", &mut overlay.colour, Word::colour)?;
    for (option, word) in args.options() {
        let length = || word.length(&act.game().maps[&overlay.map], SIZES);
        match (option, &mut overlay.shape) {
            ("--text", Shape::Note { text } | Shape::Sound { name: text, .. }) => *text = note_text(word)?,
            ("--width", Shape::Line { width, .. } | Shape::Drawing { width, .. }) => *width = length()?,
            ("--width", Shape::Circle { radius } | Shape::Sound { radius, .. }) => *radius = length()? / 2.0,
            ("--width", Shape::Prop { size, .. }) => *size *= length()? / size.x,
            ("--turn", Shape::Prop { turn, .. }) => *turn = word.angle()?,
            ("--turn", Shape::Cone { to } | Shape::Line { to, .. }) => {
                *to = tidy(DVec2::from_angle(word.angle()?.to_radians()) * to.length());
            }
            ("--cost", Shape::Terrain { cost, .. }) => *cost = word.number(0.1..=100.0)?,
            ("--text" | "--width" | "--turn" | "--cost", _) => {
                return Err(word.wrong(format!("{option} does not apply to this kind of overlay")));
            }
            _ => {}
        }
    }
    Ok(())
}

fn add(act: &mut Act, args: &Args, at: DVec2, shape: Shape) -> Result<Value> {
    let (game, author) = (act.game(), act.who);
    check_room("overlays", game.overlays.len() + 1, limits::OVERLAYS)?;
    if !act.is_gm() {
        let theirs =
            game.overlays.values().filter(|overlay| overlay.author == author).map(|overlay| &overlay.shape);
        check_room("overlays of yours", theirs.clone().count() + 1, limits::OVERLAYS_PER_PLAYER)?;
        let points = |shape: &Shape| if let Shape::Drawing { points, .. } = shape { points.len() } else { 0 };
        check_room(
            "points in your drawings",
            theirs.chain([&shape]).map(points).sum(),
            limits::POINTS_PER_PLAYER,
        )?;
    }
    let hidden = act.is_gm() && matches!(shape, Shape::Note { .. } | Shape::Sound { .. });
    let mut overlay = Overlay { map: act.map()?, author, at, colour: game.colour_of(author), hidden, shape };
    read(act, args, &mut overlay)?;
    let number = next_number(act)?;
    act.put(Record::Overlay(OverlayId(number), Some(overlay))).map(|()| json!({ "number": number }))
}

fn last_number(who: Person, number: Option<u32>) -> Record {
    match who {
        Person::Gm => Record::Setting(Setting::LastOverlay, number),
        Person::Player(id) => Record::OverlayNumber(id, number),
    }
}

/// Gives someone a range of numbers, and returns the one before its first.
pub(super) fn start_range(act: &mut Act, who: Person) -> Result<u32> {
    let game = act.game();
    let range = game.setting(Setting::LastOverlayRange).max(game.setting(Setting::LastOverlay) / RANGE) + 1;
    check_room("ranges of overlay numbers", range as usize, (i32::MAX as u32 / RANGE - 1) as usize)?;
    act.put_quietly(Record::Setting(Setting::LastOverlayRange, Some(range)))?;
    act.put_quietly(last_number(who, Some(range * RANGE))).map(|()| range * RANGE)
}

pub(super) fn next_number(act: &mut Act) -> Result<u32> {
    let last = match act.who {
        Person::Gm => Some(act.game().setting(Setting::LastOverlay)),
        Person::Player(id) => act.game().overlay_numbers.get(&id).copied(),
    };
    let last = last.filter(|last| last % RANGE != RANGE - 1).map_or_else(|| start_range(act, act.who), Ok)?;
    act.put_quietly(last_number(act.who, Some(last + 1))).map(|()| last + 1)
}

fn list(act: &mut Act, _: &Args) -> Result<Value> {
    let (map, audience) = (act.map()?, Audience::from(act.who));
    let explored = if act.is_gm() {
        Mask::default()
    } else {
        act.table.explored(map, audience, crate::fog::everywhere())?
    };
    let entry = |(id, overlay): (OverlayId, &Overlay)| {
        let id = overlay.obeys(act.who).then_some(id);
        let is_partly_hidden =
            matches!(overlay.shape, Shape::Drawing { .. } | Shape::Prop { .. } | Shape::Terrain { .. })
                && id.is_none();
        let mut entry = json!(overlay.shape);
        if is_partly_hidden {
            // Fog may cover any part of it.
            return json!({ "number": id, "kind": entry["kind"] });
        }
        (entry["number"], entry["at"]) = (json!(id), json!(overlay.at));
        (entry["colour"], entry["hidden"]) = (colour_text(overlay.colour).into(), overlay.hidden.into());
        entry
    };
    Ok(audience.overlays(act.game(), map, &explored).map(entry).collect())
}
