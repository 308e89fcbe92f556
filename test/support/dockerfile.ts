// Follows a Dockerfile without an engine: its paths lead into a scratch folder, its port to loopback.
import assert from "node:assert/strict";
import { cpSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { run } from "./cli.ts";
import { closedPort } from "./postgres.ts";
import { assertRan } from "./project.ts";

const linesOf = (file) => readFileSync(file, "utf8").match(/^[^#\n].*/gm);
const matching = (pattern) => (name) =>
  new RegExp(`^${pattern.replaceAll(".", "\\.").replaceAll("*", ".*")}$`).test(name);

/** `env` stands for the base image. The user is noted, but every step runs as the caller. */
export async function followDockerfile(dir, root, env) {
  const [everything, ...rules] = linesOf(path.join(dir, ".dockerignore"));
  assert.equal(everything, "*");
  const kept = rules.filter((rule) => rule.startsWith("!")).map((rule) => matching(rule.slice(1)));
  const context = readdirSync(dir).filter((name) => kept.some((isKept) => isKept(name)));
  const port = await closedPort();
  const image = { port, env: { ...env }, cwd: root };

  for (const line of linesOf(path.join(dir, "Dockerfile"))) {
    const local = line
      .replace(/(?<=[ =])\/(app|data)\b/, (folder) => root + folder)
      .replace("0.0.0.0", "127.0.0.1")
      .replace("3000", port)
      .replace("--chown=1000:1000 ", "")
      .replace("-o 1000 -g 1000", "");
    const [, instruction, rest] = /^(\w+) (.*)/.exec(local);
    if (instruction === "WORKDIR") {
      image.cwd = rest;
      mkdirSync(rest);
    } else if (instruction === "COPY") {
      const [from] = rest.split(" ");
      for (const name of context.filter(matching(from === "." ? "*" : from))) {
        cpSync(path.join(dir, name), path.join(image.cwd, name), { recursive: true });
      }
    } else if (instruction === "RUN") {
      // This cache is the developer's, not the image's.
      assertRan(await run("sh", ["-c", rest.replace(" && npm cache clean --force", "")], image));
    } else if (instruction === "ENV")
      Object.assign(image.env, Object.fromEntries([rest.split("=")]));
    else if (instruction === "USER") image.user = rest;
    else if (instruction === "HEALTHCHECK")
      image.healthcheck = JSON.parse(rest.slice("CMD ".length));
    else if (instruction === "CMD") image.command = JSON.parse(rest);
    else assert.match(instruction, /^(FROM|EXPOSE|VOLUME)$/);
  }
  return image;
}
