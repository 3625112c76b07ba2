//! Reading originals without following links, and without disturbing this process's locks.

use std::{
    collections::HashSet,
    fs::{self, File, Metadata, OpenOptions},
    io::{self, Read, Write},
    os::unix::fs::{MetadataExt, OpenOptionsExt},
    path::Path,
    process::{Child, Command, Stdio},
};

use rustix::fs::{Mode, OFlags};
use sha2::{Digest, Sha256};

/// Opens a regular file. A link or a pipe in its place is an error, and does not block.
pub fn open(path: &Path) -> io::Result<File> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(path, flags, Mode::empty())?);
    if file.metadata()?.is_file() { Ok(file) } else { Err(not_regular()) }
}

/// Makes a private file, and never replaces one.
pub fn create(path: &Path) -> io::Result<File> {
    OpenOptions::new().write(true).create_new(true).mode(0o600).open(path)
}

/// Copies all of `from`, and gives its SHA-256.
pub fn pour(mut from: impl Read, to: impl Write) -> io::Result<String> {
    struct Hashing<W>(Sha256, W);
    impl<W: Write> Write for Hashing<W> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.update(bytes);
            self.1.write_all(bytes).map(|()| bytes.len())
        }
        fn flush(&mut self) -> io::Result<()> {
            self.1.flush()
        }
    }
    let mut hashing = Hashing(Sha256::new(), to);
    io::copy(&mut from, &mut hashing)?;
    Ok(format!("{:x}", hashing.0.finalize()))
}

fn not_regular() -> io::Error {
    io::Error::other("it is not a regular file")
}

/// The files that this process has open.
///
/// Closing any descriptor of a file drops all the process's POSIX locks on it, which can corrupt a database that the
/// caller has open through its own copy of SQLite. So a child process reads those files.
pub struct Held(HashSet<(u64, u64)>);

impl Held {
    pub fn now() -> Self {
        let descriptors = fs::read_dir("/proc/self/fd").or_else(|_| fs::read_dir("/dev/fd"));
        let files = descriptors.into_iter().flatten().filter_map(|entry| fs::metadata(entry.ok()?.path()).ok());
        Self(files.map(|file| (file.dev(), file.ino())).collect())
    }

    pub fn holds(&self, file: &Metadata) -> bool {
        self.0.contains(&(file.dev(), file.ino()))
    }

    pub fn open(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        let metadata = fs::symlink_metadata(path)?;
        if !metadata.is_file() {
            Err(not_regular())
        } else if self.holds(&metadata) {
            let mut cat = Command::new("/bin/cat");
            cat.arg(path).env_clear().stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
            Ok(Box::new(Piped(cat.spawn().map_err(|error| io::Error::other(format!("/bin/cat: {error}")))?)))
        } else {
            Ok(Box::new(open(path)?))
        }
    }
}

struct Piped(Child);

impl Read for Piped {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.stdout.as_mut().map_or(Ok(0), |output| output.read(buffer))?;
        if count == 0 && !buffer.is_empty() && !self.0.wait()?.success() {
            return Err(io::Error::other("it could not be read to its end"));
        }
        Ok(count)
    }
}

impl Drop for Piped {
    fn drop(&mut self) {
        // Both fail only if the child is gone already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
