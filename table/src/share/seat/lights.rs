//! The lights that shine in someone's sight: as they are where their ground is known, and otherwise
//! as the patches that they light.

use farscroll_world::{
    DOTS_PER_SQUARE, Lamp, Light, LocalId, Outline, Rect, Segment, Spans, Spill, Vision, is_dark,
};

use super::ground::Ground;
use super::ledger::Ledger;
use super::outlook::Outlook;
use super::scene::Telling;
use crate::error::Result;
use crate::looking::LightSource;
use crate::share::news::{Kind, News};
use crate::{Knowledge, MapId};

pub(super) struct Lights {
    /// As last seen.
    fixed: Ledger<LightSource>,
    spills: Ledger<LightSource>,
}

impl Default for Lights {
    fn default() -> Self {
        Self { fixed: Ledger::new(Kind::Light), spills: Ledger::new(Kind::Spill) }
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
        let (vision, mut spills) = (&now.vision, Vec::new());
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
        let mut unknown = Vec::new();
        for area in now.in_sight().filter(|_| is_dark(vision.ambient) && !vision.lamps.is_empty()) {
            unknown.extend(ground.unknown(telling.table.scenery(map)?, area)?);
        }
        for (&source, lamp) in now.sources.iter().zip(&vision.lamps) {
            let is_told = match source {
                LightSource::Carried(id) => {
                    telling.table.sees_token(outlook.audience, vision, id, lamp.light.at)?
                }
                LightSource::Fixed(..) => self.fixed.id(&source).is_some(),
            };
            if !is_told || !unknown.is_empty() {
                let lit = vision.lit_by(lamp);
                let afar = is_afar(vision, &lit, &unknown);
                let is_needed = !lit.is_empty() && (afar || !is_told);
                spills.extend(
                    is_needed
                        .then(|| Spill::of(lamp, &vision.eyes, afar))
                        .flatten()
                        .map(|spill| (source, spill)),
                );
            }
        }
        self.spills.retain(telling.out, |source, _| spills.iter().any(|(now, _)| now == source));
        spills.into_iter().for_each(|(source, spill)| {
            self.spills.tell(telling.out, source, |id| News::Spill { id, spill })
        });
        Ok(())
    }
}
