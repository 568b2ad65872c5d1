//! The secrets that say who someone is, and the addresses that go with them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;

use crate::error::Result;
use crate::game::Record;
use crate::{Game, Person, Refusal, Table};

/// What a game keeps so that its invites outlive its host.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Hosting {
    pub(crate) gm_invite: String,
    /// What notices and chat call the GM whose game it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gm_name: Option<String>,
    /// The invites of any other GMs, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) other_gms: BTreeMap<String, String>,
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
        people.find(|&who| self.admits(who, secret))
    }

    pub(crate) fn admits(&self, who: Person, secret: &str) -> bool {
        let others = self.other_gms().filter(|_| who == Person::Gm).map(|(_, secret)| secret);
        self.secret_of(who)
            .into_iter()
            .chain(others)
            .any(|theirs| theirs.as_bytes().ct_eq(secret.as_bytes()).into())
    }

    /// Each one's name and secret.
    pub fn other_gms(&self) -> impl Iterator<Item = (&str, &str)> {
        self.hosting()
            .into_iter()
            .flat_map(|hosting| &hosting.other_gms)
            .map(|(name, secret)| (&**name, &**secret))
    }

    /// One for each address. Until the game has been hosted it has none, and this is the bare secret.
    pub fn invites(&self, who: Person) -> Vec<String> {
        self.secret_of(who).map(|secret| self.invites_with(secret)).unwrap_or_default()
    }

    pub fn invites_with(&self, secret: &str) -> Vec<String> {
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
    /// That of the GM whose command is being run, if they have one.
    pub(crate) fn gm_name(&self) -> Option<&str> {
        self.other_gm.as_deref().or(self.game.hosting()?.gm_name.as_deref())
    }

    /// Saves where and how the game is hosted. The GM's invite stays as it was, or is made.
    pub fn set_hosting(&mut self, hosting: Hosting) -> Result<()> {
        let gm_invite =
            self.game.secret_of(Person::Gm).map_or_else(new_secret, |secret| Ok(secret.to_owned()))?;
        self.together(|table| table.put(Record::Hosting((), Some(Hosting { gm_invite, ..hosting }))))
    }
}
