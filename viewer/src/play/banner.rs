//! The yellow box in which everyone is told of locks. It shows one notice at a time.

use std::collections::VecDeque;
use std::time::Duration;

use egui::{Align2, Color32, RichText, vec2};
use farscroll_table::Notice;

/// In seconds: how long the first notice stays, and each further one. The last stays a little longer.
const FIRST: f64 = 2.5;
const FURTHER: f64 = 1.2;
const LINGER: f64 = 0.8;
const DROP: f64 = 0.15;
/// The same refusal is not shown again this soon.
const GAP: f64 = 8.0;
const MOST_WAITING: usize = 8;
const YELLOW: Color32 = Color32::from_rgb(255, 216, 70);

#[derive(Default)]
pub(super) struct Banner {
    /// The first is showing.
    queue: VecDeque<Notice>,
    /// When the box came down, and when that notice may give way.
    times: [f64; 2],
    recent: Vec<(String, f64)>,
}

impl Banner {
    pub(super) fn add(&mut self, notice: &Notice, now: f64) {
        self.recent.retain(|&(_, when)| now < when + GAP && notice.refusal);
        if notice.refusal {
            if self.queue.len() >= MOST_WAITING || self.recent.iter().any(|(text, _)| *text == notice.text) {
                return;
            }
            self.recent.push((notice.text.clone(), now));
        }
        match self.queue.len() {
            0 => self.times = [now, now + FIRST],
            MOST_WAITING.. => _ = self.queue.remove(1),
            _ => {}
        }
        self.queue.push_back(notice.clone());
    }

    pub(super) fn is_showing(&self) -> bool {
        !self.queue.is_empty()
    }

    pub(super) fn show(&mut self, ui: &egui::Context) {
        let (now, [dropped, until]) = (ui.input(|input| input.time), &mut self.times);
        let end = |until: f64, count: usize| until + if count == 1 { LINGER } else { 0.0 };
        if now >= end(*until, self.queue.len()) {
            (*until, _) = (now + FURTHER, self.queue.pop_front());
        }
        let Some(notice) = self.queue.front() else { return };
        let (window, fallen) = (ui.viewport_rect(), ((now - *dropped) / DROP).min(1.0) as f32);
        let wait = if fallen < 1.0 { 0.0 } else { end(*until, self.queue.len()) - now };
        ui.request_repaint_after(Duration::from_secs_f64(wait));
        // It rests under the bar if there is room.
        let foot = (window.height() * 0.2).min(92.0) * fallen;
        let area =
            egui::Area::new(egui::Id::unique("banner")).order(egui::Order::Tooltip).interactable(false);
        let area = area.pivot(Align2::CENTER_BOTTOM).fixed_pos(window.center_top() + vec2(0.0, foot));
        area.constrain(false).fade_in(false).show(ui, |ui| {
            ui.set_max_width(window.width() - 60.0);
            let frame = egui::Frame::new().fill(YELLOW).corner_radius(6).inner_margin(vec2(16.0, 7.0));
            let text = RichText::new(&notice.text).size(16.0).color(Color32::BLACK);
            frame.show(ui, |ui| ui.add(egui::Label::new(text).truncate()));
        });
    }
}
