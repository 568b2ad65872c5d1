//! Keeps the order and the trails true to what each command has done.

use std::collections::BTreeSet;

use farscroll_world::Rect;
use glam::DVec2;

use super::paces::{Kind, Pace, paces, square_of};
use super::trail::{Print, Spent, Trail, hundredths};
use super::{Deed, Order};
use crate::act::Act;
use crate::error::{Result, refuse};
use crate::game::{Record, Setting};
use crate::history::Change;
use crate::{Audience, Knowledge, Poses, Token, TokenId, Walk};

/// For after any command. `changes` are all that it made, and `carried` those of them by which its own step took
/// walkers on through a portal.
pub(crate) fn follow(act: &mut Act, changes: &[Change], carried: &[Change]) -> Result<()> {
    let (mut moved, mut restored, mut is_reordered) = (Vec::new(), BTreeSet::new(), false);
    for Change { before, after } in changes {
        match (before, after) {
            (Record::Token(id, Some(_)), Record::Token(_, None)) => forget(act, *id)?,
            (Record::Token(id, Some(old)), Record::Token(_, Some(new)))
                if (old.map, old.at) != (new.map, new.at) =>
            {
                moved.push((*id, old))
            }
            // An undo puts back the trail too.
            (_, Record::Trail(id, _)) => _ = restored.insert(*id),
            (_, Record::Order(..) | Record::Setting(Setting::Tracking, _)) => is_reordered = true,
            _ => {}
        }
    }
    let walks: Vec<Walk> = act.step.walks.clone();
    for walk in &walks {
        if act.game().is_tracked(walk.token) && restored.insert(walk.token) {
            let before = moved.iter().find(|(id, _)| *id == walk.token).map(|&(_, old)| old);
            let is_carried =
                carried.iter().any(|change| matches!(change.after, Record::Token(id, _) if id == walk.token));
            record(act, walk, &walks, before, is_carried)?;
        }
    }
    // One that was put somewhere else starts afresh there.
    let afresh = moved.iter().map(|&(id, _)| id).filter(|id| !restored.contains(id));
    let game = act.game();
    let untracked = game
        .trails
        .keys()
        .copied()
        .filter(|id| (is_reordered || restored.contains(id)) && !game.is_tracked(*id));
    let over: Vec<TokenId> = afresh.chain(untracked).filter(|id| game.trails.contains_key(id)).collect();
    let spent: Vec<TokenId> =
        game.spent.keys().copied().filter(|&id| is_reordered && !game.is_tracked(id)).collect();
    over.into_iter().try_for_each(|id| act.put(Record::Trail(id, None)))?;
    spent.into_iter().try_for_each(|id| act.put(Record::Spent(id, None)))
}

/// For before tokens look about them. Only those who see it learn a creature's new name or colour.
pub(crate) fn disguise(act: &mut Act, changes: &[Change]) -> Result<()> {
    changes.iter().try_for_each(|change| match (&change.before, &change.after) {
        (Record::Token(id, Some(old)), Record::Token(_, Some(new)))
            if (&old.name, old.colour) != (&new.name, new.colour) =>
        {
            act.put_quietly(Record::Met(*id, None))
        }
        _ => Ok(()),
    })
}

fn forget(act: &mut Act, id: TokenId) -> Result<()> {
    if let Some(mut order) = act.game().order().filter(|order| order.place_of(id).is_some()).cloned() {
        order.remove(id);
        act.put_order(order, false)?;
    }
    act.put(Record::Trail(id, None))?;
    act.put(Record::Spent(id, None))?;
    act.put(Record::Met(id, None))
}

impl Act<'_> {
    /// If the turn passes to another token, or `is_new_turn`, the record of the one on top starts afresh.
    pub(crate) fn put_order(&mut self, order: Order, is_new_turn: bool) -> Result<()> {
        let starts =
            order.top().filter(|&top| is_new_turn || self.game().order().and_then(Order::top) != Some(top));
        self.put(Record::Order((), Some(order).filter(|order| !order.entries.is_empty())))?;
        let Some((top, token)) = starts.and_then(|top| self.game().tokens.get_key_value(&top)) else {
            return Ok(());
        };
        let (top, spent) = (
            *top,
            self.game().trails.get(top).cloned().map(|trail| Spent { trail, ends: (token.map, token.at) }),
        );
        self.put(Record::Spent(top, spent))?;
        self.put(Record::Trail(top, None))
    }

    /// The token on top gets back the trail that its turn ended, unless it has moved since.
    pub(crate) fn take_back_turn(&mut self, order: Order) -> Result<()> {
        let (game, top) = (self.game(), self.game().order().and_then(Order::top));
        let is_unmoved = |id: &TokenId| !game.trails.contains_key(id);
        let spent = top
            .filter(is_unmoved)
            .and_then(|id| Some((id, game.spent.get(&id)?.clone(), game.tokens.get(&id)?)));
        let spent = spent
            .filter(|(_, spent, token)| spent.ends == (token.map, token.at))
            .map(|(id, spent, _)| (id, spent));
        self.put(Record::Order((), Some(order)))?;
        spent.into_iter().try_for_each(|(id, spent)| {
            self.put(Record::Spent(id, None))?;
            self.put(Record::Trail(id, Some(spent.trail)))
        })
    }
}

fn record(
    act: &mut Act,
    walk: &Walk,
    walks: &[Walk],
    before: Option<&Token>,
    is_carried: bool,
) -> Result<()> {
    let (id, token) = (walk.token, act.game().tokens[&walk.token].clone());
    let Some(map) = walk.map.filter(|_| is_carried || walk.ends_at(&token)) else {
        return act.put(Record::Trail(id, None));
    };
    let mut trail = act.game().trails.get(&id).cloned().unwrap_or_default();
    let (board, from) = (act.game().maps[&map].clone(), walk.path[0]);
    let mut new = Vec::new();
    if trail.start().is_none() {
        trail.facing = before.unwrap_or(&token).facing;
        new.push((Pace::new(from, Kind::Start), 0.0));
    }
    let entered = trail.prints.iter().rfind(|print| !matches!(print.pace.kind, Kind::Added | Kind::Within));
    let last = match entered.map(|print| print.pace) {
        Some(Pace { at, kind: Kind::Straight | Kind::Diagonal, .. }) => at.floor(),
        other => square_of(&board, other.map_or(from, |pace| pace.at), token.size),
    };
    match walk.is_too_long() {
        true => new.push((Pace::new(walk.at(f64::INFINITY), Kind::Arrival), f64::INFINITY)),
        false => new.extend(paces(act.table, map, (&walk.path, token.size), last)?),
    }

    let way = Rect::around(walk.path.iter().copied()).unwrap_or_default().grown(token.size);
    let mut onlookers = act.table.onlookers(map, way, walks);
    onlookers.retain(|&player| !token.is_open_to(Audience::Player(player)));
    let (by, leg) = (act.who, trail.latest().map_or(0, |print| print.leg.wrapping_add(1)));
    for (pace, gone) in new {
        let poses = match onlookers.is_empty() {
            true => Poses::default(),
            false => Walk::poses(walks, act.table.scenery(map)?, gone)?,
        };
        let seen_by = act.table.witnesses((map, id), &onlookers, &poses, [walk.at(gone), pace.at])?;
        let place = if pace.kind == Kind::Start { 0 } else { trail.prints.len() };
        trail.prints.insert(place, Print { map, pace, leg, by, seen_by, set: None });
    }
    if is_carried {
        let (pace, seen_by) = (Pace::new(token.at, Kind::Arrival), token.watchers().collect());
        trail.prints.push(Print { map: token.map, pace, leg, by, seen_by, set: None });
    }
    trail.shorten(act.game(), &board);
    act.put(Record::Trail(id, Some(trail)))
}

fn tracked(act: &Act, id: TokenId) -> Result<Trail> {
    match act.game() {
        game if !game.is_tracking() => {
            refuse!("paths are not being tracked; the GM starts that with `track on`")
        }
        game if !game.is_tracked(id) => refuse!("{} is not in the turn order", game.tokens[&id].name),
        game => Ok(game.trails.get(&id).cloned().unwrap_or_default()),
    }
}

/// Puts a token back where its trail began. Returns that place.
pub(crate) fn reset(act: &mut Act, id: TokenId, token: Token) -> Result<DVec2> {
    let trail = tracked(act, id)?;
    act.check_lock(Deed::Move)?;
    let (map, at, facing) = match trail.start() {
        None => (token.map, token.at, token.facing),
        Some(_) if !trail.may_reset(act.who.into()) => {
            refuse!(
                "only the GM may reset {}, unless you moved it last and the GM has not moved it",
                token.name
            )
        }
        Some(start) if !act.game().maps.contains_key(&start.map) => {
            refuse!("the map that {} started on is gone", token.name)
        }
        Some(start) => (start.map, start.pace.at, trail.facing),
    };
    act.table.scenery(map)?;
    act.puts_back = true;
    act.put(Record::Token(id, Some(Token { map, at, facing, ..token })))?;
    act.put(Record::Trail(id, None))?;
    act.note_move(id).map(|()| at)
}

/// Gives a square of a token's path a new value, made from its old one. A square that was entered more than once
/// has one value for them all.
pub(crate) fn adjust(act: &mut Act, id: TokenId, square: DVec2, value: impl Fn(f64) -> f64) -> Result<()> {
    let (mut trail, game, audience) = (tracked(act, id)?, act.game(), Audience::from(act.who));
    if game.bars(act.who, Deed::Move) {
        refuse!("paths cannot be edited while movement is locked");
    }
    let token = game.tokens[&id].clone();
    let board = game.maps[&token.map].clone();
    let is_there = |print: &Print| print.map == token.map && print.pace.at.floor() == square;
    let entries = trail
        .values(game, &board, audience)
        .filter(|(_, print, value)| is_there(print) && (*value > 0.0 || print.set.is_some()));
    let entries: Vec<(usize, f64)> = entries.map(|(place, _, value)| (place, value)).collect();
    let old = hundredths(entries.iter().map(|(_, value)| value).sum());
    let mut left = hundredths(value(old).max(0.0));
    if left == old {
        return Ok(());
    }
    for (number, &(place, old)) in (1..).zip(&entries) {
        let new = if number == entries.len() { left } else { old.min(left) };
        trail.prints[place].set = Some(new).filter(|&new| new != old).or(trail.prints[place].set);
        left = hundredths(left - new);
    }
    if entries.is_empty() {
        add_square(act, (id, &token), &mut trail, square + 0.5, left)?;
        trail.shorten(act.game(), &board);
    }
    act.put(Record::Trail(id, Some(trail)))
}

/// It goes in after the nearest print, but never after the one that the token stands on.
fn add_square(
    act: &mut Act,
    (id, token): (TokenId, &Token),
    trail: &mut Trail,
    at: DVec2,
    value: f64,
) -> Result<()> {
    let (map, audience) = (token.map, Audience::from(act.who));
    let onlookers = act.table.onlookers(map, Rect::about(at, 0.5), &[]);
    let mut seen_by = act.table.witnesses((map, id), &onlookers, &Poses::default(), [token.at, at])?;
    for player in token.watchers().filter(|&player| Audience::Player(player) != audience) {
        if !act.table.explored(map, Audience::Player(player), Rect::about(at, 0.5))?.contains(at) {
            seen_by.retain(|&other| other != player);
        }
    }
    let known = trail.prints.iter().enumerate().filter(|(_, print)| audience.is_among(&print.seen_by));
    let distance = |print: &Print| if print.map == map { print.pace.at.distance(at) } else { f64::INFINITY };
    let nearest = known.min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)));
    let last = trail.prints.len().saturating_sub(1).max(1);
    let place = nearest.map_or(trail.prints.len(), |(place, _)| (place + 1).min(last));
    let (leg, by) = nearest.map_or((0, act.who), |(_, print)| (print.leg, print.by));
    trail
        .prints
        .insert(place, Print { map, pace: Pace::new(at, Kind::Added), leg, by, seen_by, set: Some(value) });
    Ok(())
}
