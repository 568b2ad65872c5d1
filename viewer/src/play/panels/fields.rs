//! Widgets that show a value of the game, and give a command once when it is changed.

use egui::{Color32, Ui, vec2};
use farscroll_table::{Board, colour_text, quoted};

pub(super) use crate::fields::{entry, label, text};
use crate::play::Play;

const SWATCHES: [(&str, [u8; 3]); 9] = [
    ("red", [205, 62, 62]),
    ("orange", [255, 176, 46]),
    ("green", [46, 150, 84]),
    ("teal", [24, 148, 160]),
    ("blue", [52, 120, 220]),
    ("purple", [150, 84, 204]),
    ("pink", [206, 72, 148]),
    ("white", [240, 240, 240]),
    ("black", [36, 36, 40]),
];

pub(super) fn swatches(ui: &mut Ui, current: [u8; 3]) -> Option<[u8; 3]> {
    let row = ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        let swatch = |&(name, colour @ [r, g, b]): &(&str, [u8; 3])| {
            let (area, response) = ui.allocate_exact_size(vec2(22.0, 18.0), egui::Sense::CLICK);
            response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, name));
            let edge = if colour == current { (2.0, Color32::WHITE) } else { (1.0, Color32::from_gray(70)) };
            ui.painter().rect(area, 3.0, Color32::from_rgb(r, g, b), edge, egui::StrokeKind::Inside);
            response.on_hover_text(name).clicked().then_some(colour)
        };
        SWATCHES.iter().filter_map(swatch).fold(None, |_, colour| Some(colour))
    });
    row.inner
}

pub(super) fn button(play: &mut Play, ui: &mut Ui, name: &str, line: &str) {
    if ui.button(name).on_hover_text(format!("Command: {line}")).clicked() {
        play.command(line);
    }
}

/// Fields that each add one option to the same start of a command.
pub(super) struct Form<'a> {
    pub(super) play: &'a mut Play,
    /// It is made afresh for each command, since the one before may have changed a name.
    start: Box<dyn Fn(&Play) -> String>,
}

impl<'a> Form<'a> {
    pub(super) fn new(play: &'a mut Play, start: String) -> Self {
        Self::by_name(play, move |_| start.clone())
    }

    pub(super) fn by_name(play: &'a mut Play, start: impl Fn(&Play) -> String + 'static) -> Self {
        Self { play, start: Box::new(start) }
    }

    pub(super) fn start(&self) -> String {
        (self.start)(self.play)
    }

    pub(super) fn give(&mut self, options: &str) {
        self.play.command(&format!("{} {options}", self.start()));
    }

    /// An emptied field gives `none`.
    pub(super) fn text(&mut self, ui: &mut Ui, label: &str, option: &str, current: &str) {
        if let Some(typed) = text(ui, label, "none", current) {
            self.give(&format!(
                "{option} {}",
                if typed.is_empty() { "none".to_owned() } else { quoted(&typed) }
            ));
        }
    }

    /// Lengths, shown and typed in the map's units.
    pub(super) fn lengths(&mut self, ui: &mut Ui, label: &str, option: &str, board: &Board, squares: &[f64]) {
        let current: Vec<String> = squares.iter().map(|&length| board.in_units(length).to_string()).collect();
        let Some(typed) = text(ui, label, "", &format!("{} {}", current.join(", "), board.units)) else {
            return;
        };
        let bare = typed.replace(&board.units, "");
        let parts = bare
            .split([',', ' '])
            .filter(|part| !part.is_empty())
            .map(|part| format!("{part}{}", board.units));
        let parts: Vec<String> = parts.collect();
        self.give(&format!(
            "{option} {}",
            if parts.is_empty() { "0".to_owned() } else { quoted(&parts.join(",")) }
        ));
    }

    pub(super) fn colour(&mut self, ui: &mut Ui, option: &str, current: [u8; 3]) {
        if let Some(colour) = swatches(ui, current) {
            self.give(&format!("{option} {}", colour_text(colour)));
        }
    }

    /// `options` are those that turn it off and on.
    pub(super) fn switch(&mut self, ui: &mut Ui, label: &str, options: [&str; 2], mut is_on: bool) {
        let tip = format!("Command: {} {}", self.start(), options[usize::from(!is_on)]);
        if ui.checkbox(&mut is_on, label).on_hover_text(tip).changed() {
            self.give(options[usize::from(is_on)]);
        }
    }

    /// Each choice is a name, and the options that pick it.
    pub(super) fn choice(&mut self, ui: &mut Ui, choices: &[(&str, &str)], current: Option<usize>) {
        ui.horizontal_wrapped(|ui| {
            for (index, &(name, options)) in choices.iter().enumerate() {
                let button = egui::Button::new(name).selected(current == Some(index));
                if ui.add(button).on_hover_text(format!("Command: {} {options}", self.start())).clicked() {
                    self.give(options);
                }
            }
        });
    }
}
