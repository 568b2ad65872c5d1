//! Text fields that show a value, and give what was typed once.

use egui::{Key, Ui};

const LABEL_WIDTH: f32 = 72.0;

/// Returns what was typed, when Enter is pressed or the field is left.
pub(crate) fn text(ui: &mut Ui, label: &str, hint: &str, current: &str) -> Option<String> {
    let row = ui.horizontal(|ui| {
        let (name, id) = (self::label(ui, label), ui.scope_id().with(label));
        let (field, typed) = entry(ui, id, hint, current, ui.available_width());
        field.labelled_by(name.id);
        typed
    });
    row.inner
}

/// The same, with no label.
pub(crate) fn entry(
    ui: &mut Ui,
    id: egui::Id,
    hint: &str,
    current: &str,
    width: f32,
) -> (egui::Response, Option<String>) {
    let mut text = ui.data(|data| data.get_temp(id)).unwrap_or_else(|| current.to_owned());
    let field = egui::TextEdit::singleline(&mut text).id(id.with("field")).hint_text(hint.to_owned());
    let field = ui.add(field.desired_width(width));
    if field.gained_focus() {
        crate::dialog::select(ui.ctx(), field.id, 0, text.chars().count());
    }
    // A press on the map may select something else, and this field would then never lose focus.
    let is_left =
        field.has_focus() && !field.contains_pointer() && ui.input(|input| input.pointer.any_pressed());
    if field.has_focus() && !is_left {
        ui.data_mut(|data| data.insert_temp(id, text));
        return (field, None);
    }
    field.surrender_focus();
    ui.data_mut(|data| data.remove::<String>(id));
    let is_kept = (is_left || field.lost_focus()) && !ui.input(|input| input.key_pressed(Key::Escape));
    (field, (is_kept && text.trim() != current).then(|| text.trim().to_owned()))
}

pub(crate) fn label(ui: &mut Ui, text: &str) -> egui::Response {
    let label = ui.label(text);
    ui.add_space((LABEL_WIDTH - label.rect.width()).max(0.0));
    label
}
