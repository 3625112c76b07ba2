//! The user's git settings are hidden, since they may hold tokens. A sandbox gets those that a commit needs.

use std::{
    env,
    fmt::Write,
    fs, io,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    process::Child,
};

use super::{
    environment::GIT_SETTINGS,
    layout::{Layout, View},
    programs,
    repository::{Repository, read_text},
    reserved::Reserved,
    staging::Staging,
};
use crate::boundary::Boundary;

const IGNORE: &str = "/run/loadwall/gitignore";
const KEPT: &str = r"^((user|author|committer)\.(name|email)|init\.defaultbranch|safe\.directory|(pull|merge|rebase|filter)\..*|push\.(default|autosetupremote)|core\.(autocrlf|eol|safecrlf|filemode|excludesfile))$";

/// Git reads its settings while the workspace is surveyed.
pub struct GitSettings(Option<Child>);

fn folder(boundary: &Boundary<'_>) -> PathBuf {
    env::var_os("XDG_CONFIG_HOME").map_or_else(|| Path::new(boundary.home()).join(".config"), PathBuf::from).join("git")
}

impl GitSettings {
    pub fn start(boundary: &Boundary<'_>, cwd: &Path) -> Self {
        let files = [Path::new(boundary.home()).join(".gitconfig"), folder(boundary).join("config")];
        let has_any = env::var_os("GIT_CONFIG_GLOBAL").is_some() || files.iter().any(|file| file.exists());
        let git = has_any.then(|| programs::tool(boundary, "git")).flatten();
        Self(git.and_then(|mut git| {
            git.current_dir(cwd).args(["config", "--show-scope", "-z", "--get-regexp", KEPT]).spawn().ok()
        }))
    }

    /// The files to put in the sandbox, with their content.
    pub fn finish(
        mut self,
        boundary: &Boundary<'_>,
        layout: &mut Layout,
        repository: Option<&Repository>,
        reserved: &[Reserved],
        staging: &mut Staging,
    ) -> io::Result<[(&'static str, Vec<u8>); 2]> {
        let listing = self.0.take().map(Child::wait_with_output).transpose()?.map(|it| it.stdout).unwrap_or_default();
        let listing = String::from_utf8_lossy(&listing);
        let mut settings = String::new();
        if env::var_os("GIT_CONFIG_NOSYSTEM").is_none() {
            add(
                &mut settings,
                "include.path",
                &env::var("GIT_CONFIG_SYSTEM").unwrap_or_else(|_| "/etc/gitconfig".into()),
            );
        }
        let mut ignore_file = folder(boundary).join("ignore");
        let mut fields = listing.split('\0');
        while let Some((scope, entry)) = fields.next().zip(fields.next()) {
            match entry.split_once('\n').unwrap_or((entry, "true")) {
                _ if scope != "global" => {}
                ("core.excludesfile", path) => {
                    ignore_file = Path::new(boundary.home()).join(path.trim_start_matches("~/"))
                }
                (key, value) => add(&mut settings, key, value),
            }
        }
        let mut ignored = read_text(&ignore_file).unwrap_or_default().into_bytes();
        // `git clean` and `git stash -u` would fail to remove these.
        for name in reserved.iter().filter_map(|reserved| reserved.path.file_name()) {
            ignored.extend([b"\n/", name.as_bytes()].concat());
        }
        add(&mut settings, "core.excludesfile", IGNORE);
        // Housekeeping in the background would be killed half way when the run ends.
        add(&mut settings, "gc.autodetach", "false");
        add(&mut settings, "maintenance.autodetach", "false");

        // `git add -A` must neither fail on a hidden file nor record it as changed.
        let hidden = layout.views.iter().filter(|(_, view)| matches!(view, View::Hidden { .. }));
        let hidden: Vec<_> = hidden
            .filter_map(|(path, _)| Some((path.clone(), path.strip_prefix(&repository?.root).ok()?.to_owned())))
            .collect();
        let index = repository
            .filter(|_| !hidden.is_empty())
            .and_then(|it| fs::read(it.own.join("index")).ok())
            .unwrap_or_default();
        for (path, relative) in hidden.into_iter().filter(|(_, relative)| !relative.as_os_str().is_empty()) {
            let name = relative.as_os_str().as_bytes();
            ignored.extend(b"\n/".iter().copied().chain(name.iter().flat_map(|byte| match byte {
                b'*' | b'?' | b'[' | b'\\' | b' ' => vec![b'\\', *byte],
                b'\n' => vec![b'?'],
                _ => vec![*byte],
            })));
            // In the index a path stands between its length and a NUL.
            let entry = [&[name.len().to_le_bytes()[0]], name, &[0]].concat();
            if path.is_file() && memchr::memmem::find(&index, &entry).is_some() {
                layout.views.insert(path.clone(), View::Substitute { source: staging.double(&path)?, writable: false });
                add(&mut settings, "core.checkstat", "minimal");
                add(&mut settings, "core.trustctime", "false");
            }
        }
        Ok([(GIT_SETTINGS, settings.into_bytes()), (IGNORE, ignored)])
    }
}

impl Drop for GitSettings {
    fn drop(&mut self) {
        let _ = self.0.take().map(Child::wait_with_output);
    }
}

fn add(settings: &mut String, key: &str, value: &str) {
    let quoted = |text: &str| format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n"));
    let Some((section, name)) = key.rsplit_once('.') else { return };
    let header =
        section.split_once('.').map_or(section.into(), |(section, inner)| format!("{section} {}", quoted(inner)));
    let _ = writeln!(settings, "[{header}]\n{name} = {}", quoted(value));
}
