//! A cache with a budget in bytes, which drops what has gone unwanted the longest.

use std::hash::Hash;

use rustc_hash::FxHashMap;

pub(crate) struct Cache<K, V> {
    slots: FxHashMap<K, Slot<V>>,
    bytes: usize,
}

struct Slot<V> {
    value: V,
    bytes: usize,
    last_wanted: u64,
}

impl<K: Copy + Hash + Ord, V> Cache<K, V> {
    pub(crate) fn new() -> Self {
        Self { slots: FxHashMap::default(), bytes: 0 }
    }

    pub(crate) fn len(&self) -> usize {
        self.slots.len()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(crate) fn get(&self, key: K) -> Option<&V> {
        self.slots.get(&key).map(|slot| &slot.value)
    }

    /// Notes that `key` is wanted in this frame, and returns its value if it is here.
    pub(crate) fn touch(&mut self, key: K, frame: u64) -> Option<&mut V> {
        let slot = self.slots.get_mut(&key)?;
        slot.last_wanted = frame;
        Some(&mut slot.value)
    }

    pub(crate) fn insert(&mut self, key: K, value: V, bytes: usize, frame: u64) {
        let old = self.slots.insert(key, Slot { value, bytes, last_wanted: frame });
        self.bytes = self.bytes + bytes - old.map_or(0, |slot| slot.bytes);
    }

    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.slots.values_mut().map(|slot| &mut slot.value)
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(&V) -> bool) {
        let dropped = self.slots.extract_if(|_, slot| !keep(&slot.value));
        self.bytes -= dropped.map(|(_, slot)| slot.bytes).sum::<usize>();
    }

    pub(crate) fn retain_keys(&mut self, keep: impl Fn(K) -> bool) {
        self.bytes -= self.slots.extract_if(|&key, _| !keep(key)).map(|(_, slot)| slot.bytes).sum::<usize>();
    }

    pub(crate) fn remove(&mut self, key: K) {
        self.bytes -= self.slots.remove(&key).map_or(0, |slot| slot.bytes);
    }

    /// Drops entries until the rest fit `budget`, and returns their keys.
    pub(crate) fn trim(&mut self, budget: usize) -> Vec<K> {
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
            self.remove(key);
            dropped.push(key);
        }
        dropped
    }
}

/// A cache of what can be made again, which keeps its own clock and budget.
pub struct Memo<K, V> {
    pub(crate) kept: Cache<K, V>,
    budget: usize,
    clock: u64,
}

impl<K: Copy + Hash + Ord, V: Clone> Memo<K, V> {
    pub fn new(budget: usize) -> Self {
        Self { kept: Cache::new(), budget, clock: 0 }
    }

    /// `make` gives a value and its size in bytes.
    pub fn get<E>(&mut self, key: K, make: impl FnOnce() -> Result<(V, usize), E>) -> Result<V, E> {
        self.clock += 1;
        if let Some(value) = self.kept.touch(key, self.clock) {
            return Ok(value.clone());
        }
        let (value, bytes) = make()?;
        if self.kept.bytes + bytes > self.budget {
            // Trimming sorts every entry, so it makes room for many.
            self.kept.trim(self.budget / 4 * 3);
        }
        self.kept.insert(key, value.clone(), bytes, self.clock);
        Ok(value)
    }
}
