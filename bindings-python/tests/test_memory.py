import os
from pathlib import Path

import pytest
from loadwall import Guard

CALLS = 1_000_000 if os.environ.get("LOADWALL_PROFILE", "release") != "dev" else 100_000
STATUS = Path("/proc/self/statm")


def resident_bytes():
    return int(STATUS.read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


@pytest.mark.skipif(not STATUS.exists(), reason="it reads the resident size from /proc")
def test_a_million_calls_leave_memory_flat():
    guard = Guard("/home/dev/project", home="/home/dev", filesystem=False)
    calls = [
        lambda number: guard.check_shell(f"ls {number}").verdict,
        lambda number: guard.check_shell(f"cat {number}/.env").findings[0].message,
        lambda number: guard.check_sql(f"SELECT {number}").to_dict(),
        lambda number: guard.check_tool("Read", {"file_path": f"{number}\udc80"}).effects,
        lambda number: guard.authorize({"kind": "read", "path": f"~/{number}"}, lambda request: bool(request.action)),
    ]

    def call(times):
        for number in range(times):
            calls[number % len(calls)](number)

    call(5_000)
    before = resident_bytes()
    call(CALLS)
    # The smallest leak, one allocation in one kind of call, would come to 32 bytes in every five calls.
    assert resident_bytes() - before < CALLS * 4
