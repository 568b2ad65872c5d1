//! Makes a game's own overlays and tokens of the extras in a pack's chunks.

use farscroll_world::limits::RANGE;
use farscroll_world::{ArtId, Extra, Pack, Placement, Thing, shortened_name};
use glam::DVec2;
use rustc_hash::FxHashMap;

use super::{overlays, tokens};
use crate::act::{Act, check_room};
use crate::error::Result;
use crate::game::Record;
use crate::{
    MapId, Overlay, OverlayId, Person, PictureId, Refusal, Shape, Token, TokenId, Torch, limits, pictures,
};

/// An art, whether it is mirrored, and whether it is for a token.
type Use = (ArtId, bool, bool);

fn import(act: &Act, pack: &Pack, (art, is_mirrored, is_for_token): Use) -> Result<PictureId> {
    let mut picture = pack.picture(art, pictures::PROP_SIDE)?;
    for image::Rgba([colour @ .., alpha]) in
        picture.pixels_mut().filter(|pixel| (1..u8::MAX).contains(&pixel[3]))
    {
        *colour = colour.map(|level| (u16::from(level) * 255 / u16::from(*alpha)).min(255) as u8);
    }
    if is_mirrored {
        image::imageops::flip_horizontal_in_place(&mut picture);
    }
    let (png, _) =
        pictures::encode(picture.into(), is_for_token).map_err(|cause| Refusal::new(cause.to_string()))?;
    pictures::keep(&act.table.store, &png)
}

/// What a pack gives is brought within what a command could make.
pub(crate) fn spawn(act: &mut Act, map: MapId, pack: &Pack, placements: &[Placement]) -> Result<()> {
    let mut imported: FxHashMap<Use, PictureId> = FxHashMap::default();
    let mut picture = |act: &Act, wanted: Use| match imported.get(&wanted) {
        Some(&known) => Ok(known),
        None => import(act, pack, wanted).inspect(|&id| _ = imported.insert(wanted, id)),
    };
    let length = |squares: f64| squares.clamp(0.01, limits::LENGTH);
    let words = |text: String| {
        text.chars()
            .filter(|&letter| letter == '\n' || !letter.is_control())
            .take(limits::NOTE_LETTERS)
            .collect()
    };
    for placement in placements.iter().filter(|_| pack.manifest().has_extras) {
        let is_mirrored = placement.world_from_chunk().matrix2.determinant() < 0.0;
        for Extra { at, hidden, thing } in
            pack.chunk(placement.chunk)?.extras.iter().map(|extra| extra.placed(placement))
        {
            let mut colour = act.game().colour_of(Person::Gm);
            let shape = match thing {
                Thing::Note { text } => Shape::Note { text: words(text) },
                Thing::Sound { name, radius } => Shape::Sound { name: words(name), radius: length(radius) },
                Thing::Drawing { points, width, colour: own } => {
                    let reach = DVec2::splat(limits::LENGTH);
                    colour = own;
                    Shape::Drawing {
                        points: points.iter().map(|point| point.clamp(-reach, reach)).collect(),
                        width: length(width),
                    }
                }
                Thing::Prop { art, size, turn, order, overhead } => {
                    let picture = picture(act, (art, is_mirrored, false))?;
                    Shape::Prop { picture, size: size.map(length), turn, order: Some(order), overhead }
                }
                Thing::Token { name, size, art, darkvision, light } => {
                    check_room("tokens", act.game().tokens.len() + 1, limits::TOKENS)?;
                    let name = shortened_name(&name).unwrap_or("Token".to_owned());
                    let (colour, reach) =
                        (tokens::colour_for(&name), |squares: f64| squares.clamp(0.0, RANGE));
                    let token = Token {
                        size: size.clamp(*limits::TOKEN_SIZE.start(), *limits::TOKEN_SIZE.end()),
                        picture: art.map(|art| picture(act, (art, false, true))).transpose()?,
                        hidden,
                        darkvision: reach(darkvision),
                        light: light.map(|[bright, dim]| Torch {
                            bright: reach(bright),
                            dim: reach(dim),
                            ..Torch::PLAIN
                        }),
                        ..Token::new(act.game().free_token_name(&name), map, at, colour)
                    };
                    let id = TokenId(act.new_id()?);
                    act.put(Record::Token(id, Some(token)))?;
                    continue;
                }
            };
            check_room("overlays", act.game().overlays.len() + 1, limits::OVERLAYS)?;
            let id = OverlayId(overlays::next_number(act)?);
            act.put(Record::Overlay(
                id,
                Some(Overlay { map, author: Person::Gm, at, colour, hidden, shape }),
            ))?;
        }
    }
    Ok(())
}
