//! The part of a layout that comes from the machine: system folders, toolchains and temporary folders.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use super::{
    environment::toolchain_folder,
    layout::{Layout, View},
    programs::search_path,
};
use crate::boundary::{self, Boundary, Standing};

/// Variables that name a toolchain, or the certificates that it trusts.
const TOOLCHAIN_VARIABLES: &[&str] = &[
    "RUSTUP_HOME",
    "JAVA_HOME",
    "GOROOT",
    "GOMODCACHE",
    "PYENV_ROOT",
    "VIRTUAL_ENV",
    "CONDA_PREFIX",
    "SSL_CERT_FILE",
    "NODE_EXTRA_CA_CERTS",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
];

impl Layout {
    pub fn show_system(&mut self, boundary: &Boundary<'_>) {
        boundary::system_folders().for_each(|folder| self.show(boundary, Path::new(folder)));
        let temporary = ["/tmp", "/var/tmp"].into_iter().chain(boundary.temp_dir());
        self.views.extend(temporary.map(|folder| (folder.into(), View::Scratch)));
        // A write beside a workspace or home that lies in a temporary folder should fail, not vanish.
        for own in [boundary.workspace(), boundary.home()].map(Path::new) {
            let top =
                own.ancestors().find(|outer| outer.parent().and_then(|it| self.views.get(it)) == Some(&View::Scratch));
            self.views.entry(top.unwrap_or(own).into()).or_insert(View::Hidden { is_folder: true });
        }

        let search_path = search_path();
        let homes = search_path.iter().filter_map(|folder| boundary::toolchain_home(folder.to_str()?));
        let mut homes: Vec<_> = homes.chain([boundary.home()]).collect();
        homes.sort_unstable();
        homes.dedup();
        for toolchain in boundary::toolchains() {
            homes.iter().for_each(|home| self.show(boundary, &toolchain_folder(home, toolchain)));
        }
        let named = TOOLCHAIN_VARIABLES.iter().filter_map(env::var_os).map(PathBuf::from);
        for path in named.chain(search_path.iter().cloned()) {
            let environment =
                path.parent().filter(|parent| !self.view(parent).is_shown() && parent.join("pyvenv.cfg").exists());
            self.show(boundary, environment.unwrap_or(&path));
        }
    }

    pub fn hide_fixed_secrets(&mut self, boundary: &Boundary<'_>) {
        for pattern in boundary::fixed_secrets(boundary.home()).map(PathBuf::from) {
            let Some(folder) = pattern.parent().filter(|folder| self.view(folder).is_shown()) else { continue };
            let candidates = match pattern.to_string_lossy().contains('*') {
                true => fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect(),
                false => vec![pattern],
            };
            for path in candidates.into_iter().filter(|path| has_readable_content(path)) {
                let is_folder = path.is_dir();
                if boundary.standing(&path.to_string_lossy(), is_folder) == Standing::Secret
                    && let Ok(real) = fs::canonicalize(path)
                {
                    self.views.insert(real, View::Hidden { is_folder });
                }
            }
        }
    }
}

/// Anything else needs no mount, and mounts are most of the cost of starting.
fn has_readable_content(path: &Path) -> bool {
    use rustix::fs::{Access, access};
    let Ok(status) = fs::metadata(path) else { return false };
    match status.is_dir() {
        true => {
            access(path, Access::EXEC_OK).is_ok() && fs::read_dir(path).map_or(true, |mut names| names.next().is_some())
        }
        false => status.len() > 0 && access(path, Access::READ_OK).is_ok(),
    }
}
