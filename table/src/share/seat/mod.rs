//! One connection's view of a game, and the news that keeps it so.

mod figures;
mod ground;
mod ledger;
mod lights;
mod lists;
mod marks;
mod outlook;
mod scene;
mod turns;

use std::collections::BTreeMap;

use farscroll_world::Rect;

pub use ground::{TileOrder, TileSource};

use super::news::News;
use crate::error::Result;
use crate::game::{Record, Setting};
use crate::history::Change;
use crate::{Audience, Event, MapId, OverlayId, Person, PictureId, Table, Token, Walk};
use figures::Figures;
use lists::Lists;
use outlook::Outlook;
use scene::{Scene, Telling};
use turns::Scores;

/// Where each overlay lies. Working that out afresh for every seat would cost too much.
pub(super) type OverlayPlaces = BTreeMap<OverlayId, (MapId, Rect)>;

/// What the last command did, beside the table's own journal.
#[derive(Clone, Copy)]
pub(super) struct Happening<'a> {
    pub(super) events: &'a [Event],
    pub(super) overlays: &'a OverlayPlaces,
    /// Whether people have come or gone.
    pub(super) is_roll_call: bool,
}

pub(super) struct Seat {
    pub(super) who: Person,
    /// Not yet posted.
    pub(super) news: Vec<News>,
    is_new: bool,
    lists: Lists,
    figures: Figures,
    scores: Scores,
    /// The map in focus, and what has been told of it unless it cannot be shown.
    scene: Option<(MapId, Result<Scene, ()>)>,
    /// What the client's screen shows.
    view: Option<Rect>,
    /// Whether the client is still to hear that all of it has been told.
    owes_view: bool,
}

/// Which parts of a view may have changed.
#[derive(Default)]
struct Concern {
    lists: bool,
    focus: bool,
    sight: bool,
}

impl Happening<'_> {
    fn walks(&self) -> impl Iterator<Item = &Walk> {
        self.events
            .iter()
            .filter_map(|event| if let Event::TokenMoved { walk, .. } = event { Some(walk) } else { None })
    }
}

impl Seat {
    pub(super) fn new(who: Person) -> Self {
        let (news, lists, figures, scores, scene, view, owes_view) = Default::default();
        Self { who, news, is_new: true, lists, figures, scores, scene, view, owes_view }
    }

    /// Everything will be told again.
    pub(super) fn restart(&mut self) {
        *self = Self { view: self.view, ..Self::new(self.who) };
    }

    fn shown(&self) -> Option<&Scene> {
        self.scene.as_ref()?.1.as_ref().ok()
    }

    fn shown_mut(&mut self) -> Option<(&mut Scene, &mut Vec<News>)> {
        Some((self.scene.as_mut()?.1.as_mut().ok()?, &mut self.news))
    }

    fn concern(&self, table: &Table, happening: Happening) -> Concern {
        let (audience, scene) = (Audience::from(self.who), self.shown());
        let senses =
            |map: MapId, area: Rect| scene.is_some_and(|scene| scene.map == map && scene.senses(area));
        let reach = |token: &Token| token.size + token.light.map_or(0.0, |torch| torch.dim.max(torch.bright));
        let mut concern = Concern { lists: happening.is_roll_call, ..Concern::default() };
        for record in table.journal.changes.iter().flat_map(|Change { before, after }| [before, after]) {
            match record {
                Record::Token(_, Some(token)) if token.is_open_to(audience) => concern.focus = true,
                Record::Token(_, Some(token)) => {
                    concern.sight |= senses(token.map, Rect::about(token.at, reach(token)))
                }
                Record::Fixture((map, _), Some(fixture)) => concern.sight |= senses(*map, fixture.bounds()),
                Record::LastUsed(whose, _) => concern.focus |= *whose == audience,
                Record::Map(..)
                | Record::Shelf(..)
                | Record::Piece(..)
                | Record::Player(..)
                | Record::Trek(..)
                | Record::Object(..)
                | Record::Source(..)
                | Record::Material(..)
                | Record::Setting(Setting::GmMap | Setting::SeparateFog, _) => concern.lists = true,
                _ => {}
            }
        }
        let passes = |walk: &Walk| {
            let way = Rect::around(walk.path.iter().copied()).zip(table.game.tokens.get(&walk.token));
            walk.map.zip(way).is_some_and(|(map, (way, token))| senses(map, way.grown(token.size)))
        };
        concern.lists |= self.is_new;
        concern.focus |= concern.lists;
        concern.sight |= concern.focus
            || happening.walks().any(passes)
            || table.journal.relaid.iter().any(|&(map, area)| senses(map, area));
        concern
    }

    /// Adds the news of the last command.
    pub(super) fn follow(&mut self, table: &mut Table, happening: Happening) {
        let (concern, is_new) = (self.concern(table, happening), std::mem::take(&mut self.is_new));
        if concern.lists {
            self.lists.tell(&mut self.news, table, self.who);
        }
        if is_new {
            self.news.insert(0, News::Start { you: self.lists.player(self.who) });
            let said = table.chat(self.who).unwrap_or_default();
            self.news.extend(said.into_iter().map(|message| News::Chat(message.into())));
        }
        if concern.focus {
            self.lists.tell_focus(&mut self.news, &table.game, self.who);
            self.turn_to(table);
        }
        let outlook = self.see(table, happening, concern.sight);
        let outlook = outlook.map_err(|refusal| self.give_up(&refusal.message)).ok().flatten();
        if concern.sight {
            let mut telling =
                Telling { out: &mut self.news, table, lists: &mut self.lists, places: happening.overlays };
            let told = self.figures.tell(&mut telling, self.who, outlook, happening, is_new);
            told.unwrap_or_else(|refusal| self.give_up(&refusal.message));
        }
        self.scores.tell(&mut self.news, table, self.who.into(), concern.lists);
        let here = self.shown().map(|scene| scene.map);
        self.news.extend(happening.events.iter().filter_map(|event| match *event {
            Event::Chat(ref message) if message.is_for(self.who) => Some(News::Chat(message.clone().into())),
            Event::Notice(ref notice) => Some(News::Notice(notice.clone())),
            Event::Ping { at, map, colour } if Some(map) == here => Some(News::Ping { at, colour }),
            Event::Pull { at, map } if Some(map) == here => Some(News::Pull { at }),
            _ => None,
        }));
    }

    /// Starts a scene if the map in focus is another, or is made of other packs.
    fn turn_to(&mut self, table: &mut Table) {
        let Some(map) = table.game.map_of(self.who.into()) else { return self.scene = None };
        let is_same_map = self.scene.as_ref().is_some_and(|&(before, _)| before == map);
        self.view.take_if(|_| !is_same_map && self.scene.is_some());
        match table.scenery(map).map(|scenery| std::sync::Arc::clone(scenery.land())) {
            Ok(land) if is_same_map && self.shown_mut().is_some_and(|(scene, _)| scene.carries_on(&land)) => {
            }
            Ok(land) => self.scene = Some((map, Ok(Scene::new(&mut self.news, map, self.who, &land)))),
            Err(_) if is_same_map && self.shown().is_none() => {}
            Err(refusal) => {
                self.scene = Some((map, Err(())));
                self.give_up(&refusal.message);
            }
        }
    }

    /// What is wrong with a pack is the GM's business alone.
    fn give_up(&mut self, cause: &str) {
        self.scene.iter_mut().for_each(|(_, scene)| *scene = Err(()));
        let text =
            if self.who == Person::Gm { cause } else { "This map cannot be played just now; ask the GM." };
        self.news.push(News::Trouble { text: text.to_owned() });
    }

    fn see(&mut self, table: &mut Table, happening: Happening, looks: bool) -> Result<Option<Outlook>> {
        let (who, view) = (self.who, self.view);
        let Some((_, Ok(scene))) = &mut self.scene else { return Ok(None) };
        let looks = looks && who != Person::Gm;
        let mut outlook = looks.then(|| Outlook::new(table, scene.map, who.into(), happening)).transpose()?;
        let mut telling =
            Telling { out: &mut self.news, table, lists: &mut self.lists, places: happening.overlays };
        scene.follow(&mut telling, outlook.as_mut(), view)?;
        Ok(outlook)
    }

    pub(super) fn look_at(&mut self, area: Rect) {
        (self.view, self.owes_view) = (Some(area), true);
        self.shown_mut().into_iter().for_each(|(scene, out)| scene.hold(out, Some(area)));
    }

    pub(super) fn is_behind(&self) -> bool {
        self.owes_view || self.shown().is_some_and(Scene::is_behind)
    }

    /// Tells of a little more of what is on the client's screen, but far from its tokens.
    pub(super) fn catch_up(&mut self, table: &mut Table, places: &OverlayPlaces) {
        if let Some((_, Ok(scene))) = &mut self.scene {
            let mut telling = Telling { out: &mut self.news, table, lists: &mut self.lists, places };
            scene.catch_up(&mut telling).unwrap_or_else(|refusal| self.give_up(&refusal.message));
        }
        if !self.shown().is_some_and(Scene::is_behind) && std::mem::take(&mut self.owes_view) {
            self.news.push(News::ViewTold);
        }
    }

    pub(super) fn tile(&self, key: farscroll_world::TileKey) -> Option<TileOrder> {
        self.shown()?.ground.tile(key)
    }

    pub(super) fn picture(&self, id: PictureId) -> Option<PictureId> {
        self.lists.pictures.borrow().get(id.0 as usize).copied()
    }
}
