// A view is a request whose answer shows some of the server's data.
import { type Fields, objectsIn } from "../../client/json.ts";
import { succeeded } from "../evidence.ts";
import { someResources } from "../probes.ts";
import type { Session } from "../session.ts";

export interface View {
  method: string;
  params: Fields;
}

/** Long enough for data that merely shows the time to change again, and so be let off. */
export const CLOCK_TICK = 1100;

/** What the view shows now, which is empty if the request fails. */
export async function lookAt(session: Session, { method, params }: View): Promise<string> {
  const seen = await session.ask(method, params);
  const { resources, contents, content } = seen.reply?.result ?? {};
  const shown = resources ? objectsIn(resources).map(({ uri }) => uri) : (contents ?? content);
  return succeeded(seen) ? (JSON.stringify(shown) ?? "") : "";
}

/** The list of resources, and then a few of them. */
export function resourceViews(session: Session): View[] {
  if (!session.declares("resources")) {
    return [];
  }
  const reads = someResources(session).map(({ params }) => ({ method: "resources/read", params }));
  return [{ method: "resources/list", params: {} }, ...reads];
}
