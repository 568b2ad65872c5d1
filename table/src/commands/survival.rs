//! Survival checks, and the encounters that they lead to.

use farscroll_world::{Chunk, ChunkId, Dice, ENCOUNTER, GOAL, Maze, Orientation, Piece, Placement, Segment};
use glam::DVec2;
use serde_json::{Value, json};

use super::mazes::which;
use super::sources::{self, Source};
use super::{Command, maps, portals};
use crate::act::Act;
use crate::error::{Result, refuse};
use crate::game::Record;
use crate::language::Args;
use crate::{Audience, Board, Destination, Encounter, MapId, Portal, Trek, snap, travel};

/// An encounter's exit that is wider than this, in squares, is open ground and not a way out.
const WIDEST_DOORWAY: f64 = 4.5;

pub(super) const COMMANDS: &[Command] = &[
    Command {
        usage: "survival pass [COUNT]",
        about: "Records a check that was passed in this round, or several. A negative number takes some back.",
        example: "survival pass 2",
        is_gms: true,
        run: |act, args| record(act, args, |trek| &mut trek.passes),
    },
    Command {
        usage: "survival fail [COUNT]",
        about: "Records a check that was failed.",
        example: "survival fail",
        is_gms: true,
        run: |act, args| record(act, args, |trek| &mut trek.fails),
    },
    Command {
        usage: "survival end",
        about: "Ends the round. With more failures than successes, an encounter or the entrance is drawn, and the \
                difficulty falls. Any other round is good, and enough of those lead to the goal. The party comes out \
                there when one of its tokens next walks into another tile.",
        example: "survival end",
        is_gms: true,
        run: end,
    },
    Command {
        usage: "survival set [--difficulty NUMBER] [--ease NUMBER] [--rounds NUMBER] [--good-rounds NUMBER]",
        about: "Sets the difficulty, what a bad round takes off it, the good rounds that lead to the goal, and those so \
                far. They start at 15, 2, 3 and 0.",
        example: "survival set --difficulty 20 --rounds 5",
        is_gms: true,
        run: |act, args| {
            let map = which(act)?;
            let mut trek = act.game().trek(map);
            args.set("--difficulty", &mut trek.difficulty, |word| word.whole(0..=1000))?;
            args.set("--ease", &mut trek.ease, |word| word.whole(0..=1000))?;
            args.set("--rounds", &mut trek.rounds, |word| word.whole(1..=1000))?;
            args.set("--good-rounds", &mut trek.good_rounds, |word| word.whole(0..=1000))?;
            put(act, map, trek)
        },
    },
    Command {
        usage: "survival show",
        about: "Gives the round so far, what is next, and the encounters.",
        example: "survival show",
        is_gms: true,
        run: |act, _| Ok(show(act, which(act)?)),
    },
    Command {
        usage: "encounter add NAME [--pack PACK] [--at X,Y] [--goal]",
        about: "Makes a map an encounter, or else a chunk of any size, which then gets a map of its own. The party \
                arrives at X,Y: by default, inside a chunk's narrowest exit, or at a map's middle. A portal there leads \
                back to near where each left the labyrinth.",
        example: "encounter add Library --goal",
        is_gms: true,
        run: add,
    },
    Command {
        usage: "encounter remove MAP",
        about: "Takes an encounter out of the draw. Its map stays.",
        example: "encounter remove \"Dragon hoard\"",
        is_gms: true,
        run: |act, args| {
            let map = which(act)?;
            let (mut trek, gone) = (act.game().trek(map), named(act, map, args.word("MAP"))?);
            trek.drop_encounter(gone);
            put(act, map, trek)
        },
    },
    Command {
        usage: "encounter next MAP|entrance|goal|random|none [--now]",
        about: "Names what the party comes out at next. --now takes all of it there at once.",
        example: "encounter next \"Dragon hoard\"",
        is_gms: true,
        run: next,
    },
];

fn show(act: &Act, map: MapId) -> Value {
    let (game, trek) = (act.game(), act.game().trek(map));
    let names = |is_goal: bool| -> Vec<&str> {
        let chosen = trek.encounters.iter().filter(|encounter| encounter.is_goal == is_goal);
        chosen.map(|encounter| game.name_of(Destination::Encounter(encounter.map))).collect()
    };
    json!({
        "difficulty": trek.difficulty,
        "ease": trek.ease,
        "passes": trek.passes,
        "fails": trek.fails,
        "good_rounds": trek.good_rounds,
        "rounds": trek.rounds,
        "next": trek.next.map(|next| game.name_of(next)),
        "encounters": names(false),
        "goals": names(true),
    })
}

fn put(act: &mut Act, map: MapId, trek: Trek) -> Result<Value> {
    act.put(Record::Trek(map, Some(trek))).map(|()| show(act, map))
}

fn record(act: &mut Act, args: &Args, tally: fn(&mut Trek) -> &mut i32) -> Result<Value> {
    let (map, count) = (which(act)?, args.get("COUNT").map_or(Ok(1), |word| word.whole(-1000..=1000))?);
    let mut trek = act.game().trek(map);
    *tally(&mut trek) = tally(&mut trek).saturating_add(count).max(0);
    put(act, map, trek)
}

/// One of the goals, or of the other encounters and the entrance. It is not the last one drawn, unless
/// there is no other.
fn draw(act: &Act, map: MapId, trek: &mut Trek, is_goal: bool) -> Option<Destination> {
    let encounters = trek.encounters.iter().filter(|encounter| encounter.is_goal == is_goal);
    let mut all: Vec<_> = encounters.map(|encounter| Destination::Encounter(encounter.map)).collect();
    all.extend((!is_goal).then_some(Destination::Entrance));
    if all.len() > 1 {
        all.retain(|&place| Some(place) != trek.drawn);
    }
    let seed = act.game().maps[&map].maze.as_ref()?.seed;
    trek.draws = trek.draws.wrapping_add(1);
    trek.drawn = all.get(Dice::new(seed, &[trek.draws.into(), 0, 0, 4]).below(all.len())).copied();
    trek.drawn
}

fn end(act: &mut Act, _: &Args) -> Result<Value> {
    let map = which(act)?;
    let mut trek = act.game().trek(map);
    let outcome = match (std::mem::take(&mut trek.passes), std::mem::take(&mut trek.fails)) {
        (0, 0) => refuse!("no check has been recorded in this round; see `help survival pass`"),
        (passes, fails) if fails > passes => {
            (trek.next, trek.difficulty) =
                (draw(act, map, &mut trek, false), (trek.difficulty - trek.ease).max(0));
            "bad"
        }
        _ if trek.good_rounds + 1 < trek.rounds => {
            trek.good_rounds += 1;
            "good"
        }
        _ => {
            // The count starts again only when they get there.
            (trek.next, trek.good_rounds) = (draw(act, map, &mut trek, true), trek.rounds);
            "goal"
        }
    };
    let mut value = put(act, map, trek)?;
    value["round"] = outcome.into();
    Ok(value)
}

fn named(act: &Act, map: MapId, word: &crate::language::Word) -> Result<MapId> {
    let (game, trek) = (act.game(), act.game().trek(map));
    let maps = || trek.encounters.iter().map(|encounter| encounter.map);
    let found = game.map_named(&word.text).filter(|&named| maps().any(|map| map == named));
    found
        .ok_or_else(|| word.unknown("encounter", maps().map(|map| game.name_of(Destination::Encounter(map)))))
}

fn next(act: &mut Act, args: &Args) -> Result<Value> {
    let (map, word) = (which(act)?, args.word("MAP|entrance|goal|random|none"));
    let mut trek = act.game().trek(map);
    trek.next = match &*word.text {
        _ if word.is_quoted && named(act, map, word).is_ok() => {
            Some(Destination::Encounter(named(act, map, word)?))
        }
        "none" => None,
        "entrance" => Some(Destination::Entrance),
        "random" => draw(act, map, &mut trek, false),
        "goal" => Some(
            draw(act, map, &mut trek, true)
                .ok_or_else(|| word.wrong("there is no goal; `encounter add --goal` sets one"))?,
        ),
        _ => Some(Destination::Encounter(named(act, map, word)?)),
    };
    let party = act.game().tokens_on(map).filter(|(_, token)| token.is_open_to(Audience::Party));
    let (party, is_now) =
        (party.map(|(id, _)| id).collect::<Vec<_>>(), args.has("--now") && trek.next.is_some());
    if is_now && party.is_empty() {
        refuse!("no token with an owner is in the labyrinth");
    }
    let value = put(act, map, trek)?;
    if is_now {
        let changes = travel::lead_out(act, map, &party)?;
        act.step.changes.extend(changes);
    }
    Ok(value)
}

fn enlist(act: &mut Act, labyrinth: MapId, encounter: Encounter, ways_out: &[DVec2]) -> Result<()> {
    for &at in ways_out {
        if act
            .game()
            .portals
            .values()
            .all(|portal| portal.map != encounter.map || portal.at.distance(at) >= 1.0)
        {
            portals::add(act, Portal { map: encounter.map, at, to_map: labyrinth, to: None, hidden: false })?;
        }
    }
    let mut trek = act.game().trek(labyrinth);
    trek.encounters.retain(|other| other.map != encounter.map);
    trek.encounters.push(encounter);
    act.put(Record::Trek(labyrinth, Some(trek)))
}

/// Gives a chunk a map of its own, on which it keeps its state.
fn add_chunk(
    act: &mut Act,
    labyrinth: MapId,
    (source, id, chunk): (&Source, ChunkId, &Chunk),
    at: Option<DVec2>,
    is_goal: bool,
) -> Result<()> {
    let like = act.game().maps[&labyrinth].clone();
    let name = maps::name_from_title(act, &chunk.name);
    let map =
        maps::add(act, Board { ends: true, scale: like.scale, units: like.units, ..Board::on_art(name) })?;
    let (pack, number) = (sources::shelve(act, map, &source.saved)?, act.new_id()?);
    let placement = Placement { chunk: id, at: DVec2::ZERO, orientation: Orientation::Upright };
    act.put(Record::Piece((map, number), Some(Piece { pack, name: chunk.name.clone(), placement })))?;
    let mut exits: Vec<Segment> =
        chunk.exits.iter().map(|exit| exit.segment()).filter(|exit| exit.length() > 0.0).collect();
    exits.sort_by(|a, b| a.length().total_cmp(&b.length()));
    let widest = exits.first().map_or(0.0, |exit| exit.length()).max(WIDEST_DOORWAY);
    let inside = |exit: &Segment| {
        let side = (exit.to - exit.from).normalize().perp();
        let inward = if chunk.outline.contains(exit.middle() + side * 0.01) { side } else { -side };
        [0.5, 1.5].map(|depth| snap(exit.middle() + inward * depth, 1.0))
    };
    let mouths: Vec<[DVec2; 2]> = exits.iter().filter(|exit| exit.length() <= widest).map(inside).collect();
    let at = match (at, mouths.first()) {
        (Some(at), _) => at,
        (_, Some(&[from, to])) => {
            if act.table.scenery(map)?.stops(Segment { from, to })? {
                from
            } else {
                to
            }
        }
        _ => snap(chunk.outline.bounds().centre(), 1.0),
    };
    let ways_out: Vec<DVec2> =
        mouths.iter().map(|mouth| mouth[0]).chain(mouths.is_empty().then_some(at)).collect();
    enlist(act, labyrinth, Encounter { map, at, is_goal }, &ways_out)
}

/// Adds the encounters and the goals that some packs have: of each, those that pass the query, or if none
/// does, them all.
pub(super) fn add_tagged(act: &mut Act, labyrinth: MapId, maze: &Maze, sources: &[Source]) -> Result<()> {
    for is_goal in [false, true] {
        let mut found = Vec::new();
        for source in sources {
            let tiles = source.pack.geomorphs()?;
            let tagged = tiles
                .iter()
                .filter(|tile| tile.has_tag(GOAL) == is_goal && (is_goal || tile.has_tag(ENCOUNTER)));
            found.extend(tagged.map(|tile| (source, tile.chunk, maze.passes(tile))));
        }
        let any_passes = found.iter().any(|&(.., passes)| passes);
        for (source, id, _) in found.into_iter().filter(|&(.., passes)| passes == any_passes) {
            add_chunk(act, labyrinth, (source, id, &source.pack.chunk(id)?), None, is_goal)?;
        }
    }
    Ok(())
}

fn add(act: &mut Act, args: &Args) -> Result<Value> {
    let (labyrinth, word, is_goal) = (which(act)?, args.word("NAME"), args.has("--goal"));
    let at = args.get("--at").map(|word| word.point().map(|at| snap(at, 1.0))).transpose()?;
    match act.game().map_named(&word.text).filter(|_| !args.has("--pack")) {
        Some(map) if act.game().maps[&map].maze.is_some() => {
            return Err(word.wrong("a labyrinth cannot be an encounter; a portal can lead to it"));
        }
        Some(map) => {
            let known = act
                .game()
                .trek(labyrinth)
                .encounters
                .iter()
                .find(|known| known.map == map)
                .map(|known| known.at);
            let middle = snap(act.table.scenery(map)?.land().bounds().unwrap_or_default().centre(), 1.0);
            let at = at.or(known).unwrap_or(middle);
            enlist(
                act,
                labyrinth,
                Encounter { map, at, is_goal },
                &Vec::from_iter((known != Some(at)).then_some(at)),
            )?;
        }
        None => {
            let (source, id, chunk) = sources::chunk(act, args, word)?;
            add_chunk(act, labyrinth, (&source, id, &chunk), at, is_goal)?;
        }
    }
    Ok(show(act, labyrinth))
}
