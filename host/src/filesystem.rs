//! The core's view of the real files. System calls are most of a check's cost, so each method makes as few as it can.

use std::{borrow::Cow, ffi::CStr};

use rustix::{
    fd::OwnedFd,
    fs::{self, AtFlags, FileType, Mode, OFlags, Stat},
    io::{self, Errno},
};

use crate::{Entry, FileSystem, gitignore};

const MAX_TEXT_BYTES: usize = 1 << 20;
const MAX_NAME_BYTES: usize = 255;
const READ_ONLY: OFlags = OFlags::RDONLY.union(OFlags::NONBLOCK).union(OFlags::NOCTTY).union(OFlags::CLOEXEC);

/// This machine's files, read afresh on every call.
#[derive(Clone, Copy, Debug, Default)]
pub struct RealFileSystem;

impl FileSystem for RealFileSystem {
    fn entry(&self, path: &str) -> Entry {
        match fs::lstat(path) {
            // No file has so long a name. But a path that is too long only as a whole may well exist, and a program
            // can reach it through links, so that one stays unreadable.
            Err(Errno::NAMETOOLONG) if path.split('/').any(|name| name.len() > MAX_NAME_BYTES) => Entry::Missing,
            status => entry_of_status(status),
        }
    }

    fn read_link(&self, path: &str) -> Option<String> {
        fs::readlink(path, Vec::new()).ok()?.into_string().ok()
    }

    fn list(&self, folder: &str, visit: &mut dyn FnMut(&str, Entry) -> bool) {
        let Ok(folder) = fs::open(folder, READ_ONLY | OFlags::DIRECTORY, Mode::empty()) else { return };
        for_each_name(&folder, |name, file_type, _| {
            if matches!(name.to_bytes(), b"." | b"..") {
                return true;
            }
            let entry = match file_type {
                // Some file systems do not keep types in their folders.
                FileType::Unknown => entry_of_status(fs::statat(&folder, name, AtFlags::SYMLINK_NOFOLLOW)),
                known => entry_of_type(known),
            };
            visit(&name.to_str().map_or_else(|_| name.to_string_lossy(), Cow::Borrowed), entry)
        });
    }

    fn read_text(&self, path: &str) -> Option<String> {
        // Merely opening a device or a FIFO can have an effect, so look first.
        let status = fs::stat(path).ok()?;
        let size = usize::try_from(status.st_size).ok()?;
        if !FileType::from_raw_mode(status.st_mode).is_file() || size > MAX_TEXT_BYTES {
            return None;
        }
        let file = fs::open(path, READ_ONLY, Mode::empty()).ok()?;
        // The spare byte shows a file that has grown, without a second read.
        let mut bytes = Vec::with_capacity(size + 1);
        let length = io::retry_on_intr(|| io::read(&file, rustix::buffer::spare_capacity(&mut bytes))).ok()?;
        (length == size).then(|| String::from_utf8(bytes).ok())?
    }

    fn is_ignored(&self, path: &str) -> bool {
        gitignore::is_ignored(self, path).unwrap_or(false)
    }
}

fn entry_of_status(status: io::Result<Stat>) -> Entry {
    match status {
        Ok(status) => entry_of_type(FileType::from_raw_mode(status.st_mode)),
        Err(Errno::NOENT | Errno::NOTDIR) => Entry::Missing,
        Err(_) => Entry::Unreadable,
    }
}

fn entry_of_type(file_type: FileType) -> Entry {
    match file_type {
        FileType::Directory => Entry::Folder,
        FileType::Symlink => Entry::Link,
        _ => Entry::File,
    }
}

/// Linux hands out names in bulk, with no allocation for each.
#[cfg(target_os = "linux")]
pub(crate) fn for_each_name(folder: &OwnedFd, mut visit: impl FnMut(&CStr, FileType, u64) -> bool) {
    // On the heap, because `visit` may list further folders on a small stack.
    let mut buffer = Box::new_uninit_slice(16 << 10);
    let mut names = fs::RawDir::new(folder, &mut buffer);
    while let Some(Ok(name)) = names.next()
        && visit(name.file_name(), name.file_type(), name.ino())
    {}
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn for_each_name(folder: &OwnedFd, mut visit: impl FnMut(&CStr, FileType, u64) -> bool) {
    let Ok(mut names) = fs::Dir::read_from(folder) else { return };
    while let Some(Ok(name)) = names.next()
        && visit(name.file_name(), name.file_type(), name.ino())
    {}
}
