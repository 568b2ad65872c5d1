//! Chance that a seed and a place decide. Saved games rely on it never changing.

/// SplitMix64.
#[derive(Clone)]
pub struct Dice(u64);

impl Dice {
    /// Each list of numbers gives a stream of its own.
    pub fn new(seed: u64, numbers: &[i64]) -> Self {
        Self(numbers.iter().fold(Self(seed).roll(), |state, &number| Self(state ^ number as u64).roll()))
    }

    pub(super) fn roll(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// From 0 up to 1.
    pub(super) fn share(&mut self) -> f64 {
        (self.roll() >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.share() * count as f64) as usize
    }

    /// One of some things, each as likely as its weight. `None` if they weigh nothing.
    pub(super) fn pick<T>(&mut self, weighed: impl IntoIterator<Item = (T, f64)>) -> Option<T> {
        let (mut total, mut picked) = (0.0, None);
        for (thing, weight) in weighed.into_iter().filter(|&(_, weight)| weight > 0.0) {
            total += weight;
            if self.share() * total < weight {
                picked = Some(thing);
            }
        }
        picked
    }
}
