import type { Guard } from "../../index.js";

/**
 * Guards every tool of an `McpServer` of either SDK generation, whenever it is registered, and returns the server.
 * An ask becomes an elicitation, and is refused if the client takes none.
 */
export function guardServer<Server extends { registerTool: unknown }>(guard: Guard, server: Server): Server;
