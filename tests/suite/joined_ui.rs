//! A GM's window that hosts, and a player's that joins it.

use egui::{Key, Modifiers, Role};
use egui_kittest::kittest::Queryable;
use farscroll_table::Person;
use farscroll_viewer::Framing;
use farscroll_world::{DVec2, dvec2};

use crate::party::*;
use crate::seat::*;
use crate::support::*;

struct Evening {
    gm: Seat,
    alice: Seat,
}

impl Seat {
    /// As a real window does when it has drawn a frame.
    fn release(&mut self) {
        self.ui.state_mut().as_mut().unwrap().release();
    }

    fn stands(&self, token: &str) -> Option<DVec2> {
        self.app().place_of(token)
    }
}

impl Evening {
    fn new() -> Self {
        let mut party = Party::new();
        // The window hosts as the game was last hosted, and tests keep to loopback.
        let mut hosting = farscroll_table::Hosting::default();
        "127.0.0.1:0".clone_into(&mut hosting.listen);
        party.table.set_hosting(hosting).unwrap();
        let mut gm = Seat::open(party.leave(), "game.fsgame", looking(dvec2(8.0, 5.0), 36.0));
        gm.click("Host");
        let invite = gm.game().invites(Person::Player(gm.game().player_named("Alice").unwrap())).remove(0);
        assert!(
            gm.shows("Hosting at") && gm.shows(invite.split('#').next().unwrap()) && !gm.shows("connected")
        );
        gm.release();
        let mut alice = Seat::open(Desk::new(), "", Framing::default());
        alice.click("Join…");
        alice.enter("rubbish");
        assert!(alice.shows("not an invite"));
        alice.hold(Modifiers::COMMAND);
        alice.key(Key::A);
        alice.hold(Modifiers::NONE);
        alice.enter(&invite);
        let mut evening = Self { gm, alice };
        evening.until("joining", |both| both.alice.stands("Ann").is_some() && both.gm.shows("connected"));
        evening
    }

    #[track_caller]
    fn until(&mut self, what: &str, is_so: impl Fn(&Self) -> bool) {
        eventually(what, || {
            for seat in [&mut self.gm, &mut self.alice] {
                seat.ui.run_steps(4);
                seat.release();
            }
            is_so(self).then_some(())
        });
    }

    fn type_as_gm(&mut self, line: &str) {
        self.gm.key(Key::Enter);
        self.gm.enter(line);
        self.gm.key(Key::Escape);
    }
}

#[test]
fn a_move_shows_at_once_reveals_nothing_and_is_taken_back_if_refused() {
    let mut both = Evening::new();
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
    let mut both = Evening::new();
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
    let mut both = Evening::new();
    both.type_as_gm("player remove Alice");
    both.until("the end", |both| both.alice.shows("revoked"));
    both.alice.click("Leave");
    assert!(both.alice.stands("Wanderer").is_some());
}
