//! A hall and its clients in one process, with the test as the network between them.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use farscroll_table::{
    Audience, Client, Greeting, Hall, Heard, Knowledge, Mirror, Person, Post, Reply, SeatId, Table,
};
use farscroll_world::{DVec2, Rect};
use serde_json::Value;

pub struct Visitor {
    pub name: String,
    pub client: Client,
    pub seat: Option<SeatId>,
    /// On their way to the host, and from it.
    pub up: VecDeque<String>,
    pub down: Arc<Mutex<VecDeque<String>>>,
    /// Every message that has arrived.
    pub record: Vec<String>,
    pub replies: Vec<(i64, Reply)>,
}

pub fn greeting(table: &Table, name: &str, client: u32) -> Greeting {
    let who = table.game().player_named(name).map_or(Person::Gm, Person::Player);
    format!("join 1 {} {client}", table.game().invites(who)[0]).parse().unwrap()
}

impl Visitor {
    pub fn join(hall: &mut Hall, name: &str) -> Self {
        let client = Client::new(Mirror::new(Arc::new(|_| Box::pin(async { None }))));
        let (up, down, record, replies) = Default::default();
        let mut visitor = Self { name: name.to_owned(), client, seat: None, up, down, record, replies };
        visitor.connect(hall);
        visitor.settle(hall);
        visitor
    }

    pub fn connect(&mut self, hall: &mut Hall) {
        self.lose();
        let down = Arc::clone(&self.down);
        let post = move |(Post::Push(text) | Post::Answer(text, _) | Post::End(text))| {
            down.lock().unwrap().push_back(text)
        };
        self.seat = Some(hall.join(greeting(hall.table(), &self.name, 7), post).unwrap());
        self.client.connect();
    }

    /// Whatever was on its way is lost. The host is not told.
    pub fn lose(&mut self) {
        (self.seat, self.up, self.down) = Default::default();
        self.client.disconnect();
    }

    /// The next line for the host.
    pub fn next_line(&mut self) -> Option<(SeatId, String)> {
        self.up.extend(self.client.take_outgoing());
        self.seat.zip(self.up.pop_front())
    }

    /// Returns whether a message had come.
    pub fn hear(&mut self) -> bool {
        let Some(text) = self.down.lock().unwrap().pop_front() else { return false };
        if let Heard::Reply(number, reply) =
            self.client.hear(&text).unwrap_or_else(|fault| panic!("{fault}: {text}"))
        {
            self.replies.push((number, reply));
        }
        self.client.mirror.tidy(|_| false);
        self.record.push(text);
        true
    }

    pub fn settle(&mut self, hall: &mut Hall) {
        while let Some(line) = self.next_line() {
            hall.serve(&[line]);
        }
        while hall.is_behind() {
            hall.catch_up();
        }
        while self.hear() {}
    }

    pub fn give(&mut self, hall: &mut Hall, line: &str) -> Result<Value, String> {
        self.client.command(line).unwrap();
        self.settle(hall);
        self.replies.last().unwrap().1.outcome.clone().map_err(|refusal| refusal.message)
    }

    pub fn look_at(&mut self, hall: &mut Hall, area: Rect) {
        self.client.look_at(area);
        self.settle(hall);
        assert!(self.client.is_idle());
    }

    /// The events of one type in all that has come since some message.
    pub fn events(&self, since: usize, kind: &str) -> Vec<Value> {
        let letters = self.record[since..].iter().map(|text| serde_json::from_str::<Value>(text).unwrap());
        letters
            .flat_map(|letter| letter["events"].as_array().unwrap().clone())
            .filter(|event| event["type"] == kind)
            .collect()
    }

    /// Checks what the client holds against what the table itself says that its person has.
    #[track_caller]
    pub fn check(&mut self, table: &mut Table, context: &str) {
        let who = table.game().player_named(&self.name).map_or(Person::Gm, Person::Player);
        let (mirror, audience) = (&mut self.client.mirror, Audience::from(who));
        let (told, context) = (Audience::from(mirror.who()), format!("{}, {context}", self.name));
        let tokens = |known: &mut dyn Knowledge, audience: Audience| {
            let (mut ids, game) = (known.known_tokens(audience).unwrap(), known.game());
            ids.retain(|id| {
                game.tokens[id].is_open_to(audience) || Some(game.tokens[id].map) == game.map_of(audience)
            });
            let describe = |id| {
                let token = known.game().tokens[&id].clone();
                let is_buried =
                    audience != Audience::Gm && known.is_buried(token.map, token.at).unwrap_or(false);
                let own = token.is_open_to(audience).then_some((
                    token.hp,
                    if is_buried { 0.1 } else { token.sight },
                    token.hidden,
                    token.owners.len(),
                ));
                format!(
                    "{} {} {} {:?} {:?} {own:?}",
                    token.name, token.at, token.size, token.markers, token.light
                )
            };
            ids.into_iter().map(describe).collect::<std::collections::BTreeSet<_>>()
        };
        assert_eq!(tokens(mirror, told), tokens(table, audience), "{context}");
        let names = |known: &dyn Knowledge| {
            known
                .game()
                .players
                .values()
                .map(|player| (player.name.clone(), player.colour))
                .collect::<Vec<_>>()
        };
        assert_eq!(names(mirror), names(table), "{context}");
        let (turns, here) = (table.turns(audience), table.game().map_of(audience));
        assert_eq!(mirror.turns(told), turns, "{context}");
        for name in table.game().tokens.values().map(|token| &token.name) {
            assert_eq!(
                mirror.path_of(told, None, name),
                table.path_of(audience, here, name),
                "{name}, {context}"
            );
        }
        let (Some(map), Some(their_map)) = (table.game().map_of(audience), mirror.game().map_of(told)) else {
            return assert_eq!(table.game().map_of(audience), mirror.game().map_of(told), "{context}");
        };
        let eyes = if who == Person::Gm {
            Vec::new()
        } else {
            table.eyes(map, audience, &Default::default()).unwrap()
        };
        let vision = table.vision(map, eyes, &Default::default()).unwrap();
        let their_eyes = if who == Person::Gm {
            Vec::new()
        } else {
            mirror.eyes(their_map, told, &Default::default()).unwrap()
        };
        let their_vision = mirror.vision(their_map, their_eyes, &Default::default()).unwrap();
        let spills: Vec<_> =
            mirror.spills().iter().map(|spill| (spill.outlines()[0].clone(), spill.afar)).collect();
        let (mut seen, mut wrong) = (0, Vec::new());
        let edge = table.scenery(map).unwrap().edge();
        for eye in vision.eyes.iter().filter(|eye| edge.is_none_or(|edge| edge.contains(eye.sight.eye()))) {
            let area = eye.sight.bounds().overlap(Rect::about(eye.sight.eye(), 25.0)).unwrap_or_default();
            let (fog, their_fog) = (
                table.explored(map, audience, area).unwrap(),
                mirror.explored(their_map, told, area).unwrap(),
            );
            for square in farscroll_world::lattice(area.min.floor().as_ivec2(), area.max.ceil().as_ivec2()) {
                let at = square.as_dvec2() + DVec2::new(0.43, 0.61);
                if edge.is_some_and(|edge| !edge.contains(at)) {
                    continue;
                }
                assert!(
                    !area.contains(at) || fog.contains(at) == their_fog.contains(at),
                    "fog at {at}, {context}"
                );
                let is_spilt = spills
                    .iter()
                    .any(|(lit, afar)| lit.contains(at) && (*afar || their_vision.is_in_sight(at)));
                seen += usize::from(vision.sees(at));
                wrong.extend((vision.sees(at) != (their_vision.sees(at) || is_spilt)).then_some(at));
            }
        }
        // A spill's rim is a polygon, and a light's a circle.
        assert!(
            wrong.len() <= if spills.is_empty() { 0 } else { 3 + seen / 20 },
            "{context}: of {seen} squares, sight differs at {wrong:?}"
        );
    }
}

#[track_caller]
pub fn gm(hall: &mut Hall, script: &str) -> Value {
    let run = |line: &str| hall.run(line).outcome.unwrap_or_else(|refusal| panic!("{line}: {refusal}"));
    script.lines().map(run).last().unwrap_or_default()
}
