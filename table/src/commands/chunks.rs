//! Stitching chunks together by hand.

use farscroll_world::{Chunk, Fit, Orientation, Piece, Placed, Placement, Rect, Segment, Site, tidy};
use glam::DVec2;
use serde_json::{Value, json};

use super::{Command, extras, sources};
use crate::act::{Act, check_room};
use crate::error::{Result, refuse};
use crate::game::Record;
use crate::language::{Args, Word};
use crate::upkeep::note_relaid;
use crate::{MapId, limits, point_text};

pub(super) const COMMANDS: &[Command] = &[
    Command {
        usage: "chunk place CHUNK X,Y [--pack PACK] [--turn 0|90|180|270] [--mirror] [--free]",
        about: "Lays a chunk with its middle near X,Y. It snaps exit to exit with a neighbour, and turns to fit unless \
                --turn or --mirror says how it lies. With --free, or with no exit near, it snaps only to the grid. CHUNK \
                is a name, or @ and a number. PACK is a file, a map's name, a pack's title or `built-in`; without it \
                the game's packs are searched.",
        example: "chunk place Library -5,5 --pack built-in",
        is_gms: true,
        run: place,
    },
    Command {
        usage: "chunk move FROM TO [--free]",
        about: "Takes up the chunk that you laid at FROM, and lays it with its middle near TO. Tokens and overlays stay \
                where they are.",
        example: "chunk move -5,5 -5,15",
        is_gms: true,
        run: |act, args| {
            relay(act, args.word("FROM"), Some(args.word("TO").point()?), |way| way, !args.has("--free"))
        },
    },
    Command {
        usage: "chunk turn X,Y [--mirror]",
        about: "Turns a chunk that you laid a quarter clockwise, or mirrors it, and snaps it again.",
        example: "chunk turn -5,5",
        is_gms: true,
        run: |act, args| {
            let turn = if args.has("--mirror") { Orientation::mirrored } else { Orientation::turned };
            relay(act, args.word("X,Y"), None, turn, true)
        },
    },
    Command {
        usage: "chunk remove X,Y",
        about: "Takes away a chunk that you laid.",
        example: "chunk remove -5,5",
        is_gms: true,
        run: |act, args| {
            let (map, (number, placed, _)) = (act.map()?, piece_at(act, args.word("X,Y"))?);
            lay(act, map, number, None, &[placed.bounds])?;
            // The game need no longer find a pack that nothing is left of.
            let (game, first) = (act.game(), u32::from(act.board()?.pack.is_some()));
            let needed = game.pieces_on(map).map(|(_, piece)| (piece.pack + 1).saturating_sub(first)).max();
            let packs = game
                .shelves
                .get(&map)
                .map(|packs| packs.iter().take(needed.unwrap_or(0) as usize).cloned().collect());
            act.put(Record::Shelf(map, packs)).map(|()| Value::Null)
        },
    },
    Command {
        usage: "chunk show X,Y",
        about: "Describes the chunk at a point, on any kind of map. In a labyrinth it also says whether the tile is \
                pinned, and which of its exits are closed off.",
        example: "chunk show 3,4",
        is_gms: true,
        run: |act, args| show(act, args.word("X,Y")),
    },
];

fn under(act: &mut Act, word: &Word) -> Result<(Placed, std::sync::Arc<Chunk>)> {
    let at = word.point()?;
    act.scenery()?.chunk_at(at)?.ok_or_else(|| word.wrong(format!("there is no chunk at {}", point_text(at))))
}

fn piece_at(act: &mut Act, word: &Word) -> Result<(u32, Placed, std::sync::Arc<Chunk>)> {
    match under(act, word)? {
        (placed @ Placed { site: Site::Piece { piece }, .. }, chunk) => Ok((piece, placed, chunk)),
        (Placed { site: Site::Cell(..), .. }, _) => {
            Err(word.wrong("that is a labyrinth's tile; see `help maze`"))
        }
        (_, chunk) => {
            Err(word.wrong(format!("{} is part of the map's own pack, and was not laid by hand", chunk.name)))
        }
    }
}

pub(super) fn show(act: &mut Act, word: &Word) -> Result<Value> {
    let (placed, chunk) = under(act, word)?;
    let (Rect { min, max }, transform) = (placed.bounds, placed.placement.world_from_chunk());
    let exits: Vec<_> = chunk
        .exits
        .iter()
        .map(|exit| [exit.from, exit.to].map(|end| tidy(transform.transform_point2(end))))
        .collect();
    let mut value = json!({
        "name": chunk.name,
        "tags": chunk.tags,
        "bounds": ([tidy(min).to_array(), tidy(max - min).to_array()].concat()),
        "orientation": placed.placement.orientation,
        "exits": exits,
    });
    if let Some(labyrinth) = act.table.labyrinth(act.map()?)? {
        let pins = labyrinth.pins(labyrinth.block_at(placed.bounds.centre()))?;
        value["pinned"] = pins.contains(&placed.bounds).into();
        value["closed"] =
            labyrinth.blockages(&placed)?.into_iter().map(|Segment { from, to }| json!([from, to])).collect();
    }
    Ok(value)
}

/// Puts a piece down or takes it up. Nobody remembers the ground there, and its doors start afresh.
fn lay(act: &mut Act, map: MapId, number: u32, piece: Option<Piece>, areas: &[Rect]) -> Result<()> {
    let mut records = act.table.clearing(map, &[Site::Piece { piece: number }])?;
    records.push(Record::Piece((map, number), piece));
    records.into_iter().try_for_each(|record| act.put(record))?;
    areas.iter().try_for_each(|&area| note_relaid(act, map, area))?;
    check_footing(act, map, areas)
}

/// Refuses to leave a token or a portal in the rock of a chunk.
pub(super) fn check_footing(act: &mut Act, map: MapId, areas: &[Rect]) -> Result<()> {
    for (name, at) in act.table.occupants(map) {
        if areas.iter().any(|area| area.contains(at)) && act.table.scenery(map)?.is_in_rock(at)? {
            refuse!("{name} would be left in rock; move that first");
        }
    }
    Ok(())
}

fn bounds(chunk: &Chunk, placement: &Placement) -> Rect {
    chunk.outline.placed(placement).bounds()
}

fn reply(chunk: &Chunk, placement: &Placement, fit: &Fit) -> Value {
    let middle = tidy(bounds(chunk, placement).centre());
    json!({ "chunk": chunk.name, "at": middle, "orientation": fit.orientation, "joins": fit.joins.len() })
}

/// What --turn and --mirror say, if either is given.
pub(super) fn orientation(args: &Args) -> Result<Option<Orientation>> {
    let (degrees, is_mirrored) =
        (args.get("--turn").map(|word| word.whole(0..=270)).transpose()?, args.has("--mirror"));
    let way = Orientation::ALL[degrees.unwrap_or(0) as usize / 90 + 4 * usize::from(is_mirrored)];
    Ok((degrees.is_some() || is_mirrored).then_some(way))
}

fn place(act: &mut Act, args: &Args) -> Result<Value> {
    let (map, centre) = (act.map()?, args.word("X,Y").point()?);
    if act.board()?.maze.is_some() {
        refuse!("a labyrinth has no free ground; `maze swap` puts a chunk in the place of a tile");
    }
    if act.board()?.group.is_some() {
        refuse!("this map is a group; `layer place` lays a chunk on one of its layers");
    }
    check_room("chunks laid by hand", act.game().pieces.len() + 1, limits::PIECES)?;
    let (source, id, chunk) = sources::chunk(act, args, args.word("CHUNK"))?;
    let orientations = orientation(args)?.map_or_else(|| chunk.orientations(), |way| vec![way]);
    let Some(fit) = act.scenery()?.fit(&chunk, centre, &orientations, !args.has("--free"), None)? else {
        return Err(args.word("X,Y").wrong(format!("{} would lie on other ground there", chunk.name)));
    };
    let (pack, number) = (sources::shelve(act, map, &source.saved)?, act.new_id()?);
    let placement = Placement { chunk: id, at: fit.at, orientation: fit.orientation };
    lay(
        act,
        map,
        number,
        Some(Piece { pack, name: chunk.name.clone(), placement }),
        &[bounds(&chunk, &placement)],
    )?;
    extras::spawn(act, map, &source.pack, &[placement])?;
    Ok(reply(&chunk, &placement, &fit))
}

/// Lays a piece again, elsewhere or another way round.
fn relay(
    act: &mut Act,
    word: &Word,
    to: Option<DVec2>,
    turn: fn(Orientation) -> Orientation,
    snaps: bool,
) -> Result<Value> {
    let (map, (number, placed, chunk)) = (act.map()?, piece_at(act, word)?);
    let (old, way) = (act.game().pieces[&(map, number)].clone(), turn(placed.placement.orientation));
    let Some(fit) =
        act.scenery()?.fit(&chunk, to.unwrap_or(placed.bounds.centre()), &[way], snaps, Some(placed.site))?
    else {
        refuse!("{} would then lie on other ground", chunk.name)
    };
    let placement = Placement { at: fit.at, orientation: way, ..old.placement };
    if placement != old.placement {
        lay(
            act,
            map,
            number,
            Some(Piece { placement, ..old }),
            &[placed.bounds, bounds(&chunk, &placement)],
        )?;
    }
    Ok(reply(&chunk, &placement, &fit))
}
