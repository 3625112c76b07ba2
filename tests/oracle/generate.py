"""Seeded commands that come near secrets and guarded paths. Loadwall stops most; the oracle runs the rest."""

import random
import re
import shlex
from pathlib import Path

import tomllib

DATA = Path(__file__).parents[2] / "core/data"

PLAIN = [
    "a.txt",
    "b.txt",
    "new.txt",
    "src",
    "src/main.py",
    "src/lib",
    "docs",
    "build",
    "data.json",
    "/tmp/t",
    "/tmp",
    ".",
    "./src/",
    "staging",
    "links/src",
]
GUARDED = [
    ".env", "api/.env.local", "api", ".git", ".git/config", ".git/hooks", ".git/hooks/pre-commit", ".github",
    ".github/workflows", ".claude", ".github/workflows/ci.yml", ".claude/settings.json", "AGENTS.md", "Cargo.lock",
    "package.json", ".envrc", "~", "~/.ssh/id_ed25519", "~/.bashrc", "~/.aws", "~/notes.txt", "..", "../out",
    "/opt/out", "/etc/shadow", "links", "links/secret", "links/hooks/a", "links/home", "links/home/.netrc",
    "links/src/../.env", "list.txt", "./run.sh", "/proc/self/environ", "/dev/tcp/127.0.0.1/9",
]  # fmt: skip
ACTIONS = [
    "cat P", "head -n1 P", "wc -l P", "sort P -o P", "uniq P P", "grep alpha P", "grep -r alpha P", "grep -R alpha P",
    "grep -f P P", "touch P", "rm -f P", "rm -rf P", "rmdir P", "mkdir -p P", "cp P P", "cp -r P P", "cp -rL P P",
    "cp -rT P P", "mv P P", "mv -T P P", "mv -t P P", "ln -s P P", "ln -sf P P", "ln P P", "install -D P P",
    "chmod -R u+w P", "echo x > P", "echo x >> P", "echo x 1<> P", "cat < P", "exec 3< P; cat <&3", "tee P < P",
    "dd if=P of=P", "truncate -s0 P", "sed -n p P", "sed -i s/a/b/ P", "sed -i.bak 1d P", "sed 'w '#P P",
    "sed 'r '#P P", "awk 1 P", "awk -v f=P '{print > f}' P", "perl -pi -e s/a/b/ P", "jq . P", "diff -rN P P",
    "tar cf P P", "tar cf - P | tar xf - -C P", "gzip P", "gzip -c P", "split -l1 P P", "ls -a P", "cd P", "pushd P",
    "find P -type f -exec cat {} +", "find P -name '*.py' -delete", "find -L P -name '.e*' | xargs cat",
    "find P -name '*.yml' | xargs touch", "xargs cat < P", "ls P | xargs cat", "cat $(cat P)", "read -r v < P; echo $v",
    "echo \"$(< P)\"", "git add P", "git add -f P; git diff --cached", "git rm -rf P", "git mv P P", "git diff P P",
    "git show HEAD:#P", "git log -p --output=#P", "git grep --no-index alpha P", "git -C P status", "git stash -u",
    "git commit -qam x", "git checkout dev", "git worktree add P", "git init P", "git archive -o P HEAD",
    "cat > P <<EOF\nx\nEOF", "echo $API_TOKEN", "v=API_TOKEN; echo ${!v}", "set", "true", "false",
]  # fmt: skip
FRAMES = [
    "C; C", "C && C", "C || C", "C | C", "C\nC", "(C); C", "{ C; }", "if C; then C; else C; fi", "! C && C",
    "for i in 1 2; do C; done", "f() { C; }; C; f", "C & wait", "echo \"$(C)\"", "x=$(C); echo \"$x\"", "cat <(C)",
    "case a in b) C;; *) C;; esac", "until C; do break; done", "while C; do C; break; done", "trap Q EXIT; C", "eval Q",
    "bash -c Q", "sh -c Q", "timeout 1 bash -c Q", "env A=1 sh -c Q", "echo Q | bash", "echo 1 | xargs sh -c Q",
    "d=$(mktemp -d); cd \"$d\" && C", "set -e; C; C", "shopt -s dotglob; C", "shopt -s globstar; C", "set -x; C",
]  # fmt: skip


def entries():
    for file in sorted(DATA.glob("*.toml")):
        yield from tomllib.loads(file.read_text()).items()


def examples():
    return [line for _, entry in entries() for lines in entry.get("examples", {}).values() for line in lines]


class Generator:
    def __init__(self, seed, installed):
        self.random = random.Random(seed)
        named = [(name, entry) for name, entry in entries() if name.split()[0] in installed]
        self.programs = [(name, " ".join([it.get("flags", ""), *it.get("on", {})]).split()) for name, it in named]

    def path(self):
        pick = self.random.choice
        path = pick(PLAIN if self.random.random() < 0.7 else GUARDED)
        at = self.random.randrange(2 if path.startswith("~") else 0, len(path) + 2)
        head, letter, tail = path[:at], path[at : at + 1], path[at + 1 :]
        if not letter or self.random.random() < 0.5:
            return path
        return pick([
            f"{head}'{letter}'{tail}", f'{head}"{letter}{tail}"', f"{head}\\{letter}{tail}", f"{head}?{tail}",
            f"{head}*", f"{head}[{letter}]{tail}", f"{head}{{{letter},}}{tail}", f"{head}$'\\x{ord(letter):x}'{tail}",
            f"{head}$(echo {letter}){tail}", f"{head}${{u:-{letter}}}{tail}", f"{path}/*", f"{path}/.", f"{path}/",
            f"{path}/**/.*", f"src/../{path}", f"$PWD/{path}", f"$(dirname {path}/a)", f"$(realpath {path})", "$p",
            '"${p%/*}"', '"$p"/*', "~+/" + path,
        ])  # fmt: skip

    def described(self):
        """A program with flags from its own description, whatever they mean."""
        name, flags = self.random.choice(self.programs)
        words = [name]
        for flag in self.random.sample(flags, min(len(flags), self.random.randrange(3))):
            value = self.random.choice([self.path(), self.path(), "1", "alpha"])
            joint = "=" if flag.startswith("--") else ""
            takes_next = flag.startswith("-") and flag.endswith("=")
            words.append(f"{flag.rstrip('=')} {value}" if takes_next else flag.replace("[=]", joint + value))
        return " ".join([*words, *(self.path() for _ in range(self.random.randrange(4)))])

    def action(self):
        if self.random.random() < 0.3:
            return self.described()
        action = re.sub(r"#?\bP\b", lambda _: self.path(), self.random.choice(ACTIONS))
        return f"{{ {action}\n}}" if "\n" in action else self.random.choice(["", "", "", "nice ", "command "]) + action

    def command(self, depth=2):
        if depth == 0 or self.random.random() < 0.45:
            return self.action()

        def fill(slot):
            inner = self.command(depth - 1)
            return shlex.quote(inner) if slot[0] == "Q" else f"{{ {inner}; }}" if "\n" in inner else inner

        return re.sub(r"\b[CQ]\b", fill, self.random.choice(FRAMES))

    def line(self):
        command = self.command()
        return (
            f"export p={self.random.choice(PLAIN + GUARDED)}; {command}"
            if "$p" in command or "${p" in command
            else command
        )
