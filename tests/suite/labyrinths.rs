//! Labyrinths in a game: what stays and what shifts, the GM's edits, and survival checks.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use farscroll_table::{Knowledge, Person, point_text, quoted};
use farscroll_viewer::wander;
use farscroll_world::{DVec2, IVec2, Layout, Rect, dvec2, lattice};
use serde_json::{Value, json};

use crate::party::*;
use crate::support::*;
use crate::tiles::*;

impl Party {
    /// Alice's Ann carries a torch at the entrance.
    pub fn in_maze(desk: Desk, args: &str) -> Self {
        let output = desk.farscroll(&format!("maze -o game.fsgame {args}")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let mut party = Self::reopen(desk);
        let start = point_text(party.entrance());
        party.ok(&format!("player add Alice\ntoken add Ann {start} --owner Alice --light torch"));
        party
    }

    fn entrance(&mut self) -> DVec2 {
        serde_json::from_value(self.ok("maze show")["entrance"].take()).unwrap()
    }

    pub fn place(&mut self, token: &str) -> DVec2 {
        serde_json::from_value(self.at(token)).unwrap()
    }

    /// The lines that walk a token so far to the right, as its owner, opening doors on the way.
    fn way(&mut self, token: &str, distance: i32) -> Vec<String> {
        let (from, map) = (self.place(token), self.table.game().gm_map());
        let strides = wander(self.table.scenery(map).unwrap(), from, distance).unwrap();
        assert!(!strides.is_empty(), "{token} is shut in at {from}");
        let lines = strides.iter().flat_map(|stride| {
            let door = stride.door.map(|at| format!("as Alice door open {}", point_text(at)));
            door.into_iter().chain([format!("as Alice token move {token} {}", point_text(stride.to))])
        });
        lines.collect()
    }

    fn walk(&mut self, token: &str, distance: i32) {
        let goal = self.place(token).x + f64::from(distance);
        while self.place(token).x < goal {
            // A way that doubles back may have shifted, and is then found again. Its first step never has.
            let lines = self.way(token, 20);
            let lines: Vec<&str> = lines.iter().map(String::as_str).collect();
            self.table.run_all(Person::Gm, &lines, false).remove(0).outcome.unwrap();
        }
    }

    /// For each cell of an area, its tile and how that is walled.
    fn ground(&mut self, area: Rect) -> BTreeMap<[i32; 2], String> {
        let cells = lattice((area.min / 10.0).floor().as_ivec2(), (area.max / 10.0).ceil().as_ivec2());
        let describe = |cell: IVec2| {
            let tile = self.ok(&format!("chunk show {}", point_text(cell.as_dvec2() * 10.0 + 5.0)));
            (
                cell.to_array(),
                json!([tile["name"], tile["bounds"], tile["orientation"], tile["closed"]]).to_string(),
            )
        };
        cells.map(describe).collect()
    }

    fn has_seen(&mut self, area: Rect) -> bool {
        let map = self.table.game().gm_map();
        self.table.explored(map, farscroll_table::Audience::Party, area).unwrap().touches(area)
    }

    fn leads_out(&mut self, from: DVec2) -> bool {
        let scenery = self.table.scenery(self.table.game().gm_map()).unwrap();
        let labyrinth = scenery.land().labyrinth().unwrap();
        let area = labyrinth.area_of(labyrinth.block_at(from)).grown(4.0 * labyrinth.cell_side());
        Floorplan::of(scenery, area).leads_out(from)
    }

    fn map_of(&mut self, token: &str) -> Value {
        self.ok(&format!("token show {token}"))["map"].take()
    }
}

fn cell([x, y]: [i32; 2]) -> Rect {
    Rect::new(dvec2(x.into(), y.into()) * 10.0, DVec2::splat(10.0))
}

#[test]
fn seen_ground_outlasts_the_theme_the_seed_the_set_and_a_restart() {
    let mut party = Party::in_maze(Desk::new(), "--seed 11 --tags masonry");
    party.walk("Ann", 120);
    let area = Rect::between(dvec2(-60.0, -100.0), dvec2(200.0, 100.0));
    let mut seen = party.ground(area);
    seen.retain(|&at, _| party.has_seen(cell(at)));
    assert!(seen.len() > 12);
    let rows = "##.####.## ##.####.## .......... ##.####.## ##.####.## ##.####.## ##.####.## .......... ##.####.## ##.####.##";
    fs::create_dir(party.desk.path("own")).unwrap();
    party.desk.write("own/Grille.ron", painted("", rows));
    let own = quoted(&party.desk.path("own").to_string_lossy());
    for (change, far_tag) in [
        ("--tags cave --twisty 90", "cave"),
        ("--seed 3 --connected 0 --tags crypt", "crypt"),
        (&format!("--tags \"\" --pack {own}"), "own"),
    ] {
        party.ok(&format!("maze set {change}"));
        assert!(party.ok("chunk show 500,500")["tags"].as_array().unwrap().contains(&json!(far_tag)));
        party.walk("Ann", 60);
        party = Party::reopen(party.leave());
        let now = party.ground(area);
        assert!(seen.iter().all(|(at, tile)| now[at] == *tile), "{change}");
    }
    let before = party.ground(Rect::about(dvec2(300.0, 0.0), 60.0));
    party.ok("maze set --tags \"\" --pack built-in\nundo");
    let mut after = party.ground(Rect::about(dvec2(300.0, 0.0), 60.0));
    after.retain(|&at, _| party.has_seen(cell(at)));
    assert!(!after.is_empty() && after.iter().all(|(at, tile)| before[at] == *tile));
    party.refused("maze set --tags dead-end --pack built-in", "they lack a junction");
    party.desk.write(
        "own/Grille.ron",
        painted("", &rows.replace("##.####.##", "####.#####").replace("..........", "####.#####")),
    );
    party.refused(&format!("maze set --pack {own}"), "an exit at square");
}

#[test]
fn a_revised_set_keeps_seen_ground_and_says_what_it_has_lost() {
    let desk = Desk::new();
    fs::create_dir(desk.path("set")).unwrap();
    let chunk = |desk: &Desk| {
        assert!(desk.farscroll("chunk --by file set -o set.fspack").output().unwrap().status.success())
    };
    for (name, rows) in [("bend", BEND), ("fork", FORK), ("lair", FORK), ("straight", STRAIGHT)] {
        desk.write(
            &format!("set/{name}.ron"),
            painted(if name == "lair" { "tags: [\"encounter\"]," } else { "" }, rows),
        );
    }
    chunk(&desk);
    let mut party = Party::in_maze(desk, "set.fspack --seed 2");
    let area = Rect::new(DVec2::ZERO, DVec2::splat(40.0));
    party.ok("fog reveal -5,-5 45,45");
    let before = party.ground(area);
    let revise = |change: &dyn Fn(&Desk), party: Party| {
        let desk = party.leave();
        change(&desk);
        chunk(&desk);
        let mut party = Party::reopen(desk);
        party.refused("chunk show 1,1", "has changed");
        let misfits = party.ok(&format!("pack update {}", quoted(&party.desk.path("set.fspack").to_string_lossy())))["misfits"].take();
        (party, misfits)
    };
    let (mut party, misfits) =
        revise(&|desk: &Desk| _ = desk.write("set/a crossing.ron", painted("", CROSSING)), party);
    assert_eq!((party.ground(area), misfits), (before.clone(), json!([])));
    // The wrong pack loses every tile, and an undo brings them all back.
    fs::create_dir(party.desk.path("other")).unwrap();
    party.desk.write("other/alien.ron", painted("", CROSSING));
    let (other, fog) = (quoted(&party.desk.path("other").to_string_lossy()), party.ok("fog show"));
    assert!(party.ok(&format!("pack update {other}"))["misfits"].as_array().unwrap().len() > 64);
    assert_eq!((party.ok("undo\nfog show"), party.ground(area)), (fog, before.clone()));
    assert_eq!(party.ok("map use lair\nchunk show 1,1")["name"], "lair");
    party.ok("map use Labyrinth");
    let (mut party, misfits) =
        revise(&|desk: &Desk| fs::remove_file(desk.path("set/bend.ron")).unwrap(), party);
    assert!(misfits[0].as_str().unwrap().contains("is gone, and another is in its place"));
    let (after, start) = (party.ground(area), party.entrance());
    let name = |tile: &str| tile.split('"').nth(1).unwrap().to_owned();
    assert!(
        before.iter().all(|(at, tile)| (name(&after[at]) == name(tile)) != (name(tile) == "bend"))
            && party.leads_out(start)
    );
}

#[test]
fn shifting_forgets_only_what_nothing_holds() {
    let mut party = Party::in_maze(Desk::new(), "--seed 21 --shifting");
    let start = party.entrance();
    party.ok(
        "token add Rat 5.5,205.5 --sight 0\nmaze pin 5,-195\nnote add -195,5 Mine\nfog reveal -400,-5 -390,5",
    );
    let held = [[0, 20], [0, -20], [-20, 0]].map(cell);
    let (kept, first) = (
        held.map(|area| party.ground(area)),
        party.ground(Rect::new(DVec2::splat(-10.0), DVec2::splat(40.0))),
    );
    let mut used_door = None;
    for _ in 0..12 {
        for line in party.way("Ann", 20) {
            // All that she sees before a step is the same after it.
            let (map, from) = (party.table.game().gm_map(), party.place("Ann"));
            let sight = party.table.scenery(map).unwrap().sight(from, 60.0).unwrap().bounds();
            let before = party.table.scenery(map).unwrap().land().within(sight).unwrap();
            let value = party.ok(&line);
            used_door = used_door.or(value["state"].is_string().then(|| value["at"].clone()));
            assert_eq!(party.table.scenery(map).unwrap().land().within(sight).unwrap(), before);
        }
        let here = party.place("Ann");
        assert!(party.leads_out(here) && party.has_seen(Rect::about(here, 1.0)));
    }
    party = Party::reopen(party.leave());
    assert_eq!(held.map(|area| party.ground(area)), kept);
    assert!(
        !party.has_seen(Rect::about(start, 100.0)) && !party.has_seen(Rect::about(dvec2(-395.0, 0.0), 9.0))
    );
    let again = party.ground(Rect::new(DVec2::splat(-10.0), DVec2::splat(40.0)));
    assert!(first.iter().filter(|(at, tile)| again[*at] != **tile).count() > 10);
    assert_eq!(
        (party.entrance(), &party.ok("chunk show 5,5")["tags"].to_string().contains("entrance")),
        (start, &true)
    );
    let at: DVec2 = serde_json::from_value(used_door.unwrap()).unwrap();
    let doors =
        party.table.scenery(party.table.game().gm_map()).unwrap().doors(Rect::about(at, 20.0)).unwrap();
    assert!(doors.iter().all(|(_, door)| door.state != farscroll_world::DoorState::Open));
}

#[test]
fn a_split_party_meets_again_and_the_file_stays_small() {
    let mut party = Party::in_maze(Desk::new(), "--seed 22 --shifting");
    let start = point_text(party.entrance());
    party.ok(&format!("token add Ben {start} --owner Alice --light torch"));
    // Blocks 320 squares apart shift together.
    party.walk("Ben", 400);
    let (waiting, there) = (Rect::about(party.place("Ben"), 10.0), party.place("Ben"));
    let before = party.ground(waiting);
    party.walk("Ann", 340);
    assert_eq!(party.ground(waiting), before);
    let (map, here) = (party.table.game().gm_map(), party.place("Ann"));
    let between = Floorplan::of(party.table.scenery(map).unwrap(), Rect::between(here, there).grown(90.0));
    assert!(between.reach(here).contains(&there.floor().as_ivec2()));
    let mut sizes = Vec::new();
    for _ in 0..2 {
        party.walk("Ann", 800);
        party = Party::reopen(party.leave());
        sizes.push(party.path().metadata().unwrap().len());
    }
    assert!(sizes[1] <= sizes[0] + 16_384 && party.table.game().fixtures.is_empty(), "{sizes:?}");
}

#[test]
fn doors_keep_their_state_and_can_be_undone() {
    let mut party = Party::in_maze(Desk::new(), "--seed 5 --tags masonry");
    let state = |party: &mut Party, at: DVec2| {
        let doors =
            party.table.scenery(party.table.game().gm_map()).unwrap().doors(Rect::about(at, 0.1)).unwrap();
        format!("{:?}", doors[0].1.state)
    };
    let doors = party
        .table
        .scenery(party.table.game().gm_map())
        .unwrap()
        .doors(Rect::about(dvec2(300.0, 0.0), 20.0))
        .unwrap();
    let at = doors.iter().find(|(_, door)| door.is_way_on()).unwrap().1.segment().middle();
    party.ok(&format!("door open {0}\nmaze set --tags cave", point_text(at)));
    party = Party::reopen(party.leave());
    assert_eq!(
        (state(&mut party, at), &party.ok(&format!("chunk show {}", point_text(at)))["pinned"]),
        ("Open".to_owned(), &json!(false))
    );
    assert_eq!(party.ok(&format!("door lock {0}\nchunk show {0}", point_text(at)))["pinned"], true);
    party.ok("undo\nundo\nundo");
    assert_eq!(state(&mut party, at), "Closed");
}

#[test]
fn no_edit_cuts_the_way_or_changes_another_seen_tile() {
    let mut party = Party::in_maze(Desk::new(), "--seed 31 --connected 0");
    party.walk("Ann", 40);
    party.refused("maze reroll 1,1 --bad", "no option");
    let here = party.place("Ann");
    party.refused(&format!("maze turn {}", point_text(here)), "Ann is on that tile");
    party.refused("maze swap 5,45 \"The Old Cistern\"", "make it an encounter");
    let (area, random, mut done) =
        (Rect::between(dvec2(-10.0, -50.0), dvec2(70.0, 30.0)), &mut fastrand::Rng::with_seed(1), [0; 5]);
    for _ in 0..120 {
        let (at, kind) = ([random.i32(-1..7), random.i32(-5..3)], random.usize(..5));
        let (before, place) = (party.ground(area), point_text(cell(at).centre()));
        let mut seen = before.clone();
        seen.retain(|&other, tile| {
            party.has_seen(cell(other)) && tile.split("],").next() != before[&at].split("],").next()
        });
        let old = party.ok(&format!("chunk show {place}"));
        let line = ["reroll {}", "turn {}", "turn {} --mirror", "swap {} Den", "swap {} \"Great hall\""]
            [kind]
            .replace("{}", &place);
        let Ok(new) = party.table.run(Person::Gm, &format!("maze {line}")).outcome else {
            assert_eq!(party.ground(area), before);
            continue;
        };
        done[kind] += 1;
        assert_eq!(new["pinned"], true);
        match kind {
            0 => assert_ne!(new["name"], old["name"]),
            1 | 2 => assert!(new["name"] == old["name"] && new["orientation"] != old["orientation"]),
            _ => assert!(line.contains(new["name"].as_str().unwrap())),
        }
        let (after, tile_only) =
            (party.ground(area), |tile: &str| tile.split("\",[").take(2).collect::<String>());
        assert!(
            seen.iter().all(|(at, tile)| tile_only(&after[at]) == tile_only(tile)) && party.leads_out(here),
            "{line}"
        );
        if random.bool() {
            party.ok("undo");
            assert_eq!(party.ground(area), before);
        }
    }
    assert!(done.iter().all(|&count| count > 3), "{done:?}");
}

#[test]
fn bad_rounds_lead_to_encounters_that_keep_their_state_and_good_ones_to_the_goal() {
    let mut party = Party::in_maze(Desk::new(), "--seed 41 --shifting");
    party.desk.chunk(&party.desk.write("Rooms.uvtt", rooms().to_string()), &cut(5));
    let pack = quoted(&party.desk.path("out.fspack").to_string_lossy());
    party.ok(&format!("pack add {pack}\nencounter add Rooms --at 2.5,2.5\nencounter add E2 --pack {pack}"));
    party.refused("survival end", "no check");
    let walk_out = |party: &mut Party| {
        for line in party.way("Ann", 30) {
            let reply = party.table.run(Person::Gm, &line);
            if json!(reply).to_string().contains("token_sent") {
                return party.map_of("Ann");
            }
        }
        json!("nowhere")
    };
    let mut drawn = BTreeSet::new();
    for round in 1..=30 {
        let end = party.ok("survival fail 2\nsurvival pass\nsurvival end");
        assert_eq!((&end["round"], &end["difficulty"]), (&json!("bad"), &json!((15 - 2 * round).max(0))));
        drawn.insert(end["next"].as_str().unwrap().to_owned());
    }
    assert_eq!(
        Vec::from_iter(drawn),
        ["Dragon hoard", "E2", "Ritual chamber", "Rooms", "Throne room", "entrance"]
    );

    party.ok("encounter next none\ntoken copy Ann\ntoken set \"Ann 2\" --name Ben");
    assert_eq!(walk_out(&mut party), "nowhere");
    party.ok("token copy Ann\nencounter next \"throne room\"");
    let left = party.place("Ann");
    assert_eq!([walk_out(&mut party), party.map_of("\"Ann 2\"")], ["Throne room"; 2]);
    party.refused("as Alice undo", "changed since");
    assert_eq!(party.at("Ann"), json!([10.5, 15.5]));
    party.ok(
        "as Alice token move Ann 10.5,13.5\nas Alice door open 10.5,12.5\nas Alice token move Ann 10.5,16.5",
    );
    let back = party.place("Ann");
    assert!(party.map_of("Ann") == "Labyrinth" && back.distance(left) < 25.0 && party.leads_out(back));

    party = Party::reopen(party.leave());
    party.ok(
        "token remove \"Ann 2\" Ben\nencounter next \"Throne room\" --now\nas Alice token move Ann 10.5,10.5",
    );
    party.ok("as Alice token move Ann 10.5,16.5\nencounter next entrance");
    assert!(walk_out(&mut party) == "Labyrinth" && party.place("Ann") == party.entrance());
    let rounds = [(); 3].map(|()| party.ok("survival pass\nsurvival fail\nsurvival end")["round"].take());
    assert_eq!(
        (rounds, walk_out(&mut party)),
        (["good", "good", "goal"].map(Value::from), json!("The Old Cistern"))
    );
    party.refused("as Alice survival show", "only the GM");
    assert!(!party.ok("map remove E2\nsurvival show").to_string().contains("E2"));
}

#[test]
fn a_set_that_is_refused_writes_no_game() {
    let desk = Desk::new();
    let output = desk.farscroll("maze -o game.fsgame --tags corridor").output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(
        !output.status.success() && said.contains("they lack a junction") && desk.listing().is_empty(),
        "{said}"
    );
    assert!(desk.farscroll("maze -o game.fsgame --seed 1").output().unwrap().status.success());
    let flight = desk.farscroll("bench game.fsgame --scene lit --frames 20 --json").output().unwrap();
    let report: Value = serde_json::from_slice(&flight.stdout).unwrap();
    assert!(report["explored_share"].as_f64() > Some(0.8) && report["tokens_drawn"] == 30.0, "{report}");
}

#[test]
fn undoing_an_edit_shows_nothing_unseen_and_changes_nothing_seen() {
    let mut party = Party::in_maze(Desk::new(), "--seed 7 --connected 0");
    party.ok("map set --ambient day\nmaze swap 5,45 Den\nmaze swap 5,45 \"Four winds\"");
    party.ok("token add Scout 5.5,45.5 --owner Alice\ntoken move Scout 305.5,5.5\nundo --skip\nundo --skip");
    assert!(party.has_seen(cell([0, 4])));
    party.ok("undo");
    assert!(party.ok("chunk show 5,45")["name"] == "Den" && !party.has_seen(cell([0, 4])));

    let swap = |x: i32| party.ok(&format!("maze swap {}5,105 Den", x))["changed"].take();
    let changed = (10..).map(swap).find(|changed| changed.as_array().unwrap().len() > 1).unwrap();
    for middle in changed.as_array().unwrap() {
        party.ok(&format!(
            "fog reveal {0},{1} {0}.5,{1}.5\nundo --skip",
            middle[0].as_f64().unwrap(),
            middle[1].as_f64().unwrap()
        ));
    }
    party.refused("undo", "have been seen since");
}

#[test]
fn no_portal_and_no_undo_puts_a_token_in_rock() {
    let mut party = Party::in_maze(Desk::new(), "--seed 2 --shifting");
    party.refused("portal add 5.5,5.5 20.5,20.5", "20.5,20.5 is in solid rock");
    party.ok("maze swap 25,25 \"Four winds\"\nportal add 4.5,4.5 25.5,25.5 --one-way");
    party.refused("maze swap 25,25 \"Great column\"", "the portal at 25.5,25.5 is on that tile");
    party.ok("token add Ben 5.5,5.5 --owner Alice");
    for _ in 0..6 {
        party.walk("Ann", 100);
        party.ok("token remove Ann\nas Alice token move Ben 5.5,4.5 5.5,5.5 5.5,4.5\nas Alice undo\nundo");
        let here = party.place("Ann");
        assert!(party.leads_out(here));
    }
}

#[test]
fn a_crowd_arrives_apart_each_group_returns_to_its_own_place_and_a_goal_stays_earned() {
    let mut party = Party::in_maze(Desk::new(), "--seed 7");
    party.ok("token add Ben 5.5,5.5 --owner Alice");
    party.walk("Ben", 200);
    party.ok("token copy Ann --count 19\nencounter next \"Throne room\" --now");
    let places: BTreeSet<_> = party.table.game().tokens.values().map(|token| point_text(token.at)).collect();
    assert!(places.len() == 21 && !places.contains("10.5,16.5"));
    party.ok("token move Ann 10.5,16.5\ntoken move Ben 10.5,16.5");
    assert!(party.place("Ann").x < 20.0 && party.place("Ben").x > 180.0);

    party.ok("survival set --rounds 1\nsurvival pass\nsurvival end\nsurvival fail\nsurvival end");
    assert_eq!(party.ok("survival show")["good_rounds"], 1);
    assert_eq!(party.ok("encounter next goal --now\nsurvival show")["good_rounds"], 0);
}

#[test]
fn a_game_of_format_2_opens_whole() {
    let desk = Desk::new();
    desk.write("format-2.fspack", include_bytes!("../fixtures/format-2.fspack"));
    desk.write("game.fsgame", include_bytes!("../fixtures/format-2.fsgame"));
    let mut party = Party::reopen(desk);
    let tiles = ["2,2", "7,2", "12,12"].map(|at| {
        let tile = party.ok(&format!("chunk show {at}"));
        json!([tile["name"], tile["pinned"], tile["closed"]])
    });
    let closed = [json!([]), json!([[[10.0, 1.8], [10.0, 3.2]]]), json!([[[15.0, 11.8], [15.0, 13.2]]])];
    assert_eq!(
        tiles,
        [
            json!(["bend", false, closed[0]]),
            json!(["bend", false, closed[1]]),
            json!(["fork", true, closed[2]])
        ]
    );
    // New ground still meets the gates of the old.
    assert!(party.leads_out(dvec2(2.5, 2.5)) && party.remembers("Alice", "1.5,2.5"));
    assert_eq!(party.ok("survival show")["next"], "entrance");
    party.ok("encounter next none\ntoken move Ann 12.5,10.5\nas Alice token move Ann 12.5,12.5");
    assert!(party.map_of("Ann") == "Road" && party.ok("map use Road\nchunk show 2,2")["name"] == "lair");
}
