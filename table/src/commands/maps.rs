//! The game's maps, and the packs behind them.

use serde_json::{Value, json};

use super::sources::{Source, import};
use super::{Command, extras, revisions};
use crate::act::{Act, check_room};
use crate::error::{Result, refuse};
use crate::game::{Record, Setting};
use crate::language::{Args, Word};
use crate::{Audience, Board, Diagonals, Grid, MapId, colour_text, limits};

pub(super) const COMMANDS: &[Command] = &[
    Command {
        usage: "pack add FILE [--name NAME]",
        about: "Adds a map to the game. FILE is a pack, or a raw map, whose pack is then saved beside the game. \
                The notes, props, drawings, sounds and tokens in the pack become the game's own. \
                Nobody is moved to it, and players see nothing of it until their tokens are there.",
        example: "pack add crypt.fspack",
        is_gms: true,
        run: |act, args| {
            let name = args.get("--name").map(|word| free_name(act, word, None)).transpose()?;
            let Source { saved, pack } = import(act, args.word("FILE"))?;
            let name = name.unwrap_or_else(|| name_from_title(act, &pack.manifest().title));
            let (value, map) =
                (json!({ "map": name }), add(act, Board::of_pack(name, saved, pack.manifest()))?);
            extras::spawn(act, map, &pack, pack.map().layer().placements()).map(|()| value)
        },
    },
    Command {
        usage: "pack update FILE [--map MAP]",
        about: "Takes a revised, recut or moved pack for a map. Tokens, fog, overlays, doors and lights are kept by \
                position, and the reply's `misfits` lists what no longer fits. Tiles and chunks laid by hand are found again by name. The map is the one with a pack of \
                that name, or else the one that you are on. If it was the wrong pack, undo it at once.",
        example: "pack update crypt.fspack",
        is_gms: true,
        run: revisions::update,
    },
    Command {
        usage: "map add NAME",
        about: "Adds an open grid with no end.",
        example: "map add Road",
        is_gms: true,
        run: |act, args| add_and_name(act, Board::open_grid(free_name(act, args.word("NAME"), None)?)),
    },
    Command {
        usage: "map use MAP",
        about: "Goes to a map. The positions in your commands are then on it.",
        example: "map use Road",
        is_gms: true,
        run: |act, args| go_to(act, act.named_map(args.word("MAP"))?).map(|()| Value::Null),
    },
    Command {
        usage: "map set [--name NAME] [--scale NUMBER] [--units NAME] [--grid shown|hidden|off] \
                [--diagonals 5-5-5|5-10-5|manhattan|true] [--ambient COLOUR|day|dusk|dark|pack]",
        about: "Changes the map that you are on. --scale is the units in a square. Tokens snap to a hidden grid, but \
                not to one that is off. --diagonals counts a diagonal step as one square, as one and two by turns, \
                as two, or as its true length. Ambient light darker than #202020 shows nothing.",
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

pub(super) fn free_name(act: &Act, word: &Word, keeper: Option<MapId>) -> Result<String> {
    match act.game().map_named(&word.text) {
        Some(other) if Some(other) != keeper => {
            Err(word.wrong(format!("there is already a map {}", word.shown())))
        }
        _ => word.name(),
    }
}

pub(super) fn name_from_title(act: &Act, title: &str) -> String {
    let title: String = title.replace(char::is_control, " ").chars().take(limits::NAME_LETTERS - 5).collect();
    let title = if title.trim().is_empty() { "Map" } else { title.trim() };
    let mut names = std::iter::once(title.to_owned()).chain((2..).map(|number| format!("{title} {number}")));
    names.find(|name| act.game().map_named(name).is_none()).unwrap_or_default()
}

pub(super) fn add(act: &mut Act, board: Board) -> Result<MapId> {
    check_room("maps", act.game().maps.len() + 1, limits::MAPS)?;
    let id = MapId(act.new_id()?);
    act.put(Record::Map(id, Some(board))).map(|()| id)
}

fn add_and_name(act: &mut Act, board: Board) -> Result<Value> {
    let value = json!({ "map": board.name });
    add(act, board).map(|_| value)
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
    args.set("--diagonals", &mut board.diagonals, |word| {
        Ok(Diagonals::NAMES.iter().find(|(name, _)| word.is(name)).map(|&(_, rule)| rule).unwrap_or_default())
    })?;
    args.set("--ambient", &mut board.ambient, ambient)?;
    act.put(Record::Map(map, Some(board))).map(|()| Value::Null)
}

pub(super) fn ambient(word: &Word) -> Result<Option<[u8; 3]>> {
    match crate::AMBIENTS.iter().find(|(name, _)| word.is(name)) {
        Some(&(_, light)) => Ok(light),
        _ => word
            .colour()
            .map(Some)
            .map_err(|_| word.expected("day, dusk, dark, pack or a colour such as #605c80")),
    }
}

pub(super) fn go_to(act: &mut Act, map: MapId) -> Result<()> {
    if act.map()? != map {
        act.put_quietly(Record::LastUsed(Audience::Gm, None))?;
    }
    act.put_quietly(Record::Setting(Setting::GmMap, Some(map.0)))
}

fn list(act: &mut Act, _: &Args) -> Result<Value> {
    let (here, missing) = (act.map()?, act.table.missing_packs());
    let entry = |(id, board): (&MapId, &Board)| {
        json!({
            "name": board.name,
            "current": *id == here,
            "labyrinth": board.maze.is_some(),
            "group": board.group.and_then(|group| act.game().objects.get(&group)).map(|group| &group.name),
            "pack": board.pack.as_ref().map(|pack| &pack.relative),
            "problem": missing.iter().find(|(map, _)| map == id).map(|(_, problem)| problem),
            "scale": board.scale,
            "units": board.units,
            "grid": board.grid,
            "diagonals": board.diagonals,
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
    let mut gone: Vec<Record> = fixtures.chain(overlays).collect();
    gone.extend(game.pieces_on(map).map(|(number, _)| Record::Piece((map, number), None)));
    let portals = game.portals.iter().filter(|(_, portal)| [portal.map, portal.to_map].contains(&map));
    gone.extend(portals.map(|(&id, _)| Record::Portal(id, None)));
    for (&labyrinth, trek) in &game.treks {
        let mut trek = trek.clone();
        trek.drop_encounter(map);
        gone.push(Record::Trek(labyrinth, (labyrinth != map).then_some(trek)));
    }
    gone.push(Record::Map(map, None));
    gone.into_iter().try_for_each(|record| act.put(record)).map(|()| Value::Null)
}
