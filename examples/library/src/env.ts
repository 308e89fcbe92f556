// The environment variables that mcp-server.json declares. `create-mcp-server add env` adds one.
import { Refusal } from "./mcp/index.ts";

/** The value of a variable. If it is not set, the call that needs it is refused. */
export function requireVariable(name: string): string {
  const value = process.env[name];
  if (!value) {
    throw new Refusal(
      `${name} is not set. Put it in the .env file in this server's folder, ` +
        "or in the host's settings for this server, and restart the server.",
    );
  }
  return value;
}

/** Read these inside a tool, not at the top of its file, so that the server starts without them. */
export const env = {
  get MCP_API_TOKEN(): string | undefined {
    return process.env.MCP_API_TOKEN || undefined;
  },
  get MCP_API_USER(): string | undefined {
    return process.env.MCP_API_USER || undefined;
  },
  get MCP_API_PASSWORD(): string | undefined {
    return process.env.MCP_API_PASSWORD || undefined;
  },
  get MCP_API_HEADERS(): string | undefined {
    return process.env.MCP_API_HEADERS || undefined;
  },
  get MCP_API_URL(): string | undefined {
    return process.env.MCP_API_URL || undefined;
  },
  get MCP_API_TIMEOUT(): string | undefined {
    return process.env.MCP_API_TIMEOUT || undefined;
  },
  get MCP_API_CLIENT_ID(): string | undefined {
    return process.env.MCP_API_CLIENT_ID || undefined;
  },
  get MCP_API_CLIENT_SECRET(): string | undefined {
    return process.env.MCP_API_CLIENT_SECRET || undefined;
  },
  get MCP_API_SCOPES(): string | undefined {
    return process.env.MCP_API_SCOPES || undefined;
  },
  get MCP_API_AUDIENCE(): string | undefined {
    return process.env.MCP_API_AUDIENCE || undefined;
  },
  get MCP_API_TOKEN_URL(): string | undefined {
    return process.env.MCP_API_TOKEN_URL || undefined;
  },
  get MCP_API_AUTHORIZE_URL(): string | undefined {
    return process.env.MCP_API_AUTHORIZE_URL || undefined;
  },
  get MCP_API_LOGIN_FILE(): string | undefined {
    return process.env.MCP_API_LOGIN_FILE || undefined;
  },
};
