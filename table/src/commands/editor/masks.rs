//! Making masks, and their algebra.

use farscroll_world::limits::{CANVAS_SIDE, RANGE};
use farscroll_world::{Algebra, Area, Land, Outline, Paint, Scenery, Square, Stencil};
use glam::IVec2;
use serde_json::Value;

use super::names::{self, Outcome, checked};
use super::objects::{self, share_value, summary};
use super::work::Work;
use super::{Command, command};
use crate::act::Act;
use crate::error::Result;
use crate::language::{ARROW, Args};

pub(in crate::commands) const COMMANDS: &[Command] = &[
    command(
        "mask rect WxH [--at X,Y] [--value NUMBER] => MASK",
        "Makes a mask that is 1, or --value, all over a rectangle. --at is its top-left square, by default 0,0.",
        "mask rect 8x6 --at 4,4 => @hall",
        |act, args| {
            let (area, value) = (
                names::area(args, IVec2::ZERO)?,
                args.get("--value").map_or(Ok(Stencil::ONE), names::share)?,
            );
            give(act, args, Stencil::from_fn(area, |_| value))
        },
    ),
    command(
        "mask ellipse WxH [--at X,Y] => MASK",
        "Makes a mask of the ellipse that fills a rectangle.",
        "mask ellipse 9x9 --at 20,4 => @tower",
        |act, args| give(act, args, Stencil::ellipse(names::area(args, IVec2::ZERO)?)),
    ),
    command(
        "mask polygon X,Y... => MASK",
        "Makes a mask of the squares whose centres are within a polygon.",
        "mask polygon 0,0 12,2 5,9 => @wedge",
        |act, args| {
            let outline = Outline(vec![
                args.all("X,Y").map(|word| word.square().and(word.point())).collect::<Result<_>>()?,
            ]);
            if outline.0[0].len() < 3 {
                return Err(args.word("X,Y").wrong("a polygon needs three corners"));
            }
            checked(Area::around(outline.bounds()))?;
            give(act, args, Stencil::polygon(&outline))
        },
    ),
    command(
        "mask noise WxH [--at X,Y] [--seed NUMBER] [--scale SQUARES] => MASK",
        "Makes a mask of smooth noise, with bumps about --scale squares across, by default 8. A square's value depends only \
         on those two and on where it is.",
        "mask noise 40x30 --seed 7 => @noise",
        |act, args| {
            let (mut seed, mut scale) = (0, 8.0);
            args.set("--seed", &mut seed, |word| word.whole(0..=i32::MAX - 1))?;
            args.set("--scale", &mut scale, |word| word.number(0.5..=CANVAS_SIDE.into()))?;
            give(act, args, Stencil::noise(names::area(args, IVec2::ZERO)?, seed as u32, scale))
        },
    ),
    command(
        "mask wand LAYER X,Y => MASK",
        "Makes a mask of the room round a square: all that can be reached from it, side to side, without crossing a wall, \
         a door or rock. This and the next three look at one layer, or given a group, at all that it shows.",
        "mask wand $cave 6,6 => @room",
        |act, args| {
            let work = Work::on(act, args.word("LAYER"))?;
            let room = work.built(act)?.room(work.square(args.word("X,Y"))?);
            give(act, args, room)
        },
    ),
    command(
        "mask sight LAYER X,Y [--range LENGTH] => MASK",
        "Makes a mask of the squares whose centres are in line of sight of a point, with doors as the group has them.",
        "mask sight $cave 6.5,6.5 --range 12 => @seen",
        |act, args| {
            let (work, word, mut range) = (Work::on(act, args.word("LAYER"))?, args.word("X,Y"), RANGE);
            args.set("--range", &mut range, |word| word.length(act.board()?, 0.5..=RANGE))?;
            let eye = work.square(word).and(word.point())?;
            let fan = Scenery::new(Land::from(work.built(act)?), []).sight(eye, range)?;
            give(act, args, Stencil::of_fan(&fan))
        },
    ),
    command(
        "mask terrain LAYER PAINT... => MASK",
        "Makes a mask of the squares that have any of some terrains or props. `empty` finds those that have nothing.",
        "mask terrain $cave water pool => @wet",
        |act, args| {
            let paints =
                args.all("PAINT").map(|word| names::paint(act, word)).collect::<Result<Vec<Paint>>>()?;
            let has_any = |square: Square| paints.iter().any(|paint| paint.on(square) == square);
            let found = Work::on(act, args.word("LAYER"))?.built(act)?.filter(has_any);
            give(act, args, found)
        },
    ),
    command(
        "mask brightness LAYER => MASK",
        "Makes a mask of how bright each square is drawn, from 0 for black to 1 for white.",
        "mask brightness $cave => @light",
        |act, args| {
            let brightness = Work::on(act, args.word("LAYER"))?.built(act)?.brightness()?;
            give(act, args, brightness)
        },
    ),
    command(
        "mask union MASK OTHER [=> MASK]",
        "Gives each square min(1, a + b). Without a name for its result, this and those below change the first mask.",
        "mask union @floor @noise => @both",
        |act, args| combine(act, args, Algebra::Union),
    ),
    command(
        "mask intersect MASK OTHER [=> MASK]",
        "Gives each square a * b.",
        "mask intersect @floor @noise",
        |act, args| combine(act, args, Algebra::Intersection),
    ),
    command(
        "mask difference MASK OTHER [=> MASK]",
        "Gives each square max(0, a - b).",
        "mask difference @floor @noise",
        |act, args| combine(act, args, Algebra::Difference),
    ),
    command(
        "mask invert MASK [=> MASK]",
        "Gives each square of the mask's own rectangle 1 - a.",
        "mask invert @floor => @rock",
        |act, args| change(act, args, |mask| Ok(mask.inverted())),
    ),
    command(
        "mask threshold MASK NUMBER [=> MASK]",
        "Gives 1 to each square that is at least NUMBER, and 0 to the rest.",
        "mask threshold @noise 0.55",
        |act, args| change(act, args, |mask| Ok(mask.at_least(names::share(args.word("NUMBER"))?))),
    ),
    command(
        "mask grow MASK SQUARES [=> MASK]",
        "Gives each square the greatest value within so many steps to its 8 neighbours. The mask's rectangle grows as much.",
        "mask grow @floor 2 => @near",
        |act, args| {
            change(act, args, |mask| {
                let steps = args.word("SQUARES").whole(0..=CANVAS_SIDE)?;
                checked(mask.area().grown(steps)).map(|_| mask.grown(steps as u16))
            })
        },
    ),
    command(
        "mask shrink MASK SQUARES [=> MASK]",
        "Likewise the least value, which beyond the mask's rectangle is 0.",
        "mask shrink @floor 1",
        |act, args| {
            change(act, args, |mask| Ok(mask.shrunk(args.word("SQUARES").whole(0..=CANVAS_SIDE)? as u16)))
        },
    ),
    command(
        "mask move MASK X,Y [=> MASK]",
        "Moves a mask by so many squares.",
        "mask move @floor 10,0 => @next",
        |act, args| {
            change(act, args, |mask| {
                let by = args.word("X,Y").square()?;
                checked(Area::new(mask.area().min + by, mask.area().size())).map(|_| mask.clone().moved(by))
            })
        },
    ),
    command(
        "mask set MASK X,Y NUMBER [=> MASK]",
        "Sets one square's value. The mask's rectangle grows to hold it.",
        "mask set @floor 3,4 0.25",
        |act, args| {
            change(act, args, |mask| {
                let (square, value) = (args.word("X,Y").square()?, names::share(args.word("NUMBER"))?);
                checked(mask.area().union(Area::of(square))).map(|_| mask.with(square, value))
            })
        },
    ),
    command("mask copy MASK => MASK", "Copies a mask.", "mask copy @floor => @spare", |act, args| {
        names::object(act, args.word("MASK"), '@')?;
        objects::copy(act, args.word("MASK"), args.word(ARROW))
    }),
    command("mask get MASK X,Y", "Gives one square's value.", "mask get @noise 3,4", |act, args| {
        Ok(share_value(names::mask(act, args.word("MASK"))?.get(args.word("X,Y").square()?)))
    }),
    command(
        "mask count MASK",
        "Counts the squares at 0.5 or more. Those are the ones that a mask is said to have.",
        "mask count @floor",
        |act, args| Ok(names::mask(act, args.word("MASK"))?.count().into()),
    ),
];

fn give(act: &mut Act, args: &Args, stencil: Stencil) -> Result<Value> {
    let (outcome, body) = (Outcome::of(act, args, "MASK", '@')?, act.table.keep_stencil(stencil)?);
    outcome.give(act, body).map(|id| summary(act.game(), id, None))
}

fn change(act: &mut Act, args: &Args, change: impl FnOnce(&Stencil) -> Result<Stencil>) -> Result<Value> {
    let new = change(&*names::mask(act, args.word("MASK"))?)?;
    give(act, args, new)
}

fn combine(act: &mut Act, args: &Args, how: Algebra) -> Result<Value> {
    let other = names::mask(act, args.word("OTHER"))?;
    change(act, args, |mask| checked(how.area(mask.area(), other.area())).map(|_| mask.combined(&other, how)))
}
