//! How much memory each kind of cache may take. A user sets these for the whole program.

use std::sync::atomic::{AtomicUsize, Ordering};

/// In megabytes.
pub struct Budget {
    pub name: &'static str,
    pub about: &'static str,
    pub usual: usize,
    /// With less, one view would not fit.
    pub least: usize,
    chosen: AtomicUsize,
}

pub static TILES: Budget = Budget::new(
    "tiles",
    "Art, for a window of up to 1920x1080. A larger window gets more in proportion.",
    96,
    48,
);
pub static CHUNKS: Budget = Budget::new("chunks", "The outlines and walls of the chunks in view.", 80, 64);
pub static SIGHT: Budget = Budget::new(
    "sight",
    "For each map, walls made ready for sight and what was worked out from them.",
    448,
    56,
);
pub static PICTURES: Budget = Budget::new("pictures", "The pictures of tokens and props.", 256, 64);
pub static MASKS: Budget = Budget::new("masks", "The editor's masks.", 512, 128);

pub static ALL: [&Budget; 5] = [&TILES, &CHUNKS, &SIGHT, &PICTURES, &MASKS];

impl Budget {
    /// A page has only 4 GB in all.
    pub const MOST: usize = if cfg!(target_family = "wasm") { 1 << 10 } else { 1 << 15 };

    const fn new(name: &'static str, about: &'static str, usual: usize, least: usize) -> Self {
        Self { name, about, usual, least, chosen: AtomicUsize::new(usual) }
    }

    pub fn megabytes(&self) -> usize {
        self.chosen.load(Ordering::Relaxed)
    }

    pub fn bytes(&self) -> usize {
        self.megabytes() << 20
    }

    /// Some caches take theirs only when their map is next opened.
    pub fn set(&self, megabytes: usize) {
        self.chosen.store(megabytes.clamp(self.least, Self::MOST), Ordering::Relaxed);
    }
}
