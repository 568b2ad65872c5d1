//! How far a job has come, and the way to stop it.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::Cause;

const WHOLE: f64 = (1u64 << 40) as f64;

/// A handle on a job, for any thread. Clones watch the same job.
#[derive(Clone, Default)]
pub struct Progress(Arc<Shared>);

#[derive(Default)]
struct Shared {
    done: AtomicU64,
    cancelled: AtomicBool,
}

impl Progress {
    /// From 0 to 1.
    pub fn fraction(&self) -> f64 {
        (self.0.done.load(Relaxed) as f64 / WHOLE).min(1.0)
    }

    /// For a job that is not the chunker's own.
    pub fn set_fraction(&self, fraction: f64) {
        self.0.done.store((fraction * WHOLE) as u64, Relaxed);
    }

    /// Makes the job end soon, with [`Cause::Cancelled`].
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Relaxed)
    }

    pub(crate) fn meter(&self) -> Meter {
        Meter { progress: self.clone(), share: WHOLE, reported: 0 }
    }
}

/// One task's share of a job.
pub(crate) struct Meter {
    progress: Progress,
    share: f64,
    reported: u64,
}

impl Meter {
    /// Hands `fraction` of this share to a new meter.
    pub(crate) fn split(&mut self, fraction: f64) -> Self {
        let share = self.share * fraction;
        self.share -= share;
        Self { progress: self.progress.clone(), share, reported: 0 }
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.progress.is_cancelled()
    }

    /// Reports that `done` of `total` is done, and fails if the job was cancelled.
    pub(crate) fn reach(&mut self, done: u64, total: u64) -> Result<(), Cause> {
        let reached = (self.share * done.min(total) as f64 / total.max(1) as f64) as u64;
        self.progress.0.done.fetch_add(reached.saturating_sub(self.reported), Relaxed);
        self.reported = self.reported.max(reached);
        if self.progress.is_cancelled() { Err(Cause::Cancelled) } else { Ok(()) }
    }
}
