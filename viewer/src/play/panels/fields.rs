//! Widgets that show a value of the game, and give a command once when it is changed.

use egui::{Color32, Ui, vec2};
use farscroll_table::{Board, colour_text, quoted};

pub(in crate::play) use crate::fields::{entry, label, text};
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

pub(in crate::play) fn swatches(ui: &mut Ui, current: [u8; 3]) -> Option<[u8; 3]> {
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

/// Returns the choice that is newly made.
pub(in crate::play) fn drop_down<T: Copy + PartialEq>(
    ui: &mut Ui,
    name: &str,
    current: T,
    choices: &[(T, impl AsRef<str>)],
) -> Option<T> {
    let (mut chosen, shown) = (current, choices.iter().find(|choice| choice.0 == current));
    ui.horizontal(|ui| {
        let (label, list) = (label(ui, name), egui::ComboBox::from_id_salt(name).height(480.0).truncate());
        let list = list.selected_text(shown.map_or("", |choice| choice.1.as_ref())).show_ui(ui, |ui| {
            choices
                .iter()
                .for_each(|(value, text)| _ = ui.selectable_value(&mut chosen, *value, text.as_ref()))
        });
        list.response.labelled_by(label.id);
    });
    Some(chosen).filter(|&chosen| chosen != current)
}

pub(in crate::play) fn button(play: &mut Play, ui: &mut Ui, name: &str, line: &str) {
    if ui.button(name).on_hover_text(format!("Command: {line}")).clicked() {
        play.command(line);
    }
}

/// Fields that each add one option to the same start of a command.
pub(in crate::play) struct Form<'a> {
    pub(in crate::play) play: &'a mut Play,
    /// It is made afresh for each command, since the one before may have changed a name.
    start: Box<dyn Fn(&Play) -> String>,
}

impl<'a> Form<'a> {
    pub(in crate::play) fn new(play: &'a mut Play, start: String) -> Self {
        Self::by_name(play, move |_| start.clone())
    }

    pub(in crate::play) fn by_name(play: &'a mut Play, start: impl Fn(&Play) -> String + 'static) -> Self {
        Self { play, start: Box::new(start) }
    }

    pub(in crate::play) fn start(&self) -> String {
        (self.start)(self.play)
    }

    pub(in crate::play) fn give(&mut self, options: &str) {
        self.play.command(&format!("{} {options}", self.start()));
    }

    /// An emptied field gives `none`.
    pub(in crate::play) fn text(&mut self, ui: &mut Ui, label: &str, option: &str, current: &str) {
        if let Some(typed) = text(ui, label, "none", current) {
            self.give(&format!(
                "{option} {}",
                if typed.is_empty() { "none".to_owned() } else { quoted(&typed) }
            ));
        }
    }

    /// Lengths, shown and typed in the map's units.
    pub(in crate::play) fn lengths(
        &mut self,
        ui: &mut Ui,
        label: &str,
        option: &str,
        board: &Board,
        squares: &[f64],
    ) {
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

    pub(in crate::play) fn colour(&mut self, ui: &mut Ui, option: &str, current: [u8; 3]) {
        if let Some(colour) = swatches(ui, current) {
            self.give(&format!("{option} {}", colour_text(colour)));
        }
    }

    /// `options` are those that turn it off and on.
    pub(in crate::play) fn switch(&mut self, ui: &mut Ui, label: &str, options: [&str; 2], mut is_on: bool) {
        let tip = format!("Command: {} {}", self.start(), options[usize::from(!is_on)]);
        if ui.checkbox(&mut is_on, label).on_hover_text(tip).changed() {
            self.give(options[usize::from(is_on)]);
        }
    }

    /// Each choice is a name, and the options that pick it.
    pub(in crate::play) fn choice(&mut self, ui: &mut Ui, choices: &[(&str, &str)], current: Option<usize>) {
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
