//! The tokens that someone has or sees, and the parts of their moves that were seen.

use std::collections::{BTreeMap, BTreeSet};

use farscroll_world::Rect;
use glam::DVec2;

use super::Happening;
use super::lists::Lists;
use super::outlook::Outlook;
use super::scene::Telling;
use crate::error::Result;
use crate::game::Record;
use crate::share::news::{Figure, News, Own};
use crate::{Audience, Knowledge, Person, PlayerId, Table, Token, TokenId};

#[derive(Default)]
pub(super) struct Figures(BTreeMap<TokenId, Figure>);

fn figure(token: &Token, lists: &Lists, is_open: bool) -> Figure {
    let &Token { at, size, colour, light, hidden, sight, darkvision, speed, hp, max_hp, .. } = token;
    let people = |ids: &[PlayerId]| ids.iter().filter_map(|&id| lists.player(Person::Player(id))).collect();
    let own = is_open.then(|| {
        let (map, owners, viewers) = (lists.map(token.map), people(&token.owners), people(&token.viewers));
        Own { map, owners, viewers, hidden, sight, darkvision, speed, hp, max_hp }
    });
    let facing = light.filter(|torch| is_open || torch.cone < 360.0).map(|_| token.facing);
    let (picture, markers) = (token.picture.map(|id| lists.picture(id)), token.markers.clone());
    Figure { token: token.name.clone(), at, size, colour, picture, markers, light, facing, own }
}

/// Only its ends and its turns.
fn corners(points: impl IntoIterator<Item = DVec2>) -> Vec<DVec2> {
    let mut path: Vec<DVec2> = Vec::new();
    for point in points {
        if let Some(&[a, b]) = path.last_chunk()
            && (b - a).perp_dot(point - b).abs() < 1e-5
            && (b - a).dot(point - b) >= 0.0
        {
            path.pop();
        }
        path.extend((path.last() != Some(&point)).then_some(point));
    }
    path
}

impl Figures {
    fn set(&mut self, out: &mut Vec<News>, id: TokenId, new: Option<Figure>) {
        let mut old = self.0.remove(&id);
        let left = old.take_if(|old| new.as_ref().is_none_or(|new| new.token != old.token));
        out.extend(left.map(|Figure { token, .. }| News::TokenRemoved { token }));
        let Some(new) = new else { return };
        match old {
            None => out.push(News::TokenAdded(new.clone().into())),
            Some(old) if old != new => out.push(News::TokenChanged(new.clone().into())),
            Some(_) => {}
        }
        self.0.insert(id, new);
    }

    fn walk(&mut self, out: &mut Vec<News>, id: TokenId, path: Vec<DVec2>) {
        if let Some(figure) = self.0.get_mut(&id).filter(|_| path.len() > 1) {
            figure.walk(&path);
            out.push(News::TokenMoved { token: figure.token.clone(), path });
        }
    }

    /// A GM has no `outlook`, and is told only of the tokens that changed unless the seat `is_new`.
    pub(super) fn tell(
        &mut self,
        telling: &mut Telling,
        who: Person,
        mut outlook: Option<Outlook>,
        happening: Happening,
        is_new: bool,
    ) -> Result<()> {
        let (audience, table) = (Audience::from(who), &*telling.table);
        let in_sight = outlook
            .iter()
            .flat_map(Outlook::moments)
            .flat_map(|moment| moment.in_sight())
            .reduce(Rect::union);
        let may_show = |token: &Token| {
            let is_here = outlook.as_ref().is_some_and(|outlook| outlook.map == token.map);
            token.is_open_to(audience)
                || is_here && in_sight.is_some_and(|area| area.grown(token.size).contains(token.at))
        };
        let changed = |record: &Record| if let Record::Token(id, _) = record { Some(*id) } else { None };
        let ids: BTreeSet<TokenId> = match who {
            Person::Gm if !is_new => {
                table.journal.changes.iter().filter_map(|change| changed(&change.after)).collect()
            }
            _ => (table.game.tokens.iter().filter(|(_, token)| may_show(token)).map(|(&id, _)| id))
                .chain(self.0.keys().copied())
                .chain(happening.walks().map(|walk| walk.token))
                .collect(),
        };
        // One may take the name that another has just given up.
        for &id in &ids {
            let name = telling.table.game.tokens.get(&id).map(|token| &token.name);
            if self.0.get(&id).is_some_and(|figure| Some(&figure.token) != name) {
                self.set(telling.out, id, None);
            }
        }
        for id in ids {
            let Some(mut token) = telling.table.game.tokens.get(&id).cloned() else { continue };
            let is_open = token.is_open_to(audience);
            // A client has only the walls, and cannot tell which side of one is rock.
            if is_open
                && who != Person::Gm
                && telling.table.game.maps[&token.map].group.is_some()
                && telling.table.is_buried(token.map, token.at).unwrap_or(true)
            {
                token.sight = token.sight.min(crate::looking::BURIED_SIGHT);
            }
            let is_seen = match &mut outlook {
                _ if is_open => {
                    let walks = happening.walks().filter(|walk| walk.token == id);
                    walks.for_each(|walk| self.walk(telling.out, id, corners(walk.path.iter().copied())));
                    true
                }
                Some(outlook) if !token.hidden => self.watch(telling, audience, outlook, (id, &token))?,
                _ => false,
            };
            self.set(telling.out, id, is_seen.then(|| figure(&token, telling.lists, is_open)));
        }
        Ok(())
    }

    /// Tells what was seen of someone else's token in passing. Returns whether it is seen now.
    fn watch(
        &mut self,
        telling: &mut Telling,
        audience: Audience,
        outlook: &mut Outlook,
        (id, token): (TokenId, &Token),
    ) -> Result<bool> {
        let table: &mut Table = telling.table;
        let is_here = token.map == outlook.map;
        let is_seen = is_here && table.sees_token(audience, &outlook.now.vision, id, token.at)?;
        let walk = outlook.walks.iter().find(|walk| walk.token == id).cloned();
        if walk.is_none() && (is_seen || !is_here || !outlook.is_on_the_move || self.0.contains_key(&id)) {
            return Ok(is_seen);
        }
        let mut places = Vec::from_iter(walk.as_ref().map(|walk| (walk.at(0.0), self.0.contains_key(&id))));
        for stride in 0..outlook.strides.len() {
            let at = walk.as_ref().map_or(token.at, |walk| walk.at(outlook.strides[stride].0));
            let may_show = outlook.is_on_the_move
                || outlook.now.in_sight().any(|area| area.grown(token.size).contains(at));
            let vision =
                may_show.then(|| outlook.at_stride(table, stride)).transpose()?.map(|moment| &moment.vision);
            places.push((
                at,
                vision.map(|vision| table.sees_token(audience, vision, id, at)).transpose()? == Some(true),
            ));
        }
        if let Some(end) = walk.as_ref().map(|walk| walk.at(f64::INFINITY)) {
            places.push((end, table.sees_token(audience, &outlook.now.vision, id, end)?));
        }
        places.dedup();
        let starts_seen = places.first().is_some_and(|&(_, is_seen)| is_seen);
        for (number, part) in places.chunk_by(|a, b| a.1 == b.1).filter(|part| part[0].1).enumerate() {
            let path = corners(part.iter().map(|&(at, _)| at));
            if number > 0 || !starts_seen || !self.0.contains_key(&id) {
                let facing =
                    path.first_chunk().map_or(token.facing, |&[from, to]| crate::walk::facing(from, to));
                self.set(telling.out, id, None);
                self.set(
                    telling.out,
                    id,
                    Some(figure(&Token { at: path[0], facing, ..token.clone() }, telling.lists, false)),
                );
            }
            self.walk(telling.out, id, path);
            if walk.is_none() {
                break;
            }
        }
        Ok(is_seen)
    }
}
