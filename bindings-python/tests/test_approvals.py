import asyncio
import fcntl
import threading
from datetime import datetime, timedelta, timezone

import pytest
from loadwall import Answer, AuditError, GrantError, Review, read_log, verify_log

FETCH = {"kind": "fetch", "url": "https://example.com/a"}
LIST = {"kind": "shell", "command": "ls"}
SECRET = {"kind": "read", "path": ".env"}


def awaiting(callback):
    async def answer(request):
        await asyncio.sleep(0)
        return callback(request)

    return callback and answer


@pytest.fixture(params=["sync", "async", "async with plain callbacks"])
def authorize(request, guard):
    if request.param == "sync":
        return guard.authorize
    wrap = awaiting if request.param == "async" else lambda callback: callback
    return lambda action, approver=None, reviewer=None, **options: asyncio.run(
        guard.authorize_async(action, approver=wrap(approver), reviewer=wrap(reviewer), **options)
    )


def test_the_approver_sees_only_asks_and_its_answer_is_logged(authorize, log):
    seen = []

    def approver(request):
        seen.append((request.action, request.cwd, request.decision.verdict, request.standing[0].target))
        return Answer(True, by="dev")

    verdicts = [authorize(action, approver, cwd="src").verdict for action in [LIST, FETCH, SECRET]]
    assert verdicts == ["allow", "allow", "deny"]
    assert seen == [(FETCH, "src", "ask", "example.com")]
    assert [record["approver"] for record in read_log(log)] == [None, "dev", None]
    assert authorize(FETCH).verdict == "ask"
    assert authorize({"kind": "teleport"}, approver).verdict == "deny"


@pytest.mark.parametrize("reply", [False, Answer(False), "no", "yes", 1, None, [True], Review("allow")])
def test_only_a_clear_yes_approves(authorize, reply):
    assert authorize(FETCH, lambda request: True)
    assert authorize(FETCH, lambda request: reply).verdict == "deny"


def test_a_coroutine_is_no_answer_to_a_plain_call(guard):
    unawaited = awaiting(lambda request: True)(None)
    assert "not coroutine" in guard.authorize(FETCH, lambda request: unawaited).findings[0].message
    unawaited.close()
    with pytest.raises(TypeError):
        Answer("no")


def test_a_failing_callback_refuses(authorize):
    for callbacks in [{"approver": lambda request: 1 / 0}, {"reviewer": lambda request: 1 / 0}]:
        finding = authorize(FETCH, **callbacks).findings[0]
        assert (finding.rule, "ZeroDivisionError" in finding.message) == ("approval.failed", True)


@pytest.mark.parametrize(
    ("review", "verdicts"),
    [
        (True, ["allow", "ask"]),
        ("allow", ["allow", "ask"]),
        (Review("ask", "odd"), ["ask", "ask"]),
        (False, ["deny", "deny"]),
        ("deny", ["deny", "deny"]),
        ("fine", ["deny", "deny"]),
        (None, ["deny", "deny"]),
    ],
)
def test_the_reviewer_only_tightens(authorize, review, verdicts):
    assert [authorize(action, reviewer=lambda request: review).verdict for action in [LIST, FETCH]] == verdicts


def test_an_interruption_is_logged_and_raised(guard, log):
    def interrupted(request):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        guard.authorize(FETCH, interrupted)
    with pytest.raises(asyncio.TimeoutError):
        asyncio.run(asyncio.wait_for(guard.authorize_async(FETCH, lambda request: asyncio.Event().wait()), 0.05))
    assert [record["verdict"] for record in read_log(log)] == ["deny", "deny"]


@pytest.mark.parametrize("lifetime", ["run", 60])
def test_a_remembered_answer_can_be_listed_and_revoked(guard, lifetime):
    assert guard.authorize(FETCH, lambda request: Answer(True, by="dev", remember=lifetime))
    [grant] = guard.grants()
    assert (grant.rules, grant.by, grant.expires is None) == (["network.fetch"], "dev", lifetime == "run")
    assert guard.check(FETCH)
    assert guard.authorize_answered(FETCH, False).verdict == "deny"
    assert guard.revoke(grant.id) == grant
    assert not guard.check(FETCH)


def test_a_token_grants_once(guard):
    assert guard.grant_once(guard.check(FETCH).grant).once
    assert [guard.authorize(FETCH).verdict for _ in range(2)] == ["allow", "ask"]
    with pytest.raises(GrantError):
        guard.grant("git.force-push", "-f")


def test_the_log_is_filtered_and_verified(guard, log):
    guard.check(LIST)
    guard.with_trace("t1").record("note", {"step": 1})
    assert [record["details"] for record in read_log(log, trace="t1")] == [{"step": 1}]
    assert read_log(log, since=datetime.now(timezone.utc) + timedelta(hours=1)) == []
    assert verify_log(log, head=verify_log(log).head).records == 2
    log.write_text(log.read_text().replace('"step":1', '"step":2'))
    with pytest.raises(AuditError, match="changed") as raised:
        verify_log(log)
    assert raised.value.line == 2


def test_a_check_that_waits_for_the_log_lets_other_threads_run(guard, log):
    guard.check(LIST)
    with log.open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        release = threading.Timer(0.2, fcntl.flock, [held, fcntl.LOCK_UN])
        release.start()
        assert guard.check(LIST)
        release.join()
