//! The real app's pointer, keys and panels, with no window.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Role, pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use farscroll_table::{Game, Token};
use farscroll_viewer::{App, Framing, Launch};
use farscroll_world::{TileChange, TileKey, dvec2};

use crate::party::*;
use crate::support::*;

pub const SCALE: f32 = 1.25;

pub struct Seat {
    pub ui: Harness<'static, Option<App>>,
    held: Modifiers,
    /// The texels of each tile, as the renderer would have them.
    pub tiles: Rc<RefCell<HashMap<TileKey, Vec<[u8; 4]>>>>,
    pub desk: Desk,
}

impl Seat {
    /// At 1366x768 and 125%. With no `file`, on the built-in labyrinth.
    pub fn open(desk: Desk, file: &str, framing: Framing) -> Self {
        let path = (!file.is_empty()).then(|| desk.path(file));
        Self::launch(desk, move || Launch { file: path.clone(), framing, ..Launch::default() })
    }

    pub fn launch(desk: Desk, launch: impl Fn() -> Launch + 'static) -> Self {
        let tiles = Rc::new(RefCell::new(HashMap::new()));
        let held_tiles = Rc::clone(&tiles);
        let update = move |ui: &mut egui::Ui, app: &mut Option<App>| {
            let app = app.get_or_insert_with(|| App::new(ui.ctx(), launch()).unwrap());
            app.update(ui);
            for change in app.frame().changes {
                match change {
                    TileChange::Add(key, tile) => _ = held_tiles.borrow_mut().insert(key, tile.texels),
                    TileChange::Remove(key) => _ = held_tiles.borrow_mut().remove(&key),
                    TileChange::RemoveAll => held_tiles.borrow_mut().clear(),
                }
            }
        };
        let builder = Harness::builder().with_size(vec2(1366.0, 768.0) / SCALE).with_pixels_per_point(SCALE);
        Self {
            ui: builder.with_step_dt(1.0 / 60.0).build_ui_state(update, None),
            held: Modifiers::NONE,
            tiles,
            desk,
        }
    }

    pub fn new() -> Self {
        Self::open(Party::new().leave(), "game.fsgame", looking(dvec2(8.0, 5.0), 36.0))
    }

    pub fn app(&self) -> &App {
        self.ui.state().as_ref().unwrap()
    }

    pub fn game(&self) -> &Game {
        self.app().known().unwrap().game()
    }

    pub fn token(&self, name: &str) -> &Token {
        &self.game().tokens[&self.game().token_named(name).unwrap()]
    }

    pub fn place(&self, x: f64, y: f64) -> Pos2 {
        let point = self.app().camera().unwrap().screen_from_world(dvec2(x, y)).as_vec2() / SCALE;
        pos2(point.x, point.y)
    }

    pub fn hold(&mut self, modifiers: Modifiers) {
        self.held = modifiers;
        self.ui.event(Event::ModifiersChanged(modifiers));
    }

    pub fn button(&mut self, button: PointerButton, (x, y): (f64, f64), pressed: bool) {
        let pos = self.place(x, y);
        self.ui.hover_at(pos);
        self.ui.event(Event::PointerButton { pos, button, pressed, modifiers: self.held });
        self.ui.run_steps(2);
    }

    /// With a waypoint at each point between the first and the last. It waits for the walk to end.
    pub fn drag(&mut self, points: &[(f64, f64)]) {
        self.button(PointerButton::Primary, points[0], true);
        for &(x, y) in points.iter().skip(1).take(points.len().saturating_sub(2)) {
            self.ui.hover_at(self.place(x, y));
            self.ui.key_press(Key::Space);
        }
        self.button(PointerButton::Primary, points[points.len() - 1], false);
        self.ui.run_steps(100);
    }

    pub fn key(&mut self, key: Key) {
        self.ui.key_press_modifiers(self.held, key);
        self.ui.run_steps(4);
    }

    pub fn click(&mut self, label: &str) {
        self.ui.get_by_role_and_label(Role::Button, label).click();
        self.ui.run_steps(4);
    }

    pub fn enter(&mut self, text: &str) {
        self.ui.event(Event::Text(text.to_owned()));
        self.key(Key::Enter);
    }

    pub fn fill(&mut self, label: &str, text: &str) {
        self.ui.get_by_role_and_label(Role::TextInput, label).focus();
        self.ui.run_steps(3);
        self.enter(text);
    }

    pub fn shows(&self, text: &str) -> bool {
        self.ui.query_all_by_label_contains(text).next().is_some()
    }
}
