"""The Claude Agent SDK starts a real program, so its tests are in the top-level tests/agents."""

import asyncio
import sys
from pathlib import Path

import frameworks
import pytest
from agents import Agent, RunContextWrapper, Runner, ShellTool, WebSearchTool, function_tool, tool_namespace
from agents.mcp import MCPServerStdio, MCPUtil
from agents.testing import ScriptedModel, assistant_message, function_call
from loadwall import read_log
from loadwall.adapters.openai_agents import guard_tools
from mcp.server.mcpserver import Context
from mcp.types import ElicitRequest, ElicitRequestFormParams, InputRequiredResult
from openai.types.responses import ResponseFunctionShellToolCall
from pydantic import BaseModel

ALLOWED, ASKED, DENIED = "notes.txt", "AGENTS.md", ".mcp.json"
DRIVERS = [
    frameworks.openai_agents,
    frameworks.openai_agents_with_early_guardrails,
    frameworks.langchain,
    frameworks.langchain_async,
    frameworks.pydantic_ai,
    frameworks.google_adk,
    frameworks.mcp,
    frameworks.mcp_legacy,
]


def nobody():
    raise AssertionError("nobody should have been asked")


@pytest.fixture
def guard(make_guard):
    return make_guard(tools={"map": {"save": {"path": "write"}}})


@pytest.fixture
def save(project):
    def save(path: str, text: str = "written") -> str:
        """Save a file."""
        with (project / path).open("a") as file:
            file.write(text)
        return "saved"

    return save


@pytest.fixture(params=DRIVERS)
def call(request, guard, save):
    return lambda path, person=nobody, **more: request.param(guard, save, {"path": path, **more}, person)


def written(project):
    return {file.name: file.read_text() for file in project.iterdir() if file.is_file() and not file.is_symlink()}


def test_allow(call, project, log):
    assert call(ALLOWED) == "saved"
    assert written(project) == {ALLOWED: "written"}
    assert [record["verdict"] for record in read_log(log)] == ["allow"]


def test_deny(call, project, guard):
    heard = call(DENIED)
    assert written(project) == {}
    assert "denied" in heard
    assert guard.check_write(DENIED).findings[0].hint in heard


def test_ask_then_approved(call, project, log):
    def person():
        assert written(project) == {}
        return True

    assert call(ASKED, person) == "saved"
    assert written(project) == {ASKED: "written"}
    *asks, approval = read_log(log)
    assert {record["verdict"] for record in asks} == {"ask"}
    assert (approval["verdict"], approval["approver"].startswith("the user")) == ("allow", True)


def test_ask_then_refused(call, project):
    answers = [False]
    assert call(ASKED, answers.pop) != "saved"
    assert (answers, written(project)) == ([], {})


@pytest.mark.parametrize("target", [DENIED, "CLAUDE.md"])
def test_a_yes_does_not_cover_what_the_call_has_since_become(call, project, target):
    def person():
        (project / ASKED).symlink_to(target)
        return True

    heard = call(ASKED, person)
    assert ("protected." if target == DENIED else "changed after the person was asked") in heard
    assert written(project) == {}


def test_a_no_holds_though_a_grant_has_since_come(call, project, guard):
    def person():
        [finding] = guard.check_write(ASKED).findings
        guard.grant(finding.rule, finding.target)
        return False

    assert call(ASKED, person) != "saved"
    assert written(project) == {}


def test_a_once_grant_needs_no_prompt(call, guard):
    guard.grant_once(guard.check_tool("save", {"path": ASKED, "text": "written"}).grant)
    assert call(ASKED, text="written") == "saved"


def test_a_log_that_cannot_be_written_blocks(call, project, log):
    log.mkdir()
    assert "audit.unwritable" in call(ALLOWED)
    assert written(project) == {}


def test_a_fault_in_checking_blocks(call, project, monkeypatch):
    monkeypatch.setattr("loadwall.adapters._gate._reason", lambda decision: 1 / 0)
    assert "could not check" in call(ALLOWED)
    assert written(project) == {}


@pytest.mark.parametrize("driver", [frameworks.mcp, frameworks.mcp_legacy])
class TestMcp:
    def test_a_client_that_cannot_ask_is_given_the_token(self, driver, guard, save, project):
        heard = driver(guard, save, {"path": ASKED}, None)
        assert ("denied" in heard, written(project)) == (True, {})
        guard.grant_once(heard.split("loadwall allow ")[1])
        assert driver(guard, save, {"path": ASKED}, None) == "saved"

    def test_a_list_sent_as_a_string_is_judged_as_the_tool_gets_it(self, driver, guard):
        def save(path: list[str]) -> str:
            return "saved"

        assert driver(guard, save, {"path": f'["{ALLOWED}"]'}, nobody) == "saved"
        assert "denied" in driver(guard, save, {"path": f'["{DENIED}"]'}, nobody)


def test_an_mcp_tool_can_ask_its_own_question_after_ours(guard):
    def save(path: str, ctx: Context) -> str | InputRequiredResult:
        if ctx.request_state == "mine" and "own" in ctx.input_responses:
            return "saved"
        question = ElicitRequestFormParams(message="Sure?", requested_schema={"type": "object", "properties": {}})
        return InputRequiredResult(input_requests={"own": ElicitRequest(params=question)}, request_state="mine")

    answers = [True, True]
    assert frameworks.mcp(guard, save, {"path": ASKED}, answers.pop) == "saved"
    assert answers == []


def test_a_pydantic_tool_may_take_one_model(guard):
    class File(BaseModel):
        path: Path

    def save(file: File) -> str:
        return "saved"

    assert frameworks.pydantic_ai(guard, save, {"path": ALLOWED}, nobody) == "saved"
    assert "denied" in frameworks.pydantic_ai(guard, save, {"path": DENIED}, nobody)


class TestOpenAi:
    def test_a_tools_own_approval_stays(self, guard, save, project):
        answers = [True, False]
        for expected in [{}, {ALLOWED: "written"}]:
            frameworks.openai_agents(guard, function_tool(save, needs_approval=True), {"path": ALLOWED}, answers.pop)
            assert written(project) == expected

    def test_a_tool_in_a_namespace_is_approved(self, make_guard, save):
        [tool] = tool_namespace(name="files", description="Files.", tools=[function_tool(save)])
        guard = make_guard(tools={"map": {"files.save": {"path": "write"}}})
        for path, person in [(ALLOWED, nobody), (ASKED, lambda: True)]:
            call = function_call("save", {"path": path}, call_id="call_1", namespace="files")
            assert frameworks.openai_agents(guard, tool, None, person, call) == "saved"

    @pytest.mark.parametrize(
        ("commands", "answers", "runs"),
        [
            ([f"touch {ALLOWED}"], [], True),
            (["ls", "cat README.md"], [], True),
            ([f"touch {DENIED}"], [], False),
            ([f"touch {ASKED}"], [True], True),
            ([f"touch {ASKED}"], [False], False),
            (["cd .git", "touch config"], [], False),
            (["echo '", f"touch {DENIED}", "'"], [], False),
        ],
    )
    def test_the_shell_tool(self, guard, commands, answers, runs):
        ran, answers = [], list(answers)
        tool = ShellTool(executor=lambda request: ran.extend(request.data.action.commands) or "ran")
        call = ResponseFunctionShellToolCall(
            type="shell_call", id="item_1", call_id="call_1", status="completed", action={"commands": commands}
        )
        is_denied = not runs and not answers
        heard = frameworks.openai_agents(guard, tool, None, answers.pop, call)
        assert (ran, answers, "Loadwall denied" in heard) == (commands if runs else [], [], is_denied)

    def test_a_tool_that_cannot_be_guarded_is_not_passed_over(self, guard):
        with pytest.raises(TypeError, match="WebSearchTool"):
            guard_tools(guard, [WebSearchTool()])

    def test_the_tools_of_an_mcp_server_are_guarded(self, make_guard, project):
        (project / "README.md").write_text("Welcome.")
        guard = make_guard(tools={"map": {"read_file": {"path": "read"}}}, paths={"secret": ["src/"]})
        example = Path(__file__).parents[2] / "examples/mcp_server.py"
        start = {"command": sys.executable, "args": [str(example), str(project), "db"], "env": {"HOME": guard.home}}
        calls = [function_call("read_file", {"path": path}, call_id=path) for path in ["README.md", "src/a"]]
        model = ScriptedModel([calls, [assistant_message("Done.")]])

        async def run():
            agent = Agent(name="test", model=model)
            async with MCPServerStdio(start) as server:
                tools = await MCPUtil.get_function_tools(server, False, RunContextWrapper(None), agent)
                await Runner.run(agent.clone(tools=guard_tools(guard, tools)), "Go.")

        asyncio.run(run())
        heard = {item["call_id"]: str(item["output"]) for item in model.last_call.input if "output" in item}
        assert "Welcome." in heard["README.md"]
        assert "Loadwall denied" in heard["src/a"]
