//! Taking a revised pack in the place of the one that a game has been using.

use farscroll_world::{Door, Fixture, FixtureId, GRAZE, Light, Piece, Placement, Rect, Scenery};
use serde_json::{Value, json};

use super::sources::{Source, chunk_named, import};
use crate::act::Act;
use crate::error::{Result, refuse};
use crate::game::Record;
use crate::language::Args;
use crate::upkeep::replace_block;
use crate::{Board, MapId, PackRef, Refusal, point_text};

/// In a revised pack, a door or a light within this many squares is taken for the same one.
const SAME_PLACE: f64 = 0.5;

pub(super) fn update(act: &mut Act, args: &Args) -> Result<Value> {
    let named = args.get("--map").map(|word| act.named_map(word)).transpose()?;
    let (source, here) = (import(act, args.word("FILE"))?, act.map()?);
    let is_for_group = act.game().maps[&named.unwrap_or(here)].group.is_some();
    let has_changed_a_group = update_groups(act, &source, is_for_group)?;
    let game = act.game();
    let alike = |map: MapId| game.packs_of(map).position(|old| old.file_name() == source.saved.file_name());
    let map = named
        .or([here].iter().chain(game.maps.keys()).copied().find(|&map| alike(map).is_some()))
        .unwrap_or(here);
    if has_changed_a_group && alike(map).is_none() {
        return Ok(json!({ "map": game.maps[&map].name, "misfits": [] }));
    } else if game.maps[&map].group.is_some() {
        refuse!("that map is a group, and none of its art is from a pack that is missing or has that name");
    }
    let (alike, packs): (_, Vec<PackRef>) = (alike(map), game.packs_of(map).cloned().collect());
    let slot =
        alike.or_else(|| packs.iter().position(|old| act.table.open_pack(old, "").is_err())).unwrap_or(0);
    let mut misfits = revise(act, map, slot, &source)?;
    // Encounters, and chunks laid on other maps, are from the same file.
    for other in act.game().maps.keys().copied().filter(|&other| other != map).collect::<Vec<_>>() {
        let own = usize::from(act.game().maps[&other].pack.is_some());
        let is_old =
            |saved: &PackRef| packs.get(slot).is_some_and(|old| old.fingerprint == saved.fingerprint);
        let found = act.game().packs_of(other).skip(own).position(is_old);
        if let Some(slot) = found {
            misfits.extend(revise(act, other, own + slot, &source)?);
        }
    }
    // Misfits may mean the wrong pack, and undo could not take back what its walls let tokens see.
    act.explores = misfits.is_empty();
    // What others could redo names the old pack's doors and lights.
    act.table.store.write("DELETE FROM history WHERE undone", ())?;
    Ok(json!({ "map": act.game().maps[&map].name, "misfits": misfits }))
}

/// Gives groups the pack's art, in place of that of one with its name or else, if it `may_guess`, one that is
/// missing. Returns whether there was such a one.
fn update_groups(act: &mut Act, source: &Source, may_guess: bool) -> Result<bool> {
    let sources = act.game().sources.clone();
    let alike = sources.iter().find(|(_, old)| old.file_name() == source.saved.file_name());
    let found =
        alike.or_else(|| sources.iter().find(|(_, old)| may_guess && act.table.open_pack(old, "").is_err()));
    found
        .map(|(&id, _)| act.put(Record::Source(id, Some(source.saved.clone()))))
        .transpose()
        .map(|put| put.is_some())
}

/// Puts the pack in one slot of a map's shelf, and returns what no longer fits.
fn revise(act: &mut Act, map: MapId, slot: usize, source: &Source) -> Result<Vec<String>> {
    let (game, mut misfits) = (act.game(), Vec::new());
    let changed = game.fixtures.iter().filter(|((on, id), _)| *on == map && id.placement.is_some());
    let changed: Vec<_> = changed.map(|(&key, fixture)| (key, fixture.clone())).collect();
    let mut records: Vec<Record> = changed.iter().map(|&(key, _)| Record::Fixture(key, None)).collect();
    let (board, mut shelf) = (game.maps[&map].clone(), game.shelves.get(&map).cloned().unwrap_or_default());
    match slot.checked_sub(board.pack.iter().count()).and_then(|slot| shelf.get_mut(slot)) {
        Some(old) => {
            *old = source.saved.clone();
            records.push(Record::Shelf(map, Some(shelf)));
        }
        None => records.push(Record::Map(map, Some(Board { pack: Some(source.saved.clone()), ..board }))),
    }
    for (number, piece) in game.pieces_on(map).filter(|(_, piece)| piece.pack as usize == slot) {
        let chunk = chunk_named(&source.pack, &piece.name, piece.placement.chunk)?;
        misfits.extend(
            chunk
                .is_none()
                .then(|| format!("the chunk {} at {} is gone", piece.name, point_text(piece.placement.at))),
        );
        let found =
            chunk.map(|chunk| Piece { placement: Placement { chunk, ..piece.placement }, ..piece.clone() });
        records.push(Record::Piece((map, number), found));
    }
    records.into_iter().try_for_each(|record| act.put(record))?;
    if act.table.shelf(map).is_err() {
        // Another of its packs must be updated before anything can be checked.
        let kept = changed.into_iter().map(|(key, fixture)| Record::Fixture(key, Some(fixture)));
        return kept.into_iter().try_for_each(|record| act.put(record)).map(|()| misfits);
    }
    if let Some(labyrinth) = act.table.labyrinth(map)? {
        for at in act.table.store.blocks(map, false)? {
            // What is left of a forgotten entrance is meant to be filled anew.
            if !matches!(act.table.current(&Record::Block((map, at), None))?, Record::Block(_, Some(saved)) if saved.0.len() > 1)
            {
                continue;
            }
            let tiles = replace_block(act, map, at, labyrinth.block(at)?)?;
            misfits.extend(
                tiles
                    .into_iter()
                    .map(|at| format!("the tile at {} is gone, and another is in its place", point_text(at))),
            );
        }
    }
    for (_, old) in changed {
        match carry_over(act.table.scenery(map)?, &old)? {
            Some((id, new)) => act.put(Record::Fixture((map, id), Some(new)))?,
            None => {
                let what = if matches!(old, Fixture::Light(_)) { "light" } else { "door" };
                misfits.push(format!("the {what} at {} is gone", point_text(old.bounds().centre())));
            }
        }
    }
    misfits.extend(strays(act, map)?);
    Ok(misfits)
}

/// What the game has put on a map that is now off it, or in a wall.
fn strays(act: &mut Act, map: MapId) -> Result<Vec<String>> {
    let (edge, mut misfits) = (act.table.scenery(map)?.edge(), Vec::new());
    let is_off = |area: Rect| edge.is_some_and(|edge| !edge.touches(area));
    for (name, at) in
        act.game().tokens_on(map).map(|(_, token)| (token.name.clone(), token.at)).collect::<Vec<_>>()
    {
        if is_off(Rect::about(at, 0.0)) {
            misfits.push(format!("the token {name} at {} is off the map", point_text(at)));
        } else if act.table.scenery(map)?.is_near_wall(at, GRAZE)?
            || act.table.scenery(map)?.is_in_rock(at)?
        {
            misfits.push(format!("the token {name} at {} is in a wall", point_text(at)));
        }
    }
    let overlays =
        act.game().overlays.iter().filter(|(_, overlay)| overlay.map == map && is_off(overlay.bounds()));
    misfits.extend(
        overlays
            .map(|(id, overlay)| format!("overlay {} at {} is off the map", id.0, point_text(overlay.at))),
    );
    let added = act
        .game()
        .fixtures
        .iter()
        .filter(|((on, id), fixture)| *on == map && id.placement.is_none() && is_off(fixture.bounds()));
    misfits.extend(added.map(|(_, fixture)| {
        format!("what was added at {} is off the map", point_text(fixture.bounds().centre()))
    }));
    Ok(misfits)
}

/// The revised pack's door or light in the place of `old`, in the state that `old` was in.
pub(super) fn carry_over(
    revised: &mut Scenery,
    old: &Fixture,
) -> Result<Option<(FixtureId, Fixture)>, Refusal> {
    let at = old.bounds().centre();
    let near = Rect::about(at, SAME_PLACE);
    let candidates: Vec<(FixtureId, Fixture)> = match *old {
        Fixture::Door(Door { kind, state, .. }) => revised
            .doors(near)?
            .into_iter()
            .map(|(id, door)| (id, Fixture::Door(Door { kind, state, ..door })))
            .collect(),
        Fixture::Light(ref old) => {
            let moved = |new: Light| Fixture::Light(Light { id: new.id, at: new.at, ..*old });
            revised.lights(near)?.into_iter().map(|(id, light)| (id, moved(light))).collect()
        }
        Fixture::Wall(_) => Vec::new(),
    };
    let candidates = candidates.into_iter().filter(|(id, _)| id.placement.is_some());
    let distance = |fixture: &Fixture| fixture.bounds().centre().distance(at);
    let close = candidates.filter(|(_, new)| distance(new) <= SAME_PLACE);
    Ok(close.min_by(|a, b| distance(&a.1).total_cmp(&distance(&b.1))))
}
