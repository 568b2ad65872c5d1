//! The lights that shine in someone's sight: as they are where their ground is known, and otherwise
//! as the patches that they light.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use farscroll_world::{
    DOTS_PER_SQUARE, Lamp, Light, LocalId, Outline, Rect, Segment, Spans, Spill, Vision, is_dark,
};

use super::ground::Ground;
use super::ledger::Ledger;
use super::outlook::{Moment, Outlook};
use super::scene::Telling;
use crate::error::Result;
use crate::looking::LightSource;
use crate::share::news::{Kind, News};
use crate::{Knowledge, MapId};

pub(super) struct Lights {
    /// As last seen.
    fixed: Ledger<LightSource>,
    spills: Ledger<LightSource>,
    /// Each lamp's spill if it has one, with a hash of all that it was worked out from.
    worked_out: BTreeMap<LightSource, (u64, Option<Spill>)>,
}

impl Default for Lights {
    fn default() -> Self {
        Self {
            fixed: Ledger::new(Kind::Light),
            spills: Ledger::new(Kind::Spill),
            worked_out: BTreeMap::new(),
        }
    }
}

fn light_in(news: &News) -> Option<&Light> {
    if let News::Light { light, .. } = news { Some(light) } else { None }
}

/// Whether some lit dots are seen across ground that has not been told.
fn is_afar(vision: &Vision, lit: &Spans, unknown: &[Outline]) -> bool {
    const TRIED: usize = 12;
    let points = lit.ends().step_by(lit.rows().count().div_ceil(TRIED) | 1).map(|dot| dot / DOTS_PER_SQUARE);
    let is_crossed = |line: Segment| {
        unknown
            .iter()
            .any(|ground| ground.bounds().grown(-0.1).clip(line).is_some() && !ground.clip(line).is_empty())
    };
    !unknown.is_empty()
        && points.into_iter().any(|to| {
            let mut lines = vision.eyes.iter().map(|eye| (&eye.sight, Segment { from: eye.sight.eye(), to }));
            lines.any(|(sight, line)| is_crossed(line) && sight.contains(to))
        })
}

/// Whether one known lamp already lights all of a spill's ground at least as brightly, as the player's own
/// torch mostly does.
fn is_outshone(spill: &Spill, told: &[&Lamp]) -> bool {
    let [dim, bright] = spill.outlines();
    told.iter().any(|Lamp { light, reach, .. }| {
        let is_within =
            |ground: &Outline, radius: f64| ground.points().all(|at| at.distance(light.at) <= radius);
        is_within(&dim, light.radius()) && is_within(&bright, light.bright) && {
            let all = Rect::about(light.at * DOTS_PER_SQUARE, light.radius() * DOTS_PER_SQUARE + 1.0);
            let dots = Spans::of_outline(&dim, glam::DVec2::ZERO, DOTS_PER_SQUARE, all);
            // Rounding its corners may have put a few dots of it beyond a wall.
            dots.intersection(reach.dots()).count() * 20 >= dots.count() * 19
        }
    })
}

impl Lights {
    fn tell(&mut self, out: &mut Vec<News>, source: LightSource, light: &Light) {
        let in_pack = matches!(source, LightSource::Fixed(id, _) if id.placement.is_some());
        self.fixed.tell(out, source, |id| News::Light {
            id,
            light: Light { id: LocalId(0), ..*light }.into(),
            in_pack,
        });
    }

    pub(super) fn retain(&mut self, out: &mut Vec<News>, is_held: impl Fn(Rect) -> bool) {
        self.fixed.retain(out, |_, news| light_in(news).is_some_and(|light| is_held(light.bounds())));
    }

    /// For a GM: those that reach an area, lit or not.
    pub(super) fn tell_all(&mut self, telling: &mut Telling, map: MapId, area: Rect) -> Result<()> {
        let lights = telling.table.scenery(map)?.lights(area)?;
        let lights: Vec<_> =
            lights.into_iter().map(|(id, light)| (LightSource::fixed(id, &light), light)).collect();
        self.fixed.retain(telling.out, |source, news| {
            light_in(news).is_some_and(|light| !light.bounds().touches(area))
                || lights.iter().any(|(now, _)| now == source)
        });
        lights.iter().for_each(|(source, light)| self.tell(telling.out, *source, light));
        Ok(())
    }

    pub(super) fn see(&mut self, telling: &mut Telling, outlook: &Outlook, ground: &Ground) -> Result<()> {
        let (now, map) = (&outlook.now, outlook.map);
        let vision = &now.vision;
        let is_near = |light: &Light| now.in_sight().any(|area| area.touches(light.bounds()));
        let is_as_told = |source: &LightSource, told: &Light| {
            let mut lamps = now.sources.iter().zip(&vision.lamps);
            lamps.any(|(own, lamp)| own == source && Light { id: told.id, ..lamp.light } == *told)
        };
        let told = self.fixed.iter().filter_map(|(source, news)| Some((*source, light_in(news)?.clone())));
        let doubtful = told.filter(|(source, light)| {
            vision.ambient != [u8::MAX; 3] && is_near(light) && !is_as_told(source, light)
        });
        for (source, light) in doubtful.collect::<Vec<_>>() {
            // One that has gone out is missed only where it shone.
            let reach = telling.table.scenery(map)?.shine(&light)?;
            if !vision.lit_by(&Lamp { light, reach, is_baked: false }).is_empty() {
                self.fixed.forget(telling.out, source..=source);
            }
        }
        for moment in outlook.moments() {
            for (source, lamp) in moment.sources.iter().zip(&moment.vision.lamps) {
                if matches!(source, LightSource::Fixed(..))
                    && self.fixed.id(source).is_none()
                    && !moment.vision.lit_by(lamp).is_empty()
                    && ground.holds(telling.table.scenery(map)?, lamp.light.at)?
                {
                    self.tell(telling.out, *source, &lamp.light);
                }
            }
        }
        self.tell_spills(telling, outlook, ground)
    }

    fn tell_spills(&mut self, telling: &mut Telling, outlook: &Outlook, ground: &Ground) -> Result<()> {
        let (now @ Moment { vision, sources }, mut unknown, mut are_told) =
            (&outlook.now, Vec::new(), Vec::new());
        for area in now.in_sight().filter(|_| is_dark(vision.ambient) && !vision.lamps.is_empty()) {
            unknown.extend(ground.unknown(telling.table.scenery(outlook.map)?, area)?);
        }
        for (source, lamp) in sources.iter().zip(&vision.lamps) {
            are_told.push(match *source {
                LightSource::Carried(id) => {
                    telling.table.sees_token(outlook.audience, vision, id, lamp.light.at)?
                }
                LightSource::Fixed(..) => self.fixed.id(source).is_some(),
            });
        }
        let told: Vec<&Lamp> = vision
            .lamps
            .iter()
            .zip(&are_told)
            .filter(|(_, is_told)| **is_told)
            .map(|(lamp, _)| lamp)
            .collect();
        let sights: Vec<u64> = vision.eyes.iter().map(|eye| eye.sight.signature()).collect();
        let mut before = std::mem::take(&mut self.worked_out);
        for ((&source, lamp), is_told) in sources.iter().zip(&vision.lamps).zip(are_told) {
            let Light { colour, bright, .. } = lamp.light;
            let inputs = (&sights, unknown.len(), lamp.reach.signature(), colour, bright.to_bits(), is_told);
            let hash = rustc_hash::FxBuildHasher.hash_one(inputs);
            let work_out = || {
                let lit = (!is_told || !unknown.is_empty())
                    .then(|| vision.lit_by(lamp))
                    .filter(|lit| !lit.is_empty())?;
                let afar = is_afar(vision, &lit, &unknown);
                (afar || !is_told).then(|| Spill::of(lamp, &vision.eyes, afar))?
            };
            let spill = before
                .remove(&source)
                .filter(|(old, _)| *old == hash)
                .map_or_else(work_out, |(_, spill)| spill);
            match spill.clone().filter(|spill| spill.afar || !is_outshone(spill, &told)) {
                Some(spill) => self.spills.tell(telling.out, source, |id| News::Spill { id, spill }),
                None => self.spills.forget(telling.out, source..=source),
            }
            self.worked_out.insert(source, (hash, spill));
        }
        self.spills.retain(telling.out, |source, _| self.worked_out.contains_key(source));
        Ok(())
    }
}
