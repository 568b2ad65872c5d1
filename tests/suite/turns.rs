//! The turn order and its locks.

use farscroll_table::{Event, Hall, Person};
use serde_json::{Value, json};

use crate::company::*;
use crate::party::*;

/// The names from the top, and the round.
fn order(party: &mut Party, who: &str) -> (String, Value) {
    let list = party.ok(&format!("{who} turn list"));
    let names = list["entries"].as_array().unwrap().iter().map(|entry| entry["token"].as_str().unwrap());
    (names.collect::<Vec<_>>().join(" "), list["round"].clone())
}

fn notices(party: &mut Party, line: &str) -> Vec<String> {
    let events = party.table.run(Person::Gm, line).events.into_iter();
    events
        .filter_map(|event| if let Event::Notice(notice) = event { Some(notice.text) } else { None })
        .collect()
}

/// Ann is on top, then Ben, then the orc.
fn fight() -> Party {
    let mut party = Party::new();
    party.ok("token add Orc 6.5,2.5\nturn add Orc 5\nturn add Ann 20\nturn add Ben 12.5");
    party
}

#[test]
fn the_order_goes_round_and_newcomers_wait_their_turn() {
    let mut party = fight();
    party.ok("map add Far\nmap use Far\ntoken add Imp 900,900\ntoken add Rat 1,1");
    for (line, names, round) in [
        ("turn list", "Ann Ben Orc", 1),
        ("turn next", "Ben Orc Ann", 1),
        ("turn add Imp 30", "Ben Orc Imp Ann", 1),
        ("turn add Rat 12.5", "Ben Rat Orc Imp Ann", 1),
        ("turn remove Ben", "Rat Orc Imp Ann", 1),
        ("turn next\nturn next", "Imp Ann Rat Orc", 2),
        ("turn previous", "Orc Imp Ann Rat", 1),
        ("token remove Orc", "Imp Ann Rat", 2),
        ("undo", "Orc Imp Ann Rat", 1),
        ("turn set Rat 99", "Orc Imp Ann Rat", 1),
        ("turn sort", "Orc Rat Imp Ann", 1),
        ("turn move Ann 1", "Ann Orc Rat Imp", 1),
        ("turn move Ann 3", "Orc Rat Ann Imp", 1),
        ("turn next\ntoken set Rat --name Mouse", "Mouse Ann Imp Orc", 2),
        ("turn next\nturn sort --restart", "Mouse Imp Ann Orc", 1),
        ("turn clear", "", 0),
        ("turn add Ann --with Ben\nturn add Orc -3", "Orc Ann Ben", 1),
    ] {
        party.ok(line);
        assert_eq!(order(&mut party, ""), (names.to_owned(), json!(round)), "{line}");
    }
    party.refused("turn previous", "first turn");
    party.refused("turn next Ann", "not the turn of Ann");
    party.refused("turn add Ann soon", "a number");
    party.refused("turn roll Ann d20+2", "--dice");
    assert_eq!(party.ok("turn add Orc 2d1 - 4")["initiatives"]["Orc"], -2.0);
    assert_eq!(party.ok("turn add Orc 1+2")["initiatives"]["Orc"], 3.0);
    party.refused("turn set Imp 3", "not in the turn order");
    assert_eq!(party.ok("turn roll --dice 3d1+4")["initiatives"], json!({ "Ann": 7.0, "Ben": 7.0 }));
    assert_eq!(order(&mut Party::reopen(party.leave()), "").0, "Ann Ben Orc");
}

#[test]
fn players_know_the_party_and_what_they_have_seen() {
    let mut party = Party::new();
    party.ok("token add Orc 15.5,4.5\ntoken add Spy 4.5,4.5 --hidden\ntoken add Bat 25.5,1.5\ntoken move Ben 25.5,5.5 --free");
    party.ok("turn add Spy 30\nturn add Orc 20\nturn add Ann 10\nturn add Bat 5\nturn add Ben 1");
    assert_eq!([order(&mut party, "as Alice").0, order(&mut party, "as Bob").0], ["Ann Ben", "Ann Bat Ben"]);
    assert_eq!(party.ok("as Alice turn list")["top"], Value::Null);
    party.refused("as Alice path show Orc", "there is no token");
    // It is seen only in passing.
    party.ok("door open 10,4.5\ntoken set Ann --sight 6\nas Alice token move Ann 11.5,4.5 2.5,4.5\ndoor close 10,4.5");
    assert_eq!(
        (order(&mut party, "as Alice").0, party.ok("as Alice token list")),
        ("Orc Ann Ben".to_owned(), json!(["Ann"]))
    );
    party.ok("token move Bat 1.5,1.5 25.5,1.5\ntoken set Orc --hidden");
    assert_eq!(order(&mut party, "as Alice").0, "Ann Bat Ben");
    party.ok("token set Bat --name Vampire");
    assert_eq!(
        [order(&mut party, "as Alice").0, order(&mut party, "as Bob").0],
        ["Ann Ben", "Ann Vampire Ben"]
    );
}

#[test]
fn a_player_ends_only_their_own_turn_and_cannot_take_it_back() {
    let mut party = fight();
    party.refused("as Bob turn next", "not your turn");
    assert_eq!(party.ok("as Alice turn next")["top"], "Ben");
    party.refused("as Alice undo", "nothing to undo");
    party.refused("as Alice turn add Ann 99", "already has");
    party.refused("as Alice turn move Ann 1", "only the GM");
    party.ok("turn clear\nlock on");
    party.refused("as Alice turn add Ann 99", "while locking is on");
    party.ok("lock off\nas Alice turn add Ann 2d1");
    assert_eq!(party.table.chat(Person::Gm).unwrap()[0].text, "initiative for Ann");
}

#[test]
fn no_way_of_moving_gets_round_the_lock() {
    let mut party = fight();
    party.ok(
        "portal add 4.5,7.5 25.5,5.5\ntrack on\nas Alice token move Ann 9.5,4.5\nas Alice door open 10,4.5",
    );
    party.ok("as Bob token move Ben 3.5,7.5\nas Bob token move Ben 3.5,6.5\nas Bob undo\nlock move on");
    party.ok("as Alice door close 10,4.5\nlock on");
    for line in [
        "as Alice token move Ann 8.5,4.5",
        "as Alice token move Ann 15.5,9.5",
        "as Alice door open 10,4.5",
        "as Alice undo",
        "as Alice token reset Ann",
        "as Bob undo",
        "as Bob redo",
        "as Bob token move Ben 4.5,7.5",
    ] {
        party.refused(line, "movement is locked");
        let name = line.split(' ').nth(1).unwrap();
        assert_eq!(
            notices(&mut party, line),
            [format!("Player {name} could not move due to initiative lock")]
        );
    }
    party.refused("as Bob path set Ben 3,7 0", "movement is locked");
    party.ok("token move Orc 7.5,2.5\nas Bob token set Ben --mark prone\nas Bob undo\nas Bob say Hi");
    party.ok("lock move-initiative on\nas Alice undo\nas Alice token move Ann 8.5,4.5");
    party.refused("as Bob token move Ben 3.5,8.5", "until your turn");
    party.ok("as Alice turn next\nas Bob token move Ben 3.5,8.5");
    party.refused("as Alice undo", "movement is locked");
    party.ok("lock off\nas Alice undo");
    assert_eq!(
        party.ok("lock on"),
        json!({ "on": true, "move": true, "move_initiative": true, "chat": false, "chat_initiative": false })
    );
}

#[test]
fn the_chat_lock_stops_what_would_go_to_everyone() {
    let mut party = fight();
    party.ok("lock chat on\nas Bob say Still free\nas Bob note add 3,3 Hi\nas Bob undo\nlock on");
    for line in ["say Hi", "roll d20", "say /roll d20", "ping 1,1", "note add 2,2 Hi", "redo"] {
        party.refused(&format!("as Bob {line}"), "chat is locked");
    }
    assert_eq!(notices(&mut party, "as Bob say Hi"), ["Player Bob can not chat due to initiative lock"]);
    party.ok(
        "as Bob whisper Alice Hi\nas Bob gm Hi\nas Bob gmroll d20\nsay Quiet\nas Bob token move Ben 3.5,7.5",
    );
    party.refused("as Alice say Hi", "chat is locked");
    party.ok("lock chat-initiative on\nas Alice say Hi\nas Alice roll d6");
    party.refused("as Bob say Hi", "until your turn");
    assert_eq!(party.table.chat(Person::Gm).unwrap().len(), 6);
}

#[test]
fn everyone_is_told_which_gm_locked_what() {
    let mut party = fight();
    for (line, expected) in [
        ("lock move on", &[][..]),
        ("lock on", &["The GM turned on locking features", "Player Movement is locked"]),
        ("lock on", &[]),
        ("lock chat on", &["Player Chat is locked"]),
        ("undo", &["Player Chat is no longer locked"]),
        ("player set gm --name Sam", &[]),
        ("lock off", &["GM Sam turned off locking features"]),
    ] {
        assert_eq!(notices(&mut party, line), expected, "{line}");
    }
    party.refused("lock move", "on or off");
    party.refused("as Alice lock off", "only the GM");
    let secret = party.ok("player add Kim --gm")["invite"].as_str().unwrap().to_owned();
    let mut hall = Hall::from(party.table);
    let [mut alice, mut bob] = ["Alice", "Bob"].map(|name| Visitor::join(&mut hall, name));
    let kim = hall.join(format!("join 1 {secret}").parse().unwrap(), drop).unwrap();
    hall.serve(&[(kim, "lock on".to_owned())]);
    (0..40).for_each(|_| _ = bob.give(&mut hall, "token move Ben 3.5,7.5").unwrap_err());
    gm(&mut hall, "player remove kim");
    hall.serve(&[(kim, "lock off".to_owned())]);
    alice.settle(&mut hall);
    let texts: Vec<Value> = alice.events(0, "notice").iter().map(|notice| notice["text"].clone()).collect();
    assert_eq!(
        texts,
        [
            "GM Kim turned on locking features",
            "Player Movement is locked",
            "Player Bob could not move due to initiative lock"
        ]
    );
}
