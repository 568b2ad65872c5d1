//! A pack's totals.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::{Built, ChunkId, Door, DoorKind, Error, Fixture, Pack, Storey};

/// Lengths are in squares. Walls, doors and lights count once for each placement of their chunk.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Summary {
    pub title: String,
    pub author: Option<String>,
    pub licence: Option<String>,
    pub format: u32,
    pub chunks: u32,
    pub placements: usize,
    /// x, y, width and height.
    pub bounds: [f64; 4],
    pub px_per_square: Option<f64>,
    pub grid_assumed: bool,
    pub gridless: bool,
    pub layers: Vec<Storey>,
    pub wall_length: f64,
    /// Windows included.
    pub doors: usize,
    pub windows: usize,
    pub secret_doors: usize,
    pub lights: usize,
    /// How many there are of each kind.
    pub extras: BTreeMap<&'static str, usize>,
    pub tags: BTreeSet<String>,
}

impl Pack {
    /// Reads every chunk, and no art.
    pub fn summary(&self) -> Result<Summary, Error> {
        let (manifest, layer) = (self.manifest(), self.map().layer());
        let (corner, size) = (layer.bounds().min, layer.bounds().size());
        let mut summary = Summary {
            title: manifest.title.clone(),
            author: manifest.author.clone(),
            licence: manifest.licence.clone(),
            gridless: manifest.gridless,
            layers: manifest.layers.clone(),
            format: manifest.format,
            chunks: manifest.chunks,
            placements: layer.placements().len(),
            bounds: [corner.x, corner.y, size.x, size.y].map(tidy),
            px_per_square: self.map().px_per_square(),
            grid_assumed: manifest.grid_assumed,
            ..Summary::default()
        };
        let mut uses = vec![0; manifest.chunks as usize];
        for placement in layer.placements() {
            if let Some(count) = uses.get_mut(placement.chunk.0 as usize) {
                *count += 1;
            }
        }
        for (id, uses) in (0..).zip(uses) {
            let chunk = self.chunk(ChunkId(id))?;
            let walls = chunk.walls.iter().filter(|wall| !wall.copy);
            summary.wall_length += walls.map(|wall| wall.segment().length()).sum::<f64>() * uses as f64;
            chunk.doors.iter().for_each(|door| summary.count_door(door, uses));
            chunk
                .extras
                .iter()
                .for_each(|extra| *summary.extras.entry(extra.thing.kind()).or_default() += uses);
            summary.lights += chunk.lights.len() * uses;
            summary.tags.extend(chunk.tags);
        }
        summary.wall_length = tidy(summary.wall_length);
        Ok(summary)
    }
}

impl Built {
    /// It has no chunks, and no format.
    pub fn summary(&self, title: String) -> Summary {
        let (area, px_per_square) = (self.canvas().rect(), Some(self.art().px_per_square.x));
        let bounds = [area.min.x, area.min.y, area.size().x, area.size().y];
        let mut summary = Summary {
            title,
            bounds,
            px_per_square,
            lights: self.fixtures(area, true).len(),
            ..Summary::default()
        };
        for fixture in self.fixtures(area, false) {
            match fixture {
                Fixture::Wall(wall) => summary.wall_length += wall.segment().length(),
                Fixture::Door(door) => summary.count_door(&door, 1),
                Fixture::Light(_) => {}
            }
        }
        Summary { wall_length: tidy(summary.wall_length), ..summary }
    }
}

impl Summary {
    fn count_door(&mut self, door: &Door, uses: usize) {
        self.doors += uses;
        self.windows += usize::from(door.kind == DoorKind::Window) * uses;
        self.secret_doors += usize::from(door.kind == DoorKind::Secret) * uses;
    }
}

/// Drops the rounding noise that sums pick up.
fn tidy(squares: f64) -> f64 {
    (squares * 1e6).round() / 1e6 + 0.0
}
