// What a record domain does, in any language and on any store.
import assert from "node:assert/strict";
import path from "node:path";
import { describe, test } from "node:test";
import { repository } from "../support/cli.ts";
import { connect, eras, SUBSCRIPTION_KEY } from "../support/wire.ts";
import { fullTickets } from "./variant.ts";

const sink = [
  "--spec",
  path.join(repository, "test", "fixtures", "kitchen-sink.yaml"),
  "--access",
  "full",
];
const idsOf = ({ items }) => items.map(({ id }) => id);

export function recordsSuite(variant) {
  const open = async (t, flags, options) =>
    connect(t, (await variant.shared(flags)).launch, {
      env: options?.env ?? (await variant.data(t)),
      ...options,
    });

  describe(`records: ${variant.name}`, () => {
    test("a refusal names every bad field and its rule, and stores nothing", async (t) => {
      const wire = await open(t, sink);
      const text = await wire.refusal("line_items_create", {
        order: 10,
        from: "one",
        tags: ["ok", 5, "longer", " "],
        extra: 1,
      });
      for (const part of [
        "class is required",
        "order must be at most 9",
        "from must be of type number",
        "tags must have at most 3",
        "extra is unknown",
      ]) {
        assert.ok(text.includes(part), `${text} lacks: ${part}`);
      }
      const cases = [
        [{ class: " \t" }, "class is required"],
        [{ class: "x" }, "at least 2"],
        [{ class: "🙂🙂🙂🙂🙂🙂" }, "at most 5"],
        [{ class: "a\0b" }, "NUL"],
        [{ class: "a\ud800" }, "surrogate"],
        [{ order: true }, "integer"],
        [{ order: 1.5 }, "integer"],
        [{ order: -2 }, "at least -1"],
        [{ from: 0.4 }, "at least 0.5"],
        [{ type: 1 }, "boolean"],
        [{ due_date: "2030-02-30" }, "date"],
        [{ due_date: "31/01/2030" }, "date"],
        [{ seen_at: "2030-01-31" }, "date-time"],
        [{ seen_at: "2030-01-31T24:00:00Z" }, "date-time"],
        [{ constructor: "A" }, "one of"],
        [{ tags: "a" }, "array"],
        [{ tags: [5, "longer", " "] }, "tags[0] must be of type string"],
        [{ tags: [5, "longer", " "] }, "tags[1] must have at most 4 characters"],
        [{ tags: [5, "longer", " "] }, "tags[2] must not be blank"],
        [{ self: 2 ** 53 }, "self"],
        [{ self: 7 }, "no line_item with id 7"],
      ];
      for (const [args, part] of cases) {
        const text = await wire.refusal("line_items_create", { class: "ok", ...args });
        assert.ok(text.includes(part), `${JSON.stringify(args)} gave: ${text}`);
      }
      assert.deepEqual(await wire.call("line_items_list"), { items: [] });
    });

    test("values come back exact; null and blank are absent; defaults apply only on create", async (t) => {
      const wire = await open(t, sink);
      const values = {
        ...{ class: "🙂🙂🙂🙂🙂", order: 0, from: 1e21, type: false, due_date: "2028-02-29" },
        ...{
          seen_at: "2030-01-31T09:30:00.5+09:00",
          constructor: "b'\"c",
          tags: [],
          essay: " Žluť 日本 🙂\r\n\u2028'; --",
        },
      };
      const full = await wire.call("line_items_create", values);
      const { created_at, updated_at } = full;
      assert.deepEqual(full, { id: 1, ...values, created_at, updated_at });
      assert.match(created_at, /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/);
      assert.deepEqual(await wire.call("line_items_get", { id: 1 }), full);

      const bare = await wire.call("line_items_create", {
        class: "ab",
        order: null,
        from: "",
        essay: "  ",
      });
      assert.deepEqual(Object.keys(bare).sort(), [
        "class",
        "created_at",
        "id",
        "order",
        "tags",
        "updated_at",
      ]);
      assert.deepEqual([bare.order, bare.tags], [3, ["new"]]);

      assert.deepEqual(
        await wire.call("line_items_update", { id: 1, class: "", order: null, type: false }),
        full,
      );
      const cleared = await wire.call("line_items_update", {
        id: 1,
        from: 2.5,
        clear: ["essay", "constructor"],
      });
      const { essay: _essay, constructor: _kind, ...kept } = full;
      assert.deepEqual(cleared, { ...kept, from: 2.5, updated_at: cleared.updated_at });
      assert.deepEqual((await wire.call("line_items_update", { id: 2, tags: [] })).tags, []);
      assert.match(
        await wire.refusal("line_items_update", { id: 1, clear: ["class"] }),
        /clear\[0\] must be one of/,
      );
      assert.match(
        await wire.refusal("line_items_update", { id: 1, from: 3, clear: ["from"] }),
        /both/,
      );
    });

    test("filters combine, and follow updates and deletes", async (t) => {
      const wire = await open(t, sink);
      await wire.call("line_items_create", {
        class: "ab",
        tags: ["x", "y", "x"],
        owners: ["al"],
        type: true,
      });
      await wire.call("line_items_create", {
        class: "ab",
        tags: ["x"],
        owners: ["bo"],
        type: false,
        order: 0,
      });
      await wire.call("line_items_create", { class: "ab", self: 1, due_date: "2030-01-01" });
      const ids = async (filters) => idsOf(await wire.call("line_items_list", filters));
      assert.deepEqual(await ids({ tags: "", order: null }), [3, 2, 1]);
      assert.deepEqual(await ids({ tags: "x" }), [2, 1]);
      assert.deepEqual(await ids({ tags: "X" }), []);
      assert.deepEqual(await ids({ tags: "x", owners: "al" }), [1]);
      assert.deepEqual(await ids({ tags: "x", type: false, order: 0 }), [2]);
      assert.deepEqual(await ids({ self: 1, due_date: "2030-01-01" }), [3]);
      assert.deepEqual(await ids({ tags: "x", cursor: "2" }), [1]);
      await wire.call("line_items_update", { id: 1, tags: ["z"] });
      await wire.call("line_items_delete", { id: 2 });
      assert.deepEqual([await ids({ tags: "x" }), await ids({ tags: "z" })], [[], [1]]);
      assert.match(await wire.refusal("line_items_list", { cursor: "abc" }), /cursor/);
    });

    test("search is literal, ignores case, looks for every word and finds short ones", async (t) => {
      const wire = await open(t, fullTickets);
      const titles = [
        "stdio 就是两根管道",
        "ŽLUŤOUČKÝ kůň",
        '100% "done" a_b NOT c*',
        "Straße ΟΔΟΣ",
        "Cafe\u0301 back\\slash",
      ];
      for (const title of titles)
        await wire.call("tickets_create", { title, description: "Common ground" });
      const cases = [
        ["管道", [1]],
        ["根管道 STDIO", [1]],
        ["žluť", [2]],
        ["Ý", [2]],
        ["%", [3]],
        ["_", [3]],
        ['"done', [3]],
        ["NOT c*", [3]],
        ["a%b", []],
        ["strasse οδοσ", [4]],
        ["caf\u00e9", [5]],
        ["\\s", [5]],
        ["ROUND kůň", [2]],
        ["kůň OR stdio", []],
        ["kůňcommon", []],
        ["omm", [5, 4, 3, 2, 1]],
      ];
      for (const [query, ids] of cases) {
        const result = await wire.call("tickets_search", { query });
        assert.deepEqual(result.partial ? [] : idsOf(result), ids, query);
      }
      const { nextCursor } = await wire.call("tickets_search", { query: "omm", limit: 3 });
      assert.deepEqual(
        idsOf(await wire.call("tickets_search", { query: "omm", cursor: nextCursor })),
        [2, 1],
      );
      await wire.call("tickets_update", { id: 1, title: "renamed" });
      assert.deepEqual(idsOf(await wire.call("tickets_search", { query: "管道" })), []);
      assert.match(await wire.refusal("tickets_search", { query: " " }), /query is required/);
    });

    test("a result stays under 40,000 characters, and says how to get the rest", async (t) => {
      const wire = await open(t, sink);
      const essay = '"\u0001'.repeat(100_000);
      const { content, structuredContent } = await wire.result("tools/call", {
        name: "line_items_create",
        arguments: { class: "ab", essay },
      });
      assert.ok(content[0].text.length < 40_000);
      assert.match(structuredContent.essay, /\[cut: read line-items:\/\/1 for the whole\]$/);
      const stump = { id: 1, essay: `${structuredContent.essay} More.` };
      assert.match(
        await wire.refusal("line_items_update", stump),
        /^essay was cut when you read it/,
      );
      const { contents } = await wire.result("resources/read", { uri: "line-items://1" });
      assert.equal(JSON.parse(contents[0].text).essay, essay);

      for (let count = 0; count < 5; count++)
        await wire.call("line_items_create", { class: "ab", essay: "x".repeat(16_000) });
      const seen = [];
      for (let cursor = ""; cursor !== undefined; ) {
        const page = await wire.call("line_items_list", { limit: 50, cursor });
        assert.ok(JSON.stringify(page).length < 40_000);
        seen.push(...idsOf(page));
        cursor = page.nextCursor;
      }
      assert.deepEqual(seen, [6, 5, 4, 3, 2, 1]);
    });

    test("tickets move only along their transitions, and a delete orphans nothing", async (t) => {
      const wire = await open(t, fullTickets);
      const { id, status, priority } = await wire.call("tickets_create", { title: "Printer" });
      assert.deepEqual([status, priority], ["open", "medium"]);
      assert.match(
        await wire.refusal("tickets_create", { title: "x", status: "closed" }),
        /status is unknown/,
      );
      assert.match(
        await wire.refusal("tickets_update", { id, status: "closed" }),
        /status is unknown/,
      );
      assert.match(
        await wire.refusal("tickets_transition", { id, status: "resolved" }),
        /can move to: in_progress, closed/,
      );
      for (const next of ["in_progress", "resolved", "closed", "open", "closed"]) {
        assert.equal((await wire.call("tickets_transition", { id, status: next })).status, next);
      }
      const closed = await wire.call("tickets_get", { id });
      assert.deepEqual(await wire.call("tickets_transition", { id, status: "closed" }), closed);
      // Whichever comes first, a closed ticket cannot be in progress afterwards.
      await wire.call("tickets_transition", { id, status: "open" });
      const move = (status) =>
        wire.result("tools/call", { name: "tickets_transition", arguments: { id, status } });
      await Promise.all(["closed", "in_progress"].map(move));
      assert.equal((await wire.call("tickets_get", { id })).status, "closed");

      const comment = await wire.call("comments_create", { ticket_id: id, body: "On it" });
      assert.match(
        await wire.refusal("tickets_delete", { id }),
        /orphan 1 in comments by ticket_id \(ids 1\)/,
      );
      assert.deepEqual(await wire.call("comments_delete", { id: comment.id }), {
        id: 1,
        deleted: true,
      });
      await wire.call("tickets_delete", { id });
      assert.match(await wire.refusal("tickets_delete", { id }), /no ticket with id 1/);
      assert.equal((await wire.call("tickets_create", { title: "Next" })).id, 2);
    });

    test("resources are paged across entities; prompts embed records; ids complete", async (t) => {
      const wire = await open(t, fullTickets);
      for (let id = 1; id <= 105; id++)
        await wire.call("tickets_create", { title: id === 7 ? "Printer" : "Other" });
      await wire.call("comments_create", { ticket_id: 1, body: "Hello" });
      const pages = [await wire.result("resources/list")];
      while (pages.at(-1).nextCursor)
        pages.push(await wire.result("resources/list", { cursor: pages.at(-1).nextCursor }));
      const resources = pages.flatMap((page) => page.resources);
      assert.deepEqual(
        [pages.length, new Set(resources.map(({ uri }) => uri)).size, resources.length],
        [3, 106, 106],
      );
      assert.deepEqual(
        resources.find(({ name }) => name === "Printer"),
        {
          uri: "tickets://7",
          name: "Printer",
          mimeType: "application/json",
        },
      );

      for (const uri of [
        "tickets://999",
        "tickets://07",
        "tickets://1/x",
        "tickets://%",
        "other://1",
      ]) {
        const { code, data } = await wire.error("resources/read", { uri });
        assert.deepEqual([code, data.uri], [-32602, uri]);
      }
      const { messages } = await wire.result("prompts/get", {
        name: "triage_ticket",
        arguments: { ticket_id: "7" },
      });
      assert.equal(JSON.parse(messages[0].content.resource.text).title, "Printer");
      const report = await wire.result("prompts/get", {
        name: "standup_report",
        arguments: { assignee: "$& {x}" },
      });
      assert.match(report.messages[0].content.text, /tickets of \$& \{x\}\./);
      for (const args of [{}, { ticket_id: "999" }, { ticket_id: "7", other: "x" }]) {
        assert.equal(
          (await wire.error("prompts/get", { name: "triage_ticket", arguments: args })).code,
          -32602,
        );
      }

      const complete = async (ref, name, value) =>
        (await wire.result("completion/complete", { ref, argument: { name, value } })).completion;
      const prompt = { type: "ref/prompt", name: "triage_ticket" };
      assert.deepEqual((await complete(prompt, "ticket_id", "10")).values, [
        "10",
        "100",
        "101",
        "102",
        "103",
        "104",
        "105",
      ]);
      assert.deepEqual((await complete(prompt, "ticket_id", "print")).values, ["7"]);
      const all = await complete({ type: "ref/resource", uri: "tickets://{id}" }, "id", "");
      assert.deepEqual([all.values.length, all.hasMore], [100, true]);
    });

    for (const era of eras) {
      test(`${era}: a subscriber hears of another process's changes, until it stops listening`, async (t) => {
        const env = await variant.data(t);
        const [writer, reader] = await Promise.all([
          open(t, fullTickets, { env }),
          open(t, fullTickets, { env, era }),
        ]);
        for (const title of ["Watched", "Other"]) await writer.call("tickets_create", { title });
        const subscribe = async (uri) => {
          if (era === "legacy") return void (await reader.result("resources/subscribe", { uri }));
          const from = reader.messages.length;
          const id = reader.send("subscriptions/listen", {
            notifications: { resourcesListChanged: true, resourceSubscriptions: [uri] },
          });
          assert.equal(
            (await reader.notice("notifications/subscriptions/acknowledged", from)).params._meta[
              SUBSCRIPTION_KEY
            ],
            id,
          );
          return id;
        };
        const id = await subscribe("tickets://1");

        await writer.call("tickets_update", { id: 2, priority: "low" });
        await writer.call("tickets_update", { id: 1, priority: "high" });
        const { params } = await reader.notice("notifications/resources/updated");
        assert.deepEqual([params.uri, params._meta?.[SUBSCRIPTION_KEY]], ["tickets://1", id]);
        let from = reader.messages.length;
        await writer.call("comments_create", { ticket_id: 1, body: "New" });
        assert.equal(
          (await reader.notice("notifications/resources/list_changed", from)).params?._meta?.[
            SUBSCRIPTION_KEY
          ],
          id,
        );

        if (era === "legacy") await reader.result("resources/unsubscribe", { uri: "tickets://1" });
        else reader.notify("notifications/cancelled", { requestId: id });
        await subscribe("tickets://2");
        from = reader.messages.length;
        await writer.call("tickets_update", { id: 1, priority: "urgent" });
        await writer.call("tickets_update", { id: 2, priority: "urgent" });
        assert.equal(
          (await reader.notice("notifications/resources/updated", from)).params.uri,
          "tickets://2",
        );
        assert.equal(await reader.end(), 0);
        assert.ok(
          !reader.messages.slice(from).some((message) => message.params?.uri === "tickets://1"),
        );
      });
    }
  });
}
