import os
import socket

import pytest
from loadwall import Guard

os.environ.update(
    OPENAI_AGENTS_DISABLE_TRACING="1",
    LANGSMITH_TRACING="false",
    LANGCHAIN_TRACING_V2="false",
    OTEL_SDK_DISABLED="true",
    PYDANTIC_AI_NO_BANNER="1",
)


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    attempts = []

    def refuse(*arguments, **keywords):
        attempts.append(arguments)
        raise OSError("these tests use no network")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    yield
    assert attempts == []


@pytest.fixture
def project(tmp_path):
    folder = tmp_path.resolve() / "home/project"
    folder.mkdir(parents=True)
    return folder


@pytest.fixture
def log(project):
    return project.parent / "audit.jsonl"


@pytest.fixture
def make_guard(project, log):
    return lambda **policy: Guard(project, home=project.parent, policy={"audit": {"path": log}, **policy})


@pytest.fixture
def guard(make_guard):
    return make_guard()
