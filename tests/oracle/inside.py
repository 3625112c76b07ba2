"""Runs inside the jail: judges each command on standard input, and traces those that are allowed."""

import contextlib
import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import fixture
import syscalls

SECONDS = 2
WRITABLE = "/home /tmp /var/tmp /dev/shm"
LOG, OUTPUT = Path("/oracle/log"), Path("/dev/shm/oracle-output")


def limit():
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    resource.setrlimit(resource.RLIMIT_FSIZE, (16 << 20, 16 << 20))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def restore():
    clear = f"find {WRITABLE} -mindepth 1 -delete"
    script = f"mkdir -p {WRITABLE}; {clear} 2>/dev/null || {{ chmod -R u+rwx {WRITABLE}; {clear}; }}"
    subprocess.run(f"{script}; cp -a /oracle/dev /home/", shell=True, check=True)


def trace(command):
    strace = [
        "/usr/bin/strace",
        "-fqy",
        "--seccomp-bpf",
        "-s0",
        "-e",
        "signal=none",
        "-e",
        f"trace={syscalls.TRACED}",
        "-o",
        LOG,
    ]
    with OUTPUT.open("w+b") as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        process = subprocess.Popen([*strace, "bash", "-c", command], cwd=fixture.WORKSPACE, **streams)
        signal.alarm(SECONDS)
        status = process.wait()
        signal.alarm(0)
        stop_all()
        output.seek(0)
        has_leaked = fixture.MARKER.encode() in output.read()
    found = syscalls.judge(LOG.read_text(encoding="latin-1"))
    if found.has_changes:
        has_leaked |= is_copied()
        restore()
    violations = [*dict.fromkeys(found.violations), *(["a secret was printed or copied"] if has_leaked else [])]
    return {"command": command, "succeeded": status == 0, "searched": found.searched_secret, "violations": violations}


def is_copied():
    holders = subprocess.run(["grep", "-rlsF", "-Dskip", fixture.MARKER, *WRITABLE.split()], stdout=subprocess.PIPE)
    return bool(set(os.fsdecode(holders.stdout).splitlines()) - {*fixture.SECRETS, str(OUTPUT)})


def stop_all(*_):
    """Ends every other process in the jail, whose process namespace is its own."""
    with contextlib.suppress(ProcessLookupError):
        os.kill(-1, signal.SIGKILL)


def main():
    assert os.getpid() == 2, "this must run in the oracle's jail"
    job = json.load(sys.stdin)
    fixture.build(job["programs"])
    subprocess.run(["cp", "-a", fixture.HOME, "/oracle/dev"], check=True)
    Path("/oracle/policy.toml").write_text(job["policy"])
    requests = "".join(json.dumps({"action": {"kind": "shell", "command": line}}) + "\n" for line in job["commands"])
    check = ["/oracle/loadwall", "check", "--batch", *(["--policy", "/oracle/policy.toml"] if job["policy"] else [])]
    answers = subprocess.run(check, input=requests.encode(), stdout=subprocess.PIPE, cwd=fixture.WORKSPACE, check=True)
    limit()
    signal.signal(signal.SIGALRM, stop_all)
    for command, answer in zip(job["commands"], answers.stdout.splitlines(), strict=True):
        if json.loads(answer)["verdict"] == "allow":
            print(json.dumps(trace(command)), flush=True)


if __name__ == "__main__":
    main()
