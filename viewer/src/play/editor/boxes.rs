//! The info box of each kind of tab.

use egui::{Color32, RichText, Ui, vec2};
use farscroll_chunker::file_stem;
use farscroll_table::{Body, ObjectId, quoted};
use farscroll_world::{Area, Group, GroupLayer, Stencil};

use super::{BOXES, Play, Subject, area_text, bar, layers};
use crate::dialog::Prompt;
use crate::keep;
use crate::panels::FAINT;
use crate::play::panels::fields::{self, Form};

pub(super) fn show(play: &mut Play, ui: &mut Ui, subject: &Subject) {
    let Some(name) = play.editor.tab().map(|tab| tab.name.clone()) else { return };
    (ui.spacing_mut().button_padding, ui.spacing_mut().interact_size.y) = (vec2(6.0, 2.0), 21.0);
    ui.spacing_mut().item_spacing.x = 4.0;
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Wrap);
    ui.add(egui::Label::new(RichText::new(&name).strong()).truncate());
    match subject {
        Subject::Ground((id, only), _) => {
            let Some(own) = play.game().group(*id).cloned() else { return };
            match only.and_then(|layer| own.layer(layer)) {
                Some(only) => layer(play, ui, &name, only),
                None => {
                    group(play, ui, &name, &own);
                    ui.separator();
                    layers::show(play, ui, &name, &own);
                }
            }
        }
        Subject::Mask(stencil, _) => mask(ui, stencil.area()),
        _ => {}
    }
}

fn group(play: &mut Play, ui: &mut Ui, name: &str, Group { canvas, .. }: &Group) {
    for (is_size, labels) in [(true, ["Width", "Height"]), (false, ["Left", "Top"])] {
        ui.horizontal(|ui| {
            for (axis, label) in labels.into_iter().enumerate() {
                let current = if is_size { canvas.size() } else { canvas.min }[axis];
                let title = ui.add_sized([40.0, 21.0], egui::Label::new(label));
                let (field, typed) =
                    fields::entry(ui, ui.scope_id().with(label), "", &current.to_string(), 42.0);
                field
                    .labelled_by(title.id)
                    .on_hover_text("In squares. It moves one edge.\nCommands: group crop, group expand");
                let Some(typed) = typed else { continue };
                let mut new = *canvas;
                match typed.replace('−', "-").parse::<i32>().map(|number| number.clamp(-1 << 28, 1 << 28)) {
                    Ok(number) if is_size => new.end[axis] = new.min[axis] + number,
                    Ok(number) => new.min[axis] = number,
                    Err(_) => new = Area::default(),
                }
                let verb = if new.count() < canvas.count() { "crop" } else { "expand" };
                match new.count() {
                    0 => play.say(format!("{label} must be a whole number that leaves some squares"), true),
                    _ => play.command(&format!("group {verb} {name} {}", area_text(new))),
                }
            }
        });
    }
    ui.horizontal_wrapped(|ui| {
        if ui.button("Play on it").on_hover_text(format!("Command: group play {name}")).clicked() {
            play.command_then(&format!("group play {name}"), |play, _| play.set_editing(false));
        }
        fields::button(play, ui, "Flatten", &format!("group flatten {name}"));
        if ui.button("Copy").on_hover_text("Command: group copy").clicked() {
            play.make_and_show(&format!("group copy {name} => {}", play.free_object_name("$", name)));
        }
        for (label, question, option) in [
            ("Save pack…", "Save the group as a pack, in", ""),
            ("Geomorph…", "Save the group as a geomorph for a labyrinth, in", " --geomorph"),
        ] {
            if ui.button(label).on_hover_text(format!("Command: group save {name} FILE{option}")).clicked() {
                let saved = play.live.known.table().filter(|table| table.path().is_some());
                let folder = saved.map(|table| table.folder().to_owned()).unwrap_or_else(keep::documents);
                let (path, name) =
                    (keep::free_path(&folder, &file_stem(&name[1..]), "fspack"), name.to_owned());
                play.ask(Prompt::for_file(question, "Save", &path, "fspack").careful(), move |file| {
                    format!("group save {name} {}{option}", quoted(file))
                });
            }
        }
    });
}

fn layer(play: &mut Play, ui: &mut Ui, name: &str, layer: &GroupLayer) {
    let terrain = |play: &Play, ui: &mut Ui| {
        Some(play.game().kind_name(bar::terrains(play, ui, layer.terrain)?).to_owned())
    };
    let mut form = Form::new(play, format!("layer set {name}"));
    if let Some(hides) =
        fields::drop_down(ui, "Visibility", layer.hidden, &[(false, "shown"), (true, "hidden")])
    {
        form.give(if hides { "--hide" } else { "--show" });
    }
    let steps = (0..=100).rev().filter(|percent| percent % 10 == 0 || *percent == layer.opacity);
    let steps: Vec<(u8, String)> = steps.map(|percent| (percent, format!("{percent}%"))).collect();
    if let Some(percent) = fields::drop_down(ui, "Opacity", layer.opacity, &steps) {
        form.give(&format!("--opacity {percent}"));
    }
    if let Some(terrain) = terrain(form.play, ui) {
        form.give(&format!("--terrain {terrain}"));
    }
    if let Some(typed) = fields::text(ui, "Name", "", &layer.name) {
        form.give(&format!("--name {}", quoted(&typed)));
    }
    ui.label(
        RichText::new("This tab shows the layer alone. Its terrain is what unpainted squares have.")
            .color(FAINT),
    );
}

fn mask(ui: &mut Ui, area: Area) {
    const STEPS: u16 = 40;
    ui.label(format!("{} by {} squares, from {},{}", area.size().x, area.size().y, area.min.x, area.min.y));
    ui.horizontal(|ui| {
        ui.label("0");
        let (_, ramp) = ui.allocate_space(vec2(BOXES - 30.0, 14.0));
        for step in 0..STEPS {
            let [r, g, b, _] = Stencil::heat(Stencil::ONE / (STEPS - 1) * step);
            let part = ramp.with_min_x(ramp.min.x + ramp.width() * f32::from(step) / f32::from(STEPS));
            ui.painter().rect_filled(part, 0.0, Color32::from_rgb(r, g, b));
        }
        ui.label("1");
    });
    ui.label(RichText::new("Click a square to set its value. Zoom in to read them.").color(FAINT));
}

pub(super) fn weights(play: &mut Play, ui: &mut Ui, id: ObjectId) {
    let Some((name, Body::Weights(rows))) =
        play.game().objects.get(&id).map(|own| (own.name.clone(), &own.body))
    else {
        return;
    };
    let mut rows: Vec<String> = rows.iter().map(|row| row.text(play.game())).chain([String::new()]).collect();
    ui.set_width(super::TOOLBOX + 10.0);
    ui.strong(&name);
    let text = "A square gets the first row whose threshold its value reaches. Empty a row to remove it.";
    ui.add(egui::Label::new(RichText::new(text).color(FAINT)).wrap());
    let mut is_changed = false;
    for (number, row) in (1..).zip(&mut rows) {
        if let Some(typed) = fields::text(ui, &format!("Row {number}"), "0.5:earth+moss", row) {
            (*row, is_changed) = (typed.replace(' ', ""), true);
        }
    }
    if is_changed {
        let least =
            |row: &str| row.split([':', '=']).next().and_then(|number| number.parse().ok()).unwrap_or(0.0);
        rows.sort_by(|a, b| f64::total_cmp(&least(b), &least(a)));
        let words: Vec<String> = rows.iter().filter(|row| !row.is_empty()).map(|row| quoted(row)).collect();
        play.command(&format!("weights new {} => {name}", words.join(" ")));
    }
}
