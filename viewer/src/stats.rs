//! The Stats panel, and the settings under it.

use egui::{RichText, Ui};
use farscroll_world::budget::{self, Budget};

use crate::IS_PAGE;
use crate::app::{Action, App, Switch};
use crate::showing::Showing;

pub(crate) const WIDTH: f32 = 230.0;

pub(crate) fn figures(app: &App, showing: &Showing, ui: &mut Ui) {
    let cache = showing.stage.figures();
    ui.set_width(WIDTH);
    let rows = [
        ("Last frame", format!("{:.1} ms", app.frame_time.as_secs_f64() * 1e3)),
        ("Tile memory", format!("{} of {} MB", cache.tile_bytes >> 20, cache.tile_budget >> 20)),
        ("Tiles cached", cache.tiles.to_string()),
        ("Chunks cached", cache.chunks.to_string()),
        ("Still loading", app.pending.to_string()),
    ];
    rows.into_iter().for_each(|(name, value)| _ = ui.monospace(format!("{name:15}{value}")));
    ui.add(egui::Label::new(RichText::new(&app.adapter).weak()).wrap());
}

pub(crate) fn settings(app: &App, ui: &mut Ui, actions: &mut Vec<Action>) {
    let button = egui::Button::new("Settings").selected(app.is_on(Switch::Settings));
    actions.extend(ui.add(button).clicked().then_some(Action::Toggle(Switch::Settings)));
    if !app.is_on(Switch::Settings) {
        return;
    }
    let mut lowers_resolution = app.settings.lowers_resolution;
    let tip = "When frames run late, a moving view is drawn with fewer pixels. It is sharp again at rest.";
    let mut has_changed =
        ui.checkbox(&mut lowers_resolution, "Lower the resolution to keep up").on_hover_text(tip).changed();
    egui::Grid::new("budgets").show(ui, |ui| {
        for budget in budget::ALL.into_iter().filter(|budget| !IS_PAGE || budget.name != budget::MASKS.name) {
            let label = ui
                .label(format!("Memory for {}", budget.name))
                .on_hover_text(format!("{}\nUsually {} MB.", budget.about, budget.usual));
            let mut megabytes = budget.megabytes();
            let field = egui::DragValue::new(&mut megabytes)
                .range(budget.least..=Budget::MOST)
                .suffix(" MB")
                .update_while_editing(false);
            if ui.add(field).labelled_by(label.id).changed() {
                budget.set(megabytes);
                has_changed = true;
            }
            ui.end_row();
        }
    });
    actions.extend(has_changed.then_some(Action::Choose { lowers_resolution }));
}
