//! The replies to numbered commands, so that one that is sent again is answered but not carried out again.

use serde_json::Value;

use crate::error::Result;
use crate::store::Store;
use crate::{Person, Refusal, Reply, Table, limits};

#[derive(Clone, Copy)]
pub(crate) struct Receipt {
    sender: i64,
    number: i64,
}

/// As the file names one of a person's clients. Scripts are client 0.
fn sender(who: Person, client: u32) -> i64 {
    i64::from(client) << 32 | i64::from(who.number())
}

impl Receipt {
    pub(crate) fn new(who: Person, client: u32, number: i64) -> Self {
        Self { sender: sender(who, client), number }
    }

    /// The reply, if that number has been passed.
    pub(crate) fn find(self, store: &Store) -> Result<Option<Reply>> {
        let sql = "SELECT number, ok, answer FROM receipts WHERE person = ? AND number >= ? ORDER BY number LIMIT 1";
        let outcome = match store.first::<(i64, bool, String)>(sql, (self.sender, self.number))? {
            None => return Ok(None),
            Some((later, ..)) if later != self.number => Ok(Value::Null),
            Some((_, true, value)) => Ok(serde_json::from_str(&value)?),
            Some((_, false, message)) => Err(Refusal::new(message)),
        };
        Ok(Some(Reply { outcome, events: Vec::new() }))
    }

    pub(crate) fn keep(self, store: &Store, reply: &Reply) -> Result<()> {
        let answer = reply.outcome.as_ref().map_or_else(|refusal| refusal.message.clone(), Value::to_string);
        let answer = if answer.len() > limits::RECEIPT_BYTES { Value::Null.to_string() } else { answer };
        store.write(
            "INSERT INTO receipts VALUES (?, ?, ?, ?)",
            (self.sender, self.number, reply.outcome.is_ok(), answer),
        )?;
        store.write(
            "DELETE FROM receipts WHERE person = ? AND number <= ?",
            (self.sender, self.number - limits::RECEIPTS),
        )
    }
}

impl Table {
    /// Makes a client its person's latest, and forgets their oldest. Returns the last number that it used.
    pub(crate) fn note_client(&self, who: Person, client: u32) -> Result<i64> {
        if client != 0 {
            self.store
                .write("REPLACE INTO clients (person, client) VALUES (?, ?)", (who.number(), client))?;
            let sql = "DELETE FROM clients WHERE number =
                (SELECT number FROM clients WHERE person = ? ORDER BY number DESC LIMIT 1 OFFSET ?) RETURNING client";
            if let Some((oldest,)) = self.store.first(sql, (who.number(), limits::CLIENTS))? {
                self.store.write("DELETE FROM receipts WHERE person = ?", [sender(who, oldest)])?;
            }
        }
        let sql = "SELECT number FROM receipts WHERE person = ? ORDER BY number DESC LIMIT 1";
        Ok(self.store.first(sql, [sender(who, client)])?.map_or(0, |(number,)| number))
    }
}
