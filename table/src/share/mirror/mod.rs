//! A game as far as a host has told of it.

mod scene;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use farscroll_world::{Fetch, Mask, Rect, Scenery, Spill, limits::RANGE};

use super::news::{Figure, Kind, News, Own};
use crate::error::{Result, refuse};
use crate::game::{Record, Setting};
use crate::{
    Audience, Event, Game, Knowledge, MapId, Message, OverlayId, Path, Person, Player, PlayerId, PortalId,
    Token, TokenId, Turns, Walk, limits,
};
use scene::Scene;

pub struct Mirror {
    game: Game,
    who: Person,
    fetch: Fetch,
    /// The map in focus, and the name of the token in use.
    focus: (Option<MapId>, Option<String>),
    /// Or why there is none.
    scene: Result<Scene, String>,
    scenes: u64,
    starts: u64,
    tokens_made: u32,
    /// Tokens that are no longer seen, and stay only while their last steps are shown.
    leaving: BTreeSet<TokenId>,
    overlays: BTreeMap<u32, OverlayId>,
    treks: BTreeMap<u32, MapId>,
    turns: Turns,
    paths: BTreeMap<String, Path>,
    chat: Vec<Message>,
    revision: u64,
}

impl Mirror {
    /// `fetch` gets the host's tiles.
    pub fn new(fetch: Fetch) -> Self {
        let (game, focus, scenes, starts, tokens_made, leaving, overlays, treks, chat, revision) =
            Default::default();
        let (who, scene) = (Person::Player(PlayerId(u32::MAX)), Err(String::new()));
        Self {
            game,
            who,
            fetch,
            focus,
            scene,
            scenes,
            starts,
            tokens_made,
            leaving,
            overlays,
            treks,
            turns: Turns::default(),
            paths: BTreeMap::new(),
            chat,
            revision,
        }
    }

    pub fn who(&self) -> Person {
        self.who
    }

    /// What had been said when the host last started its telling.
    pub fn take_chat(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.chat)
    }

    /// How often all that was told has been made void, ids included.
    pub fn starts(&self) -> u64 {
        self.starts
    }

    pub(super) fn scenes(&self) -> u64 {
        self.scenes
    }

    pub fn is_leaving(&self, id: TokenId) -> bool {
        self.leaving.contains(&id)
    }

    /// Drops the tokens that are no longer seen, but for those that still `show`.
    pub fn tidy(&mut self, shows: impl Fn(TokenId) -> bool) {
        for id in self.leaving.extract_if(.., |&id| !shows(id)) {
            self.game.put(Record::Token(id, None));
            self.revision += 1;
        }
    }

    pub(super) fn apply(&mut self, news: Vec<News>) -> Result<Vec<Event>> {
        let (mut events, starts) = (Vec::new(), self.starts);
        self.revision += u64::from(!news.is_empty());
        for news in news {
            events.extend(self.take(news)?);
        }
        if self.starts != starts {
            let said = events
                .drain(..)
                .filter_map(|event| if let Event::Chat(message) = event { Some(message) } else { None });
            self.chat = said.collect();
        }
        let used = self.focus.1.as_deref().and_then(|name| self.game.token_named(name));
        self.game.put(Record::LastUsed(self.who.into(), used));
        // A walk is checked against all the ground that came with it.
        for event in &mut events {
            if let (Event::TokenMoved { walk, .. }, Ok(scene)) = (event, &mut self.scene) {
                walk.check(&mut scene.scenery)?;
            }
        }
        Ok(events)
    }

    fn here(&self) -> Result<MapId> {
        let Some(map) = self.focus.0.filter(|map| self.game.maps.contains_key(map)) else {
            refuse!("no map is in focus")
        };
        Ok(map)
    }

    fn leave_scene(&mut self, why: String) {
        (self.scene, self.scenes) = (Err(why), self.scenes + 1);
        self.overlays.clear();
        (self.game.fixtures, self.game.overlays, self.game.portals) = Default::default();
    }

    fn take(&mut self, news: News) -> Result<Option<Event>> {
        match news {
            News::Start { you } => {
                let Self { scenes, starts, tokens_made, revision, .. } = *self;
                let (who, fresh) = (you.map_or(Person::Gm, Person::Player), Self::new(self.fetch.clone()));
                *self = Self { who, scenes: scenes + 1, starts: starts + 1, tokens_made, revision, ..fresh };
            }
            News::Player { id, name, colour, connected } => {
                let (id, connections) = (PlayerId(id), &mut self.game.connected);
                if connected {
                    connections.insert(id)
                } else {
                    connections.remove(&id)
                };
                self.game.players.insert(id, Player { name, colour, invite: String::new() });
            }
            News::Map { id, board } => _ = self.game.maps.insert(MapId(id), *board),
            News::Survival { id, map, trek } => {
                self.treks.insert(id, map);
                self.game.treks.insert(map, *trek);
            }
            News::Focus { map, token, shares_fog } => {
                if std::mem::replace(&mut self.focus, (map, token)).0 != map {
                    self.leave_scene(String::new());
                }
                self.game.put(Record::Setting(Setting::GmMap, map.map(|map| map.0)));
                self.game.put(Record::Setting(Setting::SeparateFog, (!shares_fog).then_some(1)));
            }
            News::Trouble { text } => self.leave_scene(text),
            News::Scene { looks } => {
                self.leave_scene(String::new());
                self.scene = Ok(Scene::new(self.here()?, looks, self.fetch.clone()));
            }
            News::TokenAdded(figure) | News::TokenChanged(figure) => return self.put_token(*figure),
            News::TokenMoved { token: name, path } => {
                let Some((id, token)) =
                    self.game.token_named(&name).and_then(|id| Some((id, self.game.tokens.get_mut(&id)?)))
                else {
                    refuse!("an unknown token has moved")
                };
                let Some(&[from, to]) = path.last_chunk() else { refuse!("a move has no steps") };
                (token.at, token.facing) = (to, crate::walk::facing(from, to));
                return Ok(Some(Event::TokenMoved { token: name, walk: Walk::new(id, path) }));
            }
            News::TokenRemoved { token } => {
                let id = self.game.token_named(&token);
                // One that gave sight gives none from now on.
                match id.filter(|id| self.game.tokens[id].is_open_to(self.who.into())) {
                    Some(id) => self.game.put(Record::Token(id, None)),
                    None => self.leaving.extend(id),
                }
                return Ok(Some(Event::TokenRemoved { token }));
            }
            News::Overlay { id, number, mut overlay } => {
                let key = number.unwrap_or(OverlayId(u32::MAX - id));
                self.overlays.insert(id, key).map(|old| self.game.overlays.remove(&old));
                overlay.map = self.here()?;
                self.game.overlays.insert(key, *overlay);
            }
            News::Portal { id, portal } => _ = self.game.portals.insert(PortalId(id), portal),
            News::Removed { kind: Kind::Player, id } => _ = self.game.players.remove(&PlayerId(id)),
            News::Removed { kind: Kind::Map, id } => self.drop_map(MapId(id)),
            News::Removed { kind: Kind::Survival, id } => {
                _ = self.treks.remove(&id).map(|map| self.game.treks.remove(&map))
            }
            News::Removed { kind: Kind::Overlay, id } => {
                _ = self.overlays.remove(&id).map(|key| self.game.overlays.remove(&key))
            }
            News::Removed { kind: Kind::Portal, id } => _ = self.game.portals.remove(&PortalId(id)),
            News::ViewTold => {}
            News::Turns(turns) => {
                self.turns = *turns;
                return Ok(Some(Event::Turns));
            }
            News::Path { token, keep, mut path } => {
                let told = self.paths.remove(&token).unwrap_or_default().dots;
                path.dots.splice(..0, told.into_iter().take(keep));
                self.paths.extend((*path != Path::default()).then_some((token, *path)));
                return Ok(Some(Event::Path));
            }
            News::Notice(notice) => return Ok(Some(Event::Notice(notice))),
            News::Chat(message) => return Ok(Some(Event::Chat(*message))),
            News::Ping { at, colour } => return Ok(Some(Event::Ping { at, map: self.here()?, colour })),
            News::Pull { at } => return Ok(Some(Event::Pull { at, map: self.here()? })),
            news => {
                let Ok(scene) = &mut self.scene else { refuse!("ground is told of no map") };
                scene.take(&mut self.game, news)?;
            }
        }
        Ok(None)
    }

    /// A token that is still known is told again, on its new map.
    fn drop_map(&mut self, map: MapId) {
        self.game.maps.remove(&map);
        let on_it: Vec<TokenId> = self.game.tokens_on(map).map(|(id, _)| id).collect();
        on_it.into_iter().for_each(|id| self.game.put(Record::Token(id, None)));
    }

    fn put_token(&mut self, figure: Figure) -> Result<Option<Event>> {
        let Figure { token: name, at, size, colour, picture, markers, light, facing, own } = figure;
        let map = own.as_ref().map_or_else(|| self.here(), |own| Ok(own.map))?;
        let id = self.game.token_named(&name).unwrap_or_else(|| {
            self.tokens_made += 1;
            TokenId(self.tokens_made)
        });
        let (size, facing) =
            (size.clamp(*limits::TOKEN_SIZE.start(), *limits::TOKEN_SIZE.end()), facing.unwrap_or_default());
        let mut token = Token {
            size,
            picture,
            markers,
            light,
            facing,
            sight: 0.0,
            ..Token::new(name.clone(), map, at, colour)
        };
        if let Some(Own { owners, viewers, hidden, sight, darkvision, speed, hp, max_hp, .. }) = own {
            token = Token {
                owners,
                viewers,
                hidden,
                sight: sight.min(RANGE),
                darkvision,
                speed,
                hp,
                max_hp,
                ..token
            };
        }
        let Some(board) = self.game.maps.get(&map) else { refuse!("a token is on an unknown map") };
        let old = self.game.tokens.get(&id);
        let is_sent = self.who != Person::Gm
            && token.is_open_to(self.who.into())
            && old.is_some_and(|old| (old.map, old.at) != (map, at));
        let event = match old {
            _ if is_sent => Event::TokenSent { token: name, map: board.name.clone(), at, id },
            Some(_) if !self.leaving.remove(&id) => Event::TokenChanged { token: name },
            _ => Event::TokenAdded { token: name, at },
        };
        self.game.put(Record::Token(id, Some(token)));
        Ok(Some(event))
    }
}

impl Knowledge for Mirror {
    fn game(&self) -> &Game {
        &self.game
    }

    fn revision(&self) -> u64 {
        self.revision
    }

    fn scenery(&mut self, map: MapId) -> Result<&mut Scenery> {
        match &mut self.scene {
            Ok(scene) if scene.map == map => Ok(&mut scene.scenery),
            Ok(_) => refuse!("that map is not the one in view"),
            Err(why) => refuse!("{why}"),
        }
    }

    fn explored(&mut self, map: MapId, _: Audience, area: Rect) -> Result<Mask> {
        let mut fog = self
            .scene
            .as_ref()
            .ok()
            .filter(|scene| scene.map == map)
            .map(|scene| scene.fog.clone())
            .unwrap_or_default();
        fog.retain(|key| key.area().touches(area));
        Ok(fog)
    }

    fn turns(&self, _: Audience) -> Cow<'_, Turns> {
        Cow::Borrowed(&self.turns)
    }

    fn path_of(&self, _: Audience, _: Option<MapId>, token: &str) -> Option<Cow<'_, Path>> {
        self.paths.get(token).map(Cow::Borrowed)
    }

    fn is_difficult(&mut self, map: MapId, at: glam::DVec2) -> Result<bool> {
        Ok(self.scene.as_ref().is_ok_and(|scene| scene.map == map && scene.is_difficult(at)))
    }

    fn spills(&self) -> Vec<Spill> {
        self.scene.iter().flat_map(|scene| scene.spills.values().cloned()).collect()
    }

    /// The host has already decided.
    fn known_tokens(&mut self, _: Audience) -> Result<Vec<TokenId>> {
        Ok(self.game.tokens.keys().copied().filter(|id| !self.leaving.contains(id)).collect())
    }
}
