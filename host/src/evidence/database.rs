//! Consistent copies of SQLite databases, and what they hold.

use std::{
    collections::BTreeMap,
    fs,
    io::{self, Read},
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

use rusqlite::{
    Connection, ErrorCode, OpenFlags,
    backup::{Backup, StepResult},
    types::ValueRef,
};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::source::{self, Held};
use crate::contract::sha256;

pub const MAGIC: &[u8] = b"SQLite format 3\0";
/// The files that SQLite keeps beside a database.
pub const SIDECARS: [&str; 3] = ["-wal", "-journal", "-shm"];
/// How a journal ends if it names another file, which recovery would delete.
const SUPER_JOURNAL_MARK: [u8; 8] = [0xd9, 0xd5, 0x05, 0xf9, 0x20, 0xa1, 0x63, 0xd7];
const WAL_HEADER_BYTES: u64 = 32;
const PATIENCE: Duration = Duration::from_secs(10);

/// A database's logical content, which page layout, row order and checkpoints do not affect.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub digest: String,
    pub tables: BTreeMap<String, Table>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub rows: u64,
    pub digest: String,
}

pub fn beside(database: &Path, suffix: &str) -> PathBuf {
    let mut path = database.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}

/// Leaves at `to` the database as it was at one instant, maybe with a log that opening it will apply.
pub fn copy(from: &Path, to: &Path, held: &Held) -> io::Result<()> {
    let start = Instant::now();
    loop {
        // Even a read-only connection creates files beside a database in WAL mode, so SQLite is the second choice.
        // It is no choice at all if the caller has the database open, since two copies of SQLite share no locks.
        discard(to)?;
        if copy_bytes(from, to, held)? {
            return Ok(());
        }
        discard(to)?;
        if !held.holds(&fs::symlink_metadata(from)?) && back_up(from, to).is_ok_and(|step| step == StepResult::Done) {
            return Ok(());
        }
        if start.elapsed() > PATIENCE {
            return Err(io::Error::other("the database was too busy for a consistent copy"));
        }
        thread::sleep(Duration::from_millis(5));
    }
}

fn discard(copy: &Path) -> io::Result<()> {
    [""].iter().chain(&SIDECARS).try_for_each(|suffix| if_present(fs::remove_file(beside(copy, suffix))).map(drop))
}

fn if_present<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// Copies the files with no lock, and says whether the result is a state that a crash could have left.
fn copy_bytes(from: &Path, to: &Path, held: &Held) -> io::Result<bool> {
    const PARTS: [&str; 3] = ["", "-wal", "-journal"];
    let open = |suffix: &str| if_present(held.open(&beside(from, suffix)));
    let wal_header = || {
        let mut header = Vec::new();
        open("-wal")?.map(|wal| wal.take(WAL_HEADER_BYTES).read_to_end(&mut header)).transpose()?;
        io::Result::Ok(header)
    };
    let header = wal_header()?;
    for suffix in PARTS {
        open(suffix)?.map(|mut part| io::copy(&mut part, &mut source::create(&beside(to, suffix))?)).transpose()?;
    }
    // Until a log restarts, which changes its header, it holds every page that a checkpoint wrote under our reading.
    let is_covered_by_log = !header.is_empty() && header == wal_header()?;
    if let Some(journal) = if_present(source::open(&beside(to, "-journal")))? {
        let mut end = [0; 8];
        journal.read_at(&mut end, journal.metadata()?.len().saturating_sub(8))?;
        if end == SUPER_JOURNAL_MARK {
            return Ok(false);
        }
    } else if is_covered_by_log {
        return Ok(true);
    }
    let digest = |path: PathBuf| if_present(held.open(&path).and_then(|part| source::pour(part, io::sink())));
    for suffix in PARTS {
        if digest(beside(from, suffix))? != digest(beside(to, suffix))? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn back_up(from: &Path, to: &Path) -> rusqlite::Result<StepResult> {
    let original = connect(from, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let mut copy = connect(to, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE)?;
    // In one step, and so in one read transaction.
    Backup::new(&original, &mut copy)?.step(-1)
}

fn connect(path: &Path, flags: OpenFlags) -> rusqlite::Result<Connection> {
    let connection = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NOFOLLOW)?;
    connection.pragma_update(None, "trusted_schema", false)?;
    Ok(connection)
}

/// Folds our copy's log into it and reads it. `None` means that SQLite cannot read it.
pub fn summarise(copy: &Path) -> io::Result<Option<Summary>> {
    match read(copy) {
        Ok(summary) => Ok(Some(summary)),
        Err(error) => match error.sqlite_error_code() {
            None | Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown) => Ok(None),
            Some(_) => Err(io::Error::other(error)),
        },
    }
}

fn read(copy: &Path) -> rusqlite::Result<Summary> {
    let connection = connect(copy, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))?;
    let strings = |query: &str, parameters: &[&str]| -> rusqlite::Result<Vec<String>> {
        connection.prepare(query)?.query_map(rusqlite::params_from_iter(parameters), |row| row.get(0))?.collect()
    };
    let quoted = |name: &String| format!("\"{}\"", name.replace('"', "\"\""));
    let schema = "FROM sqlite_schema WHERE name NOT GLOB 'sqlite_stat*'";
    let mut whole = rows(&connection, &format!("SELECT type, name, sql {schema}"))?.digest;
    whole += &rows(&connection, "SELECT * FROM pragma_user_version, pragma_application_id")?.digest;
    let mut tables = BTreeMap::new();
    // A virtual table keeps its rows in ordinary ones, and a computed column could call a function that we lack.
    for name in strings(&format!("SELECT name {schema} AND type = 'table' AND rootpage > 0 ORDER BY name"), &[])? {
        let columns = strings("SELECT name FROM pragma_table_xinfo(?1) WHERE hidden <> 2 ORDER BY cid", &[&name])?;
        let columns = columns.iter().map(quoted).collect::<Vec<_>>().join(", ");
        let table = rows(&connection, &format!("SELECT {columns} FROM {} NOT INDEXED", quoted(&name)))?;
        whole += &table.digest;
        tables.insert(name, table);
    }
    Ok(Summary { digest: sha256(whole), tables })
}

fn rows(connection: &Connection, query: &str) -> rusqlite::Result<Table> {
    let mut statement = connection.prepare(query)?;
    let width = statement.column_count();
    let digests = statement.query_map([], |row| {
        let mut hasher = Sha256::new();
        for column in 0..width {
            let (kind, bytes): (u8, &[u8]) = match row.get_ref(column)? {
                ValueRef::Null => (0, &[]),
                ValueRef::Integer(number) => (1, &number.to_be_bytes()),
                ValueRef::Real(number) => (2, &number.to_be_bytes()),
                ValueRef::Text(bytes) => (3, bytes),
                ValueRef::Blob(bytes) => (4, bytes),
            };
            [&[kind][..], &(bytes.len() as u64).to_be_bytes(), bytes].iter().for_each(|part| hasher.update(part));
        }
        Ok(hasher.finalize().into())
    })?;
    let mut digests: Vec<[u8; 32]> = digests.collect::<rusqlite::Result<_>>()?;
    digests.sort_unstable();
    Ok(Table { rows: digests.len() as u64, digest: sha256(digests.as_flattened()) })
}

/// SQLite's integrity check of our copy, or `None` if it needs a function or collation of the database's program.
pub fn is_intact(copy: &Path) -> Option<bool> {
    let verdict = connect(copy, OpenFlags::SQLITE_OPEN_READ_WRITE)
        .and_then(|connection| connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0)));
    match verdict {
        Err(error) if ["no such", "unknown function"].iter().any(|lack| error.to_string().contains(lack)) => None,
        verdict => Some(verdict.is_ok_and(|verdict| verdict == "ok")),
    }
}
