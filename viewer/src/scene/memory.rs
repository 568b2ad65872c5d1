//! The explored ground in and near a view.

use farscroll_table::{MapId, Refusal};
use farscroll_world::{BlockKey, Mask, Rect, Vision};

use super::{Live, Viewpoint};

#[derive(Default)]
pub(super) struct Memory {
    ground: Mask,
    /// The blocks that were read, and the game's revision then.
    read: Option<(Rect, u64)>,
}

impl Memory {
    pub(super) fn ground(&self) -> &Mask {
        &self.ground
    }

    /// The game's fog already holds all that a walking token will see. Until it arrives, the fog from
    /// before is kept, and grows with its sight.
    pub(super) fn refresh(
        &mut self,
        live: &mut Live,
        map: MapId,
        viewpoint: Viewpoint,
        in_view: Rect,
        vision: &Vision,
    ) -> Result<(), Refusal> {
        // Art is loaded up to half a screen ahead.
        let near = in_view.grown(in_view.size().max_element() / 2.0);
        let wanted = BlockKey::at(near.min).area().union(BlockKey::at(near.max).area()).grown(-1.0);
        let revision = live.table.revision();
        match (viewpoint, self.read) {
            (Viewpoint::Eye(_), _) => {}
            (Viewpoint::Of(audience), Some((held, then))) if live.is_walking() => {
                if held != wanted {
                    self.ground.retain(|key| key.area().touches(wanted));
                    let saved = live.table.explored(map, audience, wanted)?;
                    let new = saved.blocks().filter(|(key, _)| !key.area().touches(held));
                    new.for_each(|(key, block)| self.ground.add_block(key, block));
                    self.read = Some((wanted, then));
                }
            }
            (Viewpoint::Of(audience), before) => {
                if before != Some((wanted, revision)) {
                    self.ground = live.table.explored(map, audience, wanted)?;
                    self.read = Some((wanted, revision));
                }
                return Ok(());
            }
        }
        for glimpse in vision.eyes.iter().flat_map(|eye| vision.glimpses(eye)) {
            glimpse
                .bounds()
                .overlap(wanted)
                .into_iter()
                .for_each(|area| self.ground.add(&glimpse.dots(), area));
        }
        Ok(())
    }
}
