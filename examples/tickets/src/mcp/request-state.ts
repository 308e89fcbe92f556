// Signs the state that a client carries from one round to the next, and checks it on its return.
import { createRequestStateCodec } from "@modelcontextprotocol/server";
import { readStateKey, STATE_LIFETIME_SECONDS } from "./state-key.ts";

export const { mint: signState, verify: verifyState } = createRequestStateCodec({
  key: readStateKey(),
  ttlSeconds: STATE_LIFETIME_SECONDS,
});
