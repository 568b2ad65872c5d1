//! The thread that runs guests' commands.

use std::collections::BTreeSet;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use farscroll_table::{Greeting, Hall, Person, Post, Rebuff, SeatId};
use parking_lot::MutexGuard;
use tokio::sync::oneshot;

use crate::SharedHall;

/// The most lines that share one wait for the disk.
const MOST_AT_ONCE: usize = 64;
/// After this long with no command, the game's file is made whole.
const QUIET: Duration = Duration::from_secs(2);

pub(super) enum Job {
    /// A greeting for art is only checked, and gets no seat.
    Greet(Greeting, Box<dyn FnMut(Post) + Send>, oneshot::Sender<Result<(Person, Option<SeatId>), Rebuff>>),
    Line(SeatId, String),
    Leave(SeatId),
    Nudge,
    Stop,
}

pub(super) fn serve(hall: &SharedHall, waiting: &Receiver<Job>, on_change: impl Fn()) {
    let (mut seats, mut is_behind, mut is_settled) = (BTreeSet::new(), false, false);
    loop {
        let patience = if is_behind {
            Duration::ZERO
        } else if is_settled {
            Duration::MAX
        } else {
            QUIET
        };
        let first = match waiting.recv_timeout(patience) {
            Err(RecvTimeoutError::Disconnected) => Some(Job::Stop),
            job => job.ok(),
        };
        let (mut hall, mut lines) = (hall.lock(), Vec::new());
        let revision = hall.table().revision();
        is_settled = first.is_none() && !is_behind;
        for job in first.into_iter().chain(waiting.try_iter()).take(MOST_AT_ONCE) {
            if let Job::Line(seat, line) = job {
                lines.push((seat, line));
                continue;
            }
            hall.serve(&std::mem::take(&mut lines));
            if !tend(&mut hall, job, &mut seats) {
                return;
            }
        }
        hall.serve(&lines);
        hall.catch_up();
        if is_settled {
            hall.table().settle();
        }
        is_behind = hall.is_behind();
        let has_changed = hall.table().revision() != revision || hall.has_events();
        // The GM's window may be waiting for its turn.
        MutexGuard::unlock_fair(hall);
        if has_changed {
            on_change();
        }
    }
}

/// Returns whether to go on.
fn tend(hall: &mut Hall, job: Job, seats: &mut BTreeSet<SeatId>) -> bool {
    match job {
        Job::Greet(greeting, post, answer) => {
            let greeted = hall.person(&greeting).and_then(|who| {
                Ok((who, (!greeting.is_for_art).then(|| hall.join(greeting, post)).transpose()?))
            });
            let seat = greeted.as_ref().ok().and_then(|&(_, seat)| seat);
            match answer.send(greeted) {
                Ok(()) => seats.extend(seat),
                Err(_) => seat.into_iter().for_each(|seat| hall.leave(seat)),
            }
        }
        Job::Leave(seat) => {
            seats.remove(&seat);
            hall.leave(seat);
        }
        Job::Stop => {
            seats.iter().for_each(|&seat| hall.leave(seat));
            return false;
        }
        Job::Line(..) | Job::Nudge => {}
    }
    true
}
