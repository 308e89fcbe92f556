// Subscribing to resources, and waiting for the notices that writes call for.
import { isObject } from "../../../system/json.ts";
import type { Message } from "../../client/protocol.ts";
import { someResources } from "../probes.ts";
import { Broken, type Session } from "../session.ts";
import type { Exchange } from "../types.ts";
import { CLOCK_TICK, lookAt, resourceViews, type View } from "./views.ts";

const LISTEN_ID = "listen";

export async function listen(session: Session): Promise<Exchange[]> {
  const { connection, options } = session;
  const notifications = {
    resourcesListChanged: true,
    resourceSubscriptions: someResources(session).map(({ params }) => params.uri),
  };
  const sent = session.request("subscriptions/listen", { notifications }, LISTEN_ID);
  session.unawaited.add(LISTEN_ID);
  connection.send(sent);

  const reply = await connection.take(belongsToSubscription, options.timeout);
  if (!reply && connection.wasAbandoned) {
    throw new Broken("cutShort", String(connection.ended), { sent });
  }
  return [{ sent, reply, problem: reply ? undefined : "it was never acknowledged" }];
}

function belongsToSubscription({ id, params }: Message): boolean {
  const meta = isObject(params?._meta) ? params._meta : {};
  return id === LISTEN_ID || meta["io.modelcontextprotocol/subscriptionId"] === LISTEN_ID;
}

export async function rememberResources(session: Session): Promise<Exchange[]> {
  for (const view of resourceViews(session)) {
    session.watched.set(JSON.stringify(view), await lookAt(session, view));
  }
  return [];
}

export async function awaitChangeNotices(session: Session): Promise<Exchange[]> {
  const [list, ...reads] = resourceViews(session);
  const exchanges: Exchange[] = [];
  if (list && session.declares("resources.listChanged")) {
    exchanges.push(...(await awaitNotice(session, "notifications/resources/list_changed", [list])));
  }
  if (session.declares("resources.subscribe")) {
    exchanges.push(...(await awaitNotice(session, "notifications/resources/updated", reads)));
  }
  return exchanges;
}

/** If any view has changed, one notice is enough: a server need not watch every resource. */
async function awaitNotice(session: Session, method: string, views: View[]): Promise<Exchange[]> {
  const { connection, options, watched } = session;
  const isNotice = (message: Message): boolean =>
    message.method === method && views.some(({ params }) => params.uri === message.params?.uri);

  for (const view of views) {
    const now = await lookAt(session, view);
    if (!now || now === watched.get(JSON.stringify(view))) {
      continue;
    }
    let reply = await connection.take(isNotice, CLOCK_TICK);
    if (!reply && now !== (await lookAt(session, view))) {
      continue;
    }
    reply ??= await connection.take(isNotice, options.timeout);
    const problem = `${view.params.uri ?? "the list of resources"} changed, but no ${method} came`;
    return [{ reply, problem: reply ? undefined : problem }];
  }
  return [];
}
