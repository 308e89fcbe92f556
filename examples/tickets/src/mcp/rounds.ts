// Joins the SDK's requests to the project's context. The SDK puts a question to a legacy client
// by itself, and then runs the handler again as if a modern client had repeated its request.
import type {
  AuthInfo,
  InputRequiredResult,
  McpServer,
  ServerContext,
  ServerOptions,
} from "@modelcontextprotocol/server";
import { type Round, type Subject, withContext } from "./context.ts";
import type { Caller, Context } from "./index.ts";
import { CAPABILITIES_KEY, MAX_LEGACY_ROUNDS, type Params } from "./protocol.ts";

export const ASKING_OPTIONS: ServerOptions = {
  inputRequired: { maxRounds: MAX_LEGACY_ROUNDS },
  requestState: {
    async verify(state, request) {
      const { verifyState } = await import("./request-state.ts");
      return verifyState(state, request);
    },
  },
};

export function runRound<Result>(
  app: McpServer,
  { mcpReq, http }: ServerContext,
  subject: Subject,
  work: (context: Context) => Promise<Result>,
): Promise<Result | InputRequiredResult> {
  const envelope: Params | undefined = mcpReq.envelope;
  const progressToken = mcpReq._meta?.progressToken;
  const round: Round = {
    signal: mcpReq.signal,
    caller: http?.authInfo && callerOf(http.authInfo),
    clientCapabilities: envelope?.[CAPABILITIES_KEY] ?? app.server.getClientCapabilities(),
    inputResponses: mcpReq.inputResponses,
    state: mcpReq.requestState(),
    progress(progress, total, message) {
      if (progressToken !== undefined && !mcpReq.signal.aborted) {
        const params = { progressToken, progress, total, message };
        mcpReq.notify({ method: "notifications/progress", params }).catch(console.error);
      }
    },
  };
  return withContext(round, subject, work) as Promise<Result | InputRequiredResult>;
}

/** A token that a program has for itself may name no subject. */
export function callerOf({ extra, clientId, scopes }: AuthInfo): Caller {
  return { id: String(extra?.sub ?? clientId), scopes };
}
