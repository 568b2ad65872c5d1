//! The rules of play, through commands.

use farscroll_table::{Event, Knowledge, Person, Poses, route};
use farscroll_world::{Rect, dvec2};
use serde_json::json;

use crate::party::*;
use crate::support::*;

#[test]
fn a_snapped_move_takes_the_fewest_steps_along_the_line() {
    let random = &mut fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let [from, to] = [(); 2].map(|()| dvec2(random.i8(-20..20).into(), random.i8(-20..20).into()) + 0.5);
        let (path, length) = route(from, &[to + dvec2(0.3, -0.5)], Some(1.0));
        let squares = length.straight + length.diagonal;
        let steps = (to - from).abs().max_element();
        assert_eq!(
            (path.len() as f64, squares, path[0], path[path.len() - 1]),
            (steps + 1.0, steps, from, to)
        );
        assert!(path.windows(2).all(|pair| (pair[1] - pair[0]).abs().max_element() == 1.0));
        assert!(path.iter().all(|&point| farscroll_world::Segment { from, to }.distance(point) <= 0.5));
    }
    let mut party = Party::new();
    party.ok("token add Ogre 3,3 --size 2");
    assert_eq!(
        party.ok("token move Ogre 6.2,4.7"),
        json!({"at": [6.0, 5.0], "distance": 15.0, "units": "ft"})
    );
    assert_eq!(party.ok("token move Ogre 9,1.1 --free")["at"], json!([9.0, 1.1]));
    assert_eq!(party.ok("map set --scale 1.5 --units m --grid off\nmeasure 0,0 3,4 3,6")["distance"], 10.5);
}

#[test]
fn walls_doors_and_the_edge_stop_players_and_not_the_gm() {
    let mut party = Party::new();
    for to in [
        "12.5,4.5",
        "12.5,2.5",
        "8.5,4.5 12.5,4.5",
        "-0.5,4.5",
        "10,2 --free",
        "9.5,0.5 9.5,-0.5 10.5,-0.5 10.5,0.5",
    ] {
        party.refused(&format!("as Alice token move Ann {to}"), "blocked");
    }
    party.refused("as Alice token move Ben 3.5,7.5", "do not own");
    party.refused("as Alice token move Ann 3.5,4.5 --with Ben", "do not own");
    party.refused("as Alice token move Ann 5000,4.5", "at most");
    party.ok("as Alice token move Ann 9.5,4.5\nas Alice door open 10,4.5\nas Alice token move Ann 12.5,4.5");
    let shown = party.ok("token move Ben 27.5,2.5\ntoken show Ben");
    assert_eq!((&shown["chunk"], &shown["offset"]), (&json!("F1"), &json!([2.5, 2.5])));

    party.ok("token set Ben --owner Alice\ntoken move Ben 12.5,2.5");
    party.refused("as Alice token move Ann 8.5,4.5 --with Ben", "Ben cannot");
    party.ok("as Alice token move Ann 15.5,5.5 --with Ben");
    assert_eq!(party.at("Ben"), json!([15.5, 3.5]));
    party.ok("as Alice undo");
    assert_eq!([party.at("Ann"), party.at("Ben")], [json!([12.5, 4.5]), json!([12.5, 2.5])]);
}

#[test]
fn each_kind_of_wall_stops_its_own_things() {
    // Whether Ann sees Orc, whether his light reaches her side, and whether she can walk to him.
    let kinds = [
        ("wall add 5,0 5,10", [false, false, false]),
        ("wall add 5,0 5,10 --kind window", [true, true, false]),
        ("wall add 5,0 5,10 --kind curtain", [false, false, true]),
        ("wall add 5,0 5,10 --light off", [false, true, false]),
        ("wall add 5,0 5,10 --kind terrain", [true, true, false]),
        ("wall add 5,0 5,10 6,10 6,0 --kind terrain", [false, false, false]),
        ("wall add 5,0 5,10 --kind one-way", [false, true, false]),
        ("wall add 5,10 5,0 --kind one-way", [true, false, true]),
        ("door add 5,0 5,10 --secret", [false, false, false]),
        ("door add 5,0 5,10\ndoor open 5,5", [true, true, true]),
    ];
    for (wall, expected) in kinds {
        let mut party = Party::new();
        party.ok(&format!("{wall}\ntoken add Orc 7.5,4.5 --light torch"));
        let knows = |party: &mut Party, name: &str| {
            party.ok("as Alice token list").as_array().unwrap().contains(&json!(name))
        };
        let sees = knows(&mut party, "Orc");
        party.ok("map set --ambient dark");
        let is_lit = knows(&mut party, "Ben");
        let walks = party.table.run(Person::Gm, "as Alice token move Ann 8.5,4.5").outcome.is_ok();
        assert_eq!([sees, is_lit, walks], expected, "{wall}");
    }
}

#[test]
fn a_player_uses_only_plain_unlocked_doors_from_beside_them() {
    let mut party = Party::new();
    let far = party.refused("as Alice door open 10,4.5", "no token beside");
    party.ok("token move Ann 8.5,4.5");
    party.refused("as Alice door open 10,4.5", "no token beside");
    party.ok("token move Ann 9.5,3.5\nwall add 9,4 10,4");
    party.refused("as Alice door open 10,4.5", "no token beside");
    party.ok("undo\ndoor lock 10.6,4.2");
    party.refused("as Alice door open 10,4.5", "locked");
    party.refused("as Alice door unlock 10,4.5", "only the GM");
    party.ok("door unlock 10,4.5\ndoor set 10,4.5 secret");
    assert_eq!(party.refused("as Alice door open 10,4.5", ""), far);
    party.refused("door open 12,4.5", "no door within a square");
    assert_eq!(party.ok("door open 10,4.5\nas Alice door close 10,4.5")["state"], "closed");
    party.ok("token move Ann 2.5,2.5");
    party.refused("as Alice undo", "beside");
}

#[test]
fn players_know_only_what_they_see_and_errors_tell_no_more() {
    let mut party = Party::new();
    let absent = ["token show Orc", "token move Orc 1,1", "token show Orcc"]
        .map(|line| party.refused(&format!("as Alice {line}"), "no token"));
    party.ok("token add Orc 15.5,4.5 --hp 9\ntoken add Spy 3.5,3.5 --hidden --owner Alice\nnote add 3,3 trap\nsound add 4,4 drip\ndraw 15,1 16,2");
    assert_eq!(
        ["token show Orc", "token move Orc 1,1", "token show Orcc"]
            .map(|line| party.refused(&format!("as Alice {line}"), "")),
        absent
    );
    assert_eq!(party.ok("as Alice token list"), json!(["Ann", "Ben"]));
    assert_eq!(party.ok("as Alice overlay list"), json!([]));
    let alice = Person::Player(party.table.game().player_named("alice").unwrap());
    assert_eq!(party.table.complete(alice, "token show ").choices, ["Ann", "Ben"]);
    assert!(!party.ok("as Alice help").as_str().unwrap().contains("fog reveal"));
    for line in [
        "token add X 1,1",
        "fog reveal",
        "pack add x",
        "token set Ann --sight 200",
        "as Bob token list",
        "save copy x",
    ] {
        party.refused(&format!("as Alice {line}"), "only the GM");
    }

    let orc = party.ok("door open 10,4.5\nas Alice token show Orc");
    assert_eq!((&orc["at"], orc.get("hp")), (&json!([15.5, 4.5]), None));
    assert_eq!(party.ok("as Bob token list"), json!(["Ann", "Ben"]));
    assert_eq!(party.ok("token set Ann --viewer Bob\nas Bob token list"), json!(["Ann", "Ben", "Orc"]));
    party.refused("as Bob token move Ann 3.5,4.5", "do not own");
    assert_eq!(party.ok("token set Ann --sight 60ft\nas Alice token list"), json!(["Ann", "Ben"]));
}

#[test]
fn in_the_dark_only_light_and_darkvision_show_ground() {
    let mut party = Party::new();
    party.ok("map set --ambient dark\nfog reset\ntoken add Orc 7.5,4.5");
    assert_eq!(
        (party.ok("fog show")["area"].as_f64(), party.ok("as Alice token list")),
        (Some(0.0), json!(["Ann"]))
    );
    let area = party.ok("token set Ann --darkvision 2\nfog show")["area"].as_f64().unwrap();
    assert!((area - std::f64::consts::PI * 4.0).abs() < 0.2, "{area}");
    party.ok("light add 12,4.5 --radii 3,6");
    assert_eq!(party.ok("as Alice token list"), json!(["Ann"]));
    assert_eq!(party.ok("door open 10,4.5\nas Alice token list"), json!(["Ann", "Orc"]));
    assert!(
        party.remembers("Alice", "14,4.5")
            && !party.remembers("Alice", "12,7")
            && !party.remembers("Alice", "19,4.5")
    );
    assert_eq!(party.ok("light set 12,4.5 --cone 90 --facing 0\nas Alice token list"), json!(["Ann"]));
    // Ann stands still, and remembers what a torch shows her as it is carried past.
    party.ok("token move Orc 1.5,0.5\ntoken set Orc --light 0.5,1\ntoken move Orc 8.5,0.5");
    assert!(party.remembers("Alice", "5,0.5"));
}

#[test]
fn fog_keeps_what_was_seen_in_passing_and_nothing_from_a_refused_move() {
    let mut party = Party::new();
    party.ok("token move Ann 19.5,0.5");
    assert!(!party.remembers("Alice", "29,8.5"));
    party.refused("as Alice token move Ann 19.5,8.5 19.5,5.5 25.5,5.5", "blocked");
    assert!(!party.remembers("Alice", "29,8.5"));
    party.ok("as Alice token move Ann 19.5,9.5 19.5,0.5");
    assert!(party.remembers("Alice", "29,8.5") && party.remembers("Bob", "29,8.5"));
    party.ok("fog share off");
    assert!(party.remembers("Alice", "29,8.5") && !party.remembers("Bob", "29,8.5"));

    // What the GM carries a token through is not seen.
    party.ok("token move Ann 1.5,1.5\nfog reset\ntoken move Ben 29.5,0.5");
    assert!(!party.remembers("Bob", "15,3") && party.remembers("Bob", "25,3"));
}

#[test]
fn no_point_of_a_grazing_walk_sees_into_the_room_that_it_grazes() {
    let mut party = Party::new();
    party.ok("wall add 4.98,1.98 8,1.98 8,4 4.98,4 4.98,1.98\nfog reset\ntoken move Ann 4.5,2.5");
    let reply = party.table.run(Person::Gm, "as Alice token move Ann 5.5,1.5");
    let Some(Event::TokenMoved { walk, .. }) = reply.events.first() else { panic!("{reply:?}") };
    let map = party.table.game().gm_map();
    let scenery = party.table.scenery(map).unwrap();
    assert!(
        scenery.sight(walk.at(walk.length() / 2.0), 60.0).unwrap().contains(dvec2(7.0, 3.0)),
        "its centre does pass inside"
    );
    for step in 0..=1000 {
        let eye = walk.eye(scenery, walk.length() * f64::from(step) / 1000.0).unwrap();
        assert!(!scenery.sight(eye, 60.0).unwrap().contains(dvec2(7.0, 3.0)), "{eye}");
    }
    assert!(!party.remembers("Alice", "7,3"));
}

#[test]
fn the_gm_reveals_hides_and_resets_and_undo_keeps_what_was_explored() {
    let mut party = Party::new();
    let area =
        |party: &mut Party, script: &str| party.ok(&format!("{script}\nfog show"))["area"].as_f64().unwrap();
    assert_eq!(area(&mut party, "token list"), 100.0);
    assert_eq!(area(&mut party, "fog reveal"), 300.0);
    assert_eq!(area(&mut party, "fog hide 25,20 5,-3"), 150.0, "the first room is in sight");
    assert_eq!(area(&mut party, "undo"), 300.0);
    party.ok("as Alice token move Ann 9.5,4.5\nas Alice door open 10,4.5\nas Alice token move Ann 11.5,4.5");
    let explored = area(&mut party, "undo");
    assert!((200.0..220.0).contains(&explored), "{explored}");
    assert_eq!(area(&mut party, "as Alice undo\nas Alice undo"), explored);
    assert_eq!(area(&mut party, "fog reset"), 100.0);
    assert_eq!(area(&mut party, "undo"), explored);
    party.refused("fog reveal --for Bob", "fog share off");
    party.ok("fog share off\nfog reveal 28,0 30,2 --for Bob");
    assert!(party.remembers("Bob", "29,1") && !party.remembers("Alice", "29,1"));
}

#[test]
fn undo_is_each_persons_own_and_yields_to_others() {
    let mut party = Party::new();
    party.ok("as Alice token move Ann 5.5,4.5\nas Bob token move Ben 5.5,7.5\nas Alice undo");
    assert_eq!([party.at("Ann"), party.at("Ben")], [json!([2.5, 4.5]), json!([5.5, 7.5])]);
    party.refused("as Alice undo", "nothing to undo");
    party.ok("as Alice redo\ntoken move Ann 6.5,4.5");
    party.refused("as Alice undo", "Ann has been changed since");
    party.ok("wall add 4,6 4,9");
    party.refused("as Bob undo", "blocked");
    // A command that changes nothing is no step.
    party.ok("as Bob token set Ben --colour red\nas Bob token set Ben --colour red\nas Bob undo");
    assert_ne!(party.ok("token show Ben")["colour"], "#ff0000");
    party.ok("as Bob undo --skip");
    party.refused("as Bob undo", "nothing to undo");

    party.ok("player add Carol\nundo");
    assert_eq!(party.ok("player list").as_array().unwrap().len(), 3, "an invite stays");
}

#[test]
fn any_run_of_commands_undoes_and_redoes_exactly_even_after_reopening() {
    let mut party = Party::new();
    party.desk.save("face.png", &painting(40, 30));
    let (random, picture) = (&mut fastrand::Rng::with_seed(2), party.desk.path("face.png"));
    let look = |party: &mut Party| {
        let map = party.table.game().maps.keys().copied().next().unwrap();
        let (scenery, all) = (party.table.scenery(map).unwrap(), Rect::about(dvec2(15.0, 5.0), 30.0));
        let mut fixtures = scenery.walls_and_doors(all).unwrap();
        fixtures.sort_by_key(|(id, _)| *id);
        format!(
            "{fixtures:?} {:?} {:.4}",
            scenery.lights(all).unwrap(),
            scenery.sight(dvec2(7.3, 4.4), 60.0).unwrap().area()
        ) + &party.state()
    };
    let mut states = vec![look(&mut party)];
    while states.len() < 120 {
        let [p, q] = [(); 2].map(|()| format!("{},{}", random.u8(5..14), random.u8(2..8)));
        let (t, n, file) = (
            ["Ann", "Orc", "\"Orc 2\""][random.usize(..3)],
            random.u8(1..9),
            farscroll_table::quoted(&picture.to_string_lossy()),
        );
        let lines = [
            format!("token add Orc {p} --hp {n}"),
            format!("token move {t} {p} {q}"),
            format!("token copy {t}"),
            format!("token remove {t}"),
            format!("token hurt {t} {n}"),
            format!("token set {t} --size {n} --mark prone --picture {file}"),
            format!("door open {p}"),
            format!("door lock {p}"),
            format!("door unlock {p}"),
            format!("wall add {p} {q}"),
            format!("wall remove {p}"),
            format!("light add {p}"),
            format!("light set {p} --off"),
            format!("template cone {p} {q}"),
            format!("prop add {p} {file}"),
            format!("overlay remove {n}"),
            format!("map set --scale {n}"),
            format!("map add M{n}"),
            format!("map remove M{n}"),
            format!("token send M{n} {p} {t}"),
        ];
        let reply = party.table.run(Person::Gm, &lines[random.usize(..lines.len())]);
        let state = look(&mut party);
        assert_eq!(state != states[states.len() - 1], !reply.events.is_empty(), "{reply:?}");
        states.extend((!reply.events.is_empty()).then_some(state));
    }
    let mut party = Party::reopen(party.leave());
    for (verb, states) in
        [("undo", states.iter().rev().collect::<Vec<_>>()), ("redo", states.iter().collect())]
    {
        for state in &states[1..] {
            party.ok(verb);
            assert_eq!(&&look(&mut party), state, "{verb}");
        }
    }
}

#[test]
fn a_move_recomputes_no_fixed_light_and_a_door_only_those_that_reach_it() {
    let mut party = Party::new();
    party.ok("map set --ambient dark\nlight add 8,4 --radii 2,4\nlight add 2,2 --radii 2,4\nlight add 25,5");
    let map = party.table.game().gm_map();
    let mut cast = |line: &str| {
        party.ok(line);
        party.table.lamps(map, &[Rect::about(dvec2(15.0, 5.0), 15.0)], &Poses::default()).unwrap();
        party.table.scenery(map).unwrap().lights_cast()
    };
    assert_eq!(
        [
            cast("token list"),
            cast("as Alice token move Ann 9.5,1.5 9.5,4.5"),
            cast("as Alice door open 10,4.5")
        ],
        [3, 3, 4]
    );
}

#[test]
fn copies_are_numbered_and_stay_on_their_side_of_walls() {
    let mut party = Party::new();
    let names = party.ok("token add \"Orc 9\" 10.5,0.5 --hp 7\ntoken copy \"Orc 9\" --count 12");
    assert_eq!((&names[0], &names[11]), (&json!("Orc 10"), &json!("Orc 21")));
    let places: Vec<_> = party.table.game().tokens.values().skip(2).map(|token| token.at).collect();
    assert!(
        places.iter().enumerate().all(|(n, at)| at.x > 10.0 && at.y > 0.0 && !places[..n].contains(at)),
        "{places:?}"
    );
    assert_eq!(party.ok("token hurt \"Orc 10\" 3\ntoken hurt \"Orc 10\" -50")["hp"], 7);
}

#[test]
fn a_prepared_map_stays_unseen_until_tokens_are_sent() {
    let mut party = Party::new();
    party.ok("map add Road\nmap use Road\ntoken add Wolf -3.5,-3.5\ntemplate circle 0,0 2");
    assert_eq!(party.ok("as Alice token list"), json!(["Ann", "Ben"]));
    assert_eq!(party.ok("fog show")["area"], 0.0);
    party.ok("token send Road -7,-7 Ann");
    assert_eq!(party.ok("as Alice token list"), json!(["Ann", "Wolf"]));
    assert_eq!(party.ok("as Alice overlay list")[0]["radius"], 2.0);
    assert_eq!(party.ok("as Bob token list"), json!(["Ben"]));
    party.refused("map remove Road", "tokens first");
}
