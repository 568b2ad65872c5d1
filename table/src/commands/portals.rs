//! Portals, for stairs and floors.

use glam::DVec2;
use serde_json::{Value, json};

use super::Command;
use crate::act::{Act, check_room};
use crate::error::Result;
use crate::game::Record;
use crate::language::Args;
use crate::{Grid, MapId, Portal, PortalId, limits, point_text, snap};

pub(super) const COMMANDS: &[Command] = &[
    Command {
        usage: "portal add FROM TO [--map MAP] [--one-way] [--hidden]",
        about: "Joins two squares, as stairs do. A token that ends a move on one is carried to the other, with any \
                that moved with it. TO is on MAP, or else on the map that you are on. Players see a portal once they \
                have explored its square, unless it is hidden.",
        example: "portal add 2.5,2.5 25.5,7.5",
        is_gms: true,
        run: |act, args| {
            let map = act.map()?;
            let to_map = args.get("--map").map_or(Ok(map), |word| act.named_map(word))?;
            let (at, to) = (
                on_grid(act, map, args.word("FROM").point()?),
                on_grid(act, to_map, args.word("TO").point()?),
            );
            if map == to_map && at.distance(to) < 1.0 {
                return Err(args.word("TO").wrong("a portal's two ends must be on different squares"));
            }
            for (map, end, word) in [(map, at, "FROM"), (to_map, to, "TO")] {
                if act.table.scenery(map)?.is_in_rock(end)? {
                    return Err(args.word(word).wrong(format!("{} is in solid rock", point_text(end))));
                }
            }
            let hidden = args.has("--hidden");
            add(act, Portal { map, at, to_map, to: Some(to), hidden })?;
            match args.has("--one-way") {
                true => crate::upkeep::set_pinned(act, to_map, to, true)?,
                false => add(act, Portal { map: to_map, at: to, to_map: map, to: Some(at), hidden })?,
            }
            Ok(Value::Null)
        },
    },
    Command {
        usage: "portal remove X,Y",
        about: "Removes the nearest portal within a square of X,Y, and the one that leads back to it.",
        example: "portal remove 2.5,2.5",
        is_gms: true,
        run: remove,
    },
    Command {
        usage: "portal list",
        about: "Lists the portals of the map that you are on. One with no `to` leads back into a labyrinth.",
        example: "portal list",
        is_gms: true,
        run: |act, _| {
            let (map, game) = (act.map()?, act.game());
            let entry = |Portal { at, to_map, to, hidden, .. }: &Portal| json!({ "at": at, "map": game.maps.get(to_map).map(|board| &board.name), "to": to, "hidden": hidden });
            Ok(game.portals.values().filter(|portal| portal.map == map).map(entry).collect())
        },
    },
];

fn on_grid(act: &Act, map: MapId, point: DVec2) -> DVec2 {
    if act.game().maps[&map].grid == Grid::Off { point } else { snap(point, 1.0) }
}

pub(super) fn add(act: &mut Act, portal: Portal) -> Result<()> {
    check_room("portals", act.game().portals.len() + 1, limits::PORTALS)?;
    if act.game().portals.values().any(|other| other.map == portal.map && other.at.distance(portal.at) < 0.9)
    {
        crate::error::refuse!("there is already a portal at {}", point_text(portal.at));
    }
    let id = PortalId(act.new_id()?);
    act.put(Record::Portal(id, Some(portal)))
}

fn remove(act: &mut Act, args: &Args) -> Result<Value> {
    let (map, at, portals) = (act.map()?, args.word("X,Y").point()?, &act.game().portals);
    let near = portals.values().filter(|portal| portal.map == map && portal.at.distance(at) <= 1.0);
    let Some(nearest) = near.min_by(|a, b| a.at.distance(at).total_cmp(&b.at.distance(at))) else {
        return Err(args
            .word("X,Y")
            .wrong(format!("there is no portal within a square of {}", point_text(at))));
    };
    let is_twin = |other: &Portal| {
        (other.map, Some(other.at), other.to_map, other.to)
            == (nearest.to_map, nearest.to, map, Some(nearest.at))
    };
    let gone: Vec<PortalId> =
        portals.iter().filter(|(_, other)| *other == nearest || is_twin(other)).map(|(&id, _)| id).collect();
    gone.into_iter().try_for_each(|id| act.put(Record::Portal(id, None))).map(|()| Value::Null)
}
