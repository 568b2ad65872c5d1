//! What a pack has and lacks as a set of geomorphs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Serialize;

use super::geomorph::{ENCOUNTER, ENTRANCE, GOAL, Geomorph};
use super::{Labyrinth, Maze, Trouble};
use crate::{Error, Pack, Shelf};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct SetSummary {
    /// How many tiles have each tag, and each size and pattern of exits.
    pub tag_counts: BTreeMap<String, usize>,
    pub exit_patterns: BTreeMap<String, usize>,
    pub lacks: Vec<&'static str>,
    /// Why the set alone can make no labyrinth, if it cannot.
    pub refusal: Option<String>,
    /// Those that a labyrinth of it would never use.
    pub left_out: Vec<String>,
    pub tiles: Vec<TileSummary>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TileSummary {
    pub name: String,
    pub size: [f64; 2],
    pub tags: Vec<String>,
    pub weight: f64,
    /// Each is the exits that connect with each other.
    pub passages: Vec<String>,
}

fn lacks(tiles: &[Geomorph]) -> Vec<&'static str> {
    let is_for_the_rim = |tile: &Geomorph| tile.has_tag("edge") || tile.has_tag("corner");
    let filling = tiles.iter().filter(|tile| !tile.is_set_aside() && !is_for_the_rim(tile));
    let sides: BTreeSet<Vec<usize>> = filling
        .flat_map(Geomorph::passages)
        .map(|sides| BTreeSet::from_iter(sides).into_iter().collect())
        .collect();
    let has = |is_it: fn(&[usize]) -> bool| sides.iter().any(|sides| is_it(sides));
    let tagged = |tag: &str| tiles.iter().any(|tile| tile.has_tag(tag));
    let pieces = [
        ("dead end", has(|sides| sides.len() == 1)),
        ("straight corridor", has(|sides| matches!(sides, [a, b] if b - a == 2))),
        ("bend", has(|sides| matches!(sides, [a, b] if b - a != 2))),
        ("three-way junction", has(|sides| sides.len() == 3)),
        ("crossing", has(|sides| sides.len() == 4)),
        ("edge piece", tagged("edge")),
        ("corner piece", tagged("corner")),
        ("entrance", tagged(ENTRANCE)),
        ("encounter", tagged(ENCOUNTER)),
        ("goal", tagged(GOAL)),
    ];
    pieces.into_iter().filter(|&(_, is_there)| !is_there).map(|(piece, _)| piece).collect()
}

impl SetSummary {
    pub fn of(pack: &Arc<Pack>) -> Result<Self, Error> {
        let (tiles, shelf) = (pack.geomorphs()?, [Arc::clone(pack)].into_iter().collect::<Shelf>());
        let mut summary = Self { lacks: lacks(&tiles), ..Self::default() };
        match Maze::new(0, vec![0]).fitted(&shelf).and_then(|maze| Labyrinth::new(shelf, maze, ())) {
            Ok(labyrinth) => summary.left_out = labyrinth.left_out(),
            Err(Trouble::Rules(refusal)) => summary.refusal = Some(refusal),
            Err(Trouble::Pack(error)) => return Err(error),
        }
        for tile in tiles.iter() {
            tile.tags.iter().for_each(|tag| *summary.tag_counts.entry(tag.clone()).or_default() += 1);
            let (size, exits) = (crate::tidy(tile.bounds.size()), tile.pattern(None));
            let exits = if exits.is_empty() { "no exits" } else { &exits };
            *summary.exit_patterns.entry(format!("{}x{} {exits}", size.x, size.y)).or_default() += 1;
            summary.tiles.push(TileSummary {
                name: tile.name.clone(),
                size: size.into(),
                tags: tile.tags.clone(),
                weight: tile.weight,
                passages: (0..tile.passages().len()).map(|passage| tile.pattern(Some(passage))).collect(),
            });
        }
        Ok(summary)
    }
}
