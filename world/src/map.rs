//! The part of a map that is always in memory.

use crate::error::require;
use crate::geometry::in_range;
use crate::{Art, ArtId, ChunkHead, ChunkId, Fault, Layer, Placement, Reach, limits};

/// Where everything is. Every id in it is known to be good.
pub struct Map {
    arts: Vec<Art>,
    heads: Vec<ChunkHead>,
    layer: Layer,
    widest_view: f64,
    reach: Reach,
    px_per_square: Option<f64>,
}

impl Map {
    pub fn new(arts: Vec<Art>, heads: Vec<ChunkHead>, placements: Vec<Placement>) -> Result<Self, Fault> {
        arts.iter().try_for_each(Art::check)?;
        arts.iter()
            .flat_map(|art| art.painted)
            .try_for_each(|chunk| chunk.check(heads.len(), "a painted art"))?;
        for (id, head) in heads.iter().enumerate() {
            let sound = in_range(head.bounds.min) && in_range(head.bounds.max);
            require!(sound && head.ground.is_none_or(|g| in_range(g.at)), "chunk {id} is out of range");
            if let Some(ground) = head.ground {
                ground.art.check(arts.len(), format_args!("chunk {id}"))?;
            }
        }
        let most = limits::PLACEMENTS;
        require!(placements.len() <= most, "it has {} placements; the limit is {most}", placements.len());
        for (id, &Placement { chunk, at, .. }) in placements.iter().enumerate() {
            chunk.check(heads.len(), format_args!("placement {id}"))?;
            require!(
                in_range(at),
                "placement {id} at {at} is not within {:e} squares of the origin",
                limits::COORDINATE
            );
        }
        let layer = Layer::new(placements, heads.iter().map(|head| head.bounds).collect());
        let furthest =
            |of: fn(Reach) -> Option<f64>| heads.iter().filter_map(|h| of(h.reach)).reduce(f64::max);
        let reach = Reach { walls: furthest(|reach| reach.walls), lights: furthest(|reach| reach.lights) };
        let grounds = heads.iter().filter_map(|head| head.ground);
        let px_per_square =
            grounds.map(|ground| arts[ground.art.0 as usize].px_per_square.x).reduce(f64::max);
        let map = Self { arts, heads, layer, widest_view: f64::INFINITY, reach, px_per_square };
        Ok(Self { widest_view: crate::stream::widest_view(&map), ..map })
    }

    /// Where the map ends, if it does.
    pub fn edge(&self) -> Option<crate::Rect> {
        (!self.layer.placements().is_empty()).then(|| self.layer.bounds())
    }

    pub fn art(&self, id: ArtId) -> &Art {
        &self.arts[id.0 as usize]
    }

    pub fn head(&self, id: ChunkId) -> &ChunkHead {
        &self.heads[id.0 as usize]
    }

    pub fn layer(&self) -> &Layer {
        &self.layer
    }

    /// The most ground, in square squares, that a view can show at a bounded cost for each frame.
    pub fn widest_view(&self) -> f64 {
        self.widest_view
    }

    /// The greatest of any chunk.
    pub(crate) fn reach(&self) -> Reach {
        self.reach
    }

    /// That of the sharpest ground, if any has art.
    pub fn px_per_square(&self) -> Option<f64> {
        self.px_per_square
    }
}
