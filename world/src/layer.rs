//! Placements, found by position.

use glam::{DAffine2, DVec2};
use rstar::{AABB, RStarInsertionStrategy, RTree, RTreeObject, RTreeParams};
use serde::{Deserialize, Serialize};

use crate::{ChunkId, Orientation, Rect};

/// A placement's place in its pack's layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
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
    tree: RTree<Leaf, WideNodes>,
    bounds: Rect,
    mean_area: f64,
}

struct Leaf {
    id: PlacementId,
    bounds: Rect,
}

impl RTreeObject for Leaf {
    type Envelope = AABB<[f64; 2]>;

    fn envelope(&self) -> Self::Envelope {
        envelope(self.bounds)
    }
}

fn envelope(rect: Rect) -> AABB<[f64; 2]> {
    AABB::from_corners(rect.min.to_array(), rect.max.to_array())
}

/// Wider nodes than rstar's own make a large tree quicker to build, and smaller.
struct WideNodes;

impl RTreeParams for WideNodes {
    const MIN_SIZE: usize = 8;
    const MAX_SIZE: usize = 36;
    const REINSERTION_COUNT: usize = 8;
    type DefaultInsertionStrategy = RStarInsertionStrategy;
}

impl Layer {
    pub(crate) fn new(placements: Vec<Placement>, chunk_bounds: impl Fn(ChunkId) -> Rect) -> Self {
        let leaves: Vec<Leaf> = (placements.iter().zip(0..))
            .map(|(placement, id)| Leaf {
                id: PlacementId(id),
                bounds: chunk_bounds(placement.chunk).transformed(&placement.world_from_chunk()),
            })
            .collect();
        let rects = || leaves.iter().map(|leaf| leaf.bounds);
        let bounds = rects().reduce(Rect::union).unwrap_or_default();
        let mean_area = rects().map(Rect::area).sum::<f64>() / leaves.len().max(1) as f64;
        Self { placements, tree: RTree::bulk_load_with_params(leaves), bounds, mean_area }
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
    pub fn mean_area(&self) -> f64 {
        self.mean_area
    }

    /// The placements whose bounds touch `area`, with those bounds, in layout order.
    pub fn within(&self, area: Rect) -> Vec<(PlacementId, Rect)> {
        let leaves = self.tree.locate_in_envelope_intersecting(envelope(area));
        let mut found: Vec<_> = leaves.map(|leaf| (leaf.id, leaf.bounds)).collect();
        found.sort_unstable_by_key(|&(id, _)| id);
        found
    }
}
