// Loaded only behind a proxy or with a private certificate authority, since undici is large.
import { rootCertificates } from "node:tls";
import { EnvHttpProxyAgent, fetch as undiciFetch } from "undici";

/** An empty proxy is none. The authorities are trusted beside Node's own. */
export function fetchWith(
  proxies: { httpProxy: string; httpsProxy: string },
  authorities: string[],
): typeof fetch {
  const tls = authorities.length > 0 ? { ca: [...rootCertificates, ...authorities] } : {};
  const dispatcher = new EnvHttpProxyAgent({
    ...proxies,
    // Plain HTTP is forwarded, as many proxies open tunnels only to port 443.
    proxyTunnel: false,
    connect: tls,
    proxyTls: tls,
  });
  // Node's own fetch takes only the dispatchers of the undici that it was built with.
  const fetchThrough = undiciFetch as unknown as typeof fetch;
  return (url, init) => fetchThrough(url, { ...init, dispatcher } as unknown as RequestInit);
}
