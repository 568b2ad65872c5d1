//! Laying a grid on a picture by dragging.

use farscroll_renderer::{Mark, Picture};
use farscroll_world::{Art, Camera, Rect, Segment, limits};
use glam::DVec2;

const LINE: [u8; 4] = [255, 60, 60, 230];
/// In screen pixels. Closer lines would bury the art.
const LEAST_GAP: f64 = 5.0;

/// In pixels of the upright picture.
#[derive(Clone, Copy)]
pub(super) struct Alignment {
    pub(super) pitch: f64,
    pub(super) crossing: DVec2,
    /// How many squares a drag goes across.
    pub(super) squares: u32,
    art: Art,
}

impl Alignment {
    pub(super) fn of(art: Art) -> Self {
        Self {
            pitch: art.px_per_square.x,
            crossing: (1.0 - art.origin).fract() * art.px_per_square,
            squares: 3,
            art,
        }
    }

    fn pixel(&self, point: DVec2) -> DVec2 {
        (point - self.art.origin) * self.art.px_per_square
    }

    /// After a drag from one crossing to another. One that `stretches` pulls the nearest crossing along, and leaves
    /// the last drag's start where it is.
    pub(super) fn dragged(self, drag: Segment, stretches: bool) -> Self {
        let Segment { from, to } = drag.map(|point| self.pixel(point));
        let (crossing, count) = match stretches {
            true => (self.crossing, ((from - self.crossing) / self.pitch).abs().max_element().round()),
            false => (from, self.squares.into()),
        };
        let pitch = (to - crossing).abs().max_element() / count;
        if pitch >= 4.0 && limits::PX_PER_SQUARE.contains(&pitch) {
            Self { pitch, crossing, ..self }
        } else {
            self
        }
    }

    /// The first crossing on the picture.
    pub(super) fn offset(&self) -> DVec2 {
        (self.crossing.rem_euclid(DVec2::splat(self.pitch)) * 100.0).round() / 100.0
    }

    /// Where a point of the map will be on this grid.
    pub(super) fn moved(&self, point: DVec2) -> DVec2 {
        let offset = self.offset() / self.pitch;
        self.pixel(point) / self.pitch + offset.ceil() - offset
    }

    pub(super) fn draw(&self, camera: &Camera, map: Rect, scale: f32, picture: &mut Picture) {
        let (first, step) =
            (self.art.origin + self.crossing / self.art.px_per_square, self.pitch / self.art.px_per_square);
        let Some(shown) =
            map.overlap(camera.world_rect()).filter(|_| step.min_element() * camera.zoom >= LEAST_GAP)
        else {
            return;
        };
        for axis in 0..2 {
            let number = |at: DVec2| (at[axis] - first[axis]) / step[axis];
            for line in number(shown.min).ceil() as i64..=number(shown.max).floor() as i64 {
                let mut along = Segment { from: shown.min, to: shown.max };
                [along.from[axis], along.to[axis]] = [first[axis] + line as f64 * step[axis]; 2];
                picture.marks.push(Mark::Line {
                    along: along.map(|end| camera.screen_from_world(end)),
                    width: scale,
                    colour: LINE,
                });
            }
        }
        picture.marks.push(Mark::Ring {
            centre: camera.screen_from_world(first),
            radius: 7.0 * scale,
            width: 2.0 * scale,
            colour: LINE,
        });
    }
}
