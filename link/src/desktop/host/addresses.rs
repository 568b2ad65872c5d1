//! Where a host listens, and where it can be reached. Finding that out sends nothing.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs};

use farscroll_table::Address;
use url::Url;

use crate::invite::is_loopback;
use crate::{DEFAULT_LISTEN, Error};

/// An address with its port, or either alone.
pub(super) fn to_listen_at(text: &str) -> Result<SocketAddr, Error> {
    let (text, (any, port)) = (text.trim(), DEFAULT_LISTEN.split_once(':').unwrap_or_default());
    let whole = match text.trim_start_matches(':') {
        "" if text != "::" => DEFAULT_LISTEN.to_owned(),
        number if number.parse::<u16>().is_ok() && !text.starts_with("::") => format!("{any}:{number}"),
        _ if text.parse::<std::net::Ipv6Addr>().is_ok() => format!("[{text}]:{port}"),
        _ if !text.contains(':') || text.ends_with(']') => format!("{text}:{port}"),
        _ => text.to_owned(),
    };
    let found = whole.to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    found.ok_or_else(|| {
        Error::Hosting(format!("\"{text}\" is not an address to listen at, such as {DEFAULT_LISTEN}"))
    })
}

pub(super) fn public(text: &str) -> Result<Option<Address>, Error> {
    let wrong = |cause: &str| Error::Hosting(format!("the public URL \"{text}\" {cause}"));
    let whole = match text.trim().split_once("://") {
        _ if text.trim().is_empty() => return Ok(None),
        None => format!("https://{}", text.trim()),
        Some((scheme, rest)) => format!("{}://{rest}", scheme.to_lowercase().replace("ws", "http")),
    };
    match Url::parse(&whole).map_err(|_| wrong("is not one such as https://play.example.org"))? {
        url if url.fragment().is_some() => Err(wrong("must not have a #")),
        url if url.scheme() == "https" || url.scheme() == "http" && is_loopback(&url) => {
            Ok(Some(Address { url: url.into(), pin: None }))
        }
        _ => Err(wrong("must start with https://, or invites could be read on the way")),
    }
}

/// A home network's come first, and this machine's own last.
pub(super) fn own(listening: SocketAddr, pin: &str) -> Vec<Address> {
    let mut ips = vec![listening.ip()];
    if listening.ip().is_unspecified() {
        let cards = if_addrs::get_if_addrs().unwrap_or_default().into_iter();
        let usable = cards.filter(|card| card.is_oper_up() && !card.is_loopback() && !card.is_link_local());
        ips = usable.map(|card| card.ip()).filter(|ip| ip.is_ipv4() == listening.is_ipv4()).collect();
        // Containers' and virtual machines' bridges mostly take addresses in 172.16.0.0/12.
        ips.sort_by_key(|ip| match ip {
            IpAddr::V4(ip) => {
                [192, 10].iter().position(|&first| ip.is_private() && ip.octets()[0] == first).unwrap_or(2)
            }
            IpAddr::V6(_) => 2,
        });
        ips.push(if listening.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            std::net::Ipv6Addr::LOCALHOST.into()
        });
    }
    let address = |ip: IpAddr| {
        let (scheme, pin) = if ip.is_loopback() { ("http", None) } else { ("https", Some(pin.to_owned())) };
        Address { url: format!("{scheme}://{}/", SocketAddr::new(ip, listening.port())), pin }
    };
    ips.into_iter().map(address).collect()
}
