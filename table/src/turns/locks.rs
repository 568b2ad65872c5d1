//! What players may not do out of turn, and what everyone is told of that.

use farscroll_world::Fixture;
use serde::{Deserialize, Serialize};

use crate::act::Act;
use crate::error::Result;
use crate::game::Record;
use crate::history::Change;
use crate::{Game, Person, Refusal, Shape};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Locks {
    /// The padlock. Without it the rest are kept, but ignored.
    pub on: bool,
    #[serde(rename = "move")]
    pub movement: bool,
    pub move_initiative: bool,
    pub chat: bool,
    pub chat_initiative: bool,
}

/// Something that is shown to everyone for a moment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    pub text: String,
    /// Whether it tells of something that a player tried, and so may come again and again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub refusal: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Deed {
    Move,
    Chat,
}

impl Locks {
    /// Whether a deed is locked, and whether initiative lifts that.
    fn on_deed(self, deed: Deed) -> (bool, bool) {
        match deed {
            Deed::Move => (self.on && self.movement, self.move_initiative),
            Deed::Chat => (self.on && self.chat, self.chat_initiative),
        }
    }

    /// What everyone is told when a GM changes these to `new`.
    pub(crate) fn notices(self, new: Self, gm: Option<&str>) -> Vec<Notice> {
        let gm = gm.map_or("The GM".to_owned(), |name| format!("GM {name}"));
        let padlock = format!("{gm} turned {} locking features", if new.on { "on" } else { "off" });
        let options = [(Deed::Move, "Movement"), (Deed::Chat, "Chat")].map(|(deed, name)| {
            match (self.on_deed(deed).0, new.on_deed(deed).0) {
                (false, true) => Some(format!("Player {name} is locked")),
                (true, false) if new.on => Some(format!("Player {name} is no longer locked")),
                _ => None,
            }
        });
        let texts = (self.on != new.on).then_some(padlock).into_iter().chain(options.into_iter().flatten());
        texts.map(|text| Notice { text, refusal: false }).collect()
    }
}

impl Deed {
    /// What it would be to make a change by undoing or redoing.
    pub(crate) fn of(Change { before, after }: &Change) -> Option<Self> {
        match (before, after) {
            (Record::Token(_, Some(old)), Record::Token(_, Some(new))) => {
                ((old.map, old.at) != (new.map, new.at)).then_some(Self::Move)
            }
            (_, Record::Trail(..)) => Some(Self::Move),
            (_, Record::Fixture(_, Some(Fixture::Door(_)))) => Some(Self::Move),
            (_, Record::Overlay(_, Some(new))) => {
                matches!(new.shape, Shape::Note { .. }).then_some(Self::Chat)
            }
            _ => None,
        }
    }
}

impl Game {
    pub(crate) fn locks(&self) -> Locks {
        self.locks.get(&()).copied().unwrap_or_default()
    }

    pub(crate) fn bars(&self, who: Person, deed: Deed) -> bool {
        let (is_locked, goes_by_turns) = self.locks().on_deed(deed);
        who != Person::Gm && is_locked && !(goes_by_turns && self.controls_top(who))
    }
}

impl Act<'_> {
    /// It comes before any check of the ground, so that a locked player learns nothing by trying.
    pub(crate) fn check_lock(&self, deed: Deed) -> Result<()> {
        if !self.game().bars(self.who, deed) {
            return Ok(());
        }
        let (what, failed, instead) = match deed {
            Deed::Move => ("movement", "could not move", ""),
            Deed::Chat => ("chat", "can not chat", "; you can still whisper, or write to the GM"),
        };
        let until = if self.game().locks().on_deed(deed).1 { " until your turn" } else { "" };
        let notice = format!("Player {} {failed} due to initiative lock", self.game().person_name(self.who));
        Err(Refusal { notice: Some(notice), ..Refusal::new(format!("{what} is locked{until}{instead}")) })
    }
}
