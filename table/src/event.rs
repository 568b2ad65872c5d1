//! What a command answers.

use std::ops::Range;

use farscroll_world::{Door, DoorState, Fixture};
use glam::DVec2;
use serde::Serialize;
use serde::ser::SerializeMap;
use serde_json::Value;

use crate::game::{Record, Setting};
use crate::history::Change;
use crate::{MapId, Message, Notice, OverlayId, Refusal, Walk};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    TokenAdded {
        token: String,
        at: DVec2,
    },
    TokenMoved {
        token: String,
        #[serde(rename = "path", serialize_with = "path_only")]
        walk: Walk,
    },
    /// By a portal, or out of a labyrinth.
    TokenSent {
        token: String,
        map: String,
        at: DVec2,
        #[serde(skip)]
        id: crate::TokenId,
    },
    TokenChanged {
        token: String,
    },
    TokenRemoved {
        token: String,
    },
    Door {
        at: DVec2,
        state: &'static str,
    },
    Wall {
        at: DVec2,
    },
    Light {
        at: DVec2,
    },
    Overlay {
        number: OverlayId,
    },
    Map {
        name: String,
    },
    Player {
        name: String,
    },
    /// Chunks were laid, taken up or changed.
    Ground,
    Portal {
        at: DVec2,
    },
    /// A group, a mask or a table of weights has changed, come or gone.
    Object {
        name: String,
    },
    /// One of those, or a layer, is to be opened in a tab.
    Show {
        name: String,
    },
    Survival,
    Fog,
    /// The turn order has changed, or its locks or its tracking.
    Turns,
    Path,
    Notice(Notice),
    Chat(Message),
    Pull {
        at: DVec2,
        #[serde(skip)]
        map: MapId,
    },
    Ping {
        at: DVec2,
        #[serde(skip)]
        map: MapId,
        #[serde(skip)]
        colour: [u8; 3],
    },
}

fn path_only<S: serde::Serializer>(walk: &Walk, serializer: S) -> Result<S::Ok, S::Error> {
    walk.path.serialize(serializer)
}

pub(crate) fn state_name(door: &Door) -> &'static str {
    match door.state {
        DoorState::Closed => "closed",
        DoorState::Open => "open",
        DoorState::Locked => "locked",
    }
}

impl Event {
    pub(crate) fn of(Change { before, after }: &Change, walks: &[Walk]) -> Option<Self> {
        Some(match (before, after) {
            (Record::Token(_, None), Record::Token(_, Some(new))) => {
                Self::TokenAdded { token: new.name.clone(), at: new.at }
            }
            (Record::Token(_, Some(old)), Record::Token(_, None)) => {
                Self::TokenRemoved { token: old.name.clone() }
            }
            (_, Record::Token(id, Some(new))) => {
                match walks.iter().find(|walk| walk.token == *id && walk.ends_at(new)) {
                    Some(walk) => Self::TokenMoved { token: new.name.clone(), walk: walk.clone() },
                    None => Self::TokenChanged { token: new.name.clone() },
                }
            }
            (_, Record::Fixture(_, Some(fixture))) | (Record::Fixture(_, Some(fixture)), _) => {
                let at = farscroll_world::tidy(fixture.bounds().centre());
                match fixture {
                    Fixture::Door(door) if matches!(after, Record::Fixture(_, Some(_))) => {
                        Self::Door { at, state: state_name(door) }
                    }
                    Fixture::Door(_) => Self::Door { at, state: "removed" },
                    Fixture::Wall(_) => Self::Wall { at },
                    Fixture::Light(_) => Self::Light { at },
                }
            }
            (_, Record::Overlay(number, _)) => Self::Overlay { number: *number },
            (_, Record::Map(_, Some(board))) | (Record::Map(_, Some(board)), _) => {
                Self::Map { name: board.name.clone() }
            }
            (_, Record::Player(_, Some(player))) | (Record::Player(_, Some(player)), _) => {
                Self::Player { name: player.name.clone() }
            }
            (_, Record::Piece(..) | Record::Block(..)) => Self::Ground,
            (_, Record::Portal(_, Some(portal))) | (Record::Portal(_, Some(portal)), _) => {
                Self::Portal { at: portal.at }
            }
            (_, Record::Trek(..)) => Self::Survival,
            (_, Record::Order(..) | Record::Locks(..) | Record::Setting(Setting::Tracking, _)) => Self::Turns,
            (_, Record::Trail(..)) => Self::Path,
            (_, Record::Setting(Setting::SeparateFog, _)) => Self::Fog,
            _ => return None,
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reply {
    pub outcome: Result<Value, Refusal>,
    pub events: Vec<Event>,
}

impl From<Refusal> for Reply {
    fn from(refusal: Refusal) -> Self {
        let notice = refusal.notice.clone().map(|text| Event::Notice(Notice { text, refusal: true }));
        Self { outcome: Err(refusal), events: notice.into_iter().collect() }
    }
}

impl Serialize for Reply {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("ok", &self.outcome.is_ok())?;
        match &self.outcome {
            Ok(value) => object.serialize_entry("value", value)?,
            Err(refusal) => {
                object.serialize_entry("error", &refusal.message)?;
                if let Some(Range { start, end }) = refusal.span {
                    object.serialize_entry("span", &[start, end])?;
                }
            }
        }
        object.serialize_entry("events", &self.events)?;
        object.end()
    }
}
