//! The GM's hand on the fog.

use farscroll_world::{Labyrinth, Mask, Rect};
use serde_json::{Value, json};

use super::Command;
use crate::act::Act;
use crate::error::{Result, refuse};
use crate::fog::{Layer, everywhere};
use crate::game::{Record, Setting};
use crate::language::Args;
use crate::{Knowledge, PlayerId, limits};

pub(super) const COMMANDS: &[Command] = &[
    Command {
        usage: "fog reveal [FROM] [TO] [--for PLAYER]",
        about: "Makes players remember the rectangle between two corners, or with none the whole map. --for picks \
                one player, while fog is not shared.",
        example: "fog reveal 0,0 10,10",
        is_gms: true,
        run: |act, args| area(act, args).and_then(|area| reveal(act, args, &area)),
    },
    Command {
        usage: "fog hide FROM TO [--for PLAYER]",
        about: "Makes players forget a rectangle. What their tokens see now is explored again at once.",
        example: "fog hide 0,0 5,5",
        is_gms: true,
        run: |act, args| {
            let area = area(act, args)?;
            keepers(act, args)?
                .into_iter()
                .try_for_each(|keeper| hide(act, keeper, &area))
                .map(|()| Value::Null)
        },
    },
    Command {
        usage: "fog reset [--for PLAYER]",
        about: "Makes players forget all of the map that you are on.",
        example: "fog reset",
        is_gms: true,
        run: |act, args| {
            for keeper in keepers(act, args)? {
                let all = act.table.fog.read(&act.table.store, act.map()?, keeper, everywhere())?;
                hide(act, keeper, &all)?;
            }
            Ok(Value::Null)
        },
    },
    Command {
        usage: "fog share on|off",
        about: "Says whether each player remembers what any has explored. It starts on. Each player's own fog is \
                kept either way.",
        example: "fog share off",
        is_gms: true,
        run: |act, args| {
            let separate = args.word("on|off").is("off").then_some(1);
            act.put(Record::Setting(Setting::SeparateFog, separate)).map(|()| Value::Null)
        },
    },
    Command {
        usage: "fog show [X,Y]",
        about: "Gives the area that you remember, in square squares, or whether you remember one point. The GM gets \
                the party's.",
        example: "fog show 3.5,4.5",
        is_gms: false,
        run: |act, args| {
            let at = args.get("X,Y").map(|word| word.point()).transpose()?;
            let explored = act.table.explored(
                act.map()?,
                act.who.into(),
                at.map_or(everywhere(), |at| Rect::about(at, 0.0)),
            )?;
            Ok(at.map_or_else(
                || json!({ "area": explored.area() }),
                |at| json!({ "explored": explored.contains(at) }),
            ))
        },
    },
];

fn area(act: &mut Act, args: &Args) -> Result<Mask> {
    let area = match (args.get("FROM"), args.get("TO"), act.scenery()?.edge()) {
        (Some(from), Some(to), _) => Rect::between(from.point()?, to.point()?),
        (Some(from), None, _) => return Err(from.wrong("a rectangle needs two corners")),
        (None, _, Some(edge)) => edge,
        (None, _, None) => refuse!("this map has no end, so give two corners"),
    };
    prepare(act, area).map(Mask::of_rect)
}

pub(super) fn reveal(act: &mut Act, args: &Args, ground: &Mask) -> Result<Value> {
    keepers(act, args)?
        .into_iter()
        .try_for_each(|keeper| edit(act, Layer::revealed(keeper), ground, true))?;
    Ok(Value::Null)
}

/// The part of an area that is on the map, ready for its fog to change.
pub(super) fn prepare(act: &mut Act, area: Rect) -> Result<Rect> {
    let area = act.scenery()?.edge().map_or(Some(area), |edge| edge.overlap(area)).unwrap_or_default();
    let cell = act.scenery()?.land().labyrinth().map(Labyrinth::cell_side);
    let most = cell.map_or(limits::FOG_SIDE, |cell| (cell * limits::FOG_CELLS).min(limits::FOG_SIDE));
    if area.size().max_element() > most {
        refuse!("the limit is {most} squares a side; do it in parts");
    }
    act.table.keep(act.map()?, area).map(|()| area)
}

/// Those whose fog the command is for. `None` is the party.
fn keepers(act: &Act, args: &Args) -> Result<Vec<Option<PlayerId>>> {
    match args.get("--for") {
        Some(word) if act.game().shares_fog() => {
            Err(word.wrong("the party shares its fog; run `fog share off` first"))
        }
        Some(word) => Ok(vec![Some(act.player(word)?)]),
        None => Ok(act.game().players.keys().copied().map(Some).chain([None]).collect()),
    }
}

fn hide(act: &mut Act, keeper: Option<PlayerId>, area: &Mask) -> Result<()> {
    [Layer::explored(keeper), Layer::revealed(keeper)]
        .into_iter()
        .try_for_each(|layer| edit(act, layer, area, false))
}

fn edit(act: &mut Act, layer: Layer, area: &Mask, adds: bool) -> Result<()> {
    let map = act.map()?;
    act.table.note_change();
    for (key, dots) in area.blocks() {
        act.step.fog.extend(act.table.fog.edit(&act.table.store, (map, layer, key), dots, adds)?);
    }
    Ok(())
}
