//! How much of the host each person may use. One who has used theirs is made to wait, and loses nothing.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use crate::limits::BURST;

/// It holds the time by which all that was spent will have been earned.
#[derive(Default)]
pub(super) struct Allowance(Mutex<Option<Instant>>);

impl Allowance {
    pub(super) fn spend(&self, cost: Duration) {
        let (mut earned, now) = (self.0.lock(), Instant::now());
        *earned = Some(earned.map_or(now, |earned| earned.max(now)) + cost);
    }

    pub(super) async fn wait(&self) {
        let earned = *self.0.lock();
        if let Some(due) = earned.filter(|&earned| earned > Instant::now() + BURST) {
            tokio::time::sleep_until(due - BURST).await;
        }
    }
}
