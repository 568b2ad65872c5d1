//! A GM's window that hosts, and a player's that joins it.

use egui::{Key, Role};
use egui_kittest::kittest::Queryable;
use farscroll_world::dvec2;

use crate::evening::*;

#[test]
fn a_move_shows_at_once_reveals_nothing_and_is_taken_back_if_refused() {
    let mut both = Evening::after("");
    assert!(both.alice.app().title().unwrap().starts_with("Alice at 127.0.0.1") && !both.alice.shows("Maps"));
    // The GM's window now holds the game, so the host can answer nothing.
    both.gm.ui.run_steps(1);
    (0..3).for_each(|_| both.alice.key(Key::ArrowRight));
    both.alice.ui.run_steps(60);
    assert_eq!(
        (both.alice.stands("Ann"), both.alice.token("Ann").at),
        (Some(dvec2(5.5, 4.5)), dvec2(2.5, 4.5))
    );
    both.until("the moves", |both| {
        both.gm.stands("Ann") == Some(dvec2(5.5, 4.5)) && both.alice.token("Ann").at == dvec2(5.5, 4.5)
    });

    both.gm.ui.run_steps(1);
    both.alice.key(Key::ArrowRight);
    both.alice.ui.run_steps(30);
    assert_eq!(both.alice.stands("Ann"), Some(dvec2(6.5, 4.5)));
    both.type_as_gm("wall add 6,0 6,10");
    both.until("the refusal", |both| {
        both.alice.shows("blocked") && both.alice.stands("Ann") == Some(dvec2(5.5, 4.5))
    });
}

#[test]
fn they_talk_and_the_gm_runs_the_table_from_the_players_panel() {
    let mut both = Evening::after("");
    both.alice.key(Key::Enter);
    both.alice.enter("It's dark -- # who goes there?");
    both.alice.enter("/roll 3d1+4");
    both.alice.enter("/roll nothing");
    both.until("the chat", |both| {
        both.gm.shows("Alice: It's dark -- # who goes there?")
            && both.gm.shows("= 7")
            && both.alice.shows("Expected dice")
    });

    both.type_as_gm("token use Ben");
    both.gm.ui.get_by_role_and_label(Role::Button, "Give selected").click();
    both.until("the gift", |both| both.alice.token("Ben").owners.len() == 1);
    both.type_as_gm("pull 25,5");
    both.until("the pull", |both| {
        both.alice.app().camera().unwrap().centre.distance(dvec2(25.0, 5.0)) < 0.01
    });

    both.gm.click("Stop");
    both.until("the loss", |both| both.alice.shows("connection is lost") && !both.gm.shows("connected"));
}

#[test]
fn a_removed_player_is_told_so_and_can_leave() {
    let mut both = Evening::after("");
    both.type_as_gm("player remove Alice");
    both.until("the end", |both| both.alice.shows("revoked"));
    both.alice.key(Key::ArrowRight);
    both.alice.ui.run_steps(30);
    assert!(both.alice.stands("Ann") == Some(dvec2(2.5, 4.5)) && both.alice.shows("Join…"));
    both.alice.click("Leave");
    assert!(both.alice.stands("Wanderer").is_some());
}

#[test]
fn hosting_starts_at_the_address_that_was_just_typed() {
    let mut party = crate::party::Party::new();
    let mut hosting = farscroll_table::Hosting::default();
    "127.0.0.1:0".clone_into(&mut hosting.listen);
    party.table.set_hosting(hosting).unwrap();
    let (mut gm, port) = (
        crate::seat::Seat::open(party.leave(), "game.fsgame", Default::default()),
        crate::servers::free_port(),
    );
    gm.click("Players");
    gm.ui.get_by_label("Network settings").click();
    gm.ui.run_steps(30);
    gm.ui.get_by_role_and_label(Role::TextInput, "Listen at").focus();
    gm.ui.run_steps(3);
    gm.ui.event(egui::Event::Text(format!("127.0.0.1:{port}")));
    gm.ui.run_steps(3);
    // The press and the release come within one frame.
    let (pos, button) = (
        gm.ui.get_by_role_and_label(Role::Button, "Start hosting").rect().center(),
        egui::PointerButton::Primary,
    );
    let click = [true, false].map(|pressed| egui::Event::PointerButton {
        pos,
        button,
        pressed,
        modifiers: Default::default(),
    });
    gm.ui.input_mut().events.extend([egui::Event::PointerMoved(pos)].into_iter().chain(click));
    gm.ui.run_steps(4);
    assert!(gm.shows(&format!("http://127.0.0.1:{port}/")));
}
