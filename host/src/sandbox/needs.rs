//! What a command needs in order to work, beyond the paths that the policy opens.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{
    RunError, environment,
    layout::{Layout, View},
    programs,
    repository::Repository,
};
use crate::{
    Decision, EffectKind,
    boundary::{Boundary, Standing},
};

/// Where an install from each registry must leave its downloads, since later builds read them from there.
const STORES: &[(&str, &str)] = &[
    ("crates", "/.cargo/registry"),
    ("crates", "/.cargo/git"),
    ("go", "/go/pkg"),
    ("maven", "/.m2/repository"),
    ("maven", "/.gradle/caches"),
    ("nuget", "/.nuget/packages"),
];

/// The repositories that git may work in, and any part of their working trees above the workspace.
pub fn repositories(
    boundary: &Boundary<'_>,
    decision: &Decision,
    words: &[String],
    cwd: &Path,
) -> (Vec<Repository>, Vec<(PathBuf, View)>) {
    let workspace = Path::new(boundary.workspace());
    let written = decision.effects.iter().filter(|effect| effect.kind == EffectKind::Write && boundary.is_understood());
    let folders = [workspace, cwd].into_iter().chain(written.map(|effect| Path::new(&effect.target)));
    let mut folders: Vec<_> = folders.filter(|folder| folder.starts_with(workspace)).collect();
    folders.dedup();
    let (mut repositories, mut outer_roots) = (Vec::new(), Vec::new());
    for repository in folders.into_iter().filter_map(Repository::around) {
        if repositories.contains(&repository) {
            continue;
        }
        if !repository.root.starts_with(workspace) {
            // With the rest of the tree hidden, git would commit its deletion. So git sees all of it or none.
            if !boundary.is_understood() || !super::repository::is_mentioned(words) {
                continue;
            }
            let is_writable = boundary.standing(boundary.workspace(), true) == Standing::Writable;
            outer_roots.push((repository.root.clone(), if is_writable { View::Writable } else { View::ReadOnly }));
        }
        repositories.push(repository);
    }
    (repositories, outer_roots)
}

/// Shows the program, and any file in a temporary folder that is one of its arguments.
pub fn show_program(
    boundary: &Boundary<'_>,
    layout: &mut Layout,
    words: &[String],
    cwd: &Path,
) -> Result<(), RunError> {
    let name = words.first().map_or("", String::as_str);
    let folders = if name.contains('/') { vec![PathBuf::new()] } else { programs::search_path() };
    let program = folders.iter().map(|folder| cwd.join(folder).join(name)).find(|path| programs::is_executable(path));
    let program = program.ok_or_else(|| RunError::NoProgram(name.into()))?;
    layout.show(boundary, &program);
    if !program.starts_with(boundary.workspace()) {
        layout.show(boundary, &fs::canonicalize(&program)?);
    }
    for word in words.iter().filter(|word| word.starts_with('/') && boundary.is_temporary(word)) {
        if fs::canonicalize(word).is_ok_and(|real| real == Path::new(word) && real.is_file())
            && boundary.permits_read(word)
        {
            layout.show(boundary, Path::new(word));
        }
    }
    Ok(())
}

pub fn open_caches(boundary: &Boundary<'_>, layout: &mut Layout, registries: &[String]) {
    let home = Path::new(boundary.home());
    if layout.view(home).is_shown() {
        return;
    }
    layout.views.entry(home.join(".cache")).or_insert(View::Scratch);
    let stores = STORES.iter().filter(|(registry, _)| registries.iter().any(|name| name == registry));
    for (_, store) in stores {
        let store = environment::toolchain_folder(boundary.home(), store);
        if let (Some(parent), Ok(())) = (store.parent(), fs::create_dir_all(&store))
            && let Ok(real) = fs::canonicalize(&store)
        {
            // Tools keep their lock files beside it.
            if !layout.view(parent).is_shown() {
                layout.views.insert(parent.into(), View::Scratch);
            }
            layout.views.insert(real, View::Writable);
        }
    }
}
