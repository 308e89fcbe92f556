// Requests that servers send to the host. Two servers may use the same id, so each gets a new one.
import { type Id, lineOf, type Message, type Request } from "./messages.ts";
import type { ServerProcess } from "./server-process.ts";

interface Question {
  server: ServerProcess;
  /** As the server knows it. */
  id: Id;
}

export class Questions {
  readonly #open = new Map<unknown, Question>();
  #count = 0;

  /** Returns the request as the host is to see it. */
  ask(server: ServerProcess, request: Request): Message {
    const id = ++this.#count;
    this.#open.set(id, { server, id: request.id });
    return { ...request, id };
  }

  countOf(server: ServerProcess): number {
    return [...this.#open.values()].filter((question) => question.server === server).length;
  }

  answer(reply: Message): void {
    const question = this.#open.get(reply.id);
    this.#open.delete(reply.id);
    question?.server.write(lineOf({ ...reply, id: question.id }));
  }

  /** A server's own cancellation, as the host is to see it. */
  withdraw(server: ServerProcess, { params }: Message): Message[] {
    return this.#cancel((each) => each.server === server && each.id === params?.requestId);
  }

  /** The cancellations for a server that has ended. */
  abandon(server: ServerProcess): Message[] {
    return this.#cancel((each) => each.server === server);
  }

  #cancel(isMeant: (question: Question) => boolean): Message[] {
    const ids = [...this.#open].filter(([, question]) => isMeant(question)).map(([id]) => id);
    for (const id of ids) this.#open.delete(id);
    return ids.map((requestId) => ({ method: "notifications/cancelled", params: { requestId } }));
  }
}
