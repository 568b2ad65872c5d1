//! A game's props, and the roofs and foregrounds that fade over a token.

use farscroll_renderer::Mark;
use farscroll_table::{Audience, MapId, Overlay, Refusal, Shape, TokenId};
use glam::DVec2;

use super::{Live, Sheet};

/// In square squares. A larger prop that came with its map is taken for part of the ground.
const LARGEST_FURNITURE: f64 = 16.0;

/// Whether a click goes through it.
pub(super) fn is_scenery(overlay: &Overlay) -> bool {
    matches!(overlay.shape, Shape::Prop { size, order: Some(_), overhead, .. } if overhead || size.element_product() > LARGEST_FURNITURE)
}

/// The orders of the overhead props that an audience's tokens are under. The GM's are the party's, and `chosen`.
pub(super) fn faded<'a>(
    sheet: &Sheet,
    live: &mut Live,
    (map, audience): (MapId, Audience),
    overlays: impl Iterator<Item = &'a Overlay>,
    chosen: &[TokenId],
) -> Result<Vec<Option<u32>>, Refusal> {
    let (viewers, mut faded) =
        (if audience == Audience::Gm { Audience::Party } else { audience }, Vec::new());
    let own =
        live.known.game().tokens_on(map).filter(|(id, token)| {
            token.is_open_to(viewers) || chosen.contains(id) && audience == Audience::Gm
        });
    let tokens: Vec<(DVec2, f64)> =
        own.filter_map(|(id, token)| Some((live.place_of(id)?, token.size))).collect();
    for overlay in overlays {
        let Shape::Prop { picture, size, turn, order, overhead: true } = overlay.shape else { continue };
        let Some(image) = live.picture(picture, sheet.pixels(size.x), false)? else { continue };
        let covers = |point: DVec2| {
            let share = DVec2::from_angle(-turn.to_radians()).rotate(point - overlay.at) / size + 0.5;
            let pixel = (share * DVec2::new(image.width().into(), image.height().into())).as_uvec2();
            share.min_element() >= 0.0
                && image.get_pixel_checked(pixel.x, pixel.y).is_some_and(|pixel| pixel[3] > u8::MAX / 2)
        };
        let steps = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y];
        faded.extend(
            tokens
                .iter()
                .any(|&(at, size)| steps.iter().any(|step| covers(at + step * size * 0.4)))
                .then_some(order),
        );
    }
    Ok(faded)
}

/// Any other kind of overlay is left alone.
pub(super) fn draw(
    sheet: &mut Sheet,
    live: &mut Live,
    overlay: &Overlay,
    faded: &[Option<u32>],
) -> Result<(), Refusal> {
    if let (&Shape::Prop { picture, size, order, overhead, .. }, &[a, b, c, d]) =
        (&overlay.shape, &overlay.points()[..])
    {
        let image = live.picture(picture, sheet.pixels(size.x), overhead && faded.contains(&order))?;
        let corners = [a, b, c, d].map(|corner| sheet.at(corner));
        sheet.picture.ground.extend(image.map(|image| Mark::Picture { image, corners }));
    }
    Ok(())
}
