//! What passes between a host and a client.

use std::fmt;
use std::ops::Range;

use farscroll_world::{Art, ArtId, BlockKey, DoorState, Light, Looks, Plot, Segment, Spill};
use glam::DVec2;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Board, MapId, Message, Notice, Overlay, OverlayId, Path, PictureId, PlayerId, Portal, Torch, Trek, Turns,
    walk,
};

/// It rises whenever an older client or host would misread a newer one.
pub const PROTOCOL: u32 = 1;

/// A connection's first line.
#[derive(Clone, Debug, PartialEq)]
pub struct Greeting {
    /// Whether it is only for fetching art, beside the connection that has the same `client`.
    pub is_for_art: bool,
    pub secret: String,
    /// It tells one person's clients apart, each with its own numbered commands.
    pub client: u32,
}

/// Why a host will have no more to do with a connection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "refused", rename_all = "snake_case")]
pub enum Rebuff {
    #[error("this invite has been revoked, or is for another game; ask the GM for a new one")]
    Revoked,
    #[error(
        "the wrong version: the host speaks protocol {host} and you speak {client}; update the older Farscroll"
    )]
    Version { host: u32, client: u32 },
    #[error("the first line must be `join {PROTOCOL} SECRET`")]
    Greeting,
    #[error("another connection with this invite has taken the place of this one")]
    Replaced,
}

impl Rebuff {
    /// As a reply.
    pub fn json(&self) -> String {
        let mut reply = serde_json::json!(self);
        (reply["ok"], reply["error"], reply["events"]) =
            (false.into(), self.to_string().into(), Value::Array(Vec::new()));
        reply.to_string()
    }

    /// That which a message holds, if it is one.
    pub fn in_message(text: &str) -> Option<Self> {
        const LONGEST: usize = 400;
        Some(text).filter(|text| text.len() < LONGEST).and_then(|text| serde_json::from_str(text).ok())
    }
}

impl fmt::Display for Greeting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} {PROTOCOL} {} {}",
            if self.is_for_art { "art" } else { "join" },
            self.secret,
            self.client
        )
    }
}

impl std::str::FromStr for Greeting {
    type Err = Rebuff;

    /// The secret may be given as the whole invite.
    fn from_str(line: &str) -> Result<Self, Rebuff> {
        let words: Vec<&str> = line.split_whitespace().take(5).collect();
        let [verb @ ("join" | "art"), version, rest @ ..] = &words[..] else { return Err(Rebuff::Greeting) };
        let (invite, client) = match (version.parse().map_err(|_| Rebuff::Greeting)?, rest) {
            (PROTOCOL, [invite]) => (invite, 0),
            (PROTOCOL, [invite, client]) => (invite, client.parse().map_err(|_| Rebuff::Greeting)?),
            (PROTOCOL, _) => return Err(Rebuff::Greeting),
            (client, _) => return Err(Rebuff::Version { host: PROTOCOL, client }),
        };
        let secret = invite.rsplit('#').next().and_then(|end| end.split('.').next()).unwrap_or_default();
        Ok(Self { is_for_art: *verb == "art", secret: secret.to_owned(), client })
    }
}

/// A reply, or without `ok` a push.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Letter {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) ok: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) value: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) span: Option<[usize; 2]>,
    pub(super) events: Vec<News>,
}

impl Letter {
    pub(super) fn answering(outcome: Result<Value, crate::Refusal>, events: Vec<News>) -> Self {
        match outcome {
            Ok(value) => Self { ok: Some(true), value: Some(value), events, ..Self::default() },
            Err(refusal) => {
                let span = refusal.span.map(|Range { start, end }| [start, end]);
                Self { ok: Some(false), value: None, error: Some(refusal.message), span, events }
            }
        }
    }
}

/// One change to what a client holds. Every id is the connection's own, counted from 0 in the order told.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum News {
    /// All that was told before is void. `you` is `None` for a GM.
    Start {
        you: Option<PlayerId>,
    },
    Player {
        id: u32,
        name: String,
        colour: [u8; 3],
        connected: bool,
    },
    Map {
        id: u32,
        board: Box<Board>,
    },
    Survival {
        id: u32,
        map: MapId,
        trek: Box<Trek>,
    },
    Focus {
        map: Option<MapId>,
        token: Option<String>,
        shares_fog: bool,
    },
    /// The map in focus, of which nothing has been told yet.
    Scene {
        looks: Looks,
    },
    /// The map in focus cannot be shown.
    Trouble {
        text: String,
    },
    Art {
        id: ArtId,
        art: Art,
    },
    Ground {
        id: u32,
        #[serde(flatten)]
        plot: Box<Plot>,
    },
    /// `flips` is the base64 of a block of the dots that have changed.
    Fog {
        block: BlockKey,
        flips: String,
    },
    Door {
        line: Segment,
        state: DoorState,
    },
    Light {
        id: u32,
        light: Box<Light>,
        in_pack: bool,
    },
    Spill {
        id: u32,
        #[serde(flatten)]
        spill: Spill,
    },
    TokenAdded(Box<Figure>),
    TokenChanged(Box<Figure>),
    TokenMoved {
        token: String,
        path: Vec<DVec2>,
    },
    TokenRemoved {
        token: String,
    },
    /// `number` is what commands call it, for one who may change it.
    Overlay {
        id: u32,
        number: Option<OverlayId>,
        overlay: Box<Overlay>,
    },
    Portal {
        id: u32,
        portal: Portal,
    },
    Removed {
        kind: Kind,
        id: u32,
    },
    /// All that is known within the last `view` has been told.
    ViewTold,
    Turns(Box<Turns>),
    /// Its dots follow the first `keep` of those that were told before. An empty one is no path.
    Path {
        token: String,
        keep: usize,
        #[serde(flatten)]
        path: Box<Path>,
    },
    Notice(Notice),
    Chat(Box<Message>),
    Ping {
        at: DVec2,
        colour: [u8; 3],
    },
    Pull {
        at: DVec2,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Player,
    Map,
    Survival,
    Ground,
    Light,
    Spill,
    Overlay,
    Portal,
}

/// A token as it is seen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Figure {
    pub(super) token: String,
    pub(super) at: DVec2,
    pub(super) size: f64,
    pub(super) colour: [u8; 3],
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) picture: Option<PictureId>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) markers: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) light: Option<Torch>,
    /// Only where its light shows it. A move turns it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) facing: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) own: Option<Own>,
}

/// What only a token's owners and viewers know of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Own {
    pub(super) map: MapId,
    pub(super) owners: Vec<PlayerId>,
    pub(super) viewers: Vec<PlayerId>,
    pub(super) hidden: bool,
    pub(super) sight: f64,
    pub(super) darkvision: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) speed: Option<f64>,
    pub(super) hp: Option<i32>,
    pub(super) max_hp: Option<i32>,
}

impl Figure {
    pub(super) fn walk(&mut self, path: &[DVec2]) {
        if let Some(&[from, to]) = path.last_chunk() {
            (self.at, self.facing) = (to, self.facing.map(|_| walk::facing(from, to)));
        }
    }
}
