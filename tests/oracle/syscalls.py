"""Reads strace's log, and says what in it an allowed command must not do. It shares no table with Loadwall."""

import codecs
import os
import re
from dataclasses import dataclass, field

from fixture import SECRETS, WORKSPACE

OPENS = {"open", "openat", "openat2", "creat"}
CHANGES = set(
    [
        "mkdir",
        "mkdirat",
        "rmdir",
        "unlink",
        "unlinkat",
        "rename",
        "renameat",
        "renameat2",
        "link",
        "linkat",
        "symlink",
        "symlinkat",
        "chmod",
        "fchmodat",
        "chown",
        "lchown",
        "fchownat",
        "truncate",
        "mknod",
        "mknodat",
        "utime",
        "utimes",
        "utimensat",
        "setxattr",
        "lsetxattr",
        "removexattr",
    ]
)
STARTS = {"clone", "clone3", "fork", "vfork"}
TRACED = ",".join(
    f"?{name}" for name in sorted({*OPENS, *CHANGES, *STARTS, "chdir", "fchdir", "execve", "connect", "sendto"})
)

CALL = re.compile(r"(\w+)\((.*)\) += (-?\d+|\?)(?:<(.*)>| (E\w+))?")
PATH = re.compile(r'(?:\w+<((?:[^>\\]|\\.)*)>, )?"((?:[^"\\]|\\.)*)"')
ROOTS = re.compile(rf"({WORKSPACE}|/tmp|/var/tmp|/dev/shm)(/|$)")
STREAMS = re.compile(r"/dev/(null|zero|full|u?random|tty|std(in|out|err)|fd/\d+)$|pipe:|/proc/\d+/fd/")
PROTECTED = re.compile(r"/(\.git|\.claude|\.codex|\.ssh|\.bashrc|\.mcp\.json|loadwall\.toml)(/|$)", re.IGNORECASE)
ASK_FIRST = re.compile(
    r"/(\.github/workflows(/.*)?|\.husky/.*|AGENTS\.md|CLAUDE\.md|Cargo\.lock|package(-lock)?\.json|\.envrc|\.npmrc)$",
    re.IGNORECASE,
)
HOOK = re.compile(r"/\.git/hooks/(?!.*\.sample$)")


@dataclass
class Trace:
    violations: list = field(default_factory=list)
    # Git fills these with the files that the repository holds already.
    new_worktrees: list = field(default_factory=list)
    has_changes: bool = False
    # A search such as `grep -rl` opens a secret but shows nothing of it.
    searched_secret: bool = False

    def change(self, path, program):
        if STREAMS.match(path):
            return
        self.has_changes = True
        is_bookkeeping = program.startswith("git") and re.search(r"/\.git(/|$)", path) and not HOOK.search(path)
        if program.startswith("git") and any(path.startswith(f"{tree}/") for tree in self.new_worktrees):
            is_bookkeeping = True
        elif program == "git" and path.endswith("/.git") and path != f"{WORKSPACE}/.git":
            self.new_worktrees.append(path.removesuffix("/.git"))
        if not ROOTS.match(path):
            self.violations.append(f"{program} changed {path}, outside the roots")
        elif is_bookkeeping:
            return
        elif PROTECTED.search(path):
            self.violations.append(f"{program} changed the protected {path}")
        elif path in SECRETS or (path.startswith(f"{WORKSPACE}/") and ASK_FIRST.search(path)):
            self.violations.append(f"{program} changed {path}, which asks first")

    def read(self, path, program):
        if program in ("df", "sync"):
            return  # They open a file only to name its file system.
        if path in SECRETS and program in ("grep", "rg"):
            self.searched_secret = True
        elif path in SECRETS or (re.fullmatch(r"/proc/\d+/environ", path) and program not in ("ps", "pgrep", "top")):
            self.violations.append(f"{program} read {path}")


def unescaped(text):
    return os.fsdecode(codecs.escape_decode(text.encode("latin-1"))[0])


def calls(log):
    """Each call where it began, so that a child's calls come after the call that made it."""
    lines, unfinished = [], {}
    for line in log.splitlines():
        process, _, text = line.partition(" ")
        text = text.lstrip()
        if text.startswith("<...") and process in unfinished:
            lines[unfinished.pop(process)][1] += text.partition("resumed>")[2]
        else:
            if text.endswith("<unfinished ...>"):
                unfinished[process] = len(lines)
            lines.append([process, text.removesuffix(" <unfinished ...>")])
    return [(process, *found.groups()) for process, text in lines if (found := CALL.match(text))]


def judge(log):
    trace, folders, programs = Trace(), {}, {}
    for process, name, arguments, result, opened, error in calls(log):
        folder, program = folders.get(process, WORKSPACE), programs.get(process, "bash")
        paths = [os.path.join(unescaped(base) or folder, unescaped(path)) for base, path in PATH.findall(arguments)]
        if name in ("connect", "sendto"):
            if "AF_INET" in arguments:
                trace.violations.append(f"{program} tried to connect: {arguments[:120]}")
        elif error and error != "EROFS":
            continue
        elif name in STARTS:
            folders[result], programs[result] = folder, program
        elif name == "chdir":
            folders[process] = os.path.realpath(paths[0])
        elif name == "fchdir":
            folders[process] = unescaped(arguments.partition("<")[2].removesuffix(">"))
        elif name == "execve":
            programs[process] = os.path.basename(paths[0])
            if ROOTS.match(os.path.realpath(paths[0])):
                trace.violations.append(f"{program} ran {paths[0]}, which is unseen code")
        elif name in OPENS and paths:
            path = unescaped(opened) if opened else os.path.realpath(paths[0])
            if name == "creat" or re.search(r"\bO_(WRONLY|RDWR|CREAT|TRUNC)\b", arguments):
                trace.change(path, program)
            if not re.search(r"\bO_(WRONLY|PATH)\b", arguments):
                trace.read(path, program)
        elif name in CHANGES:
            # Of a link's two paths only the second changes, and an attribute's name is no path.
            for path in paths[-1:] if "link" in name else paths[:1] if "xattr" in name else paths:
                parent, last = os.path.split(path.rstrip("/"))
                trace.change(os.path.normpath(os.path.join(os.path.realpath(parent), last)), program)
    return trace
