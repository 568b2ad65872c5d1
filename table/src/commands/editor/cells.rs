//! Painting a layer's squares.

use farscroll_world::{Area, Kind, Slot};
use serde_json::Value;

use super::names;
use super::work::Work;
use super::{Command, command};
use crate::act::Act;
use crate::error::{Result, refuse};
use crate::language::{Args, Word};
use crate::limits;

pub(in crate::commands) const COMMANDS: &[Command] = &[
    command(
        "cell paint LAYER PAINT X,Y... [--size SQUARES]",
        "Paints a square, or a stroke through several, with a square brush. PAINT is a terrain or a prop; or `empty`, \
         which erases; or `no-terrain`, `no-feature`, `no-improvement` or `no-bonus`, which erase only that.",
        "cell paint $cave earth 2,2 9,2 9,6 --size 2",
        |act, args| {
            let mut side = 1;
            args.set("--size", &mut side, |word| word.whole(1..=limits::BRUSH))?;
            let squares = args.all("X,Y").map(Word::square).collect::<Result<Vec<_>>>()?;
            let legs = || squares.iter().zip(squares.iter().skip(1).chain(squares.last()));
            let steps: usize = legs().map(|(from, to)| (to - from).abs().max_element() as usize + 1).sum();
            if steps * (side * side).max(limits::BRUSH) as usize > limits::STROKE {
                refuse!("that stroke is too long; paint it in parts, or use `cell rect`");
            }
            paint(act, args, legs().flat_map(|(&from, &to)| Area::stroke(from, to, side)).collect())
        },
    ),
    command(
        "cell rect LAYER PAINT FROM TO",
        "Paints the rectangle that has two squares as its corners.",
        "cell rect $cave flagstones 4,4 11,9",
        |act, args| {
            paint(
                act,
                args,
                vec![Area::of(args.word("FROM").square()?).union(Area::of(args.word("TO").square()?))],
            )
        },
    ),
    command(
        "cell flood LAYER PAINT X,Y [--alone]",
        "Paints the patch of one terrain round a square, as far as walls and doors let it spread. It goes by all that the \
         group shows, or with --alone by this layer only.",
        "cell flood $cave water 6,6",
        |act, args| {
            let (work, paint) = (Work::on(act, args.word("LAYER"))?, names::paint(act, args.word("PAINT"))?);
            let start = work.square(args.word("X,Y"))?;
            let patch = act.table.built(work.id, args.has("--alone").then(|| work.layer().id))?.patch(start);
            work.paint(
                act,
                [patch.area()],
                |at, square| if patch.has(at) { paint.on(square) } else { square },
            )
        },
    ),
    command(
        "cell show LAYER X,Y",
        "Says what a square has: in one layer, or given a group, as that shows it.",
        "cell show $cave 6,6",
        |act, args| {
            let work = Work::on(act, args.word("LAYER"))?;
            let square = work.built(act)?.squares(Area::of(work.square(args.word("X,Y"))?))[0];
            let name = |kind: Kind| Value::from((kind != Kind::NONE).then(|| act.game().kind_name(kind)));
            let kinds = Slot::ALL.into_iter().map(|slot| (slot.name(), name(square.kinds[slot as usize])));
            Ok(kinds.chain([("art", (square.art != 0).into())]).collect())
        },
    ),
];

fn paint(act: &mut Act, args: &Args, areas: Vec<Area>) -> Result<Value> {
    let (work, paint) = (Work::on(act, args.word("LAYER"))?, names::paint(act, args.word("PAINT"))?);
    if areas.iter().all(|area| area.overlap(work.group.canvas).is_none()) {
        refuse!("{}", work.off_canvas());
    }
    work.paint(act, areas, |_, square| paint.on(square))
}
