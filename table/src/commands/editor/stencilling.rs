//! What a mask does to a layer, and to the fog.

use farscroll_world::{Area, Content, GroupLayer, Paint, Placeable, Square};
use serde_json::{Value, json};

use super::objects::summary;
use super::work::Work;
use super::{Command, command, names, placing};
use crate::Body;
use crate::act::Act;
use crate::commands::{fog, walls};
use crate::error::Result;
use crate::language::{ARROW, Args};

pub(in crate::commands) const COMMANDS: &[Command] = &[
    command(
        "mask fill MASK LAYER PAINT",
        "Paints the squares that a mask has.",
        "mask fill @floor $cave earth",
        |act, args| {
            let paint = names::paint(act, args.word("PAINT"))?;
            repaint(act, args, |square| paint.on(square))
        },
    ),
    command(
        "mask change MASK LAYER KIND PAINT",
        "Among the squares that a mask has, replaces one terrain or prop with another.",
        "mask change @floor $cave.ground rock masonry",
        |act, args| {
            let (old, new) = (names::kind(act, args.word("KIND"))?, names::paint(act, args.word("PAINT"))?);
            let (default, slot) = (Work::on(act, args.word("LAYER"))?.layer().terrain, old.slot());
            let has_it =
                |square: Square| square.kinds[slot as usize] == old || old == default && !square.has_ground();
            // A floor stays under what takes its place.
            let cleared = if slot == farscroll_world::Slot::Terrain {
                Paint::of(old)
            } else {
                Paint::Put(slot, Default::default())
            };
            repaint(act, args, |square| if has_it(square) { new.on(cleared.on(square)) } else { square })
        },
    ),
    command(
        "mask cut MASK LAYER => LAYER",
        "Moves the squares that a mask has to a layer of their own, with all that stands within them. A new layer lies \
         just above the old. Walls along the mask's outline stay behind.",
        "mask cut @floor $cave.ground => $cave.hall",
        cut,
    ),
    command(
        "mask delete MASK LAYER",
        "Empties the squares that a mask has, and removes all that stands within them. This and `mask cut` first paint \
         a layer's default terrain onto its squares, and leave it with none.",
        "mask delete @floor $cave.ground",
        |act, args| {
            let (work, left, _) = part(act, args)?;
            work.save(act, Some(left)).map(|_| Value::Null)
        },
    ),
    command(
        "mask walls MASK LAYER [--smooth] [--kind wall|window|terrain|one-way|curtain]",
        "Puts walls along a mask's outline. --smooth cuts the corners of its steps, which turns stairs into slopes.",
        "mask walls @floor $cave --smooth",
        |act, args| {
            let (mask, work) = (names::mask(act, args.word("MASK"))?, Work::on(act, args.word("LAYER"))?);
            let (lines, blocks) = (mask.outline(args.has("--smooth")), walls::blocks_of(args.get("--kind")));
            let value = json!({ "walls": lines.len() });
            let walls = (0..).zip(lines).map(|(id, line)| Placeable::wall(line, id, blocks));
            placing::add(act, &work, walls.collect()).map(|_| value)
        },
    ),
    command(
        "mask reveal MASK [--for PLAYER]",
        "Makes players remember the squares that a mask has, on the map that you are on.",
        "mask reveal @floor",
        |act, args| {
            let mask = names::mask(act, args.word("MASK"))?;
            let area = Area::around(fog::prepare(act, mask.area().rect())?);
            fog::reveal(act, args, &mask.on(area).ground())
        },
    ),
    command(
        "layer generate MASK WEIGHTS => LAYER",
        "Makes a layer in which each square of a mask's rectangle gets what a table of weights gives for its value.",
        "layer generate @noise %ground => $cave.wild",
        |act, args| {
            let (mask, mut work) =
                (names::mask(act, args.word("MASK"))?, Work::on_result(act, args.word(ARROW))?);
            let table = &act.game().objects[&names::object(act, args.word("WEIGHTS"), '%')?].body;
            let rows = if let Body::Weights(rows) = table { &rows[..] } else { &[] };
            let painted = |row: &crate::Weight| {
                row.kinds.iter().fold(Square::EMPTY, |square, &kind| Paint::of(kind).on(square))
            };
            let squares = (0..=farscroll_world::Stencil::ONE)
                .map(|value| rows.iter().find(|row| value >= row.least).map(painted));
            let (squares, mut content) =
                (squares.map(Option::unwrap_or_default).collect::<Vec<_>>(), Content::default());
            work.become_like(&GroupLayer::new(0, String::new()));
            content.repaint(work.layer(), [mask.area()], |at, _| squares[usize::from(mask.get(at))]);
            work.save(act, Some(content))
        },
    ),
];

fn repaint(act: &mut Act, args: &Args, paint: impl Fn(Square) -> Square + Sync) -> Result<Value> {
    let (mask, work) = (names::mask(act, args.word("MASK"))?, Work::on(act, args.word("LAYER"))?);
    work.paint(act, [mask.area()], |at, square| if mask.has(at) { paint(square) } else { square })
}

/// What is left of a layer, and what a mask takes.
fn part(act: &mut Act, args: &Args) -> Result<(Work, Content, Content)> {
    let (mask, mut work) = (names::mask(act, args.word("MASK"))?, Work::on(act, args.word("LAYER"))?);
    let (mut left, canvas) = (work.content(act), work.group.canvas);
    work.layer_mut().bake(&mut left, canvas);
    let taken = work.layer().cut(&mut left, mask.area(), |at| mask.has(at));
    Ok((work, left, taken))
}

fn cut(act: &mut Act, args: &Args) -> Result<Value> {
    let (word, (source, left, taken)) = (args.word(ARROW), part(act, args)?);
    let (like, group, above, is_new) =
        (source.layer().clone(), source.id, source.place + 1, act.game().find(&word.text).is_none());
    if Work::on_result(act, word).map(|work| (work.id, work.layer().id))? == (group, like.id) {
        return Err(word.wrong("what is cut out needs another layer"));
    }
    source.save(act, Some(left))?;
    let mut work = Work::on_result(act, word)?;
    work.become_like(&like);
    let layer = work.layer().id;
    if is_new && work.id == group {
        work.group.layers[above..].rotate_right(1);
    }
    work.save_all(act, [(layer, taken)].into()).map(|id| summary(act.game(), id, Some(layer)))
}
