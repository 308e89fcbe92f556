// The page that `add view` writes, in Chromium. VIEW_SCREENSHOTS names a folder for pictures of it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { after, afterEach, before, test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { readView, startAppsHost } from "../support/apps-host.ts";
import { cli, repository } from "../support/cli.ts";
import { assertRan, generate, specFile } from "../support/project.ts";

const TICKETS = [
  ["Printer jams on page 2", "high", "Ada", "120.00"],
  ["VPN drops at noon", "urgent", "Grace", "480.00"],
  ["New laptop for Edsger", "low", undefined, "960.00"],
  ["Rotate the mail keys", "medium", "Ada", "120.00"],
  ["Wiki search is slow", "medium", "Alan", "60.00"],
];
const SPEC = readFileSync(path.join(repository, "templates/domains/tickets.yaml"), "utf8").replace(
  "      labels:",
  "      cost: { type: decimal }\n$&",
);

const client = new Client({ name: "test", version: "1" });
const callTool = (params) => client.callTool(params);
let host: Awaited<ReturnType<typeof startAppsHost>>;
let listPage = "";

before(async () => {
  const { dir, launch } = await generate(["--spec", specFile(SPEC), "--language", "python"]);
  for (const tool of ["tickets_list", "tickets_query", "tickets_create"]) {
    assertRan(await cli(["add", "view", tool, "--dir", dir]));
  }
  await client.connect(new StdioClientTransport(launch));
  for (const [title, priority, assignee, cost] of TICKETS) {
    await callTool({ name: "tickets_create", arguments: { title, priority, assignee, cost } });
  }
  listPage = await readView(client, "tickets_list");
  host = await startAppsHost();
});

afterEach(() => assert.deepEqual(host.problems.splice(0), []));

after(async () => {
  await client.close();
  await host?.close();
});

const resultOf = (data) => ({
  content: [{ type: "text", text: JSON.stringify(data) }],
  structuredContent: data,
});

async function showData(data, options) {
  const view = await host.open(listPage, options);
  await view.show(resultOf(data));
  return view;
}

const headingsOf = (view) => view.frame.locator("th button").allTextContents();
const hasMoreButton = (view) => view.frame.locator("#more").isVisible();

async function untilItFits({ frame, element }) {
  await frame.locator("body").evaluate(async (body) => {
    for (let frames = 0; frames < 600; frames += 1) {
      if (innerHeight === Math.ceil(body.getBoundingClientRect().height)) return;
      await new Promise(requestAnimationFrame);
    }
    throw new Error("The view did not tell the host its height.");
  });
  return element;
}

async function photograph(view, name) {
  const element = await untilItFits(view);
  const folder = process.env.VIEW_SCREENSHOTS;
  if (folder) await element.screenshot({ path: path.join(folder, `${name}.png`) });
}

test("a server's list is a table that loads page after page", async () => {
  const args = { limit: 2 };
  const view = await host.open(listPage, { args, callTool });
  await view.show(await callTool({ name: "tickets_list", arguments: args }));
  const title = (await headingsOf(view)).indexOf("title") + 1;
  assert.equal((await view.column(title)).length, 2);

  await view.press("title");
  await view.press("Load more");
  await view.frame
    .getByText(/^4 .*rows\. Rows are missing, and only these are sorted\.$/)
    .waitFor();
  await photograph(view, "list");
  await view.press("Load more");
  await view.frame.getByText("5 rows.", { exact: true }).waitFor();

  assert.deepEqual(await view.column(title), TICKETS.map(([text]) => text).sort());
  assert.equal(await hasMoreButton(view), false);
  await view.tell("teardownResource", {});
});

async function showQuery(args) {
  const view = await host.open(await readView(client, "tickets_query"), { args, callTool });
  await view.show(await callTool({ name: "tickets_query", arguments: args }));
  return view;
}

test("a server's query keeps its conditions and order on the next page", async () => {
  const where = { cost: { gt: "100" } };
  const view = await showQuery({ where, sort: ["-cost"], fields: ["cost"], limit: 3 });
  assert.equal(await view.textOf("#status"), "3 of 4 rows.");
  await view.press("Load more");
  await view.frame.getByText("4 rows.", { exact: true }).waitFor();
  assert.deepEqual(await view.column(2), ["960.00", "480.00", "120.00", "120.00"]);
  assert.equal(await view.frame.locator(".bar").count(), 0);
});

test("a server's groups have bars, which the next page joins", async () => {
  const args = { group_by: ["assignee"], sum: ["cost"], sort: ["-sum_cost"], limit: 2 };
  const view = await showQuery(args);
  assert.deepEqual(await headingsOf(view), ["assignee", "count", "sum_cost"]);
  await view.press("Load more");
  await view.frame.getByText("4 groups.").waitFor();

  assert.deepEqual(await view.column(1), ["(none)", "Grace", "Ada", "Alan"]);
  const widths = await view.frame
    .locator(".bar")
    .evaluateAll((all) => all.map(({ style }) => style.width));
  assert.deepEqual(widths, ["50%", "100%", "50%", "50%", "100%", "25%", "50%", "6.25%"]);
  await photograph(view, "groups");
});

test("a tool that writes is never called again, and nor is any where the host forbids it", async () => {
  const page = { items: [{ id: 1 }], nextCursor: "2", total: 9 };
  const writer = await host.open(await readView(client, "tickets_create"), { callTool });
  await writer.show(resultOf(page));
  assert.equal(await hasMoreButton(writer), false);
  await writer.frame.locator("#more").dispatchEvent("click");
  assert.equal(
    await writer.textOf("#status"),
    "1 of 9 rows. There is more; ask for it in the chat.",
  );
  assert.deepEqual(writer.calls, []);

  assert.equal(await hasMoreButton(await showData(page)), false);
});

test("a page that fails keeps the rows, and can be tried again", async () => {
  const answers = [
    () => ({ isError: true, content: [{ type: "text", text: "The store is busy." }] }),
    () => Promise.reject(new Error("The person said no.")),
    () => resultOf({ items: [{ extra: "new", id: 2 }] }),
  ];
  const options = { args: { status: "open" }, callTool: () => answers.shift()() };
  const view = await showData({ items: [{ id: 1 }], nextCursor: "c" }, options);
  for (const text of ["The store is busy.", "The person said no.", "2 rows."]) {
    await view.press("Load more");
    await view.frame.getByText(text).waitFor();
  }

  assert.deepEqual(await view.column(1), ["1", "2"]);
  assert.deepEqual(await view.column(2), ["", "new"]);
  assert.equal(await view.textOf("#error"), "");
  const call = { name: "tickets_list", arguments: { status: "open", cursor: "c" } };
  assert.deepEqual(view.calls, [call, call, call]);
});

test("columns sort as numbers, instants or text, with absent values last", async () => {
  const items = [
    { id: 1, price: "9.50", at: "2030-01-01T09:00:00+09:00", name: "b10", big: "9007199254740993" },
    { id: 2, name: "B9" },
    { id: 3, price: "-20.00", at: "2030-01-01T01:00:00Z", name: "a", big: "9007199254740992" },
    { id: 4, price: "9.125", at: "2029-12-31T23:00:00-05:00", name: null, big: 5 },
  ];
  const view = await showData({ items });
  const orders = [
    ["price", "3412"],
    ["price", "1432"],
    ["at", "1342"],
    ["name", "3214"],
    ["big", "4312"],
  ];
  for (const [column, order] of orders) {
    await view.press(column);
    assert.equal((await view.column(1)).join(""), order, column);
  }
  assert.equal(await view.textOf("th[aria-sort=ascending]"), "big");
});

for (const tool of ["tickets_list", "tickets_query"]) {
  test(`${tool} has its columns in the schema's order, and sorts an enum in its own`, async () => {
    const view = await host.open(await readView(client, tool));
    const items = [
      { priority: "urgent", id: 1 },
      { assignee: "Ada", id: 2, priority: "low", title: "b" },
      { id: 3, priority: "high" },
      { id: 4, priority: "medium" },
    ];
    await view.show(resultOf({ items }));
    assert.deepEqual(await headingsOf(view), ["id", "title", "priority", "assignee"]);
    await view.press("priority");
    assert.deepEqual(await view.column(3), ["low", "medium", "high", "urgent"]);
  });
}

test("sorting goes back to the top, and says that a cut result lacks rows", async () => {
  const rows = Array.from({ length: 100 }, (_, index) => [index]);
  const view = await showData({ columns: ["n"], rows, truncated: true });
  await untilItFits(view);
  const table = view.frame.locator("#table");
  assert.equal(
    await table.evaluate((box) => Object.assign(box, { scrollTop: 900 }).scrollTop),
    900,
  );
  await view.press("n");
  assert.equal(await table.evaluate((box) => box.scrollTop), 0);
  assert.match(await view.textOf("#status"), /^100 rows\. Rows are missing/);
});

test("a long text opens, and NULL, a timestamp and a float are easy to read", async () => {
  const long = "word ".repeat(500);
  const values = [null, "", "2030-01-31T23:30:00Z", "2030-01-31T23:30:00", 1 / 3, 12345.678901];
  const view = await showData({ columns: ["v"], rows: [...values, long].map((value) => [value]) });
  const shown = (await view.column(1)).map((text) => text.replace(/\s/g, " "));
  assert.deepEqual(shown, [
    ...["NULL", "", "2/1/2030, 8:30:00 AM", "2030-01-31T23:30:00", "0.3333", "12345.6789"],
    `${long.slice(0, 160)}…Show all`,
  ]);
  const exact = await view.frame.locator("[title]").evaluateAll((all) => all.map((at) => at.title));
  assert.deepEqual(exact.slice(-3), [values[2], String(1 / 3), "12345.678901"]);

  await view.press("Show all");
  assert.equal(await view.textOf(".open"), long);
});

test("the rows of a database, with a repeated name and a note", async () => {
  const rows = [
    [1, 7, null],
    [2, 8, "x"],
  ];
  const note = "Cut at 2 rows.";
  const view = await showData({ columns: ["id", "id", "name"], rows, truncated: true, note });
  assert.deepEqual(await headingsOf(view), ["id", "id", "name"]);
  assert.deepEqual(await view.column(2), ["7", "8"]);
  assert.equal(await view.textOf("#status"), "2 rows. Cut at 2 rows.");
});

test("an API's list, bare or wrapped, with its next page", async () => {
  const next = { tag: "cat", page: 2 };
  const second = resultOf({ status: 200, body: [{ name: "Tom" }] });
  const view = await showData(
    { status: 200, body: [{ name: "Kit" }], next },
    { callTool: () => second },
  );
  await view.press("Load more");
  await view.frame.getByText("2 rows.").waitFor();
  assert.deepEqual(view.calls, [{ name: "tickets_list", arguments: next }]);

  await view.show(resultOf({ status: 200, body: { count: 1, results: [{ name: "Rex" }] } }));
  assert.deepEqual(await view.column(1), ["Rex"]);
  assert.equal(await view.textOf("dl"), "count\n1");
  await view.show(resultOf({ status: 204 }));
  assert.match(await view.textOf("dl"), /^status\n204/);

  const options = { args: { name: "list_pets" }, callTool: () => second };
  const reader = await host.open(listPage.replaceAll("tickets_list", "api_read"), options);
  await reader.show(resultOf({ status: 200, body: [{ name: "Kit" }], next }));
  await reader.press("Load more");
  await reader.frame.getByText("2 rows.").waitFor();
  assert.deepEqual(reader.calls[0].arguments, { name: "list_pets", arguments: next });
});

test("a record, plain text, an empty result, an error and a cancelled call", async () => {
  const view = await showData({
    id: 3,
    status: 2,
    body: "Two\nlines",
    labels: ["a", "b"],
    total: 5,
  });
  const values = await view.frame.locator("dd").allInnerTexts();
  assert.deepEqual(values, ["3", "2", "Two\nlines", "a, b", "5"]);
  await photograph(view, "record");

  const shown = async () => (await view.textOf("body")).trim();
  await view.show({ content: [{ type: "text", text: "Hello,\n  Ada" }] });
  assert.equal(await shown(), "Hello,\n  Ada");
  for (const empty of [
    resultOf({ items: [] }),
    resultOf({ columns: ["a"], rows: [] }),
    { content: [] },
  ]) {
    await view.show(empty);
    assert.equal(await shown(), "No results.");
  }
  await view.show(await callTool({ name: "tickets_get", arguments: { id: 99 } }));
  assert.match(await view.textOf("[role=alert]"), /99/);
  await photograph(view, "error");
  await view.tell("sendToolCancelled", {});
  assert.equal(await shown(), "The call was cancelled.");
});

test("markup in a result stays text", async () => {
  const text = '<img src="x" onerror="console.error(1)"><b>&amp;</b></td></script>';
  const content = [{ type: "text", text }];
  const view = await host.open(listPage);
  const results = [
    [resultOf({ items: [{ [text]: text }] }), 2],
    [resultOf({ [text]: [text] }), 2],
    [resultOf({ columns: [text], rows: [[text]], note: text }), 3],
    [{ content }, 1],
    [{ content, isError: true }, 1],
  ];
  for (const [result, times] of results) {
    await view.show(result);
    assert.equal((await view.textOf("body")).split(text).length - 1, times);
    assert.equal(await view.frame.locator("img, b").count(), 0);
  }
});

const GROUPS = [
  { status: "open", count: 8, sum_price: "300.00" },
  { status: "in_progress", count: 4, sum_price: "150.00" },
  { status: "refunded", count: 2, sum_price: "-100.00" },
  { count: 1, sum_price: "0.00" },
];

test("the bar of a negative sum points the other way", async () => {
  const args = { group_by: ["status"], sum: ["price"] };
  const view = await showData({ items: GROUPS, total: 15 }, { args });
  const bars = await view.frame
    .locator(".bar")
    .evaluateAll((all) => all.map(({ style }) => `${style.marginInlineStart} ${style.width}`));
  assert.deepEqual(bars, [
    ...["0% 100%", "25% 75%", "0% 50%", "25% 37.5%"],
    ...["0% 25%", "0% 25%", "0% 12.5%", "25% 0%"],
  ]);
  assert.deepEqual(await view.column(1), ["open", "in_progress", "refunded", "(none)"]);
  assert.equal(await view.textOf("#status"), "4 groups.");
});

test("it follows the host's theme and colours", async () => {
  const options = { args: { group_by: ["status"] }, hostContext: { theme: "dark" } };
  const view = await showData({ items: GROUPS }, options);
  const colours = () =>
    view.frame.locator("body").evaluate((body) => {
      const { color, backgroundColor } = getComputedStyle(body);
      return `${color} on ${backgroundColor}`;
    });
  assert.equal(await colours(), "rgb(242, 242, 242) on rgb(28, 28, 30)");
  await photograph(view, "dark");

  await view.tell("sendHostContextChange", { theme: "light" });
  assert.equal(await colours(), "rgb(28, 28, 30) on rgb(255, 255, 255)");
  const variables = { "--color-text-primary": "light-dark(rgb(1, 2, 3), white)" };
  await view.tell("sendHostContextChange", { styles: { variables } });
  assert.equal(await colours(), "rgb(1, 2, 3) on rgb(255, 255, 255)");
});
