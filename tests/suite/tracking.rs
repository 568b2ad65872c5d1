//! Paths: what is recorded, what it adds up to, and who is shown it.

use farscroll_table::{Audience, Hall, Knowledge, Person, foresee, route};
use farscroll_world::{DVec2, Segment, dvec2};
use serde_json::{Value, json};

use crate::company::*;
use crate::party::*;

/// On an open grid, with Ann at 0.5,0.5 and on top, and Ben next.
fn field() -> Party {
    let mut party = Party::new();
    party.ok("map add Field\nmap use Field\ntoken send Field 0.5,0.5 Ann\ntoken send Field 0.5,9.5 Ben");
    party.ok("turn add Ann 20\nturn add Ben 10\ntrack on");
    party
}

impl Party {
    /// Each square as "x,y" and, if that is not 5, "=value". The sum must agree with them.
    fn squares(&mut self, whose: &str) -> String {
        let path = self.ok(&whose.replace("of ", "path show "));
        let squares = path["squares"].as_array().unwrap();
        let sum: f64 = squares.iter().map(|square| square[2].as_f64().unwrap()).sum();
        assert!((sum - path["sum"].as_f64().unwrap()).abs() < 1e-6, "{path}");
        let text = |square: &Value| match square[2].as_f64().unwrap() {
            5.0 => format!("{},{}", square[0], square[1]),
            value => format!("{},{}={value}", square[0], square[1]),
        };
        squares.iter().map(text).collect::<Vec<_>>().join(" ")
    }
}

#[test]
fn the_path_is_the_squares_passed() {
    for (lines, expected) in [
        ("token move Ann 4.5,2.5", "1,1 2,1 3,2 4,2"),
        ("token move Ann 4.5,2.5 --free", "1,0 1,1 2,1 3,1 3,2 4,2"),
        ("token move Ann 0,3 --free\nturn next\nturn next\ntoken move Ann 4,3 --free", "0,3 1,3 2,3 3,3"),
        (
            "token move Ann 4,3 --free\ntrack off\ntrack on\ntoken move Ann 4,0 4,2 --free",
            "4,2 4,1 4,0 4,0 4,1",
        ),
        ("token move Ann 2.5,0.5 0.5,0.5", "1,0 2,0 1,0 0,0"),
        ("token move Ann 0.9,0.9 0.5,0.5 --free", ""),
        ("token move Ann 1.1,1.1 --free\ntoken move Ann 1.5,1.5 --free", "1,1"),
        (
            "token set Ann --size 2\ntoken send Field 1,1 Ann\ntoken move Ann 4,1 2,-1 3,-1",
            "2,1 3,1 4,1 3,0 2,-1 3,-1",
        ),
        ("token set Ann --size 3\ntoken move Ann -2.5,1.5", "-1,0 -2,1 -3,1"),
        (
            "token send Field 999999999.5,0.5 Ann\ntoken move Ann 1000000001.5,1.5 --free",
            "1000000000,0 1000000000,1 1000000001,1",
        ),
        ("token move Ann 1e9,0\ntoken move Ann 1000000001.5,0.5", "1000000001,0"),
    ] {
        let mut party = field();
        party.ok(lines);
        assert_eq!(party.squares("of Ann"), expected, "{lines}");
    }
}

#[test]
fn free_moves_agree_with_brute_force() {
    let (mut party, mut random) = (field(), fastrand::Rng::with_seed(6));
    let mut from = dvec2(0.5, 0.5);
    for _ in 0..300 {
        let to = farscroll_world::tidy(dvec2(random.f64(), random.f64()) * 24.0 - 12.0);
        party.ok(&format!("track off\ntrack on\ntoken move Ann {},{} --free", to.x, to.y));
        let mut expected: Vec<DVec2> = Vec::new();
        let near =
            farscroll_world::lattice([-13, -13].into(), [13, 13].into()).map(|square| square.as_dvec2());
        expected.extend(
            near.filter(|&square| {
                square != from.floor() && Segment { from, to }.distance(square + 0.5) < 0.5
            }),
        );
        expected.sort_by(|a, b| (a + 0.5).distance(from).total_cmp(&(b + 0.5).distance(from)));
        let expected: Vec<String> =
            expected.iter().map(|square| format!("{},{}", square.x, square.y)).collect();
        assert_eq!(party.squares("of Ann"), expected.join(" "), "{from} to {to}");
        from = to;
    }
}

#[test]
fn diagonals_and_terrain_set_the_values() {
    let mut party = field();
    party.ok("token move Ann 1.5,1.5\ntoken move Ann 4.5,3.5");
    for (rule, expected, distance) in [
        ("5-10-5", "1,1 2,2=10 3,2 4,3", 25.0),
        ("manhattan", "1,1=10 2,2=10 3,2 4,3=10", 35.0),
        ("true", "1,1=7.07 2,2=7.07 3,2 4,3=7.07", 26.21),
        ("5-5-5", "1,1 2,2 3,2 4,3", 20.0),
    ] {
        party.ok(&format!("map set --diagonals {rule}"));
        assert_eq!(
            (party.squares("of Ann"), party.ok("measure 0.5,0.5 4.5,3.5")["distance"].clone()),
            (expected.to_owned(), json!(distance))
        );
    }
    party.ok("token reset Ann\nterrain add 2,0 5,1\nterrain add 3,0 4,1 --cost 3\nterrain add 4,0 5,1 --cost 1\nterrain add 5,0 6,1 --hidden");
    party.ok("token move Ann 5.5,0.5");
    assert_eq!(party.squares("of Ann"), "1,0 2,0=10 3,0=15 4,0 5,0");
    party.ok("token reset Ann\nmap set --grid off --scale 1.5 --units m\ntoken move Ann -2.5,-3.5\ntoken move Ann -2.5,-3.7");
    let path = party.ok("path show Ann");
    assert_eq!((&path["sum"], &path["moves"]), (&json!(7.8), &json!([7.5, 0.3])));
}

#[test]
fn painted_water_is_difficult_and_a_joined_player_foresees_what_the_host_counts() {
    let mut party = field();
    std::fs::create_dir(party.desk.path("pond")).unwrap();
    party.desk.write("pond/pond.ron", r#"(rows: ["......", ".~~...", "....;.", "......"])"#);
    let pond = farscroll_table::quoted(&party.desk.path("pond").to_string_lossy());
    party.ok(&format!("chunk place pond 4,2 --pack {pond} --turn 180 --free\nmap set --diagonals 5-10-5\nterrain add 0,3 2,4"));
    party.ok("token move Ann 1.5,1.5\ntoken set Ann --speed 30ft");
    let mut hall = Hall::from(party.table);
    let mut alice = Visitor::join(&mut hall, "Alice");
    let (mirror, waypoints) = (
        &mut alice.client.mirror,
        [dvec2(2.5, 1.5), dvec2(3.5, 2.5), dvec2(5.5, 2.5), dvec2(5.5, 3.5), dvec2(1.5, 3.5)],
    );
    let (ann, path) = (
        mirror.game().token_named("Ann").unwrap(),
        mirror.path_of(Audience::Gm, None, "Ann").unwrap().into_owned(),
    );
    let foreseen = foresee(mirror, ann, &path, &route(dvec2(1.5, 1.5), &waypoints, Some(1.0)).0).unwrap();
    let values: Vec<f64> = foreseen.iter().map(|pace| pace.1).collect();
    assert_eq!(
        (&values[..], mirror.game().tokens[&ann].speed),
        (&[10.0, 10.0, 10.0, 10.0, 5.0, 5.0, 5.0, 5.0, 10.0][..], Some(6.0))
    );
    alice.give(&mut hall, "token move Ann 2.5,1.5 3.5,2.5 5.5,2.5 5.5,3.5 1.5,3.5").unwrap();
    assert_eq!(
        alice.give(&mut hall, "path show Ann").unwrap()["moves"],
        json!([5.0, values.iter().sum::<f64>()])
    );
}

#[test]
fn a_record_starts_with_the_tokens_own_turn_and_each_move_has_its_subtotal() {
    let mut party = field();
    party.ok(
        "as Alice token move Ann 3.5,0.5\nas Alice token move Ann 3.5,2.5\nas Bob token move Ben 1.5,9.5",
    );
    assert_eq!(
        party.ok("path show Ann"),
        json!({
            "squares": [[1, 0, 5.0], [2, 0, 5.0], [3, 0, 5.0], [3, 1, 5.0], [3, 2, 5.0]],
            "sum": 25.0, "moves": [15.0, 10.0], "start": [0.5, 0.5], "moved": true,
        })
    );
    // Ben's step was a reaction.
    party.ok("as Alice turn next\nas Bob token move Ben 2.5,9.5");
    let mut party = Party::reopen(party.leave());
    assert_eq!([party.squares("of Ben"), party.squares("of Ann")], ["2,9", "1,0 2,0 3,0 3,1 3,2"]);
    party.ok("turn next");
    assert_eq!(party.squares("of Ann"), "");
    party.ok("turn next\nturn previous\nturn previous\nas Alice undo");
    assert_eq!(party.squares("of Ann"), "1,0 2,0 3,0");
    party.ok("turn remove Ann\nturn add Ann 1\nas Alice undo");
    assert_eq!((party.squares("of Ann"), party.at("Ann")), ("2,0 1,0 0,0".to_owned(), json!([0.5, 0.5])));
    party.ok("track off\nas Bob undo\ntoken move Ann 5.5,5.5");
    assert!(party.table.game().trails.is_empty());
    party.refused("token reset Ann", "not being tracked");
}

#[test]
fn the_gm_or_the_mover_resets_it_across_chunks_and_portals() {
    let mut party = field();
    party.ok("token set Ann --owner Alice --owner Bob\nportal add 2.5,0.5 3.5,3.5 --map Rooms");
    party.ok("as Alice token move Ann 2.5,0.5\nas Alice token move Ann 6.5,3.5");
    assert_eq!(party.squares("as Alice of Ann"), "1,0 2,0 4,3 5,3 6,3");
    party.refused("as Bob token reset Ann", "only the GM may reset");
    party.ok("as Alice token reset Ann");
    let path = party.ok("path show Ann");
    assert_eq!(
        [&party.ok("token show Ann")["map"], &party.at("Ann"), &path["moved"]],
        [&json!("Field"), &json!([0.5, 0.5]), &json!(false)]
    );
    party.ok("token move Ann 0.5,3.5\nas Alice token move Ann 0.5,4.5");
    party.refused("as Alice token reset Ann", "only the GM may reset");
    party.ok("token send Rooms 15.5,5.5 Ann\nas Alice token move Ann 16.5,5.5\nas Alice token reset Ann");
    assert_eq!(party.at("Ann"), json!([15.5, 5.5]));
}

#[test]
fn squares_are_edited_by_hand() {
    let mut party = field();
    party.ok("as Alice token move Ann 3.5,0.5 2.5,0.5");
    for (line, expected) in [
        ("path set Ann 1,0 15ft", "1,0=15 2,0 3,0 2,0"),
        ("path add Ann 2.9,0.1 5", "1,0=15 2,0 3,0 2,0=10"),
        ("path add Ann 2,0 -12.5", "1,0=15 2,0=2.5 3,0"),
        ("path set Ann 3,0 0", "1,0=15 2,0=2.5"),
        ("path add Ann 1,-1 5", "1,0=15 1,-1 2,0=2.5"),
        ("path add Ann 9,9 -5", "1,0=15 1,-1 2,0=2.5"),
        ("undo", "1,0=15 2,0=2.5"),
        ("token move Ann 3.5,0.5", "1,0=15 2,0=2.5 3,0"),
    ] {
        party.ok(&format!("as Alice {line}"));
        assert_eq!(party.squares("of Ann"), expected, "{line}");
    }
    party.refused("as Bob path set Ann 1,0 5", "do not own");
    party.refused("path set Ann 1,0 -5", "a number from 0");
    party.ok("path set Ben 0,9 15\ntoken move Ben 1.5,9.5\ntoken reset Ben");
    assert_eq!((party.squares("of Ben"), party.at("Ben")), (String::new(), json!([0.5, 9.5])));
}

#[test]
fn a_long_path_keeps_its_sum_and_its_start_within_the_limit() {
    let mut party = field();
    party.ok("map set --diagonals 5-10-5\ntoken move Ann 901.5,901.5\ntoken move Ann 901.5,1.5\ntoken move Ann 902.5,0.5");
    let path = party.ok("path show Ann");
    assert!(path["squares"].as_array().unwrap().len() <= 501);
    assert_eq!((&path["sum"], &path["start"]), (&json!((902.0 * 1.5 + 900.0) * 5.0), &json!([0.5, 0.5])));
}

#[test]
fn players_are_shown_only_the_squares_that_they_saw() {
    let mut party = Party::new();
    party.ok("door open 10,4.5\ntoken send Rooms 8.5,8.5 Ben\ntoken add Orc 15.5,0.5\nturn add Orc 9\ntrack on\ntoken move Orc 15.5,9.5");
    assert_eq!(party.squares("of Orc").len(), "15,1 ".len() * 9 - 1);
    assert_eq!(
        (party.squares("as Alice of Orc"), party.ok("as Alice path show Orc")["start"].clone()),
        ("15,4".to_owned(), Value::Null)
    );
    party.refused("as Bob path show Orc", "there is no token");
    // Seeing the ground later is not having seen the move.
    party.ok("token move Ann 12.5,4.5\npath set Orc 25,0 5");
    assert_eq!(party.squares("as Alice of Orc"), "15,4");
    party.ok("token set Orc --hidden\ntoken move Orc 13.5,9.5\ntoken set Orc --shown\nmap set --ambient dark\ntoken set Ann --light 1,2.1");
    party.ok("token move Orc 13.5,0.5");
    assert_eq!(party.squares("as Alice of Orc"), "15,4 13,5 13,4 13,3");
}

#[test]
fn with_both_buttons_off_play_is_as_before() {
    let replies = |setting: &str| {
        let mut party = Party::new();
        party.ok(setting);
        let lines = [
            "as Bob token move Ben 9.5,4.5",
            "as Bob door open 10,4.5",
            "as Bob say Hi",
            "as Bob undo",
            "as Bob undo",
        ];
        lines.map(|line| serde_json::to_string(&party.table.run(Person::Gm, line)).unwrap())
    };
    assert_eq!(
        replies("turn add Ann 9\nturn add Ben 1\nlock move on\nlock chat on\ntrack on\ntrack off"),
        replies("")
    );
}

#[test]
fn a_game_of_format_3_opens_whole() {
    let desk = crate::support::Desk::new();
    desk.write("format-1.fspack", include_bytes!("../fixtures/format-1.fspack"));
    desk.write("game.fsgame", include_bytes!("../fixtures/format-3.fsgame"));
    let mut party = Party::reopen(desk);
    let (turns, chat) = (party.ok("as Alice turn list"), party.table.chat(Person::Gm).unwrap());
    assert_eq!(
        [&turns["top"], &turns["entries"][1]["token"], &turns["locks"]["move"]],
        [&json!("Ann"), &json!("Orc"), &json!(true)]
    );
    assert_eq!(
        [&*chat[0].text, &chat[1].from, party.table.game().other_gms().next().unwrap().0],
        ["Psst", "GM Sam", "Kim"]
    );
    assert_eq!(party.squares("as Alice of Ann"), "1,1 2,2=20 3,3=10");
    assert_eq!(party.ok("as Alice token reset Ann")["at"], json!([0.5, 0.5]));
}
