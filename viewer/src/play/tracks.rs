//! The pointer on a tracked token's path: editing it, and foreseeing what a drag would add.

use farscroll_renderer::Colour;
use farscroll_table::{TokenId, foresee, point_text, square_of};
use glam::DVec2;

use super::pointer::Pointer;
use super::{Play, Tool};
use crate::scene::{last_square, pace_colour};

impl Play {
    /// The token whose path is showing as buttons.
    pub(super) fn edited_path(&self) -> Option<TokenId> {
        let id = self.game().token_named(self.paths.pressed.last()?).filter(|_| self.tool == Tool::Select)?;
        let token = &self.game().tokens[&id];
        (token.obeys(self.who()) && Some(token.map) == self.map()).then_some(id)
    }
}

/// Adds the map's scale so many times to the square under the pointer. Returns `None` if no path is being edited.
pub(super) fn click(play: &mut Play, pointer: &Pointer, times: f64) -> Option<()> {
    let id = play.edited_path()?;
    let (token, board) = (&play.game().tokens[&id], &play.game().maps[&pointer.map]);
    let path = play.live.known.path_of(play.audience, Some(pointer.map), &token.name).unwrap_or_default();
    let square = match (pointer.at - token.at).abs().max_element() < token.size.max(1.0) / 2.0 {
        true => last_square(&path, square_of(board, token.at, token.size)),
        false => square_of(board, pointer.at, token.size),
    };
    play.command(&format!("path add {} {} {}", play.names(&[id]), point_text(square), times * board.scale));
    Some(())
}

/// For a tracked token that is being dragged: the squares that it would pass, and what to say of them.
pub(super) fn ahead(play: &mut Play, id: TokenId, way: &[DVec2]) -> Option<(Vec<(DVec2, Colour)>, String)> {
    let (token, turns) = (play.game().tokens.get(&id)?.clone(), play.live.known.turns(play.who().into()));
    (turns.tracks && turns.entries.iter().any(|entry| entry.token == token.name)).then_some(())?;
    let path = play
        .live
        .known
        .path_of(play.who().into(), Some(token.map), &token.name)
        .unwrap_or_default()
        .into_owned();
    let paces = foresee(&mut *play.live.known, id, &path, way).ok()?;
    let board = &play.game().maps[&token.map];
    let (speed, mut sum) = (token.speed.map(|speed| board.in_units(speed)), path.sum());
    let dots = paces.into_iter().map(|(at, value)| {
        sum += value;
        (at, pace_colour(sum, speed))
    });
    let (dots, units) = (dots.collect(), &board.units);
    let [more, sum] = [sum - path.sum(), sum].map(|value| (value * 100.0).round() / 100.0);
    let text = match speed {
        Some(speed) if more < sum => format!("{more} {units}, making {sum} of {speed}"),
        Some(speed) => format!("{sum} of {speed} {units}"),
        None if more < sum => format!("{more} {units}, making {sum}"),
        None => format!("{more} {units}"),
    };
    Some((dots, text))
}
