//! The workshop's panel.

use egui::{Align2, Button, Context, DragValue, Key, KeyboardShortcut, Modifiers, RichText, Ui, Vec2};
use farscroll_chunker::{Cutting, Edit, Options};
use farscroll_world::{fold_tag, limits};

use super::{Tool, Workshop};
use crate::fields;
use crate::panels::{ERROR, FAINT, keyed, panel, plain_key};

/// In logical pixels.
pub(crate) const WIDTH: f32 = 270.0;

const TOOLS: [(Tool, &str, Key, &str); 4] = [
    (Tool::Select, "Select", Key::Q, "Click a chunk to name it or tag it. Shift-click more to merge them."),
    (Tool::Split, "Split", Key::X, "Drag a line right across a chunk. Hold Shift to leave the grid."),
    (Tool::Paint, "Paint", Key::P, "Click to make one chunk of all that is in sight from there."),
    (
        Tool::Grid,
        "Align",
        Key::L,
        "Drag from one crossing of the art's grid to another. Then Shift-drag a far red crossing onto its place.",
    ),
];

fn hint(ui: &mut Ui, text: &str) {
    ui.add(egui::Label::new(RichText::new(text).color(FAINT)).wrap());
}

fn number(ui: &mut Ui, name: &str, value: DragValue) -> egui::Response {
    let label = ui.label(name);
    ui.add(value).labelled_by(label.id)
}

impl Workshop {
    pub(super) fn show_panel(&mut self, ui: &Context) {
        panel(ui, "workshop", Align2::RIGHT_TOP, Vec2::ZERO, |ui| {
            ui.set_width(WIDTH);
            ui.horizontal(|ui| {
                ui.heading("Cuts");
                let count = self.chunks.len();
                ui.colored_label(
                    FAINT,
                    if self.reading.is_some() {
                        "reading the walls…".to_owned()
                    } else {
                        format!("{count} chunk{}", if count == 1 { "" } else { "s" })
                    },
                );
            });
            let height = ui.ctx().viewport_rect().height() - 170.0;
            egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
                self.cutting(ui);
                ui.separator();
                self.tools(ui);
                if let Some(trouble) = &self.trouble {
                    ui.add(egui::Label::new(RichText::new(trouble).color(ERROR)).wrap());
                }
                ui.separator();
                self.credits(ui);
            });
            ui.horizontal(|ui| {
                let with_ctrl = |key: Key| KeyboardShortcut::new(Modifiers::COMMAND, key);
                keyed(
                    ui,
                    Button::new("Save pack…").selected(true),
                    with_ctrl(Key::S),
                    "Write the pack, and a recipe of these choices.",
                )
                .then(|| self.ask_where());
                let can_undo = !self.past.is_empty() || !self.recipe.options.edits.is_empty();
                ui.add_enabled_ui(can_undo, |ui| {
                    keyed(ui, Button::new("Undo"), with_ctrl(Key::Z), "Take back the last change.")
                        .then(|| self.undo())
                });
                if ui
                    .button("Start over")
                    .on_hover_text("Drop every merge, split, name and tag. Undo brings them back.")
                    .clicked()
                {
                    self.change(|options| options.edits.clear());
                }
            });
        });
    }

    fn cutting(&mut self, ui: &mut Ui) {
        let (id, now) = (egui::Id::unique("chunk size"), self.recipe.options.cutting);
        let (Cutting::Grid(side) | Cutting::Rooms(side)) = now else { return };
        let (by_rooms, mut side) =
            (matches!(now, Cutting::Rooms(_)), ui.data(|data| data.get_temp(id)).unwrap_or(side));
        ui.horizontal(|ui| {
            for (name, is_on, cutting) in
                [("By rooms", by_rooms, Cutting::ROOMS), ("By grid", !by_rooms, Cutting::default())]
            {
                if ui.add(Button::new(name).selected(is_on)).clicked() && !is_on {
                    self.change(|options| options.cutting = cutting);
                }
            }
            let field = number(ui, "Size", DragValue::new(&mut side).range(1..=1000).speed(0.2));
            let field = field.on_hover_text("In squares: the side of a chunk, or by rooms of the largest.");
            if field.dragged() || field.has_focus() {
                ui.data_mut(|data| data.insert_temp(id, side));
            } else if ui.data_mut(|data| data.remove_temp::<u32>(id)).is_some() {
                self.change(|options| {
                    options.cutting = if by_rooms { Cutting::Rooms(side) } else { Cutting::Grid(side) }
                });
            }
        });
    }

    fn tools(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            for (tool, name, key, help) in
                TOOLS.into_iter().filter(|(tool, ..)| *tool != Tool::Grid || self.alignment.is_some())
            {
                if keyed(ui, Button::new(name).selected(self.tool == tool), plain_key(key), help) {
                    (self.tool, self.trouble) = (tool, None);
                }
            }
        });
        TOOLS.iter().filter(|(tool, ..)| *tool == self.tool).for_each(|(.., help)| hint(ui, help));
        match (self.tool, &mut self.alignment) {
            (Tool::Grid, Some(alignment)) => {
                ui.horizontal(|ui| {
                    number(
                        ui,
                        "Squares in a drag",
                        DragValue::new(&mut alignment.squares).range(1..=1000).speed(0.1),
                    )
                });
                let pitch = DragValue::new(&mut alignment.pitch)
                    .range(4.0..=*limits::PX_PER_SQUARE.end())
                    .speed(0.02)
                    .max_decimals(3);
                ui.horizontal(|ui| number(ui, "Pixels to a square", pitch));
                ui.horizontal(|ui| {
                    number(
                        ui,
                        "Crossing at",
                        DragValue::new(&mut alignment.crossing.x)
                            .range(-1e6..=1e6)
                            .speed(0.1)
                            .max_decimals(1),
                    );
                    number(
                        ui,
                        ",",
                        DragValue::new(&mut alignment.crossing.y)
                            .range(-1e6..=1e6)
                            .speed(0.1)
                            .max_decimals(1),
                    );
                });
                let alignment = *alignment;
                ui.horizontal(|ui| {
                    ui.button("Use this grid").clicked().then(|| self.take_alignment(Some(alignment)));
                    (self.recipe.options.grid.is_some() && ui.button("Use the map's own").clicked())
                        .then(|| self.take_alignment(None));
                });
                return;
            }
            (Tool::Paint, _) => {
                _ = ui.horizontal(|ui| {
                    number(
                        ui,
                        "As far as",
                        DragValue::new(&mut self.reach).range(1.0..=100.0).max_decimals(0).suffix(" squares"),
                    )
                })
            }
            _ => {}
        }
        self.selection(ui);
    }

    fn selection(&mut self, ui: &mut Ui) {
        let chosen: Vec<_> = self.chosen.iter().map(|&chunk| &self.chunks[chunk]).collect();
        let Some(first) = chosen.first() else { return };
        let shared: Vec<String> = first
            .tags
            .iter()
            .filter(|tag| chosen.iter().all(|chunk| chunk.tags.contains(tag)))
            .cloned()
            .collect();
        let (hearts, name): (Vec<_>, _) =
            (chosen.iter().map(|chunk| super::short(chunk.heart)).collect(), first.name.clone());
        if hearts.len() > 1 {
            keyed(
                ui,
                Button::new(format!("Merge these {}", hearts.len())),
                plain_key(Key::M),
                "Make one chunk of them.",
            )
            .then(|| self.merge());
        } else if let Some(name) = fields::text(ui, "Name", "", &name).filter(|name| !name.is_empty()) {
            self.edit(Edit::Name(hearts[0], name));
        }
        if let Some(typed) = fields::text(ui, "Tags", "with commas between", &shared.join(", ")) {
            let typed: Vec<String> = typed.split(',').map(fold_tag).filter(|tag| !tag.is_empty()).collect();
            let dropped =
                shared.iter().filter(|tag| !typed.contains(&fold_tag(tag))).map(|tag| format!("-{tag}"));
            let changes: Vec<String> =
                typed.iter().filter(|tag| !shared.contains(tag)).cloned().chain(dropped).collect();
            self.change(|options| {
                options.edits.extend(
                    hearts
                        .iter()
                        .filter(|_| !changes.is_empty())
                        .map(|&heart| Edit::Tag(heart, changes.clone())),
                )
            });
        }
    }

    fn credits(&mut self, ui: &mut Ui) {
        type Field = fn(&mut Options) -> &mut Option<String>;
        let title = self.pack.manifest().title.clone();
        let all: [(&str, &str, Field); 3] = [
            ("Title", &title, |options| &mut options.title),
            ("Author", "", |options| &mut options.author),
            ("Licence", "such as CC BY 4.0", |options| &mut options.licence),
        ];
        for (name, hint, field) in all {
            if let Some(text) =
                fields::text(ui, name, hint, field(&mut self.recipe.options).as_deref().unwrap_or_default())
            {
                self.change(|options| *field(options) = Some(text).filter(|text| !text.is_empty()));
            }
        }
        let mut is_safe = self.recipe.options.player_safe;
        if ui
            .checkbox(&mut is_safe, "Safe for players")
            .on_hover_text("Leave out notes and all that is hidden, and turn secret doors into walls.")
            .changed()
        {
            self.change(|options| options.player_safe = is_safe);
        }
    }
}
