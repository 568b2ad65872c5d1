//! What a player is sent, and what they are not.

use farscroll_table::{Hall, Knowledge, Table};
use farscroll_viewer::IMPORTER;
use farscroll_world::{Rect, dvec2};
use serde_json::{Value, json};

use crate::company::*;
use crate::party::*;
use crate::support::*;

/// The three rooms, each a chunk, with Alice's Ann and Bob's Ben in the first.
fn hall_on(map: &Value, before: &str) -> (Hall, Desk) {
    let desk = Desk::new();
    desk.chunk(&desk.write("Rooms.uvtt", map.to_string()), &cut(10));
    Table::create(&desk.path("game.fsgame"), &[desk.path("out.fspack")], IMPORTER).unwrap();
    let mut table = Table::open(&desk.path("game.fsgame"), IMPORTER).unwrap();
    table.fix_dice(1);
    let mut hall = Hall::from(table);
    gm(&mut hall, before);
    gm(
        &mut hall,
        "player add Alice\nplayer add Bob\ntoken add Ann 2.5,4.5 --owner Alice\ntoken add Ben 2.5,7.5 --owner Bob",
    );
    (hall, desk)
}

/// Alice's part. Each line tries to learn something.
const EVENING: [&str; 26] = [
    "token list",
    "token move Ann 9.5,4.5",
    "token move Ann 15.5,7.5",
    "token show Spy",
    "token show Spi",
    "token move Spy 1,1",
    "token show Ann",
    "template circle 5,5 2",
    "overlay list",
    "overlay remove 1",
    "roll 3d20",
    "door open 20,4.5",
    "door open 0,2.5",
    "fog show",
    "player list",
    "player invite Alice",
    "help",
    "maze show",
    "map list",
    "undo",
    "turn list",
    "path show Spy",
    "path show Ann",
    "turn next",
    "say Hello?",
    "chunk show 25,5",
];

/// All that Alice is sent. The GM does something `before` she joins, and `during` each gap in her evening.
fn recorded(map: &Value, before: &str, during: &str) -> Vec<String> {
    let (mut hall, _desk) = hall_on(map, before);
    gm(
        &mut hall,
        "token add Rat 5.5,1.5\nnote add 4,4 Welcome --shown\nturn add Rat 30\nturn add Ann 9\ntrack on",
    );
    let mut alice = Visitor::join(&mut hall, "Alice");
    alice.look_at(&mut hall, Rect::about(dvec2(15.0, 5.0), 40.0));
    for line in EVENING {
        gm(&mut hall, during);
        _ = alice.give(&mut hall, line);
    }
    let lines = ["", "token move ", "token show S", "whisper ", "map use "];
    let who = alice.client.mirror.who();
    alice.record.extend(lines.map(|line| format!("{:?}", alice.client.mirror.complete(who, line))));
    alice.record.extend(Visitor::join(&mut hall, "Alice").record);
    alice.record
}

#[test]
fn games_that_differ_only_in_secrets_send_a_player_the_same() {
    let plain = recorded(&rooms(), "", "");
    let secrets = [
        ("token add Spy 4.5,4.5 --hidden --light torch", "token move Spy 7.5,2.5\ntoken move Spy 4.5,4.5"),
        (
            "token add Spy 15.5,4.5 --hp 9",
            "token move Spy 25.5,8.5\ntoken hurt Spy 1\ntoken move Spy 15.5,4.5",
        ),
        (
            "note add 3,3 Trap\nsound add 3,3 drip.ogg",
            "template circle 5,5 1 --hidden\nnote add 25,5 Loot --shown\ndraw 22,2 28,3",
        ),
        ("", "whisper Bob She is the traitor\nas Bob gm I know\ngmroll 1d20\nas Bob gmroll 1d20"),
        ("door lock 10,4.5", "door unlock 10,4.5\ndoor lock 10,4.5"),
        (
            "wall add 22,2 28,2\nlight add 25,5\ndoor add 25,3 26,3",
            "door open 25.5,3\ndoor close 25.5,3\nwall add 23,6 24,6",
        ),
        ("portal add 1.5,1.5 25.5,5.5 --hidden", ""),
        (
            "map add Lair\nmaze add Deep --seed 77",
            "map set --name Crypt\nsurvival pass\nmap set --name Rooms",
        ),
        ("", "chunk place Sinkhole 60,5 --pack built-in\nundo"),
        (
            "token add Spy 15.5,1.5\nturn add Spy 12",
            "token move Spy 25.5,1.5 15.5,1.5\npath add Spy 3,3 5\nturn set Spy d20",
        ),
        ("token add Spy 4.5,4.5 --hidden\nturn add Spy 1", "token move Spy 7.5,2.5\ntoken reset Spy"),
        ("terrain add 0,0 9,9 --hidden", "lock move on\nlock chat on\nlock move off"),
        ("", "player invite Bob --renew\nplayer invite gm --renew"),
    ];
    for (before, during) in secrets {
        assert_eq!(recorded(&rooms(), before, during), plain, "{before} / {during}");
    }
    // The comparison is not blind.
    for (before, during) in
        [("token add Spy 4.5,4.5", ""), ("", "say Hi"), ("wall add 1,1 2,1", ""), ("door open 10,4.5", "")]
    {
        assert_ne!(recorded(&rooms(), before, during), plain, "{before} / {during}");
    }
}

#[test]
fn the_editors_work_is_secret_until_it_is_seen() {
    let opened = "group open => $rooms\nlayer new => $rooms.plan\nlayer set $rooms.plan --hide";
    let plain = recorded(&rooms(), opened, "");
    for during in [
        "cell rect $rooms.plan rock 0,0 9,9\nplace light $rooms.plan 3,3\nshow $rooms.plan",
        "place note $rooms.edits 3,3 Trap\nmask wand $rooms 2,2 => @room",
        "cell paint $rooms.edits chest 26,5\nplace wall $rooms.edits 25,1 27,2\nplace light $rooms.edits 12,8",
        "group copy $rooms => $draft\ncell rect $draft rock 0,0 9,9",
    ] {
        assert_eq!(recorded(&rooms(), opened, during), plain, "{during}");
    }
    assert_ne!(recorded(&rooms(), opened, "cell paint $rooms.edits chest 3,3"), plain);
}

#[test]
fn a_secret_door_is_the_same_as_wall_until_it_is_seen_open() {
    let (mut walled, wall) = (rooms(), json!([point(10.0, 10.0), point(10.0, 0.0)]));
    (walled["portals"], walled["line_of_sight"][0], walled["line_of_sight"][1]) =
        (json!([]), wall.clone(), wall);
    let plain = recorded(&walled, "", "");
    assert_eq!(recorded(&rooms(), "door set 10,4.5 secret", ""), plain);
    assert_eq!(recorded(&walled, "door add 5,2 6,2 --secret", ""), recorded(&walled, "wall add 6,2 5,2", ""));

    let (mut hall, _desk) = hall_on(&rooms(), "door set 10,4.5 secret");
    let mut alice = Visitor::join(&mut hall, "Alice");
    assert_eq!(alice.events(0, "ground").len(), 1);
    gm(&mut hall, "door open 10,4.5");
    alice.settle(&mut hall);
    alice.check(hall.table_mut(), "open");
    assert!(alice.record.last().unwrap().contains("Secret"));
    gm(&mut hall, "door close 10,4.5");
    alice.settle(&mut hall);
    alice.check(hall.table_mut(), "shut");
    assert!(
        alice
            .client
            .mirror
            .game()
            .fixtures
            .values()
            .all(|fixture| matches!(fixture, farscroll_world::Fixture::Wall(_)))
    );
}

#[test]
fn ground_is_sent_once_it_or_a_plain_way_to_it_is_seen() {
    let (mut hall, _desk) = hall_on(&rooms(), "");
    let mut alice = Visitor::join(&mut hall, "Alice");
    alice.look_at(&mut hall, Rect::about(dvec2(15.0, 5.0), 40.0));
    let lefts = |alice: &Visitor| {
        alice.events(0, "ground").iter().map(|plot| plot["outline"][0][0][0].clone()).collect::<Vec<_>>()
    };
    assert_eq!(lefts(&alice), [0.0, 10.0]);
    assert!(!alice.record.concat().contains("Rooms"));
    alice.give(&mut hall, "token move Ann 9.5,4.5").unwrap();
    alice.give(&mut hall, "door open 10,4.5").unwrap();
    assert_eq!(lefts(&alice), [0.0, 10.0, 20.0]);
}

#[test]
fn only_the_seen_part_of_a_move_is_sent() {
    let (mut hall, _desk) = hall_on(&rooms(), "door open 10,4.5\ntoken add Orc 17.5,0.5");
    gm(&mut hall, "token remove Ben");
    let mut alice = Visitor::join(&mut hall, "Alice");
    let since = alice.record.len();
    gm(&mut hall, "token move Orc 17.5,9.5");
    alice.settle(&mut hall);
    // Through a door one square wide, halfway between them, she sees two squares of its way.
    let path = alice.events(since, "token_moved").remove(0)["path"].clone();
    assert_eq!(
        (&path, alice.events(since, "token_added")[0]["at"].clone()),
        (&json!([[17.5, 3.5], [17.5, 5.5]]), path[0].clone())
    );
    assert_eq!(alice.events(since, "token_removed").len(), 1);

    // Walking past the door, she glimpses one who is out of sight both before and after.
    gm(&mut hall, "token move Ann 7.5,0.5\ntoken move Orc 17.5,4.5");
    alice.settle(&mut hall);
    let since = alice.record.len();
    alice.give(&mut hall, "token move Ann 7.5,9.5").unwrap();
    assert_eq!(
        [alice.events(since, "token_added").len(), alice.events(since, "token_removed").len()],
        [1, 1]
    );
    alice.check(hall.table_mut(), "past the door");
}

#[test]
fn light_from_an_unseen_source_comes_as_the_patch_that_it_lights() {
    let (mut hall, _desk) =
        hall_on(&rooms(), "map set --ambient dark\ndoor open 10,4.5\ntoken add Orc 12.25,2.25 --light torch");
    let mut alice = Visitor::join(&mut hall, "Alice");
    let all = alice.record.concat();
    assert!(
        alice.events(0, "spill").len() == 1
            && alice.events(0, "light").is_empty()
            && !all.contains("Orc")
            && !all.contains("12.25")
    );
    alice.check(hall.table_mut(), "spill");
    let [lit, _] = alice.client.mirror.spills()[0].outlines();
    assert!(
        lit.contains(dvec2(8.5, 6.0)) && !lit.contains(dvec2(12.25, 2.25)) && !lit.contains(dvec2(8.5, 2.0))
    );
}

#[test]
fn a_door_stays_as_it_was_last_seen() {
    let (mut hall, _desk) = hall_on(&rooms(), "door open 10,4.5\nwall add 5,0 5,8");
    gm(&mut hall, "token remove Ben\ntoken move Ann 7.5,4.5");
    let mut alice = Visitor::join(&mut hall, "Alice");
    gm(&mut hall, "token move Ann 2.5,2.5");
    alice.settle(&mut hall);
    let since = alice.record.len();
    gm(&mut hall, "door lock 10,4.5");
    alice.settle(&mut hall);
    assert_eq!(alice.record.len(), since);
    alice.give(&mut hall, "token move Ann 2.5,8.5 7.5,8.5").unwrap();
    assert_eq!(alice.events(since, "door")[0]["state"], "Closed");
}

#[test]
fn a_labyrinth_gives_away_neither_its_seed_nor_its_names() {
    let (mut hall, _desk) = hall_on(&rooms(), "maze add Underdark --seed 987654321 --tags \"cave or crypt\"");
    gm(&mut hall, "token send Underdark 5.5,5.5 Ann\ntoken set Ann --light torch");
    let mut alice = Visitor::join(&mut hall, "Alice");
    alice.look_at(&mut hall, Rect::about(dvec2(0.0, 0.0), 200.0));
    alice.give(&mut hall, "token show Ann").unwrap();
    let (all, name) =
        (alice.record.concat(), gm(&mut hall, "token show Ann")["chunk"].as_str().unwrap().to_owned());
    for secret in ["987654321", "cave", "Underdark", &name, "fspack", "exits", "rows"] {
        assert!(!all.contains(secret), "{secret}");
    }
    assert!((1..16).contains(&alice.events(0, "ground").len()));
}

#[test]
fn the_host_checks_every_command_and_players_touch_no_files() {
    let (mut hall, desk) = hall_on(&rooms(), "");
    let (mut alice, listing) = (Visitor::join(&mut hall, "Alice"), desk.listing());
    let file = desk.path("stolen.fsgame").display().to_string();
    let pack = desk.path("out.fspack").display().to_string();
    let lines = [
        format!("save copy {file}"),
        format!("pack add {pack}"),
        format!("prop add 1,1 {pack}"),
        format!("token set Ann --picture {pack}"),
        "as Bob token list".to_owned(),
        "player invite gm".to_owned(),
        "fog reveal".to_owned(),
        "pull 1,1".to_owned(),
    ];
    for line in lines {
        assert!(alice.give(&mut hall, &line).unwrap_err().contains("only the GM"), "{line}");
    }
    assert!(alice.give(&mut hall, "token move Ben 3.5,3.5").unwrap_err().contains("do not own"));
    assert!(alice.give(&mut hall, "view -1e9,-1e9 1e9,1e9").unwrap_err().contains("may take in"));
    assert_eq!(desk.listing(), listing);
}
