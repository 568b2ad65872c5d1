//! The explored ground in and near a view.

use farscroll_table::{MapId, Refusal};
use farscroll_world::{BlockKey, Mask, Rect, Vision};

use super::{Live, Viewpoint};

#[derive(Default)]
pub(super) struct Memory {
    /// The game's fog, which already holds all that a walking token will see. Art is loaded for it.
    saved: Mask,
    /// While a token walks: the fog from before, which grows with its sight.
    so_far: Option<Mask>,
    /// The blocks that were read, and the game's revision then.
    read: Option<(Rect, u64)>,
}

impl Memory {
    pub(super) fn ground(&self) -> &Mask {
        self.so_far.as_ref().unwrap_or(&self.saved)
    }

    pub(super) fn to_load(&self) -> &Mask {
        &self.saved
    }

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
        let add_sight = |ground: &mut Mask| {
            for glimpse in vision.eyes.iter().flat_map(|eye| vision.glimpses(eye)) {
                glimpse
                    .bounds()
                    .overlap(wanted)
                    .into_iter()
                    .for_each(|area| ground.add(&glimpse.dots(), area));
            }
        };
        let Viewpoint::Of(audience) = viewpoint else {
            add_sight(&mut self.saved);
            return Ok(());
        };
        let (before, now) = (self.read, Some((wanted, live.known.revision())));
        self.so_far = live.is_walking().then(|| self.so_far.take().unwrap_or_else(|| self.saved.clone()));
        if before != now {
            (self.saved, self.read) = (live.known.explored(map, audience, wanted)?, now);
        }
        if let Some(ground) = &mut self.so_far {
            ground.retain(|key| key.area().touches(wanted));
            let new = self
                .saved
                .blocks()
                .filter(|(key, _)| before.is_none_or(|(held, _)| !key.area().touches(held)));
            new.for_each(|(key, block)| ground.add_block(key, block));
            add_sight(ground);
        }
        Ok(())
    }
}
