//! Spells a sandbox out as bubblewrap's arguments.

use std::{
    ffi::{CString, OsStr},
    fs::{self, File},
    io::{self, Seek, Write},
    os::{
        fd::{AsRawFd, OwnedFd},
        unix::{ffi::OsStrExt, net::UnixStream},
    },
    path::Path,
    process::Command,
};

use rustix::{
    fs::{CWD, MemfdFlags, Mode, OFlags, ResolveFlags, memfd_create, openat2},
    process::{Resource, Rlimit, getrlimit, setrlimit},
};

use super::{
    environment::Variables,
    layout::{Layout, View},
    programs,
    proxy::{self, Proxy},
};

/// Bubblewrap takes 9,000 arguments.
const MAX_MOUNTS: usize = 2500;

/// A user namespace of the command's own would let it drop the mounts that keep a file from being renamed. A new
/// session keeps it from typing into the terminal.
const ISOLATION: &[&str] =
    &["--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL", "--new-session", "--die-with-parent"];

/// Kernel settings that keep bubblewrap from working. Ubuntu sets the last one from 24.04 on.
const NO_USER_NAMESPACES: &[(&str, &str)] = &[
    ("user.max_user_namespaces", "0"),
    ("kernel.unprivileged_userns_clone", "0"),
    ("kernel.apparmor_restrict_unprivileged_userns", "1"),
];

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
        // Bubblewrap reads the whole mount table for each bind, so what only makes that longer comes last.
        let (mut system, mut late) = (Vec::new(), Vec::new());
        for (at, (path, view)) in parts.iter().enumerate().filter(|(_, (path, _))| !path.starts_with("/proc")) {
            let is_last_below = parts.get(at + 1).is_none_or(|(next, _)| !next.starts_with(path));
            match view {
                _ if path.starts_with("/sys") => system.push((path, view)),
                View::Scratch if is_last_below => late.push((path, view)),
                _ => arguments.mount(path, view, &mut sealed)?,
            }
        }
        for (path, view) in late.into_iter().chain(system) {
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

/// What about this machine would keep any sandbox from starting. It is asked only after one has failed to.
pub fn obstacle(bubblewrap: &Path) -> Option<String> {
    let ask = |option| programs::output(Command::new(bubblewrap).arg(option).env_clear().current_dir("/"));
    let help = ask("--help").filter(|help| help.contains("--ro-bind"))?;
    let missing: Vec<_> = ["--bind-fd", "--disable-userns"].into_iter().filter(|it| !help.contains(it)).collect();
    if !missing.is_empty() {
        return Some(format!(
            "{} ({}) is too old: it lacks {}. Update the bubblewrap package, or put 0.10 or later on PATH",
            bubblewrap.display(),
            ask("--version").unwrap_or_default().trim(),
            missing.join(" and ")
        ));
    }
    let is_set = |(name, value): &(&str, &str)| {
        fs::read_to_string(Path::new("/proc/sys").join(name.replace('.', "/"))).is_ok_and(|text| text.trim() == *value)
    };
    let (name, value) = NO_USER_NAMESPACES.iter().copied().find(is_set)?;
    Some(format!("bubblewrap did not start the command. It needs user namespaces, which {name} = {value} restricts"))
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
