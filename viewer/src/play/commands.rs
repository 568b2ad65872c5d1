//! Running the commands that the window forms, and those that wait on an answer.

use farscroll_table::{Event, Heard, Person, Reply, TokenId, quoted};
use serde_json::Value;

use super::{Play, QUIET_SECONDS, Tool};
use crate::dialog::{Answer, Prompt};
use crate::picker::Picker;
use crate::tv::Tv;

type Then = Box<dyn FnOnce(&mut Play, Result<Value, String>)>;

/// A command that has been given, and what follows from its answer.
pub(super) struct Awaited {
    line: String,
    then: Then,
}

impl Play {
    /// Gives a line just as it stands. `then` is called with its answer: at once if the game is on this
    /// machine. Returns the line's number while that is still to come.
    pub(super) fn run(
        &mut self,
        line: &str,
        then: impl FnOnce(&mut Self, Result<Value, String>) + 'static,
    ) -> Option<i64> {
        let awaited = Awaited { line: line.to_owned(), then: Box::new(then) };
        let number = match self.live.send(line) {
            Ok(number) => number,
            Err(refusal) => {
                self.answer(awaited, refusal.into());
                return None;
            }
        };
        self.awaited.insert(number, awaited);
        self.take_heard();
        self.awaited.contains_key(&number).then_some(number)
    }

    pub(super) fn take_heard(&mut self) {
        while let Some(heard) = self.live.heard.pop_front() {
            self.ui.request_repaint();
            self.tv.iter().for_each(Tv::wake);
            self.follow_token_in_use();
            self.editor.follow_names(self.live.known.game());
            let (Heard::Events(events) | Heard::Reply(_, Reply { events, .. })) = &heard;
            self.follow_talk(events);
            match heard {
                Heard::Reply(number, reply) => self
                    .awaited
                    .remove(&number)
                    .into_iter()
                    .zip([reply])
                    .for_each(|(awaited, reply)| self.answer(awaited, reply)),
                Heard::Events(events) if self.live.known.guest().is_some() => {
                    self.follow_travellers(&events, false)
                }
                Heard::Events(_) => {}
            }
        }
    }

    /// A command that turns to a token selects it, as the mouse would have.
    fn follow_token_in_use(&mut self) {
        let used = self.game().token_of(self.live.known.person().into());
        if std::mem::replace(&mut self.used, used) != used
            && let Some(id) = used.filter(|id| !self.selection.contains(id))
        {
            self.selection = vec![id];
            self.look_at =
                self.live.destination(id).filter(|_| self.live.known.person() != Person::Gm).or(self.look_at);
        }
    }

    fn follow_talk(&mut self, events: &[Event]) {
        for event in events {
            match event {
                Event::Pull { at, map } if Some(*map) == self.map() => {
                    self.look_at = Some(*at);
                    if !self.is_gm() {
                        self.say(
                            "The GM has brought your view here. Home returns to your token.".to_owned(),
                            false,
                        );
                    }
                }
                Event::Notice(notice) => self.banner.add(notice, self.ui.input(|input| input.time)),
                Event::Chat(message) if message.is_for(self.live.known.person()) => self.chat.unread += 1,
                _ => {}
            }
        }
    }

    fn answer(&mut self, Awaited { line, then }: Awaited, reply: Reply) {
        self.console.log(&line, &reply);
        self.settle_at = Some(self.now() + QUIET_SECONDS);
        let is_play = |event: &Event| {
            matches!(event, Event::TokenMoved { .. } | Event::Door { .. } | Event::Fog | Event::Show { .. })
        };
        self.is_edited |= self.is_gm() && !reply.events.iter().all(is_play);
        self.follow_travellers(&reply.events, matches!(&*line, "undo" | "redo"));
        for event in &reply.events {
            if let Event::Show { name } = event {
                self.open_tab(name);
            }
        }
        let misfits = reply.outcome.iter().filter_map(|value| value["misfits"].as_array()).flatten();
        let misfits: Vec<&str> = misfits.filter_map(Value::as_str).collect();
        if !misfits.is_empty() {
            let more = if misfits.len() > 8 { "; the console has the rest" } else { "" };
            let some = misfits[..misfits.len().min(8)].join("; ");
            self.notices
                .push((format!("In the new pack, {some}{more}. If it is the wrong pack, undo."), false));
        }
        then(self, reply.outcome.map_err(|refusal| refusal.message));
    }

    /// The view goes along with tokens that are carried off, and with a selected one that an undo takes back.
    fn follow_travellers(&mut self, events: &[Event], is_undo: bool) {
        let tokens = &self.game().tokens;
        let has_left =
            |id: &TokenId| is_undo && tokens.get(id).is_some_and(|token| Some(token.map) != self.map());
        let taken_back = self.selection.iter().copied().filter(has_left);
        let sent = events
            .iter()
            .filter_map(|event| if let Event::TokenSent { id, .. } = *event { Some(id) } else { None });
        let is_theirs =
            |id: &TokenId| tokens.get(id).is_some_and(|token| token.is_open_to(self.who().into()));
        let sent: Vec<TokenId> = sent.chain(taken_back).filter(is_theirs).collect();
        if let Some(&lead) = sent.iter().find(|id| self.selection.contains(id)).or(sent.first()) {
            self.go_with(
                lead,
                if self.selection.contains(&lead) { self.selection.clone() } else { vec![lead] },
            );
        }
    }

    /// As [`Self::run`], with the rights that the mouse has.
    pub(super) fn try_command(
        &mut self,
        line: &str,
        then: impl FnOnce(&mut Self, Result<Value, String>) + 'static,
    ) -> Option<i64> {
        match self.who() {
            who if who == self.live.known.person() => self.run(line, then),
            who => self.run(&format!("as {} {line}", quoted(self.game().person_name(who))), then),
        }
    }

    /// Gives what the mouse or a key has formed. A refusal shows for a moment, and `then` is not called.
    pub(super) fn command_then(
        &mut self,
        line: &str,
        then: impl FnOnce(&mut Self, Value) + 'static,
    ) -> Option<i64> {
        self.try_command(line, |play, outcome| match outcome {
            Ok(value) => then(play, value),
            Err(refusal) => play.say(refusal, true),
        })
    }

    pub(super) fn command(&mut self, line: &str) {
        self.command_then(line, |_, _| {});
    }

    pub(super) fn ask(&mut self, prompt: Prompt, finish: impl Fn(&str) -> String + 'static) {
        self.prompt = Some((prompt, Box::new(finish)));
    }

    pub(super) fn pick(
        &mut self,
        open: fn(&egui::Context) -> Picker,
        finish: impl Fn(&str) -> String + 'static,
    ) {
        if self.picker.is_none() {
            self.picker = Some((open(&self.ui), Box::new(finish)));
        }
    }

    /// Some tokens' names, as words of a command.
    pub(super) fn names(&self, ids: &[TokenId]) -> String {
        ids.iter()
            .filter_map(|id| self.game().tokens.get(id))
            .map(|token| quoted(&token.name))
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// The options that take the rest of the selection along with one token.
    pub(super) fn with_the_rest(&self, lead: TokenId) -> String {
        self.selection
            .iter()
            .filter(|&&id| id != lead)
            .map(|&id| format!(" --with {}", self.names(&[id])))
            .collect()
    }

    pub(super) fn follow_dialogs(&mut self) {
        if let Some(answer) = self.picker.as_ref().and_then(|(picker, _)| picker.answer())
            && let Some((path, (_, finish))) = answer.zip(self.picker.take())
        {
            self.command(&finish(&path.to_string_lossy()));
        }
        let Some((mut prompt, finish)) = self.prompt.take() else { return };
        match prompt.show(&self.ui) {
            Answer::Waiting => self.prompt = Some((prompt, finish)),
            Answer::Cancelled => {}
            Answer::Given(text) => {
                self.try_command(&finish(&text), |play, outcome| match outcome {
                    Ok(value) => play.after_answer(&value),
                    Err(refusal) => {
                        prompt.trouble = Some(refusal);
                        play.prompt = Some((prompt, finish));
                    }
                });
            }
        }
    }

    /// A new token is selected, a new labyrinth gone to, and a copy of the game confirmed.
    fn after_answer(&mut self, value: &Value) {
        if let Some(id) = value["name"].as_str().and_then(|name| self.game().token_named(name)) {
            self.select(vec![id]);
        }
        if let Some(map) = value["map"].as_str().filter(|_| value["entrance"].is_array()) {
            self.command(&format!("map use {}", quoted(map)));
        }
        if let Some(file) = value["file"].as_str() {
            self.say(format!("Saved a copy as {file}"), false);
        }
        if let Some(file) = value["pack"].as_str().filter(|_| self.is_editing()) {
            self.say(format!("Saved {file}. Browse now offers it."), false);
            self.offer_pack(file.as_ref());
        }
        self.tool = Tool::Select;
    }
}
