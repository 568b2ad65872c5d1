//! Every command, each defined once.
//!
//! A command should check all that it can before it changes anything. One that fails later is still
//! refused whole, but the game must then be read from its file again.

mod chat;
mod chunks;
mod doors;
mod editor;
mod extras;
mod fog;
mod lights;
mod maps;
mod mazes;
mod moves;
mod overlays;
mod paths;
mod players;
mod portals;
mod revisions;
mod scripts;
mod session;
mod sources;
mod survival;
mod tokens;
mod turns;
mod walls;

pub(crate) use extras::spawn;
pub(crate) use scripts::Call;

use std::sync::LazyLock;

use serde_json::Value;

pub(crate) use moves::{Arrival, free_places};

use crate::act::Act;
use crate::error::{Result, refuse};
use crate::language::{self, Args, Grammar, Word};
use crate::{Person, Reply, Table};

#[derive(Clone, Copy)]
pub(crate) struct Command {
    /// Its grammar, as `language::grammar` reads it.
    pub(crate) usage: &'static str,
    /// Its first sentence stands alone in lists.
    pub(crate) about: &'static str,
    pub(crate) example: &'static str,
    pub(crate) is_gms: bool,
    run: fn(&mut Act, &Args) -> Result<Value>,
}

pub(crate) const FAMILIES: [(&str, &[Command]); 26] = [
    ("The game", session::COMMANDS),
    ("Players", players::COMMANDS),
    ("Chat", chat::COMMANDS),
    ("Maps", maps::COMMANDS),
    ("Tokens", tokens::COMMANDS),
    ("Moving", moves::COMMANDS),
    ("The turn order", turns::COMMANDS),
    ("Locks and paths", paths::COMMANDS),
    ("Doors", doors::COMMANDS),
    ("Walls", walls::COMMANDS),
    ("Lights", lights::COMMANDS),
    ("Fog", fog::COMMANDS),
    ("Overlays", overlays::COMMANDS),
    ("Labyrinths", mazes::COMMANDS),
    ("Survival checks", survival::COMMANDS),
    ("Stitching", chunks::COMMANDS),
    ("Portals", portals::COMMANDS),
    ("The editor's objects", editor::objects::COMMANDS),
    ("Groups", editor::groups::COMMANDS),
    ("Groups, maps and packs", editor::exchange::COMMANDS),
    ("Layers", editor::layers::COMMANDS),
    ("Cells", editor::cells::COMMANDS),
    ("Placeables", editor::placing::COMMANDS),
    ("Making masks", editor::masks::COMMANDS),
    ("Using masks", editor::stencilling::COMMANDS),
    ("Calling scripts", scripts::COMMANDS),
];

/// These work while the GM's map lacks its pack, since they are how that is mended, or cannot wait.
const NEED_NO_PACK: [&str; 16] = [
    "lock",
    "say",
    "whisper",
    "player list",
    "player invite",
    "player remove",
    "help",
    "as",
    "save copy",
    "pack add",
    "pack update",
    "map add",
    "maze add",
    "map list",
    "map use",
    "map remove",
];

impl Command {
    pub(crate) fn is_open_to(&self, who: Person) -> bool {
        !self.is_gms || who == Person::Gm
    }
}

const COUNT: usize = {
    let (mut count, mut family) = (0, 0);
    while family < FAMILIES.len() {
        (count, family) = (count + FAMILIES[family].1.len(), family + 1);
    }
    count
};

/// A page completes commands and runs none, so there they lead to no code for it to download.
static IN_ORDER: [Command; COUNT] = {
    let (mut all, mut filled, mut families) = ([FAMILIES[0].1[0]; COUNT], 0, FAMILIES.as_slice());
    while let [(_, family), later @ ..] = families {
        all.split_at_mut(filled).1.split_at_mut(family.len()).0.copy_from_slice(family);
        (filled, families) = (filled + family.len(), later);
    }
    while cfg!(target_family = "wasm") && filled > 0 {
        filled -= 1;
        all[filled].run = |_, _| refuse!("only a host runs commands");
    }
    all
};

pub(crate) fn all() -> &'static [(&'static Command, Grammar)] {
    static ALL: LazyLock<Vec<(&Command, Grammar)>> =
        LazyLock::new(|| IN_ORDER.iter().map(|command| (command, Grammar::new(command.usage))).collect());
    &ALL
}

pub(crate) fn run(table: &mut Table, who: Person, words: &[Word]) -> Result<Reply> {
    let mut act = Act::new(table, who);
    let (outcome, is_gm) = (perform(&mut act, words), act.is_gm());
    match outcome.and_then(|value| act.finish(value)) {
        Err(refusal) if refusal.is_about_pack && !is_gm => {
            refuse!("that map cannot be played just now; ask the GM")
        }
        other => other,
    }
}

fn perform(act: &mut Act, words: &[Word]) -> Result<Value> {
    let (command, grammar, named) = language::find(act.who, words)?;
    let args = grammar.parse(&words[named..], words[named - 1].span.end)?;
    let gms_map = (act.is_gm() && !NEED_NO_PACK.contains(&&*grammar.name)).then_some(act.game().gm_map());
    gms_map.map(|map| act.table.scenery(map)).transpose()?;
    act.step.command.clone_from(&grammar.name);
    (command.run)(act, &args)
}
