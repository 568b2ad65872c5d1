//! `tiles.ron`: what a creator says of the tiles in a folder.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use farscroll_world::{Rect, limits, parse_ron};
use glam::DVec2;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{LONGEST_SIDE, Pattern};
use crate::Cause;
use crate::error::refuse;

pub(super) const FILE_NAME: &str = "tiles.ron";
const MOST_CORRECTIONS: usize = 10_000;

/// Positions are in squares from a tile's top left corner.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Notes {
    pub(super) tags: Vec<String>,
    pub(super) weight: Option<f64>,
    pub(super) turns: Option<bool>,
    pub(super) mirrors: Option<bool>,
    pub(super) size: Option<DVec2>,
    pub(super) exits: Option<Pattern>,
    pub(super) trace: Option<bool>,
    pub(super) threshold: Option<f64>,
    /// Each is x, y, width and height.
    floor: Vec<[f64; 4]>,
    rock: Vec<[f64; 4]>,
    pub(super) walls: Vec<(DVec2, DVec2)>,
    pub(super) doors: Vec<(DVec2, DVec2)>,
    pub(super) secret_doors: Vec<(DVec2, DVec2)>,
    pub(super) not_doors: Vec<DVec2>,
    /// By file.
    pub(super) tiles: BTreeMap<String, Notes>,
}

pub(super) fn read_ron<T: DeserializeOwned>(path: &Path) -> Result<T, Cause> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(limits::RON_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limits::RON_BYTES {
        refuse!("it is larger than the limit of {} MB", limits::RON_BYTES >> 20);
    }
    Ok(parse_ron(&bytes)?)
}

impl Notes {
    pub(super) fn read(path: &Path) -> Result<Self, Cause> {
        let notes: Self = if path.metadata()?.len() == 0 { Self::default() } else { read_ron(path)? };
        notes.check().map_err(Cause::Refused)?;
        for (name, own) in &notes.tiles {
            let nested = (!own.tiles.is_empty()).then(|| "a tile cannot have `tiles` of its own".to_owned());
            nested
                .map_or_else(|| own.check(), Err)
                .map_err(|cause| Cause::Refused(format!("{name:?}: {cause}")))?;
        }
        Ok(notes)
    }

    fn check(&self) -> Result<(), String> {
        let ends =
            [&self.walls, &self.doors, &self.secret_doors].into_iter().flatten().flat_map(|&(a, b)| [a, b]);
        let corners = self.patches().flat_map(|(area, _)| [area.min, area.max]);
        let points: Vec<DVec2> = ends.chain(corners).chain(self.not_doors.iter().copied()).collect();
        let is_outside =
            |value: Option<f64>, least: f64, most: f64| value.is_some_and(|v| !(least..=most).contains(&v));
        let is_misfit = |side: f64| is_outside(Some(side), 1.0, LONGEST_SIDE) || side.fract() != 0.0;
        Err(match () {
            () if is_outside(self.weight, 0.0, 1e6) => "`weight` may be 0 to 1,000,000".to_owned(),
            () if is_outside(self.threshold, 1.0, 99.0) => {
                "`threshold` is a percentage, from 1 to 99".to_owned()
            }
            () if self.size.is_some_and(|size| is_misfit(size.x) || is_misfit(size.y)) => {
                format!("`size` is in whole squares, 1 to {LONGEST_SIDE} each way")
            }
            () if self.tags.iter().any(|tag| tag.trim().is_empty()) => "a tag cannot be empty".to_owned(),
            () if points.len() > 2 * MOST_CORRECTIONS => {
                format!("it has over {MOST_CORRECTIONS} corrections")
            }
            () if !points.iter().all(|point| point.abs().cmple(DVec2::splat(2.0 * LONGEST_SIDE)).all()) => {
                "a correction lies far off the tile; positions are in squares, not pixels".to_owned()
            }
            () => return Ok(()),
        })
    }

    /// The corrections to the floor, each with whether it makes floor or rock.
    pub(super) fn patches(&self) -> impl Iterator<Item = (Rect, bool)> {
        let area =
            |&[x, y, width, height]: &[f64; 4]| Rect::between((x, y).into(), (x + width, y + height).into());
        self.floor
            .iter()
            .map(move |patch| (area(patch), true))
            .chain(self.rock.iter().map(move |patch| (area(patch), false)))
    }

    /// Adds what is said nearer to a tile.
    pub(super) fn add(&mut self, nearer: &Self) {
        self.tags.extend(nearer.tags.iter().map(|tag| tag.trim().to_owned()));
        self.weight = nearer.weight.or(self.weight);
        self.turns = nearer.turns.or(self.turns);
        self.mirrors = nearer.mirrors.or(self.mirrors);
        self.size = nearer.size.or(self.size);
        self.exits = nearer.exits.clone().or(self.exits.take());
        self.trace = nearer.trace.or(self.trace);
        self.threshold = nearer.threshold.or(self.threshold);
        self.floor.extend(&nearer.floor);
        self.rock.extend(&nearer.rock);
        self.walls.extend(&nearer.walls);
        self.doors.extend(&nearer.doors);
        self.secret_doors.extend(&nearer.secret_doors);
        self.not_doors.extend(&nearer.not_doors);
    }
}
