// Makes the context that a tool, resource or prompt receives.
import type { InputRequired, Interview } from "./asking.ts";
import type { Awaitable, Caller, Context } from "./index.ts";
import { isObject } from "./schema.ts";

/** One request from the client. A call takes one round, and another for each question. */
export interface Round extends Pick<Context, "signal" | "progress"> {
  /** Absent on stdio. */
  readonly caller?: Caller;
  readonly clientCapabilities: unknown;
  readonly inputResponses: unknown;
  /** What the last round left for this one. Its signature and its age have been checked. */
  readonly state: unknown;
}

/** The method, the name or URI, and the arguments. An answer holds only for the same three. */
export interface Subject {
  method: string;
  name: unknown;
  args?: unknown;
}

/** Gives the result of `work`, or else the first of its questions that has no answer yet. */
export function withContext<Result>(
  round: Round,
  subject: Subject,
  work: (context: Context) => Awaitable<Result>,
): Promise<Result | InputRequired> {
  return new Promise((resolve, reject) => {
    const context = new RoundContext(round, subject, resolve);
    Promise.resolve(work(context))
      .then((result) => {
        context.finish();
        resolve(result);
      })
      .catch(reject);
  });
}

type EndRound = (outcome: Promise<InputRequired>) => void;

class RoundContext implements Context {
  readonly progress: Context["progress"];
  readonly #round: Round;
  readonly #subject: Subject;
  readonly #endRound: EndRound;
  readonly #controller = new AbortController();
  readonly #abort = (): void => this.#controller.abort(this.#round.signal.reason);
  #interview: Promise<Interview> | undefined;
  #openQuestions = 0;
  #hasEnded = false;

  constructor(round: Round, subject: Subject, endRound: EndRound) {
    this.progress = round.progress;
    this.#round = round;
    this.#subject = subject;
    this.#endRound = endRound;
  }

  get signal(): AbortSignal {
    // Signals cost time, and most calls never look at theirs, so the two are joined only now.
    if (this.#round.signal.aborted) {
      this.#abort();
    }
    this.#round.signal.addEventListener("abort", this.#abort);
    return this.#controller.signal;
  }

  get caller(): Caller {
    return this.#round.caller ?? { id: systemUserName(), scopes: [] };
  }

  get canAsk(): boolean {
    const { clientCapabilities } = this.#round;
    const modes = isObject(clientCapabilities) && clientCapabilities.elicitation;
    // A client that names no mode shows forms.
    return isObject(modes) && (modes.form !== undefined || modes.url === undefined);
  }

  ask: Context["ask"] = (message, form, options) =>
    this.#answerOrEnd((interview) => interview.ask(message, form, options?.key));

  confirm: Context["confirm"] = (message) =>
    this.#answerOrEnd((interview) => interview.confirm(message));

  /** A function that returns while its question is open went ahead without the answer. */
  finish(): void {
    if (this.#openQuestions > 0) {
      this.#hasEnded = true;
      throw new Error("It returned before the person answered. Put await before ask and confirm.");
    }
  }

  /** Without an answer this never settles, because a `catch` would carry on past a rejection. */
  async #answerOrEnd<Answer>(question: (interview: Interview) => Answer): Promise<Answer> {
    this.#openQuestions += 1;
    try {
      this.#interview ??= this.#startInterview();
      const answer = question(await this.#interview);
      this.#openQuestions -= 1;
      return answer;
    } catch (reason) {
      if (!this.#hasEnded) {
        this.#hasEnded = true;
        this.#endRound(import("./asking.ts").then(({ askClient }) => askClient(reason)));
        this.#abort();
      }
      return new Promise(() => {});
    }
  }

  async #startInterview(): Promise<Interview> {
    const { Interview } = await import("./asking.ts");
    return new Interview(this.#round, this.#subject, this);
  }
}

function systemUserName(): string {
  try {
    return process.getBuiltinModule("node:os").userInfo().username;
  } catch {
    // A container may run under a number that has no name.
    return String(process.getuid?.());
  }
}
