//! The props of a pack that is looked at with no game.

use std::sync::Arc;

use farscroll_renderer::{Mark, Picture};
use farscroll_world::{ArtId, Camera, Error, Extra, Memo, Pack, Rect, Thing};
use glam::DVec2;
use image::RgbaImage;

const LARGEST_SIDE: u32 = 2048;

pub(crate) struct Props {
    pack: Arc<Pack>,
    /// How many placements have been looked in.
    read: usize,
    /// From the lowest up: whether each is overhead, its order, its art and its corners.
    laid: Vec<(bool, u32, ArtId, [DVec2; 4])>,
    /// By art, and by the most pixels along a side.
    pictures: Memo<(ArtId, u32), Arc<RgbaImage>>,
}

impl Props {
    pub(crate) fn of(pack: &Arc<Pack>) -> Self {
        Self {
            pack: Arc::clone(pack),
            read: 0,
            laid: Vec::new(),
            pictures: Memo::new(farscroll_world::budget::PICTURES.bytes()),
        }
    }

    /// It carries on from where it last failed, as it does in a browser until the chunks have come.
    fn find(&mut self) -> Result<(), Error> {
        let (pack, before) = (&self.pack, self.read);
        for placement in
            pack.map().layer().placements()[before..].iter().take_while(|_| pack.manifest().has_extras)
        {
            for Extra { at, hidden, thing } in pack.chunk(placement.chunk)?.extras {
                if let (Thing::Prop { art, size, turn, order, overhead }, false) = (thing, hidden) {
                    let place = |corner: DVec2| {
                        placement
                            .world_from_chunk()
                            .transform_point2(at + DVec2::from_angle(turn.to_radians()).rotate(corner))
                    };
                    self.laid.push((overhead, order, art, Rect::new(-size / 2.0, size).corners().map(place)));
                }
            }
            self.read += 1;
        }
        if self.read > before {
            self.laid.sort_by_key(|&(overhead, order, ..)| (overhead, order));
        }
        Ok(())
    }

    pub(crate) fn draw(
        &mut self,
        camera: &Camera,
        has_roofs: bool,
        picture: &mut Picture,
    ) -> Result<(), Error> {
        let mut outcome = self.find();
        for &(.., art, corners) in self.laid.iter().filter(|(overhead, ..)| has_roofs || !overhead) {
            let corners = corners.map(|corner| camera.screen_from_world(corner));
            if let Some(area) = Rect::around(corners).filter(|area| area.touches(camera.screen_rect())) {
                let side =
                    (area.size().max_element() as u32).clamp(8, LARGEST_SIDE / 2).next_power_of_two() * 2;
                let load = || {
                    self.pack
                        .picture(art, side)
                        .map(|image| (image.len(), image))
                        .map(|(bytes, image)| (Arc::new(image), bytes))
                };
                // One that fails holds up no other, and shows at any size that is here.
                let image =
                    self.pictures.get((art, side), load).map_err(|error| outcome = Err(error)).or_else(
                        |()| {
                            let mut sides = (0..=LARGEST_SIDE.ilog2()).rev().map(|power| 1 << power);
                            sides.find_map(|side| self.pictures.get((art, side), || Err(())).ok()).ok_or(())
                        },
                    );
                picture.ground.extend(image.map(|image| Mark::Picture { image, corners }));
            }
        }
        outcome
    }
}
