// The runtime that speaks the protocol, and the authorization that it asks for over HTTP.
import { behind } from "../../vendor/mcp/http/serve.ts";
import { requireOAuth } from "../../vendor/mcp/oauth/guard.ts";

export const serve = behind(requireOAuth);
