//! Tracked tokens' paths: as dots, or for the one that is being edited, as buttons.

use farscroll_renderer::{Colour, Mark, Place};
use farscroll_table::{Audience, MapId, Path, TokenId, square_of};
use farscroll_world::Rect;
use glam::{DVec2, dvec2};
use rustc_hash::FxHashMap;

use super::{CLEAR, Live, Sheet, disc, with_alpha};

const WITHIN_SPEED: Colour = [112, 236, 128, 255];
const BEYOND_SPEED: Colour = [255, 48, 48, 255];
const RIM: Colour = [245, 243, 235, 255];
const PLATE: Colour = [16, 17, 20, 235];
/// Radii, in squares.
const START: f64 = 0.05;
const SINGLE: f64 = 0.12;
const DOUBLE: f64 = 0.19;
const NUMBERED: f64 = 0.28;
const BUTTON: f64 = 0.36;
/// In logical pixels: the least radius that holds a number, and the least that a sum is given.
const SMALLEST_WITH_NUMBER: f32 = 6.0;
const SMALLEST_SUM: f32 = 11.0;

/// The paths that the person at a window has asked for, by their tokens' names.
#[derive(Clone, Debug, Default)]
pub(crate) struct Asked {
    pub(crate) all: bool,
    pub(crate) hovered: Option<String>,
    /// The last is being edited, if its token is theirs.
    pub(crate) pressed: Vec<String>,
}

/// One square of a path, however often it was entered.
struct Spot {
    at: DVec2,
    value: f64,
    colour: Colour,
    rim: Colour,
    is_edited: bool,
}

/// What goes over the tokens.
#[derive(Default)]
pub(super) struct Top {
    /// How many squares were in view.
    pub(super) dots: usize,
    numbers: Vec<(Spot, f64)>,
    sums: Vec<Sum>,
    subtotals: Vec<(DVec2, String)>,
}

struct Sum {
    id: TokenId,
    /// Its value is the sum.
    spot: Spot,
    /// The last square's own value, where that is shown.
    last: Option<f64>,
    radius: f64,
}

/// The colour of the part of a path that ends with some sum. `speed` is in the same units.
pub(crate) fn pace_colour(sum: f64, speed: Option<f64>) -> Colour {
    speed.map_or(RIM, |speed| if sum <= speed + 0.005 { WITHIN_SPEED } else { BEYOND_SPEED })
}

/// The square that a click on a token's sum adjusts. `stands` is the one that it is in.
pub(crate) fn last_square(path: &Path, stands: DVec2) -> DVec2 {
    let last = path.dots.last().filter(|dot| !dot.away).map(|dot| dot.at.floor());
    last.filter(|last| (last - stands).abs().max_element() <= 1.0).unwrap_or(stands)
}

/// From where a dot is drawn to the middle of its square.
fn shift(path: &Path) -> f64 {
    if path.on_corners { 0.5 } else { 0.0 }
}

fn number(value: f64) -> String {
    ((value * 10.0).round() / 10.0).to_string()
}

fn spots(path: &Path, speed: Option<f64>) -> Vec<Spot> {
    let (mut spots, mut sum): (Vec<Spot>, _) = (Vec::with_capacity(path.dots.len()), 0.0);
    let mut places = FxHashMap::with_capacity_and_hasher(path.dots.len(), Default::default());
    for dot in &path.dots {
        sum += dot.value;
        if dot.away {
            continue;
        }
        let (colour, rim) = (with_alpha(dot.colour, u8::MAX), pace_colour(sum, speed));
        let new = Spot { at: dot.at - shift(path), value: dot.value, colour, rim, is_edited: dot.edited };
        match *places.entry(dot.at.floor().as_i64vec2()).or_insert(spots.len()) {
            place if place == spots.len() => spots.push(new),
            place => spots[place] = Spot { value: spots[place].value + new.value, ..new },
        }
    }
    spots
}

/// Draws what lies under the tokens.
pub(super) fn draw(sheet: &mut Sheet, live: &Live, map: MapId, audience: Audience, asked: &Asked) -> Top {
    let (known, turns, mut top) = (&*live.known, live.known.turns(audience), Top::default());
    let (game, in_view) = (known.game(), sheet.camera.world_rect().grown(1.0));
    let board = &game.maps[&map];
    for name in turns.entries.iter().filter(|_| turns.tracks).map(|entry| &entry.token) {
        let path = known.path_of(audience, Some(map), name).unwrap_or_default();
        if let Some((start, colour)) = path.start.zip(path.mover) {
            let (radius, colour) = (sheet.pixels(START).max(1.5 * sheet.scale), with_alpha(colour, u8::MAX));
            let mark = disc(sheet.at(start), radius + sheet.scale, sheet.scale, colour, RIM);
            sheet.picture.marks.push(mark);
        }
        if !asked.all && !asked.pressed.iter().chain(&asked.hovered).any(|asked| asked == name) {
            continue;
        }
        let token =
            game.token_named(name).map(|id| (id, &game.tokens[&id])).filter(|(_, token)| token.map == map);
        let speed = token.filter(|(_, token)| token.is_open_to(audience)).and_then(|(_, token)| token.speed);
        let speed = speed.map(|speed| board.in_units(speed));
        let edited =
            token.filter(|(_, token)| asked.pressed.last() == Some(name) && audience.controls(token));
        let last = edited.map(|(_, token)| last_square(&path, square_of(board, token.at, token.size)));
        let mut on_top = None;
        for spot in spots(&path, speed).into_iter().filter(|spot| in_view.contains(spot.at)) {
            top.dots += 1;
            match spot.value / board.scale {
                _ if Some(spot.at.floor()) == last => {
                    on_top = Some(spot.value).filter(|&value| spot.is_edited || value != board.scale)
                }
                0.0 => {}
                _ if edited.is_some() => top.numbers.push((spot, BUTTON)),
                2.75.. => top.numbers.push((spot, NUMBERED)),
                1.75.. => hollow(sheet, &spot),
                _ => {
                    let radius = sheet.pixels(SINGLE).max(2.0 * sheet.scale);
                    let mark = disc(sheet.at(spot.at), radius, radius * 0.28, spot.colour, spot.rim);
                    sheet.picture.marks.push(mark);
                }
            }
        }
        let moves: Vec<_> = path.moves().collect();
        // The subtotal of a move of one square is that square's own value.
        let is_long = |(subtotal, end): &&(f64, &farscroll_table::Dot)| *subtotal > end.value && !end.away;
        let subtotals = moves.iter().filter(|_| moves.len() > 1).filter(is_long);
        top.subtotals.extend(subtotals.map(|(subtotal, end)| {
            (end.at - shift(&path), format!("{} {}", number(*subtotal), board.units))
        }));
        if let Some((id, token)) = token.filter(|_| edited.is_some() || !path.dots.is_empty()) {
            let (at, value) = (live.place_of(id).unwrap_or(token.at), path.sum());
            let colour = with_alpha(path.mover.unwrap_or(token.colour), u8::MAX);
            let spot =
                Spot { at, value, colour, rim: pace_colour(value, speed), is_edited: edited.is_some() };
            let radius = token.size.max(1.0).sqrt() * if edited.is_some() { BUTTON } else { NUMBERED };
            top.sums.push(Sum { id, spot, last: on_top, radius });
        }
    }
    top
}

fn hollow(sheet: &mut Sheet, spot: &Spot) {
    let (centre, radius) = (sheet.at(spot.at), sheet.pixels(DOUBLE).max(3.0 * sheet.scale));
    let marks = [(1.0, 0.2, spot.rim), (0.82, 0.36, spot.colour)];
    sheet
        .picture
        .marks
        .extend(marks.map(|(outer, width, rim)| disc(centre, radius * outer, radius * width, CLEAR, rim)));
}

/// A square button, or a disc. Returns its middle and its radius on the screen, if a number fits there.
fn badge(sheet: &mut Sheet, spot: &Spot, radius: f64, is_button: bool) -> Option<(DVec2, f32)> {
    let (centre, radius) = (sheet.at(spot.at), sheet.pixels(radius).max(3.0 * sheet.scale));
    let edge = (radius * 0.1).round().max(1.0);
    if is_button {
        let face = Rect::about(centre.round(), radius.round().into());
        let layers = [(0.0, spot.rim), (1.0, spot.colour), (2.0, PLATE)];
        sheet.picture.marks.extend(
            layers.map(|(depth, colour)| Mark::Bar { area: face.grown((-depth * edge).into()), colour }),
        );
    } else {
        let inner = disc(centre, radius - edge, edge, PLATE, spot.colour);
        sheet.picture.marks.extend([disc(centre, radius, 1.5 * edge, CLEAR, spot.rim), inner]);
    }
    (radius >= SMALLEST_WITH_NUMBER * sheet.scale).then_some((centre, radius))
}

/// As large as fits within a radius.
fn write(sheet: &mut Sheet, value: f64, at: DVec2, radius: f32) {
    let text = number(value);
    let size = (radius * 2.7 / text.len().max(2) as f32).min(radius * 1.1).min(96.0);
    sheet.label(text, Place::On(at), size);
}

impl Top {
    /// Whether a number is drawn on a token, where its initials would be.
    pub(super) fn covers(&self, id: TokenId, at: DVec2) -> bool {
        self.sums.iter().any(|sum| sum.id == id)
            || self.numbers.iter().any(|(spot, _)| spot.at.distance(at) < 0.5)
    }

    /// `shown` are the tokens that were drawn.
    pub(super) fn draw(mut self, sheet: &mut Sheet, shown: &[TokenId]) {
        self.sums.retain(|sum| shown.contains(&sum.id));
        self.numbers.retain(|(spot, _)| self.sums.iter().all(|sum| sum.spot.at.distance(spot.at) >= 0.5));
        for (spot, radius) in &self.numbers {
            if let Some((centre, radius)) = badge(sheet, spot, *radius, *radius == BUTTON) {
                write(sheet, spot.value, centre, radius);
            }
        }
        for Sum { spot, last, radius, .. } in &self.sums {
            let radius = radius.max(f64::from(SMALLEST_SUM * sheet.scale) / sheet.camera.zoom);
            let Some((centre, radius)) = badge(sheet, spot, radius, spot.is_edited) else { continue };
            let down = DVec2::Y * f64::from(radius);
            let Some(last) = last else {
                write(sheet, spot.value, centre, radius);
                continue;
            };
            let line = Rect::new(
                centre.round() - dvec2(down.y * 0.6, down.y * 0.08).round(),
                dvec2(down.y * 1.2, 1.0).round(),
            );
            sheet.picture.marks.push(Mark::Bar { area: line, colour: RIM });
            write(sheet, *last, centre - down * 0.44, radius * 0.55);
            write(sheet, spot.value, centre + down * 0.36, radius * 0.72);
        }
        if sheet.pixels(0.5) >= 2.0 * SMALLEST_WITH_NUMBER * sheet.scale {
            for (at, text) in self.subtotals {
                let place = sheet.at(at + dvec2(0.45, -0.45)) - DVec2::Y * f64::from(10.0 * sheet.scale);
                sheet.label(text, Place::Below(place), 12.0 * sheet.scale);
            }
        }
    }
}
