//! Using doors.

use farscroll_world::{Door, DoorKind, DoorState, Fixture, FixtureId, LocalId, Rect, Segment};
use glam::DVec2;
use serde_json::{Value, json};

use super::{Command, walls};
use crate::act::Act;
use crate::error::{Result, refuse};
use crate::event::state_name;
use crate::game::Record;
use crate::history::Change;
use crate::language::{Args, Word};
use crate::turns::Deed;
use crate::{Audience, MapId, point_text};

/// How far past its own edge a token can use a door, in squares. It covers the squares on both sides
/// of the door and those at its corners, and none further.
const ARM: f64 = 0.75;

pub(super) const COMMANDS: &[Command] = &[
    Command {
        usage: "door open X,Y",
        about: "Opens the nearest door within a square of X,Y. A player needs a token beside it, and cannot find a \
                secret one. A locked door must be unlocked first.",
        example: "door open 10,4.5",
        is_gms: false,
        run: |act, args| work(act, args, |state| (state != DoorState::Locked).then_some(DoorState::Open)),
    },
    Command {
        usage: "door close X,Y",
        about: "Closes a door.",
        example: "door close 10,4.5",
        is_gms: false,
        run: |act, args| {
            work(act, args, |state| Some(if state == DoorState::Open { DoorState::Closed } else { state }))
        },
    },
    Command {
        usage: "door lock X,Y",
        about: "Closes a door and locks it.",
        example: "door lock 10,4.5",
        is_gms: true,
        run: |act, args| work(act, args, |_| Some(DoorState::Locked)),
    },
    Command {
        usage: "door unlock X,Y",
        about: "Unlocks a door, and leaves it closed.",
        example: "door unlock 10,4.5",
        is_gms: true,
        run: |act, args| {
            work(act, args, |state| Some(if state == DoorState::Locked { DoorState::Closed } else { state }))
        },
    },
    Command {
        usage: "door add FROM TO [--secret]",
        about: "Adds a closed door. It needs a gap in the wall.",
        example: "door add 10,4 10,5",
        is_gms: true,
        run: |act, args| {
            let Segment { from, to } = walls::segment(args.word("FROM").point()?, args.word("TO"))?;
            let kind = if args.has("--secret") { DoorKind::Secret } else { DoorKind::Door };
            let door = |id: LocalId| Fixture::Door(Door { id, kind, ..Door::new(from, to) });
            walls::add_fixture(act, door).map(|()| Value::Null)
        },
    },
    Command {
        usage: "door set X,Y door|secret|window",
        about: "Changes what kind a door or a window is. Players take a closed secret door for wall.",
        example: "door set 10,4.5 secret",
        is_gms: true,
        run: |act, args| {
            let (id, door) = nearest(act, args.word("X,Y"), true)?;
            let (kind, state) = match &*args.word("door|secret|window").text {
                "door" => (DoorKind::Door, door.state),
                "secret" => (DoorKind::Secret, door.state),
                _ => (DoorKind::Window, DoorState::Closed),
            };
            put(act, id, &door, Door { kind, state, ..door })
        },
    },
];

fn nearest(act: &mut Act, word: &Word, takes_windows: bool) -> Result<(FixtureId, Door)> {
    let (at, map, audience) = (word.point()?, act.map()?, Audience::from(act.who));
    let mut doors = act.scenery()?.doors(Rect::about(at, 1.0))?;
    doors.retain(|(_, door)| door.segment().distance(at) <= 1.0 && audience.knows_door(door));
    let has_window = doors.iter().any(|(_, door)| door.kind == DoorKind::Window);
    doors.retain(|(_, door)| takes_windows || door.kind != DoorKind::Window);
    // Two leaves of a double door are equally near the point where they meet.
    let distance = |door: &Door| door.segment().distance(at) + door.segment().middle().distance(at) * 1e-6;
    let place = point_text(at);
    match doors.into_iter().min_by(|a, b| distance(&a.1).total_cmp(&distance(&b.1))) {
        Some((id, door)) if is_in_reach(act, map, &door)? => Ok((id, door)),
        // A player learns nothing of ground that they are not near.
        _ if !act.is_gm() => Err(word.wrong(format!("you have no token beside a door at {place}"))),
        _ if has_window => {
            Err(word
                .wrong(format!("there is only a window at {place}; `door set {place} door` makes it a door")))
        }
        _ => Err(word.wrong(format!("there is no door within a square of {place}"))),
    }
}

fn is_in_reach(act: &mut Act, map: MapId, door: &Door) -> Result<bool> {
    if act.is_gm() {
        return Ok(true);
    }
    let theirs = act.game().tokens_on(map).map(|(_, token)| token).filter(|token| token.obeys(act.who));
    let beside = theirs.filter(|token| door.segment().distance(token.at) <= token.size.max(1.0) / 2.0 + ARM);
    for from in beside.map(|token| token.at).collect::<Vec<DVec2>>() {
        // The hand stops short of the door, and away from the walls at its ends.
        let handle = door.segment().nearest(from).move_towards(door.segment().middle(), 0.2);
        if !act.table.scenery(map)?.stops(Segment { from, to: handle.move_towards(from, 0.15) })? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// `turn` gives the door's next state, or `None` if its lock forbids it.
fn work(act: &mut Act, args: &Args, turn: fn(DoorState) -> Option<DoorState>) -> Result<Value> {
    act.check_lock(Deed::Move)?;
    let (id, door) = nearest(act, args.word("X,Y"), false)?;
    let Some(state) = turn(door.state) else { refuse!("the door is locked") };
    put(act, id, &door, Door { state, ..door })
}

fn put(act: &mut Act, id: FixtureId, old: &Door, new: Door) -> Result<Value> {
    // A player who shuts a locked door does not learn that it is locked.
    let state = if new.state == DoorState::Locked && !act.is_gm() { "closed" } else { state_name(&new) };
    let value = json!({ "at": farscroll_world::tidy(new.segment().middle()), "state": state });
    if *old != new && !super::editor::doors::write_through(act, id, old, &new)? {
        let key = (act.map()?, id);
        // With the pack's own door on record first, undo and its event know the state to go back to.
        act.put_quietly(Record::Fixture(key, Some(Fixture::Door(old.clone()))))?;
        act.put(Record::Fixture(key, Some(Fixture::Door(new))))?;
    }
    Ok(value)
}

/// A player may undo their use of a door only from beside it.
pub(super) fn check_undo(act: &mut Act, change: &Change) -> Result<()> {
    match &change.before {
        Record::Fixture((map, _), Some(Fixture::Door(door))) if !is_in_reach(act, *map, door)? => {
            refuse!("you no longer have a token beside that door")
        }
        _ => Ok(()),
    }
}
