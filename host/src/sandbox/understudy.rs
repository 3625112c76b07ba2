//! A shell that waits beside a run. If this process is killed, the sandbox dies too, and the shell moves aside the
//! guarded paths that it left.

use std::{
    collections::BTreeSet,
    ffi::{OsStr, OsString},
    fs,
    io::{self, Write},
    os::unix::{
        ffi::{OsStrExt, OsStringExt},
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use super::layout::Layout;
use crate::boundary::{Boundary, Standing, listed_names};

/// A line says that the run ended properly. The second search is for a sandbox that was slow to die.
const WAIT: &str = r#"read -r _ && exit
for pause in 0.1 1; do sleep $pause; chmod u+rwx .; find "$@" 3>&2 2>/dev/null; done"#;

/// Moves `$1`, and starts its new name with `$0`.
const MOVE: &str = r#"[ "$(realpath "${1%/*}")" = "${1%/*}" ] || exit
shelf=$(mktemp -d "$PWD/.loadwall-aside-XXXXXX") && echo '*' > "$shelf/.gitignore" || exit
chmod u+rwx "${1%/*}"; [ -h "$1" ] || [ ! -d "$1" ] || chmod u+rwx "$1"
place=$shelf/$0$(printf %.50s "${1##*/}").aside
mv -T -- "$1" "$place" || exit
{ printf 'loadwall: %s appeared during a run that was killed, so it was moved to %s' "$1" "$place" |
tr '\0-\37\177' '?'; echo; } >&3"#;

pub struct Understudy(Child);

impl Understudy {
    /// It looks for the built-in names at the workspace's root, the paths that the policy spells out, and `seen`.
    pub fn start(boundary: &Boundary<'_>, layout: &Layout, seen: &BTreeSet<PathBuf>) -> io::Result<Self> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", WAIT, "sh"]).args(search(boundary, layout, seen)).env_clear().env("PATH", "/usr/bin:/bin");
        shell.current_dir(boundary.workspace()).process_group(0).stdin(Stdio::piped()).stdout(Stdio::null());
        // Node marks the standard streams close-on-exec.
        shell.stderr(io::stderr()).spawn().map(Self)
    }

    pub fn dismiss(mut self) {
        // Both fail only if it is gone already.
        let _ = self.0.stdin.take().map(|mut input| input.write_all(b"\n"));
        let _ = self.0.wait();
    }
}

/// Tests of `find`, any one of which may hold.
#[derive(Default)]
struct Tests(BTreeSet<Vec<OsString>>);

impl Tests {
    fn add(&mut self, words: &[&dyn AsRef<OsStr>]) {
        self.0.insert(words.iter().map(|word| word.as_ref().into()).collect());
    }

    fn then(self, action: &[&str]) -> impl Iterator<Item = OsString> {
        let tests = self.0.into_iter().flat_map(|test| std::iter::once("-o".into()).chain(test));
        let end = [")"].into_iter().chain(action.iter().copied()).chain(["-o"]);
        ["(", "-false"].map(OsString::from).into_iter().chain(tests).chain(end.map(OsString::from))
    }
}

/// The arguments of `find`.
fn search(boundary: &Boundary<'_>, layout: &Layout, seen: &BTreeSet<PathBuf>) -> Vec<OsString> {
    let workspace = Path::new(boundary.workspace());
    let [mut kept, mut secret, mut guarded, mut entered] = std::array::from_fn(|_| Tests::default());
    let forbidden = |path: &Path, is_folder| {
        let text = path.to_string_lossy();
        let standing = boundary.standing(&text, is_folder);
        (standing.is_guarded() && !boundary.accepts_new(&text) && layout.view(path).is_writable()).then_some(standing)
    };

    let root = PathBuf::from(literal(workspace));
    entered.add(&[&"-path", &root]);
    for listed in listed_names() {
        let name = listed.name.trim_end_matches('/');
        let is_folder = name != listed.name;
        // The view of a name that is there already says nothing about its other spellings.
        let sample = workspace.join(name.replace('*', "x").to_ascii_uppercase());
        let Some(standing) = forbidden(&sample, is_folder) else { continue };
        if standing == Standing::Secret { &mut secret } else { &mut guarded }.add(&[&"-ipath", &root.join(name)]);
        for lead in Path::new(name).ancestors().skip(1).filter(|lead| !lead.as_os_str().is_empty()) {
            entered.add(&[&"-ipath", &root.join(lead), &"-type", &"d"]);
            if name.starts_with('.') {
                guarded.add(&[&"-ipath", &root.join(lead), &"-type", &"l"]);
            }
        }
    }

    let is_link = |path: &Path| layout.links.iter().any(|(link, _)| link == path);
    let is_lead = |path: &Path| path == workspace || boundary.leads(&path.to_string_lossy());
    let at_root = fs::read_dir(workspace).into_iter().flatten().flatten();
    let at_root = at_root.filter(|entry| boundary.may_stand_apart(&entry.file_name().to_string_lossy()));
    let harmless = at_root.map(|entry| entry.path()).filter(|path| {
        !boundary.standing(&path.to_string_lossy(), false).is_guarded()
            && (path.is_symlink() || !is_lead(path))
            && !seen.contains(path)
    });
    let found = layout.survey.found.iter().map(|found| found.path.clone());
    let found = found.filter(|path| path.parent().is_some_and(is_lead));
    for path in found.chain(harmless).chain(boundary.approved().iter().map(PathBuf::from)) {
        if !is_link(&path) && !layout.absent.contains(&path) {
            kept.add(&[&"-path", &literal(&path)]);
        }
    }
    for (link, target) in &layout.links {
        kept.add(&[&"-path", &literal(link), &"-lname", &literal(target)]);
    }

    let own = boundary.roots().iter().map(|(root, _)| Path::new(root));
    let own = own.filter(|path| path.starts_with(workspace) && !path.exists() && forbidden(path, true).is_some());
    let links = layout.links.iter().map(|(link, _)| link);
    let named: BTreeSet<_> = layout.absent.iter().chain(links).chain(seen).map(PathBuf::as_path).chain(own).collect();
    for path in &named {
        let is_secret = boundary.standing(&path.to_string_lossy(), false) == Standing::Secret;
        if is_secret { &mut secret } else { &mut guarded }.add(&[&"-path", &literal(path)]);
    }

    let moving = |prefix| ["-prune", "(", "-exec", "/bin/sh", "-c", MOVE, prefix, "{}", ";", ",", "-true", ")"];
    let starts = [workspace].into_iter().chain(named).map(OsString::from);
    (starts.chain(kept.then(&["-prune"])))
        .chain(secret.then(&moving(".env.")))
        .chain(guarded.then(&moving("1-")))
        .chain(entered.then(&["(", "-perm", "-700", "-o", "-exec", "chmod", "u+rwx", "{}", ";", ")"]))
        .chain(["-prune".into()])
        .collect()
}

/// A pattern that matches `path` alone.
fn literal(path: &Path) -> OsString {
    let escaped = |byte: &u8| b"*?[\\".contains(byte).then_some(b'\\').into_iter().chain([*byte]);
    OsString::from_vec(path.as_os_str().as_bytes().iter().flat_map(escaped).collect())
}
