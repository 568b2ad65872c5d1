//! An invite: a link to a host, with a secret in its fragment.

use std::str::FromStr;

use url::{Host, Url};

use crate::Error;

const PIN_LETTERS: usize = 43;

#[derive(Clone, PartialEq)]
pub struct Invite {
    /// Without the fragment.
    pub(crate) url: Url,
    pub(crate) secret: String,
    /// Without one, a certificate is checked in the usual way.
    pub(crate) pin: Option<String>,
}

/// Whether nothing sent to a URL leaves this machine.
pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        Some(Host::Domain(name)) => name == "localhost",
        None => false,
    }
}

impl Invite {
    /// Whether some text is meant as one, and not as a file or a pack's URL.
    pub fn is_meant(text: &str) -> bool {
        text.contains("://") && text.contains('#') && !text.to_lowercase().contains(".fspack#")
    }

    /// The whole of it, secret included.
    pub fn link(&self) -> String {
        let pin = self.pin.as_ref().map(|pin| format!(".{pin}")).unwrap_or_default();
        format!("{}#{}{pin}", self.url, self.secret)
    }

    pub(crate) fn socket_url(&self) -> String {
        self.url.as_str().replacen("http", "ws", 1)
    }

    pub(crate) fn unreachable(&self, cause: impl ToString) -> Error {
        Error::Unreachable { address: self.address(), cause: cause.to_string() }
    }

    /// The host, as messages name it.
    pub fn address(&self) -> String {
        let port = self.url.port().map(|port| format!(":{port}")).unwrap_or_default();
        format!("{}{port}", self.url.host_str().unwrap_or_default())
    }
}

impl FromStr for Invite {
    type Err = Error;

    /// It may have been pasted with words or brackets round it, or broken over lines.
    fn from_str(text: &str) -> Result<Self, Error> {
        const SECRET_LETTERS: usize = 24;
        let text: String = text.split(['\r', '\n']).map(str::trim).collect();
        let Some(start) =
            ["https://", "http://"].iter().find_map(|scheme| text.to_ascii_lowercase().find(scheme))
        else {
            return Err(Error::Invite(match text.len() {
                SECRET_LETTERS => {
                    "it is only the secret, with no address. The GM gets the whole invite on hosting the game"
                }
                _ => "one starts with https:// or http://",
            }));
        };
        let (address, rest) =
            text[start..].split_once('#').ok_or(Error::Invite("it lacks the part after #"))?;
        let url = Url::parse(address).map_err(|_| Error::Invite("its address is not a sound one"))?;
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
        let (secret, rest) = rest.split_at(rest.find(|letter| !is_plain(letter)).unwrap_or(rest.len()));
        let pin = rest.strip_prefix('.').and_then(|rest| rest.split(|letter| !is_plain(letter)).next());
        let pin = pin.filter(|pin| !pin.is_empty()).map(str::to_owned);
        if secret.len() < SECRET_LETTERS || pin.as_ref().is_some_and(|pin| pin.len() < PIN_LETTERS) {
            return Err(Error::Invite("it is cut off before its end"));
        }
        if url.scheme() == "http" && !is_loopback(&url) {
            return Err(Error::Invite(
                "http:// is only for a host on this machine, since it would give the secret away",
            ));
        }
        let pin = pin.map(|pin| pin[..PIN_LETTERS].to_owned());
        Ok(Self { url, secret: secret[..SECRET_LETTERS].to_owned(), pin })
    }
}
