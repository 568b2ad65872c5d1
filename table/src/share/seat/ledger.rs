//! What one connection has been told of one kind of thing.

use std::collections::BTreeMap;

use crate::share::news::{Kind, News};

/// `K` is what the host calls a thing. The connection gets only a number of its own for it.
pub(super) struct Ledger<K> {
    kind: Kind,
    told: BTreeMap<K, (u32, News)>,
    count: u32,
}

impl<K: Ord> Ledger<K> {
    pub(super) fn new(kind: Kind) -> Self {
        Self { kind, told: BTreeMap::new(), count: 0 }
    }

    pub(super) fn id(&self, key: &K) -> Option<u32> {
        self.told.get(key).map(|&(id, _)| id)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&K, &News)> {
        self.told.iter().map(|(key, (_, news))| (key, news))
    }

    /// `make` is given the thing's number. What was already told is not told again.
    pub(super) fn tell(&mut self, out: &mut Vec<News>, key: K, make: impl FnOnce(u32) -> News) {
        let old = self.told.get(&key);
        let id = old.map_or(self.count, |&(id, _)| id);
        let news = make(id);
        if old.is_none_or(|(_, old)| *old != news) {
            self.count = self.count.max(id + 1);
            out.push(news.clone());
            self.told.insert(key, (id, news));
        }
    }

    pub(super) fn forget(&mut self, out: &mut Vec<News>, keys: impl std::ops::RangeBounds<K>) {
        out.extend(
            self.told.extract_if(keys, |_, _| true).map(|(_, (id, _))| News::Removed { kind: self.kind, id }),
        );
    }

    pub(super) fn retain(&mut self, out: &mut Vec<News>, keep: impl Fn(&K, &News) -> bool) {
        let gone = self.told.extract_if(.., |key, (_, news)| !keep(key, news));
        out.extend(gone.map(|(_, (id, _))| News::Removed { kind: self.kind, id }));
    }
}
