//! What a player's tokens make out, at the end of a command and at each stride of its walks.

use farscroll_world::{Door, Fan, Rect, Vision};
use glam::DVec2;

use super::Happening;
use crate::error::Result;
use crate::looking::LightSource;
use crate::{Audience, Knowledge, MapId, Poses, Table, Walk};

pub(super) struct Moment {
    pub(super) vision: Vision,
    /// Of each of its lamps.
    pub(super) sources: Vec<LightSource>,
}

pub(super) struct Outlook {
    pub(super) map: MapId,
    pub(super) audience: Audience,
    pub(super) now: Moment,
    /// Those on this map, unless they are mere leaps.
    pub(super) walks: Vec<Walk>,
    /// How far the walks have gone at each stride, and once it is needed, what was made out then.
    pub(super) strides: Vec<(f64, Option<Moment>)>,
    pub(super) is_on_the_move: bool,
}

impl Moment {
    fn new(table: &mut Table, map: MapId, audience: Audience, poses: &Poses) -> Result<Self> {
        let (eyes, ambient) = (table.eyes(map, audience, poses)?, table.ambient(map)?);
        let areas: Vec<Rect> =
            eyes.iter().map(|eye| eye.sight.bounds()).filter(|_| ambient != [u8::MAX; 3]).collect();
        let (sources, lamps) = table.lamps_with_sources(map, &areas, poses)?.into_iter().unzip();
        Ok(Self { vision: Vision { eyes, lamps, ambient, spills: Vec::new() }, sources })
    }

    pub(super) fn in_sight(&self) -> impl Iterator<Item = Rect> {
        self.vision.eyes.iter().map(|eye| eye.sight.bounds())
    }

    /// Whether a door is seen; or is open, and lets through the sight or the light by which ground is seen.
    pub(super) fn shows(&self, door: &Door) -> bool {
        const PLACES: u32 = 9;
        const STEP: f64 = 0.5;
        let (line, vision) = (door.segment(), &self.vision);
        let aside = (line.to - line.from).perp().normalize_or_zero() * 0.05;
        let lets_through = |fan: &Fan, place: DVec2| {
            let way = (place - fan.eye()).normalize_or(DVec2::X) * STEP;
            let beyond = (1..).map(|step| place + way * f64::from(step));
            beyond.take_while(|&at| fan.contains(at)).any(|at| vision.sees(at))
        };
        let fans =
            || vision.eyes.iter().map(|eye| &eye.sight).chain(vision.lamps.iter().map(|lamp| &lamp.reach));
        (0..PLACES).map(|place| line.from.lerp(line.to, (f64::from(place) + 0.5) / f64::from(PLACES))).any(
            |place| {
                vision.sees(place + aside)
                    || vision.sees(place - aside)
                    || fans().any(|fan| lets_through(fan, place))
            },
        )
    }
}

impl Outlook {
    pub(super) fn new(
        table: &mut Table,
        map: MapId,
        audience: Audience,
        happening: Happening,
    ) -> Result<Self> {
        let is_here = |walk: &&Walk| walk.map == Some(map) && !walk.is_too_long();
        let walks: Vec<Walk> = happening.walks().filter(is_here).cloned().collect();
        let lead = walks.iter().max_by(|a, b| a.length().total_cmp(&b.length()));
        let strides = lead.into_iter().flat_map(Walk::strides).map(|distance| (distance, None)).collect();
        let is_theirs =
            |walk: &Walk| table.game.tokens.get(&walk.token).is_some_and(|token| token.is_open_to(audience));
        let is_on_the_move = walks.iter().any(is_theirs);
        let now = Moment::new(table, map, audience, &Poses::default())?;
        let mut outlook = Self { map, audience, now, walks, strides, is_on_the_move };
        for stride in (0..outlook.strides.len()).filter(|_| is_on_the_move) {
            outlook.at_stride(table, stride)?;
        }
        Ok(outlook)
    }

    pub(super) fn at_stride(&mut self, table: &mut Table, stride: usize) -> Result<&Moment> {
        let (distance, known) = &mut self.strides[stride];
        let moment = known.take().map_or_else(
            || {
                let poses = Walk::poses(&self.walks, table.scenery(self.map)?, *distance)?;
                Moment::new(table, self.map, self.audience, &poses)
            },
            Ok,
        )?;
        Ok(known.insert(moment))
    }

    /// Those of the player's own walk, and then the present.
    pub(super) fn moments(&self) -> impl Iterator<Item = &Moment> {
        self.strides.iter().filter_map(|(_, moment)| moment.as_ref()).chain([&self.now])
    }
}
