//! Help, undo, and copies of the game.

use std::path::Path;

use farscroll_world::Rect;
use serde_json::{Value, json};

use super::{Command, chunks, doors, mazes, moves, perform};
use crate::act::Act;
use crate::error::{Result, refuse};
use crate::game::Record;
use crate::history::{Change, Stack, Step};
use crate::language::{self, Args, Word};
use crate::table::folder_for_new;
use crate::turns::Deed;
use crate::{BUILT_IN, Board, Game, ObjectId, PackRef, Person, Refusal};

pub(super) const COMMANDS: &[Command] = &[
    Command {
        usage: "help [COMMAND]...",
        about: "Lists the commands, or explains one.",
        example: "help token move",
        is_gms: false,
        run: |act, args| Ok(language::help(act.who, &words(args))?.into()),
    },
    Command {
        usage: "undo [--skip]",
        about: "Takes back your own last command. It is refused if someone else has since changed the same thing; \
                --skip then forgets that step, so that you can undo those before it. It never takes back an invite \
                or what was explored.",
        example: "undo",
        is_gms: false,
        run: |act, args| step_back(act, false, args.has("--skip")),
    },
    Command {
        usage: "redo",
        about: "Does again what you last undid.",
        example: "redo",
        is_gms: false,
        run: |act, _| step_back(act, true, false),
    },
    Command {
        usage: "as PLAYER COMMAND...",
        about: "Runs a command as a player, and gives that player's reply.",
        example: "as Alice token list",
        is_gms: true,
        run: |act, args| {
            act.who = Person::Player(act.player(args.word("PLAYER"))?);
            perform(act, &words(args))
        },
    },
    Command {
        usage: "save copy FILE",
        about: "Writes a snapshot of the game to a new file. The game itself is always saved.",
        example: "save copy before-the-dragon.fsgame",
        is_gms: true,
        run: save_copy,
    },
];

fn words(args: &Args) -> Vec<Word> {
    args.all("COMMAND").cloned().collect()
}

/// Reverses the top step of one stack, and puts it on the other.
fn step_back(act: &mut Act, undone: bool, skips: bool) -> Result<Value> {
    let (stack, verb) = (Stack { who: act.who, undone }, if undone { "redo" } else { "undo" });
    if act.call.is_within_script() {
        refuse!("a script that is called is one step, so it cannot {verb}");
    }
    let Some(step) = stack.top(&act.table.store)? else { refuse!("there is nothing to {verb}") };
    if skips {
        return stack.pop(&act.table.store).map(|()| step.command.into());
    }
    let Step { command, mut changes, fog, walks, relaid } = step.reversed();
    let deeds = changes.iter().filter_map(Deed::of).chain(walks.first().map(|_| Deed::Move));
    deeds.into_iter().try_for_each(|deed| act.check_lock(deed))?;
    // What only followed from the command is left as it is, if it has changed again since.
    let gist = changes.iter().map(remoteness).min();
    changes.retain(|change| {
        Some(remoteness(change)) == gist || act.game().current(&change.before) == change.before
    });
    let restored = changes.iter().filter(|change| matches!(change.after, Record::Object(_, Some(_))));
    let restored: Vec<ObjectId> = restored.filter_map(|change| change.after.object()).collect();
    // A step may change one record twice, and then only the first change says what it should be now.
    let mut keys = rustc_hash::FxHashSet::default();
    let mut is_stale = |change: &Change| {
        keys.insert(change.before.key().ok().map(|(key, _)| key))
            && !act.table.current(&change.before).is_ok_and(|now| now == change.before)
    };
    if let Some(change) =
        changes.iter().find(|change| is_stale(change) || clashes(act.game(), change, &changes, &restored))
    {
        let skip = if undone { "" } else { "; `undo --skip` passes over it" };
        refuse!("cannot {verb} `{command}`: {} has been changed since{skip}", subject(change));
    }
    let walks = moves::check_walks(act, walks)?;
    changes.iter().try_for_each(|change| doors::check_undo(act, change))?;
    // Tiles that a revised pack had lost come back with the old pack, and cannot be judged without it.
    if !changes.iter().any(|change| matches!(change.after, Record::Shelf(..))) {
        changes.iter().try_for_each(|change| mazes::check_undo(act, change))?;
    }
    changes.into_iter().try_for_each(|change| act.put(change.after))?;
    // What was seen there since is of other ground.
    for &(map, [min, max]) in &relaid {
        let area = Rect { min, max };
        act.table.wipe_fog(map, area)?;
        chunks::check_footing(act, map, &[area])?;
    }
    (act.step.relaid, act.puts_back) = (relaid, true);
    for edit in &fog {
        act.table.note_change();
        act.table.fog.apply(&act.table.store, edit)?;
    }
    (act.step.command, act.step.fog, act.step.walks, act.can_be_undone) =
        (command.clone(), fog, walks, false);
    stack.pop(&act.table.store)?;
    Stack { undone: !undone, ..stack }.push(&act.table.store, &act.step)?;
    Ok(command.into())
}

/// Of a step's changes, those with the least are what its command was for.
fn remoteness(change: &Change) -> u8 {
    match change.after {
        Record::Trail(..) | Record::Spent(..) | Record::Met(..) => 2,
        Record::Order(..) => 1,
        _ => 0,
    }
}

/// Whether a change would take a name that is now another's, or leave something on no map.
/// `restored` are the objects that `all` puts.
fn clashes(game: &Game, change: &Change, all: &[Change], restored: &[ObjectId]) -> bool {
    let is_gone = |map| {
        !game.maps.contains_key(map)
            && !all.iter().any(|c| matches!(&c.after, Record::Map(id, Some(_)) if id == map))
    };
    let is_lost = |group| !game.objects.contains_key(&group) && !restored.contains(&group);
    match &change.after {
        Record::Token(id, Some(token)) => {
            is_gone(&token.map) || game.token_named(&token.name).is_some_and(|other| other != *id)
        }
        Record::Order(_, Some(order)) => order.entries.iter().any(|entry| {
            !game.tokens.contains_key(&entry.token)
                && !all.iter().any(|c| matches!(c.after, Record::Token(id, Some(_)) if id == entry.token))
        }),
        Record::Portal(_, Some(portal)) => is_gone(&portal.map) || is_gone(&portal.to_map),
        Record::Overlay(_, Some(crate::Overlay { map, .. }))
        | Record::Fixture((map, _), Some(_))
        | Record::Piece((map, _), Some(_))
        | Record::Trek(map, Some(_)) => is_gone(map),
        Record::Map(id, Some(board)) => {
            game.map_named(&board.name).is_some_and(|other| other != *id) || board.group.is_some_and(is_lost)
        }
        Record::Object(id, Some(object)) => game.object_named(&object.name).is_some_and(|other| other != *id),
        Record::Object(id, None) => game
            .maps_of(*id)
            .any(|map| !all.iter().any(|c| matches!(c.after, Record::Map(own, _) if own == map))),
        Record::Cells((id, ..), Some(_)) | Record::Placeable((id, ..), Some(_)) => is_lost(*id),
        Record::Map(id, None) => {
            let leaves = |number| all.iter().any(|change| change.after == Record::Overlay(number, None));
            game.maps.keys().all(|&map| all.iter().any(|change| change.after == Record::Map(map, None)))
                || game.tokens_on(*id).next().is_some()
                || game.overlays.iter().any(|(&number, overlay)| overlay.map == *id && !leaves(number))
        }
        _ => false,
    }
}

fn subject(change: &Change) -> String {
    match (&change.before, &change.after) {
        (Record::Token(_, Some(token)), _) | (_, Record::Token(_, Some(token))) => token.name.clone(),
        (Record::Map(..), _) => "the map".to_owned(),
        (Record::Order(..), _) => "the turn order".to_owned(),
        (Record::Trail(..), _) => "the path".to_owned(),
        _ => "the same thing".to_owned(),
    }
}

fn save_copy(act: &mut Act, args: &Args) -> Result<Value> {
    let path = Path::new(&args.word("FILE").text);
    let (folder, table) = (folder_for_new(path)?, &mut *act.table);
    table.all_packs();
    let relocated = |saved: &PackRef| match table.packs.get(&saved.fingerprint) {
        Some((pack, path)) if path.as_os_str().is_empty() => {
            let path = (table.importer.import)(Path::new(BUILT_IN), &folder).map_err(Refusal::new)?;
            PackRef::new(&path, &folder, pack.fingerprint())
        }
        Some((_, path)) => PackRef::new(path, &folder, saved.fingerprint),
        None => Ok(saved.clone()),
    };
    let mut moved = Vec::new();
    for (&id, board) in &table.game.maps {
        let pack = board.pack.as_ref().map(relocated).transpose()?;
        let shelf =
            table.game.shelves.get(&id).map(|packs| packs.iter().map(relocated).collect()).transpose()?;
        moved.extend([Record::Map(id, Some(Board { pack, ..board.clone() })), Record::Shelf(id, shelf)]);
    }
    for (&id, saved) in &table.game.sources {
        moved.push(Record::Source(id, Some(relocated(saved)?)));
    }
    table.fog.save(&table.store)?;
    table.store.copy_to(path, &folder, &moved)?;
    Ok(json!({ "file": path }))
}
