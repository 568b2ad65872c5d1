//! A small game that the tests of play share.

use std::path::PathBuf;

use farscroll_chunker::{Cutting, Options};
use farscroll_table::{Event, Person, Table};
use farscroll_viewer::IMPORTER;
use serde_json::{Value, json};

use crate::support::*;

/// Three rooms of 10 by 10 squares in a row, 16 px to a square. A door joins the first two, at
/// 10,4.5; an open gap joins the last two, at 20,8.5.
pub fn rooms() -> Value {
    let mut file = uvtt(30, 10, 16);
    let wall = |x: f64, from: f64, to: f64| json!([point(x, from), point(x, to)]);
    file["line_of_sight"] =
        json!([wall(10.0, 0.0, 4.0), wall(10.0, 5.0, 10.0), wall(20.0, 0.0, 8.0), wall(20.0, 9.0, 10.0)]);
    file["portals"] = json!([{ "bounds": wall(10.0, 4.0, 5.0), "closed": true }]);
    file
}

pub fn cut(size: u32) -> Options {
    Options {
        cutting: Cutting::Grid(size),
        encoding: farscroll_chunker::Encoding::Lossless,
        ..Options::default()
    }
}

/// Two layers, a few placeables, two masks and a table of weights.
pub const CAVE: &str = "group new 40x30 --terrain rock => $cave
cell rect $cave earth 3,3 14,10
place wall $cave 4,4 12,4 12,10
layer new => $cave.pool
cell rect $cave.pool water 5,8 7,9
mask ellipse 12x9 --at 3,2 => @floor
mask noise 40x30 --seed 1 => @noise
weights new 0.5:moss 0:earth => %ground
";

pub struct Party {
    pub table: Table,
    pub desk: Desk,
}

impl Party {
    /// Alice owns Ann and Bob owns Ben, both in the first room.
    pub fn on(map: &Value) -> Self {
        let desk = Desk::new();
        desk.chunk(&desk.write("Rooms.uvtt", map.to_string()), &cut(5));
        Table::create(&desk.path("game.fsgame"), &[desk.path("out.fspack")], IMPORTER).unwrap();
        let mut party = Self { table: Table::open(&desk.path("game.fsgame"), IMPORTER).unwrap(), desk };
        party.ok("player add Alice\nplayer add Bob\ntoken add Ann 2.5,4.5 --owner Alice\ntoken add Ben 2.5,7.5 --owner Bob");
        party
    }

    pub fn new() -> Self {
        Self::on(&rooms())
    }

    pub fn path(&self) -> PathBuf {
        self.desk.path("game.fsgame")
    }

    /// Closes the game.
    pub fn leave(self) -> Desk {
        self.desk
    }

    pub fn reopen(desk: Desk) -> Self {
        Self { table: Table::open(&desk.path("game.fsgame"), IMPORTER).unwrap(), desk }
    }

    /// The last line's value.
    #[track_caller]
    pub fn ok(&mut self, script: &str) -> Value {
        let mut value = Value::Null;
        for line in script.lines() {
            value = match self.table.run(Person::Gm, line).outcome {
                Ok(value) => value,
                Err(refusal) => panic!("{line}: {refusal}"),
            };
        }
        value
    }

    /// The message, which must hold `cause`.
    #[track_caller]
    pub fn refused(&mut self, line: &str, cause: &str) -> String {
        let before = self.state();
        let reply = self.table.run(Person::Gm, line);
        let message = reply.outcome.expect_err(line).message;
        assert!(message.contains(cause), "{line}: {message}");
        assert!(
            reply.events.iter().all(|event| matches!(event, Event::Notice(_))) && self.state() == before,
            "{line} changed something"
        );
        message
    }

    pub fn at(&mut self, token: &str) -> Value {
        self.ok(&format!("token show {token}"))["at"].clone()
    }

    pub fn remembers(&mut self, player: &str, point: &str) -> bool {
        self.ok(&format!("as {player} fog show {point}"))["explored"] == true
    }

    /// All that undo answers for.
    pub fn state(&self) -> String {
        let game = self.table.game();
        format!(
            "{:?}",
            (
                &game.maps,
                &game.tokens,
                &game.overlays,
                &game.players,
                game.shares_fog(),
                &game.orders,
                &game.trails,
                (&game.objects, &game.cells, &game.placeables, &game.materials)
            )
        )
    }
}
