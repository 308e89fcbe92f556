// A token request, as oauth4webapi makes it.
import * as oauth from "oauth4webapi";
import type { Send, TokenRequest } from "../sign-in/provider.ts";

const PROOFS = {
  client_secret_basic: oauth.ClientSecretBasic,
  client_secret_post: oauth.ClientSecretPost,
  none: oauth.None,
};

export function postTokenRequest(request: TokenRequest, send: Send): Promise<Response> {
  const { url, client, proof, grant } = request;
  return oauth.genericTokenEndpointRequest(
    { issuer: url.origin, token_endpoint: url.href },
    { client_id: client.id },
    PROOFS[proof](client.secret),
    grant.grant_type,
    grant,
    // `secureUrl` has let plain http pass only on loopback.
    { [oauth.customFetch]: send, [oauth.allowInsecureRequests]: true },
  );
}
