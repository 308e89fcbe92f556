// Tools, prompts and resources that ask the person or know their caller, on all four runtimes.
import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import path from "node:path";
import { after, before, describe, test } from "node:test";
import { bin, cleanEnv, cli, scratchFolder } from "../support/cli.ts";
import { bearer, generators, modern, serveHttp, TOKEN } from "../support/http.ts";
import { startIssuer } from "../support/issuer.ts";
import { withOfficialClient } from "../support/official-clients.ts";
import { addFixtures, writeSource } from "../support/probes.ts";
import { assertRan, runOwnTests } from "../support/project.ts";
import { assertClean } from "../support/python.ts";
import { inTerminal, keys, needsTerminal } from "../support/terminal.ts";
import { connect, eras, launchServer, Wire } from "../support/wire.ts";

const CAN_ASK = { "io.modelcontextprotocol/clientCapabilities": { elicitation: {} } };
const SHARED_KEY = { MCP_STATE_KEY: "k".repeat(32) };
const ORDER = { name: "order", arguments: { item: "tea", note: "hot" } };

const PYDANTIC_TOOL = `from datetime import date

from pydantic import BaseModel

from ..mcp import ADDITIVE, Context, tool


class Trip(BaseModel):
    day: date


@tool(title="Book", annotations=ADDITIVE)
def book(trip: Trip, context: Context) -> Trip:
    """Asks before it books."""
    context.confirm(f"Travel on a {trip.day:%A}?")
    return trip
`;

const accept = (content) => ({ action: "accept", content });
const YES = accept({ confirm: true });
const LARGE = accept({ size: "large" });
const textOf = (result) => result.content[0].text;
const questionOf = (result) => Object.values(result.inputRequests)[0].params.message;

/** The params of the round after `result`. */
function answering(params, result, answer) {
  const [key] = Object.keys(result.inputRequests);
  const { requestState } = result;
  return { ...params, _meta: CAN_ASK, requestState, inputResponses: { [key]: answer } };
}

function assertStateRefused({ result, error }) {
  assert.ok(error?.code === -32602 || result?.isError, JSON.stringify({ result, error }));
  assert.match(error?.message ?? textOf(result), /requestState/);
}

function fileToErase() {
  const file = path.join(scratchFolder(), "file.txt");
  writeFileSync(file, "the draft");
  return { file, erase: { name: "erase", arguments: { file } } };
}

/** A person who gives the answers in `next`, and keeps the questions. */
function scriptedPerson() {
  const person = (params) => {
    person.asked.push(params);
    return person.next.shift();
  };
  return Object.assign(person, { asked: [], next: [] });
}

async function assertConversation(client, person) {
  const { file, erase } = fileToErase();
  function call(params, ...answers) {
    person.next = answers;
    return client.callTool(params);
  }

  assert.equal(textOf(await call(ORDER, LARGE, YES)), "Ordered 1 large tea");
  const [first, second, ...more] = person.asked;
  assert.deepEqual([first.message, second.message, more], ["Which tea?", "Order 1 large tea?", []]);
  assert.deepEqual(first.requestedSchema.required, ["size"]);
  assert.deepEqual(first.requestedSchema.properties.size.enum, ["small", "large"]);

  for (const action of ["decline", "cancel"]) {
    assert.equal(textOf(await call(ORDER, { action })), "Nothing ordered");
  }
  const misfit = await call(ORDER, accept({ size: "huge", count: 0 }));
  assert.equal(misfit.isError, true);
  assert.match(textOf(misfit), /size must be one of.*count must be/s);

  for (const no of [{ action: "decline" }, { action: "cancel" }, accept({ confirm: false })]) {
    const refused = await call(erase, no);
    assert.equal(refused.isError, true);
    assert.match(textOf(refused), /did not agree/);
    assert.ok(existsSync(file));
  }
  assert.equal(textOf(await call(erase, YES)), "Erased");
  assert.ok(!existsSync(file));

  person.next = [accept({ name: "Ada" }), YES, { action: "decline" }];
  const { messages } = await client.getPrompt({ name: "letter", arguments: { topic: "tea" } });
  assert.equal(messages[0].content.text, "Write to Ada about tea");
  const { contents } = await client.readResource({ uri: "diary://days/monday" });
  assert.equal(contents[0].text, "Rain on monday");
  await assert.rejects(client.readResource({ uri: "diary://days/monday" }), /did not agree/);
}

/** What only a Python function can do: use up its arguments, ask from a task, or use pydantic. */
async function assertPythonConversation(client, person, runtime) {
  const pack = { name: "pack", arguments: { items: ["hat", "map"] } };
  person.next = [YES, YES];
  assert.equal(textOf(await client.callTool(pack)), "Packed map and hat");

  person.next = [YES, { action: "decline" }];
  assert.match(textOf(await client.callTool(pack)), /did not agree.*Pack hat\?/);

  if (runtime === "sdk") {
    const trip = { day: "2030-01-31" };
    person.next = [YES];
    const booked = await client.callTool({ name: "book", arguments: { trip } });
    assert.deepEqual(booked.structuredContent, trip);
    assert.equal(person.asked.at(-1).message, "Travel on a Thursday?");
  }
}

for (const [language, runtime] of [
  ["typescript", "stdlib"],
  ["typescript", "sdk"],
  ["python", "stdlib"],
  ["python", "sdk"],
]) {
  describe(`${language}, ${runtime}`, () => {
    const project = {};
    let modernWire: Wire;
    before(async () => {
      const http = runtime === "sdk" ? ["--transport", "http", "--auth", "oauth"] : [];
      Object.assign(project, await generators[language](["--domain", "blank", ...http]));
      await addFixtures(project, "asking");
      if (language === "python" && runtime === "sdk") {
        writeSource(project, "tools/book.py", PYDANTIC_TOOL);
      }
      modernWire = new Wire(project.launch, { era: "modern" });
    });
    after(() => modernWire.kill());

    async function converse(era, target) {
      const person = scriptedPerson();
      async function work(client) {
        await assertConversation(client, person);
        if (language === "python") await assertPythonConversation(client, person, runtime);
      }
      await withOfficialClient(era, target, work, { person });
    }

    const startModern = (t, env) => connect(t, project.launch, { era: "modern", env });
    const begin = (wire, params, method = "tools/call") =>
      wire.result(method, { ...params, _meta: CAN_ASK });

    // The SDK runtimes meet the modern client over HTTP.
    for (const era of runtime === "sdk" ? ["legacy"] : eras) {
      test(`the official ${era} client answers tools, prompts and resources`, () =>
        converse(era, project.launch));
    }

    for (const era of eras) {
      test(`a ${era} client that cannot ask is told so, and nothing changes`, async (t) => {
        const wire = era === "modern" ? modernWire : await connect(t, project.launch);
        const { file, erase } = fileToErase();
        if (era === "legacy") {
          assert.match(await wire.refusal("erase", { file }), /cannot ask.*Erase the draft\?/);
        } else {
          for (const request of [
            ["tools/call", erase],
            ["prompts/get", { name: "letter", arguments: { topic: "tea" } }],
            ["resources/read", { uri: "diary://days/monday" }],
          ]) {
            const { code, data } = await wire.error(...request);
            assert.deepEqual(
              [code, data],
              [-32021, { requiredCapabilities: { elicitation: { form: {} } } }],
            );
          }
        }
        if (language === "typescript") await wire.until(() => /was aborted/.test(wire.stderr));
        assert.ok(existsSync(file));

        const who = JSON.parse(textOf(await wire.result("tools/call", { name: "whoami" })));
        assert.deepEqual(who, { id: userInfo().username, scopes: [], canAsk: false });
        if (era === "modern") {
          const _meta = { [Object.keys(CAN_ASK)[0]]: { elicitation: { url: {} } } };
          const linksOnly = await wire.result("tools/call", { name: "whoami", _meta });
          assert.equal(JSON.parse(textOf(linksOnly)).canAsk, false);
        }
      });
    }

    test("an answer holds for its own call and question, and for ten minutes", async () => {
      const wire = modernWire;
      const { file, erase } = fileToErase();
      const asked = await begin(wire, ORDER);
      const next = answering(ORDER, asked, LARGE);
      const state = asked.requestState;
      const flipped = state.slice(0, 20) + (state[20] === "A" ? "B" : "A") + state.slice(21);

      for (const requestState of [flipped, `${state}A`, state.slice(0, -4), "", 7]) {
        assert.equal((await wire.error("tools/call", { ...next, requestState })).code, -32602);
      }
      for (const other of [erase, { arguments: { item: "coffee", note: "hot" } }]) {
        assertStateRefused(await wire.exchange("tools/call", { ...next, ...other }));
      }
      const monday = { uri: "diary://days/monday" };
      const opening = await begin(wire, monday, "resources/read");
      assert.equal(opening.ttlMs, undefined);
      const friday = answering({ uri: "diary://days/friday" }, opening, YES);
      assertStateRefused(await wire.exchange("resources/read", friday));

      const unanswered = await wire.result("tools/call", { ...next, inputResponses: {} });
      assert.equal(questionOf(unanswered), "Which tea?");
      const reordered = { ...next, arguments: { note: "hot", item: "tea" } };
      assert.equal(questionOf(await wire.result("tools/call", reordered)), "Order 1 large tea?");

      const agreed = answering(erase, await begin(wire, erase), YES);
      const unasked = await wire.result("tools/call", { ...agreed, requestState: undefined });
      assert.equal(questionOf(unasked), "Erase the draft?");
      writeFileSync(file, "the only copy");
      assert.equal(questionOf(await wire.result("tools/call", agreed)), "Erase the only copy?");
      assert.ok(existsSync(file));

      await wire.call("skip_time", { seconds: 500 });
      assert.equal(questionOf(await wire.result("tools/call", next)), "Order 1 large tea?");
      await wire.call("skip_time", { seconds: 102 });
      assertStateRefused(await wire.exchange("tools/call", next));
    });

    test("a legacy question ends with an error, a cancellation or the end of input", async (t) => {
      const wire = launchServer(t, project.launch);
      await wire.result("initialize", {
        protocolVersion: "2025-11-25",
        capabilities: { elicitation: {} },
        clientInfo: { name: "test", version: "1" },
      });
      wire.notify("notifications/initialized");
      const { file, erase } = fileToErase();
      const respond = ({ id }, members) =>
        wire.write(`${JSON.stringify({ jsonrpc: "2.0", id, ...members })}\n`);
      async function start(params) {
        const from = wire.messages.length;
        const id = wire.send("tools/call", params);
        return { id, question: await wire.notice("elicitation/create", from) };
      }

      const malformed = runtime === "stdlib" ? [{ result: null }] : [];
      for (const fault of [{ error: { code: -1, message: "No window" } }, ...malformed]) {
        const { id, question } = await start(erase);
        respond(question, fault);
        assert.equal((await wire.reply(id)).result.isError, true);
      }

      const cancelled = await start(erase);
      // Another write goes ahead while that question is open.
      await wire.call("skip_time", { seconds: 0 });
      wire.notify("notifications/cancelled", { requestId: cancelled.id });
      const withdrawal = await wire.notice("notifications/cancelled");
      assert.equal(withdrawal.params.requestId, cancelled.question.id);
      respond(cancelled.question, { result: YES });

      if (language === "python") {
        const items = Array.from({ length: 33 }, (_, index) => `sock ${index}`);
        const endless = await start({ name: "pack", arguments: { items } });
        let { question } = endless;
        for (let answers = 1; answers < 32; answers += 1) {
          const from = wire.messages.length;
          respond(question, { result: YES });
          question = await wire.notice("elicitation/create", from);
        }
        respond(question, { result: YES });
        assert.match(textOf((await wire.reply(endless.id)).result), /after 32 answers/);
      }

      const waiting = await start(erase);
      const halfway = await start(ORDER);
      const answered = await start(fileToErase().erase);
      respond(halfway.question, { result: LARGE });
      respond(answered.question, { result: YES });
      assert.equal(await wire.end(), 0);
      assert.equal(textOf((await wire.reply(answered.id)).result), "Erased");
      assert.equal((await wire.reply(waiting.id)).result.isError, true);
      assert.equal((await wire.reply(halfway.id)).result.isError, true);
      assert.ok(!wire.messages.some(({ id, method }) => id === cancelled.id && !method));
      assert.ok(existsSync(file));
    });

    if (language === "python") {
      test("a bare except, or a form that no client could show, is logged as a bug", async () => {
        for (const [mistake, cause] of [
          ["catch", /carried on past a question/],
          ["nest", /A form cannot have the field address/],
        ]) {
          const result = await begin(modernWire, { name: "careless", arguments: { mistake } });
          assert.match(textOf(result), /failed unexpectedly/);
          await modernWire.until(() => cause.test(modernWire.stderr));
        }
      });
    }

    if (language === "python" && runtime === "stdlib") {
      test("mypy knows the type of an answer", () => assertClean(project));

      test("check passes, and dev passes the questions on", async () => {
        assertRan(await cli(["check", project.dir]));
        const args = [bin, "dev", project.dir];
        await converse("legacy", { command: process.execPath, args, env: cleanEnv() });
      });

      test("call puts the questions to the terminal", needsTerminal, async (t) => {
        const terminal = inTerminal(t, ["call", "order", "item=tea"], { cwd: project.dir });
        await terminal.on("size: ", "large", keys.enter);
        await terminal.on("count [1]: ", "2", keys.enter);
        await terminal.on("Go ahead", "y", keys.enter);
        const { status, screen } = await terminal.ended();
        assert.match(screen, /Ordered 2 large tea/);
        assert.equal(status, 0);
      });
    }

    if (runtime === "stdlib") {
      test("another process takes the next round only if it shares the key", async (t) => {
        const [one, twin, lone, stranger] = await Promise.all(
          [SHARED_KEY, SHARED_KEY, {}, {}].map((env) => startModern(t, env)),
        );
        const next = answering(ORDER, await begin(one, ORDER), LARGE);
        assert.equal(questionOf(await twin.result("tools/call", next)), "Order 1 large tea?");
        const foreign = answering(ORDER, await begin(lone, ORDER), LARGE);
        assertStateRefused(await stranger.exchange("tools/call", foreign));
      });

      test("under dev, an answer holds although the server was swapped meanwhile", async (t) => {
        const launch = {
          command: process.execPath,
          args: [bin, "dev", project.dir],
          env: cleanEnv(),
        };
        const wire = await connect(t, launch, { era: "modern" });
        const next = answering(ORDER, await begin(wire, ORDER), LARGE);
        writeFileSync(path.join(project.dir, ".env"), "SAVED=1\n");
        await wire.until(() => wire.stderr.includes("Reloaded"));
        assert.equal(questionOf(await wire.result("tools/call", next)), "Order 1 large tea?");
        await wire.end();
      });

      test("the project's own tests answer the tools that ask", async () => {
        const ran = await runOwnTests(project);
        assertRan(ran);
        assert.doesNotMatch(ran.stdout + ran.stderr, /order refused/);
      });
      return;
    }

    test("over HTTP, replicas share the rounds, and two users stay apart", async (t) => {
      const issuer = await startIssuer(t);
      const env = { ...issuer.env, ...SHARED_KEY };
      const [one, two] = await Promise.all([
        serveHttp(t, project, env),
        serveHttp(t, project, env),
      ]);
      const ada = bearer(await issuer.sign());
      const bob = bearer(await issuer.sign({ sub: "bob", scope: "mcp:read" }));
      const send = (replica, user, params) =>
        replica.send(...modern("tools/call", { ...params, _meta: CAN_ASK }, user));

      const callers = await Promise.all(
        [ada, bob].map((user) => send(one, user, { name: "whoami" })),
      );
      assert.deepEqual(
        callers.map(({ result }) => JSON.parse(textOf(result))),
        [
          { id: "ada", scopes: ["mcp:read", "mcp:write"], canAsk: true },
          { id: "bob", scopes: ["mcp:read"], canAsk: true },
        ],
      );

      const unable = await one.send(...modern("tools/call", ORDER, ada));
      assert.deepEqual([unable.status, unable.error.code], [400, -32021]);

      const second = answering(ORDER, (await send(one, ada, ORDER)).result, LARGE);
      assertStateRefused(await send(two, bob, second));
      const third = answering(ORDER, (await send(two, ada, second)).result, YES);
      assert.equal(textOf((await send(one, ada, third)).result), "Ordered 1 large tea");

      const target = { url: one.url, headers: ada };
      await converse("modern", target);
      const person = scriptedPerson();
      const order = (client) => client.callTool(ORDER);
      const sessionless = await withOfficialClient("legacy", target, order, { person });
      assert.match(textOf(sessionless), /cannot ask/);

      const weak = serveHttp(t, project, { ...env, MCP_STATE_KEY: "short" });
      await assert.rejects(weak, /MCP_STATE_KEY must be/);
    });

    test("everyone who has the shared token is one caller", async (t) => {
      const shared = await generators[language](["--domain", "blank", "--transport", "http"]);
      await addFixtures(shared, "asking");
      const server = await serveHttp(t, shared, { MCP_TOKEN: TOKEN });
      const whoami = modern("tools/call", { name: "whoami" }, bearer(TOKEN));
      const { result } = await server.send(...whoami);
      assert.deepEqual(JSON.parse(textOf(result)), { id: "token", scopes: [], canAsk: false });
    });
  });
}
