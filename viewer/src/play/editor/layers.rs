//! A group tab's layer box, and the borders of its layers.

use egui::{Button, Color32, RichText, Ui, vec2};
use farscroll_table::{Game, ObjectId, quoted};
use farscroll_world::{Built, Group};

use super::{Play, hand};
use crate::dialog::Prompt;
use crate::panels::FAINT;
use crate::play::panels::{self, fields};
use crate::scene::editing::{Border, layer_colour};

/// The id of the layer that is being dragged.
struct Dragged(u32);

pub(super) fn borders(game: &Game, id: ObjectId, built: &Built) -> Vec<Border> {
    let mut borders: Vec<Border> = Vec::new();
    for layer in
        game.group(id).into_iter().flat_map(|group| &group.layers).rev().filter(|layer| !layer.hidden)
    {
        let area = built.bounds_of(layer.id);
        let sharing = borders
            .iter()
            .filter(|other| (other.area.min.cmpeq(area.min) | other.area.end.cmpeq(area.end)).any());
        let ring = sharing.map(|other| other.ring + 1).max().unwrap_or(0);
        borders.extend((area.count() > 0).then_some(Border { layer: layer.id, area, ring }));
    }
    borders
}

pub(super) fn show(play: &mut Play, ui: &mut Ui, name: &str, group: &Group) {
    let Some(target) = hand::target(play) else { return };
    ui.label(RichText::new("Layers. Drag a name to reorder.").color(FAINT));
    for (place, layer) in group.layers.iter().enumerate().rev() {
        let (word, mut is_shown) = (format!("{name}.{}", layer.name), !layer.hidden);
        let row = ui.horizontal(|ui| {
            let ([r, g, b], (_, swatch)) = (layer_colour(layer.id), ui.allocate_space(vec2(6.0, 19.0)));
            ui.painter().rect_filled(swatch, 1.0, Color32::from_rgb(r, g, b));
            let (tick, help) = (ui.checkbox(&mut is_shown, ""), format!("Show {}", layer.name));
            tick.widget_info(|| egui::WidgetInfo::selected(egui::Role::CheckBox, true, is_shown, &help));
            if tick.on_hover_text(help).changed() {
                play.command(&format!("layer set {word} {}", if is_shown { "--show" } else { "--hide" }));
            }
            let button = Button::selectable(layer.id == target.layer, (&layer.name, egui::Atom::grow()));
            ui.add(
                button
                    .truncate()
                    .sense(egui::Sense::click_and_drag())
                    .min_size(vec2(ui.available_width(), 0.0)),
            )
        });
        let label = row.inner.on_hover_text("Click to paint on it. Double-click to open it in a tab.");
        label.dnd_set_drag_payload(Dragged(layer.id));
        if label.double_clicked() {
            play.command(&format!("show {word}"));
        } else if let Some(tab) = play.editor.tab_mut().filter(|_| label.clicked()) {
            tab.layer = Some(layer.id);
        }
        let dragged = egui::DragAndDrop::payload::<Dragged>(ui.ctx());
        if let Some(from) =
            dragged.and_then(|dragged| group.layers.iter().position(|own| own.id == dragged.0))
            && from != place
            && panels::takes_drop(ui, row.response.rect, from > place)
        {
            play.command(&format!("layer order {name}.{} {}", group.layers[from].name, place + 1));
        }
    }
    let (word, start) = (&target.layer_name, format!("{name}."));
    let add = |play: &mut Play, line: String| {
        play.command_then(&line, |play, value| {
            let found = play.game().find(value["object"].as_str().unwrap_or_default());
            play.editor.tab_mut().into_iter().for_each(|tab| tab.layer = found.and_then(|(_, layer)| layer));
        });
    };
    ui.horizontal_wrapped(|ui| {
        if ui.button("New layer").on_hover_text("Command: layer new").clicked() {
            add(play, format!("layer new => {}", play.free_object_name(&start, "layer")));
        }
        if ui.button("Duplicate").on_hover_text("Command: layer copy").clicked() {
            add(
                play,
                format!("layer copy {word} => {}", play.free_object_name(&start, &word[start.len()..])),
            );
        }
        fields::button(play, ui, "Open", &format!("show {word}"));
        if ui.button("Rename…").on_hover_text("Command: layer set").clicked() {
            let (prompt, word) =
                (Prompt::new("The layer's name", "Rename", word[start.len()..].to_owned()), word.clone());
            play.ask(prompt, move |text| format!("layer set {word} --name {}", quoted(text)));
        }
        for (label, verb, rest) in [
            ("Turn", "turn", ""),
            ("Flip left-right", "flip", " left-right"),
            ("Flip top-bottom", "flip", " top-bottom"),
            ("Merge down", "merge", ""),
            ("Delete", "remove", ""),
        ] {
            fields::button(play, ui, label, &format!("layer {verb} {word}{rest}"));
        }
    });
}
