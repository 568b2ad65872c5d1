//! The turn order and the paths, as far as someone knows them.

use std::collections::{BTreeMap, BTreeSet};

use crate::game::{Record, Setting};
use crate::history::Change;
use crate::share::news::News;
use crate::{Audience, MapId, Path, Table, Token, TokenId, Turns};

#[derive(Default)]
pub(super) struct Scores {
    turns: Turns,
    /// Each with its token's name.
    paths: BTreeMap<TokenId, (String, Path)>,
    here: Option<MapId>,
}

/// All of a token that shows in its entry, or that says who knows and controls it.
fn standing(token: &Option<Token>) -> Option<impl PartialEq> {
    token.as_ref().map(|token| (&token.name, token.colour, token.hidden, &token.owners, &token.viewers))
}

impl Scores {
    /// `has_lists_changed` is for when the players or the maps may have, or nothing has been told yet.
    pub(super) fn tell(
        &mut self,
        out: &mut Vec<News>,
        table: &Table,
        audience: Audience,
        has_lists_changed: bool,
    ) {
        let (game, mut is_all, mut ids) = (&table.game, has_lists_changed, BTreeSet::new());
        for Change { before, after } in &table.journal.changes {
            match (before, after) {
                (_, Record::Trail(id, _)) => _ = ids.insert(*id),
                (Record::Token(_, old), Record::Token(_, new)) => is_all |= standing(old) != standing(new),
                (
                    _,
                    Record::Order(..)
                    | Record::Locks(..)
                    | Record::Met(..)
                    | Record::Setting(Setting::Tracking, _),
                ) => is_all = true,
                _ => {}
            }
        }
        if !game.trails.is_empty() {
            is_all |= std::mem::replace(&mut self.here, game.map_of(audience)) != self.here;
        }
        if is_all {
            let turns = game.turns_for(audience);
            out.extend(
                (std::mem::replace(&mut self.turns, turns.clone()) != turns)
                    .then_some(News::Turns(turns.into())),
            );
            ids.extend(game.trails.keys().chain(self.paths.keys()));
        }
        // One may take the name that another has just given up, so all that go are told first.
        let mut new = Vec::new();
        for id in ids {
            let now =
                game.path_for(audience, self.here, id).map(|path| (game.tokens[&id].name.clone(), path));
            let mut old = self.paths.remove(&id);
            let gone = old.take_if(|(name, _)| now.as_ref().is_none_or(|(now, _)| now != name));
            out.extend(gone.map(|(token, _)| News::Path { token, keep: 0, path: Box::default() }));
            if let Some((token, path)) = now.as_ref().filter(|_| now != old) {
                let told = old.iter().flat_map(|(_, old)| &old.dots);
                let keep = told.zip(&path.dots).take_while(|(old, new)| old == new).count();
                let path = Path { dots: path.dots[keep..].to_vec(), ..*path }.into();
                new.push(News::Path { token: token.clone(), keep, path });
            }
            self.paths.extend(now.map(|now| (id, now)));
        }
        out.append(&mut new);
    }
}
