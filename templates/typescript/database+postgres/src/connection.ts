// Connects to MCP_DATABASE. The URL is a secret, so no message quotes more than its host.
import pg from "pg";
import { TIME_LIMIT_MS } from "./limits.ts";
import { Refusal } from "./mcp/types.ts";

/** Strict, because the driver would take part of a password with a bare @ or / for the host. */
const URL_SHAPE =
  /^postgres(?:ql)?:\/\/(?:[^@/?#]*@)?((?:\[[\da-f:]+\]|[^@/?#:]*)(?::\d+)?)(?:[/?][^@#]*)?$/i;

export async function connect(): Promise<pg.Client> {
  const url = process.env.MCP_DATABASE?.trim() ?? "";
  const host = URL_SHAPE.exec(url)?.[1];
  if (host === undefined || /\s|%00|%(?![\da-f]{2})/i.test(url)) {
    throw new Refusal(
      "Set MCP_DATABASE to a URL such as postgresql://user:password@host:5432/name, " +
        "with special characters percent-encoded.",
    );
  }
  try {
    const client = new pg.Client({
      connectionString: url,
      // Less than the time limit, so that the error names the connection.
      connectionTimeoutMillis: TIME_LIMIT_MS * 0.8,
    });
    // A lost connection also fails the statement that runs on it, which reports it.
    client.on("error", () => {});
    await client.connect();
    return client;
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    console.error(`Cannot connect to PostgreSQL: ${message || code}`);
    throw new Refusal(
      `Cannot connect to PostgreSQL at ${host || "its default address"}. Check that it runs, and ` +
        "the user, password and database in MCP_DATABASE. The server's log has the cause.",
    );
  }
}
