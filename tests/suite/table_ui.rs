//! A game played through the real app's pointer, keys and panels, with no window.

use egui::{Event, Key, Modifiers, PointerButton, Role};
use egui_kittest::kittest::Queryable;
use farscroll_table::Shape;
use farscroll_viewer::Framing;
use farscroll_world::{DVec2, DoorState, Fixture, dvec2};

use crate::party::*;
use crate::seat::*;
use crate::support::*;

#[test]
fn a_drag_is_one_command_and_one_undo_and_the_ground_stays_put() {
    let mut seat = Seat::new();
    let camera = seat.app().camera();
    seat.key(Key::F2);
    seat.drag(&[(2.4, 4.3), (6.7, 1.2), (8.1, 2.9)]);
    assert!(seat.shows("> token move Ann 6.5,1.5 8.5,2.5"));
    seat.key(Key::F2);
    seat.hold(Modifiers::SHIFT);
    seat.drag(&[(8.5, 2.5), (7.25, 3.75)]);
    seat.hold(Modifiers::NONE);
    assert_eq!(seat.token("Ann").at, dvec2(7.25, 3.75));

    seat.drag(&[(1.0, 1.0), (9.0, 9.0)]);
    seat.drag(&[(2.5, 7.5), (3.5, 8.5)]);
    seat.key(Key::ArrowLeft);
    assert!(seat.shows("2 tokens") && seat.app().camera() == camera);
    let places = |seat: &Seat| ["Ann", "Ben"].map(|name| seat.token(name).at.floor());
    assert_eq!(places(&seat), [dvec2(7.0, 4.0), dvec2(2.0, 8.0)]);
    seat.hold(Modifiers::COMMAND);
    _ = [Key::Z; 4].map(|key| seat.key(key));
    assert_eq!(places(&seat), [dvec2(2.0, 4.0), dvec2(2.0, 7.0)]);
    seat.key(Key::D);
    assert!(seat.game().token_named("Ann 2").and(seat.game().token_named("Ben 2")).is_some());
    seat.hold(Modifiers::NONE);
    seat.key(Key::Delete);
    assert_eq!(seat.game().tokens.len(), 2);
}

#[test]
fn a_move_is_animated_and_the_camera_can_follow_it() {
    let mut seat = Seat::new();
    seat.drag(&[(2.5, 4.5)]);
    seat.click("Follow");
    seat.key(Key::Enter);
    seat.enter("token move Ann 9.5,4.5");
    let centres = (0..90).map(|_| {
        seat.ui.step();
        seat.app().camera().unwrap().centre
    });
    let centres: Vec<DVec2> = centres.collect();
    assert!(centres.windows(2).all(|pair| pair[0].distance(pair[1]) < 0.7) && centres[20].x < 7.0);
    assert!(centres[89].distance(dvec2(9.5, 4.5)) < 0.05);
}

#[test]
fn through_a_players_eyes_the_mouse_has_only_their_rights() {
    let mut seat = Seat::new();
    _ = [Key::M; 2].map(|key| seat.key(key));
    seat.ui.run_steps(90);
    assert!(!seat.shows("Reveal") && !seat.shows("Map Settings"));
    seat.drag(&[(2.5, 4.5), (11.5, 4.5)]);
    assert!(seat.shows("the way is blocked"));
    seat.drag(&[(2.5, 7.5), (4.5, 7.5)]);
    seat.drag(&[(10.0, 4.5)]);
    assert!(seat.shows("no token beside") && seat.token("Ben").at == dvec2(2.5, 7.5));
    seat.drag(&[(2.5, 4.5), (9.5, 4.5)]);
    seat.drag(&[(10.0, 4.5)]);
    seat.key(Key::ArrowRight);
    assert_eq!(seat.token("Ann").at, dvec2(10.5, 4.5));
    seat.hold(Modifiers::SHIFT);
    seat.drag(&[(10.5, 4.5), (10.0, 4.5)]);
    seat.hold(Modifiers::NONE);
    seat.drag(&[(10.0, 4.5), (11.5, 4.5)]);
    assert_eq!(seat.token("Ann").at, dvec2(11.5, 4.5), "a token in a doorway is taken before the door");
    seat.click("Tokens");
    assert!(seat.ui.query_by_role_and_label(Role::Button, "Ann").is_some() && !seat.shows("Ben"));
}

#[test]
fn a_token_that_stands_on_a_light_is_taken_before_the_light() {
    let mut party = Party::new();
    party.ok("light add 2.5,4.5");
    let mut seat = Seat::open(party.leave(), "game.fsgame", looking(dvec2(8.0, 5.0), 36.0));
    seat.drag(&[(2.5, 4.5), (5.5, 4.5)]);
    assert_eq!(seat.token("Ann").at, dvec2(5.5, 4.5));
    seat.drag(&[(2.5, 4.5)]);
    assert!(seat.shows("Light at 2.5,4.5"));
}

#[test]
fn each_tool_forms_its_command() {
    let mut seat = Seat::new();
    let drags = [
        (Key::O, "template circle 4,2 3"),
        (Key::K, "template cone 4,2 7,2"),
        (Key::L, "template line 4,2 7,2"),
        (Key::R, "measure 4.5,2.5 7.5,2.5"),
        (Key::X, "wall add 4,2 7,2"),
        (Key::Y, "door add 4,2 7,2"),
        (Key::E, "fog reveal 4,1 8,3"),
        (Key::H, "fog hide 4,1 8,3"),
        (Key::B, "draw 4.1,2.02"),
        (Key::J, "light add 4,2 --radii 1.5,3"),
        (Key::P, "ping 7.1,2"),
    ];
    for (key, command) in drags {
        seat.key(key);
        seat.drag(&[
            (4.1, 2.02),
            (
                7.1,
                if matches!(key, Key::E | Key::H) {
                    1.9
                } else if key == Key::R {
                    2.1
                } else {
                    2.0
                },
            ),
        ]);
        seat.key(Key::F2);
        assert!(seat.shows(&format!("> {command}")), "{command}");
        seat.key(Key::F2);
    }
    for (key, text) in [(Key::N, "A trap"), (Key::T, "Old Tom"), (Key::U, "Wind")] {
        seat.key(key);
        seat.drag(&[(6.2, 8.2)]);
        seat.enter(text);
    }
    assert_eq!(seat.token("Old Tom").at, dvec2(6.5, 8.5));
    assert!(
        seat.game()
            .overlays
            .values()
            .any(|note| note.hidden && note.shape == Shape::Note { text: "A trap".to_owned() })
    );
    seat.key(Key::Z);
    seat.drag(&[(6.0, 8.0)]);
    assert_eq!(seat.game().overlays.len(), 5);
}

#[test]
fn panels_change_tokens_doors_and_the_map_and_fit_a_small_screen() {
    let mut seat = Seat::new();
    seat.drag(&[(2.5, 4.5)]);
    seat.fill("Hit points", "20");
    seat.fill("Hit points", "-6");
    seat.click("Bob");
    seat.ui.get_by_label("Sight and light").click();
    seat.ui.run_steps(30);
    seat.fill("Darkvision", "30");
    let ann = seat.token("Ann");
    assert_eq!((ann.hp, ann.max_hp, ann.darkvision, ann.owners.len()), (Some(14), Some(20), 6.0, 2));

    seat.button(PointerButton::Secondary, (10.0, 4.5), true);
    seat.button(PointerButton::Secondary, (10.0, 4.5), false);
    seat.click("Lock");
    assert!(
        matches!(seat.game().fixtures.values().next(), Some(Fixture::Door(door)) if door.state == DoorState::Locked)
    );

    seat.click("Map Settings");
    seat.fill("A square is", "1.5");
    seat.fill("Units", "wasd");
    seat.click("Dark");
    let board = &seat.game().maps[&seat.game().gm_map()];
    assert_eq!((board.scale, &*board.units, board.ambient), (1.5, "wasd", Some([0; 3])));
    assert_eq!(seat.app().camera().unwrap().centre, dvec2(8.0, 5.0), "typing moves nothing");
    let window = seat.ui.ctx.viewport_rect();
    let outside = seat
        .ui
        .query_all_by_role(Role::Button)
        .filter(|button| !window.contains_rect(button.rect().scale_from_center(0.9)));
    assert_eq!(outside.map(|button| format!("{button:?}")).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn damage_reaches_all_that_are_selected_and_a_rename_does_not_lose_the_next_click() {
    let mut seat = Seat::new();
    seat.drag(&[(2.5, 4.5)]);
    seat.ui.get_by_role_and_label(Role::TextInput, "Name").focus();
    seat.ui.run_steps(3);
    seat.ui.event(Event::Text("Anna".to_owned()));
    seat.ui.step();
    let pos = seat.ui.get_by_role_and_label(Role::Button, "Bob").rect().center();
    let click = [true, false].map(|pressed| Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    });
    seat.ui.hover_at(pos);
    seat.ui.step();
    seat.ui.input_mut().events.extend(click);
    seat.ui.run_steps(3);
    assert_eq!(seat.token("Anna").owners.len(), 2);

    seat.fill("Hit points", "9");
    seat.drag(&[(1.0, 1.0), (9.0, 9.0)]);
    seat.fill("Hit points", "-2");
    assert!(seat.shows("Ben has no hit points") && seat.token("Anna").hp == Some(9));
    seat.fill("Hit points", "8");
    seat.fill("Hit points", "-2");
    assert_eq!(["Anna", "Ben"].map(|name| seat.token(name).hp), [Some(6); 2]);
}

#[test]
fn the_console_completes_recalls_and_explains() {
    let mut seat = Seat::new();
    seat.key(Key::Enter);
    for part in ["tok", "mo", "b"] {
        seat.ui.event(Event::Text(part.to_owned()));
        seat.key(Key::Tab);
    }
    seat.enter("4,4");
    assert_eq!(seat.token("Ben").at, dvec2(4.5, 4.5));
    seat.enter("token shw Ben");
    assert!(seat.shows("did you mean \"show\"?"));
    _ = [Key::ArrowUp; 2].map(|key| seat.key(key));
    seat.enter(" 6,6");
    assert!(seat.shows("> token move Ben 4,4 6,6"));
    seat.ui.event(Event::Paste(
        "token add Orc 1,1\r\n# a comment\ntoken add Orc 2,2\ntoken remove Orc\n".to_owned(),
    ));
    seat.ui.run_steps(10);
    assert_eq!(seat.token("Orc").at, dvec2(1.0, 1.0), "a paste stops at its first refusal");
    seat.key(Key::Escape);
    assert!(!seat.shows("> token") && seat.shows("Hit points"), "Escape closes the console and nothing else");
}

#[test]
fn the_browser_and_the_switcher_jump_and_a_game_reopens_at_its_last_token() {
    let mut seat = Seat::new();
    seat.click("Browse");
    eventually("the chunks", || {
        seat.ui.step();
        seat.shows("12 of 12 chunks").then_some(())
    });
    seat.click("door");
    assert!(seat.shows("1 of 12 chunks"));
    seat.click("C1");
    seat.ui.run_steps(90);
    assert_eq!(seat.app().camera().unwrap().centre, dvec2(12.5, 2.5));

    seat.click("Maps");
    seat.click("Add an open grid…");
    seat.enter("Road");
    seat.drag(&[(9.0, 9.0), (2.0, 7.0)]);
    seat.click("Road");
    seat.click("Bring the party here");
    seat.drag(&[(3.2, 3.2)]);
    assert_eq!((seat.token("Ann").at, seat.token("Ben").at), (dvec2(3.5, 3.5), dvec2(4.5, 3.5)));
    seat.click("Tokens");
    seat.click("Ben");

    let Seat { ui, desk, .. } = seat;
    drop(ui);
    let seat = Seat::open(desk, "game.fsgame", Framing::default());
    assert_eq!(seat.app().camera().unwrap().centre, dvec2(4.5, 3.5));
}

#[test]
fn viewing_a_pack_offers_a_game_and_a_game_saves_a_copy() {
    let mut seat = Seat::open(Party::new().leave(), "out.fspack", Framing::default());
    seat.click("Start a game…");
    seat.enter(&seat.desk.path("game").to_string_lossy());
    assert!(seat.shows("already exists"));
    seat.click("Cancel");
    seat.click("Start a game…");
    seat.click("Start");
    seat.click("Save a Copy…");
    seat.click("Save");
    assert_eq!(seat.app().title().as_deref(), Some("Rooms"));
    assert!(farscroll_table::is_game(&seat.desk.path("Rooms copy.fsgame")));
}
