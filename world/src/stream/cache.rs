//! A cache with a budget in bytes, which drops what has gone unwanted the longest.

use std::hash::Hash;

use rustc_hash::FxHashMap;

pub(super) struct Cache<K, V> {
    slots: FxHashMap<K, Slot<V>>,
    bytes: usize,
}

struct Slot<V> {
    value: V,
    bytes: usize,
    last_wanted: u64,
}

impl<K: Copy + Hash + Ord, V> Cache<K, V> {
    pub(super) fn new() -> Self {
        Self { slots: FxHashMap::default(), bytes: 0 }
    }

    pub(super) fn len(&self) -> usize {
        self.slots.len()
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(super) fn get(&self, key: K) -> Option<&V> {
        self.slots.get(&key).map(|slot| &slot.value)
    }

    /// Notes that `key` is wanted in this frame, and tells whether it is here.
    pub(super) fn touch(&mut self, key: K, frame: u64) -> bool {
        self.slots.get_mut(&key).map(|slot| slot.last_wanted = frame).is_some()
    }

    pub(super) fn insert(&mut self, key: K, value: V, bytes: usize, frame: u64) {
        let old = self.slots.insert(key, Slot { value, bytes, last_wanted: frame });
        self.bytes = self.bytes + bytes - old.map_or(0, |slot| slot.bytes);
    }

    /// Drops entries until the rest fit `budget`, and returns their keys.
    pub(super) fn trim(&mut self, budget: usize) -> Vec<K> {
        if self.bytes <= budget {
            return Vec::new();
        }
        let mut by_age: Vec<(u64, K)> =
            self.slots.iter().map(|(&key, slot)| (slot.last_wanted, key)).collect();
        by_age.sort_unstable();
        let mut dropped = Vec::new();
        for (_, key) in by_age {
            if self.bytes <= budget {
                break;
            }
            self.bytes -= self.slots.remove(&key).map_or(0, |slot| slot.bytes);
            dropped.push(key);
        }
        dropped
    }
}
