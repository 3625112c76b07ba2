//! Reads files for an agent, with no gap between the check and the read.

use std::{
    fs::File,
    io::{self, Read},
    os::fd::OwnedFd,
    path::Path,
};

use rustix::{
    fs::{self, FileType, Mode, OFlags},
    io::Errno,
};
use serde::Serialize;

use crate::{Action, Decision, EffectKind, Guard};

/// Why a file or folder was not read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The policy does not allow it. This says nothing of whether it exists.
    #[error("denied: {}", .0.findings.first().map_or("", |finding| &finding.message))]
    Denied(Box<Decision>),
    /// It may be read, but is past `max_bytes`.
    #[error("too large: the file is past the limit of {limit} bytes")]
    TooLarge {
        /// The limit in bytes.
        limit: u64,
    },
    /// It may be read, but is not there.
    #[error("not found: there is no such file or folder")]
    NotFound,
    /// It is not UTF-8 text, or not the kind of thing that was asked for, or the system refused.
    #[error("cannot read it: {0}")]
    Unreadable(io::Error),
}

/// A name in a folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Listed {
    /// Without its folder.
    pub name: String,
    /// Whether it is a folder, or a link to one.
    pub is_folder: bool,
}

impl Guard {
    /// The text of a file that the policy allows, cut after `max_lines` or the policy's own limit.
    pub fn read_text(&self, path: &str, max_lines: Option<u64>) -> Result<String, ReadError> {
        let decision = self.seeing_files().check(&Action::read(path));
        let file = self.open_judged(decision, FileType::RegularFile)?;
        let limits = self.policy().read_limits();
        let mut bytes = Vec::new();
        let length = File::from(file).take(limits.max_bytes.saturating_add(1)).read_to_end(&mut bytes);
        if length.map_err(ReadError::Unreadable)? as u64 > limits.max_bytes {
            return Err(ReadError::TooLarge { limit: limits.max_bytes });
        }
        let text = String::from_utf8(bytes).map_err(|_| unreadable("it is not UTF-8 text"))?;
        Ok(match max_lines.into_iter().chain(limits.max_lines).min() {
            Some(lines) => text.split_inclusive('\n').take(lines.try_into().unwrap_or(usize::MAX)).collect(),
            None => text,
        })
    }

    /// The names in a folder that may be read, or that lead to something that may, in order.
    pub fn list_dir(&self, path: &str) -> Result<Vec<Listed>, ReadError> {
        let guard = self.seeing_files();
        let context = guard.context(None);
        let judge = |path: &str, is_folder| guard.policy().weigh_listing(path, is_folder, &context);
        let path = if path.is_empty() { "." } else { path };
        let decision = self.fail_closed(|| guard.settle(&Action::read(path), None, judge(path, true)));
        let folder = self.open_judged(decision, FileType::Directory)?;
        let mut listed = Vec::new();
        for entry in fs::Dir::read_from(&folder).map_err(failure)? {
            let entry = entry.map_err(failure)?;
            let Some(name) = entry.file_name().to_str().ok().filter(|name| !matches!(*name, "." | "..")) else {
                continue;
            };
            let Ok(status) = fs::statat(&folder, name, fs::AtFlags::empty()) else { continue };
            let is_folder = FileType::from_raw_mode(status.st_mode).is_dir();
            if self.fail_closed(|| judge(&format!("{path}/{name}"), is_folder)).is_allowed() {
                listed.push(Listed { name: name.into(), is_folder });
            }
        }
        listed.sort();
        Ok(listed)
    }

    /// Opens the very path that was judged, in which every link is resolved already.
    fn open_judged(&self, decision: Decision, kind: FileType) -> Result<OwnedFd, ReadError> {
        let target = decision.effects.iter().find(|effect| effect.kind == EffectKind::Read);
        let path = match target {
            _ if !decision.is_allowed() => return Err(ReadError::Denied(decision.into())),
            Some(effect) => Path::new(&effect.target),
            None => return Err(unreadable("it is a device")),
        };
        match open_without_links(path, kind) {
            Err(Errno::LOOP) => Err(ReadError::Denied(self.refuse_input("the path changed during the check").into())),
            Err(Errno::INVAL) => Err(unreadable(if kind.is_dir() { "it is not a folder" } else { "it is not a file" })),
            opened => opened.map_err(failure),
        }
    }
}

/// Walks down from the root by handles, so that a link swapped in after the check stops the read.
fn open_without_links(path: &Path, kind: FileType) -> Result<OwnedFd, Errno> {
    const FLAGS: OFlags = OFlags::CLOEXEC.union(OFlags::NOFOLLOW).union(OFlags::NONBLOCK).union(OFlags::NOCTTY);
    let mut folder = File::from(fs::open("/", FLAGS, Mode::empty())?);
    let mut names = path.iter().skip(1).peekable();
    while let Some(name) = names.next() {
        // Merely opening a device can have an effect, so look first.
        let found = FileType::from_raw_mode(fs::statat(&folder, name, fs::AtFlags::SYMLINK_NOFOLLOW)?.st_mode);
        let is_last = names.peek().is_none();
        if found.is_symlink() || (is_last && found != kind) {
            return Err(if found.is_symlink() { Errno::LOOP } else { Errno::INVAL });
        }
        folder = if is_last {
            fs::openat(&folder, name, FLAGS, Mode::empty())?.into()
        } else {
            let opened = cap_primitives::fs::open_dir_nofollow(&folder, name.as_ref());
            opened.map_err(|error| Errno::from_io_error(&error).unwrap_or(Errno::LOOP))?
        };
    }
    (FileType::from_raw_mode(fs::fstat(&folder)?.st_mode) == kind).then(|| folder.into()).ok_or(Errno::INVAL)
}

fn failure(error: Errno) -> ReadError {
    if matches!(error, Errno::NOENT | Errno::NOTDIR) {
        ReadError::NotFound
    } else {
        ReadError::Unreadable(error.into())
    }
}

fn unreadable(cause: &str) -> ReadError {
    ReadError::Unreadable(io::Error::other(cause))
}
