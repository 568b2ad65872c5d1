//! One command at work: who gave it, and what it has changed so far.

use farscroll_world::Scenery;
use serde_json::Value;

use crate::error::{Result, refuse};
use crate::game::{Record, Setting};
use crate::history::{Change, Stack, Step};
use crate::language::Word;
use crate::{
    Audience, Board, Event, Game, Knowledge, MapId, Person, PlayerId, Reply, Table, Token, TokenId, objects,
    travel, turns, upkeep,
};

pub(crate) struct Act<'a> {
    pub(crate) table: &'a mut Table,
    pub(crate) who: Person,
    /// Who sent the line. It is the GM where `as` has changed `who`.
    sender: Person,
    pub(crate) step: Step,
    /// Those that no change of a record gives.
    pub(crate) events: Vec<Event>,
    /// Whether the step goes on its person's stack.
    pub(crate) can_be_undone: bool,
    /// Whether tokens look about them afterwards.
    pub(crate) explores: bool,
    /// Whether it puts tokens back where they were, on ground that may have shifted since.
    pub(crate) puts_back: bool,
    /// Whether what follows from its changes has been done, as it is after each line of a script.
    pub(crate) is_concluded: bool,
    pub(crate) call: crate::commands::Call,
}

impl<'a> Act<'a> {
    pub(crate) fn new(table: &'a mut Table, who: Person) -> Self {
        Self {
            table,
            who,
            sender: who,
            step: Step::default(),
            events: Vec::new(),
            can_be_undone: true,
            explores: true,
            puts_back: false,
            is_concluded: false,
            call: Default::default(),
        }
    }

    pub(crate) fn game(&self) -> &Game {
        &self.table.game
    }

    pub(crate) fn is_gm(&self) -> bool {
        self.who == Person::Gm
    }

    /// The map that the command's positions are on.
    pub(crate) fn map(&self) -> Result<MapId> {
        let Some(map) = self.game().map_of(self.who.into()) else { refuse!("you have no token on any map") };
        Ok(map)
    }

    pub(crate) fn board(&self) -> Result<&Board> {
        Ok(&self.game().maps[&self.map()?])
    }

    pub(crate) fn scenery(&mut self) -> Result<&mut Scenery> {
        self.table.scenery(self.map()?)
    }

    pub(crate) fn put(&mut self, after: Record) -> Result<()> {
        let before = self.table.current(&after)?;
        if before != after {
            self.table.put(after.clone())?;
            self.step.changes.push(Change { before, after });
        }
        Ok(())
    }

    /// For what undo leaves alone.
    pub(crate) fn put_quietly(&mut self, record: Record) -> Result<()> {
        if self.table.current(&record)? == record { Ok(()) } else { self.table.put(record) }
    }

    pub(crate) fn count(&mut self, counter: Setting) -> Result<u32> {
        let Some(next) = self.game().setting(counter).checked_add(1) else {
            refuse!("this game has run out of ids")
        };
        self.put_quietly(Record::Setting(counter, Some(next))).map(|()| next)
    }

    pub(crate) fn new_id(&mut self) -> Result<u32> {
        self.count(Setting::LastId)
    }

    /// Remembers a token as the last that was used.
    pub(crate) fn touch(&mut self, id: TokenId) -> Result<()> {
        [self.who, self.sender]
            .into_iter()
            .try_for_each(|who| self.put_quietly(Record::LastUsed(who.into(), Some(id))))
    }

    /// The party's view goes to its token that last moved.
    pub(crate) fn note_move(&mut self, id: TokenId) -> Result<()> {
        if self.game().tokens[&id].is_open_to(Audience::Party) {
            self.put_quietly(Record::LastUsed(Audience::Party, Some(id)))?;
        }
        Ok(())
    }

    /// A token that the caller knows of. One that they do not is refused as if it did not exist.
    pub(crate) fn token(&mut self, word: &Word) -> Result<(TokenId, Token)> {
        let (audience, named) = (self.who.into(), self.game().token_named(&word.text));
        let mut found = named.filter(|id| self.game().tokens[id].is_open_to(audience));
        let known = if found.is_none() { self.table.known_tokens(audience)? } else { Vec::new() };
        found = found.or(named.filter(|id| known.contains(id)));
        let tokens = &self.game().tokens;
        let id =
            found.ok_or_else(|| word.unknown("token", known.iter().map(|id| tokens[id].name.as_str())))?;
        Ok((id, tokens[&id].clone()))
    }

    /// A token that the caller may move.
    pub(crate) fn own_token(&mut self, word: &Word) -> Result<(TokenId, Token)> {
        match self.token(word)? {
            (_, token) if !token.obeys(self.who) => Err(word.wrong(format!("you do not own {}", token.name))),
            found => Ok(found),
        }
    }

    /// Each once, however often it is named.
    pub(crate) fn own_tokens<'w>(
        &mut self,
        words: impl Iterator<Item = &'w Word>,
    ) -> Result<Vec<(TokenId, Token)>> {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut tokens = words.map(|word| self.own_token(word)).collect::<Result<Vec<_>>>()?;
        tokens.retain(|&(id, _)| seen.insert(id));
        Ok(tokens)
    }

    pub(crate) fn player(&self, word: &Word) -> Result<PlayerId> {
        let names = self.game().players.values().map(|player| player.name.as_str());
        self.game().player_named(&word.text).ok_or_else(|| word.unknown("player", names))
    }

    pub(crate) fn named_map(&self, word: &Word) -> Result<MapId> {
        let names = self.game().maps.values().map(|board| board.name.as_str());
        self.game().map_named(&word.text).ok_or_else(|| word.unknown("map", names))
    }

    /// Does what follows from the changes, and puts them on their person's stack.
    pub(crate) fn finish(mut self, value: Value) -> Result<Reply> {
        let mut events = self.conclude()?;
        let changed = objects::changed(&self.step.changes);
        let named =
            changed.iter().filter_map(|(id, old)| self.game().objects.get(id).map(|new| &*new.name).or(*old));
        events.splice(..0, named.map(|name| Event::Object { name: name.to_owned() }));
        if self.can_be_undone && !self.step.is_empty() {
            Stack { who: self.who, undone: true }.clear(&self.table.store)?;
            Stack { who: self.who, undone: false }.push(&self.table.store, &self.step)?;
        }
        if self.is_concluded
            || self.step.changes.iter().any(|change| matches!(change.after, Record::Object(..)))
        {
            self.table.tidy_masks()?;
        }
        Ok(Reply { outcome: Ok(value), events })
    }

    pub(crate) fn conclude(&mut self) -> Result<Vec<Event>> {
        if self.is_concluded {
            return Ok(std::mem::take(&mut self.events));
        }
        let mut changes = self.step.changes.clone();
        changes.extend(travel::find_footing(self)?);
        upkeep::settle(self, &changes)?;
        turns::disguise(self, &changes)?;
        let mut events: Vec<Event> =
            self.step.changes.iter().filter_map(|change| Event::of(change, &self.step.walks)).collect();
        events.dedup();
        let mut has_fog_changed =
            self.explores && self.table.explore(&self.step)? || !self.step.fog.is_empty();
        let own = self.step.changes.len();
        if self.can_be_undone {
            let (carried, is_theirs) = travel::go_on(self)?;
            upkeep::settle(self, &carried)?;
            has_fog_changed |= self.table.explore(&Step { changes: carried.clone(), ..Step::default() })?;
            self.step.changes.extend(carried.iter().filter(|_| is_theirs).cloned());
            changes.extend(carried);
        }
        events.append(&mut self.events);
        let (carried, made) = (self.step.changes[own..].to_vec(), self.step.changes.len());
        turns::follow(self, &changes, &carried)?;
        events.extend(self.step.changes[made..].iter().filter_map(|change| Event::of(change, &[])));
        events.dedup_by(|a, b| a == b && *a == Event::Path);
        for change in &changes {
            if let (Record::Locks(_, old), Record::Locks(_, new)) = (&change.before, &change.after) {
                let notices = old.unwrap_or_default().notices(new.unwrap_or_default(), self.table.gm_name());
                events.extend(notices.into_iter().map(Event::Notice));
            }
        }
        if upkeep::shift(self, &changes)? || has_fog_changed {
            self.table.note_change();
            events.push(Event::Fog);
        }
        Ok(events)
    }
}

/// Refuses to add to a collection that would then be too large.
pub(crate) fn check_room(what: &str, count: usize, most: usize) -> Result<()> {
    if count > most {
        refuse!("that would make {count} {what}, and the limit is {most}");
    }
    Ok(())
}
