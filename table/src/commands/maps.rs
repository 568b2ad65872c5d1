//! The game's maps, and the packs behind them.

use std::path::Path;
use std::sync::Arc;

use farscroll_world::{Door, Fixture, FixtureId, Light, Pack, Rect, Scenery};
use serde_json::{Value, json};

use super::Command;
use crate::act::{Act, check_room};
use crate::error::{Result, refuse};
use crate::game::{Record, Setting};
use crate::language::{Args, Word};
use crate::{Audience, Board, Grid, MapId, PackRef, Refusal, colour_text, limits, point_text};

/// In a revised pack, a door or a light within this many squares is taken for the same one.
const SAME_PLACE: f64 = 0.5;

pub(super) const COMMANDS: &[Command] = &[
    Command {
        usage: "pack add FILE [--name NAME]",
        about: "Adds a map to the game. FILE is a pack, or a raw map, whose pack is then saved beside the game. \
                Nobody is moved to it, and players see nothing of it until their tokens are there.",
        example: "pack add crypt.fspack",
        is_gms: true,
        run: |act, args| {
            let name = args.get("--name").map(|word| free_name(act, word, None)).transpose()?;
            let (saved, pack) = take_pack(act, args.word("FILE"))?;
            let name = name.unwrap_or_else(|| name_from_title(act, &pack.manifest().title));
            add(act, Board::new(name, Some(saved)))
        },
    },
    Command {
        usage: "pack update FILE [--map MAP]",
        about: "Takes a revised, recut or moved pack for a map. Tokens, fog, overlays, doors and lights are kept by \
                position, and the reply's `misfits` lists what no longer fits. The map is the one with a pack of \
                that name, or else the one that you are on. If it was the wrong pack, undo it at once.",
        example: "pack update crypt.fspack",
        is_gms: true,
        run: update,
    },
    Command {
        usage: "map add NAME",
        about: "Adds an open grid with no end.",
        example: "map add Road",
        is_gms: true,
        run: |act, args| add(act, Board::new(free_name(act, args.word("NAME"), None)?, None)),
    },
    Command {
        usage: "map use MAP",
        about: "Goes to a map. The positions in your commands are then on it.",
        example: "map use Road",
        is_gms: true,
        run: |act, args| {
            let map = act.named_map(args.word("MAP"))?;
            if act.map()? != map {
                act.put_quietly(Record::LastUsed(Audience::Gm, None))?;
            }
            act.put_quietly(Record::Setting(Setting::GmMap, Some(map.0))).map(|()| Value::Null)
        },
    },
    Command {
        usage: "map set [--name NAME] [--scale NUMBER] [--units NAME] [--grid shown|hidden|off] \
                [--ambient COLOUR|day|dusk|dark|pack]",
        about: "Changes the map that you are on. --scale is the units in a square. Tokens snap to a hidden grid, but \
                not to one that is off. Ambient light darker than #202020 shows nothing.",
        example: "map set --scale 1.5 --units m --ambient dark",
        is_gms: true,
        run: set,
    },
    Command {
        usage: "map list",
        about: "Lists the maps, with their settings.",
        example: "map list",
        is_gms: true,
        run: list,
    },
    Command {
        usage: "map remove MAP",
        about: "Removes a map that has no tokens on it. Its pack's file stays.",
        example: "map remove Road",
        is_gms: true,
        run: remove,
    },
];

fn free_name(act: &Act, word: &Word, keeper: Option<MapId>) -> Result<String> {
    match act.game().map_named(&word.text) {
        Some(other) if Some(other) != keeper => {
            Err(word.wrong(format!("there is already a map {}", word.shown())))
        }
        _ => word.name(),
    }
}

fn name_from_title(act: &Act, title: &str) -> String {
    let title: String = title.replace(char::is_control, " ").chars().take(limits::NAME_LETTERS - 5).collect();
    let title = if title.trim().is_empty() { "Map" } else { title.trim() };
    let mut names = std::iter::once(title.to_owned()).chain((2..).map(|number| format!("{title} {number}")));
    names.find(|name| act.game().map_named(name).is_none()).unwrap_or_default()
}

fn take_pack(act: &mut Act, word: &Word) -> Result<(PackRef, Arc<Pack>)> {
    let table = &mut *act.table;
    let path = (table.importer)(Path::new(&word.text), &table.folder).map_err(|cause| word.wrong(cause))?;
    let pack = Arc::new(Pack::open(&path).map_err(|cause| word.wrong(cause))?);
    let saved = PackRef::new(&path, &table.folder, pack.fingerprint())?;
    table.packs.insert(saved.fingerprint, (Arc::clone(&pack), saved.absolute.clone().into()));
    Ok((saved, pack))
}

fn add(act: &mut Act, board: Board) -> Result<Value> {
    check_room("maps", act.game().maps.len() + 1, limits::MAPS)?;
    let (id, value) = (MapId(act.new_id()?), json!({ "map": board.name }));
    act.put(Record::Map(id, Some(board))).map(|()| value)
}

fn set(act: &mut Act, args: &Args) -> Result<Value> {
    let (map, mut board) = (act.map()?, act.board()?.clone());
    args.set("--name", &mut board.name, |word| free_name(act, word, Some(map)))?;
    args.set("--scale", &mut board.scale, |word| word.number(0.001..=1_000_000.0))?;
    args.set("--units", &mut board.units, Word::name)?;
    args.set("--grid", &mut board.grid, |word| {
        Ok(if word.is("shown") {
            Grid::Shown
        } else if word.is("hidden") {
            Grid::Hidden
        } else {
            Grid::Off
        })
    })?;
    args.set("--ambient", &mut board.ambient, |word| {
        match crate::AMBIENTS.iter().find(|(name, _)| word.is(name)) {
            Some(&(_, light)) => Ok(light),
            _ => word
                .colour()
                .map(Some)
                .map_err(|_| word.expected("day, dusk, dark, pack or a colour such as #605c80")),
        }
    })?;
    act.put(Record::Map(map, Some(board))).map(|()| Value::Null)
}

fn list(act: &mut Act, _: &Args) -> Result<Value> {
    let (here, missing) = (act.map()?, act.table.missing_packs());
    let entry = |(id, board): (&MapId, &Board)| {
        json!({
            "name": board.name,
            "current": *id == here,
            "pack": board.pack.as_ref().map(|pack| &pack.relative),
            "problem": missing.iter().find(|(map, _)| map == id).map(|(_, problem)| problem),
            "scale": board.scale,
            "units": board.units,
            "grid": board.grid,
            "ambient": board.ambient.map_or("pack".to_owned(), colour_text),
            "tokens": act.game().tokens_on(*id).count(),
        })
    };
    Ok(act.game().maps.iter().map(entry).collect())
}

fn remove(act: &mut Act, args: &Args) -> Result<Value> {
    let (map, game) = (act.named_map(args.word("MAP"))?, act.game());
    if let Some((_, token)) = game.tokens_on(map).next() {
        refuse!("{} is on that map; send or remove its tokens first", token.name);
    }
    if game.maps.len() == 1 {
        refuse!("a game needs one map; add another first");
    }
    let fixtures = game.fixtures.keys().filter(|key| key.0 == map).map(|&key| Record::Fixture(key, None));
    let overlays = game
        .overlays
        .iter()
        .filter(|(_, overlay)| overlay.map == map)
        .map(|(&id, _)| Record::Overlay(id, None));
    let gone: Vec<Record> = fixtures.chain(overlays).chain([Record::Map(map, None)]).collect();
    gone.into_iter().try_for_each(|record| act.put(record)).map(|()| Value::Null)
}

fn update(act: &mut Act, args: &Args) -> Result<Value> {
    let named = args.get("--map").map(|word| act.named_map(word)).transpose()?;
    let (saved, pack) = take_pack(act, args.word("FILE"))?;
    let is_alike =
        |board: &Board| board.pack.as_ref().is_some_and(|old| old.file_name() == saved.file_name());
    let (here, maps) = (act.map()?, &act.game().maps);
    let alike =
        maps.iter().find(|(_, board)| is_alike(board)).map(|(&id, _)| id).filter(|_| !is_alike(&maps[&here]));
    let map = named.or(alike).unwrap_or(here);
    let board = Board { pack: Some(saved), ..maps[&map].clone() };

    let (mut revised, mut misfits) = (Scenery::new(Some(pack), []), Vec::new());
    let (mut gone, mut kept) = (Vec::new(), Vec::new());
    for (&key, old) in act.game().fixtures.iter().filter(|((on, id), _)| *on == map && id.placement.is_some())
    {
        gone.push(Record::Fixture(key, None));
        match carry_over(&mut revised, old)? {
            Some((id, new)) => kept.push(Record::Fixture((map, id), Some(new))),
            None => {
                let what = if matches!(old, Fixture::Light(_)) { "light" } else { "door" };
                misfits.push(format!("the {what} at {} is gone", point_text(old.bounds().centre())));
            }
        }
    }
    let edge = revised.edge();
    let is_off = |area: Rect| edge.is_some_and(|edge| !edge.touches(area));
    for (_, token) in act.game().tokens_on(map) {
        let place = point_text(token.at);
        if is_off(Rect::about(token.at, 0.0)) {
            misfits.push(format!("the token {} at {place} is off the map", token.name));
        } else if revised.is_near_wall(token.at, farscroll_world::GRAZE)? {
            misfits.push(format!("the token {} at {place} is in a wall", token.name));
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

    let value = json!({ "map": board.name, "misfits": misfits });
    gone.into_iter()
        .chain([Record::Map(map, Some(board))])
        .chain(kept)
        .try_for_each(|record| act.put(record))?;
    // Misfits may mean the wrong pack, and undo could not take back what its walls let tokens see.
    act.explores = misfits.is_empty();
    // What others could redo names the old pack's doors and lights.
    act.table.store.write("DELETE FROM history WHERE undone", ())?;
    Ok(value)
}

/// The revised pack's door or light in the place of `old`, in the state that `old` was in.
fn carry_over(revised: &mut Scenery, old: &Fixture) -> Result<Option<(FixtureId, Fixture)>, Refusal> {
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
    let distance = |fixture: &Fixture| fixture.bounds().centre().distance(at);
    let close = candidates.into_iter().filter(|(_, new)| distance(new) <= SAME_PLACE);
    Ok(close.min_by(|a, b| distance(&a.1).total_cmp(&distance(&b.1))))
}
