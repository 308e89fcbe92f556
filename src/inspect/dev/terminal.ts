// `dev` for a person: each line is a call, made through the same relay that a host would use.
import { PassThrough } from "node:stream";
import { runCallLine } from "../call/line.ts";
import { formAsker } from "../call/questions.ts";
import { Client } from "../client/client.ts";
import { Connection } from "../client/connection.ts";
import { printable } from "../client/json.ts";
import { projectTarget } from "../client/target.ts";
import type { DevOptions } from "./dev-server.ts";
import { readLines } from "./messages.ts";
import { Prompt } from "./prompt.ts";
import { serve } from "./serve.ts";

const WELCOME = `Type a call as TOOL NAME=VALUE, an empty line to list the tools, or --help.
Each save takes effect at once. Ctrl-D ends.`;

class RelayConnection extends Connection {
  readonly toRelay = new PassThrough();
  readonly fromRelay = new PassThrough();

  constructor() {
    super();
    readLines(this.fromRelay, (line) => this.receive(line.toString()));
  }

  write(data: string | Buffer): void {
    this.toRelay.write(data);
  }

  endInput(): void {
    this.toRelay.end();
  }

  async close(): Promise<void> {
    this.endInput();
    this.end("the session has ended");
  }
}

export async function serveTerminal(
  options: Pick<DevOptions, "project" | "python">,
): Promise<void> {
  const target = projectTarget(options.project.dir);
  const connection = new RelayConnection();
  const prompt = new Prompt();
  const { dev, done } = serve(connection.toRelay, {
    ...options,
    output: connection.fromRelay,
    log: (line) => prompt.printAbove(printable(line)),
  });

  async function converse(): Promise<void> {
    const ask = formAsker((question, signal) => prompt.read(question, signal));
    const client = await Client.open({ ...target, connect: () => connection }, { ask });
    console.log(WELCOME);
    for (;;) {
      const line = await prompt.read("> ");
      if (line === undefined) return;

      // Whoever has just saved means the new code, and the secrets of the new .env.
      await dev.settled();
      client.secrets.splice(0, client.secrets.length, ...dev.secrets);
      await runCallLine(client, line);
    }
  }

  try {
    await Promise.race([converse(), done]);
  } finally {
    prompt.close();
    await connection.close();
    await done;
  }
}
