// Stands in for a model: it uses only what earlier results showed, and counts what it reads.
import assert from "node:assert/strict";

export class Model {
  calls = 0;
  bytes = 0;
  #server;

  constructor(server) {
    this.#server = server;
  }

  async call(name, args) {
    const result = await this.#server.result("tools/call", { name, arguments: args });
    const { text } = result.content[0];
    assert.ok(!result.isError, text);
    this.calls += 1;
    this.bytes += Buffer.byteLength(text);
    return result.structuredContent ?? text;
  }

  /** Searches in plain words, picks the operation by its route, and reads its description. */
  async find(query, route) {
    const { items } = await this.call("api_search", { query, limit: 5 });
    const match = items.find(({ method, path }) => `${method} ${path}` === route);
    assert.ok(match, `"${query}" does not find ${route}`);
    return this.call("api_describe", { name: match.name });
  }

  /**
   * The bodies of every part and page. It narrows them to the fields that it wants, or to the
   * nearest that the description shows. If that shows none, it has to see a first reply.
   */
  async run({ name, tool, replyFields = [] }, args, wanted = []) {
    const run = (given) => this.call(tool, { name, arguments: given });
    const nearest = (path) => replyFields.findLast((each) => `${path}.`.startsWith(`${each}.`));
    const isKnown = wanted.every(nearest);
    const fields = isKnown ? wanted.map(nearest) : wanted;
    const narrow = fields.length > 0 ? { ...args, reply_fields: fields } : args;

    let result = await run(isKnown ? narrow : args);
    if (!isKnown && (result.truncated || result.next)) result = await run(narrow);
    const bodies = [result.body];
    while (result.next) {
      result = await run({ ...narrow, ...result.next });
      bodies.push(result.body);
    }
    return bodies;
  }
}
