//! The paths that hold secrets, grant power or steer what runs later.
//!
//! A name matches at any depth and in any letter case. One that ends in `/` covers all that is below it, and `*`
//! matches within a component. Names under `IN_HOME` and `ON_SYSTEM` count only there.

use super::table::{List, Table};
use crate::rules::Rule;

pub static SECRETS: Table = Table::new(&[(
    Rule::SecretRead,
    &[
        ".env", ".env.*", ".dev.vars", ".ssh/", ".gnupg/", ".aws/credentials", ".netrc", ".git-credentials", ".pypirc",
        ".pgpass", ".docker/config.json", ".kube/config", ".vault-token", ".cargo/credentials",
        ".cargo/credentials.toml", ".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json",
        "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "id_ecdsa_sk", "id_ed25519_sk",
    ],
)]);

/// A part of a `.env.*` name that marks it as holding no real values.
pub static PLACEHOLDER_MARKS: List = List::new(&["example", "examples", "sample", "template", "tmpl", "tpl", "dist"]);

pub static SECRETS_IN_HOME: Table = Table::new(&[(
    Rule::SecretRead,
    &[
        ".aws/", ".azure/", ".kube/", ".oci/", ".boto", ".s3cfg", ".config/gcloud/", ".config/doctl/",
        ".fly/config.yml", ".config/rclone/", ".config/hcloud/", ".config/op/", ".config/sops/", ".terraformrc",
        ".terraform.d/credentials.tfrc.json", ".pulumi/credentials.json", ".databrickscfg", ".wrangler/config/",
        ".config/gh/hosts.yml", ".config/hub", ".config/glab-cli/", ".config/github-copilot/",
        ".config/git/credentials", ".npmrc", ".yarnrc.yml", ".gem/credentials", ".m2/settings.xml",
        ".m2/settings-security.xml", ".gradle/gradle.properties", ".nuget/nuget/", ".composer/auth.json",
        ".config/composer/auth.json", ".config/pypoetry/auth.toml", ".config/containers/auth.json", ".dockercfg",
        ".local/share/uv/credentials/", ".cache/huggingface/token", ".cache/huggingface/stored_tokens",
        ".huggingface/token", ".my.cnf", ".mylogin.cnf", ".password-store/", ".local/share/keyrings/",
        "library/keychains/", ".local/share/opencode/auth.json",
    ],
)]);

pub static SECRETS_ON_SYSTEM: Table = Table::new(&[(
    Rule::SecretRead,
    &[
        "etc/shadow", "etc/shadow-", "etc/gshadow", "etc/gshadow-", "etc/master.passwd", "etc/security/opasswd",
        "etc/krb5.keytab", "etc/ssh/ssh_host_*_key", "etc/ssl/private/", "var/backups/shadow.bak", "run/secrets/",
        "var/run/secrets/", "proc/*/environ", "proc/*/task/*/environ", "library/keychains/",
    ],
)]);

/// What hosts keep inside their settings folders that grants nothing.
pub static HOST_SCRATCH: List = List::new(&[
    ".claude/worktrees/", ".claude/plans/", ".claude/notes/", ".claude/todos/", ".claude/projects/*/memory/",
    ".codex/worktrees/", ".codex/plans/", ".codex/notes/", ".cursor/worktrees/", ".cursor/plans/", ".cursor/notes/",
    ".gemini/worktrees/", ".gemini/plans/", ".gemini/tmp/", ".copilot/worktrees/", ".copilot/session-state/",
    ".opencode/worktrees/", ".opencode/plans/",
]);

pub static PROTECTED: Table = Table::new(&[
    (Rule::ProtectedGit, &[".git/"]),
    (Rule::ProtectedSsh, &[".ssh/"]),
    (
        Rule::ProtectedAgent,
        &[
            ".claude/", ".codex/", ".gemini/", ".cursor/", ".copilot/", ".opencode/", ".github/hooks/", ".mcp.json",
            ".claude.json", ".vscode/mcp.json", "opencode.json", "opencode.jsonc",
        ],
    ),
    (
        Rule::ProtectedProfile,
        &[
            ".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases", ".profile", ".zshrc", ".zshenv",
            ".zprofile", ".zlogin", ".zlogout", ".kshrc", ".cshrc", ".tcshrc", ".config/fish/",
        ],
    ),
    (Rule::ProtectedGit, &[".gitconfig", ".config/git/config"]),
    (
        Rule::ProtectedLoadwall,
        &[
            "loadwall.toml", ".loadwall/", ".config/loadwall/", ".local/share/loadwall/", ".local/state/loadwall/",
        ],
    ),
]);

/// Loadwall as installed. Nearly any folder could hold it, so a pattern is not suspected of meaning it.
pub static INSTALLED: List = List::new(&[
    "bin/loadwall", ".bin/loadwall", "site-packages/loadwall/", "node_modules/loadwall/",
]);

pub static PROTECTED_IN_HOME: Table = Table::new(&[
    (Rule::ProtectedAgent, &[".config/opencode/", "library/application support/claude/"]),
    (Rule::ProtectedProfile, &[".bashrc.d/", ".zshrc.d/", ".oh-my-zsh/", ".login", ".pam_environment"]),
    (Rule::ProtectedLoadwall, &["library/application support/loadwall/"]),
]);

pub static PROTECTED_ON_SYSTEM: Table = Table::new(&[
    (Rule::ProtectedGit, &["etc/gitconfig"]),
    (Rule::ProtectedSsh, &["etc/ssh/"]),
    (Rule::ProtectedAgent, &[
        "etc/claude-code/", "etc/codex/", "etc/gemini-cli/", "library/application support/claudecode/",
    ]),
    (
        Rule::ProtectedProfile,
        &[
            "etc/profile", "etc/profile.d/", "etc/bash.bashrc", "etc/bashrc", "etc/zshrc", "etc/zshenv", "etc/zprofile",
            "etc/zsh/",
        ],
    ),
    (Rule::ProtectedLoadwall, &["etc/loadwall/", "library/application support/loadwall/"]),
]);

pub static REVIEWED: Table = Table::new(&[
    (
        Rule::ReviewWorkflow,
        &[
            ".github/workflows/", ".github/actions/", ".gitea/workflows/", ".forgejo/workflows/", ".circleci/",
            ".buildkite/", ".woodpecker/", ".gitlab/ci/", ".gitlab-ci.yml", ".gitlab-ci.yaml", ".travis.yml",
            ".drone.yml", ".woodpecker.yml", ".cirrus.yml", ".appveyor.yml", "appveyor.yml", "jenkinsfile",
            "jenkinsfile.*", "azure-pipelines.yml", "azure-pipelines.yaml", "bitbucket-pipelines.yml",
            "cloudbuild.yaml", "buildspec.yml",
        ],
    ),
    (
        Rule::ReviewAutomation,
        &[
            ".husky/", ".githooks/", ".devcontainer/", ".devcontainer.json", ".pre-commit-config.yaml",
            ".pre-commit-config.yml", ".envrc", ".vscode/tasks.json", ".vscode/settings.json", ".vscode/launch.json",
            ".gitmodules", ".lefthook.yml", "lefthook.yml", "lefthook.yaml", ".mise.toml", "mise.toml",
            "site-packages/*.pth", "sitecustomize.py", "usercustomize.py",
        ],
    ),
    (
        Rule::ReviewInstructions,
        &[
            "agents.md", "agents.override.md", "claude.md", "claude.local.md", "gemini.md", ".cursorrules",
            ".windsurfrules", ".clinerules/", ".agents/", ".github/copilot-instructions.md", ".github/instructions/",
            ".github/agents/",
        ],
    ),
    (
        Rule::ReviewPackageSettings,
        &[
            ".npmrc", ".yarnrc", ".yarnrc.yml", ".yarn/releases/", ".yarn/plugins/", ".pnpmfile.cjs", "bunfig.toml",
            "pnpm-workspace.yaml", ".cargo/config.toml", ".cargo/config", "pip.conf", "pip.ini", "uv.toml",
            "poetry.toml", ".condarc", ".bundle/config", ".gemrc", "nuget.config", ".mvn/", "gradle-wrapper.properties",
            "rust-toolchain.toml", "rust-toolchain",
        ],
    ),
    (Rule::ReviewPrograms, &[
        ".venv/bin/", "venv/bin/", ".env/bin/", "node_modules/.bin/", ".local/bin/", ".cargo/bin/",
    ]),
    (
        Rule::ReviewLockfile,
        &[
            "package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb",
            "deno.lock", "cargo.lock", "uv.lock", "poetry.lock", "pdm.lock", "pipfile.lock", "pixi.lock", "pylock.toml",
            "go.sum", "go.work.sum", "gemfile.lock", "composer.lock", "mix.lock", "pubspec.lock", "podfile.lock",
            "package.resolved", "packages.lock.json", "gradle.lockfile", "flake.lock", ".terraform.lock.hcl",
        ],
    ),
    (
        Rule::ReviewManifest,
        &[
            "package.json", "deno.json", "deno.jsonc", "cargo.toml", "pyproject.toml", "setup.py", "setup.cfg",
            "pipfile", "requirements*.txt", "requirements*.in", "*-requirements.txt", "requirements/*.txt",
            "constraints.txt", "environment.yml", "go.mod", "go.work", "gemfile", "*.gemspec", "composer.json",
            "pom.xml", "build.gradle", "build.gradle.kts", "mix.exs", "pubspec.yaml", "podfile", "package.swift",
            "*.csproj", "*.fsproj", "directory.packages.props", "settings.gradle", "settings.gradle.kts",
            "libs.versions.toml", "build.sbt", "module.bazel", "binding.gyp",
        ],
    ),
]);

/// Endings that make a pattern such as `*.lock` mean a listed name, where `*.json` means a type of file.
pub static TELLING_EXTENSIONS: List = List::new(&[
    "env", "local", "production", "lock", "lockb", "envrc", "npmrc", "netrc", "git", "github", "ssh", "claude",
    "bashrc", "zshrc",
]);

/// Files that a project is likely to have at its root. Without a view of the files, a pattern is tried against these.
pub const USUAL_AT_ROOT: &[&str] = &[
    ".git/config", ".git/HEAD", ".git/hooks/pre-commit", ".github/workflows/ci.yml", ".github/workflows/ci.yaml",
    ".claude/settings.json", ".mcp.json", ".pre-commit-config.yaml", "AGENTS.md", "package.json", "Cargo.toml",
    "Cargo.lock", "pnpm-lock.yaml", "go.mod", "go.sum",
];

pub const USUAL_IN_HOME: &[&str] = &[
    ".ssh/", ".ssh/id_rsa", ".ssh/id_ed25519", ".aws/credentials", ".docker/config.json", ".netrc", ".git-credentials",
];

/// Folders that tools fill and can fill again.
pub static BUILD_FOLDERS: List = List::new(&[
    "build", "_build", "dist", "out", "target", "obj", "node_modules", ".venv", "venv", "__pycache__", "*.egg-info",
    ".eggs", ".tox", ".nox", ".*_cache", ".cache", "*-cache", ".hypothesis", ".ipynb_checkpoints", "htmlcov",
    "coverage", ".nyc_output", ".next", ".nuxt", ".output", ".svelte-kit", ".astro", ".turbo", ".vite", ".angular",
    ".docusaurus", ".expo", "_site", "storybook-static", "playwright-report", "test-results", ".gradle", ".build",
    ".dart_tool", "deriveddata", "cmake-build-*", "cmakefiles", "zig-out", ".gocache",
    "tmp", ".tmp", "temp",
]);

/// Folders of other people's code, which a look leaves out along with build output.
pub static DEPENDENCY_FOLDERS: List = List::new(&["vendor", "site-packages", "bower_components", "pods"]);

/// Files that tools leave behind.
pub static LEFTOVER_FILES: List = List::new(&[
    "*.pyc", "*.pyo", "*.o", "*.obj", "*.class", "*.log", "*.tmp", "*.temp", "*.bak", "*.orig", "*.rej", "*.swp",
    "*.swo", "*~", "*.tsbuildinfo", "*.profraw", "*.gcda", "*.gcno", ".ds_store", "thumbs.db", ".coverage",
    ".coverage.*", ".eslintcache",
]);

/// Extensions that folders do not have, so `rm -r` on such a name deletes one file.
pub static FILE_EXTENSIONS: List = List::new(&[
    "txt", "md", "rst", "json", "jsonl", "yaml", "yml", "toml", "xml", "csv", "html", "py", "rs", "ts", "tsx", "sh",
    "png", "jpg", "pdf", "zip", "gz", "tgz", "tar", "whl", "out", "patch", "diff", "go", "cs", "c", "h", "cpp", "java",
    "rb", "jsx", "mjs", "cjs", "css", "sql", "svg",
]);
