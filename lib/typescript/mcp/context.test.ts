import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import type { InputRequired } from "./asking.ts";
import { type Round, withContext } from "./context.ts";
import { type Context, checkMayWrite, currentCall, object, withoutQuestions } from "./index.ts";

type Work = (context: Context) => Promise<string>;

const YES = { action: "accept", content: { confirm: true } };
const NO = { action: "decline" };

function runRound(work: Work, more: Partial<Round> = {}): Promise<string | InputRequired> {
  const round: Round = {
    caller: { id: "ada", scopes: [], claims: {} },
    signal: new AbortController().signal,
    progress() {},
    isModern: true,
    clientCapabilities: { elicitation: {} },
    inputResponses: undefined,
    state: undefined,
    signState: async (state) => JSON.stringify(state),
    ...more,
  };
  return withContext(round, { method: "tools/call", name: "erase" }, work);
}

/** Runs the round that asks, and then the one with the answer. */
async function answered(work: Work, answer: object, between = () => {}) {
  const { requestState } = (await runRound(work)) as InputRequired;
  between();
  const inputResponses = { question_1: answer };
  return runRound(work, { state: JSON.parse(requestState), inputResponses });
}

test("a write right after a question without await is refused", async () => {
  const hasty: Work = async (context) => {
    context.confirm("Erase?");
    checkMayWrite();
    return "Erased";
  };
  await assert.rejects(runRound(hasty), /has not agreed\. Put await/);
  await assert.rejects(runRound(hasty, { clientCapabilities: {} }), /has not agreed/);
});

test("a later write is refused while the question is open, and once it is declined", async () => {
  const attempts: Promise<void>[] = [];
  const hasty: Work = async (context) => {
    context.confirm("Erase?");
    attempts.push(assert.rejects(sleep(50).then(checkMayWrite), /has not agreed/));
    return new Promise(() => {});
  };
  await assert.rejects(answered(hasty, NO), /did not agree/);
  assert.equal((await Promise.all(attempts)).length, 2);
});

test("a write may follow a yes, and a form that the person left empty", async () => {
  const writeAfter =
    (question: (context: Context) => Promise<unknown>): Work =>
    async (context) => {
      await question(context);
      checkMayWrite();
      return "Written";
    };
  const confirm = writeAfter((context) => context.confirm("Erase?"));
  const ask = writeAfter((context) => context.ask("Why?", object({ why: { type: "string" } })));
  assert.equal(await answered(confirm, YES), "Written");
  assert.equal(await answered(ask, NO), "Written");
});

test("one call's question does not hold up another's write", async () => {
  const asking = runRound((context) => context.confirm("Erase?").then(() => "Erased"));
  const writing = runRound(() =>
    sleep(20)
      .then(checkMayWrite)
      .then(() => "Written"),
  );
  assert.ok(await asking);
  assert.equal(await writing, "Written");
});

test("a question inside a transaction fails it, even if it is caught", async () => {
  let hasCommitted = false;
  const work: Work = async (context) => {
    await withoutQuestions(() => context.confirm("Erase?").catch(() => {}));
    hasCommitted = true;
    return "Erased";
  };
  await assert.rejects(runRound(work), /question inside transaction\(\)/);
  assert.equal(hasCommitted, false);
});

test("a yes holds only while what the question relied on is the same", async () => {
  let version = "1";
  const work: Work = async (context) => {
    currentCall()?.relyOn(version);
    await context.confirm("Erase?");
    return "Erased";
  };
  assert.equal(await answered(work, YES), "Erased");
  const again = await answered(work, YES, () => {
    version = "2";
  });
  assert.equal((again as InputRequired).resultType, "input_required");
});

test("a client that cannot be asked gets -32021 if it is modern, and else a refusal", async () => {
  const work: Work = (context) => context.confirm("Erase?").then(() => "Erased");
  const unable = { clientCapabilities: { elicitation: { url: {} } } };
  await assert.rejects(runRound(work, unable), { code: -32021 });
  await assert.rejects(runRound(work, { ...unable, isModern: false }), { name: "Refusal" });
});
