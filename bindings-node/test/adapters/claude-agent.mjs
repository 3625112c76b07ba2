// An agent for tests/agents/test_node_sdk.py, which runs it in a jail. Usage: node claude-agent.mjs MODE PERSON

import { appendFileSync, symlinkSync } from "node:fs";

import { query } from "@anthropic-ai/claude-agent-sdk";
import { Guard } from "loadwall";
import { guardOptions } from "loadwall/adapters/claude-agent-sdk";

const [permissionMode, person] = process.argv.slice(2);
const guard = new Guard({ policy: { audit: { path: "~/audit.jsonl" } } });
const people = {
  yes: (updatedInput) => ({ behavior: "allow", updatedInput }),
  no: () => ({ behavior: "deny", message: "Not today." }),
  edits: () => ({ behavior: "allow", updatedInput: { command: "touch .git/hooks/pre-commit" } }),
  slow(updatedInput) {
    symlinkSync(".envrc", "AGENTS.md");
    return { behavior: "allow", updatedInput };
  },
};
async function canUseTool(_name, input) {
  appendFileSync("../asked", "?");
  return people[person](input);
}
if (person === "faulty") {
  guard._maySkipPrompt = () => {
    throw new Error("planted");
  };
}
const options = guardOptions(guard, {
  permissionMode,
  allowDangerouslySkipPermissions: permissionMode === "bypassPermissions",
  settingSources: [],
  canUseTool: person in people ? canUseTool : undefined,
});
for await (const message of query({ prompt: "MAIN", options })) console.log(message.type);
