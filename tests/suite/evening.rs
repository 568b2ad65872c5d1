//! A GM's window that hosts, and two players' that have joined it.

use egui::{Key, Modifiers};
use farscroll_table::Person;
use farscroll_viewer::Framing;
use farscroll_world::{DVec2, dvec2};

use crate::party::*;
use crate::seat::*;
use crate::support::*;

pub struct Evening {
    pub gm: Seat,
    pub alice: Seat,
    pub bob: Seat,
}

impl Seat {
    /// As a real window does when it has drawn a frame.
    fn release(&mut self) {
        self.ui.state_mut().as_mut().unwrap().release();
    }

    pub fn stands(&self, token: &str) -> Option<DVec2> {
        self.app().place_of(token)
    }

    fn joining(invite: &str) -> Self {
        let mut seat = Self::open(Desk::new(), "", Framing::default());
        seat.click("Join…");
        seat.enter("rubbish");
        assert!(seat.shows("not an invite"));
        seat.hold(Modifiers::COMMAND);
        seat.key(Key::A);
        seat.hold(Modifiers::NONE);
        seat.enter(invite);
        seat
    }
}

impl Evening {
    /// The GM first gives a script.
    pub fn after(script: &str) -> Self {
        let mut party = Party::new();
        party.ok(script);
        // The window hosts as the game was last hosted, and tests keep to loopback.
        let mut hosting = party.table.game().hosting().cloned().unwrap_or_default();
        "127.0.0.1:0".clone_into(&mut hosting.listen);
        party.table.set_hosting(hosting).unwrap();
        let mut gm = Seat::open(party.leave(), "game.fsgame", looking(dvec2(4.0, 5.0), 36.0));
        gm.click("Host");
        let invites = ["Alice", "Bob"]
            .map(|name| gm.game().invites(Person::Player(gm.game().player_named(name).unwrap())).remove(0));
        assert!(
            gm.shows("Hosting at")
                && gm.shows(invites[0].split('#').next().unwrap())
                && !gm.shows("connected")
        );
        gm.release();
        let [alice, bob] = invites.map(|invite| Seat::joining(&invite));
        let mut evening = Self { gm, alice, bob };
        evening.until("joining", |all| {
            all.alice.stands("Ann").and(all.bob.stands("Ben")).is_some() && all.gm.shows("connected")
        });
        evening
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, mut is_so: impl FnMut(&mut Self) -> bool) {
        eventually(what, || {
            for seat in [&mut self.gm, &mut self.alice, &mut self.bob] {
                seat.ui.run_steps(4);
                seat.release();
            }
            is_so(self).then_some(())
        });
    }

    pub fn type_as_gm(&mut self, line: &str) {
        self.gm.key(Key::Enter);
        self.gm.enter(line);
        self.gm.key(Key::Escape);
    }
}
