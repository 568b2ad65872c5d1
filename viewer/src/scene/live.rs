//! An open game, and what is still in motion after its commands.

use std::collections::VecDeque;
use std::sync::Arc;

use farscroll_table::{Event, MapId, Person, PictureId, Poses, Refusal, Reply, Table, TokenId, Walk};
use glam::DVec2;
use image::RgbaImage;
use rustc_hash::FxHashMap;

/// In squares a second. A long move, or many waiting, go faster.
const WALKING_SPEED: f64 = 7.0;
const LONGEST_WALK_SECONDS: f64 = 1.5;
const PING_SECONDS: f64 = 1.8;
const MOST_PINGS: usize = 32;
/// Past this many bytes of pictures, they are all dropped and read again as needed.
const PICTURE_BUDGET: usize = 256 << 20;

pub(crate) struct Ping {
    pub(crate) map: MapId,
    pub(crate) at: DVec2,
    pub(crate) colour: [u8; 3],
    /// From 0 to 1.
    pub(crate) age: f64,
}

#[derive(Default)]
struct Walking {
    walks: VecDeque<Walk>,
    /// Along the first.
    gone: f64,
    speed: f64,
}

pub(crate) struct Live {
    pub(crate) table: Table,
    pub(crate) pings: Vec<Ping>,
    walking: FxHashMap<TokenId, Walking>,
    strides: u64,
    /// By picture, and by how often it has been halved.
    pictures: FxHashMap<(PictureId, u32), Arc<RgbaImage>>,
}

impl Live {
    pub(crate) fn new(table: Table) -> Self {
        Self {
            table,
            pings: Vec::new(),
            walking: FxHashMap::default(),
            strides: 0,
            pictures: FxHashMap::default(),
        }
    }

    /// Runs a command as the GM, and starts what its events set moving.
    pub(crate) fn run(&mut self, line: &str) -> Reply {
        let reply = self.table.run(Person::Gm, line);
        for event in &reply.events {
            match *event {
                Event::TokenMoved { ref walk, .. } => {
                    let walking = self.walking.entry(walk.token).or_default();
                    walking.walks.push_back(walk.clone());
                    let left = walking.walks.iter().map(Walk::length).sum::<f64>() - walking.gone;
                    walking.speed =
                        (left / LONGEST_WALK_SECONDS).max(WALKING_SPEED * walking.walks.len() as f64);
                }
                Event::TokenSent { id, .. } => _ = self.walking.remove(&id),
                Event::Ping { at, map, colour } if self.pings.len() < MOST_PINGS => {
                    self.pings.push(Ping { map, at, colour, age: 0.0 });
                }
                _ => {}
            }
        }
        // A token that was removed or sent away walks no further.
        let tokens = &self.table.game().tokens;
        self.walking.retain(|id, walking| {
            walking.walks.back().and_then(|walk| walk.path.last()) == tokens.get(id).map(|token| &token.at)
        });
        reply
    }

    /// Returns whether anything moved.
    pub(crate) fn advance(&mut self, seconds: f64) -> bool {
        let moved = self.is_walking() || !self.pings.is_empty();
        self.strides += u64::from(self.is_walking());
        self.walking.retain(|_, Walking { walks, gone, speed }| {
            *gone += *speed * seconds;
            while let Some(done) = walks.pop_front_if(|walk| walk.length() <= *gone) {
                *gone -= done.length();
            }
            !walks.is_empty()
        });
        self.pings.retain_mut(|ping| {
            ping.age += seconds / PING_SECONDS;
            ping.age < 1.0
        });
        moved
    }

    pub(crate) fn is_walking(&self) -> bool {
        !self.walking.is_empty()
    }

    /// A number that changes whenever light or sight may have.
    pub(crate) fn version(&self) -> u64 {
        self.table.revision() + self.strides
    }

    /// Where a token is drawn, if it is on its way.
    pub(crate) fn on_its_way(&self, id: TokenId) -> Option<DVec2> {
        let walking = self.walking.get(&id)?;
        Some(walking.walks.front()?.at(walking.gone))
    }

    /// Where a token is drawn.
    pub(crate) fn place_of(&self, id: TokenId) -> Option<DVec2> {
        self.on_its_way(id).or_else(|| Some(self.table.game().tokens.get(&id)?.at))
    }

    /// Where walking tokens see and shine from.
    pub(super) fn eye_poses(&mut self) -> Result<Poses, Refusal> {
        let walks =
            self.walking.iter().filter_map(|(id, walking)| Some((id, walking.walks.front()?, walking.gone)));
        let pose = |(id, walk, gone): (&TokenId, &Walk, f64)| {
            let map = self.table.game().tokens[id].map;
            Ok((*id, walk.eye(self.table.scenery(map)?, gone)?))
        };
        walks.map(pose).collect()
    }

    /// A picture, premultiplied, at between one and two of its pixels to each of `width`.
    pub(super) fn picture(&mut self, id: PictureId, width: f32) -> Result<Arc<RgbaImage>, Refusal> {
        if !self.pictures.contains_key(&(id, 0)) {
            if self.pictures.values().map(|picture| picture.len()).sum::<usize>() > PICTURE_BUDGET {
                self.pictures.clear();
            }
            let mut whole = self.table.picture(id)?;
            whole.pixels_mut().for_each(|pixel| farscroll_world::premultiply(&mut pixel.0));
            self.pictures.insert((id, 0), Arc::new(whole));
        }
        let whole = Arc::clone(&self.pictures[&(id, 0)]);
        let level = ((whole.width() as f32 / width.max(1.0)) as u32).max(1).ilog2();
        let halved = || {
            let [width, height] = [whole.width(), whole.height()].map(|side| (side >> level).max(1));
            Arc::new(image::imageops::thumbnail(&*whole, width, height))
        };
        Ok(Arc::clone(self.pictures.entry((id, level)).or_insert_with(halved)))
    }
}
