// Where a document's OAuth provider is.
import type { OAuth } from "./catalog.ts";
import { compact, type Fields, fieldsOf, textOf, unlessEmpty } from "./json.ts";

/** A whole URL or a relative one. With a `{variable}` in it, the owner has to give the real one. */
function urlIn(value: unknown): string | undefined {
  const text = textOf(value).trim();
  const isUsable = /^[!-~]{1,500}$/.test(text) && !/[{}<>\\]|\/\/[^/]*@/.test(text);
  return isUsable && URL.canParse(text, "https://a.example") ? text : undefined;
}

export function oauthOf(schemes: Fields[]): OAuth | undefined {
  const flows = schemes.filter(({ type }) => type === "oauth2").map((each) => fieldsOf(each.flows));
  const first = (name: string) =>
    fieldsOf(flows.find((each) => urlIn(fieldsOf(each[name]).tokenUrl))?.[name]);
  const [own, code] = [first("clientCredentials"), first("authorizationCode")];
  const openId = schemes.find(({ type }) => type === "openIdConnect");
  const scopes = Object.keys({ ...fieldsOf(own.scopes), ...fieldsOf(code.scopes) });

  const login = compact({
    authorizeUrl: urlIn(code.authorizationUrl),
    tokenUrl: urlIn(code.tokenUrl),
    refreshUrl: urlIn(code.refreshUrl),
  });
  return unlessEmpty(
    compact({
      tokenUrl: urlIn(own.tokenUrl ?? code.tokenUrl ?? first("password").tokenUrl),
      discoveryUrl: urlIn(openId?.openIdConnectUrl),
      login: unlessEmpty(login),
      scopes: unlessEmpty(scopes.filter((scope) => /^[!#-[\]-~]{1,200}$/.test(scope))),
    }),
  );
}
