//! Labyrinths, stitching and portals, through the app's own panels and pointer.

use egui::{Event, Key, Modifiers, PointerButton, Role};
use egui_kittest::kittest::Queryable;
use farscroll_table::Table;
use farscroll_viewer::{Framing, IMPORTER};
use farscroll_world::{Maze, dvec2};

use crate::party::*;
use crate::seat::*;
use crate::support::*;

impl Seat {
    fn maze(&self) -> Maze {
        self.game().maps.values().find_map(|board| board.maze.clone()).unwrap()
    }

    fn type_into(&mut self, label: &str, text: &str) {
        self.ui.get_by_role_and_label(Role::TextInput, label).focus();
        self.ui.run_steps(3);
        self.ui.event(Event::Text(text.to_owned()));
        self.ui.run_steps(3);
    }

    /// From the browser, which must be open.
    fn carry(&mut self, chunk: &str, to: (f64, f64)) {
        let pos = eventually(chunk, || {
            self.ui.step();
            self.ui.query_by_role_and_label(Role::Button, chunk).map(|card| card.rect().center())
        });
        self.ui.hover_at(pos);
        self.ui.event(Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed: true,
            modifiers: Modifiers::NONE,
        });
        self.ui.run_steps(2);
        self.ui.hover_at(self.place(to.0, to.1));
        self.ui.run_steps(3);
        self.button(PointerButton::Primary, to, false);
    }
}

#[test]
fn the_bare_window_is_ready_to_walk_and_can_be_saved() {
    let mut seat = Seat::open(Desk::new(), "", Framing::default());
    let start = seat.token("Wanderer").at;
    assert!(seat.token("Wanderer").light.is_some() && seat.shows("arrow keys"));
    _ = [Key::ArrowDown; 9].map(|key| seat.key(key));
    let stopped = seat.token("Wanderer").at;
    assert!(stopped.y > start.y && stopped.y < 10.0 && seat.shows("the way is blocked"));
    seat.click("Save this game…");
    let path = seat.desk.path("kept.fsgame");
    seat.enter(&path.to_string_lossy());
    seat.key(Key::ArrowUp);
    assert!(!seat.shows("Save this game") && seat.app().table().unwrap().path() == Some(&path));
    let Seat { ui, desk, .. } = seat;
    drop(ui);
    let mut table = Table::open(&desk.path("kept.fsgame"), IMPORTER).unwrap();
    assert!(
        table.missing_packs().is_empty()
            && table.game().tokens.values().all(|token| token.at == stopped - dvec2(0.0, 1.0))
    );
}

#[test]
fn the_panel_tunes_a_labyrinth_edits_its_tiles_and_runs_the_checks() {
    let desk = Party::in_maze(Desk::new(), "--seed 3").leave();
    let mut seat = Seat::open(desk, "game.fsgame", looking(dvec2(15.0, 5.0), 12.0));
    seat.key(Key::F10);
    seat.type_into("Tags", "corridor");
    assert!(seat.shows("they lack a junction"));
    seat.click("Revert");
    seat.click("cave");
    seat.click("crypt");
    seat.ui.get_by_role_and_label(Role::CheckBox, "Shifting").click();
    seat.ui.run_steps(3);
    assert_eq!(seat.maze().tags, "");
    seat.click("Apply");
    assert_eq!((&*seat.maze().tags, seat.maze().shifting), ("cave or crypt", true));

    seat.key(Key::Num2);
    seat.drag(&[(35.0, 15.0)]);
    seat.click("Re-roll");
    seat.key(Key::F6);
    seat.carry("Camp", (35.0, 15.0));
    seat.key(Key::F2);
    assert!(seat.shows("> maze reroll 35.5,15.5") && seat.shows("> maze swap 35,15 Camp"));
    seat.key(Key::F2);
    seat.drag(&[(35.0, 15.0)]);
    assert!(seat.shows("cave, junction, light") && seat.shows("Pinned"));

    seat.key(Key::F10);
    ["Survival checks", "Pass", "Fail", "Fail", "End the round"]
        .into_iter()
        .for_each(|button| seat.click(button));
    assert!(seat.shows("Difficulty 13") && seat.shows("A bad round"));
    seat.ui.get_all_by_role_and_label(Role::Button, "Now").last().unwrap().click();
    seat.ui.run_steps(200);
    let (ann, camera) = (seat.token("Ann"), seat.app().camera().unwrap());
    assert!(
        seat.game().maps[&ann.map].name == "The Old Cistern"
            && seat.game().gm_map() == ann.map
            && camera.centre == ann.at
    );
}

#[test]
fn chunks_are_dragged_onto_a_map_and_portals_are_clicked_in() {
    let desk = Desk::new();
    assert!(desk.farscroll("new -o game.fsgame").output().unwrap().status.success());
    let mut seat = Seat::open(desk, "game.fsgame", looking(dvec2(0.0, 0.0), 20.0));
    seat.key(Key::F6);
    seat.carry("Camp", (0.2, 0.1));
    seat.carry("Den", (11.0, -2.0));
    let corners = |seat: &Seat| {
        seat.game()
            .pieces
            .values()
            .map(|piece| piece.placement.world_from_chunk().transform_point2(dvec2(2.5, 0.0)))
            .collect::<Vec<_>>()
    };
    // The den's exit, at the top of its square 3, meets the camp's on the right.
    assert_eq!(corners(&seat), [dvec2(-2.5, -5.0), dvec2(5.0, -2.5)]);
    seat.key(Key::F6);
    seat.key(Key::Num2);
    seat.button(PointerButton::Primary, (10.0, -3.0), true);
    seat.ui.hover_at(seat.place(5.0, -9.0));
    seat.ui.run_steps(2);
    seat.button(PointerButton::Primary, (-10.0, 3.0), false);
    assert!(corners(&seat)[1].x < -5.0);
    seat.drag(&[(-10.0, 3.0)]);
    seat.key(Key::Delete);
    assert_eq!(seat.game().pieces.len(), 1);

    seat.key(Key::Num3);
    seat.drag(&[(0.2, -0.8)]);
    seat.drag(&[(8.2, 6.2)]);
    assert_eq!(
        seat.game().portals.values().map(|portal| portal.at).collect::<Vec<_>>(),
        [dvec2(8.5, 6.5), dvec2(0.5, -0.5)]
    );
    seat.key(Key::Z);
    seat.drag(&[(8.5, 6.5)]);
    assert!(seat.game().portals.is_empty());
}
