//! The secrets that say who someone is, and the addresses that go with them.

use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;

use crate::error::Result;
use crate::game::Record;
use crate::{Game, Person, Refusal, Table};

/// What a game keeps so that its invites outlive its host.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Hosting {
    pub(crate) gm_invite: String,
    /// Both are the base64 of their DER.
    pub certificate: String,
    pub key: String,
    /// Where it was last hosted, the best first.
    pub addresses: Vec<Address>,
    /// As they were given then.
    pub listen: String,
    pub public_url: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Address {
    pub url: String,
    /// The hash of the certificate that is met there, where that is the host's own.
    pub pin: Option<String>,
}

/// 144 random bits.
pub(crate) fn new_secret() -> Result<String> {
    let mut secret = [0; 18];
    getrandom::fill(&mut secret).map_err(|cause| Refusal::new(format!("no invite can be made: {cause}")))?;
    Ok(base64_simd::URL_SAFE_NO_PAD.encode_to_string(secret))
}

impl Game {
    pub fn hosting(&self) -> Option<&Hosting> {
        self.hosting.get(&())
    }

    pub(crate) fn secret_of(&self, who: Person) -> Option<&str> {
        match who {
            Person::Gm => self.hosting().map(|hosting| &*hosting.gm_invite),
            Person::Player(id) => self.players.get(&id).map(|player| &*player.invite),
        }
        .filter(|secret| !secret.is_empty())
    }

    pub(crate) fn person_with(&self, secret: &str) -> Option<Person> {
        let mut people = self.players.keys().copied().map(Person::Player).chain([Person::Gm]);
        people.find(|&who| {
            self.secret_of(who).is_some_and(|theirs| theirs.as_bytes().ct_eq(secret.as_bytes()).into())
        })
    }

    /// One for each address. Until the game has been hosted it has none, and this is the bare secret.
    pub fn invites(&self, who: Person) -> Vec<String> {
        let Some(secret) = self.secret_of(who) else { return Vec::new() };
        let whole = |Address { url, pin }: &Address| match pin {
            Some(pin) => format!("{url}#{secret}.{pin}"),
            None => format!("{url}#{secret}"),
        };
        let invites: Vec<String> =
            self.hosting().into_iter().flat_map(|hosting| &hosting.addresses).map(whole).collect();
        if invites.is_empty() { vec![secret.to_owned()] } else { invites }
    }
}

impl Table {
    /// Saves where and how the game is hosted. The GM's invite stays as it was, or is made.
    pub fn set_hosting(&mut self, hosting: Hosting) -> Result<()> {
        let gm_invite =
            self.game.secret_of(Person::Gm).map_or_else(new_secret, |secret| Ok(secret.to_owned()))?;
        self.together(|table| table.put(Record::Hosting((), Some(Hosting { gm_invite, ..hosting }))))
    }
}
