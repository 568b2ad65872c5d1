//! Chooses how coarsely a moving view is drawn, from how long its frames have been taking.

use std::collections::VecDeque;

/// In seconds. A frame that takes longer has missed its turn on a 60 Hz screen, whatever the jitter.
const LATE: f64 = 0.024;
/// Frames are judged by the median of so many, so that one long upload decides nothing.
const SAMPLES: usize = 5;
/// Coarser frames must take less than this share of the time. They do not where something else sets the pace.
const WORTHWHILE: f64 = 0.85;
/// A view is at rest once it has not moved for so long. A dragging hand pauses for less.
pub(crate) const REST: f64 = 0.2;
/// What was learned is forgotten after so long, since the scene or the machine's load may have changed.
const MEMORY: f64 = 20.0;
const COARSEST: usize = 3;

#[derive(Default)]
pub(crate) struct Pace {
    /// For each coarseness from 1, its last frames' times, and when the last was.
    times: [(VecDeque<f64>, f64); COARSEST],
    /// The coarseness less one, and when the view last moved. `None` at rest.
    moving: Option<(usize, f64)>,
    /// When the last frame started, if the view moved in it.
    last_frame: Option<f64>,
}

impl Pace {
    /// Screen pixels to one that is drawn, each way.
    pub(crate) fn coarseness(&self) -> u32 {
        self.moving.map_or(1, |(level, _)| level as u32 + 1)
    }

    fn usual_time(&self, level: usize) -> Option<f64> {
        let mut times = Vec::from(self.times[level].0.clone());
        times.sort_by(f64::total_cmp);
        (times.len() == SAMPLES).then(|| times[SAMPLES / 2])
    }

    fn best_level(&self) -> usize {
        let mut level = 0;
        while let Some(time) = self.usual_time(level).filter(|&time| time > LATE && level + 1 < COARSEST)
            && self.usual_time(level + 1).is_none_or(|coarser| coarser < time * WORTHWHILE)
        {
            level += 1;
        }
        level
    }

    /// For the start of each frame. `now` is in seconds.
    pub(crate) fn step(&mut self, now: f64, is_moving: bool) {
        // Only frames that follow each other at once tell how long one takes.
        if let Some((before, (level, _))) =
            std::mem::replace(&mut self.last_frame, is_moving.then_some(now)).zip(self.moving)
        {
            let (times, last) = &mut self.times[level];
            times.push_back(now - before);
            times.drain(..times.len().saturating_sub(SAMPLES));
            *last = now;
        }
        if is_moving {
            let is_starting = self.moving.is_none();
            self.times
                .iter_mut()
                .filter(|(_, last)| is_starting && now - last > MEMORY)
                .for_each(|(times, _)| times.clear());
            self.moving = Some((self.best_level(), now));
        }
        self.moving.take_if(|(_, moved)| now - *moved >= REST);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The coarseness of each frame of a move, on a machine whose frames take `cost`.
    fn fly(pace: &mut Pace, now: &mut f64, cost: impl Fn(u32, usize) -> f64) -> Vec<u32> {
        let frame = |number| {
            pace.step(*now, true);
            *now += cost(pace.coarseness(), number);
            pace.coarseness()
        };
        let flown = (0..60).map(frame).collect();
        pace.step(*now, false);
        *now += REST;
        pace.step(*now, false);
        assert_eq!(pace.coarseness(), 1, "it is sharp at rest");
        flown
    }

    #[test]
    fn it_is_coarser_only_where_frames_are_late_and_that_helps() {
        let ends_at =
            |cost: &dyn Fn(u32, usize) -> f64| fly(&mut Pace::default(), &mut 0.0, cost)[30..].to_vec();
        assert_eq!(ends_at(&|coarseness, _| 0.05 / f64::from(coarseness.pow(2))), [2; 30]);
        assert_eq!(ends_at(&|coarseness, _| 0.2 / f64::from(coarseness.pow(2))), [3; 30]);
        assert_eq!(ends_at(&|_, _| 1.0 / 30.0), [1; 30], "a 30 Hz screen");
        let hiccups = |_, number: usize| if number.is_multiple_of(4) { 0.1 } else { 1.0 / 60.0 };
        assert_eq!(fly(&mut Pace::default(), &mut 0.0, hiccups), [1; 60]);
    }

    #[test]
    fn the_next_move_starts_as_the_last_ended_until_that_is_long_ago() {
        let (mut pace, mut now) = (Pace::default(), 0.0);
        let slow = |coarseness: u32, _| 0.05 / f64::from(coarseness.pow(2));
        fly(&mut pace, &mut now, slow);
        assert_eq!(fly(&mut pace, &mut now, slow), [2; 60]);
        now += MEMORY;
        assert_eq!(fly(&mut pace, &mut now, |_, _| 0.016), [1; 60]);
    }
}
