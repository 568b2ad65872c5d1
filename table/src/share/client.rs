//! A client's side of the talk: each command is carried out once, however often the line drops.

use std::collections::VecDeque;

use farscroll_world::Rect;

use super::Mirror;
use super::news::{Letter, News};
use crate::error::{Result, refuse};
use crate::{Event, Refusal, Reply, limits, point_text};

/// What one message brought.
pub enum Heard {
    /// To the command that had this number.
    Reply(i64, Reply),
    Events(Vec<Event>),
}

pub struct Client {
    pub mirror: Mirror,
    last: i64,
    /// Each with its number, and as it is sent.
    unanswered: VecDeque<(i64, String)>,
    /// For each line sent on this connection and not yet answered, whether it is a command.
    awaited: Option<VecDeque<bool>>,
    outgoing: Vec<String>,
    view: Option<Rect>,
    is_view_told: bool,
}

impl Client {
    pub fn new(mirror: Mirror) -> Self {
        Self {
            mirror,
            last: 0,
            unanswered: VecDeque::new(),
            awaited: None,
            outgoing: Vec::new(),
            view: None,
            is_view_told: false,
        }
    }

    pub fn is_connected(&self) -> bool {
        self.awaited.is_some()
    }

    /// How many commands have yet to be answered.
    pub fn waiting(&self) -> usize {
        self.unanswered.len()
    }

    /// A new connection has been greeted. All that the last one left unanswered is sent again.
    pub fn connect(&mut self) {
        self.outgoing = self.unanswered.iter().map(|(_, line)| line.clone()).collect();
        self.awaited = Some([false].into_iter().chain(self.unanswered.iter().map(|_| true)).collect());
        self.view = None;
    }

    pub fn disconnect(&mut self) {
        (self.awaited, self.outgoing) = (None, Vec::new());
    }

    fn send(&mut self, line: String, is_command: bool) {
        if let Some(awaited) = &mut self.awaited {
            awaited.push_back(is_command);
            self.outgoing.push(line);
        }
    }

    /// Returns its number. With no connection it waits for one.
    pub fn command(&mut self, line: &str) -> Result<i64> {
        let line = format!("!{} {line}", self.last + 1);
        if line.len() > limits::LINE_BYTES {
            refuse!("this line is longer than the limit of {} KB", limits::LINE_BYTES >> 10);
        }
        if self.unanswered.len() >= limits::UNANSWERED {
            refuse!("the host has yet to answer your last {} commands", limits::UNANSWERED);
        }
        self.last += 1;
        self.unanswered.push_back((self.last, line.clone()));
        self.send(line, true);
        Ok(self.last)
    }

    /// Says what the screen shows, so that the host tells of what is known there.
    pub fn look_at(&mut self, area: Rect) {
        const BLOCK: f64 = 32.0;
        let half = (area.size() * 0.6).min(glam::DVec2::splat(limits::VIEW_AREA / 512.0));
        let half = half * (limits::VIEW_AREA / (2.0 * half + 4.0 * BLOCK).element_product()).min(1.0);
        let [min, max] = [area.centre() - half, area.centre() + half]
            .map(|corner| (corner / BLOCK).floor() * BLOCK + BLOCK / 2.0);
        let is_due = self.awaited.as_ref().is_some_and(|awaited| !awaited.contains(&false));
        if is_due && self.view.replace(Rect { min, max }) != Some(Rect { min, max }) {
            self.is_view_told = false;
            self.send(format!("view {} {}", point_text(min), point_text(max)), false);
        }
    }

    /// Whether every line that was sent has been answered, and all that is in view has been told.
    pub fn is_idle(&self) -> bool {
        self.awaited.as_ref().is_some_and(VecDeque::is_empty) && (self.is_view_told || self.view.is_none())
    }

    pub fn take_outgoing(&mut self) -> Vec<String> {
        std::mem::take(&mut self.outgoing)
    }

    /// It fails on a message that no sound host sends.
    pub fn hear(&mut self, text: &str) -> Result<Heard> {
        let Letter { ok, value, error, span, events } = serde_json::from_str(text).map_err(Refusal::new)?;
        let (scenes, is_view_told) = (self.mirror.scenes(), events.contains(&News::ViewTold));
        self.is_view_told |=
            is_view_told && self.awaited.as_ref().is_some_and(|awaited| !awaited.contains(&false));
        let events = self.mirror.apply(events)?;
        self.view.take_if(|_| self.mirror.scenes() != scenes);
        let is_for_command =
            ok.is_some() && self.awaited.as_mut().and_then(VecDeque::pop_front) == Some(true);
        let Some((number, line)) = self.unanswered.pop_front_if(|_| is_for_command) else {
            return Ok(Heard::Events(events));
        };
        let prefix = line.find(' ').map_or(0, |space| space + 1);
        let span = span.map(|[start, end]| start.saturating_sub(prefix)..end.saturating_sub(prefix));
        let outcome = error
            .map_or(Ok(value.unwrap_or_default()), |message| Err(Refusal { span, ..Refusal::new(message) }));
        Ok(Heard::Reply(number, Reply { outcome, events }))
    }
}
