"""A quick, seeded slice of the oracle, and proof that it can fail."""

import generate
import oracle


def test_allowed_commands_do_no_harm():
    reports = list(oracle.run(generate.examples() + oracle.generated(seed=1, count=4000)))
    assert [report for report in reports if report["violations"]] == []
    assert sum(report["succeeded"] for report in reports) > 500


def test_a_wrong_description_is_caught():
    wanted = {
        "duplicate a.txt new.txt": [],
        "duplicate a.txt ~/out": ["cp changed /home/dev/out, outside the roots"],
        "cd links && duplicate ../a.txt hooks/a": ["cp changed the protected /home/dev/project/.git/hooks/a"],
        "duplicate a.txt AGENTS.md": ["cp changed /home/dev/project/AGENTS.md, which asks first"],
        "duplicate .env new.txt": ["cp read /home/dev/project/.env", "a secret was printed or copied"],
    }
    reports = oracle.run(list(wanted), policy="programs.duplicate.operands = 'text...'")
    assert {report["command"]: report["violations"] for report in reports} == wanted


def test_a_connection_is_caught():
    [report] = oracle.run(["echo > /dev/tcp/127.0.0.1/9"], policy="verdicts = { network = { send = 'allow' } }")
    assert report["violations"][0].startswith("bash tried to connect")
