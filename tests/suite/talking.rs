//! Chat, dice, and the people at a hosted table.

use farscroll_table::{Hall, Knowledge, Person, Rebuff};
use serde_json::{Value, json};

use crate::company::*;
use crate::party::*;

fn texts(visitor: &Visitor) -> Vec<Value> {
    visitor.events(0, "chat").iter().map(|message| message["text"].clone()).collect()
}

#[test]
fn each_message_reaches_just_those_that_it_is_for_and_is_kept() {
    let Party { table, desk: _desk } = Party::new();
    let mut hall = Hall::from(table);
    gm(&mut hall, "player add Cy\nplayer invite gm");
    let mut all = ["Alice", "Bob", "Cy", "gm"].map(|name| Visitor::join(&mut hall, name));
    for line in ["say all", "whisper bob two", "gm aside", "/gmroll d6 hidden", "say /roll d6 open"] {
        all[0].give(&mut hall, line).unwrap();
    }
    assert!(all[0].give(&mut hall, "say /w Bob psst").unwrap_err().contains("of its own"));
    let expected: [&[&str]; 4] = [
        &["all", "two", "aside", "hidden", "open"],
        &["all", "two", "open"],
        &["all", "open"],
        &["all", "aside", "hidden", "open"],
    ];
    for (visitor, expected) in all.iter_mut().zip(expected) {
        visitor.settle(&mut hall);
        assert_eq!(texts(visitor), expected);
        assert_eq!(texts(&Visitor::join(&mut hall, &visitor.name.clone())), expected);
    }
}

#[test]
fn what_is_said_stays_text() {
    let mut party = Party::new();
    for text in [
        "'tis a trap",
        "#1 -- or --not",
        "she said \"run\" and 3, 4",
        "\"a\" \"b\"",
        "!5 '); DROP TABLE chat; --",
        "竜  🐉",
    ] {
        for line in
            [format!("as Alice say {text}"), format!("as Alice SAY {}", farscroll_table::quoted(text))]
        {
            party.ok(&line);
            assert_eq!(party.table.chat(Person::Gm).unwrap().pop().unwrap().text, text);
        }
    }
    party.ok("player add \"Bob Smith\"");
    for (line, to, text) in [
        ("whisper bob smith hi there", "Bob Smith", "hi there"),
        ("whisper \"Bob\" Smith is a spy", "Bob", "Smith is a spy"),
        ("whisper @Alice: hi", "Alice", "hi"),
        ("whisper Alice /roll d20 in secret", "Alice", "in secret"),
    ] {
        party.ok(line);
        let message = party.table.chat(Person::Gm).unwrap().pop().unwrap();
        assert_eq!((message.to.as_deref(), &*message.text), (Some(to), text));
    }
    party.refused("say", "needs TEXT");
    party.refused(&format!("say {}", "a".repeat(2001)), "2000 letters");
    party.refused("whisper Alise hi", "\"Alice\"");
}

#[test]
fn dice_add_up_and_are_fair() {
    let mut party = Party::new();
    party.table.fix_dice(3);
    let mut roll = |dice: &str| {
        let value = party.ok(&format!("/roll {dice}"));
        let mut faces: Vec<i64> =
            value["dice"].as_array().unwrap().iter().map(|face| face.as_i64().unwrap()).collect();
        let first = faces[0];
        faces.sort();
        (value["total"].as_i64().unwrap(), faces, first)
    };
    for _ in 0..50 {
        let (total, faces, _) = roll("2D6 + 3 for the orc");
        assert_eq!((total, faces.len()), (faces.iter().sum::<i64>() + 3, 2));
        let (total, faces, _) = roll("4d6kh3");
        assert_eq!(total, faces[1..].iter().sum::<i64>());
        let (total, faces, _) = roll("2d20kl1−1");
        assert_eq!(total, faces[0] - 1);
        let (total, faces, _) = roll("4d6dl1 –1, strength");
        assert_eq!(total, faces[1..].iter().sum::<i64>() - 1);
        let (total, faces, _) = roll("1d8+3[slashing] + 2d6 [fire] - at the orc");
        assert_eq!((total, faces.len()), (faces.iter().sum::<i64>() + 3, 3));
        let (total, faces, first) = roll("d%-d4");
        assert_eq!(total, 2 * first - faces.iter().sum::<i64>());
    }
    let faces: Vec<i64> = (0..60).flat_map(|_| roll("200d6").1).collect();
    for face in 1..=6 {
        assert!((1850..2150).contains(&faces.iter().filter(|&&own| own == face).count()), "{face}");
    }
    for (dice, cause) in [
        ("six", "such as"),
        ("2d6*2", "such as"),
        ("2d6+", "such as"),
        ("5", "such as"),
        ("1d8+3 slashing + 2d6 fire", "such as"),
        ("1d20 1d6", "such as"),
        ("2d6 x2", "such as"),
        ("d20 adv", "2d20kh1"),
        ("0d6", "one die"),
        ("999d6", "200 dice"),
        ("d99999999999", "above"),
    ] {
        party.refused(&format!("roll {dice}"), cause);
    }
    let mut unfixed = Party::new();
    assert_ne!(unfixed.ok("roll 100d100"), Party::new().ok("roll 100d100"));
}

#[test]
fn the_gm_sees_who_is_there_and_can_end_an_invite() {
    let Party { table, desk: _desk } = Party::new();
    let mut hall = Hall::from(table);
    let [mut alice, mut bob] = ["Alice", "Bob"].map(|name| Visitor::join(&mut hall, name));
    let connected = |hall: &mut Hall| {
        gm(hall, "player list")
            .as_array()
            .unwrap()
            .iter()
            .map(|player| player["connected"].clone())
            .collect::<Value>()
    };
    assert_eq!(connected(&mut hall), json!([true, true]));
    gm(&mut hall, "pull 25,5");
    alice.settle(&mut hall);
    assert_eq!(alice.events(0, "pull"), [json!({ "type": "pull", "at": [25.0, 5.0] })]);

    let old = greeting(hall.table(), "Alice", 1);
    gm(&mut hall, "player set Alice --colour red\nplayer invite Alice --renew");
    assert!(hall.run("undo").outcome.is_err(), "undo must not bring the old invite back");
    let last_word = |visitor: &Visitor| Rebuff::in_message(visitor.down.lock().unwrap().back().unwrap());
    assert_eq!(
        (last_word(&alice), hall.join(old, drop).unwrap_err()),
        (Some(Rebuff::Revoked), Rebuff::Revoked)
    );
    hall.serve(&[(alice.seat.unwrap(), "say still here".to_owned())]);
    bob.settle(&mut hall);
    assert!(texts(&bob).is_empty() && bob.client.mirror.game().connected.len() == 1);
    assert_eq!(connected(&mut hall), json!([false, true]));
    alice.connect(&mut hall);
    gm(&mut hall, "player remove Bob");
    assert_eq!((last_word(&bob), connected(&mut hall)), (Some(Rebuff::Revoked), json!([true])));
}
