//! Chunks laid by hand, and portals.

use std::fs;

use farscroll_table::{Knowledge, Poses, quoted};
use farscroll_world::{Chunk, Exit, Outline, PackWriter, Rect, dvec2};
use serde_json::json;

use crate::party::*;
use crate::support::*;

/// The three rooms, walled all round but for a gap from 30,4 to 30,6.
fn walled() -> Party {
    let mut map = rooms();
    let ring = [(30.0, 4.0), (30.0, 0.0), (0.0, 0.0), (0.0, 10.0), (30.0, 10.0), (30.0, 6.0)];
    map["line_of_sight"].as_array_mut().unwrap().push(ring.iter().map(|&(x, y)| point(x, y)).collect());
    let mut party = Party::on(&map);
    party.ok("token move Ann 28.5,4.5");
    party
}

#[test]
fn a_chunk_of_another_scale_snaps_exit_to_exit_and_all_works_across_the_join() {
    let mut party = walled();
    party.refused("as Alice token move Ann 30.5,4.5", "blocked");
    party.refused("chunk place Rotunda 15,5 --pack built-in", "would lie on other ground");
    party.refused("chunk place Rotundda 36,5 --pack built-in", "did you mean \"Rotunda\"");
    // Its only exit is at the top, so it must turn.
    let laid = party.ok("map set --ambient dark\nchunk place den 36.3,3 --pack built-in");
    assert_eq!((&laid["joins"], &laid["at"][0]), (&json!(1), &json!(35.0)));
    let exit = party.ok("chunk show 35,5")["exits"][0].take();
    let y = (exit[0][1].as_f64().unwrap() + exit[1][1].as_f64().unwrap()) / 2.0;
    assert!(exit[0][0] == 30.0 && [4.5, 5.5].contains(&y), "{exit}");

    party.ok(&format!("token move Ann 28.5,{y}\ntoken add Imp 31.5,{y}"));
    assert_eq!(party.ok("as Alice token list"), json!(["Ann"]));
    party.ok(&format!("light add 28.5,{y}"));
    assert_eq!(party.ok("as Alice token list"), json!(["Ann", "Imp"]));
    party = Party::reopen(party.leave());
    party.ok(&format!("as Alice token move Ann 31.5,{y}"));
    assert_eq!(party.ok("token show Ann")["chunk"], "Den");
    let map = party.table.game().gm_map();
    assert!(
        party
            .table
            .lamps(map, &[Rect::about(dvec2(36.0, 5.0), 1.0)], &Poses::default())
            .unwrap()
            .iter()
            .any(|lamp| lamp.light.at.x > 34.0)
    );

    // The part of the wider exit that meets rock stays shut, and so does the ground beside the two.
    party.ok(&format!("token move Ann 29.5,{}", 10.0 - y));
    party.refused(&format!("as Alice token move Ann 30.5,{}", 10.0 - y), "blocked");
    party.refused("chunk remove 5,5", "part of the map's own pack");
    assert!(party.remembers("Alice", &format!("31.5,{y}")));
    party.ok(&format!("token move Ann 29.5,{y}\nchunk remove 35,5"));
    party.refused(&format!("as Alice token move Ann 30.5,{y}"), "blocked");
    assert!(!party.remembers("Alice", &format!("31.5,{y}")) && party.table.game().packs_of(map).count() == 1);
    party.ok(&format!("undo\nas Alice token move Ann 30.5,{y}"));
}

#[test]
fn chunks_of_any_outline_fit_into_each_other() {
    let mut party = walled();
    let shaped = |name: &str, ring: &[(f64, f64)], exits: &[[(f64, f64); 2]]| Chunk {
        exits: exits
            .iter()
            .map(|&[from, to]| Exit { from: from.into(), to: to.into(), leads_to: None })
            .collect(),
        ..Chunk::new(name, Outline(vec![ring.iter().map(|&corner| corner.into()).collect()]))
    };
    let mut pack = PackWriter::new(fs::File::create(party.desk.path("odd.fspack")).unwrap(), "Odd");
    let hook = [(0.0, 0.0), (8.0, 0.0), (8.0, 3.0), (3.0, 3.0), (3.0, 8.0), (0.0, 8.0)];
    pack.add_chunk(&shaped("hook", &hook, &[[(0.0, 1.0), (0.0, 3.0)], [(3.0, 5.0), (3.0, 6.0)]])).unwrap();
    pack.add_chunk(&shaped(
        "plug",
        &[(0.0, 0.0), (4.0, 0.0), (4.0, 4.0), (0.0, 4.0)],
        &[[(0.0, 1.0), (0.0, 2.0)]],
    ))
    .unwrap();
    pack.add_chunk(&shaped("wedge", &[(0.0, 0.0), (4.0, 0.0), (0.0, 4.0)], &[[(3.0, 1.0), (1.0, 3.0)]]))
        .unwrap();
    pack.finish().unwrap();
    let odd = quoted(&party.desk.path("odd.fspack").to_string_lossy());
    assert_eq!(party.ok(&format!("chunk place hook 35,6 --pack {odd}"))["at"], json!([34.0, 7.0]));
    // It lies within the hook's bounds, but not on its ground.
    assert_eq!(
        party.ok("chunk place plug 36,10"),
        json!({"chunk": "plug", "at": [35.0, 9.0], "orientation": "Upright", "joins": 1})
    );
    party.ok("as Alice token move Ann 31.5,4.5 31.5,8.5 36.5,8.5");
    party.refused("as Alice token move Ann 37.5,8.5", "blocked");
    party.refused("chunk place @1 35,9 --pack odd --free", "other ground");
    party.ok("chunk place wedge 60,0");
    let second = party.ok("chunk place wedge 61,1");
    assert_eq!((&second["at"], &second["joins"]), (&json!([60.0, 0.0]), &json!(1)));
    assert_eq!(party.ok("chunk move 61,1 80.2,0.3")["at"], json!([80.0, 0.0]));
    assert_ne!(party.ok("chunk turn 81,1")["orientation"], second["orientation"]);
}

#[test]
fn a_portal_carries_those_who_stop_on_it() {
    let mut party = Party::new();
    party.ok("map add Cellar\nportal add 4.2,4.9 4.5,4.5 --map Cellar\nportal add 6.5,7.5 25.5,2.5 --one-way --hidden");
    party.refused("portal add 4.5,4.5 9,9", "already a portal");
    party.ok("as Alice token move Ann 5.5,4.5");
    assert_eq!(party.ok("token show Ann")["map"], "Rooms");
    party.ok("as Alice token move Ann 4.5,4.5");
    assert_eq!(
        (party.ok("token show Ann")["map"].take(), party.at("Ann")),
        (json!("Cellar"), json!([4.5, 4.5]))
    );
    assert!(party.remembers("Alice", "-20,4"));
    party.ok("as Alice undo");
    assert_eq!(
        (party.ok("token show Ann")["map"].take(), party.at("Ann")),
        (json!("Rooms"), json!([5.5, 4.5]))
    );
    party.ok("as Alice redo\nas Alice token move Ann 4.5,5.5\nas Alice token move Ann 4.5,4.5");
    assert_eq!(party.ok("token show Ann")["map"], "Rooms");

    assert!(!party.remembers("Bob", "25.5,2.5"));
    party.ok("token move Ben 6.5,7.5 --with Ann");
    assert!(party.at("Ben") == json!([25.5, 2.5]) && party.place("Ann").distance(dvec2(25.5, 2.5)) == 1.0);
    assert!(party.remembers("Bob", "25.5,2.5") && !party.remembers("Bob", "12.5,1.5"));
    assert_eq!(party.ok("portal remove 4.5,4.5\nmap use Cellar\nportal list"), json!([]));
    assert_eq!(party.ok("undo\nmap remove Cellar\nportal list").as_array().unwrap().len(), 1);
}

#[test]
fn laying_and_undoing_bury_nobody_and_show_nothing_unseen() {
    let mut party = Party::new();
    party.ok("map add Plain\nmap use Plain\nchunk place Strongroom 5,5 --pack built-in\ntoken send Plain 2.5,-3.5 Ann");
    party.ok("chunk move 5,5 25,5");
    assert!(party.remembers("Alice", "2.5,7.5"));
    party.ok("undo");
    assert!(!party.remembers("Alice", "2.5,7.5") && party.remembers("Alice", "2.5,1.5"));
    party.refused("chunk place Den 7,-8 --free", "Ann would be left in rock");

    // An exit of one square keeps to the grid beside one of two.
    let mut party = walled();
    let laid = party.ok("chunk place Rotunda 35.2,7.3 --pack built-in");
    assert!(laid["joins"] == 1 && laid["at"][1].as_f64().unwrap().fract() == 0.0, "{laid}");
}
