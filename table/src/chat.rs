//! What people say, and who may read it.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::{Person, Roll, Table, limits};

/// Names and colours are as they were when it was said.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub from: String,
    pub colour: [u8; 3],
    /// Who alone it is for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub roll: Option<Roll>,
    /// The sender and the receiver of a private one.
    #[serde(skip)]
    pub(crate) between: Option<[Person; 2]>,
}

impl Message {
    pub fn is_for(&self, who: Person) -> bool {
        self.between.is_none_or(|both| both.contains(&who))
    }
}

impl Table {
    pub(crate) fn save_message(&self, message: &Message) -> Result<()> {
        let [sender, receiver] = [0, 1].map(|end| message.between.map(|both| both[end].number()));
        let sql = "INSERT INTO chat (sender, receiver, message) VALUES (?, ?, ?)";
        self.store.write(sql, (sender, receiver, serde_json::to_string(message)?))?;
        self.store.write("DELETE FROM chat WHERE number <= last_insert_rowid() - ?", [limits::CHAT_KEPT])
    }

    /// The latest that someone may read, oldest first.
    pub fn chat(&self, who: Person) -> Result<Vec<Message>> {
        let sql = "SELECT message FROM chat WHERE sender IS NULL OR ? IN (sender, receiver) ORDER BY number DESC LIMIT ?";
        let mut messages = Vec::new();
        self.store.each(sql, (who.number(), limits::CHAT_SHOWN as i64), |row| {
            messages.push(serde_json::from_str(&row.get::<_, String>(0)?)?);
            Ok(())
        })?;
        messages.reverse();
        Ok(messages)
    }
}
