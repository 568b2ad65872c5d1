//! The areas in sight of many eyes, and how long they take to find.

use std::path::Path;
use std::time::Instant;

use farscroll_world::{Sense, limits};
use glam::{DVec2, dvec2};
use serde::Serialize;

use crate::error::Result;
use crate::{Error, MapId, Table, language, script};

#[derive(Debug, Serialize)]
pub struct Survey {
    /// In square squares. `None` for an eye off the map or on a wall, or one that sees for ever.
    pub areas: Vec<Option<f64>>,
    /// The mean time to build one whole polygon, with the walls prepared.
    pub query_us: f64,
}

/// Reads an `x y` from each line.
pub fn read_eyes(path: &Path) -> Result<Vec<DVec2>, Error> {
    let file = std::fs::File::open(path).map_err(|cause| Error::in_file(path, cause))?;
    let mut eyes = Vec::new();
    for (number, line) in (1..).zip(script::lines(file)) {
        let line = line.map_err(|cause| Error::in_file(path, cause))?;
        let line = String::from_utf8_lossy(&line);
        let text = line.split('#').next().unwrap_or_default();
        let numbers = text.split(|c: char| c.is_whitespace() || c == ',').filter(|word| !word.is_empty());
        match numbers.map(language::number).collect::<Vec<_>>()[..] {
            [] => {}
            [Some(x), Some(y)] => eyes.push(dvec2(x, y)),
            _ => {
                return Err(Error::in_file(
                    path,
                    format!("line {number}: expected two numbers, such as `3.5 -4`"),
                ));
            }
        }
    }
    Ok(eyes)
}

impl Table {
    pub fn survey(&mut self, map: MapId, eyes: &[DVec2]) -> Result<Survey> {
        /// An eye this close to a wall is on it, as far as positions are kept.
        const ON_WALL: f64 = 7.5e-7;
        let scenery = self.scenery(map)?;
        let (bounds, range) = match scenery.edge() {
            Some(edge) => (edge, f64::INFINITY),
            None => (farscroll_world::Rect::about(DVec2::ZERO, limits::COORDINATE), crate::limits::LENGTH),
        };
        let (mut areas, mut sound) = (Vec::new(), Vec::new());
        for &eye in eyes {
            let is_sound = bounds.contains(eye) && !scenery.is_near_wall(eye, ON_WALL)?;
            let fan = is_sound.then(|| scenery.cast(eye, range, Sense::Sight)).transpose()?;
            areas.push(fan.filter(|fan| fan.is_enclosed()).map(|fan| fan.area()));
            sound.extend(is_sound.then_some(eye));
        }
        let started = Instant::now();
        for &eye in &sound {
            std::hint::black_box(scenery.cast(eye, range, Sense::Sight)?);
        }
        Ok(Survey { areas, query_us: started.elapsed().as_secs_f64() * 1e6 / sound.len().max(1) as f64 })
    }
}
