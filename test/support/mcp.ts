const MCP_SERVER = `require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } },
    "tools/list": { tools: [{ name: "ping", description: "Ping", inputSchema: { type: "object", properties: {} } }] },
    "tools/call": { content: [{ type: "text", text: "pong" }] },
  }[method] ?? {};
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});`;

/** An `mcp.json` entry for a real stdio server with one tool, `ping`. */
export const mcpServer = (exposure: string) => ({ command: process.execPath, args: ["-e", MCP_SERVER], exposure });
