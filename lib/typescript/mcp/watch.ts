// Starts and stops the watchers of resources. One runs only while a client wants to hear of it.
import { findResource, toRpcError } from "./handlers.ts";
import type { Stop } from "./index.ts";
import type { Server } from "./load.ts";

/** What a modern client asks to hear of. */
export interface Filter {
  resourcesListChanged?: boolean;
  resourceSubscriptions?: string[];
}

/** Throws if there is no such resource, or if it refuses to be watched. */
export function watchResource(server: Server, uri: unknown, changed: () => void): Stop {
  const { resource, variables } = findResource(server, uri);
  try {
    return stopAll([resource.watch?.(variables, changed)]);
  } catch (error) {
    throw toRpcError(error, undefined, { uri });
  }
}

/** A filter may name URIs that are not this server's. They never change. */
export function watchIfKnown(server: Server, uri: string, changed: () => void): Stop {
  try {
    return watchResource(server, uri, changed);
  } catch {
    return () => {};
  }
}

export function watchLists(server: Server, changed: () => void): Stop {
  const stops: (Stop | undefined)[] = [];
  for (const resource of Object.values(server.resources)) {
    try {
      stops.push(resource.watchList?.(changed));
    } catch (error) {
      console.error(error);
    }
  }
  return stopAll(stops);
}

/** A watcher that fails to stop does not keep the others running. */
export function stopAll(stops: (Stop | undefined)[]): Stop {
  return () => {
    for (const stop of stops) {
      try {
        stop?.();
      } catch (error) {
        console.error(error);
      }
    }
  };
}
