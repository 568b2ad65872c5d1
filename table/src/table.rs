//! An open game, and the one road by which it changes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use farscroll_world::{Pack, Rect, Scenery};
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::act::Act;
use crate::easel::Easel;
use crate::error::Result;
use crate::fog::Fog;
use crate::game::Record;
use crate::history::Change;
use crate::receipts::Receipt;
use crate::store::Store;
use crate::{
    Board, Error, Game, Importer, MapId, PackRef, Person, Refusal, Reply, commands, language, quoted,
};

pub struct Table {
    pub(crate) game: Game,
    pub(crate) store: Store,
    pub(crate) fog: Fog,
    /// As the user gave it. `None` for a game that is only in memory.
    path: Option<PathBuf>,
    /// Canonical. Packs are found from here.
    pub(crate) folder: PathBuf,
    pub(crate) importer: Importer,
    /// By fingerprint, each with where it was found.
    pub(crate) packs: FxHashMap<u64, (Arc<Pack>, PathBuf)>,
    pub(crate) sceneries: FxHashMap<MapId, Scenery>,
    pub(crate) easel: Easel,
    pub(crate) journal: Journal,
    /// A seed, and how often each person has rolled.
    pub(crate) fixed_dice: Option<(u64, FxHashMap<u32, i64>)>,
    /// The name of the GM whose line is being answered, unless that is the one whose game it is.
    pub(crate) other_gm: Option<String>,
    /// Whether memory may differ from the file, after a failure.
    is_stale: bool,
    revision: u64,
}

/// All that the last command changed, whether or not it can be undone.
#[derive(Default)]
pub(crate) struct Journal {
    pub(crate) changes: Vec<Change>,
    /// Where chunks may now lie otherwise.
    pub(crate) relaid: Vec<(MapId, Rect)>,
}

/// The canonical folder of a game that does not exist yet.
pub fn folder_for_new(path: &Path) -> Result<PathBuf, Error> {
    if path.symlink_metadata().is_ok() {
        return Err(Error::in_file(path, "it already exists, and a new game never replaces a file"));
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    folder.canonicalize().map_err(|cause| Error::in_file(path, format!("its folder cannot be used: {cause}")))
}

impl Table {
    fn on(store: Store, path: Option<PathBuf>, folder: PathBuf, importer: Importer) -> Result<Self> {
        let (game, fog) = (store.load()?, Fog::default());
        let (packs, sceneries, journal, fixed_dice) = Default::default();
        Ok(Self {
            game,
            store,
            fog,
            path,
            folder,
            importer,
            packs,
            sceneries,
            easel: Easel::default(),
            journal,
            fixed_dice,
            other_gm: None,
            is_stale: false,
            revision: 0,
        })
    }

    /// Writes a new game with a map for each pack, or with an open grid if there is none.
    pub fn create(path: &Path, packs: &[PathBuf], importer: Importer) -> Result<()> {
        let mut lines: Vec<String> =
            packs.iter().map(|pack| format!("pack add {}", quoted(&pack.to_string_lossy()))).collect();
        lines.extend(packs.is_empty().then(|| "map add Grid".to_owned()));
        Self::create_by(path, &lines, importer).map(drop)
    }

    /// Writes the new game that some commands make, of which the first must add a map. Returns the last
    /// one's value.
    pub fn create_by(path: &Path, lines: &[String], importer: Importer) -> Result<Value> {
        let mut table = Self::on(Store::in_memory()?, None, folder_for_new(path)?, importer)?;
        let listed = std::fs::read_dir(&table.folder)
            .map(|files| files.flatten().map(|file| file.path()).collect::<Vec<_>>());
        let made = table
            .set_up(lines)
            .and_then(|value| Ok(table.store.copy_to(path, &table.folder, &[]).map(|()| value)?));
        if let (Err(_), Ok(listed)) = (&made, listed) {
            // The packs that were made for it would only be litter.
            let packs = table.packs.values().map(|(_, pack)| pack);
            packs
                .filter(|pack| pack.parent() == Some(&table.folder) && !listed.contains(pack))
                .for_each(|pack| _ = std::fs::remove_file(pack));
        }
        made
    }

    /// Runs commands that cannot be undone afterwards, and returns the last one's value.
    pub fn set_up(&mut self, lines: &[String]) -> Result<Value> {
        let value = lines.iter().try_fold(Value::Null, |_, line| self.run(Person::Gm, line).outcome)?;
        self.store.write("DELETE FROM history", ()).map(|()| value)
    }

    /// A game that has no file, and no map until a command adds one. In it, [`BUILT_IN`](crate::BUILT_IN)
    /// stands for `pack`.
    pub fn unsaved(pack: Arc<Pack>, importer: Importer) -> Result<Self> {
        let folder = Path::new(".").canonicalize().unwrap_or_default();
        let mut table = Self::on(Store::in_memory()?, None, folder, importer)?;
        table.packs.insert(0, (pack, PathBuf::new()));
        Ok(table)
    }

    /// A game on one pack that is never saved.
    pub fn in_memory(pack: Arc<Pack>) -> Result<Self> {
        let board = Board::of_pack(pack.manifest().title.clone(), PackRef::unsaved(0), pack.manifest());
        let mut table = Self::unsaved(Arc::clone(&pack), Importer::NONE)?;
        let mut act = Act::new(&mut table, Person::Gm);
        let id = MapId(act.new_id()?);
        act.put(Record::Map(id, Some(board)))?;
        commands::spawn(&mut act, id, &pack, pack.map().layer().placements())?;
        Ok(table)
    }

    /// A game that is never saved, with one of this one's labyrinths and nothing else. None of it has
    /// been seen.
    pub fn afresh(&mut self, map: MapId) -> Result<Self> {
        self.shelf(map)?;
        let mut table = Self::on(Store::in_memory()?, None, self.folder.clone(), self.importer)?;
        table.packs.clone_from(&self.packs);
        let last_id = Record::Setting(crate::game::Setting::LastId, None);
        let records = [Record::Map(map, None), Record::Shelf(map, None), last_id];
        records.iter().try_for_each(|like| table.put(self.game.current(like))).map(|()| table)
    }

    /// Opens a game to play. No other process can then do so.
    pub fn open(path: &Path, importer: Importer) -> Result<Self, Error> {
        Self::open_file(path, true, importer)
    }

    /// Opens a game as it now stands, even while it is being played. Every command is refused.
    pub fn open_to_read(path: &Path) -> Result<Self, Error> {
        Self::open_file(path, false, Importer::NONE)
    }

    fn open_file(path: &Path, writes: bool, importer: Importer) -> Result<Self, Error> {
        let real = path.canonicalize().map_err(|cause| Error::in_file(path, cause))?;
        let folder = real.parent().unwrap_or(&real).to_owned();
        let table = Store::open(&real, writes)
            .and_then(|store| Self::on(store, Some(path.to_owned()), folder, importer));
        match table.map_err(|cause| Error::in_file(path, cause))? {
            table if table.game.maps.is_empty() => Err(Error::in_file(path, "it is damaged: it has no map")),
            table => Ok(table),
        }
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// A number that changes whenever the game may have.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// What the game now has under a record's key, whether it holds it or has only saved it.
    pub(crate) fn current(&self, like: &Record) -> Result<Record> {
        let key = |record: &Record| record.key().ok().map(|(key, _)| key);
        let site =
            if let Record::Fixture(id, _) = like { Record::Fixture(*id, None).block() } else { like.block() };
        let saved = site.map(|(map, at)| self.store.records_of(map, at)).transpose()?.unwrap_or_default();
        Ok(saved
            .into_iter()
            .find(|record| key(record) == key(like))
            .unwrap_or_else(|| self.game.current(like)))
    }

    /// Changes memory and the open transaction alike.
    pub(crate) fn put(&mut self, record: Record) -> Result<()> {
        self.revision += 1;
        self.save_and_show(&record)?;
        // Seats learn of a layer's contents from the ground that is relaid.
        if !matches!(record, Record::Cells(..) | Record::Placeable(..)) {
            self.journal.changes.push(Change { before: self.game.current(&record), after: record.clone() });
        }
        self.game.put(record);
        Ok(())
    }

    pub(crate) fn note_change(&mut self) {
        self.revision += 1;
    }

    /// Checks one command, applies it and saves it. If it is refused, nothing has changed.
    pub fn run(&mut self, who: Person, line: &str) -> Reply {
        let replies = self.run_all(who, &[line], false);
        replies.into_iter().next().unwrap_or_else(|| Refusal::new("there is no command").into())
    }

    /// As [`Self::run`] for each line, with one wait for the disk. It ends at the first refusal unless
    /// it is to `keep_going`.
    pub fn run_all(&mut self, who: Person, lines: &[&str], keep_going: bool) -> Vec<Reply> {
        let answered = self.together(|table| {
            let mut replies: Vec<Reply> = Vec::with_capacity(lines.len());
            for line in lines {
                replies.push(table.answer(who, 0, line)?);
                if !keep_going && replies.last().is_some_and(|reply| reply.outcome.is_err()) {
                    break;
                }
            }
            Ok(replies)
        });
        answered.unwrap_or_else(|failure| {
            if lines.len() <= 1 {
                return vec![self.after_failure(who, failure).into()];
            }
            let (first, second) = lines.split_at(lines.len() / 2);
            let mut replies = self.run_all(who, first, keep_going);
            if keep_going || replies.iter().all(|reply| reply.outcome.is_ok()) {
                replies.extend(self.run_all(who, second, keep_going));
            }
            replies
        })
    }

    /// What someone is told of a command that was taken back. Where the game's file is, only the GM learns.
    pub(crate) fn after_failure(&self, who: Person, failure: Refusal) -> Refusal {
        let name =
            self.path.as_deref().filter(|_| who == Person::Gm).unwrap_or(Path::new("the game")).display();
        let unsaved = format!("{name}: cannot be saved: {failure}. The command was not carried out");
        if failure.is_storage { Refusal::new(unsaved) } else { failure }
    }

    /// Saves all that `work` does, or if anything fails, none of it.
    pub(crate) fn together<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let done =
            self.recover().and_then(|()| self.store.begin()).and_then(|()| work(self)).and_then(|value| {
                self.fog.save(&self.store)?;
                self.store.commit().map(|()| value)
            });
        self.is_stale = done.is_err();
        // If this fails too, the next command tries again.
        _ = self.recover();
        done
    }

    /// Goes back to what the file holds.
    fn recover(&mut self) -> Result<()> {
        if self.is_stale {
            (self.fog, self.sceneries, self.easel, self.journal) = Default::default();
            self.revision += 1;
            self.store.roll_back()?;
            let saved = self.store.load()?;
            self.game.connected = std::mem::replace(&mut self.game, saved).connected;
            self.is_stale = false;
        }
        Ok(())
    }

    pub(crate) fn clear_journal(&mut self) {
        self.journal.changes.clear();
        self.journal.relaid.clear();
        self.fog.changed.clear();
    }

    /// Fails if the command fails after it has changed something.
    pub(crate) fn answer(&mut self, who: Person, client: u32, line: &str) -> Result<Reply> {
        self.clear_journal();
        let ([own, scripts], words) = match language::numbered(line) {
            Ok(parts) => parts,
            Err(refusal) => return Ok(refusal.into()),
        };
        if scripts.is_some() && client == 0 {
            return Ok(Refusal::new("a line may have only one !N").into());
        }
        // A client numbers every line, so a script that it runs has its own numbers second.
        let receipts =
            [(client, own), (0, scripts)].map(|(client, number)| Some(Receipt::new(who, client, number?)));
        for receipt in receipts.iter().flatten() {
            if let Some(reply) = receipt.find(&self.store)? {
                return Ok(reply);
            }
        }
        let revision = self.revision;
        let reply = match commands::run(self, who, &words) {
            Ok(reply) => reply,
            Err(refusal) if refusal.is_storage || self.revision != revision => return Err(refusal),
            Err(refusal) => refusal.into(),
        };
        receipts.iter().flatten().try_for_each(|receipt| receipt.keep(&self.store, &reply))?;
        Ok(reply)
    }

    /// Makes every roll follow from a seed, for tests and demonstrations.
    pub fn fix_dice(&mut self, seed: u64) {
        self.fixed_dice = Some((seed, FxHashMap::default()));
    }

    /// For a quiet moment: makes the game's own file whole, without its log beside it.
    pub fn settle(&self) {
        if let Err(cause) = self.store.checkpoint() {
            tracing::debug!("the log stays for now: {cause}");
        }
    }
}
