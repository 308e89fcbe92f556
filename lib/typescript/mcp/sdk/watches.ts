// The SDK sends a notice to every listener that wants it, so those listeners share one watch.
import type { Stop } from "../index.ts";
import type { Server } from "../load.ts";
import { type Filter, stopAll, watchIfKnown, watchLists } from "../watch.ts";

interface Notifier {
  resourceUpdated(uri: string): void;
  resourcesChanged(): void;
}

const RESOURCE_LIST = Symbol("the list of resources");

export class SharedWatches {
  readonly #server: Server;
  readonly #notifier: Notifier;
  readonly #byTopic = new Map<string | symbol, { listeners: number; stop: Stop }>();

  constructor(server: Server, notifier: Notifier) {
    this.#server = server;
    this.#notifier = notifier;
  }

  follow(filter: Filter): Stop {
    const stops = (filter.resourceSubscriptions ?? []).map((uri) => {
      const changed = () => this.#notifier.resourceUpdated(uri);
      return this.#join(uri, () => watchIfKnown(this.#server, uri, changed));
    });
    if (filter.resourcesListChanged) {
      const changed = () => this.#notifier.resourcesChanged();
      stops.push(this.#join(RESOURCE_LIST, () => watchLists(this.#server, changed)));
    }
    return stopAll(stops);
  }

  /** Starts the topic's watch for its first listener. The result stops it after the last. */
  #join(topic: string | symbol, start: () => Stop): Stop {
    const watch = this.#byTopic.get(topic) ?? { listeners: 0, stop: start() };
    this.#byTopic.set(topic, watch);
    watch.listeners += 1;

    return () => {
      watch.listeners -= 1;
      if (watch.listeners === 0) {
        this.#byTopic.delete(topic);
        watch.stop();
      }
    };
  }
}
