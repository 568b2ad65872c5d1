//! The turn order's window, step by step, with a GM and two players.

use egui::{Event, Key, Modifiers, PointerButton, Role};
use egui_kittest::kittest::{NodeT, Queryable};
use farscroll_renderer::{Mark, Picture, Place};
use farscroll_table::{Audience, Turns};
use farscroll_world::dvec2;

use crate::evening::*;
use crate::seat::*;

const FIGHT: &str =
    "player set gm --name Sam\ntoken add Orc 6.5,1.5\nturn add Ann 20\nturn add Ben 10\nturn add Orc 5";
const ALICE: [u8; 4] = [52, 120, 220, 255];

impl Seat {
    fn turns(&self) -> Turns {
        self.app().known().unwrap().turns(Audience::Gm).into_owned()
    }

    fn order(&self) -> String {
        self.turns().entries.iter().map(|entry| entry.token.clone()).collect::<Vec<_>>().join(" ")
    }

    fn sum(&self, token: &str) -> f64 {
        self.app().known().unwrap().path_of(Audience::Gm, None, token).map_or(0.0, |path| path.sum())
    }

    fn tick(&mut self, label: &str) {
        self.ui.get_by_role_and_label(Role::CheckBox, label).click();
        self.ui.run_steps(4);
    }

    fn entry<'a>(&'a self, name: &'a str) -> egui_kittest::Node<'a> {
        self.ui.get_by_role_and_label(Role::Button, name)
    }

    fn tap(&mut self, button: PointerButton, at: (f64, f64)) {
        [true, false].into_iter().for_each(|pressed| self.button(button, at, pressed));
    }

    fn picture(&mut self) -> Picture {
        self.ui.state_mut().as_mut().unwrap().frame().picture
    }

    /// The discs in Alice's colour at a point, each as its radius in squares and whether it is hollow.
    fn discs(&mut self, x: f64, y: f64) -> Vec<(f64, bool)> {
        let camera = self.app().camera().unwrap();
        let disc = |mark: Mark| match mark {
            Mark::Disc { centre, radius, fill, rim, .. }
                if centre.distance(camera.screen_from_world(dvec2(x, y))) < 1.0
                    && [fill, rim].contains(&ALICE) =>
            {
                Some((f64::from(radius) / camera.zoom, fill[3] == 0))
            }
            _ => None,
        };
        self.picture().marks.into_iter().filter_map(disc).collect()
    }

    /// The text on a square, from the top down.
    fn numbers(&mut self, x: f64, y: f64) -> String {
        let (camera, mut labels) = (self.app().camera().unwrap(), Vec::new());
        for label in self.picture().labels {
            if let Place::On(at) = label.place
                && camera.world_from_screen(at).floor() == dvec2(x, y)
            {
                labels.push((at.y as i64, label.text));
            }
        }
        labels.sort();
        labels.into_iter().map(|label| label.1).collect::<Vec<_>>().join("/")
    }
}

impl Evening {
    fn fighting() -> Self {
        let mut all = Self::after(FIGHT);
        all.gm.click("Players");
        all.alice.click("Follow");
        all
    }

    #[track_caller]
    fn all_read(&mut self, text: &str) {
        let mut have = [false; 3];
        self.until(text, |all| {
            for (has, seat) in have.iter_mut().zip([&all.gm, &all.alice, &all.bob]) {
                *has |= seat.shows(text);
            }
            have == [true; 3]
        });
    }
}

#[test]
fn the_gm_builds_the_order_and_a_player_ends_their_turn() {
    let mut all = Evening::after("token add Orc 6.5,1.5\ntoken add Imp 25.5,5.5");
    all.gm.click("Players");
    all.gm.hold(Modifiers::COMMAND);
    all.gm.key(Key::A);
    all.gm.hold(Modifiers::NONE);
    all.gm.key(Key::F12);
    all.gm.click("Add");
    all.type_as_gm("turn add Imp 100");
    all.gm.fill("Initiative of Ben", "50");
    all.until("the order", |all| all.alice.shows("Round 1") && all.alice.turns().entries.len() == 3);
    all.alice.click("Roll initiative…");
    all.alice.enter("30");
    all.until("her initiative", |all| {
        all.gm.turns().entries.iter().any(|entry| entry.initiative == Some(30.0))
    });
    all.gm.click("Roll");
    all.gm.click("Sort");
    assert_eq!(all.gm.order(), "Imp Ben Ann Orc");

    let [from, to] = ["Orc", "Ben"].map(|name| all.gm.entry(name).rect().center());
    for (pos, pressed) in [(from, true), (to, false)] {
        all.gm.ui.hover_at(pos);
        all.gm.ui.run_steps(3);
        all.gm.ui.event(Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        });
        all.gm.ui.run_steps(3);
    }
    assert_eq!(all.gm.order(), "Imp Orc Ben Ann");
    all.gm.click("Imp");
    all.until("the view", |all| all.gm.app().camera().unwrap().centre.distance(dvec2(25.5, 5.5)) < 0.1);
    ["Next turn", "Next turn", "Next turn", "Previous"].into_iter().for_each(|button| all.gm.click(button));
    all.until("Bob's turn", |all| all.bob.order() == "Ben Ann Orc" && all.alice.order() == "Ben Ann Orc");
    assert!(all.alice.entry("End my turn").accesskit_node().is_disabled());
    all.bob.click("End my turn");
    all.until("Alice's turn", |all| all.alice.shows("It is your turn"));
    all.alice.click("End my turn");
    all.all_read("Round 2");
    all.gm.entry("Orc").click_secondary();
    all.gm.ui.run_steps(3);
    all.gm.click("Remove from the order");
    assert_eq!(all.gm.order(), "Imp Ben Ann");
}

#[test]
fn the_padlock_and_its_options_hold_players_and_tell_everyone() {
    let mut all = Evening::fighting();
    assert!(!all.gm.shows("Player Movement Lock"));
    all.gm.click("Locking");
    all.all_read("GM Sam turned on locking features");
    let banner = all.alice.ui.get_by_label("GM Sam turned on locking features").rect();
    assert!(
        banner.bottom() <= 768.0 / SCALE * 0.2
            && all
                .alice
                .ui
                .ctx
                .layer_id_at(banner.center())
                .is_none_or(|layer| layer.order != egui::Order::Tooltip)
    );

    // Bob is in mid-drag when the lock comes.
    all.bob.button(PointerButton::Primary, (2.5, 7.5), true);
    all.bob.ui.hover_at(all.bob.place(5.5, 7.5));
    all.gm.tick("Player Movement Lock");
    all.all_read("Player Movement is locked");
    all.bob.button(PointerButton::Primary, (5.5, 7.5), false);
    (0..30).for_each(|_| all.bob.ui.key_press(Key::ArrowRight));
    all.all_read("Player Bob could not move due to initiative lock");
    let since = all.alice.ui.ctx.input(|input| input.time);
    all.until("the box to go", |all| !all.alice.shows("due to initiative lock"));
    assert!(
        all.alice.ui.ctx.input(|input| input.time) < since + 4.0
            && all.bob.stands("Ben") == Some(dvec2(2.5, 7.5))
    );

    all.gm.tick("Player moves with initiative");
    all.until("her freedom", |all| !all.alice.turns().cannot_move);
    all.alice.key(Key::ArrowRight);
    all.until("her move", |all| all.gm.token("Ann").at == dvec2(3.5, 4.5));

    all.gm.tick("Player Chat Lock");
    all.all_read("Player Chat is locked");
    all.alice.key(Key::Enter);
    all.alice.enter("Look out!");
    all.all_read("Player Alice can not chat due to initiative lock");
    all.gm.tick("Player chats with initiative");
    all.until("her voice", |all| !all.alice.turns().cannot_chat);
    all.alice.key(Key::Enter);
    all.all_read("Alice: Look out!");
    all.bob.key(Key::Enter);
    all.bob.enter("/gm May I?");
    all.until("his message", |all| all.gm.shows("May I?"));

    all.gm.click("Locking");
    all.all_read("GM Sam turned off locking features");
    assert!(
        !all.gm.shows("Player Chat Lock")
            && all.gm.turns().locks.chat_initiative
            && !all.bob.turns().cannot_move
    );
}

#[test]
fn paths_are_shown_edited_and_reset() {
    let mut all = Evening::fighting();
    assert!(!all.gm.shows("Path of Ann"));
    all.gm.click("Track paths");
    all.all_read("Path of Orc");
    all.type_as_gm("token set Ann --speed 15ft");
    all.until("her speed", |all| all.alice.token("Ann").speed.is_some());
    all.alice.button(PointerButton::Primary, (2.5, 4.5), true);
    all.alice.ui.hover_at(all.alice.place(6.5, 4.5));
    all.alice.ui.run_steps(3);
    let dragging = all.alice.picture();
    let count = |colour: [u8; 4]| {
        dragging
            .marks
            .iter()
            .filter(|mark| matches!(mark, Mark::Disc { fill, .. } if *fill == colour))
            .count()
    };
    assert!(dragging.labels.iter().any(|label| label.text == "20 of 15 ft"));
    assert_eq!([[112, 236, 128, 255], [255, 48, 48, 255]].map(count), [3, 1]);
    all.alice.button(PointerButton::Primary, (6.5, 4.5), false);
    all.all_read("Ann has moved");
    all.until("the walk", |all| {
        [&all.gm, &all.alice, &all.bob].iter().all(|seat| seat.stands("Ann") == Some(dvec2(6.5, 4.5)))
    });

    // Everyone has the start, and only one who hovers has the path.
    assert!(
        matches!(all.bob.discs(2.5, 4.5)[..], [(0.05..0.08, false)]) && all.bob.discs(4.5, 4.5).is_empty()
    );
    all.bob.ui.hover_at(all.bob.place(6.5, 4.5));
    all.bob.ui.run_steps(3);
    assert!(
        all.bob.discs(4.5, 4.5).len() == 1
            && all.bob.numbers(6.0, 4.0) == "20"
            && all.gm.discs(4.5, 4.5).is_empty()
    );
    all.gm.entry("Ann").hover();
    all.gm.ui.run_steps(3);
    assert_eq!(all.gm.discs(4.5, 4.5).len(), 1);

    all.alice.click("Path of Ann");
    assert_eq!([3.0, 4.0, 5.0, 6.0].map(|x| all.alice.numbers(x, 4.0)), ["5", "5", "5", "20"]);
    for at in [(3.5, 4.5), (4.5, 4.5), (4.5, 4.5), (4.5, 5.5), (6.5, 4.5)] {
        all.alice.tap(PointerButton::Primary, at);
    }
    all.alice.tap(PointerButton::Secondary, (5.5, 4.5));
    all.until("the edits", |all| {
        all.alice.sum("Ann") == 40.0 && all.bob.sum("Ann") == 40.0 && all.alice.numbers(5.0, 4.0).is_empty()
    });
    assert_eq!(
        [(3.0, 4.0), (4.0, 4.0), (4.0, 5.0), (6.0, 4.0)].map(|(x, y)| all.alice.numbers(x, y)),
        ["10", "15", "5", "10/40"]
    );
    all.bob.click("Path of Ann");
    let (single, double) = (all.bob.discs(4.5, 5.5)[0], all.bob.discs(3.5, 4.5)[0]);
    assert!(!single.1 && double.1 && double.0 > single.0 && all.bob.discs(5.5, 4.5).is_empty());
    assert_eq!([3.0, 4.0, 6.0].map(|x| all.bob.numbers(x, 4.0)), ["", "15", "40"]);

    all.bob.entry("Ann").click_secondary();
    all.bob.ui.run_steps(3);
    assert!(all.bob.entry("Reset position").accesskit_node().is_disabled());
    all.alice.entry("Ann").click_secondary();
    all.alice.ui.run_steps(3);
    all.alice.click("Reset position");
    all.until("the reset", |all| {
        all.bob.stands("Ann") == Some(dvec2(2.5, 4.5)) && !all.bob.shows("Ann has moved")
    });
}
