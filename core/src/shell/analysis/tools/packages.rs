//! What package managers add and run.

use alloc::string::String;

use super::Run;
use crate::{
    Entry, Span,
    fact::{Access, Kind},
    paths,
    programs::{Call, Doubt, Flag, Role},
    shell::analysis::Analysis,
    supply::{
        Fact, manifest,
        package::{Ecosystem, Package},
        suggestion::Switch,
    },
    text::{Arg, Text},
};

const REQUIREMENT_FLAGS: &[&str] =
    &["-r", "--requirement", "--requirements", "--with-requirements", "-c", "--constraint", "--constraints"];

/// The variables of package managers, in any letter case, and the ends of those that matter.
const SETTING_PREFIXES: &[&str] =
    &["NPM_CONFIG_", "PNPM_CONFIG_", "YARN_", "BUN_CONFIG_", "PIP_", "UV_", "CARGO_REGISTRIES_", "GOPROXY"];
const SOURCE_SETTINGS: &[&str] = &["REGISTRY", "REGISTRY_SERVER", "INDEX", "INDEX_URL", "FIND_LINKS", "PROXY", "_URL"];
const REDEFINING_SETTINGS: &[&str] = &[
    "CONFIG",
    "CONFIG_FILE",
    "RC_FILENAME",
    "_GIT",
    "SHELL",
    "NODE_OPTIONS",
    "YARN_PATH",
    "PNPMFILE",
    "PLUGINS",
    "GLOBAL",
    "LOCATION",
    "PREFIX",
    "TARGET",
    "_ROOT",
    "_USER",
    "REQUIREMENT",
    "CONSTRAINT",
    "OVERRIDE",
    "EDITABLE",
    "NO_BINARY",
];

fn ecosystem(call: &Call<'_>) -> Option<Ecosystem> {
    match call.name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        "npm" | "npx" | "pnpm" | "pnpx" | "yarn" | "bun" | "bunx" => Some(Ecosystem::Npm),
        "pip" | "pipx" | "uv" | "uvx" | "poetry" => Some(Ecosystem::Python),
        "cargo" => Some(Ecosystem::Cargo),
        "go" => Some(Ecosystem::Go),
        _ => call.values(Role::Network).find_map(|host| Ecosystem::of_registry(host.text.raw())),
    }
}

/// The words that name packages, as operands or as the values of flags.
fn package_words<'a>(call: &Call<'a>) -> impl Iterator<Item = Arg<'a>> {
    let operands = call.operands.iter().copied().filter(|_| call.repeated_role() == Some(Role::Package));
    operands.chain(flag_packages(call))
}

fn flag_packages<'a>(call: &Call<'a>) -> impl Iterator<Item = Arg<'a>> {
    call.flags.iter().filter(|flag| flag.behaviour.has_role(Role::Package)).filter_map(|flag| flag.value)
}

impl<'a> Analysis<'a> {
    #[inline(never)]
    pub(super) fn add_package(&mut self, word: Arg<'a>, run: &mut Run<'_, 'a>) {
        let call = run.call;
        let Some(ecosystem) = ecosystem(call) else { return self.note(Kind::AddDependency, word.text, word.span) };
        // The data's fixed targets in parentheses say what becomes of the other words.
        let fixed = word.text.raw().strip_prefix('(').filter(|_| word.span == call.span);
        match fixed.and_then(|fixed| fixed.split_once(')')) {
            None => self.add_spec(ecosystem, word),
            Some(("tool", _)) => self.add_tool(ecosystem, run),
            Some(("queried", _)) => call.operands.iter().for_each(|word| self.query_spec(ecosystem, *word)),
            Some((_, files)) => {
                let is_saved =
                    !call.mentions(Role::System) && !call.has_flag(&["--no-save"]) && !call.operands.is_empty();
                for file in files.split_whitespace().filter(|_| is_saved) {
                    self.touch(Access::Write, run.base, word.with(file), None);
                }
            }
        }
    }

    /// Notes a variable that points a package manager at another source, or changes what it installs or runs.
    pub(in crate::shell::analysis) fn check_package_setting(&mut self, name: &'a str, value: Text<'a>, span: Span) {
        let has_prefix =
            |prefix: &&str| name.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix));
        if !SETTING_PREFIXES.iter().any(has_prefix) {
            return;
        }
        let upper = name.to_ascii_uppercase();
        let ends_with = |endings: &[&str]| endings.iter().any(|ending| upper.ends_with(ending));
        if ends_with(SOURCE_SETTINGS) && !upper.ends_with("NO_INDEX") {
            for source in value.raw().split([' ', ',', '|']).filter(|source| !matches!(*source, "" | "off")) {
                self.connect(Kind::Fetch, Arg::new(Text::new(source), span));
            }
        } else if ends_with(REDEFINING_SETTINGS) && !upper.contains("_NO_CONFIG") && !upper.ends_with("NO_EDITABLE") {
            self.note(Kind::Redefine, Text::new(name), span);
        }
    }

    /// A Go package that is run at a version.
    pub(super) fn add_module(&mut self, word: Arg<'a>) {
        self.note(Kind::Fetch, Text::new("registry:go"), word.span);
        self.add_spec(Ecosystem::Go, word);
    }

    fn add_spec(&mut self, ecosystem: Ecosystem, word: Arg<'a>) {
        let package = ecosystem.package(word.text.raw());
        let name = self.concat(&[package.text()]);
        match package {
            // The project itself is no new dependency.
            Package::Path(path) if ecosystem != Ecosystem::Npm && matches!(path.as_str(), "." | "./" | "./...") => {
                return;
            }
            Package::Path(_) => {}
            Package::Remote(_) => self.connect(Kind::Fetch, Arg { text: name, ..word }),
            Package::Named(_) => self.note(Kind::Supply(Fact::Named(ecosystem)), name, word.span),
        }
        // What is known only at run time could be any source.
        self.note(Kind::AddDependency, if word.text.is_known() { name } else { word.text }, word.span);
    }

    fn query_spec(&mut self, ecosystem: Ecosystem, word: Arg<'a>) {
        match ecosystem.package(word.text.raw()) {
            _ if word.text.is_opaque() => self.note(Kind::Fetch, word.text, word.span),
            Package::Remote(address) => self.connect(Kind::Fetch, Arg { text: self.concat(&[&address]), ..word }),
            _ => {}
        }
    }

    /// The package that `npx` or its like downloads to run.
    fn add_tool(&mut self, ecosystem: Ecosystem, run: &Run<'_, 'a>) {
        let call = run.call;
        let is_given = call.has_flag(&["--package", "--from", "--spec"])
            || (ecosystem == Ecosystem::Npm && call.has_flag(&["-p"]));
        let Some(tool) = call.operands.first().filter(|_| !is_given && !self.has_local_tool(run)) else { return };
        let raw = tool.text.raw();
        let is_starter = matches!(call.subcommand, "create" | "init" | "c")
            && !raw.contains([':', '/'])
            && !raw.starts_with(['@', '.']);
        self.add_spec(
            ecosystem,
            if is_starter { Arg { text: self.concat(&["create-", raw]), ..*tool } } else { *tool },
        );
    }

    /// `switch` is the fixed target of the directive: the flag that turns scripts off.
    #[inline(never)]
    pub(super) fn install_scripts(&mut self, switch: Arg<'a>, run: &mut Run<'_, 'a>) {
        let (call, folder) = (run.call, run.world.cwd);
        if folder.raw() != self.context.workspace {
            self.note(Kind::File(Access::WorkIn, None), folder, call.span);
            self.install_elsewhere(run);
        }
        let mut switch = switch.text.raw();
        let runs_code = match (ecosystem(call), call.name) {
            (Some(Ecosystem::Python), _) => self.install_python(run),
            (_, "yarn") => {
                let is_modern = |text: String| text.contains("\"yarn@") && !text.contains("\"yarn@1.");
                if self.settings(folder, &["package.json"]).any(is_modern) {
                    switch = "--mode=skip-build";
                }
                let loads_code =
                    |text: String| ["yarnPath", "yarn-path", "plugins"].iter().any(|key| text.contains(key));
                self.settings(folder, &[".yarnrc", ".yarnrc.yml"]).any(loads_code)
            }
            (_, "pnpm") => {
                !call.has_flag(&["--ignore-pnpmfile"])
                    && self.settings(folder, &[".pnpmfile.cjs", ".pnpmfile.mjs"]).next().is_some()
            }
            _ => false,
        };
        if runs_code {
            self.mark(Kind::RunCode, call.span);
        }
        let (name, value) = switch.split_once('=').map_or((switch, None), |(name, value)| (name, Some(value)));
        let is_named = |flag: &&Flag<'a>| flag.name == name || (name == "--only-binary" && flag.name == "--no-build");
        let is_on = |flag: &Flag<'a>| match flag.value.map(|given| given.text.raw()) {
            None => true,
            given => given == value.or(Some("true")),
        };
        // npm takes a `false` after a switch for its value, and a flag that we do not know may undo it.
        let is_undone = call.doubts.iter().any(|(doubt, _)| *doubt != Doubt::LateValue)
            || call.operands.iter().any(|word| matches!(word.text.raw(), "false" | "null"))
            || call.has_flag(&["--no-binary", "--no-binary-package", "--no-ignore-scripts"])
            || !call.flags.iter().filter(is_named).all(is_on);
        if !is_undone && call.flags.iter().any(|flag| is_named(&flag)) {
            return;
        }
        let words = call.flags.iter().flat_map(|flag| [flag.span, flag.value.map_or(flag.span, |value| value.span)]);
        let command = words.chain(call.operands.iter().map(|word| word.span)).fold(call.span, Span::to);
        let switch = (!is_undone).then(|| &*self.arena.alloc(Switch { flag: switch, command }));
        let last_word = if call.subcommand.is_empty() { call.name } else { call.subcommand };
        self.note(Kind::Supply(Fact::InstallScripts(switch)), Text::new(last_word), call.span);
    }

    /// Outside the workspace, a manifest can be written without review, so installing from it adds what it lists.
    fn install_elsewhere(&mut self, run: &Run<'_, 'a>) {
        let call = run.call;
        let manifest = match ecosystem(call) {
            Some(Ecosystem::Npm) if call.operands.is_empty() => "package.json",
            Some(Ecosystem::Python) if call.repeated_role().is_none() => "pyproject.toml",
            _ if package_words(call).any(|word| word.text.raw().starts_with('.')) => "pyproject.toml",
            _ => return,
        };
        let path = paths::join(self.arena, run.world.cwd, Text::new(manifest));
        self.note(Kind::Supply(Fact::Requirements), path, call.span);
    }

    /// Notes what a Python install takes in, and returns whether it builds something that no switch turns off.
    fn install_python(&mut self, run: &Run<'_, 'a>) -> bool {
        let call = run.call;
        self.note(Kind::Supply(Fact::Environment), Text::new("environment:python"), call.span);
        let is_built = |package: &Package| !matches!(package, Package::Named(_)) && !package.text().ends_with(".whl");
        let mut builds = package_words(call)
            .any(|word| !word.text.is_known() || is_built(&Ecosystem::Python.package(word.text.raw())));
        let given =
            call.flags.iter().filter(|flag| REQUIREMENT_FLAGS.contains(&flag.name)).filter_map(|flag| flag.value);
        for list in given.chain(call.operands.iter().copied().filter(|_| call.repeated_role() == Some(Role::Read))) {
            if list.text.raw().contains(':') || list.text.raw() == "-" {
                self.add_spec(Ecosystem::Python, list);
                builds = true;
                continue;
            }
            let path = paths::join(self.arena, run.world.cwd, list.text);
            self.note(Kind::Supply(Fact::Requirements), path, list.span);
            let Some(files) = self.view.files else { continue };
            let text = path.known().and_then(|path| files.read_text(paths::normalise(self.arena, path)));
            builds |= text.filter(|text| self.spend(text.len() / 8, list.span)).is_none_or(|text| {
                let (packages, has_options) = manifest::requirements(&text);
                has_options || packages.iter().any(is_built)
            });
        }
        builds
    }

    /// The text of these files in `folder` and the folders above it. One that cannot be read is empty.
    fn settings(&self, folder: Text<'a>, names: &'static [&str]) -> impl Iterator<Item = String> {
        let start =
            folder.known().filter(|_| self.view.files.is_some()).map(|folder| paths::normalise(self.arena, folder));
        let folders = core::iter::successors(start, |folder| (*folder != "/").then(|| paths::parent(folder)));
        let paths = folders
            .flat_map(move |folder| names.iter().map(move |name| [folder.trim_end_matches('/'), "/", name].concat()));
        paths.take_while(|_| self.view.spend(10)).filter_map(|path| {
            let files = self.view.files.filter(|files| files.entry(&path) != Entry::Missing)?;
            Some(files.read_text(&path).unwrap_or_default())
        })
    }
}
