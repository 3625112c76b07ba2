//! Spells a sandbox out as bubblewrap's arguments.

use std::{
    ffi::{CString, OsStr},
    fs::File,
    io::{self, Seek, Write},
    os::{
        fd::{AsRawFd, OwnedFd},
        unix::{ffi::OsStrExt, net::UnixStream},
    },
    path::Path,
};

use rustix::{
    fs::{CWD, MemfdFlags, Mode, OFlags, ResolveFlags, memfd_create, openat2},
    process::{Resource, Rlimit, getrlimit, setrlimit},
};

use super::{
    environment::Variables,
    layout::{Layout, View},
    proxy::{self, Proxy},
};

/// Bubblewrap takes 9,000 arguments.
const MAX_MOUNTS: usize = 2500;

/// A user namespace of the command's own would let it drop the mounts that keep a file from being renamed. A new
/// session keeps it from typing into the terminal.
const ISOLATION: &[&str] =
    &["--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL", "--new-session", "--die-with-parent"];

pub enum Network<'n> {
    Closed,
    /// With the path of perl.
    Filtered(&'n Path, &'n Proxy<'n>),
    Open,
}

#[derive(Default)]
pub struct Arguments {
    /// They go through a file, since every user can read a process's command line.
    options: Vec<u8>,
    command: Vec<Vec<u8>>,
    /// What bubblewrap must inherit.
    descriptors: Vec<OwnedFd>,
    /// Where the proxy's listener will arrive.
    pub channel: Option<UnixStream>,
}

impl Arguments {
    pub fn new(
        layout: &Layout,
        variables: &Variables,
        files: &[(&str, Vec<u8>)],
        cwd: &Path,
        network: &Network<'_>,
    ) -> io::Result<Self> {
        let mut arguments = Self::default();
        ISOLATION.iter().for_each(|flag| arguments.push(&[flag]));
        let entries: Vec<_> = layout.entries().collect();
        make_room(entries.len())?;
        let mut sealed = Vec::new();
        // The sandbox's own `/dev` and `/proc` go over a whole root, and under all else.
        let (whole, parts) = entries.split_at(entries.partition_point(|(path, _)| path.parent().is_none()));
        for (path, view) in whole {
            arguments.mount(path, view, &mut sealed)?;
        }
        arguments.push(&[&"--dev", &"/dev", &"--proc", &"/proc"]);
        if layout.view(Path::new("/run")).is_shown() {
            arguments.push(&[&"--tmpfs", &"/run"]);
        }
        // Bubblewrap reads the whole mount table for each bind, and `/sys` makes it much longer.
        let (late, early): (Vec<_>, Vec<_>) = parts.iter().partition(|(path, _)| path.starts_with("/sys"));
        for (path, view) in early.into_iter().chain(late).filter(|(path, _)| !path.starts_with("/proc")) {
            arguments.mount(path, view, &mut sealed)?;
        }
        for (path, content) in files {
            let number = arguments.inherit(in_memory(content)?);
            arguments.push(&[&"--file", &number, path]);
        }
        if !layout.view(cwd).is_shown() {
            arguments.push(&[&"--dir", &cwd]);
        }
        for folder in sealed.into_iter().chain(whole.is_empty().then_some(Path::new("/"))) {
            arguments.push(&[&"--remount-ro", &folder]);
        }
        arguments.push(&[&"--chdir", &cwd]);
        variables.iter().for_each(|(name, value)| arguments.push(&[&"--setenv", name, value]));
        match network {
            Network::Closed => {}
            Network::Open => arguments.push(&[&"--share-net"]),
            Network::Filtered(perl, _) => {
                let (ours, theirs) = UnixStream::pair()?;
                let numbers =
                    [arguments.inherit(theirs.into()), nix::libc::SYS_sendmsg.to_string(), proxy::PORT.to_string()];
                arguments.push(&[&"--setenv", &"PERL_BADLANG", &"0"]);
                arguments
                    .command
                    .extend([perl.as_os_str().as_bytes(), b"-e", proxy::HAND_OVER.as_bytes(), b"--"].map(Vec::from));
                arguments.command(&numbers);
                arguments.channel = Some(ours);
            }
        }
        Ok(arguments)
    }

    pub fn command(&mut self, words: &[String]) {
        self.command.extend(words.iter().map(|word| word.clone().into_bytes()));
    }

    /// The argument list and the descriptors that it names. Bubblewrap reports to `status`.
    pub fn finish(mut self, status: OwnedFd) -> io::Result<(Vec<CString>, Vec<OwnedFd>)> {
        let status = self.inherit(status);
        self.push(&[&"--json-status-fd", &status]);
        let options = self.inherit(in_memory(&self.options)?);
        let words = ["bwrap", "--args", &options, "--"].map(Vec::from).into_iter().chain(self.command);
        Ok((words.map(CString::new).collect::<Result<_, _>>()?, self.descriptors))
    }

    fn mount<'p>(&mut self, path: &'p Path, view: &View, sealed: &mut Vec<&'p Path>) -> io::Result<()> {
        match view {
            View::Writable | View::Pinned => self.bind(path, path, true)?,
            View::ReadOnly => self.bind(path, path, false)?,
            View::Substitute { source, writable } => self.bind(source, path, *writable)?,
            // The mount forbids devices, so it cannot be opened.
            View::Hidden { is_folder: false } => self.push(&[&"--ro-bind", &"/dev/null", &path]),
            View::Hidden { is_folder: true } => {
                self.push(&[&"--tmpfs", &path]);
                sealed.push(path);
            }
            View::Scratch => self.push(&[&"--tmpfs", &path]),
            View::Link(target) => self.push(&[&"--symlink", target, &path]),
        }
        Ok(())
    }

    /// Binds by descriptor, since another run could swap a folder for a link between our look and the mount.
    fn bind(&mut self, source: &Path, path: &Path, writable: bool) -> io::Result<()> {
        let handle = openat2(CWD, source, OFlags::PATH | OFlags::CLOEXEC, Mode::empty(), ResolveFlags::NO_SYMLINKS);
        let number =
            self.inherit(handle.map_err(|error| io::Error::other(format!("cannot mount {source:?}: {error}")))?);
        self.push(&[&if writable { "--bind-fd" } else { "--ro-bind-fd" }, &number, &path]);
        Ok(())
    }

    fn push(&mut self, words: &[&dyn AsRef<OsStr>]) {
        for word in words {
            self.options.extend(word.as_ref().as_bytes());
            self.options.push(0);
        }
    }

    fn inherit(&mut self, descriptor: OwnedFd) -> String {
        let number = descriptor.as_raw_fd().to_string();
        self.descriptors.push(descriptor);
        number
    }
}

pub fn in_memory(content: &[u8]) -> io::Result<OwnedFd> {
    let mut file = File::from(memfd_create("loadwall", MemfdFlags::CLOEXEC)?);
    file.write_all(content)?;
    file.rewind()?;
    Ok(file.into())
}

/// Each mount takes a descriptor.
fn make_room(mounts: usize) -> io::Result<()> {
    if mounts > MAX_MOUNTS {
        return Err(io::Error::other(format!(
            "{mounts} paths need a mount, and the limit is {MAX_MOUNTS}; choose a smaller workspace"
        )));
    }
    let (limit, needed) = (getrlimit(Resource::Nofile), mounts as u64 + 256);
    if limit.current.is_some_and(|current| current < needed) {
        setrlimit(Resource::Nofile, Rlimit { current: Some(needed.min(limit.maximum.unwrap_or(needed))), ..limit })?;
    }
    Ok(())
}
