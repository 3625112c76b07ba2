//! The boundary as lists of paths, hosts and names.

use std::{
    collections::BTreeSet,
    env, fs,
    path::{Path, PathBuf},
};

use crate::{
    boundary::{self, Boundary, Standing},
    sandbox::{
        destinations::registry_hosts,
        environment::holds_credential,
        layout::{Layout, View},
        repository::Repository,
    },
};

#[derive(Default)]
pub struct Lists {
    pub allow_write: BTreeSet<String>,
    /// Denied outright.
    pub protected: BTreeSet<String>,
    pub review: BTreeSet<String>,
    pub hidden: BTreeSet<String>,
    pub secrets: BTreeSet<String>,
    pub allow_read: BTreeSet<String>,
    pub hosts: BTreeSet<String>,
    pub denied_hosts: Vec<String>,
    pub variables: Vec<String>,
    pub gaps: Vec<String>,
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

impl Lists {
    pub fn of(boundary: &Boundary<'_>) -> Self {
        let mut lists = Self { denied_hosts: boundary.denied_hosts(), ..Self::default() };
        let (layout, workspace) = (Layout::new(boundary, &[]), boundary.workspace());
        for (path, view) in layout.entries() {
            let is_in_writable = path.ancestors().skip(1).any(|outer| layout.view(outer).is_writable());
            let standing = boundary.standing(&text(path), path.is_dir());
            let list = match view {
                View::Writable => {
                    lists.allow_read.insert(text(path));
                    &mut lists.allow_write
                }
                View::ReadOnly
                    if path.ends_with(".git") && path.parent() == Some(Path::new(workspace)) && path.is_dir() =>
                {
                    continue;
                }
                View::ReadOnly if is_in_writable && standing == Standing::Review => &mut lists.review,
                View::ReadOnly if is_in_writable => &mut lists.protected,
                View::ReadOnly if boundary::system_folders().any(|folder| path.starts_with(folder)) => continue,
                View::ReadOnly => &mut lists.allow_read,
                View::Hidden { .. } if standing == Standing::Secret || is_in_writable => &mut lists.secrets,
                View::Hidden { .. } if path.starts_with(workspace) => &mut lists.hidden,
                _ => continue,
            };
            list.insert(text(path));
        }
        lists.hide_the_rest(boundary);
        lists.add_missing_paths(boundary);
        for host in boundary.allowed_hosts() {
            let Some(registry) = host.strip_prefix("registry:") else {
                lists.hosts.insert(host);
                continue;
            };
            let found = registry_hosts(boundary, registry);
            if found.is_empty() {
                lists.gaps.push(format!("The host behind {host} could not be found, so it stays closed."));
            }
            lists.hosts.extend(found.into_iter().map(|destination| destination.host));
        }
        if lists.hosts.remove("*") {
            lists.gaps.push("Allowing every host is not exported; list the hosts.".into());
        }
        let variables = env::vars_os().filter(|(name, value)| holds_credential(name, value));
        let is_plain = |name: &String| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        lists.variables = variables.filter_map(|(name, _)| name.into_string().ok()).filter(is_plain).collect();
        lists.variables.sort();
        lists
    }

    /// These hosts start from a readable machine.
    fn hide_the_rest(&mut self, boundary: &Boundary<'_>) {
        let is_needed = |path: &PathBuf| {
            ["/proc", "/dev", "/tmp", "/var", "/run", "/private", "/System", "/Library"]
                .iter()
                .any(|it| path == Path::new(it))
                || boundary::system_folders()
                    .any(|folder| path.starts_with(folder) || folder == "/nix/store" && path == Path::new("/nix"))
                || path.is_symlink()
        };
        let top = fs::read_dir("/").into_iter().flatten().flatten().map(|entry| entry.path());
        self.hidden.extend(top.filter(|path| path.is_dir() && !is_needed(path)).map(|path| text(&path)));
        self.hidden.insert(boundary.home().into());
        self.hidden.retain(|path| !self.allow_read.contains(path));
        self.secrets.extend(boundary::fixed_secrets(boundary.home()).filter(|path| {
            !path.starts_with("/proc/") && (path.starts_with(boundary.home()) || Path::new(path).exists())
        }));
    }

    fn add_missing_paths(&mut self, boundary: &Boundary<'_>) {
        let workspace = boundary.workspace();
        for listed in boundary::listed_names().filter(|listed| listed.name != ".git/") {
            let (name, below) = listed.name.strip_suffix('/').map_or((listed.name, ""), |name| (name, "/**"));
            let (at_root, anywhere) = (format!("{workspace}/{name}"), format!("{workspace}/**/{name}{below}"));
            match listed.standing {
                Standing::Secret => self.secrets.extend([anywhere]),
                Standing::Protected => self.protected.extend([at_root, anywhere]),
                // On Linux these hosts hold a missing path with an empty file, which for a manifest breaks builds.
                _ if listed.is_workflow && name.starts_with('.') => self.review.extend([at_root]),
                _ => {}
            }
        }
        if let Some(repository) = Repository::around(Path::new(workspace)).filter(|it| it.root == Path::new(workspace))
        {
            self.protected.extend(repository.controls().iter().filter(|path| path.exists()).map(|path| text(path)));
            if !repository.shared.starts_with(workspace) {
                self.allow_read.insert(text(&repository.shared));
                self.allow_write.extend(self.allow_write.contains(workspace).then(|| text(&repository.shared)));
            }
        }
        self.protected.extend(
            ["hooks", "config"]
                .map(|name| format!("{workspace}/.git/{name}"))
                .into_iter()
                .filter(|_| !Path::new(workspace).join(".git").is_file()),
        );
        for (root, _) in boundary.roots().iter().filter(|(_, is_whole)| *is_whole) {
            match boundary.standing(root, false) {
                Standing::Secret => self.secrets.insert(root.clone()),
                Standing::Protected => self.protected.insert(root.clone()),
                Standing::Review => self.review.insert(root.clone()),
                _ => false,
            };
        }
    }
}
