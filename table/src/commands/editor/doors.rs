//! Keeps in a group what the GM does to its doors in play, so that a door that is moved stays locked or secret.

use farscroll_world::{Area, Door, DoorKind, DoorState, Fixture, FixtureId, Kind, Paint, Placeable, Rect};

use super::placing;
use super::work::Work;
use crate::act::Act;
use crate::commands::revisions;
use crate::error::Result;
use crate::game::Record;

/// Returns whether the change is now made. Opening and shutting are not the group's business.
pub(in crate::commands) fn write_through(
    act: &mut Act,
    id: FixtureId,
    old: &Door,
    new: &Door,
) -> Result<bool> {
    let is_swing = old.kind == new.kind
        && (new.state == DoorState::Open || old.state == DoorState::Open && new.state == DoorState::Closed);
    let Some(group) = act.board()?.group.filter(|_| !is_swing && id.placement.is_some()) else {
        return Ok(false);
    };
    let (mut work, map, built) = (Work::of(act, group)?, act.map()?, act.table.built(group, None)?);
    let state = if new.state == DoorState::Open { DoorState::Closed } else { new.state };
    let is_it = |thing: &Placeable| matches!(thing, Placeable::Fixture(Fixture::Door(door)) if door.segment() == new.segment());
    let painted = match (new.kind, state) {
        (DoorKind::Door, DoorState::Locked) => "locked-door",
        (DoorKind::Door, _) => "door",
        (DoorKind::Secret, DoorState::Closed) => "secret-door",
        _ => "",
    };
    let (square, middle) = (new.segment().middle().floor().as_ivec2(), new.segment().middle());
    let has_door = |layer: &farscroll_world::GroupLayer| {
        let own = layer.own_squares()(square);
        let block = act.game().cells.get(&(group, layer.id, farscroll_world::CellBlock::key_of(own).into()));
        !layer.hidden && block.is_some_and(|block| block.get(own).has_door())
    };
    let painting = work.group.layers.iter().rposition(has_door).zip(Kind::named(painted));
    match (built.placeables(Rect::about(middle, 0.01)).into_iter().find(|(.., thing)| is_it(thing)), painting)
    {
        (Some((layer, number, _)), _) => placing::put(
            act,
            &work,
            (layer, number),
            Some(Placeable::Fixture(Fixture::Door(Door { state, ..*new }))),
        )?,
        (None, Some((place, kind))) => {
            work.place = place;
            work.paint(act, [Area::of(square)], |_, square| Paint::of(kind).on(square))?
        }
        (None, None) => return Ok(false),
    };
    act.put(Record::Fixture((map, id), None))?;
    if let Some((id, door)) = revisions::carry_over(act.scenery()?, &Fixture::Door(new.clone()))? {
        act.put(Record::Fixture((map, id), Some(door)))?;
    }
    Ok(true)
}
