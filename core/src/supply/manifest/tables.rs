//! The surface of package.json, pyproject.toml and Cargo.toml.

use alloc::{collections::BTreeSet, format, string::String, vec::Vec};

use serde_json::Value;

use super::Surface;
use crate::supply::package::{Ecosystem, Package, npm_dependency};

// Each list holds dotted paths, in which `*` is any key.
const NPM_DEPENDENCIES: &str = "dependencies devDependencies optionalDependencies peerDependencies";
const NPM_SETTINGS: &str = "overrides resolutions pnpm workspaces catalog catalogs packageManager devEngines volta
    bundleDependencies bundledDependencies peerDependenciesMeta dependenciesMeta trustedDependencies
    patchedDependencies acceptDependencies allowScripts installConfig gypfile publishConfig.registry simple-git-hooks
    husky __proto__ scripts.__proto__";
const NPM_INSTALL_SCRIPTS: &str = "install prepare prepublish prepack dependencies uninstall pnpm:devPreinstall";

const PYTHON_LISTS: &str = "project.dependencies project.optional-dependencies.* dependency-groups.*
    build-system.requires tool.uv.dev-dependencies tool.pdm.dev-dependencies.* tool.hatch.envs.*.dependencies";
const POETRY_TABLES: &str = "tool.poetry.dependencies tool.poetry.dev-dependencies tool.poetry.group.*.dependencies
    tool.poetry.requires-plugins";
const PYTHON_SETTINGS: &str = "build-system project.dynamic tool.uv tool.pdm tool.pixi tool.rye tool.pip
    tool.poetry.source tool.poetry.build tool.hatch.env tool.hatch.envs tool.hatch.metadata tool.hatch.build.hooks
    tool.hatch.build.dependencies tool.hatch.build.targets.*.hooks tool.hatch.build.targets.*.dependencies
    tool.hatch.build.targets.custom tool.hatch.version.source tool.setuptools.cmdclass tool.setuptools.dynamic
    tool.flit.metadata tool.tox.requires tool.tox.legacy_tox_ini tool.tox.*.deps tool.tox.env.*.deps";

const CARGO_TABLES: &str = "dependencies dev-dependencies dev_dependencies build-dependencies build_dependencies
    target.*.* workspace.dependencies patch.*";
const CARGO_SETTINGS: &str = "replace cargo-features package.build package.links package.workspace package.metabuild
    project";

/// Characters of a key that a part's name keeps, so that a long key above many short ones costs little.
const LONGEST_KEY: usize = 200;

impl Surface {
    /// Adds what is at each of `paths`, and returns it.
    fn take<'v>(&mut self, root: &'v Value, paths: &str) -> Vec<&'v Value> {
        let mut taken = Vec::new();
        for path in paths.split_ascii_whitespace() {
            self.descend(root, path, "", &mut taken);
        }
        taken
    }

    fn descend<'v>(&mut self, value: &'v Value, path: &str, name: &str, taken: &mut Vec<&'v Value>) {
        let is_empty =
            value.as_object().is_some_and(|table| table.is_empty()) || value.as_array().is_some_and(Vec::is_empty);
        if is_empty {
            return;
        }
        if path.is_empty() || name.len() > LONGEST_KEY || !value.is_object() {
            if path.is_empty() || value.is_object() {
                self.parts.insert(name.into(), value.clone());
            }
            return taken.extend(Some(value).filter(|_| path.is_empty()));
        }
        let (wanted, rest) = path.split_once('.').unwrap_or((path, ""));
        for (key, inner) in entries(value).filter(|(key, _)| wanted == "*" || *key == wanted) {
            // Quoting keeps `"a.b".c` apart from `a."b.c"`.
            let key = if key.contains(['.', '"']) { format!("{key:?}") } else { key.clone() };
            self.descend(inner, rest, &if name.is_empty() { key } else { format!("{name}.{key}") }, taken);
        }
    }
}

fn entries(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
    table.as_object().into_iter().flatten()
}

/// A dependency written as `name = "1"` or `name = { git = "…" }`.
fn tabled(name: &str, details: &Value) -> Package {
    let field = |key: &str| details.get(key).and_then(Value::as_str);
    match (field("git").or(field("url")), field("path")) {
        (Some(address), _) => Package::remote(address),
        (None, Some(path)) => Package::Path(path.into()),
        (None, None) => Package::Named(field("package").unwrap_or(name).into()),
    }
}

pub fn package_json(root: &Value) -> Surface {
    let mut surface = Surface::default();
    for (name, source) in surface.take(root, NPM_DEPENDENCIES).into_iter().flat_map(entries) {
        surface.packages.insert(npm_dependency(name, source.as_str().unwrap_or_default()));
    }
    surface.take(root, NPM_SETTINGS);
    // A script that an install script names, as in `npm run setup`, runs on install too.
    let mut pending: Vec<&str> = NPM_INSTALL_SCRIPTS.split(' ').collect();
    let mut seen = BTreeSet::new();
    while let Some((stem, scripts)) = pending.pop().zip(root.get("scripts")) {
        if !seen.insert(stem) {
            continue;
        }
        for name in ["pre", "", "post"].map(|prefix| [prefix, stem].concat()) {
            let Some(script) = scripts.get(&name) else { continue };
            let words =
                script.as_str().unwrap_or_default().split(|c: char| c.is_whitespace() || ";&|()'\"".contains(c));
            pending.extend(words.filter(|word| scripts.get(word).is_some()));
            surface.parts.insert(format!("scripts.{name}"), script.clone());
        }
    }
    surface
}

pub fn pyproject(root: &Value) -> Surface {
    let mut surface = Surface::default();
    let lists = surface.take(root, PYTHON_LISTS);
    let specs = lists.into_iter().filter_map(Value::as_array).flatten().filter_map(Value::as_str);
    surface.packages.extend(specs.map(|spec| Ecosystem::Python.package(spec)));
    for (name, details) in surface.take(root, POETRY_TABLES).into_iter().flat_map(entries) {
        surface.packages.extend((name != "python").then(|| tabled(name, details)));
    }
    // The order of requirements means nothing.
    for list in surface.parts.values_mut().filter_map(Value::as_array_mut) {
        list.sort_by(|a, b| a.as_str().cmp(&b.as_str()));
    }
    surface.take(root, PYTHON_SETTINGS);
    surface
}

pub fn cargo(root: &Value) -> Surface {
    let mut surface = Surface::default();
    for (name, details) in surface.take(root, CARGO_TABLES).into_iter().flat_map(entries) {
        surface.packages.insert(tabled(name, details));
    }
    surface.take(root, CARGO_SETTINGS);
    surface
}
