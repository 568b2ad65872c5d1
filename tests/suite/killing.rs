//! The program is killed at 200 random moments in all, from its start to its end.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use farscroll_table::Heard;

use crate::party::*;
use crate::servers::*;
use crate::support::*;

/// Runs a program, and kills it after `patience`. Returns the lines that it printed whole, and how long it ran.
fn kill_after(command: &mut Command, input: &str, patience: Option<Duration>) -> (Vec<String>, Duration) {
    let started = Instant::now();
    let mut child =
        Running(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let output = BufReader::new(child.0.stdout.take().unwrap());
    let reader = std::thread::spawn(move || {
        output.lines().map_while(Result::ok).filter(|line| line.ends_with('}')).collect()
    });
    child.0.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    if let Some(patience) = patience {
        std::thread::sleep(patience);
        child.0.kill().unwrap();
    }
    (reader.join().unwrap(), started.elapsed())
}

#[test]
fn a_pack_is_always_the_old_one_or_the_new() {
    let (desk, mut random) = (Desk::new(), fastrand::Rng::with_seed(1));
    desk.save("map.jpg", &painting(2500, 2000));
    let slice = |title: &str, patience| {
        kill_after(
            &mut desk.farscroll(&format!("chunk map.jpg -o out.fspack --grid 50 --title {title}")),
            "",
            patience,
        )
        .1
    };
    let [(_, old), (whole, new)] =
        ["Old", "New"].map(|title| (slice(title, None), fs::read(desk.path("out.fspack")).unwrap()));
    let mut interrupted = 0;
    for _ in 0..60 {
        desk.write("out.fspack", &old);
        slice("New", Some(whole.mul_f64(1.2 * random.f64())));
        let left = fs::read(desk.path("out.fspack")).unwrap();
        assert!(left == old || left == new);
        interrupted += u32::from(left == old);
    }
    assert!(interrupted > 0);
}

/// Each blow that was answered must be in the game, and no other but those that were still on their way.
fn is_whole(desk: Desk, hp: &mut i64, answered: usize, sent: usize) -> Desk {
    let mut party = Party::reopen(desk);
    let now = party.ok("token show Ann")["hp"].as_i64().unwrap();
    assert!(
        (answered as i64..=sent as i64).contains(&(std::mem::replace(hp, now) - now)),
        "{answered} were answered"
    );
    assert!(party.remembers("Alice", "2.5,4.5"));
    let desk = party.leave();
    assert_eq!(desk.listing(), ["Rooms.uvtt", "game.fsgame", "out.fspack"], "a closed game is one file");
    desk
}

fn hardy() -> (Desk, i64) {
    let mut party = Party::new();
    party.ok("token set Ann --hp 100000");
    (party.leave(), 100_000)
}

#[test]
fn a_script_loses_nothing_that_was_answered() {
    let ((mut desk, mut hp), mut random) = (hardy(), fastrand::Rng::with_seed(2));
    let script =
        "token hurt Ann 1\ntoken move Ann 6.5,2.5\ntoken hurt Ann 1\ntoken move Ann 2.5,4.5\n".repeat(100);
    let (mut whole, mut interrupted) = (None::<Duration>, 0);
    for _ in 0..=70 {
        let (replies, took) = kill_after(
            &mut desk.farscroll("run game.fsgame"),
            &script,
            whole.map(|whole| whole.mul_f64(1.2 * random.f64())),
        );
        assert!(replies.iter().all(|reply| reply.starts_with(r#"{"ok":true"#)));
        (whole, interrupted) = (whole.or(Some(took)), interrupted + u32::from(replies.len() < 400));
        desk = is_whole(desk, &mut hp, replies.len().div_ceil(2), 200);
    }
    assert!(interrupted > 0);
}

#[test]
fn a_host_loses_nothing_that_was_answered() {
    let ((mut desk, mut hp), mut random) = (hardy(), fastrand::Rng::with_seed(3));
    for _ in 0..70 {
        let (served, cache) = (Served::new(&desk), Desk::new());
        let mut guests = ["Alice", "gm"].map(|name| served.join(&cache, name));
        for guest in &mut guests {
            (0..40).for_each(|_| _ = guest.client.command("token hurt Ann 1").unwrap());
            guest.flush();
        }
        std::thread::sleep(Duration::from_micros(random.u64(..30_000)));
        drop(served);
        let mut answered = 0;
        for guest in &mut guests {
            while guest.client.is_connected() {
                answered += usize::from(
                    matches!(guest.wait_for_news().unwrap(), Heard::Reply(_, reply) if reply.outcome.is_ok()),
                );
            }
        }
        drop(guests);
        desk = is_whole(desk, &mut hp, answered, 80);
    }
}
