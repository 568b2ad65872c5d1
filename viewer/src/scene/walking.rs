//! Tokens on their way.

use std::collections::VecDeque;

use farscroll_table::Walk;
use glam::DVec2;

/// In squares a second. A long move, or many waiting, go faster.
const SPEED: f64 = 7.0;
const LONGEST_SECONDS: f64 = 1.5;

#[derive(Default)]
pub(super) struct Walking {
    walks: VecDeque<Walk>,
    /// Along the first.
    gone: f64,
    speed: f64,
}

/// A token's moves that are shown before a host has answered. It sees nothing by them.
pub(super) struct Foreseen {
    pub(super) walking: Walking,
    pub(super) end: DVec2,
    /// The numbers of their commands.
    pub(super) unanswered: Vec<i64>,
}

impl Walking {
    pub(super) fn add(&mut self, walk: Walk) {
        self.walks.push_back(walk);
        let left = self.walks.iter().map(Walk::length).sum::<f64>() - self.gone;
        self.speed = (left / LONGEST_SECONDS).max(SPEED * self.walks.len() as f64);
    }

    /// Returns whether there is further to go.
    pub(super) fn advance(&mut self, seconds: f64) -> bool {
        self.gone += self.speed * seconds;
        while let Some(done) = self.walks.pop_front_if(|walk| walk.length() <= self.gone) {
            self.gone -= done.length();
        }
        if self.walks.is_empty() {
            *self = Self::default();
        }
        !self.walks.is_empty()
    }

    /// The walk in hand, and how far along it the token is.
    pub(super) fn now(&self) -> Option<(&Walk, f64)> {
        Some((self.walks.front()?, self.gone))
    }

    pub(super) fn at(&self) -> Option<DVec2> {
        self.now().map(|(walk, gone)| walk.at(gone))
    }

    pub(super) fn end(&self) -> Option<DVec2> {
        self.walks.back()?.path.last().copied()
    }
}
