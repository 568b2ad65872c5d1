//! The text of commands: syntax, errors, completion, scripts and the reference.

use farscroll_table::{Knowledge, Person, quoted, reference, run_script};
use serde_json::{Value, json};

use crate::party::*;
use crate::support::*;

#[test]
fn errors_point_at_the_wrong_word_and_suggest_the_right_one() {
    let mut party = Party::new();
    let cases = [
        ("tokn list", "tokn", "\"token\""),
        ("move Ann 1,1", "move", "\"token move\""),
        ("token mvoe Ann 1,1", "mvoe", "\"move\""),
        ("token move Anne 1,1", "Anne", "\"Ann\""),
        ("as Alcie token list", "Alcie", "\"Alice\""),
        ("as Alice token move Ann 1;1", "1;1", "a position"),
        ("token move Ann 1,1 --fre", "--fre", "\"--free\""),
        ("token move Ann nan,1", "nan,1", "a position"),
        ("token move Ann 1e13,1", "1e13,1", "origin"),
        ("map set --grid hiden", "hiden", "\"hidden\""),
        ("token set Ann --sight", "--sight", "needs LENGTH"),
        ("token set Ann --sight 999", "999", "0 to 200"),
        ("token add Élan 1,1 --colour blurple", "blurple", "a colour"),
        ("token add ann 1,1", "ann", "\"ann 2\" is free"),
        ("token show Old Tom", "Tom", "quotes"),
        ("token add \"Old Tom 1,1", "\"Old Tom 1,1", "never closed"),
        ("token add Tom", "", "needs X,Y"),
        ("!x token list", "!x", "whole number"),
    ];
    for (line, word, hint) in cases {
        party.refused(line, hint);
        assert_eq!(&line[party.table.run(Person::Gm, line).outcome.unwrap_err().span.unwrap()], word);
    }
}

#[test]
fn any_name_survives_quoting_and_is_found_however_it_is_typed() {
    let mut party = Party::new();
    for name in [
        "Old Tom",
        "D'Art",
        "'x",
        "say \"hi\"",
        "#1",
        "--free",
        "!7",
        "3,",
        "Zoë",
        "C:\\x",
        "'); DROP TABLE records; --",
        "“q”",
        "竜",
    ] {
        assert_eq!(party.ok(&format!("token add {0} 1,1\ntoken show {0}", quoted(name)))["name"], name);
    }
    for typed in ["'old  tom'", "“OLD TOM”", "ZOE\u{308}", "D’art"] {
        party.ok(&format!("TOKEN Move {typed} 3, −4 —Free # a comment"));
        assert_eq!(party.at(typed), json!([3.0, -4.0]));
    }
    assert_eq!(party.ok("token set Ann --color=#F80 #orange\ntoken show Ann")["colour"], "#ff8800");
}

#[test]
fn completion_follows_the_grammar() {
    let mut party = Party::new();
    party.ok("token add \"Old Tom\" 15,1");
    let cases: [(&str, &[&str]); 8] = [
        ("to", &["token"]),
        ("door ", &["open", "close", "lock", "unlock", "add", "set"]),
        ("token move o", &["\"Old Tom\""]),
        ("token move \"old t", &["\"Old Tom\""]),
        ("token move Ann 1,1 --free --", &["--with"]),
        ("token add X 1,1 --owner ", &["none", "Alice", "Bob"]),
        ("map set --grid h", &["hidden"]),
        ("as Alice token show ", &["Ann", "Ben"]),
    ];
    for (typed, choices) in cases {
        assert_eq!(party.table.complete(Person::Gm, typed).choices, choices, "{typed}");
    }
}

#[test]
fn scripts_give_the_same_replies_however_they_were_saved() {
    let script = "# Set up\n\ntoken add \"Zoë B\" 1,1  # she is new\n   \ntoken nonsense\ntoken list";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{script}").encode_utf16().flat_map(bytes).collect::<Vec<u8>>()
    };
    let run = |bytes: Vec<u8>, keep_going: bool| {
        let (mut output, mut failures) = (Vec::new(), Vec::new());
        let report = |failure: farscroll_table::Failure| failures.push(failure.line_number);
        assert!(
            !run_script(
                &mut Party::new().table,
                std::io::Cursor::new(bytes),
                &mut output,
                keep_going,
                report
            )
            .unwrap()
        );
        let replies =
            output.split_inclusive(|&byte| byte == b'\n').map(|line| serde_json::from_slice(line).unwrap());
        (replies.collect::<Vec<Value>>(), failures)
    };
    let clean = run(script.into(), true);
    assert_eq!(
        (clean.0.len(), &clean.0[2]["value"], &clean.1[..]),
        (3, &json!(["Ann", "Ben", "Zoë B"]), &[5][..])
    );
    assert_eq!(run(script.into(), false).0, clean.0[..2]);
    let variants = [
        format!("\u{feff}{}\r\n", script.replace('\n', "\r\n")).into(),
        script.replace('\n', "\r").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    variants.into_iter().for_each(|bytes| assert_eq!(run(bytes, true), clean));
    let latin = run(script.chars().map(|letter| letter as u8).collect(), false);
    assert!(latin.0[0]["error"].as_str().unwrap().contains("UTF-8") && latin.1 == [3]);
    assert!(run(vec![b'x'; 3 << 20], false).0[0]["error"].as_str().unwrap().contains("limit"));
}

#[test]
fn a_numbered_command_is_answered_again_but_applied_once() {
    let mut party = Party::new();
    let first = party.ok("token set Ann --hp 20\n!5 token hurt Ann 3");
    let mut party = Party::reopen(party.leave());
    assert_eq!(party.ok("!5 token hurt Ann 3"), first);
    assert_eq!(party.ok("!4 token hurt Ann 3\n!6 token hurt Ann 3")["hp"], 14);
}

/// The lines of the reference that start or end with code.
fn usages_and_examples() -> (Vec<String>, Vec<String>) {
    let page = reference();
    let usages = page.lines().filter_map(|line| Some(line.strip_prefix('`')?.strip_suffix('`')?.to_owned()));
    (
        usages.collect(),
        page.lines()
            .filter_map(|line| Some(line.split_once("Example: `")?.1.strip_suffix('`')?.to_owned()))
            .collect(),
    )
}

#[test]
fn the_reference_page_is_current_and_every_example_in_it_runs() {
    assert!(
        include_str!("../../docs/reference.md").replace('\r', "") == reference(),
        "run `farscroll commands > docs/reference.md`"
    );
    let desk = Party::new().leave();
    desk.save("chest.png", &painting(20, 20));
    std::fs::copy(desk.path("out.fspack"), desk.path("crypt.fspack")).unwrap();
    desk.write("cave.txt", include_str!("../../examples/cave.txt"));
    let setting = "map add Road\ntoken add \"Old Tom\" 3.5,4.5 --hp 9\ntoken add Goblin 1,1\ntoken add \"Goblin 2\" 1,1\nlight add 8,3\n\
                   wall add 10,1 10,3\ntemplate circle 1,1 1\ntoken move Ann 1,1\nundo\n";
    let (usages, examples) = usages_and_examples();
    assert!(usages.len() > 50 && usages.len() == examples.len());
    for example in examples {
        std::fs::copy(desk.path("game.fsgame"), desk.path("trial.fsgame")).unwrap();
        let mends = [
            ("player add", "player remove Alice\n"),
            ("map add", "map remove Road\n"),
            ("token add", "token remove \"Old Tom\"\n"),
            ("chunk place", ""),
            ("chunk", "chunk place Library -5,5 --pack built-in\n"),
            ("portal remove", "portal add 2.5,2.5 25.5,7.5\n"),
            ("maze", "maze add Maze --seed 1\nmap use Maze\n"),
            ("survival", "maze add Maze\nsurvival fail\n"),
            ("encounter", "maze add Maze\n"),
            ("turn", "turn add \"Old Tom\" 3\nturn next\n"),
            ("path", "turn add \"Old Tom\" 3\ntrack on\n"),
            ("token reset", "turn add \"Old Tom\" 3\ntrack on\n"),
        ];
        let mend = mends.iter().find(|(start, _)| example.starts_with(start)).map_or("", |(_, mend)| mend);
        let mend = if example.contains(['$', '@']) { CAVE } else { mend };
        desk.write("script", format!("{setting}{mend}{example}"));
        let output = desk.farscroll("run trial.fsgame script").output().unwrap();
        assert!(output.status.success(), "{example}: {}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
fn no_line_panics_and_a_refused_one_changes_nothing() {
    let (mut party, random) = (Party::new(), &mut fastrand::Rng::with_seed(6));
    let words = [
        "Ann",
        "Ben",
        "Alice",
        "Rooms",
        "none",
        "1,1",
        "10,4.5",
        "-3,7.25",
        "1e12,-1e12",
        "0,0",
        "0",
        "1",
        "2",
        "-1",
        "200",
        "1e308",
        "3ft",
        "\"\"",
        "red",
        "on",
        "off",
        "torch",
        "secret",
        "é",
        "\"",
        ",",
        "--",
    ];
    let (usages, mut carried_out) = (usages_and_examples().0, 0);
    let usages: Vec<_> = usages
        .iter()
        .filter(|usage| {
            !["save", "pack", "player remove", "maze add", "group save"]
                .iter()
                .any(|start| usage.starts_with(start))
        })
        .collect();
    party.ok(CAVE);
    for _ in 0..16_000 {
        let mut line = ["", "", "as Alice "][random.usize(..3)].to_owned();
        let mut is_skipping = false;
        for part in usages[random.usize(..usages.len())].split(' ') {
            is_skipping = if part.starts_with('[') { random.u8(..5) > 0 } else { is_skipping };
            let bare = part.trim_matches(['[', ']', '.']);
            let likely = match bare {
                "X,Y" | "FROM" | "TO" | "BRIGHT,DIM" => &words[5..10],
                "TOKEN" => &words[..2],
                "GROUP" | "UPPER" | "LAYER" | "OBJECT" => {
                    &["$cave", "$cave", "$cave.pool", "$cave.ground", "$new"]
                }
                "MASK" | "OTHER" => &["@floor", "@noise", "@new"],
                "WEIGHTS" => &["%ground"],
                "WxH" => &["3x2", "50x1", "0x0", "99999x9"],
                "PAINT" | "KIND" => &["rock", "earth", "door", "chest", "empty"],
                _ => &words[..],
            };
            let pool = if random.u8(..8) == 0 { &words[..] } else { likely };
            let is_literal = !bare.contains(char::is_uppercase) && !bare.contains('|');
            line.extend(
                (!is_skipping).then(|| {
                    format!("{} ", if is_literal { bare } else { pool[random.usize(..pool.len())] })
                }),
            );
        }
        party.table.complete(Person::Gm, &line[..line.floor_char_boundary(random.usize(..line.len()))]);
        let tokens = party.table.game().tokens.clone();
        match party.table.run_all(Person::Gm, &[&line], false).remove(0).outcome {
            Ok(_) => carried_out += 1,
            Err(refusal) => assert!(
                party.table.game().tokens == tokens
                    && refusal.span.is_none_or(|span| line.get(span).is_some()),
                "{line}"
            ),
        }
        if party.table.game().token_named("Ann").is_none() || tokens.len() > 30 {
            party = Party::new();
            party.ok(&format!("{CAVE}track on\nturn add Ann 1"));
        }
    }
    assert!(carried_out > 2000, "{carried_out}");
}
