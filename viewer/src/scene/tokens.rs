//! Tokens, with their names, hit points and markers.

use farscroll_renderer::{Colour, Mark, Place};
use farscroll_table::{Audience, MapId, Refusal, Token, TokenId, shortened};
use farscroll_world::{Rect, Vision};
use glam::{DVec2, dvec2};

use super::paths::Top;
use super::{CHOSEN, CLEAR, Live, Sheet, disc, with_alpha};

/// A token fills this much of its square.
const FILL: f64 = 0.9;
/// Radii on the screen in logical pixels: the least that is drawn, and the least that has text.
const SMALLEST: f32 = 3.0;
const SMALLEST_WITH_INITIALS: f32 = 8.0;
const SMALLEST_WITH_NAME: f32 = 15.0;
const NAME_HEIGHT: f32 = 18.0;
const LONGEST_NAME: usize = 24;
const RIM: [u8; 3] = [245, 243, 235];
const DARK: Colour = [16, 17, 20, 230];

struct Placed {
    id: TokenId,
    centre: DVec2,
    radius: f32,
}

/// Returns those drawn, back to front.
pub(super) fn draw(
    sheet: &mut Sheet,
    live: &mut Live,
    (map, audience): (MapId, Audience),
    vision: &Vision,
    chosen: &[TokenId],
    top: &Top,
) -> Result<Vec<TokenId>, Refusal> {
    let in_view = sheet.camera.world_rect();
    let near = live
        .known
        .game()
        .tokens_on(map)
        .map(|(id, token)| (id, live.on_its_way(id).unwrap_or(token.at), token.size));
    let near: Vec<_> = near.filter(|&(_, at, size)| in_view.grown(size).contains(at)).collect();
    let mut placed = Vec::new();
    for (id, at, size) in near {
        if live.shows(audience, vision, id, at)? {
            let radius = sheet.pixels(size * FILL / 2.0).max(SMALLEST * sheet.scale);
            placed.push(Placed { id, centre: sheet.at(at), radius });
        }
    }
    // Small ones stand on large ones, and chosen ones on their equals.
    placed.sort_by(|a, b| {
        b.radius.total_cmp(&a.radius).then(chosen.contains(&a.id).cmp(&chosen.contains(&b.id)))
    });
    for token in &placed {
        body(sheet, live, token, chosen.contains(&token.id))?;
    }
    for (index, one) in placed
        .iter()
        .enumerate()
        .filter(|(_, one)| one.radius >= SMALLEST_WITH_INITIALS * sheet.scale)
        .collect::<Vec<_>>()
    {
        // All text is drawn last, so that of a covered token would show through the one on top.
        if placed[index + 1..].iter().all(|over| over.centre.distance(one.centre) > f64::from(over.radius)) {
            let token = &live.known.game().tokens[&one.id];
            let below = one.centre + DVec2::Y * f64::from(one.radius + NAME_HEIGHT * sheet.scale);
            let is_crowded =
                placed.iter().any(|other| other.centre.distance(below) < f64::from(other.radius));
            if token.picture.is_none() && !top.covers(one.id, token.at) {
                let initials = token.initials();
                let size = one.radius * if initials.chars().count() > 2 { 0.65 } else { 0.85 };
                sheet.label(initials, Place::On(one.centre), size.min(160.0));
            }
            details(sheet, token, one, token.is_open_to(audience), is_crowded);
        }
    }
    Ok(placed.into_iter().map(|token| token.id).collect())
}

fn body(
    sheet: &mut Sheet,
    live: &mut Live,
    &Placed { id, centre, radius }: &Placed,
    is_chosen: bool,
) -> Result<(), Refusal> {
    let &Token { colour, picture, hidden, .. } = &live.known.game().tokens[&id];
    let alpha = if hidden { 110 } else { u8::MAX };
    let rim_width = (radius * 0.08).clamp(sheet.scale, 4.0 * sheet.scale);
    let marks = &mut sheet.picture.marks;
    if is_chosen {
        marks.push(disc(centre, radius + 4.0 * sheet.scale, 3.0 * sheet.scale, CLEAR, CHOSEN));
    }
    marks.push(disc(
        centre,
        radius,
        rim_width,
        with_alpha(colour, alpha),
        with_alpha(if picture.is_some() { colour } else { RIM }, alpha),
    ));
    if let Some(picture) = picture {
        let corners = Rect::about(centre, (radius - rim_width).into()).corners();
        marks.extend(
            live.picture(picture, 2.0 * radius, false)?.map(|image| Mark::Picture { image, corners }),
        );
        marks.extend(hidden.then(|| disc(centre, radius, 0.0, [16, 17, 20, 140], DARK)));
    }
    Ok(())
}

/// With another token just below, its name moves up onto its own foot.
fn details(
    sheet: &mut Sheet,
    token: &Token,
    &Placed { centre, radius, .. }: &Placed,
    shows_all: bool,
    is_crowded: bool,
) {
    let (scale, reach, has_name) =
        (f64::from(sheet.scale), f64::from(radius), radius >= SMALLEST_WITH_NAME * sheet.scale);
    let foot = if is_crowded && has_name {
        (reach - 0.7 * f64::from(NAME_HEIGHT) * scale).max(0.55 * reach)
    } else {
        reach
    };
    if let Some((hp, most)) = token.hp.zip(token.max_hp).filter(|_| shows_all) {
        let (share, height) = (
            (f64::from(hp) / f64::from(most)).clamp(0.0, 1.0),
            (reach * 0.14).clamp(3.0 * scale, 7.0 * scale),
        );
        let bar = Rect::new(
            (centre + dvec2(-0.8 * reach, foot - height)).round(),
            dvec2(1.6 * reach, height).round(),
        );
        let colour = if share > 0.5 {
            [88, 200, 96]
        } else if share > 0.25 {
            [236, 190, 60]
        } else {
            [230, 70, 60]
        };
        sheet.picture.marks.extend([
            Mark::Bar { area: bar.grown(scale.round()), colour: DARK },
            Mark::Bar {
                area: Rect::new(bar.min, bar.size() * dvec2(share, 1.0)),
                colour: with_alpha(colour, u8::MAX),
            },
        ]);
    }
    let badge = (radius * 0.28).clamp(4.0 * sheet.scale, 13.0 * sheet.scale);
    for (index, marker) in (0u8..).zip(&token.markers) {
        let angle = -std::f64::consts::FRAC_PI_4 - f64::from(index) * f64::from(2.1 * badge / radius);
        let at = centre + DVec2::from_angle(angle) * reach;
        sheet.picture.marks.push(disc(at, badge, sheet.scale, [112, 28, 52, 255], with_alpha(RIM, u8::MAX)));
        if badge >= 7.0 * sheet.scale {
            let mut letters = marker.chars();
            let text =
                letters.next().into_iter().flat_map(char::to_uppercase).chain(letters.next()).collect();
            sheet.label(text, Place::On(at), badge * 1.1);
        }
    }
    if has_name {
        let name = shortened(&token.name, LONGEST_NAME);
        let size = (radius * 0.4).clamp(10.0 * sheet.scale, 13.0 * sheet.scale);
        sheet.label(name, Place::Below(centre + DVec2::Y * (foot + 2.0 * scale)), size);
    }
}
