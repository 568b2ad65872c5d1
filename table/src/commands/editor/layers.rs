//! Whole layers.

use farscroll_world::limits::CANVAS_REACH;
use farscroll_world::{Content, Group, GroupLayer, Kind, Orientation, merge};
use serde_json::Value;

use super::names;
use super::objects::{self, summary};
use super::work::{Contents, Work};
use super::{Command, command};
use crate::act::Act;
use crate::error::{Result, refuse};
use crate::language::{ARROW, Args, Word};

pub(in crate::commands) const COMMANDS: &[Command] = &[
    command(
        "layer new [--terrain KIND] => LAYER",
        "Adds an empty layer on top of a group's others. --terrain is what its squares have until they are painted.",
        "layer new => $cave.water",
        |act, args| {
            let (mut work, mut blank) =
                (Work::on_result(act, args.word(ARROW))?, GroupLayer::new(0, String::new()));
            args.set("--terrain", &mut blank.terrain, |word| names::terrain(act, word))?;
            work.become_like(&blank);
            work.save(act, Some(Content::default()))
        },
    ),
    command(
        "layer copy LAYER => LAYER",
        "Copies a layer, within its group or to another.",
        "layer copy $cave.ground => $cave.spare",
        |act, args| {
            Work::on(act, args.word("LAYER"))?;
            Work::on_result(act, args.word(ARROW))?;
            objects::copy(act, args.word("LAYER"), args.word(ARROW))
        },
    ),
    command(
        "layer move LAYER X,Y",
        "Moves a layer by so many whole squares.",
        "layer move $cave.pool 3,-2",
        |act, args| {
            let (mut work, word) = (Work::on(act, args.word("LAYER"))?, args.word("X,Y"));
            let at = work.layer().at + word.square()?;
            if word.point()?.fract() != glam::DVec2::ZERO || at.abs().max_element() > 4 * CANVAS_REACH {
                return Err(word.expected("whole squares, which leave it near the origin"));
            }
            work.layer_mut().at = at;
            work.save(act, None)
        },
    ),
    command(
        "layer turn LAYER [90|180|270]",
        "Turns a layer clockwise, by default a quarter. The top-left corner of its border stays where it is; one with \
         a default terrain turns about the middle of the canvas. Walls, one-way sides, lights and exits turn with it.",
        "layer turn $cave.pool",
        |act, args| {
            let degrees = args.get("90|180|270").map_or(Ok(90), |word| word.whole(90..=270))?;
            reorient(act, args, true, |way| (0..degrees / 90).fold(way, |way, _| way.turned()))
        },
    ),
    command(
        "layer flip LAYER [left-right|top-bottom]",
        "Mirrors a layer within its border, by default left to right.",
        "layer flip $cave.pool top-bottom",
        |act, args| match args.get("left-right|top-bottom").is_some_and(|word| word.is("top-bottom")) {
            true => reorient(act, args, false, |way| way.mirrored().turned().turned()),
            false => reorient(act, args, false, Orientation::mirrored),
        },
    ),
    command(
        "layer order LAYER PLACE",
        "Puts a layer at a place in its group's stack, where 1 is the bottom.",
        "layer order $cave.pool 1",
        |act, args| {
            let mut work = Work::on(act, args.word("LAYER"))?;
            let place = args.word("PLACE").whole(1..=work.group.layers.len() as i32)? as usize - 1;
            let layer = work.group.layers.remove(work.place);
            work.group.layers.insert(place, layer);
            Work { place, ..work }.save(act, None)
        },
    ),
    command(
        "layer set LAYER [--name NAME] [--hide] [--show] [--opacity PERCENT] [--terrain KIND|none]",
        "Renames a layer, or changes its settings. A hidden layer is left out of the picture, of sight and of what \
         players are sent. Opacity changes only the picture.",
        "layer set $cave.pool --name lake --opacity 50",
        set,
    ),
    command(
        "layer merge LAYER",
        "Merges a layer into the one beneath it.",
        "layer merge $cave.pool",
        |act, args| {
            let mut work = Work::on(act, args.word("LAYER"))?;
            let Some(below) = work.place.checked_sub(1) else {
                refuse!("there is no layer beneath that one")
            };
            let both = [below, work.place].map(|place| work.group.layers[place].id);
            let mut contents = both.map(|layer| (layer, act.game().content(work.id, layer))).into();
            merge_some(&mut work.group, &mut contents, &both)?;
            work.save_all(act, contents).map(|id| summary(act.game(), id, Some(both[0])))
        },
    ),
    command(
        "layer remove LAYER",
        "Deletes a layer, and all that is on it.",
        "layer remove $cave.pool",
        |act, args| remove(act, args.word("LAYER")),
    ),
];

pub(super) fn remove(act: &mut Act, word: &Word) -> Result<Value> {
    let mut work = Work::on(act, word)?;
    if work.group.layers.len() == 1 {
        refuse!("a group needs one layer; add another first");
    }
    work.group.layers.remove(work.place);
    work.save_all(act, Contents::new()).map(|_| Value::Null)
}

fn reorient(
    act: &mut Act,
    args: &Args,
    is_turn: bool,
    change: impl FnOnce(Orientation) -> Orientation,
) -> Result<Value> {
    let mut work = Work::on(act, args.word("LAYER"))?;
    let (bounds, way) =
        (work.layer().bounds(&work.content(act), work.group.canvas), change(work.layer().orientation));
    match is_turn && work.layer().terrain != Kind::NONE {
        true => work.layer_mut().turn_within(way, bounds),
        false => work.layer_mut().reorient(way, bounds),
    }
    work.save(act, None)
}

fn set(act: &mut Act, args: &Args) -> Result<Value> {
    let mut work = Work::on(act, args.word("LAYER"))?;
    let mut layer = work.layer().clone();
    args.set("--name", &mut layer.name, |word| match work.place_of(&word.text) {
        Some(other) if other != work.place => {
            Err(word.wrong(format!("there is already a layer {}", word.shown())))
        }
        _ => names::plain(act, word, &word.text),
    })?;
    args.set("--opacity", &mut layer.opacity, |word| {
        Ok(Word { text: word.text.trim_end_matches('%').to_owned(), ..word.clone() }.whole(0..=100)? as u8)
    })?;
    args.set("--terrain", &mut layer.terrain, |word| names::terrain(act, word))?;
    layer.hidden = args.switch("--hide", "--show")?.unwrap_or(layer.hidden);
    *work.layer_mut() = layer;
    work.save(act, None)
}

/// Puts one layer in the place of the lowest of some, which are given from the bottom up.
pub(super) fn merge_some(group: &mut Group, contents: &mut Contents, ids: &[u32]) -> Result<()> {
    let layers = ids.iter().filter_map(|&id| Some((group.layer(id)?.clone(), contents.remove(&id)?)));
    let layers: Vec<(GroupLayer, Content)> = layers.collect();
    if let Some((layer, _)) = layers.iter().find(|(layer, _)| layer.hidden || layer.opacity < 100) {
        refuse!(
            "{} is hidden or not opaque, so merging it would change the picture; see `help layer set`",
            layer.name
        );
    }
    let (merged, content) = merge(group.canvas, &layers);
    group.layers.retain(|layer| !ids.contains(&layer.id) || layer.id == merged.id);
    if let Some(lowest) = group.layers.iter_mut().find(|layer| ids.contains(&layer.id)) {
        contents.insert(merged.id, content);
        *lowest = merged;
    }
    Ok(())
}
