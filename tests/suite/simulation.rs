//! Seeded evenings of play over a bad network.

use farscroll_table::{Hall, Knowledge, Person, Table};
use farscroll_viewer::IMPORTER;
use farscroll_world::{DVec2, Rect};

use crate::company::*;
use crate::party::*;

const PLAYERS: [&str; 3] = ["Alice", "Bob", "Cy"];
const OWN: [&str; 3] = ["Ann", "Ben", "Cat"];
const MONSTERS: [&str; 2] = ["Orc", "Imp"];

fn game(seed: u64) -> Party {
    let mut party = Party::new();
    party.ok("player add Cy\nplayer invite gm\ntoken add Cat 15.5,5.5 --owner Cy --darkvision 3\ntoken set Ann --light torch");
    party.ok("token add Orc 25.5,5.5 --light torch --size 2\ntoken add Imp 12.5,2.5\ntoken set Ann Ben Cat --hp 100000");
    party.ok(match seed % 4 {
        0 | 1 if seed % 8 >= 4 => "group open => $rooms\nmap set --ambient dusk",
        0 => "map set --ambient dark\nlight add 28,2",
        1 => "map add Field\nmap use Field\nwall add 8,0 8,9\ndoor add 8,9 8,10 --secret\ntoken send Field 5,5 Ann Ben Cat Orc Imp",
        2 => "maze add Deep --seed 5\nmap use Deep\ntoken send Deep 5.5,5.5 Ann Ben Cat Orc Imp",
        _ => "maze add Deep --seed 6 --shifting\nmap use Deep\ntoken send Deep 5.5,5.5 Ann Ben Cat Orc Imp",
    });
    party.ok(if seed.is_multiple_of(3) {
        ""
    } else {
        "track on\nlock on\nlock move-initiative on\nturn add Ann 9 --with Ben --with Orc --with Imp"
    });
    party
}

fn near(table: &Table, name: &str, reach: i32, dice: &mut fastrand::Rng) -> DVec2 {
    let at = table.game().tokens[&table.game().token_named(name).unwrap()].at;
    at + DVec2::new(dice.i32(-reach..=reach).into(), dice.i32(-reach..=reach).into())
}

fn gms_line(table: &Table, dice: &mut fastrand::Rng) -> String {
    let (own, monster) = (OWN[dice.usize(..3)], MONSTERS[dice.usize(..2)]);
    let [DVec2 { x, y }, far] = [4, 25].map(|reach| near(table, own, reach, dice));
    match dice.u8(..if table.game().objects.is_empty() { 27 } else { 40 }) {
        27..=29 => {
            format!("cell paint $rooms {} {x},{y}", ["rock", "earth", "brazier", "empty"][dice.usize(..4)])
        }
        30 | 31 => format!(
            "place {} $rooms {},{} {},{}",
            ["wall", "door"][dice.usize(..2)],
            x.floor(),
            y.floor(),
            x.floor(),
            y.floor() + 2.0
        ),
        32 => format!("place remove $rooms {x},{y}"),
        33 => format!("layer set $rooms.edits {}", ["--hide", "--show", "--show"][dice.usize(..3)]),
        34 => format!("layer move $rooms.edits {},0", dice.i8(-2..3)),
        35 => format!("group {} $rooms {}x10", ["crop", "expand"][dice.usize(..2)], dice.u8(28..34)),
        0..=4 => format!("token move {monster} {x},{y}"),
        5 => format!("token move {own} {},{}", far.x, far.y),
        6 => format!(
            "token set {monster} {}",
            ["--hidden", "--shown", "--shown", "--light none", "--light torch"][dice.usize(..5)]
        ),
        7..=9 => format!("door {} {x},{y}", ["open", "open", "close", "lock"][dice.usize(..4)]),
        10 => format!(
            "wall add {},{} {},{}",
            x.floor(),
            y.floor(),
            x.floor() + 3.0,
            y.floor() + f64::from(dice.i8(-2..3))
        ),
        11 => format!("light add {x},{y}"),
        12 => format!("light remove {x},{y}"),
        13 => format!("fog {} {x},{y} {},{}", ["reveal", "hide"][dice.usize(..2)], far.x, far.y),
        14 => format!("fog share {}", ["on", "off"][dice.usize(..2)]),
        15 => format!("map set --ambient {}", ["dark", "dark", "dusk", "day"][dice.usize(..4)]),
        16 => format!("draw {x},{y} {},{} {x},{}", far.x, far.y, far.y),
        17 => format!("maze reroll {},{}", far.x, far.y),
        18 => format!("token send Rooms 5,5 {own}"),
        19 => format!("token set {monster} --viewer {}", ["none", "Bob"][dice.usize(..2)]),
        20 => format!("portal add {x},{y} {},{}", far.x, far.y),
        21 => "turn next".to_owned(),
        22 => format!("turn {} {own}", ["remove", "roll", "roll"][dice.usize(..3)]),
        23 => format!("path add {monster} {x},{y} 5"),
        24 => format!("token reset {own}"),
        25 => format!("lock move {}", ["on", "off", "off", "off"][dice.usize(..4)]),
        _ => "undo".to_owned(),
    }
}

fn evening(seed: u64) {
    let (mut dice, Party { table, desk }) = (fastrand::Rng::with_seed(seed), game(seed));
    let mut hall = Hall::from(table);
    let mut visitors = ["Alice", "Bob", "Cy", "gm"].map(|name| Visitor::join(&mut hall, name));
    let (mut hurts, mut said) = ([0; 3], Vec::new());
    for step in 0..900 {
        let who = dice.usize(..4);
        match dice.u8(..100) {
            0..=29 if who < 3 => {
                let DVec2 { x, y } = near(hall.table(), OWN[who], 3, &mut dice);
                let line = match dice.u8(..10) {
                    0 => format!("token hurt {} 1", OWN[who]),
                    1 => format!("say {} at {step}", PLAYERS[who]),
                    2 | 3 => format!("door {} {x},{y}", ["open", "open", "close"][dice.usize(..3)]),
                    _ => format!("token move {} {x},{y}", OWN[who]),
                };
                hurts[who] += i32::from(line.starts_with("token hurt"));
                said.extend(line.strip_prefix("say ").map(str::to_owned));
                visitors[who].client.command(&line).unwrap();
            }
            0..=29 => _ = visitors[3].client.command(&gms_line(hall.table(), &mut dice)).unwrap(),
            30..=34 => _ = hall.run(&gms_line(hall.table(), &mut dice)),
            35..=54 => {
                let lines: Vec<_> =
                    (0..dice.usize(1..8)).filter_map(|_| visitors[dice.usize(..4)].next_line()).collect();
                hall.serve(&lines);
            }
            55..=84 => (0..dice.usize(1..12)).for_each(|_| _ = visitors[who].hear()),
            85..=88 => hall.catch_up(),
            89..=91 => visitors[who]
                .client
                .look_at(Rect::about(near(hall.table(), OWN[who % 3], 60, &mut dice), dice.f64() * 40.0)),
            92 => visitors[who].lose(),
            93 => {
                visitors[who].seat.into_iter().for_each(|seat| hall.leave(seat));
                visitors[who].lose();
            }
            94 if dice.u8(..4) == 0 => {
                drop(hall);
                hall = Table::open(&desk.path("game.fsgame"), IMPORTER).unwrap().into();
                visitors.iter_mut().for_each(Visitor::lose);
            }
            _ if visitors[who].seat.is_none() => visitors[who].connect(&mut hall),
            _ => {}
        }
        if step % 150 == 149 {
            for _ in 0..2 {
                for visitor in &mut visitors {
                    if visitor.seat.is_none() {
                        visitor.connect(&mut hall);
                    }
                    visitor.settle(&mut hall);
                }
            }
            visitors
                .iter_mut()
                .for_each(|visitor| visitor.check(hall.table_mut(), &format!("seed {seed}, step {step}")));
        }
    }
    for visitor in &visitors {
        let numbers: Vec<i64> = visitor.replies.iter().map(|(number, _)| *number).collect();
        assert!(
            visitor.client.waiting() == 0 && numbers.iter().copied().eq(1..=numbers.len() as i64),
            "seed {seed}"
        );
    }
    let table = hall.table();
    let hp = OWN.map(|name| {
        100_000 - Knowledge::game(table).tokens[&table.game().token_named(name).unwrap()].hp.unwrap()
    });
    assert_eq!(hp, hurts, "seed {seed}");
    let mut kept: Vec<String> =
        table.chat(Person::Gm).unwrap().into_iter().map(|message| message.text).collect();
    [&mut kept, &mut said].into_iter().for_each(|texts| texts.sort());
    assert_eq!(kept, said, "seed {seed}");
}

#[test]
fn every_client_ends_with_the_hosts_view_and_each_command_counts_once() {
    let evenings = std::env::var("FARSCROLL_EVENINGS").map_or(16, |count| count.parse().unwrap());
    (0..evenings).for_each(evening);
}
