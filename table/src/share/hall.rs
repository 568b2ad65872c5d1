//! A table, and everyone who is connected to it.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use farscroll_world::{Rect, TileKey};
use serde_json::{Value, json};

use super::news::{Greeting, Letter, News, Rebuff};
use super::seat::{Happening, OverlayPlaces, Seat, TileOrder};
use crate::error::{Result, refuse};
use crate::game::Record;
use crate::language::{self, Word};
use crate::{Event, Notice, Person, PictureId, Refusal, Reply, Table, limits};

/// The longest that far ground is told for at a time, while commands may be waiting.
const CATCHING_UP: Duration = Duration::from_millis(1);
/// Others hear of a player's refusal no more often than this.
const NOTICE_GAP: Duration = Duration::from_secs(3);
/// A window that is not drawing takes no events.
const MOST_UNWATCHED_EVENTS: usize = 1_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SeatId(u64);

/// A message for one connection.
#[derive(Debug)]
pub enum Post {
    Push(String),
    /// To its oldest unanswered line, with the time that the line took.
    Answer(String, Duration),
    /// The last.
    End(String),
}

struct Guest {
    seat: Seat,
    greeting: Greeting,
    /// What is posted once the commands behind it are saved.
    waiting: Vec<Post>,
    post: Box<dyn FnMut(Post) + Send>,
}

pub struct Hall {
    table: Table,
    company: Company,
    count: u64,
    /// What guests' commands have done, for a GM at the host's own window.
    unwatched: Vec<Event>,
    is_watched: bool,
}

#[derive(Default)]
struct Company {
    guests: BTreeMap<SeatId, Guest>,
    overlays: OverlayPlaces,
    /// The refusals that everyone has lately heard of, and when.
    noticed: Vec<(String, Instant)>,
}

impl Guest {
    fn is_invited(&self, table: &Table) -> bool {
        table.game.admits(self.seat.who, &self.greeting.secret)
    }

    /// Wraps up the seat's news, with the outcome of the line that it answers if it does.
    fn seal(&mut self, answer: Option<(Result<Value>, Duration)>) {
        let events = std::mem::take(&mut self.seat.news);
        // Every key in a letter is text, so writing one cannot fail.
        let text = |letter: Letter| serde_json::to_string(&letter).unwrap_or_default();
        match answer {
            Some((outcome, took)) => {
                self.waiting.push(Post::Answer(text(Letter::answering(outcome, events)), took))
            }
            None if events.is_empty() => {}
            None => self.waiting.push(Post::Push(text(Letter { events, ..Letter::default() }))),
        }
    }
}

impl Company {
    fn find_overlays(&mut self, table: &Table) {
        self.overlays =
            table.game.overlays.iter().map(|(&id, overlay)| (id, (overlay.map, overlay.bounds()))).collect();
    }

    /// Gives each seat the news of the last command. That of the `asker` is left to go with their answer.
    fn tell(&mut self, table: &mut Table, events: &[Event], asker: Option<SeatId>, is_roll_call: bool) {
        for change in table.journal.changes.iter().filter(|_| !self.guests.is_empty()) {
            match &change.after {
                Record::Overlay(id, Some(overlay)) => {
                    _ = self.overlays.insert(*id, (overlay.map, overlay.bounds()))
                }
                Record::Overlay(id, None) => _ = self.overlays.remove(id),
                Record::Locks(..) | Record::Order(..) => self.noticed.clear(),
                _ => {}
            }
        }
        for (&id, guest) in &mut self.guests {
            if guest.is_invited(table) {
                guest.seat.follow(table, Happening { events, overlays: &self.overlays, is_roll_call });
                if Some(id) != asker {
                    guest.seal(None);
                }
            }
        }
        table.clear_journal();
    }

    /// Answers a line within an open transaction, or with `is_alone` in one of its own.
    fn answer(&mut self, table: &mut Table, id: SeatId, line: &str, is_alone: bool) -> Result<Vec<Event>> {
        let Some(guest) = self.guests.get_mut(&id).filter(|guest| guest.is_invited(table)) else {
            return Ok(Vec::new());
        };
        let (started, who, client) = (Instant::now(), guest.seat.who, guest.greeting.client);
        let other_gm = table.game.other_gms().find(|&(_, secret)| secret == guest.greeting.secret);
        table.other_gm = other_gm.map(|(name, _)| name.to_owned());
        let reply = match view_in(line) {
            Some(area) => Ok(Reply {
                outcome: area.map(|area| guest.seat.look_at(area)).map(|()| Value::Null),
                events: Vec::new(),
            }),
            None if is_alone => {
                let reply = table.together(|table| table.answer(who, client, line));
                Ok(reply.unwrap_or_else(|failure| table.after_failure(who, failure).into()))
            }
            None => table.answer(who, client, line),
        };
        table.other_gm = None;
        let Reply { outcome, mut events } = reply?;
        let repeat = events.pop_if(|event| matches!(event, Event::Notice(notice) if self.is_repeat(notice)));
        self.tell(table, &events, Some(id), false);
        self.guests.entry(id).and_modify(|guest| {
            if let Some(Event::Notice(notice)) = repeat {
                guest.seat.news.push(News::Notice(notice));
            }
            guest.seal(Some((outcome, started.elapsed())))
        });
        Ok(events)
    }

    fn is_repeat(&mut self, notice: &Notice) -> bool {
        self.noticed.retain(|(_, when)| when.elapsed() < NOTICE_GAP);
        let is_repeat = self.noticed.iter().any(|(text, _)| *text == notice.text);
        self.noticed.extend((notice.refusal && !is_repeat).then(|| (notice.text.clone(), Instant::now())));
        is_repeat
    }

    fn restart(&mut self, table: &mut Table) {
        table.clear_journal();
        self.find_overlays(table);
        for guest in self.guests.values_mut() {
            guest.waiting.clear();
            guest.seat.restart();
        }
        self.tell(table, &[], None, false);
    }
}

/// The area that a line names, if it is `view FROM TO`.
fn view_in(line: &str) -> Option<Result<Rect>> {
    let (_, words) = language::numbered(line)
        .ok()
        .filter(|(_, words)| words.first().is_some_and(|word| word.is("view")))?;
    let area = |words: &[Word]| {
        let [_, from, to] = words else { refuse!("`view` needs two corners") };
        let (area, most) = (Rect::between(from.point()?, to.point()?), limits::VIEW_AREA);
        if (area.size() + 64.0).element_product() > most {
            refuse!("a view may take in {most} square squares, with 32 squares round it");
        }
        Ok(area)
    };
    Some(area(&words))
}

impl From<Table> for Hall {
    fn from(table: Table) -> Self {
        Self { table, company: Company::default(), count: 0, unwatched: Vec::new(), is_watched: false }
    }
}

impl Hall {
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// Guests hear nothing of a command that is given to it directly.
    pub fn table_mut(&mut self) -> &mut Table {
        &mut self.table
    }

    /// Carries on with another table, such as a saved copy of this one.
    pub fn replace(&mut self, table: Table) {
        self.table = table;
        self.count_heads();
        self.company.restart(&mut self.table);
        self.post();
    }

    fn count_heads(&mut self) {
        let player = |guest: &Guest| if let Person::Player(id) = guest.seat.who { Some(id) } else { None };
        self.table.game.connected = self.company.guests.values().filter_map(player).collect();
        self.table.note_change();
    }

    fn call_the_roll(&mut self, newcomer: Option<SeatId>) {
        self.count_heads();
        self.table.clear_journal();
        self.company.tell(&mut self.table, &[], newcomer, true);
    }

    /// Sends what is waiting, and shows out those whose invite is no more.
    fn post(&mut self) {
        self.company.guests.values_mut().for_each(|guest| guest.waiting.drain(..).for_each(&mut guest.post));
        let revoked = self.company.guests.iter().filter(|(_, guest)| !guest.is_invited(&self.table));
        revoked
            .map(|(&id, _)| id)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|id| self.show_out(id, Some(&Rebuff::Revoked)));
    }

    fn show_out(&mut self, id: SeatId, why: Option<&Rebuff>) {
        if let Some(mut guest) = self.company.guests.remove(&id) {
            why.into_iter().for_each(|why| (guest.post)(Post::End(why.json())));
            self.call_the_roll(None);
            self.post();
        }
    }

    pub fn person(&self, greeting: &Greeting) -> Result<Person, Rebuff> {
        self.table.game.person_with(&greeting.secret).ok_or(Rebuff::Revoked)
    }

    /// Gives a connection a seat, and posts it the answer to its greeting.
    pub fn join(
        &mut self,
        greeting: Greeting,
        post: impl FnMut(Post) + Send + 'static,
    ) -> Result<SeatId, Rebuff> {
        let (who, started) = (self.person(&greeting)?, Instant::now());
        // A client that comes back may have left a connection that the host still thinks is open.
        let before = self.seat_of(&greeting).filter(|_| greeting.client != 0);
        let theirs: Vec<SeatId> = self
            .company
            .guests
            .iter()
            .filter(|(_, guest)| guest.greeting.secret == greeting.secret)
            .map(|(&id, _)| id)
            .collect();
        let oldest = theirs.first().copied().filter(|_| theirs.len() >= limits::SEATS_PER_PERSON);
        if let Some(mut old) = before.or(oldest).and_then(|id| self.company.guests.remove(&id)) {
            (old.post)(Post::End(Rebuff::Replaced.json()));
        }
        if self.company.guests.is_empty() {
            self.company.find_overlays(&self.table);
        }
        let last = self.table.together(|table| table.note_client(who, greeting.client));
        let (id, name) = (SeatId(self.count), self.table.game.person_name(who).to_owned());
        self.count += 1;
        self.company
            .guests
            .insert(id, Guest { seat: Seat::new(who), greeting, waiting: Vec::new(), post: Box::new(post) });
        self.call_the_roll(Some(id));
        // A full disk keeps nobody from watching.
        let value = json!({ "name": name, "gm": who == Person::Gm, "last": last.unwrap_or_default() });
        self.company.guests.entry(id).and_modify(|guest| guest.seal(Some((Ok(value), started.elapsed()))));
        self.post();
        Ok(id)
    }

    pub fn leave(&mut self, id: SeatId) {
        self.show_out(id, None);
    }

    /// The newest with a greeting's secret and client.
    pub fn seat_of(&self, greeting: &Greeting) -> Option<SeatId> {
        self.person(greeting).ok()?;
        let mut guests = self.company.guests.iter().rev();
        guests
            .find(|(_, guest)| {
                guest.greeting.secret == greeting.secret && guest.greeting.client == greeting.client
            })
            .map(|(&id, _)| id)
    }

    /// Answers guests' lines, with one wait for the disk. Nothing is posted until all are saved.
    pub fn serve(&mut self, lines: &[(SeatId, String)]) {
        let Self { table, company, .. } = self;
        let each = |table: &mut Table, company: &mut Company, is_alone: bool| {
            let events = lines.iter().map(|(id, line)| company.answer(table, *id, line, is_alone));
            events.collect::<Result<Vec<_>>>()
        };
        let together = (lines.len() > 1).then(|| table.together(|table| each(table, company, false)));
        if matches!(together, Some(Err(_))) {
            // Seats have been following what is now taken back.
            company.restart(table);
        }
        let events = together.and_then(Result::ok).or_else(|| each(table, company, true).ok());
        self.unwatched.extend(events.into_iter().flatten().flatten().filter(|_| self.is_watched));
        self.unwatched.drain(..self.unwatched.len().saturating_sub(MOST_UNWATCHED_EVENTS));
        self.post();
    }

    /// Runs a command of the GM at the host's own window.
    pub fn run(&mut self, line: &str) -> Reply {
        let reply = self.table.run(Person::Gm, line);
        self.company.tell(&mut self.table, &reply.events, None, false);
        self.post();
        reply
    }

    pub fn has_events(&self) -> bool {
        !self.unwatched.is_empty()
    }

    /// None are kept until this is first called.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.is_watched = true;
        std::mem::take(&mut self.unwatched)
    }

    /// Whether some guest has yet to be told of ground that is on their screen.
    pub fn is_behind(&self) -> bool {
        self.company.guests.values().any(|guest| guest.seat.is_behind())
    }

    /// Tells each of them a little of it.
    pub fn catch_up(&mut self) {
        let (started, Company { guests, overlays, .. }) = (Instant::now(), &mut self.company);
        while started.elapsed() < CATCHING_UP && guests.values().any(|guest| guest.seat.is_behind()) {
            for guest in guests.values_mut().filter(|guest| guest.seat.is_behind()) {
                guest.seat.catch_up(&mut self.table, overlays);
                guest.seal(None);
            }
        }
        self.post();
    }

    /// `None` unless the seat was told of that art.
    pub fn tile(&self, id: SeatId, key: TileKey) -> Option<TileOrder> {
        self.company.guests.get(&id)?.seat.tile(key)
    }

    /// A PNG that the seat was told of.
    pub fn picture(&self, id: SeatId, picture: PictureId) -> Option<Vec<u8>> {
        self.table
            .picture_file(self.company.guests.get(&id)?.seat.picture(picture)?)
            .map_err(|_: Refusal| ())
            .ok()
    }
}
