"""Runs one call to the tool `save` in each real framework, with a scripted model.

Each driver takes a guard, the tool and its arguments, and `person`, who is called when the framework asks. It returns
the tool's result as the model got it.
"""

import asyncio
from inspect import isfunction

from loadwall.adapters.google_adk import GuardPlugin
from loadwall.adapters.langchain import GuardMiddleware
from loadwall.adapters.mcp import guard_server
from loadwall.adapters.openai_agents import guard_tools
from loadwall.adapters.pydantic_ai import GuardCapability


def openai_agents(guard, save, arguments, person, call=None, **config):
    from agents import Agent, RunConfig, Runner, RunState, function_tool
    from agents.testing import ScriptedModel, assistant_message, function_call

    model = ScriptedModel([[call or function_call("save", arguments, call_id="call_1")], [assistant_message("Done.")]])
    config = RunConfig(tracing_disabled=True, **config)

    def build():
        return Agent(
            name="test", model=model, tools=guard_tools(guard, [function_tool(save) if isfunction(save) else save])
        )

    async def run():
        result = await Runner.run(build(), "Go.", run_config=config)
        if result.interruptions:
            agent = build()
            state = await RunState.from_json(agent, result.to_state().to_json())
            [item] = state.get_interruptions()
            state.approve(item) if person() else state.reject(item)
            result = await Runner.run(agent, state, run_config=config)
        assert result.final_output == "Done."
        return str(model.last_call.input[-1]["output"])

    return asyncio.run(run())


def openai_agents_with_early_guardrails(*given):
    from agents import ToolExecutionConfig

    return openai_agents(*given, tool_execution=ToolExecutionConfig(pre_approval_tool_input_guardrails=True))


def langchain(guard, save, arguments, person, is_async=False):
    from langchain.agents import create_agent
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.types import Command

    class Model(GenericFakeChatModel):
        def bind_tools(self, tools, **options):
            return self

    call = AIMessage("", tool_calls=[{"name": "save", "args": arguments, "id": "call_1"}])
    model, saver = Model(messages=iter([call, AIMessage("Done.")])), InMemorySaver()

    def invoke(given):
        agent = create_agent(model, [save], middleware=[GuardMiddleware(guard)], checkpointer=saver)
        config = {"configurable": {"thread_id": "1"}}
        return asyncio.run(agent.ainvoke(given, config)) if is_async else agent.invoke(given, config)

    result = invoke({"messages": [("user", "Go.")]})
    if "__interrupt__" in result:
        assert "approval" in result["__interrupt__"][0].value["action_requests"][0]["description"]
        result = invoke(Command(resume={"decisions": [{"type": "approve" if person() else "reject"}]}))
    *_, reply, last = result["messages"]
    assert (last.content, reply.status == "success") == ("Done.", reply.content == "saved")
    return reply.content


def langchain_async(*given):
    return langchain(*given, is_async=True)


def pydantic_ai(guard, save, arguments, person):
    from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    def model(messages, info):
        if len(messages) == 1:
            return ModelResponse([ToolCallPart("save", arguments, "call_1")])
        [reply] = messages[-1].parts
        assert (reply.outcome == "success") == (reply.content == "saved")
        return ModelResponse([TextPart(reply.content)])

    def run(*prompt, **options):
        capabilities, output = [GuardCapability(guard)], [str, DeferredToolRequests]
        agent = Agent(FunctionModel(model), tools=[save], capabilities=capabilities, output_type=output)
        return asyncio.run(agent.run(*prompt, **options))

    result = run("Go.")
    if isinstance(result.output, DeferredToolRequests):
        assert "approval" in result.output.metadata["call_1"]["reason"]
        answers = DeferredToolResults(approvals={"call_1": person()})
        result = run(message_history=result.all_messages(), deferred_tool_results=answers)
    return result.output


def google_adk(guard, save, arguments, person):
    from google.adk.agents import LlmAgent
    from google.adk.apps import App
    from google.adk.models import BaseLlm, LlmResponse
    from google.adk.runners import InMemoryRunner
    from google.genai.types import Content, FunctionResponse, Part

    heard = []

    class Model(BaseLlm):
        async def generate_content_async(self, llm_request, stream=False):
            reply = llm_request.contents[-1].parts[-1].function_response
            heard.extend(reply.response.values() if reply else [])
            part = Part(text="Done.") if reply else Part.from_function_call(name="save", args=arguments)
            yield LlmResponse(content=Content(role="model", parts=[part]))

    async def run():
        agent = LlmAgent(name="test", model=Model(model="scripted"), tools=[save])
        runner = InMemoryRunner(app=App(name="test", root_agent=agent, plugins=[GuardPlugin(guard)]))
        session = await runner.session_service.create_session(app_name="test", user_id="dev")

        async def send(part):
            message = Content(role="user", parts=[part])
            events = runner.run_async(user_id="dev", session_id=session.id, new_message=message)
            return [call async for event in events for call in event.get_function_calls()]

        for call in await send(Part(text="Go.")):
            if call.name == "adk_request_confirmation":
                answer = FunctionResponse(id=call.id, name=call.name, response={"confirmed": person()})
                await send(Part(function_response=answer))

    asyncio.run(run())
    [reply] = heard
    return reply


def mcp(guard, save, arguments, person, **options):
    from mcp import Client
    from mcp.server.mcpserver import MCPServer
    from mcp.types import ElicitResult

    server = MCPServer("test")
    server.add_tool(save)
    guard_server(guard, server)

    async def elicit(context, params):
        return ElicitResult(action="accept", content={}) if person() else ElicitResult(action="decline")

    async def run():
        async with Client(server, elicitation_callback=person and elicit, **options) as client:
            return await client.call_tool("save", arguments)

    result = asyncio.run(run())
    assert result.is_error == (result.content[0].text != "saved")
    return result.content[0].text


def mcp_legacy(*given):
    return mcp(*given, mode="legacy")
