//! An open game, and what is still in motion after its commands.

use std::collections::VecDeque;
use std::sync::Arc;

use farscroll_table::{
    Audience, Event, Heard, MapId, Message, Person, PictureId, Poses, Refusal, TokenId, Walk, decode_picture,
};
use farscroll_world::{Vision, budget};
use glam::DVec2;
use image::RgbaImage;
use rustc_hash::FxHashMap;

use super::walking::{Foreseen, Walking};
use super::whereabouts::Whereabouts;

const PING_SECONDS: f64 = 1.8;
const MOST_PINGS: usize = 32;
const MOST_MESSAGES: usize = 300;

pub(crate) struct Ping {
    pub(crate) map: MapId,
    pub(crate) at: DVec2,
    pub(crate) colour: [u8; 3],
    /// From 0 to 1.
    pub(crate) age: f64,
}

pub(crate) struct Live {
    pub(crate) known: Whereabouts,
    pub(crate) pings: Vec<Ping>,
    pub(crate) chat: VecDeque<Message>,
    /// For the window to take.
    pub(crate) heard: VecDeque<Heard>,
    /// Whether a picture was wanted that has yet to come.
    pub(crate) lacks_pictures: bool,
    commands: i64,
    /// The count of a host's fresh starts that all here belongs to.
    starts: u64,
    walking: FxHashMap<TokenId, Walking>,
    foreseen: FxHashMap<TokenId, Foreseen>,
    strides: u64,
    /// By picture, by how often it has been halved, and by whether it is faded.
    pictures: FxHashMap<(PictureId, u32, bool), Arc<RgbaImage>>,
}

impl Live {
    pub(crate) fn new(known: impl Into<Whereabouts>) -> Self {
        let known: Whereabouts = known.into();
        let chat = known.table().and_then(|table| table.chat(Person::Gm).ok()).unwrap_or_default().into();
        let (pings, heard, lacks_pictures, commands, starts, walking, foreseen, strides, pictures) =
            Default::default();
        let mut live = Self {
            known,
            pings,
            chat,
            heard,
            lacks_pictures,
            commands,
            starts,
            walking,
            foreseen,
            strides,
            pictures,
        };
        live.catch_up();
        live
    }

    /// Gives a command as whoever sits here. Returns the number that its reply will be heard under.
    pub(crate) fn send(&mut self, line: &str) -> Result<i64, Refusal> {
        self.catch_up();
        match &mut self.known {
            Whereabouts::Afar(guest) if guest.has_ended() => {
                Err(Refusal::new("you are no longer in this game"))
            }
            Whereabouts::Afar(guest) => guest.client.command(line).inspect(|_| guest.flush()),
            Whereabouts::Here(here) => {
                let reply = here.hall_mut().run(line);
                self.commands += 1;
                self.take(Heard::Reply(self.commands, reply));
                Ok(self.commands)
            }
        }
    }

    /// Takes in what others have done, and what a host has answered.
    pub(crate) fn catch_up(&mut self) {
        loop {
            let heard = match &mut self.known {
                Whereabouts::Afar(guest) => guest.hear(),
                Whereabouts::Here(here) => {
                    Some(here.hall_mut().take_events()).filter(|events| !events.is_empty()).map(Heard::Events)
                }
            };
            let Some(heard) = heard else { return self.tidy() };
            self.take(heard);
        }
    }

    /// Starts what some events set moving.
    pub(crate) fn take(&mut self, heard: Heard) {
        self.follow_start();
        let events = match &heard {
            Heard::Events(events) => events,
            Heard::Reply(number, reply) => {
                self.foreseen.retain(|_, foreseen| {
                    let is_its = foreseen.unanswered.extract_if(.., |own| own == number).count() > 0;
                    !is_its || reply.outcome.is_ok()
                });
                &reply.events
            }
        };
        for event in events {
            match *event {
                Event::TokenMoved { ref walk, .. } => {
                    self.walking.entry(walk.token).or_default().add(walk.clone())
                }
                Event::TokenSent { id, .. } => _ = self.walking.remove(&id),
                Event::Ping { at, map, colour } if self.pings.len() < MOST_PINGS => {
                    self.pings.push(Ping { map, at, colour, age: 0.0 });
                }
                Event::Chat(ref message) if message.is_for(self.known.person()) => {
                    self.chat.push_back(message.clone())
                }
                _ => {}
            }
        }
        self.chat.drain(..self.chat.len().saturating_sub(MOST_MESSAGES));
        self.heard.push_back(heard);
        self.tidy();
    }

    fn follow_start(&mut self) {
        if let Whereabouts::Afar(guest) = &mut self.known
            && std::mem::replace(&mut self.starts, guest.client.mirror.starts()) != self.starts
        {
            self.chat = guest.client.mirror.take_chat().into();
            (self.walking, self.foreseen, self.pictures) = Default::default();
        }
    }

    /// A token that was removed or sent away walks no further, and one that is no longer seen goes once
    /// the walks that it is seen in have ended.
    fn tidy(&mut self) {
        self.follow_start();
        let (tokens, walking) = (&self.known.game().tokens, &mut self.walking);
        let stands = |id: &TokenId| tokens.get(id).map(|token| token.at);
        walking.retain(|id, walking| walking.end() == stands(id));
        self.foreseen.retain(|id, Foreseen { walking: own, end, unanswered }| {
            let is_shown = own.at().is_some() || walking.contains_key(id);
            stands(id).is_some_and(|at| !unanswered.is_empty() || is_shown && at == *end)
        });
        let is_on_the_move = self.is_on_the_move();
        if let Whereabouts::Afar(guest) = &mut self.known {
            self.foreseen.retain(|_, _| !guest.has_ended());
            guest.client.mirror.tidy(|id| is_on_the_move || self.walking.contains_key(&id));
        }
    }

    /// Whether a token of whoever sits here is walking.
    fn is_on_the_move(&self) -> bool {
        let (tokens, audience) = (&self.known.game().tokens, self.known.person().into());
        self.walking.keys().filter_map(|id| tokens.get(id)).any(|token| token.is_open_to(audience))
    }

    /// Shows a walk at once, though the command with some number has yet to be answered.
    pub(crate) fn foresee(&mut self, number: i64, walk: Walk) {
        let end = walk.at(f64::INFINITY);
        let new = || Foreseen { walking: Walking::default(), end, unanswered: Vec::new() };
        let foreseen = self.foreseen.entry(walk.token).or_insert_with(new);
        foreseen.walking.add(walk);
        foreseen.unanswered.push(number);
        foreseen.end = end;
    }

    /// Returns whether anything moved.
    pub(crate) fn advance(&mut self, seconds: f64) -> bool {
        let mut moved = self.is_walking() || !self.pings.is_empty();
        self.strides += u64::from(self.is_walking());
        self.walking.retain(|_, walking| walking.advance(seconds));
        for Foreseen { walking, .. } in self.foreseen.values_mut() {
            moved |= walking.at().is_some();
            walking.advance(seconds);
        }
        self.pings.retain_mut(|ping| {
            ping.age += seconds / PING_SECONDS;
            ping.age < 1.0
        });
        self.tidy();
        moved
    }

    pub(crate) fn is_walking(&self) -> bool {
        !self.walking.is_empty()
    }

    /// A number that changes whenever light or sight may have.
    pub(crate) fn version(&self) -> u64 {
        self.known.revision() + self.strides
    }

    /// Where a token is drawn, if it is on its way.
    pub(crate) fn on_its_way(&self, id: TokenId) -> Option<DVec2> {
        match self.foreseen.get(&id) {
            Some(foreseen) => foreseen.walking.at().or(Some(foreseen.end)),
            None => self.walking.get(&id)?.at(),
        }
    }

    /// Where a token's next move starts.
    pub(crate) fn destination(&self, id: TokenId) -> Option<DVec2> {
        self.foreseen
            .get(&id)
            .map(|foreseen| foreseen.end)
            .or_else(|| Some(self.known.game().tokens.get(&id)?.at))
    }

    /// Where a token is drawn.
    pub(crate) fn place_of(&self, id: TokenId) -> Option<DVec2> {
        self.on_its_way(id).or_else(|| self.destination(id))
    }

    /// Whether a token is drawn at `at`. A host sends only those that are seen, at some time in a walk.
    pub(super) fn shows(
        &mut self,
        audience: Audience,
        vision: &Vision,
        id: TokenId,
        at: DVec2,
    ) -> Result<bool, Refusal> {
        match self.known.guest() {
            None => self.known.sees_token(audience, vision, id, at),
            Some(_) if !self.is_on_the_move() => Ok(true),
            Some(_) => {
                let by_day = Vision { eyes: vision.eyes.clone(), ambient: [u8::MAX; 3], ..Vision::default() };
                self.known.sees_token(audience, &by_day, id, at)
            }
        }
    }

    /// Where walking tokens see and shine from.
    pub(super) fn eye_poses(&mut self, map: MapId) -> Result<Poses, Refusal> {
        let mut poses = Poses::default();
        for (walk, gone) in self.walking.values().filter_map(Walking::now) {
            if self.known.game().tokens.get(&walk.token).is_some_and(|token| token.map == map) {
                poses.insert(walk.token, walk.eye(self.known.scenery(map)?, gone)?);
            }
        }
        Ok(poses)
    }

    /// A picture, premultiplied, at between one and two of its pixels to each of `width`. `None` until it
    /// has come from a host.
    pub(super) fn picture(
        &mut self,
        id: PictureId,
        width: f32,
        is_faded: bool,
    ) -> Result<Option<Arc<RgbaImage>>, Refusal> {
        if !self.pictures.contains_key(&(id, 0, false)) {
            if self.pictures.values().map(|picture| picture.len()).sum::<usize>() > budget::PICTURES.bytes() {
                self.pictures.clear();
            }
            let whole = match &mut self.known {
                Whereabouts::Here(here) => Some(here.hall().table().picture(id)?),
                Whereabouts::Afar(guest) => guest.picture(id).as_deref().map(decode_picture).transpose()?,
            };
            self.lacks_pictures |= whole.is_none();
            let Some(mut whole) = whole else { return Ok(None) };
            whole.pixels_mut().for_each(|pixel| farscroll_world::premultiply(&mut pixel.0));
            self.pictures.insert((id, 0, false), Arc::new(whole));
        }
        let whole = Arc::clone(&self.pictures[&(id, 0, false)]);
        let level = ((whole.width() as f32 / width.max(1.0)) as u32).max(1).ilog2();
        let halved = || {
            let [width, height] = [whole.width(), whole.height()].map(|side| (side >> level).max(1));
            let mut small = image::imageops::thumbnail(&*whole, width, height);
            small.iter_mut().filter(|_| is_faded).for_each(|level| *level /= 4);
            Arc::new(small)
        };
        Ok(Some(Arc::clone(self.pictures.entry((id, level, is_faded)).or_insert_with(halved))))
    }
}
