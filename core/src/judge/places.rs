//! Which part of the machine a path lies in.

use alloc::string::String;

use super::table::is_named;
use crate::{
    Context,
    paths::{self, below},
    text::{Hole, Text},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place<'p> {
    /// With the part below the workspace.
    Workspace(&'p str),
    /// With the part below the temporary folder.
    Temporary(&'p str),
    /// The null device, the standard streams and their like.
    Stream,
    Disk,
    /// System folders, toolchains and package caches.
    Readable,
    Elsewhere,
}

const TEMPORARY: &[&str] = &["/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp", "/dev/shm"];

pub const SYSTEM: &[&str] = &[
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/etc",
    "/opt",
    "/sys",
    "/snap",
    "/nix/store",
    "/private/etc",
    "/System/Library",
    "/Library/Developer",
    "/Library/Frameworks",
    "/Library/Java",
    "/Applications",
    "/home/linuxbrew/.linuxbrew",
    "/go/pkg/mod",
    "/var/lib/dpkg",
    "/var/cache/apt",
    paths::TOOLCHAIN,
];

pub const TOOLCHAINS_IN_HOME: &[&str] = &[
    "/.agents/skills",
    "/.cargo/registry",
    "/.cargo/git",
    "/.cargo/bin",
    "/.rustup",
    "/go/pkg",
    "/go/bin",
    "/sdk",
    "/.nvm",
    "/.volta",
    "/.fnm",
    "/.npm/_npx",
    "/.npm/_cacache",
    "/.npm-global",
    "/.pnpm-store",
    "/.yarn/cache",
    "/.yarn/berry/cache",
    "/.bun/install",
    "/.bun/bin",
    "/.deno/bin",
    "/.pyenv",
    "/.virtualenvs",
    "/.conda/envs",
    "/.conda/pkgs",
    "/miniconda3",
    "/anaconda3",
    "/miniforge3",
    "/.rbenv",
    "/.rvm",
    "/.gem/ruby",
    "/.asdf",
    "/.sdkman",
    "/.m2/repository",
    "/.gradle/caches",
    "/.gradle/wrapper",
    "/.nuget/packages",
    "/.dotnet/sdk",
    "/.dotnet/tools",
    "/.pub-cache/hosted",
    "/.local/bin",
    "/.local/lib",
    "/.local/pipx",
    "/.local/share/pipx",
    "/.local/share/uv",
    "/.local/share/pnpm",
    "/.local/share/mise",
    "/.local/share/fnm",
    "/.local/share/virtualenvs",
    "/.cache/pip",
    "/.cache/uv",
    "/.cache/pypoetry",
    "/.cache/go-build",
    "/.cache/yarn",
    "/.cache/pnpm",
    "/.cache/node",
    "/.cache/deno",
    "/.cache/pre-commit",
    "/.cache/ms-playwright",
    "/.cache/huggingface/hub",
    "/Library/Caches/pip",
    "/Library/Caches/pypoetry",
    "/Library/Caches/go-build",
    "/Library/Caches/Yarn",
    "/Library/Caches/Homebrew",
    "/Library/pnpm",
    "/Library/Python",
];

/// What `/proc/PID` holds that shows nothing of a process's memory or files.
const PROCESS_FACTS: &[&str] =
    &["status", "stat", "statm", "cmdline", "comm", "limits", "cgroup", "maps", "mounts", "mountinfo", "io"];

const DISKS: &[&str] = &[
    "sd*", "hd*", "vd*", "xvd*", "nvme*", "mmcblk*", "disk*", "rdisk*", "md*", "dm-*", "loop*", "nbd*", "mapper",
    "block", "root", "mem", "kmem",
];

pub fn place<'p>(path: &'p str, context: &Context<'_>) -> Place<'p> {
    if let Some(device) = path.strip_prefix("/dev/").filter(|device| below("shm", device).is_none()) {
        return device_place(device);
    }
    if let Some(rest) = below(context.workspace, path) {
        return Place::Workspace(rest);
    }
    let mut roots =
        context.host_folders.iter().map(String::as_str).chain(TEMPORARY.iter().copied()).chain(context.temp_dir);
    let temporary = roots.find_map(|root| below(root, path)).or_else(|| macos_temporary(path));
    // A home may lie in a temporary folder, and a temporary folder in a home; the deeper one decides.
    match below(context.home, path).filter(|_| context.home != "/") {
        Some(rest) if temporary.is_none_or(|other| other.len() >= rest.len()) => {
            let readable = TOOLCHAINS_IN_HOME.iter().any(|root| below(root, rest).is_some());
            if readable { Place::Readable } else { Place::Elsewhere }
        }
        _ => match temporary {
            Some(rest) => Place::Temporary(rest),
            None if SYSTEM.iter().any(|root| below(root, path).is_some()) || is_process_fact(path) => Place::Readable,
            None => Place::Elsewhere,
        },
    }
}

fn device_place(device: &str) -> Place<'static> {
    let is_descriptor = |number: &str| Text::new(number.trim_start_matches(Hole::Fresh.raw())).is_number();
    let first = paths::components(device).next().unwrap_or_default();
    match device {
        "null" | "zero" | "full" | "random" | "urandom" | "stdin" | "stdout" | "stderr" | "tty" => Place::Stream,
        _ if device.strip_prefix("fd/").is_some_and(is_descriptor) => Place::Stream,
        _ if Text::new(first).is_pattern() || DISKS.iter().any(|disk| is_named(disk, first)) => Place::Disk,
        _ => Place::Elsewhere,
    }
}

/// Each user's own is `/var/folders/XX/YYYY/T`.
fn macos_temporary(path: &str) -> Option<&str> {
    let rest = path.strip_prefix("/private").unwrap_or(path).strip_prefix("/var/folders/")?;
    below("T", rest.splitn(3, '/').nth(2)?)
}

fn is_process_fact(path: &str) -> bool {
    let Some(rest) = path.strip_prefix("/proc/") else { return false };
    match rest.split_once('/') {
        None => Text::new(rest).is_known() && rest != "kcore",
        Some(("sys" | "net", _)) => true,
        Some((_, fact)) => PROCESS_FACTS.contains(&fact),
    }
}
