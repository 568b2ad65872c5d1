//! Making a labyrinth, tuning it, and changing its tiles.

use farscroll_world::{Edit, Holds, Maze, MazeBlock, Rect, Shelf, Trouble};
use serde_json::{Value, json};

use super::sources::{self, Source};
use super::{Command, chunks, maps, survival};
use crate::act::Act;
use crate::error::{Result, refuse};
use crate::game::{Record, Setting};
use crate::history::Change;
use crate::language::{Args, Word};
use crate::upkeep::{Endless, replace_block, set_pinned};
use crate::{Audience, BUILT_IN, Board, Knowledge, MapId, Refusal};

macro_rules! with_rules {
    ($start:literal) => {
        concat!(
            $start,
            " [--tags QUERY] [--seed NUMBER] [--twisty PERCENT] [--connected PERCENT] [--shifting]"
        )
    };
}

pub(super) const COMMANDS: &[Command] = &[
    Command {
        usage: with_rules!("maze add NAME [PACK]..."),
        about: "Adds an endless labyrinth, of the built-in geomorphs unless packs are given. QUERY picks tiles by their \
                tags, with `and`, `or`, `not` and brackets. Both percentages start at 50. Each tile tagged `encounter` \
                or `goal` becomes a map of its own. The reply's `entrance` is where to put the party.",
        example: "maze add Underdark --tags \"cave or crypt\" --seed 7",
        is_gms: true,
        run: add,
    },
    Command {
        usage: with_rules!("maze set [--pack PACK]... [--fixed]"),
        about: "Changes how new ground is made. What has been seen stays as it is. --pack replaces the whole list of \
                packs. A shifting labyrinth forgets what no token sees or is near, from the next move on.",
        example: "maze set --tags \"cave and not water\" --twisty 80",
        is_gms: true,
        run: set,
    },
    Command {
        usage: "maze show",
        about: "Gives a labyrinth's settings and its entrance. `left_out` names the tiles that fit no others.",
        example: "maze show",
        is_gms: true,
        run: |act, _| show(act, which(act)?),
    },
    Command {
        usage: "maze reroll X,Y",
        about: "Puts another tile in the place of the one at X,Y, and pins it. Exits that no longer meet are closed \
                off. If that would cut the way through, unseen tiles nearby change to keep it open.",
        example: "maze reroll 25,25",
        is_gms: true,
        run: |act, args| {
            here(act)?;
            let roll = act.game().setting(Setting::LastId);
            let value = edit(act, args.word("X,Y"), &Edit::Reroll(roll))?;
            act.new_id().map(|_| value)
        },
    },
    Command {
        usage: "maze swap X,Y CHUNK [--pack PACK]",
        about: "As `maze reroll`, with a chunk of your choice, turned to fit best. It may be up to 3 cells each way.",
        example: "maze swap 25,25 Rotunda",
        is_gms: true,
        run: |act, args| {
            let ((map, _), (source, id, _)) = (here(act)?, sources::chunk(act, args, args.word("CHUNK"))?);
            let name = source.pack.geomorphs()?[id.0 as usize].name.clone();
            let slot = sources::shelve(act, map, &source.saved)?;
            edit(act, args.word("X,Y"), &Edit::Swap(slot, &name))
        },
    },
    Command {
        usage: "maze turn X,Y [--mirror]",
        about: "As `maze reroll`, with the same tile turned a quarter clockwise, or mirrored.",
        example: "maze turn 25,25",
        is_gms: true,
        run: |act, args| {
            edit(act, args.word("X,Y"), if args.has("--mirror") { &Edit::Mirror } else { &Edit::Turn })
        },
    },
    Command {
        usage: "maze pin X,Y",
        about: "Keeps the tile at X,Y as it is, through any shift or change of settings. Adding a wall, door, light, \
                note, prop, sound, drawing or portal pins its tile too, as does locking a door.",
        example: "maze pin 25,25",
        is_gms: true,
        run: |act, args| pin(act, args, true),
    },
    Command {
        usage: "maze unpin X,Y",
        about: "Lets a tile shift again.",
        example: "maze unpin 25,25",
        is_gms: true,
        run: |act, args| pin(act, args, false),
    },
];

/// The labyrinth that the GM is on.
fn here(act: &mut Act) -> Result<(MapId, Endless)> {
    let map = act.map()?;
    let Some(labyrinth) = act.table.labyrinth(map)? else {
        refuse!("{} is not a labyrinth; `map use` goes to one, and `maze add` makes one", act.board()?.name)
    };
    Ok((map, labyrinth))
}

pub(super) fn which(act: &Act) -> Result<MapId> {
    match act.game().labyrinth_for(act.map()?) {
        Some(map) => Ok(map),
        None if act.game().treks.is_empty() => refuse!("this game has no labyrinth; `maze add` makes one"),
        None => refuse!("this game has several labyrinths; go to one with `map use`"),
    }
}

fn read_rules(args: &Args, maze: &mut Maze) -> Result<()> {
    let percent = |word: &Word| {
        Word { text: word.text.trim_end_matches('%').to_owned(), ..word.clone() }
            .whole(0..=100)
            .map(|n| n as u8)
    };
    args.set("--tags", &mut maze.tags, |word| Ok(farscroll_world::tidy_name(&word.text)))?;
    args.set("--seed", &mut maze.seed, |word| {
        word.text.parse().map_err(|_| word.expected("a whole number that is not negative"))
    })?;
    args.set("--twisty", &mut maze.twisty, percent)?;
    args.set("--connected", &mut maze.connected, percent)?;
    maze.shifting = args.switch("--shifting", "--fixed")?.unwrap_or(maze.shifting);
    Ok(())
}

fn packs<'w>(act: &mut Act, words: impl Iterator<Item = &'w Word>) -> Result<Vec<Source>> {
    let mut found: Vec<Source> = Vec::new();
    for word in words {
        let source = sources::pack(act, word)?;
        found.extend(
            found.iter().all(|other| other.saved.fingerprint != source.saved.fingerprint).then_some(source),
        );
    }
    Ok(found)
}

/// Points at the query, if that may be the cause.
fn blame(args: &Args, trouble: impl Into<Refusal>) -> Refusal {
    Refusal { span: args.get("--tags").map(|word| word.span.clone()), ..trouble.into() }
}

fn add(act: &mut Act, args: &Args) -> Result<Value> {
    let name = maps::free_name(act, args.word("NAME"), None)?;
    let mut maze = Maze::new(getrandom::u32().map_err(Refusal::new)?.into(), Vec::new());
    read_rules(args, &mut maze)?;
    let built_in = Word { text: BUILT_IN.to_owned(), ..args.word("NAME").clone() };
    let sources = packs(act, args.all("PACK").chain((!args.has("PACK")).then_some(&built_in)))?;
    maze.packs = (0..sources.len() as u32).collect();
    let shelf: Shelf = sources.iter().map(|source| source.pack.clone()).collect();
    let maze = maze.fitted(&shelf).map_err(|trouble| blame(args, trouble))?;
    let map = maps::add(act, Board { maze: Some(maze.clone()), ..Board::on_art(name) })?;
    sources.iter().try_for_each(|source| sources::shelve(act, map, &source.saved).map(drop))?;
    act.put(Record::Trek(map, Some(Default::default())))?;
    survival::add_tagged(act, map, &maze, &sources)?;
    show(act, map)
}

fn set(act: &mut Act, args: &Args) -> Result<Value> {
    let map = which(act)?;
    let board = act.game().maps[&map].clone();
    let Some(mut maze) = board.maze.clone() else { return Ok(Value::Null) };
    read_rules(args, &mut maze)?;
    let (mut sources, mut slots) = (packs(act, args.all("--pack"))?, Vec::new());
    let known: Vec<u64> = act.game().packs_of(map).map(|saved| saved.fingerprint).collect();
    for source in &sources {
        slots.push(sources::shelve(act, map, &source.saved)?);
    }
    maze.packs = if slots.is_empty() { maze.packs } else { slots };
    let shelf = act.table.shelf(map)?;
    let maze = act.table.try_out(map, shelf, maze).map_err(|refusal| blame(args, refusal))?.maze().clone();
    act.put(Record::Map(map, Some(Board { maze: Some(maze.clone()), ..board })))?;
    sources.retain(|source| !known.contains(&source.saved.fingerprint));
    survival::add_tagged(act, map, &maze, &sources)?;
    show(act, map)
}

fn show(act: &mut Act, map: MapId) -> Result<Value> {
    let (entrance, Some(labyrinth)) = (act.table.entrance(map)?, act.table.labyrinth(map)?) else {
        return Ok(Value::Null);
    };
    let maze = labyrinth.maze();
    let in_use = (0..).zip(labyrinth.shelf().packs()).filter(|(slot, _)| maze.packs.contains(slot));
    Ok(json!({
        "map": act.game().maps[&map].name,
        "entrance": entrance,
        "seed": maze.seed,
        "tags": maze.tags,
        "twisty": maze.twisty,
        "connected": maze.connected,
        "shifting": maze.shifting,
        "cell": labyrinth.cell_side(),
        "packs": in_use.map(|(_, pack)| pack.manifest().title.clone()).collect::<Value>(),
        "left_out": labyrinth.left_out(),
    }))
}

fn pin(act: &mut Act, args: &Args, pinned: bool) -> Result<Value> {
    let ((map, _), at) = (here(act)?, args.word("X,Y").point()?);
    set_pinned(act, map, at, pinned).map(|()| Value::Null)
}

fn with_holds<T>(
    act: &mut Act,
    map: MapId,
    area: Rect,
    work: impl FnOnce(&Holds) -> Result<T, Trouble>,
) -> Result<T> {
    let (seen, occupants) = (act.table.explored(map, Audience::Party, area)?, act.table.occupants(map));
    Ok(work(&Holds { is_seen: &|tile: Rect| seen.touches(tile), occupants: &occupants })?)
}

fn edit(act: &mut Act, word: &Word, edit: &Edit) -> Result<Value> {
    let ((map, labyrinth), point) = (here(act)?, word.point()?);
    let at = labyrinth.block_at(point);
    let block = with_holds(act, map, labyrinth.area_of(at), |holds| labyrinth.edit(point, edit, holds))?;
    act.table.keep(map, labyrinth.tile_at(point)?.0.bounds)?;
    let changed = replace_block(act, map, at, block)?;
    let mut value = chunks::show(act, word)?;
    value["changed"] = json!(changed);
    Ok(value)
}

/// An undo may not pull the ground from under a token, nor change ground that was seen since.
pub(super) fn check_undo(act: &mut Act, change: &Change) -> Result<()> {
    match (&change.before, &change.after) {
        (
            Record::Map(map, Some(Board { maze: Some(now), .. })),
            Record::Map(_, Some(Board { maze: Some(then), .. })),
        ) if !now.has_cells_of(then) && act.table.store.has_blocks(*map)? => {
            refuse!(
                "ground has been seen since, and the earlier settings would not meet it; `undo --skip` passes over this"
            )
        }
        (Record::Block((map, at), Some(MazeBlock(now))), Record::Block(_, Some(MazeBlock(then)))) => {
            let is_changed = now.iter().any(|tile| then.iter().all(|other| !other.is_same(tile)));
            let Some(labyrinth) = act.table.labyrinth(*map)?.filter(|_| is_changed) else { return Ok(()) };
            let checked = with_holds(act, *map, labyrinth.area_of(*at), |holds| {
                labyrinth.check_return(*at, then, holds)
            });
            checked.map_err(|refusal| Refusal {
                message: format!("{refusal}; `undo --skip` passes over this"),
                ..refusal
            })
        }
        _ => Ok(()),
    }
}
