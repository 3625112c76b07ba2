"""Runs an agent's CLI against a scripted model on loopback, and prints what each saw.

Usage: scripted.py SCRIPT_JSON PROGRAM ARGS...

The script maps a word of a prompt to the model's turns in that conversation. A turn is a tool call or a text.
"""

import itertools
import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

PORT = 8471
Json = dict[str, Any]
CALL_NUMBERS = itertools.count()


def claude_events(turn: Json | str) -> list[Json]:
    number = next(CALL_NUMBERS)
    usage = {"input_tokens": 1, "output_tokens": 1}
    block: Json
    if isinstance(turn, str):
        block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": turn}, "end_turn"
    else:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": turn["name"], "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(turn["input"])}, "tool_use"
    message = {"id": f"msg_{number}", "role": "assistant", "model": "mock", "content": [], "usage": usage}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def codex_events(turn: Json | str) -> list[Json]:
    number = next(CALL_NUMBERS)
    item: Json
    if isinstance(turn, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": turn}]}
    elif isinstance(turn["input"], str):
        item = {"type": "custom_tool_call", "call_id": f"call_{number}", **turn}
    else:
        item = {"type": "function_call", "call_id": f"call_{number}", **turn}
        item["arguments"] = json.dumps(item.pop("input"))
    response = {"id": f"response_{number}"}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def main() -> None:
    script: dict[str, list[Json | str]] = json.loads(sys.argv[1])
    requests: dict[str, list[Json]] = {word: [] for word in script}

    class Model(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            history = request.get("messages") or request["input"]
            prompts = json.dumps([message for message in history if message.get("role") == "user"])
            turn: Json | str = "Done."
            # A subagent's word comes later in the script, and it may inherit its parent's prompt.
            if word := next((word for word in reversed(script) if word in prompts), None):
                requests[word].append(request)
                turn = script[word].pop(0) if script[word] else turn
            events = claude_events(turn) if "messages" in request else codex_events(turn)
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write("".join(f"event: {it['type']}\ndata: {json.dumps(it)}\n\n" for it in events).encode())

        def log_message(self, format: str, *args: Any) -> None:
            pass

    threading.Thread(target=ThreadingHTTPServer(("127.0.0.1", PORT), Model).serve_forever, daemon=True).start()
    run = subprocess.run(sys.argv[2:], stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    json.dump({"status": run.returncode, "output": run.stdout + run.stderr, "requests": requests}, sys.stdout)


if __name__ == "__main__":
    main()
