//! The `.fsgame` file: an SQLite database of the game's present state. `docs/game-format.md`
//! describes it.

mod bands;
mod ground;
mod lock;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rusqlite::{Connection, OpenFlags, OptionalExtension, Params, params_from_iter, types::Value};

use crate::error::Result;
use crate::game::Record;
use crate::{Error, Game, Refusal};
use lock::Lock;

/// The newest game format, which this build writes.
const FORMAT: i32 = 4;
/// "FSGM", which tells a game from any other SQLite file.
const APPLICATION_ID: i32 = 0x4653_474d;
/// Each table's name, its count of columns, and their definition.
const TABLES: [(&str, usize, &str); 9] = [
    ("records", 2, "(key TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID"),
    (
        "fog",
        5,
        "(map INTEGER, layer INTEGER, y INTEGER, x INTEGER, dots BLOB NOT NULL, PRIMARY KEY (map, layer, y, x))",
    ),
    (
        "history",
        4,
        "(person INTEGER, undone INTEGER, number INTEGER, step TEXT NOT NULL, PRIMARY KEY (person, undone, number))",
    ),
    (
        "receipts",
        4,
        "(person INTEGER, number INTEGER, ok INTEGER NOT NULL, answer TEXT NOT NULL, PRIMARY KEY (person, number))",
    ),
    ("pictures", 3, "(id INTEGER PRIMARY KEY, crc INTEGER NOT NULL, png BLOB NOT NULL)"),
    (
        "ground",
        6,
        "(map INTEGER, y INTEGER, x INTEGER, key TEXT, can_shift INTEGER NOT NULL, record TEXT NOT NULL, PRIMARY KEY (map, y, x, key))",
    ),
    ("chat", 4, "(number INTEGER PRIMARY KEY, sender INTEGER, receiver INTEGER, message TEXT NOT NULL)"),
    (
        "clients",
        3,
        "(number INTEGER PRIMARY KEY, person INTEGER NOT NULL, client INTEGER NOT NULL, UNIQUE (person, client))",
    ),
    ("bands", 3, "(id INTEGER PRIMARY KEY, crc INTEGER NOT NULL, lz4 BLOB NOT NULL, UNIQUE (crc, id))"),
];

pub(crate) struct Store(Arc<Mutex<Open>>);

struct Open {
    /// It closes before the lock is let go.
    db: Connection,
    _lock: Option<Lock>,
}

/// Content decides. Only a file too short to tell goes by its name.
pub fn is_game(path: &Path) -> bool {
    let mut start = [0; 16];
    match std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)) {
        Ok(()) => start == *b"SQLite format 3\0",
        Err(_) => !path.is_dir() && path.extension().is_some_and(|end| end.eq_ignore_ascii_case("fsgame")),
    }
}

/// The name of one of the files that lie beside an open game.
fn beside(game: &Path, suffix: &str) -> PathBuf {
    let mut name = game.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    // These flags neither create a file nor read its name as a URI.
    Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)
}

/// Each format so far has only added tables.
fn bring_up_to_date(db: &Connection) -> rusqlite::Result<()> {
    let tables =
        TABLES.map(|(name, _, columns)| format!("CREATE TABLE IF NOT EXISTS {name} {columns};")).concat();
    db.execute_batch(&format!(
        "BEGIN; PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT}; {tables} COMMIT"
    ))
}

impl Store {
    pub(crate) fn in_memory() -> Result<Self> {
        Self::blank(Connection::open_in_memory()?)
    }

    fn blank(db: Connection) -> Result<Self> {
        bring_up_to_date(&db)?;
        Ok(Self::on(db, None))
    }

    fn open_part(&self) -> MutexGuard<'_, Open> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn on(db: Connection, lock: Option<Lock>) -> Self {
        db.set_prepared_statement_cache_capacity(32);
        Self(Arc::new(Mutex::new(Open { db, _lock: lock })))
    }

    /// `path` must be canonical. A store opened only to read sees the game as it was then, and may
    /// be opened while another process plays.
    pub(crate) fn open(path: &Path, writes: bool) -> Result<Self> {
        let not_a_game = || Refusal::new("it is not a game; `farscroll new` makes one");
        if !is_game(path) {
            return Err(not_a_game());
        }
        let db = connect(path)?;
        let number = |name: &str| db.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
        if number("application_id")? != APPLICATION_ID {
            return Err(not_a_game());
        }
        let found = number("user_version")?;
        if found > FORMAT {
            return Err(Refusal::new(format!(
                "made in game format {found}, and this Farscroll reads up to format {FORMAT}; update Farscroll"
            )));
        }
        let lock = writes.then(|| Lock::take(beside(path, "-lock"))).transpose()?;
        db.execute_batch(match writes {
            true => "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON",
            false => "PRAGMA query_only = ON; BEGIN",
        })?;
        if writes && found < FORMAT {
            bring_up_to_date(&db)?;
        }
        Ok(Self::on(db, lock))
    }

    /// Writes all that this store holds, with `changed` records in place of its own, as a new game.
    /// The file appears whole or not at all, and never replaces another.
    pub(crate) fn copy_to(&self, path: &Path, folder: &Path, changed: &[Record]) -> Result<(), Error> {
        let unwritable =
            |cause: &dyn std::fmt::Display| Error::in_file(path, format!("cannot be written: {cause}"));
        // Made this way it has a file's usual permissions, and not a temporary one's.
        let file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path));
        let file = file.map_err(|cause| unwritable(&cause.kind()))?;
        self.fill(file.path(), changed).map_err(|cause| unwritable(&cause))?;
        file.as_file().sync_all().map_err(|cause| unwritable(&cause))?;
        if !path.exists() {
            // SQLite would replay the log of a deleted game of this name onto the new one.
            _ = ["-wal", "-shm"].map(|suffix| std::fs::remove_file(beside(path, suffix)));
        }
        file.persist_noclobber(path).map_err(|cause| unwritable(&cause.error))?;
        Ok(())
    }

    fn fill(&self, path: &Path, changed: &[Record]) -> Result<()> {
        let db = connect(path)?;
        db.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
        let copy = Self::blank(db)?;
        copy.begin()?;
        for (table, columns, _) in TABLES {
            let insert = format!("INSERT INTO {table} VALUES ({})", vec!["?"; columns].join(","));
            self.each(&format!("SELECT * FROM {table}"), (), |row| {
                let values =
                    (0..columns).map(|column| row.get(column)).collect::<rusqlite::Result<Vec<Value>>>()?;
                copy.write(&insert, params_from_iter(values))
            })?;
        }
        changed.iter().try_for_each(|record| copy.put(record))?;
        copy.commit()?;
        Ok(copy.open_part().db.execute_batch("PRAGMA journal_mode = WAL")?)
    }

    pub(crate) fn load(&self) -> Result<Game> {
        let mut game = Game::default();
        self.each("SELECT record FROM records", (), |row| {
            game.put(serde_json::from_str(row.get_ref(0)?.as_str().map_err(Refusal::storage)?)?);
            Ok(())
        })?;
        Ok(game)
    }

    pub(crate) fn put(&self, record: &Record) -> Result<()> {
        let block = record.block();
        block.map(|block| self.put_with_block(block, record)).transpose()?;
        match record.key()? {
            (_, true) if block.is_some() => Ok(()),
            (key, true) => {
                self.write("REPLACE INTO records VALUES (?, ?)", (key, serde_json::to_string(record)?))
            }
            (key, false) => self.write("DELETE FROM records WHERE key = ?", [key]),
        }
    }

    pub(crate) fn write(&self, sql: &str, values: impl Params) -> Result<()> {
        self.open_part().db.prepare_cached(sql)?.execute(values)?;
        Ok(())
    }

    /// The first row of a query, as a tuple.
    pub(crate) fn first<T>(&self, sql: &str, values: impl Params) -> Result<Option<T>>
    where
        T: for<'a> TryFrom<&'a rusqlite::Row<'a>, Error = rusqlite::Error>,
    {
        Ok(self.open_part().db.prepare_cached(sql)?.query_row(values, |row| T::try_from(row)).optional()?)
    }

    /// `take` must not use this store.
    pub(crate) fn each(
        &self,
        sql: &str,
        values: impl Params,
        mut take: impl FnMut(&rusqlite::Row) -> Result<()>,
    ) -> Result<()> {
        let open = self.open_part();
        let mut query = open.db.prepare_cached(sql)?;
        let mut rows = query.query(values)?;
        while let Some(row) = rows.next()? {
            take(row)?;
        }
        Ok(())
    }

    pub(crate) fn begin(&self) -> Result<()> {
        self.write("BEGIN IMMEDIATE", ())
    }

    /// Returns once the changes are on the disk.
    pub(crate) fn commit(&self) -> Result<()> {
        self.write("COMMIT", ())
    }

    pub(crate) fn roll_back(&self) -> Result<()> {
        // SQLite has already done this after some failures.
        if self.open_part().db.is_autocommit() { Ok(()) } else { self.write("ROLLBACK", ()) }
    }

    /// Moves what the log holds into the game's own file.
    pub(crate) fn checkpoint(&self) -> Result<()> {
        self.each("PRAGMA wal_checkpoint(PASSIVE)", (), |_| Ok(()))
    }
}
