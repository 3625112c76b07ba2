//! Adds a line to a log under its lock, reading only the log's end.

use std::{
    fs::{DirBuilder, File, OpenOptions, Permissions},
    io::{self, Write},
    os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt, PermissionsExt},
    path::Path,
    thread,
    time::{Duration, Instant},
};

use rustix::{
    fs::{FlockOperation, OFlags, flock},
    io::Errno,
};

use super::chain::{Link, MAX_LINE, OPENING};

/// Hosts let a call through when its hook times out, so a lock that is never released must become a refusal first.
const LOCK_PATIENCE: Duration = Duration::from_secs(5);

pub fn append(path: &Path, body: &str) -> io::Result<()> {
    // Opening afresh gives each thread and forked child a lock of its own, and follows a log that was moved aside.
    let file = open(path)?;
    let _lock = Lock::take(&file, FlockOperation::NonBlockingLockExclusive)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let foreign = |fault| io::Error::other(format!("at its end, {fault}; move the file aside to start a new log"));
    let tail = Tail::read(&file, metadata.len())?;
    let (last, separator, torn_bytes) = match Link::parse(&tail.unfinished) {
        Ok(link) => (link, "\n", 0),
        Err(fault) if !is_torn(&tail.unfinished) => return Err(foreign(fault)),
        Err(_) => {
            let last = tail.last_line.as_deref().map_or_else(|| Ok(Link::origin()), Link::parse).map_err(foreign)?;
            (last, "", tail.unfinished.len() as u64)
        }
    };
    if metadata.permissions().mode() & 0o077 != 0 {
        file.set_permissions(Permissions::from_mode(0o600))?;
    }
    if torn_bytes > 0 {
        file.set_len(metadata.len() - torn_bytes)?;
    }
    (&file).write_all([separator, &last.next_line(body, torn_bytes)].concat().as_bytes())
}

/// Whether a crash could have left this: the start of a record, or the zeros of blocks that never reached the disk.
pub fn is_torn(unfinished: &[u8]) -> bool {
    unfinished.iter().take_while(|byte| **byte != 0).zip(OPENING.as_bytes()).all(|(byte, expected)| byte == expected)
        && (unfinished.first() != Some(&0) || unfinished.iter().all(|byte| *byte == 0))
}

fn open(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    let flags = OFlags::NOFOLLOW | OFlags::NONBLOCK;
    options.read(true).append(true).create(true).mode(0o600).custom_flags(flags.bits() as i32);
    match (options.open(path), path.parent()) {
        (Err(error), Some(folder)) if error.kind() == io::ErrorKind::NotFound => {
            DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
            options.open(path)
        }
        (Err(_), _) if path.is_symlink() => Err(io::Error::other("it is a symbolic link; name the file itself")),
        (opened, _) => opened,
    }
}

/// Closing the file would not release the lock while a child that another thread has just forked shares it.
pub struct Lock<'f>(&'f File);

impl<'f> Lock<'f> {
    pub fn take(file: &'f File, operation: FlockOperation) -> io::Result<Self> {
        let start = Instant::now();
        loop {
            match flock(file, operation) {
                Ok(()) => return Ok(Self(file)),
                Err(Errno::WOULDBLOCK | Errno::INTR) if start.elapsed() < LOCK_PATIENCE => {
                    thread::sleep(Duration::from_micros(200));
                }
                Err(Errno::WOULDBLOCK) => return Err(io::Error::other("another process has kept it locked for 5 s")),
                Err(error) => return Err(error.into()),
            }
        }
    }
}

impl Drop for Lock<'_> {
    fn drop(&mut self) {
        let _ = flock(self.0, FlockOperation::Unlock);
    }
}

/// The end of a log.
pub struct Tail {
    /// The last line that has a newline, without it.
    last_line: Option<Vec<u8>>,
    /// What follows that line.
    pub unfinished: Vec<u8>,
}

impl Tail {
    pub fn read(file: &File, length: u64) -> io::Result<Self> {
        for window in [4096, 1 << 16, 2 * MAX_LINE as u64 + 2] {
            let start = length.saturating_sub(window);
            let mut bytes = vec![0; (length - start) as usize];
            file.read_exact_at(&mut bytes, start)?;
            let mut lines = bytes.rsplitn(3, |byte| *byte == b'\n').map(<[u8]>::to_vec);
            let (unfinished, last_line) = (lines.next().unwrap_or_default(), lines.next());
            if start == 0 || lines.next().is_some() {
                return Ok(Self { last_line, unfinished });
            }
        }
        Err(io::Error::other("its last line is too long to be an audit record"))
    }
}
