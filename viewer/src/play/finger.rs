//! How a finger differs from the mouse, which it otherwise stands for. It pans where the mouse would draw a box, and a
//! long press takes the place of the right button and of hovering.

use egui::{Pos2, TouchId, TouchPhase};
use farscroll_table::point_text;

use super::gesture::{self, Held};
use super::pointer::Pointer;
use super::{Play, Tool, tracks};

/// In logical pixels: how far it may wander and still be at rest.
const SLOP: f32 = 10.0;
const LONG_PRESS_SECONDS: f64 = 0.6;

/// The first one on the map. It is followed on the screen, since the ground may move with it.
pub(super) struct Finger {
    id: TouchId,
    from: Pos2,
    since: f64,
    has_moved: bool,
    is_lifted: bool,
    is_on_ground: bool,
}

impl Play {
    pub(crate) fn is_finger_on_ground(&self) -> bool {
        self.finger.as_ref().is_some_and(|finger| finger.is_on_ground)
    }

    pub(super) fn is_finger_at_rest(&self) -> bool {
        self.finger.as_ref().is_some_and(|finger| !finger.has_moved)
    }
}

/// For the start of each frame. A finger outlasts its lifting so that the camera can still follow it.
pub(super) fn forget_lifted(play: &mut Play) {
    play.finger.take_if(|finger| finger.is_lifted);
}

pub(super) fn touch(play: &mut Play, id: TouchId, phase: TouchPhase, at: Pos2) {
    let since = play.now();
    match (play.finger.as_mut().filter(|finger| !finger.is_lifted), phase) {
        (None, TouchPhase::Start) => {
            play.finger =
                Some(Finger { id, from: at, since, has_moved: false, is_lifted: false, is_on_ground: false })
        }
        // A second makes it a pinch.
        (Some(_), TouchPhase::Start) => play.gesture = None,
        (Some(finger), _) if finger.id == id => {
            finger.has_moved |= finger.from.distance(at) > SLOP;
            finger.is_lifted = phase != TouchPhase::Move;
            play.gesture.take_if(|_| phase == TouchPhase::Cancel || finger.has_moved && finger.is_on_ground);
        }
        _ => {}
    }
}

/// For after a press has taken hold of whatever it does.
pub(super) fn land(play: &mut Play) {
    let is_free =
        play.gesture.as_ref().is_some_and(|gesture| matches!(gesture.holds, Held::Nothing | Held::Door(..)));
    play.finger.iter_mut().for_each(|finger| finger.is_on_ground = is_free && play.tool == Tool::Select);
}

/// Acts once it has rested for long enough.
pub(super) fn follow_rest(play: &mut Play, pointer: &Pointer) -> Option<()> {
    let finger = play
        .finger
        .as_ref()
        .filter(|finger| !finger.has_moved && play.gesture.is_some() && play.tool == Tool::Select)?;
    let left = finger.since + LONG_PRESS_SECONDS - play.now();
    if left > 0.0 {
        play.ui.request_repaint_after_secs(left as f32);
        return None;
    }
    play.gesture = None;
    if gesture::choose_door(play, pointer).is_none() && tracks::click(play, pointer, -1.0).is_none() {
        match gesture::tip(play, pointer) {
            Some(tip) => play.say(tip, false),
            None => play.command(&format!("ping {}", point_text((pointer.at * 10.0).round() / 10.0))),
        }
    }
    Some(())
}
