//! Chunks as they are laid on a layer.

use glam::{DAffine2, DVec2, IVec2};
use serde::{Deserialize, Serialize};

use super::{Content, GroupLayer};
use crate::terrain::Grid;
use crate::{Area, ArtId, Chunk, Orientation, Placement, Square, tidy};

/// An art, and how its grid lies on a layer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    /// Which of the game's packs has it.
    pub source: u32,
    pub art: ArtId,
    pub at: DVec2,
    pub orientation: Orientation,
}

impl Stamp {
    pub(super) fn layer_from_grid(&self) -> DAffine2 {
        DAffine2::from_mat2_translation(self.orientation.matrix(), self.at)
    }

    pub(super) fn transformed(&self, transform: &DAffine2) -> Self {
        let whole = *transform * self.layer_from_grid();
        let orientation =
            Orientation::ALL.into_iter().find(|way| way.matrix() == whole.matrix2).unwrap_or_default();
        Self { at: tidy(whole.translation), orientation, ..*self }
    }

    /// Its number in a list, from 1, where it is put if it is new.
    pub(super) fn number_in(self, list: &mut Vec<Self>) -> u16 {
        let place = list.iter().rposition(|known| *known == self).unwrap_or(list.len());
        list.extend((place == list.len()).then_some(self));
        place as u16 + 1
    }
}

impl GroupLayer {
    /// Puts a chunk's ground in the squares that it has any of. Painted cells stay such, and then give their own
    /// walls, doors and lights.
    pub fn lay(&mut self, content: &mut Content, source: u32, chunk: &Chunk, placement: &Placement) {
        let (outline, transform) = (chunk.outline.placed(placement), placement.world_from_chunk());
        let (area, own) = (Area::around(outline.bounds()), transform.inverse());
        if let Some(grid) = chunk.cells.as_ref().map(Grid::new) {
            return content.repaint(self, [area], |at, _| {
                grid.at(own.transform_point2(at.as_dvec2() + 0.5).floor().as_ivec2())
            });
        }
        let Some(ground) = chunk.ground else { return };
        let stamp = Stamp { source, art: ground.art, at: -ground.at, orientation: Orientation::Upright };
        let art =
            stamp.transformed(&(self.world_from_layer().inverse() * transform)).number_in(&mut self.stamps);
        let levels =
            (area.min.y..area.end.y).flat_map(|y| [0.02, 0.5, 0.98].map(|share| (y, f64::from(y) + share)));
        let runs = levels.flat_map(|(y, level)| {
            let row = move |[from, to]: [f64; 2]| Area {
                min: IVec2::new((from + 1e-3).floor() as i32, y),
                end: IVec2::new((to - 1e-3).ceil() as i32, y + 1),
            };
            outline.runs(level).into_iter().map(row)
        });
        let areas: Vec<Area> = if outline.is_rect() { vec![area] } else { runs.collect() };
        content.repaint(self, areas, |_, _| Square { art, ..Square::EMPTY });
    }
}
