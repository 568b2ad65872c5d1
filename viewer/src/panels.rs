//! The few panels that float over the map. They borrow the app, and return what was asked for.

use egui::{Align2, Color32, Context, Key, KeyboardShortcut, Modifiers, Response, RichText, Ui, Vec2, vec2};
use farscroll_renderer::Colour;
use farscroll_world::Manifest;

use crate::app::{Action, App, Switch};
use crate::rig::native_zoom;
use crate::showing::Showing;
use crate::{IS_PAGE, controls, overlay, stats};

const MARGIN: f32 = 10.0;
/// What a game's tools and side panels take of the window's width.
const SIDE_PANELS: f32 = 590.0;
const PANEL: Color32 = Color32::from_rgb(28, 30, 35);
pub(crate) const TEXT: Color32 = Color32::from_rgb(222, 224, 229);
pub(crate) const FAINT: Color32 = Color32::from_rgb(150, 156, 168);
pub(crate) const ERROR: Color32 = Color32::from_rgb(255, 150, 135);

struct Tool {
    action: Action,
    label: &'static str,
    shortcut: KeyboardShortcut,
    help: &'static str,
}

const fn tool(action: Action, label: &'static str, key: Key, help: &'static str) -> Tool {
    Tool { action, label, shortcut: plain_key(key), help }
}

pub(crate) const fn plain_key(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::NONE, key)
}

/// A message with its first letter a capital.
pub(crate) fn sentence(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Whether this frame's keys were meant for a field. Enter and Escape take its focus away in mid-frame.
pub(crate) fn is_typing(ui: &Context) -> bool {
    ui.text_edit_focused() || ui.data(|data| data.get_temp(egui::Id::unique("was typing"))).unwrap_or(false)
}

/// For the end of each frame.
pub(crate) fn note_typing(ui: &Context) {
    let is_typing = ui.text_edit_focused();
    ui.data_mut(|data| data.insert_temp(egui::Id::unique("was typing"), is_typing));
}

/// Takes a press of a shortcut, unless it is being typed into a field or a dialog is up.
pub(crate) fn takes_key(ui: &Ui, shortcut: KeyboardShortcut) -> bool {
    let is_function_key =
        shortcut.logical_key.name().len() > 1 && shortcut.logical_key.name().starts_with('F');
    (is_function_key || !is_typing(ui.ctx()))
        && ui.memory(|memory| memory.top_modal_layer().is_none())
        && ui.input_mut(|input| input.consume_shortcut(&shortcut))
}

/// A button with a key, which its tooltip names. Returns whether either was pressed.
pub(crate) fn keyed(ui: &mut Ui, button: egui::Button, shortcut: KeyboardShortcut, help: &str) -> bool {
    let tip = format!("{help}\nKey: {}", ui.ctx().format_shortcut(&shortcut));
    ui.add(button).on_hover_text(tip).clicked() | takes_key(ui, shortcut)
}

/// In groups, with a line between.
const TOOLS: [&[Tool]; 3] = [
    &[
        Tool {
            shortcut: KeyboardShortcut::new(Modifiers::COMMAND, Key::O),
            ..tool(
                Action::Open,
                "Open…",
                Key::O,
                "Open a game, a map or a pack. Dropping one on the window works too.\nIn a game, a map is added to it.",
            )
        },
        Tool {
            shortcut: KeyboardShortcut::new(Modifiers::COMMAND, Key::E),
            ..tool(
                Action::Export,
                "Export…",
                Key::E,
                "Write this map, or part of it, as a picture or for another tabletop.",
            )
        },
    ],
    &[
        tool(Action::Toggle(Switch::Grid), "Grid", Key::G, "Show the grid."),
        tool(Action::Toggle(Switch::Walls), "Walls", Key::V, "Show walls, doors, windows and lights."),
        tool(
            Action::Toggle(Switch::Chunks),
            "Chunks",
            Key::C,
            "Show each chunk's outline, exits, name and tags.",
        ),
        tool(
            Action::Toggle(Switch::Cuts),
            "Cuts",
            Key::K,
            "Show how this map will be cut, to change that and save its pack.",
        ),
        tool(
            Action::Toggle(Switch::Figures),
            "Stats",
            Key::F3,
            "Show the frame time and what is cached, and the settings for a slow machine.",
        ),
    ],
    &[
        tool(
            Action::ShowWholeMap,
            "Fit",
            Key::End,
            "Show the whole map. Home does too, unless it has a token to go to.",
        ),
        tool(Action::ActualSize, "100%", Key::Num1, "Show the art pixel for pixel."),
    ],
];

pub(crate) fn set_style(ui: &Context) {
    ui.set_theme(egui::Theme::Dark);
    ui.global_style_mut(|style| {
        style.visuals.window_fill = PANEL;
        style.visuals.widgets.noninteractive.fg_stroke.color = TEXT;
        style.visuals.widgets.inactive.fg_stroke.color = TEXT;
        style.visuals.widgets.inactive.weak_bg_fill = Color32::from_rgb(46, 49, 57);
        // Blurred shadows cost a software adapter more than the panels themselves.
        style.visuals.popup_shadow = egui::Shadow::NONE;
        // Each blink would draw the whole map again.
        style.visuals.text_cursor.blink = false;
        style.spacing.button_padding = vec2(9.0, 4.0);
        style.spacing.interact_size.y = 24.0;
        style.interaction.selectable_labels = false;
    });
}

pub(crate) fn centred(ui: &Context, name: &str, contents: impl FnOnce(&mut Ui)) {
    panel(ui, name, Align2::CENTER_CENTER, Vec2::ZERO, contents);
}

pub(crate) fn panel(ui: &Context, name: &str, corner: Align2, shift: Vec2, contents: impl FnOnce(&mut Ui)) {
    let offset = corner.to_sign() * -MARGIN + shift;
    egui::Area::new(egui::Id::unique(name)).anchor(corner, offset).fade_in(false).show(ui, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        egui::Frame::popup(ui.style()).show(ui, contents)
    });
}

pub(crate) fn show(app: &App, map: &Response) -> Vec<Action> {
    let ui = &map.ctx;
    let mut actions = Vec::new();
    let is_playing = app.play.is_some();
    panel(ui, "tools", Align2::CENTER_BOTTOM, Vec2::ZERO, |ui| {
        _ = ui.horizontal(|ui| toolbar(app, map, ui, &mut actions))
    });
    if !app.is_editing() && (app.is_on(Switch::Walls) || app.is_on(Switch::Chunks)) || app.hides_overlays {
        panel(ui, "legend", Align2::CENTER_BOTTOM, vec2(0.0, -44.0), |ui| legend(app, ui));
    }
    if let Some(showing) = app.showing.as_ref().filter(|_| app.is_on(Switch::Figures)) {
        let (corner, shift) = if is_playing || app.is_on(Switch::Cuts) {
            (Align2::RIGHT_BOTTOM, -44.0)
        } else {
            (Align2::RIGHT_TOP, 0.0)
        };
        let aside = if app.play.as_ref().is_some_and(crate::play::Play::shows_chat) { -300.0 } else { 0.0 };
        panel(ui, "figures", corner, vec2(aside, shift), |ui| {
            stats::figures(app, showing, ui);
            stats::settings(app, ui, &mut actions);
        });
    }
    let pack = app.showing.as_ref().filter(|_| !is_playing).and_then(|showing| showing.stage.land().pack());
    if let Some(text) = pack.and_then(|pack| credit(pack.manifest())) {
        panel(ui, "credit", Align2::LEFT_BOTTOM, vec2(0.0, -44.0), |ui| {
            ui.set_max_width(300.0);
            ui.add(egui::Label::new(text).wrap());
        });
    }
    if !app.notices.is_empty() {
        let (corner, shift) =
            if is_playing { (Align2::CENTER_TOP, vec2(50.0, 120.0)) } else { (Align2::LEFT_TOP, Vec2::ZERO) };
        panel(ui, "notices", corner, shift, |ui| notices(app, ui, &mut actions));
    }
    let invitation = if ui.input(|input| !input.raw.hovered_files.is_empty()) {
        Some(if app.play.as_ref().is_some_and(crate::play::Play::is_worth_keeping) {
            "Drop it to add it to the game"
        } else {
            "Drop it to open it"
        })
    } else {
        (app.showing.is_none() && !is_playing).then_some("Drop a map here, or press Open")
    };
    match (&app.opening, invitation) {
        (Some((task, _)), _) => actions.extend(task.show(ui, "Opening").then_some(Action::CancelOpening)),
        (None, Some(text)) => centred(ui, "invitation", |ui| _ = ui.heading(text)),
        (None, None) => {}
    }
    actions
}

/// A pack's title, author and licence, if it has either of those.
pub(crate) fn credit(manifest: &Manifest) -> Option<String> {
    let author = manifest.author.as_ref().map(|author| format!("by {author}"));
    let lines = [Some(&manifest.title), author.as_ref(), manifest.licence.as_ref()].into_iter().flatten();
    let lines: Vec<String> = lines.map(|line| farscroll_table::shortened(line, 200)).collect();
    (lines.len() > 1).then(|| lines.join("\n"))
}

fn toolbar(app: &App, map: &Response, ui: &mut Ui, actions: &mut Vec<Action>) {
    close_up(ui);
    if !IS_PAGE {
        game_buttons(app, ui, actions);
    }
    let is_offered = |tool: &&Tool| match tool.action {
        Action::Open | Action::Export if IS_PAGE => false,
        Action::Open => !app.is_joined(),
        Action::Export => {
            !app.is_joined() && !app.is_editing() && app.showing.is_some() && app.offers(Switch::Walls)
        }
        Action::Toggle(switch) => app.offers(switch),
        _ => true,
    };
    for group in TOOLS.into_iter().filter(|group| group.iter().any(|tool| is_offered(&tool))) {
        for tool in group.iter().filter(is_offered) {
            let is_on = matches!(tool.action, Action::Toggle(switch) if app.is_on(switch));
            let button = egui::Button::new(tool.label).selected(is_on);
            actions.extend(keyed(ui, button, tool.shortcut, tool.help).then_some(tool.action));
        }
        ui.separator();
    }
    actions.extend(takes_key(ui, plain_key(Key::Home)).then_some(Action::GoHome));
    let tip = "The zoom, and the square under the pointer.\nDrag with the right button, or use WASD, to pan.\n\
               Turn the wheel, or press + and -, to zoom.";
    let text = app.showing.as_ref().map(|showing| position(showing, map)).unwrap_or_default();
    // A fixed width keeps the buttons still as the numbers change.
    let room = ui.ctx().viewport_rect().width() - ui.min_rect().width() - 4.0 * MARGIN;
    ui.add_sized([room.clamp(0.0, 180.0), 24.0], egui::Label::new(text).truncate()).on_hover_text(tip);
}

/// Brings a bar's buttons nearer together in a narrow window.
pub(crate) fn close_up(ui: &mut Ui) {
    if ui.ctx().viewport_rect().width() < 1200.0 {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (5.0, 7.0);
    }
}

fn game_buttons(app: &App, ui: &mut Ui, actions: &mut Vec<Action>) {
    let known = app.play.as_ref().map(|play| &play.live.known);
    let (is_here, is_hosting) = (app.table().is_some(), known.is_some_and(|known| known.host().is_some()));
    let is_out = known.and_then(|known| known.guest()).is_none_or(|guest| guest.has_ended());
    let mut offer = |is_offered: bool, is_on: bool, Tool { action, label, shortcut, help }: Tool| {
        let shortcut = KeyboardShortcut { modifiers: Modifiers::COMMAND, ..shortcut };
        let button = egui::Button::new(label).selected(is_on);
        actions.extend((is_offered && keyed(ui, button, shortcut, help)).then_some(action));
    };
    let help = "Play on this map, with tokens, sight and fog.";
    offer(
        known.is_none() && app.showing.is_some(),
        true,
        tool(Action::StartGame, "Start a game…", Key::N, help),
    );
    let help = "It has no file yet, and is lost when the window closes.";
    offer(app.is_unsaved(), true, tool(Action::StartGame, "Save this game…", Key::S, help));
    let help = "Paint a map of your own, or change this one.";
    offer(is_here, app.is_editing(), tool(Action::Edit, "Editor", Key::B, help));
    let (label, help) =
        (if is_hosting { "Hosting" } else { "Host" }, "Let players join this game from their own machines.");
    offer(is_here, is_hosting, tool(Action::Host, label, Key::H, help));
    let help = "Play in a game that someone else is hosting.";
    offer(!is_hosting && is_out, false, tool(Action::Join, "Join…", Key::J, help));
    let help = "Disconnect. Your invite lets you come back.";
    offer(app.is_joined(), false, tool(Action::Leave, "Leave", Key::W, help));
}

fn position(Showing { stage, rig, .. }: &Showing, map: &Response) -> String {
    let camera = rig.camera();
    let percent = camera.zoom / native_zoom(stage.land()) * 100.0;
    let zoom = format!("Zoom {percent:.*}%", usize::from(percent < 10.0));
    let Some(pointer) = map.hover_pos() else { return zoom };
    let square =
        camera.world_from_screen(controls::physical(pointer.to_vec2(), map.ctx.pixels_per_point())).floor()
            + 0.0;
    format!("{zoom}   Square {},{}", square.x, square.y)
}

fn legend(app: &App, ui: &mut Ui) {
    let entries: [(Switch, Colour, &str); 6] = [
        (Switch::Walls, overlay::WALL, "wall"),
        (Switch::Walls, overlay::DOOR, "door"),
        (Switch::Walls, overlay::OPEN_DOOR, "open door"),
        (Switch::Walls, overlay::WINDOW, "window"),
        (Switch::Chunks, overlay::OUTLINE, "chunk edge"),
        (Switch::Chunks, overlay::EXIT, "exit"),
    ];
    ui.spacing_mut().interact_size.y = 0.0;
    ui.horizontal(|ui| {
        for (_, [r, g, b, _], name) in entries.into_iter().filter(|&(switch, ..)| app.is_on(switch)) {
            let (_, swatch) = ui.allocate_space(vec2(14.0, 14.0));
            ui.painter().hline(swatch.x_range(), swatch.center().y, (3.0, Color32::from_rgb(r, g, b)));
            ui.label(name);
            ui.add_space(4.0);
        }
        if app.is_on(Switch::Walls) {
            let (_, swatch) = ui.allocate_space(vec2(14.0, 14.0));
            ui.painter().circle_stroke(swatch.center(), 5.0, (2.0, TEXT));
            ui.label("light");
        }
        if app.hides_overlays {
            ui.add_space(8.0);
            ui.strong("Zoom in to see every overlay");
        }
    });
}

fn notices(app: &App, ui: &mut Ui, actions: &mut Vec<Action>) {
    let taken = if app.play.is_some() { SIDE_PANELS } else { stats::WIDTH.max(crate::workshop::WIDTH) }
        + 6.0 * MARGIN;
    ui.set_width((ui.ctx().viewport_rect().width() - taken).clamp(200.0, 560.0));
    for (index, notice) in app.notices.iter().enumerate() {
        ui.horizontal(|ui| {
            if ui.button("×").on_hover_text("Dismiss\nKey: Escape").clicked() {
                actions.push(Action::Dismiss(index));
            }
            ui.add(
                egui::Label::new(RichText::new(&notice.text).color(if notice.is_error {
                    ERROR
                } else {
                    TEXT
                }))
                .wrap(),
            );
        });
    }
    if app.opening.is_none() && ui.input(|input| input.key_pressed(Key::Escape)) {
        actions.push(Action::Dismiss(0));
    }
}
