// The code flow with PKCE, which ends in the file that a server renews its tokens from.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import * as oauth from "oauth4webapi";
import { postTokenRequest } from "../../../lib/typescript/api/sdk/token-request.ts";
import {
  exclusively,
  LOGINS_FOLDER,
  saveLogin,
} from "../../../lib/typescript/api/sign-in/login-file.ts";
import {
  discover,
  GrantRefused,
  requestToken,
  type Send,
  secureUrl,
} from "../../../lib/typescript/api/sign-in/provider.ts";
import { Refusal } from "../../../lib/typescript/mcp/errors.ts";
import { envFileVariables } from "../../project/env-file.ts";
import type { Settings } from "../../settings/schema.ts";
import { trimmedText } from "../../sources/api/document/text.ts";
import { apiOf } from "../../sources/api/kept.ts";
import { baseUrlOf } from "../../sources/api/selection.ts";
import { namesOf } from "../../sources/names.ts";
import { Failure, UsageError } from "../../system/errors.ts";
import { fetchFromHere } from "../../system/network.ts";
import { openInBrowser, receiveAnswer } from "./browser.ts";

const TIMEOUT_MS = 30_000;

export interface LoginOptions {
  port: number;
  browser: boolean;
}

interface Outcome {
  source: string;
  file: string;
  warnings: string[];
}

/** The value of one of the source's variables, such as CLIENT_ID, as its server will see it. */
type Variable = (name: string) => string;

const send: Send = (url, request) =>
  fetchFromHere(url, { ...request, redirect: "manual", signal: AbortSignal.timeout(TIMEOUT_MS) });

/** A variable wins, then the document's code flow, then what its OpenID provider says. */
async function findProvider(settings: Settings, variable: Variable) {
  const { login = {}, discoveryUrl } = apiOf(settings).catalog.security.oauth ?? {};
  const { variablePrefix } = namesOf(settings);
  const base = `${variable("URL") || baseUrlOf(settings)}/`;
  const urlOf = (name: string, documents: string | undefined): URL => {
    const [full, given] = [`${variablePrefix}_${name}`, variable(name)];
    if (!given && !documents) {
      throw new UsageError(`Set ${full} in .env: the API's document names none.`);
    }
    try {
      return given
        ? secureUrl(full, given)
        : secureUrl(`${full} is not set, so the document's URL`, documents ?? "", base);
    } catch (error) {
      throw new UsageError((error as Refusal).message);
    }
  };

  const lacksToken = !variable("TOKEN_URL") && !login.tokenUrl;
  const lacksAuthorize = !variable("AUTHORIZE_URL") && !login.authorizeUrl;
  const discovered =
    discoveryUrl && (lacksToken || lacksAuthorize)
      ? await discover(urlOf(lacksToken ? "TOKEN_URL" : "AUTHORIZE_URL", discoveryUrl), send)
      : undefined;
  const tokenUrl =
    login.tokenUrl ?? discovered?.tokenUrl ?? apiOf(settings).catalog.security.oauth?.tokenUrl;
  return {
    issuer: discovered?.issuer,
    authorizeUrl: urlOf("AUTHORIZE_URL", login.authorizeUrl ?? discovered?.authorizeUrl),
    tokenUrl: urlOf("TOKEN_URL", tokenUrl),
    refreshUrl: urlOf("TOKEN_URL", login.refreshUrl ?? tokenUrl),
  };
}

/** The usual folder ignores itself, whatever becomes of the project's .gitignore. */
function prepareFile(dir: string, source: string, given: string): string {
  const file = path.resolve(dir, given || `${LOGINS_FOLDER}/${source}.json`);
  mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  const ignore = path.join(path.dirname(file), ".gitignore");
  if (!given && !existsSync(ignore)) writeFileSync(ignore, "*\n");
  return file;
}

function codeIn(
  answer: URLSearchParams,
  issuer: string | undefined,
  clientId: string,
  state: string,
): string {
  // Without OpenID, nothing says what the provider calls itself.
  const provider = { issuer: issuer || answer.get("iss") || "unknown" };
  try {
    const code = oauth
      .validateAuthResponse(provider, { client_id: clientId }, answer, state)
      .get("code");
    if (code) return code;
    throw new Error("its answer has no code");
  } catch (error) {
    const said = [answer.get("error"), answer.get("error_description")].filter(Boolean).join(": ");
    const reason = trimmedText(said || (error as Error).message, 300);
    throw new Failure(`The provider did not sign you in (${reason}). Nothing was changed.`);
  }
}

async function runFlow(dir: string, settings: Settings, options: LoginOptions): Promise<Outcome> {
  const { prefix: source, variablePrefix: prefix } = namesOf(settings);
  const dotenv = envFileVariables(dir);
  const variable: Variable = (name) =>
    (process.env[`${prefix}_${name}`] || dotenv[`${prefix}_${name}`] || "").trim();
  const client = { id: variable("CLIENT_ID"), secret: variable("CLIENT_SECRET") };
  if (!client.id) {
    throw new UsageError(
      `Register an OAuth client with the API's provider, with the redirect URI http://127.0.0.1/callback, and put its id in .env as ${prefix}_CLIENT_ID. If the provider wants a fixed port there, give that to --port.`,
    );
  }
  const provider = await findProvider(settings, variable);
  const file = prepareFile(dir, source, variable("LOGIN_FILE"));
  const [state, verifier] = [oauth.generateRandomState(), oauth.generateRandomCodeVerifier()];
  const question = {
    response_type: "code",
    client_id: client.id,
    scope: variable("SCOPES"),
    audience: variable("AUDIENCE"),
    state,
    code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
    code_challenge_method: "S256",
  };

  const { refreshToken } = await receiveAnswer({
    port: options.port,
    state,
    start(redirect_uri) {
      const url = new URL(provider.authorizeUrl);
      for (const [name, value] of Object.entries({ ...question, redirect_uri })) {
        if (value) url.searchParams.set(name, value);
      }
      console.error(`Sign in with a browser on this machine, at:\n\n  ${url}\n`);
      if (options.browser) openInBrowser(url);
    },
    async finish(answer, redirect_uri) {
      const code = codeIn(answer, provider.issuer, client.id, state);
      const grant = {
        grant_type: "authorization_code",
        code,
        redirect_uri,
        code_verifier: verifier,
      };
      const token = await requestToken(
        { url: provider.tokenUrl, client, grant },
        postTokenRequest,
        send,
      );
      const login = { tokenUrl: provider.refreshUrl.href, clientId: client.id, ...token };
      await exclusively(file, () => saveLogin(file, login));
      return token;
    },
  });

  const { token: place } = apiOf(settings).catalog.security;
  const rivals = ["USER", "PASSWORD", ...(place.name === "Authorization" ? ["TOKEN"] : [])];
  const warnings = [
    ...rivals
      .filter(variable)
      .map(
        (name) => `The server uses ${prefix}_${name} in place of the login. Remove that variable.`,
      ),
    ...(refreshToken
      ? []
      : [
          `The provider gave no refresh token, so the login ends when its token does. Many give one only if ${prefix}_SCOPES has offline_access.`,
        ]),
  ];
  return { source, file, warnings };
}

export async function logIn(
  dir: string,
  settings: Settings,
  options: LoginOptions,
): Promise<Outcome> {
  if (settings.openapi?.actAs === "caller") {
    throw new UsageError(
      "This API is called as each caller, so a login would not be used. `update --act-as server` changes that.",
    );
  }
  try {
    return await runFlow(dir, settings, options);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const prefix = namesOf(settings).variablePrefix;
    const advice = ` Check ${prefix}_CLIENT_ID and ${prefix}_CLIENT_SECRET, and log in again.`;
    throw new Failure(error.message + (error instanceof GrantRefused ? advice : ""));
  }
}
