//! A script's lines, given to a host.

use std::time::{Duration, Instant};

use farscroll_table::{Heard, Refusal, Reply, Runner};

use super::{Guest, Standing};
use crate::{Error, limits};

/// The lines that are sent ahead of their answers, where a refusal does not end the script.
const AHEAD: usize = 64;

impl Guest {
    /// Waits for the next thing to come. It fails if the host has said no, or stays away.
    pub fn wait_for_news(&mut self) -> Result<Heard, Error> {
        let started = Instant::now();
        loop {
            match self.standing() {
                Standing::Ended(error) => return Err(error.clone()),
                Standing::Lost if started.elapsed() > limits::SILENCE => {
                    return Err(self.invite.unreachable("the connection was lost, and it has not come back"));
                }
                _ => {}
            }
            if let Some(heard) = self.wait(Duration::from_secs(1)) {
                return Ok(heard);
            }
        }
    }

    fn next_reply(&mut self) -> Reply {
        loop {
            match self.wait_for_news() {
                Ok(Heard::Reply(_, reply)) => return reply,
                Ok(Heard::Events(_)) => self.client.mirror.tidy(|_| false),
                Err(error) => {
                    let refusal = Refusal::new(&error);
                    self.end(Standing::Ended(error));
                    return refusal.into();
                }
            }
        }
    }
}

impl Runner for Guest {
    fn run_lines(&mut self, lines: &[&str], keep_going: bool) -> Vec<Reply> {
        let mut replies: Vec<Reply> = Vec::new();
        for lines in lines.chunks(if keep_going { AHEAD } else { 1 }) {
            let sent: Vec<_> = lines.iter().map(|line| self.client.command(line)).collect();
            replies.extend(sent.into_iter().map(|sent| sent.map_or_else(Reply::from, |_| self.next_reply())));
            if !keep_going && replies.last().is_some_and(|reply| reply.outcome.is_err()) {
                break;
            }
        }
        replies
    }
}
