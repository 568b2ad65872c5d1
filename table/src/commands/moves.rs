//! Moving tokens, and measuring.

use std::collections::VecDeque;

use farscroll_world::{GRAZE, Passing, Segment, limits::COORDINATE, tidy};
use glam::{DVec2, dvec2};
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::Command;
use crate::act::Act;
use crate::error::{Result, refuse};
use crate::game::Record;
use crate::language::{Args, Word};
use crate::turns::Deed;
use crate::{Event, Grid, MapId, Token, TokenId, Walk, limits, route, snap};

pub(super) const COMMANDS: &[Command] = &[
    Command {
        usage: "token move TOKEN X,Y... [--free] [--with TOKEN]...",
        about: "Moves a token through each X,Y in turn. It walks from centre to centre in the fewest steps along the \
                straight line, or with --free goes straight to the very point. --with takes others along, in \
                formation. A wall, a closed door or the map's edge refuses a player's whole move; the GM may pass.",
        example: "token move \"Old Tom\" 6.5,4.5 6.5,8.5",
        is_gms: false,
        run: walk,
    },
    Command {
        usage: "token send MAP X,Y TOKEN...",
        about: "Puts tokens on a map, on the free squares nearest X,Y.",
        example: "token send Road 0,0 \"Old Tom\"",
        is_gms: true,
        run: send,
    },
    Command {
        usage: "measure FROM X,Y... [--free]",
        about: "Gives the length of a route, counted as `token move` would walk it.",
        example: "measure 0.5,0.5 4.5,2.5",
        is_gms: false,
        run: |act, args| {
            let board = act.board()?;
            let snap_size = (board.grid != Grid::Off && !args.has("--free")).then_some(1.0);
            let squares = board.squares(route(args.word("FROM").point()?, &points(args)?, snap_size).1);
            Ok(json!({ "squares": squares, "distance": board.in_units(squares), "units": board.units }))
        },
    },
    Command {
        usage: "ping X,Y",
        about: "Flashes a spot for everyone on the map.",
        example: "ping 10,4",
        is_gms: false,
        run: |act, args| {
            let (at, map, colour) = (args.word("X,Y").point()?, act.map()?, act.game().colour_of(act.who));
            act.check_lock(Deed::Chat)?;
            act.events.push(Event::Ping { at, map, colour });
            Ok(Value::Null)
        },
    },
    Command {
        usage: "pull X,Y",
        about: "Brings the view of everyone on the map to a spot, and flashes it. It reveals nothing there.",
        example: "pull 10,4",
        is_gms: true,
        run: |act, args| {
            let (at, map, colour) = (args.word("X,Y").point()?, act.map()?, act.game().colour_of(act.who));
            act.events.extend([Event::Pull { at, map }, Event::Ping { at, map, colour }]);
            Ok(Value::Null)
        },
    },
];

fn points(args: &Args) -> Result<Vec<DVec2>> {
    args.all("X,Y").map(Word::point).collect()
}

fn walk(act: &mut Act, args: &Args) -> Result<Value> {
    let (tokens, waypoints) = (act.own_tokens(args.all("TOKEN").chain(args.all("--with")))?, points(args)?);
    let (lead_id, lead) = tokens[0].clone();
    let board = act.game().maps[&lead.map].clone();
    let snap_size = (board.grid != Grid::Off && !args.has("--free")).then_some(lead.size);
    act.check_lock(Deed::Move)?;
    let (path, length) = route(lead.at, &waypoints, snap_size);
    let mut walks = Vec::new();
    for (id, token) in &tokens {
        let path: Vec<DVec2> = path.iter().map(|&point| tidy(point + (token.at - lead.at))).collect();
        if token.map != lead.map {
            refuse!("{} is not on the same map as {}", token.name, lead.name);
        }
        if path.iter().any(|point| point.abs().max_element() > COORDINATE) {
            refuse!("{} would not be within {COORDINATE:e} squares of the origin", token.name);
        }
        walks.push(Walk::new(*id, path));
    }
    walks.retain(|walk| walk.path.len() > 1);
    act.step.walks = check_walks(act, walks)?;
    for ((id, token), walk) in tokens.into_iter().zip(act.step.walks.clone()) {
        let Segment { from, to } = walk.steps().last().unwrap_or(Segment { from: token.at, to: token.at });
        act.put(Record::Token(id, Some(Token { at: to, facing: crate::walk::facing(from, to), ..token })))?;
    }
    act.touch(lead_id)?;
    act.note_move(lead_id)?;
    Ok(json!({ "at": path.last(), "distance": board.in_units(board.squares(length)), "units": board.units }))
}

/// Refuses a player's walks if any is blocked. Each learns how far it is clear, where that matters.
pub(super) fn check_walks(act: &mut Act, mut walks: Vec<Walk>) -> Result<Vec<Walk>> {
    for walk in &mut walks {
        let (is_gm, token) = (act.is_gm(), act.game().tokens[&walk.token].clone());
        let map = *walk.map.get_or_insert(token.map);
        if is_gm && token.hidden {
            continue;
        }
        if !is_gm && walk.is_too_long() {
            refuse!("a move may be at most {} squares", limits::LENGTH);
        }
        // The message is the same for every obstacle, so that it gives away none.
        if !walk.check(act.table.scenery(map)?)? && !is_gm {
            refuse!("{} cannot go there: the way is blocked", token.name);
        }
    }
    Ok(walks)
}

fn send(act: &mut Act, args: &Args) -> Result<Value> {
    let (map, near) = (act.named_map(args.word("MAP"))?, args.word("X,Y").point()?);
    let tokens = act.own_tokens(args.all("TOKEN"))?;
    act.table.scenery(map)?;
    let mut waiting: Vec<TokenId> = tokens.iter().map(|&(id, _)| id).collect();
    for (id, token) in tokens {
        let at = free_places(act, map, near, token.size, 1, &waiting, Arrival::Anywhere)?[0];
        waiting.remove(0);
        act.put(Record::Token(id, Some(Token { map, at, ..token })))?;
        act.note_move(id)?;
    }
    Ok(Value::Null)
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Arrival {
    Anywhere,
    OffPortals,
}

/// The nearest places that can be walked to from `near`, and that no token holds but those `leaving`.
/// If there are too few, the next are those behind plain doors, and the rest are `near` itself.
pub(crate) fn free_places(
    act: &mut Act,
    map: MapId,
    near: DVec2,
    size: f64,
    count: usize,
    leaving: &[TokenId],
    arrival: Arrival,
) -> Result<Vec<DVec2>> {
    const MOST_TRIED: usize = 10_000;
    const WAYS: [DVec2; 4] = [dvec2(1.0, 0.0), dvec2(0.0, 1.0), dvec2(-1.0, 0.0), dvec2(0.0, -1.0)];
    let others = act.game().tokens_on(map).filter(|(id, _)| !leaving.contains(id));
    let portals =
        act.game().portals.values().filter(|portal| portal.map == map && arrival == Arrival::OffPortals);
    let mut taken: Vec<(DVec2, f64)> = others
        .map(|(_, token)| (token.at, token.size))
        .chain(portals.map(|portal| (portal.at, 1.0)))
        .collect();
    let start = if act.game().maps[&map].grid == Grid::Off { near } else { snap(near, size) };
    let scenery = act.table.scenery(map)?;
    let (mut found, mut queue, mut tried) = (Vec::new(), VecDeque::from([DVec2::ZERO]), FxHashSet::default());
    let mut behind_doors = VecDeque::new();
    while let Some(offset) = queue
        .pop_front()
        .or_else(|| behind_doors.pop_front())
        .filter(|_| found.len() < count && tried.len() < MOST_TRIED)
    {
        if !tried.insert(offset.as_ivec2()) {
            continue;
        }
        let from = tidy(start + offset);
        let is_free =
            taken.iter().all(|&(at, other)| (at - from).abs().max_element() > (size + other) / 2.0 - 1e-3);
        if is_free && (offset == DVec2::ZERO || !scenery.is_near_wall(from, GRAZE)?) {
            taken.push((from, size));
            found.push(from);
        }
        for way in WAYS.into_iter().filter(|&way| !tried.contains(&(offset + way).as_ivec2())) {
            match scenery.passing(Segment { from, to: from + way })? {
                Passing::Free => queue.push_back(offset + way),
                Passing::Door(_) => behind_doors.push_back(offset + way),
                Passing::Stopped => {}
            }
        }
    }
    found.resize(count, start);
    Ok(found)
}
