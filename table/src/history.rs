//! Each person's steps, to undo and redo. They are kept in the game's file, and read one at a time.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::fog::FogEdit;
use crate::game::Record;
use crate::store::Store;
use crate::{Person, Walk, limits};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Change {
    pub(crate) before: Record,
    pub(crate) after: Record,
}

/// All that one command changed and that can be taken back.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Step {
    /// The command's name.
    pub(crate) command: String,
    pub(crate) changes: Vec<Change>,
    pub(crate) fog: Vec<FogEdit>,
    pub(crate) walks: Vec<Walk>,
    /// The corners of each area whose ground it changed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) relaid: Vec<(crate::MapId, [glam::DVec2; 2])>,
}

impl Step {
    pub(crate) fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.fog.is_empty()
    }

    pub(crate) fn reversed(mut self) -> Self {
        self.changes.reverse();
        self.changes.iter_mut().for_each(|change| std::mem::swap(&mut change.before, &mut change.after));
        self.fog.iter_mut().for_each(|edit| edit.adds ^= true);
        self.walks.iter_mut().for_each(|walk| walk.path.reverse());
        self
    }
}

impl Person {
    /// As the file names them.
    pub(crate) fn number(self) -> u32 {
        match self {
            Self::Gm => 0,
            Self::Player(id) => id.0,
        }
    }
}

/// One of a person's two stacks: the steps that they can undo, or those that they have undone.
#[derive(Clone, Copy)]
pub(crate) struct Stack {
    pub(crate) who: Person,
    pub(crate) undone: bool,
}

impl Stack {
    fn height(self, store: &Store) -> Result<i64> {
        let sql = "SELECT number FROM history WHERE person = ? AND undone = ? ORDER BY number DESC LIMIT 1";
        Ok(store.first(sql, (self.who.number(), self.undone))?.map_or(0, |(number,)| number))
    }

    fn delete(self, store: &Store, first: i64, last: i64) -> Result<()> {
        let sql = "DELETE FROM history WHERE person = ? AND undone = ? AND number BETWEEN ? AND ?";
        store.write(sql, (self.who.number(), self.undone, first, last))
    }

    pub(crate) fn push(self, store: &Store, step: &Step) -> Result<()> {
        let number = self.height(store)? + 1;
        let row = (self.who.number(), self.undone, number, serde_json::to_string(step)?);
        store.write("INSERT INTO history VALUES (?, ?, ?, ?)", row)?;
        self.delete(store, 0, number - limits::UNDO_STEPS)
    }

    pub(crate) fn top(self, store: &Store) -> Result<Option<Step>> {
        let sql = "SELECT step FROM history WHERE person = ? AND undone = ? ORDER BY number DESC LIMIT 1";
        let text: Option<(String,)> = store.first(sql, (self.who.number(), self.undone))?;
        Ok(text.map(|(text,)| serde_json::from_str(&text)).transpose()?)
    }

    pub(crate) fn pop(self, store: &Store) -> Result<()> {
        self.delete(store, self.height(store)?, i64::MAX)
    }

    pub(crate) fn clear(self, store: &Store) -> Result<()> {
        self.delete(store, 0, i64::MAX)
    }
}
