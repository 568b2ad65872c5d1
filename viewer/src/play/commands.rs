//! Running the commands that the window forms, and those that wait on an answer.

use farscroll_table::{Audience, Event, Person, TokenId, quoted};
use serde_json::Value;

use super::{Play, QUIET_SECONDS, Tool};
use crate::dialog::{Answer, Picker, Prompt};
use crate::tv::Tv;

impl Play {
    /// Runs a line just as it stands, and logs it.
    pub(super) fn run(&mut self, line: &str) -> Result<Value, String> {
        let used = self.game().token_of(Audience::Gm);
        let reply = self.live.run(line);
        self.console.log(line, &reply);
        self.settle_at = Some(self.now() + QUIET_SECONDS);
        // A typed command that turns to a token selects it, as the mouse would have.
        if let Some(id) =
            self.game().token_of(Audience::Gm).filter(|&id| Some(id) != used && !self.selection.contains(&id))
        {
            self.selection = vec![id];
        }
        self.ui.request_repaint();
        self.tv.iter().for_each(Tv::wake);
        self.is_edited |= self.is_gm()
            && reply
                .events
                .iter()
                .any(|event| !matches!(event, Event::TokenMoved { .. } | Event::Door { .. } | Event::Fog));
        self.follow_travellers(&reply.events, matches!(line, "undo" | "redo"));
        let value = reply.outcome.map_err(|refusal| refusal.message)?;
        let misfits =
            value["misfits"].as_array().into_iter().flatten().filter_map(Value::as_str).collect::<Vec<_>>();
        if !misfits.is_empty() {
            let more = if misfits.len() > 8 { "; the console has the rest" } else { "" };
            self.notices.push((
                format!(
                    "In the new pack, {}{more}. If it is the wrong pack, undo.",
                    misfits[..misfits.len().min(8)].join("; ")
                ),
                false,
            ));
        }
        Ok(value)
    }

    /// The view goes along with tokens that are carried off, and with a selected one that an undo takes back.
    fn follow_travellers(&mut self, events: &[Event], is_undo: bool) {
        let has_left = |id: &TokenId| {
            is_undo && self.game().tokens.get(id).is_some_and(|token| Some(token.map) != self.map())
        };
        let taken_back = self.selection.iter().copied().filter(has_left);
        let sent = events
            .iter()
            .filter_map(|event| if let Event::TokenSent { id, .. } = *event { Some(id) } else { None });
        let sent: Vec<TokenId> = sent
            .chain(taken_back)
            .filter(|id| self.game().tokens[id].is_open_to(self.who().into()))
            .collect();
        if let Some(&lead) = sent.iter().find(|id| self.selection.contains(id)).or(sent.first()) {
            let selection = self.selection.clone();
            self.go_to(lead);
            if selection.contains(&lead) {
                self.selection = selection;
            }
        }
    }

    pub(super) fn try_command(&mut self, line: &str) -> Result<Value, String> {
        match self.who() {
            Person::Player(player) => {
                self.run(&format!("as {} {line}", quoted(&self.game().players[&player].name)))
            }
            Person::Gm => self.run(line),
        }
    }

    /// Runs what the mouse or a key has formed. A refusal shows for a moment.
    pub(super) fn command(&mut self, line: &str) -> Option<Value> {
        self.try_command(line).map_err(|refusal| self.say(refusal, true)).ok()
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
            Answer::Waiting => {}
            Answer::Cancelled => return,
            Answer::Given(text) => match self.try_command(&finish(&text)) {
                Ok(value) => return self.after_answer(&value),
                Err(refusal) => prompt.trouble = Some(refusal),
            },
        }
        self.prompt = Some((prompt, finish));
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
        self.tool = Tool::Select;
    }
}
