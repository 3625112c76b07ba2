"""Throwaway PostgreSQL and MariaDB servers, with their files in temporary folders."""

import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pymysql

# PostgreSQL refuses to run as root.
USER = "nobody" if os.geteuid() == 0 else None
STARTUP_SECONDS = 60


def program(name):
    """Debian keeps servers off the search path."""
    folders = [os.environ["PATH"], "/usr/sbin", *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    found = shutil.which(name, path=os.pathsep.join(folders))
    if found is None:
        raise FileNotFoundError(f"{name} is not installed: see docs/sql.md")
    return found


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


@contextmanager
def private_folder():
    with tempfile.TemporaryDirectory(prefix="loadwall-") as folder:
        if USER:
            shutil.chown(folder, USER)
        yield folder


@contextmanager
def serving(folder, set_up, serve, connect):
    log = Path(folder, "log")
    with log.open("w") as output:
        environment = {"PATH": os.environ["PATH"], "HOME": folder}
        options = {"user": USER, "cwd": folder, "env": environment, "stdout": output, "stderr": output}
        if USER:
            options |= {"group": pwd.getpwnam(USER).pw_gid, "extra_groups": []}
        if subprocess.call(set_up, **options):
            raise RuntimeError(log.read_text())
        server = subprocess.Popen(serve, **options)
    try:
        deadline = time.monotonic() + STARTUP_SECONDS
        while True:
            try:
                connect().close()
                break
            except (psycopg.OperationalError, pymysql.OperationalError) as error:
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(log.read_text()) from error
                time.sleep(0.1)
        yield
    finally:
        # Both servers take this as the order to stop without waiting for clients.
        server.send_signal(signal.SIGQUIT)
        server.wait()


@contextmanager
def postgres():
    """Yields the superuser's connection settings. The host is the folder of the server's socket."""
    with private_folder() as folder:
        data, port, password = f"{folder}/data", free_port(), secrets.token_hex()
        Path(folder, "password").write_text(password)
        settings = {"host": folder, "port": port, "user": "admin", "password": password, "dbname": "postgres"}
        set_up = [program("initdb"), "--no-sync", "--username=admin", "--encoding=UTF8", "--locale=C", data]
        set_up += ["--auth-local=trust", "--auth-host=scram-sha-256", f"--pwfile={folder}/password"]
        serve = [program("postgres"), "-F", "-D", data, "-k", folder, "-p", str(port), "-h", "127.0.0.1"]
        with serving(folder, set_up, serve, lambda: psycopg.connect(**settings)):
            yield settings


@contextmanager
def mariadb():
    """Yields root's connection settings. Root has no password, so this server listens on a private socket alone."""
    with private_folder() as folder:
        settings = {"unix_socket": f"{folder}/socket", "user": "root"}
        options = ["--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=4M"]
        set_up = [program("mariadb-install-db"), *options, "--auth-root-authentication-method=normal"]
        serve = [program("mariadbd"), *options, f"--socket={folder}/socket", "--skip-networking"]
        with serving(folder, set_up, [*serve, f"--secure-file-priv={folder}"], lambda: pymysql.connect(**settings)):
            yield settings
