//! Placements, found by position.

use std::ops::Range;

use glam::{DAffine2, DVec2};
use rstar::{AABB, RTree, RTreeObject};
use serde::{Deserialize, Serialize};

use crate::{ChunkId, Orientation, Placed, Rect, Site};

/// A placement's place in its pack's layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct PlacementId(pub u32);

/// A chunk, oriented about its own origin, which then lies at `at`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Placement {
    pub chunk: ChunkId,
    pub at: DVec2,
    #[serde(default, skip_serializing_if = "Orientation::is_upright")]
    pub orientation: Orientation,
}

impl Placement {
    pub fn world_from_chunk(&self) -> DAffine2 {
        DAffine2::from_mat2_translation(self.orientation.matrix(), self.at)
    }
}

/// Placements that lie side by side. Where two overlap, either may show.
pub struct Layer {
    placements: Vec<Placement>,
    /// By chunk, in its own coordinates.
    chunk_bounds: Vec<Rect>,
    tree: RTree<Run>,
    bounds: Rect,
    mean_area: f64,
}

/// Placements that follow each other in the layout and lie close together. Most layouts go row by
/// row, and a tree of runs is then a sixteenth of the size of a tree of placements.
struct Run {
    ids: Range<u32>,
    bounds: Rect,
}

const LONGEST_RUN: usize = 16;

impl RTreeObject for Run {
    type Envelope = AABB<[f64; 2]>;

    fn envelope(&self) -> Self::Envelope {
        self.bounds.envelope()
    }
}

fn in_world(placement: &Placement, chunk_bounds: &[Rect]) -> Rect {
    chunk_bounds[placement.chunk.0 as usize].transformed(&placement.world_from_chunk())
}

impl Layer {
    pub(crate) fn new(placements: Vec<Placement>, chunk_bounds: Vec<Rect>) -> Self {
        let mut runs: Vec<Run> = Vec::new();
        let (mut total_area, mut run_area) = (0.0, 0.0);
        for (placement, id) in placements.iter().zip(0..) {
            let bounds = in_world(placement, &chunk_bounds);
            total_area += bounds.area();
            run_area += bounds.area();
            match runs.last_mut() {
                Some(run)
                    if run.ids.len() < LONGEST_RUN && run.bounds.union(bounds).area() <= 2.0 * run_area =>
                {
                    (run.ids.end, run.bounds) = (id + 1, run.bounds.union(bounds));
                }
                _ => {
                    runs.push(Run { ids: id..id + 1, bounds });
                    run_area = bounds.area();
                }
            }
        }
        let bounds = runs.iter().map(|run| run.bounds).reduce(Rect::union).unwrap_or_default();
        let mean_area = total_area / placements.len().max(1) as f64;
        Self { placements, chunk_bounds, tree: RTree::bulk_load(runs), bounds, mean_area }
    }

    pub fn placements(&self) -> &[Placement] {
        &self.placements
    }

    pub fn placement(&self, id: PlacementId) -> &Placement {
        &self.placements[id.0 as usize]
    }

    pub fn bounds(&self) -> Rect {
        self.bounds
    }

    /// The mean area of a placement's bounds, in square squares.
    pub(crate) fn mean_area(&self) -> f64 {
        self.mean_area
    }

    /// The placements whose bounds overlap `area`, in layout order.
    pub fn within(&self, area: Rect) -> Vec<Placed> {
        let mut runs: Vec<&Run> = self.tree.locate_in_envelope_intersecting(area.envelope()).collect();
        runs.sort_unstable_by_key(|run| run.ids.start);
        let ids = runs.into_iter().flat_map(|run| run.ids.clone()).map(PlacementId);
        let placed = |id: PlacementId| {
            let placement = *self.placement(id);
            Placed { site: Site::Layout(id), placement, bounds: in_world(&placement, &self.chunk_bounds) }
        };
        ids.map(placed).filter(|placed| placed.bounds.overlap(area).is_some()).collect()
    }
}
