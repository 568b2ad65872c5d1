//! The buttons at the left of a tab, and the settings of the tool in hand.

use std::path::Path;
use std::sync::Arc;

use egui::{Button, ColorImage, DragValue, Key, RichText, TextureHandle, Ui, vec2};
use farscroll_table::{limits, quoted};
use farscroll_world::{Built, Kind, Paint, Skin, Slot};
use rustc_hash::FxHashMap;

use super::tools::{BARRIERS, FIRST_DOOR, PLACING, Tool, WAYS};
use super::{Play, TOOLBOX, hand};
use crate::panels::{FAINT, keyed, plain_key};
use crate::picker::Picker;
use crate::play::panels::fields;

const ICON: f32 = 26.0;
const GAP: f32 = 3.0;

/// Each with its heading, and the classes of `material add` that go in it.
const BOXES: [(Slot, &str, &[&str]); 4] = [
    (Slot::Terrain, "Terrain", &["floor", "rock"]),
    (Slot::Feature, "Features", &["feature"]),
    (Slot::Bonus, "Bonuses", &["bonus"]),
    (Slot::Improvement, "Improvements", &["improvement"]),
];

/// That of a user's own kind is with the picture that it was made from.
#[derive(Default)]
pub(super) struct Icons(FxHashMap<Kind, (Option<Arc<Skin>>, TextureHandle)>);

impl Icons {
    fn get(&mut self, ui: &Ui, built: &Built, kind: Kind) -> egui::TextureId {
        let skin = built.skins().get(&kind);
        if self.0.get(&kind).is_some_and(|(old, _)| old.as_ref().map(Arc::as_ptr) != skin.map(Arc::as_ptr)) {
            self.0.remove(&kind);
        }
        let make = || {
            let icon = kind.icon(built.skins());
            let image = ColorImage::from_rgba_premultiplied([icon.width() as usize; 2], &icon);
            (skin.cloned(), ui.ctx().load_texture("icon", image, egui::TextureOptions::LINEAR))
        };
        self.0.entry(kind).or_insert_with(make).1.id()
    }
}

fn button(ui: &mut Ui, (label, key, help): (&str, Key, &str), is_on: bool, in_row: f32) -> bool {
    let width = ((TOOLBOX - 3.0 - GAP * (in_row - 1.0)) / in_row).floor();
    let label = (egui::Atom::grow(), label, egui::Atom::grow());
    keyed(ui, Button::new(label).selected(is_on).min_size(vec2(width, 0.0)), plain_key(key), help)
}

pub(super) fn show(play: &mut Play, ui: &mut Ui, built: &Built) {
    let Some(mut tools) = play.editor.tab().map(|tab| tab.tools.clone()) else { return };
    let (spacing, before) = (ui.spacing_mut(), (tools.tool, tools.way));
    (spacing.item_spacing, spacing.button_padding, spacing.interact_size.y) =
        (vec2(GAP, GAP), vec2(0.0, 2.0), 0.0);
    ui.horizontal(|ui| {
        ui.spacing_mut().interact_size.y = 22.0;
        for (way, label, key, help) in WAYS {
            if button(ui, (label, key, help), tools.way == way, 4.0) {
                tools.way = way;
                tools.tool = tools.tool.filter(|_| !tools.is_placing());
            }
        }
        let help = "Makes squares empty, so that the layers beneath show.";
        if button(ui, ("Eraser", Key::E, help), tools.is_erasing(), 4.0) {
            tools.tool = (!tools.is_erasing()).then_some(Tool::Paint(Paint::Erase));
        }
    });
    let kinds: Vec<(Kind, String)> =
        play.game().kinds().map(|(kind, name)| (kind, name.to_owned())).collect();
    for (slot, heading, classes) in BOXES {
        ui.horizontal(|ui| {
            ui.label(RichText::new(heading).color(FAINT));
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                ui.add_space(6.0);
                classes.iter().rev().for_each(|class| offer_own(play, ui, class));
            });
        });
        ui.horizontal_wrapped(|ui| {
            for (kind, name) in kinds.iter().filter(|(kind, _)| kind.slot() == slot) {
                let (tool, (area, response)) = (
                    Tool::Paint(Paint::of(*kind)),
                    ui.allocate_exact_size(vec2(ICON, ICON), egui::Sense::click()),
                );
                let is_on = tools.tool == Some(tool);
                response.widget_info(|| egui::WidgetInfo::selected(egui::Role::Button, true, is_on, name));
                if ui.is_rect_visible(area) {
                    egui::Image::new((play.editor.icons.get(ui, built, *kind), area.size()))
                        .paint_at(ui, area);
                }
                if is_on || response.hovered() {
                    let colour = if is_on { egui::Color32::from_rgb(255, 208, 84) } else { FAINT };
                    ui.painter().rect_stroke(area, 1.0, (2.5, colour), egui::StrokeKind::Middle);
                }
                response.on_hover_text(name).clicked().then(|| tools.toggle(tool));
            }
        });
    }
    ui.label(RichText::new("Walls, and what stands free").color(FAINT));
    ui.spacing_mut().interact_size.y = 22.0;
    for row in PLACING.chunks(3) {
        ui.horizontal(|ui| {
            for &(tool, label, key, help) in row {
                button(ui, (label, key, help), tools.tool == Some(tool), 3.0).then(|| tools.toggle(tool));
            }
        });
    }
    if (tools.tool, tools.way) != before {
        hand::let_go(play);
    }
    play.editor.tab_mut().into_iter().for_each(|tab| tab.tools = tools.clone());
}

/// The material is named after its file.
fn offer_own(play: &mut Play, ui: &mut Ui, class: &'static str) {
    let help = format!("Add your own {class} from a picture.\nCommand: material add");
    if ui.add(Button::new(RichText::new(format!(" +{class} ")).small()).small()).on_hover_text(help).clicked()
    {
        let taken: Vec<String> = play.game().paints().map(|(_, name)| name).collect();
        play.pick(Picker::for_picture, move |file| {
            let stem = Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
            let name =
                super::bar::free_name(&stem, |name| name == "none" || taken.iter().any(|own| own == name));
            format!("material add {name} {} --as {class}", quoted(file))
        });
    }
}

fn choice(ui: &mut Ui, chosen: &mut &'static str, kinds: &[&'static str]) {
    kinds.iter().for_each(|kind| _ = ui.selectable_value(chosen, kind, *kind));
}

fn number<T: egui::emath::Numeric>(ui: &mut Ui, name: &str, value: &mut T, range: [T; 2], speed: f64) {
    let label = ui.label(name);
    ui.add(
        DragValue::new(value).range(range[0]..=range[1]).speed(speed).max_decimals(usize::from(!T::INTEGRAL)),
    )
    .labelled_by(label.id);
}

/// What the tool in hand does, and its settings.
pub(super) fn hint(play: &mut Play, ui: &mut Ui) {
    let (layer, game) = (hand::target(play).map(|target| target.layer_name), play.live.known.game());
    let (Some(layer), Some(tools)) = (layer, play.editor.tab_mut().map(|tab| &mut tab.tools)) else { return };
    let Some(tool) = tools.tool else { return };
    let helps = WAYS.iter().filter(|entry| entry.0 == tools.way).map(|entry| entry.3);
    let help = PLACING.iter().filter(|entry| entry.0 == tool).map(|entry| entry.3).chain(helps).next();
    let what = match tool {
        Tool::Paint(_) if tools.is_erasing() => format!("Erasing on {layer}. "),
        Tool::Paint(Paint::Put(_, kind)) => {
            format!("{} on {layer}. ", crate::panels::sentence(game.kind_name(kind)))
        }
        Tool::Move | Tool::Retype | Tool::Remove => String::new(),
        _ => format!("On {layer}. "),
    };
    ui.add(egui::Label::new(what + help.and_then(|help| help.lines().next()).unwrap_or_default()).wrap());
    let is_brush = matches!(tool, Tool::Paint(_)) && tools.way == super::tools::Way::Brush;
    if matches!(tool, Tool::Note | Tool::Exit | Tool::Move | Tool::Remove)
        || !tools.is_placing() && !is_brush && !tools.is_erasing()
    {
        return;
    }
    ui.horizontal(|ui| {
        is_brush.then(|| number(ui, "Size", &mut tools.side, [1, limits::BRUSH], 0.1));
        match tool {
            Tool::Paint(_) if tools.is_erasing() => {
                let slots = BOXES.map(|(slot, ..)| (Paint::Put(slot, Kind::NONE), slot.name()));
                for (paint, name) in [(Paint::Erase, "all")].into_iter().chain(slots) {
                    ui.selectable_value(&mut tools.tool, Some(Tool::Paint(paint)), name);
                }
            }
            Tool::Wall => choice(ui, &mut tools.wall, &BARRIERS[..FIRST_DOOR]),
            Tool::Door => choice(ui, &mut tools.door, &BARRIERS[FIRST_DOOR..]),
            Tool::Retype => choice(ui, &mut tools.retyped, &BARRIERS),
            Tool::Light => {
                let [bright, dim] = &mut tools.radii;
                number(ui, "Bright", bright, [0.0, 100.0], 0.1);
                number(ui, "Dim", dim, [bright.max(0.5), 100.0], 0.1);
                let picked = fields::swatches(ui, tools.colour.unwrap_or_default());
                tools.colour = picked.map_or(tools.colour, |new| (picked != tools.colour).then_some(new));
            }
            Tool::Prop => {
                let props = game.kinds().filter(|(kind, _)| kind.slot() != Slot::Terrain && !kind.is_door());
                let list = egui::ComboBox::from_id_salt("prop");
                list.selected_text(game.kind_name(tools.prop.unwrap_or_default())).show_ui(ui, |ui| {
                    props.for_each(|(kind, name)| _ = ui.selectable_value(&mut tools.prop, Some(kind), name))
                });
                number(ui, "Size", &mut tools.prop_size, [0.1, 50.0], 0.05);
                number(ui, "Turn", &mut tools.prop_turn, [0.0, 360.0], 1.0);
            }
            _ => {}
        }
    });
}
