// What the owner of a TypeScript project writes, and what the runtime makes of it.
import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { cli, repository, run, scratchFolder } from "../support/cli.ts";
import { nodes, userOf } from "../support/nodes.ts";
import { writeSource } from "../support/probes.ts";
import { assertRan, generate, lendDependencies, tool } from "../support/project.ts";
import { connect } from "../support/wire.ts";

async function blankProject(flags = []) {
  const domain = flags.includes("--domain") ? [] : ["--domain", "blank"];
  const project = await generate([...domain, "--node", "22", ...flags]);
  return { ...project, launch: { ...project.launch, command: nodes[24] } };
}

const toolFile = (members, top = "") => `import { object, readOnly, tool } from "../mcp/index.ts";
${top}
export default tool({ title: "Mine", description: "Mine.", annotations: readOnly, ${members} });
`;
const plain = toolFile('inputSchema: object({}), run: () => "text"');
const withInput = (schema) => toolFile(`inputSchema: ${schema}, run: () => "text"`);

async function toolNames(t, launch) {
  const { tools } = await (await connect(t, launch)).result("tools/list");
  return tools.map(({ name }) => name);
}

describe("a TypeScript project", { concurrency: 3 }, () => {
  test("serves the source files of its folders, in order, and no others", async (t) => {
    const project = await blankProject();
    const skipped = [
      "_helper.ts",
      ".#greet.ts",
      "a.d.ts",
      "a.test.ts",
      "a.ts~",
      "a.md",
      "lib/a.ts",
    ];
    for (const file of skipped) writeSource(project, `tools/${file}`, "throw new Error();");
    for (const file of ["zebra.ts", "ask-me.js"]) writeSource(project, `tools/${file}`, plain);
    assert.deepEqual(await toolNames(t, project.launch), ["ask-me", "greet", "zebra"]);
    rmSync(path.join(project.dir, "src", "tools"), { recursive: true });
    assert.deepEqual(await toolNames(t, project.launch), []);
  });

  test("fails a call that goes ahead without awaiting its question", async (t) => {
    const project = await blankProject();
    const run = 'run(_, context) { context.confirm("Sure?"); return "Done"; }';
    writeSource(project, "tools/hasty.ts", toolFile(`inputSchema: object({}), ${run}`));
    const wire = await connect(t, project.launch);
    assert.match(await wire.refusal("hasty"), /failed unexpectedly/);
    assert.match((await wire.call("greet", { name: "Ada" })).message, /Ada/);
    await wire.end();
    assert.match(wire.stderr, /Put await before ask and confirm/);
  });

  test("loses no record to a question without await, or one inside a transaction", async (t) => {
    const project = await blankProject(["--domain", "notes", "--access", "full"]);
    const top = 'import { tables, transaction } from "../store/index.ts";';
    const bodies = {
      hasty: 'context.confirm("Sure?"); await tables.notes.delete(1);',
      locking:
        'await transaction(() => tables.notes.delete(1).then(() => context.confirm("Sure?")));',
    };
    for (const [name, body] of Object.entries(bodies)) {
      const members = `inputSchema: object({}), async run(_, context) { ${body} return "Done"; }`;
      writeSource(project, `tools/${name}.ts`, toolFile(members, top));
    }
    const wire = await connect(t, project.launch);
    await wire.call("notes_create", { title: "Kept" });
    assert.match(await wire.refusal("hasty"), /Put await before/);
    assert.match(await wire.refusal("locking"), /question inside transaction\(\)/);
    assert.equal((await wire.call("notes_update", { id: 1, body: "Not locked" })).title, "Kept");
  });

  test("says to restart if an update has taken a module that it loads late", async (t) => {
    const project = await blankProject();
    const run = 'run: (_, context) => context.confirm("Sure?").then(() => "Done")';
    writeSource(project, "tools/asks.ts", toolFile(`inputSchema: object({}), ${run}`));
    const wire = await connect(t, project.launch, { era: "modern" });
    assertRan(await cli(["graduate", project.dir, "--no-install"]));

    const _meta = { "io.modelcontextprotocol/clientCapabilities": { elicitation: {} } };
    const { content } = await wire.result("tools/call", { name: "asks", _meta });
    assert.match(content[0].text, /updated while it ran.*Restart/);
    assert.match((await wire.call("greet", { name: "Ada" })).message, /Ada/);
  });

  test("keeps out of the way of the repository that it is made in", async () => {
    const root = scratchFolder();
    writeFileSync(path.join(root, "package.json"), '{ "type": "module" }');
    writeFileSync(path.join(root, "biome.json"), "{}");
    const dir = path.join(root, "server");
    const created = await cli([dir, "--domain=blank", "--node=20", "--no-install", "--json"]);
    const project = JSON.parse(created.stdout);
    await lendDependencies(project);
    const added = await cli(["add", "tool", "ring", "--description=Ring.", "--json"], { cwd: dir });

    const takenByVitestOrJest = /(^|[./])(test|spec)\.[cm]?[jt]sx?$|__tests__/;
    const files = [...project.files, ...JSON.parse(added.stdout).files];
    assert.deepEqual(
      files.filter((file) => takenByVitestOrJest.test(file)),
      [],
    );
    assertRan(await tool("biome", ["lint", "--error-on-warnings"], root));
    assertRan(await run(nodes[20], ["--test"], { cwd: root }));

    const own = await run(nodes[20], project.test.args, { cwd: dir });
    assertRan(own);
    assert.match(own.stdout, /ring answers a call/);
  });

  test("stops at the start for a bad file, with its name and the cause", async () => {
    const project = await blankProject();
    for (const [file, text, reason] of [
      ["tools/mine.ts", "export default {{", /^tools\/mine\.ts failed to load:.*mine\.ts:1/s],
      ["tools/mine.ts", "export const a = 1;", /^tools\/mine\.ts must have `export default tool/],
      ["prompts/mine.ts", plain, /^prompts\/mine\.ts exports a prompt that lacks/],
      ["tools/greet copy.ts", plain, /^tools\/greet copy\.ts needs another name/],
      ["resources/mine.ts", 'export default { uri: "a://{b-c}", read() {} };', /a variable in uri/],
      ["tools/greet.js", plain, /^tools\/greet\.ts is a second file/],
      ["tools/mine.ts", withInput('{ type: "string" }'), /inputSchema must be of type "object"/],
      [
        "tools/mine.ts",
        withInput("object({ a: { maxlength: 1 } })"),
        /"maxlength" in inputSchema\.properties\.a/,
      ],
      ["tools/mine.ts", withInput('object({ a: { format: "ipv4" } })'), /"format": "ipv4"/],
      ["tools/mine.ts", withInput('object({ a: { pattern: "(" } })'), /"pattern": "\("/],
      [
        "tools/mine.ts",
        'import { Refusal } from "../mcp/index.ts"; throw new Refusal("No such folder.");',
        /^No such folder\.\n$/,
      ],
    ]) {
      const written = writeSource(project, file, text);
      const { status, stderr } = await run(nodes[24], project.launch.args);
      rmSync(written);
      assert.equal(status, 1, file);
      assert.match(stderr, reason);
    }
  });

  test("takes zod, and types everything from its schemas", async (t) => {
    const project = await blankProject(["--runtime", "sdk"]);
    const members = `inputSchema: z.object({ text: z.string().max(5), times: z.number().default(2) }),
      outputSchema: z.object({ text: z.string().max(12) }),
      run: ({ text, times }) => ({ text: text.repeat(times) })`;
    writeSource(project, "tools/repeat.ts", toolFile(members, 'import { z } from "zod";'));
    const types = path.join(repository, "test", "fixtures", "types", "_types.ts");
    writeSource(project, "tools/_types.ts", readFileSync(types));
    assertRan(await tool("tsc", ["--noEmit"], project.dir));

    const wire = await connect(t, project.launch);
    const { tools } = await wire.result("tools/list");
    assert.deepEqual(tools[1].inputSchema.properties.text, { type: "string", maxLength: 5 });
    assert.deepEqual(await wire.call("repeat", { text: "ab", times: null }), { text: "abab" });
    assert.deepEqual(await wire.call("repeat", { text: "5", times: "3" }), { text: "555" });
    assert.match(await wire.refusal("repeat", { text: "too long" }), /text: Too big/);
    assert.match(await wire.refusal("repeat", { text: "abcde", times: 3 }), /failed unexpectedly/);
  });

  test("runs the examples of its README as they are written", async (t) => {
    const project = await blankProject();
    const readme = readFileSync(path.join(project.dir, "README.md"), "utf8");
    const examples = [...readme.matchAll(/```ts\n(\/\/ (\S+)\n.+?)```/gs)];
    assert.equal(examples.length, 4);
    for (const [, code, file] of examples) writeSource(project, path.join("..", file), code);
    assertRan(await tool("tsc", ["--noEmit"], project.dir));
    assertRan(await tool("biome", ["check", "--error-on-warnings"], project.dir));
    assertRan(await run(nodes[24], project.test.args, { cwd: project.dir }));

    const wire = await connect(t, project.launch);
    const { contents } = await wire.result("resources/read", { uri: "glossary://host" });
    assert.match(contents[0].text, /^The app/);
    const params = { name: "proofread", arguments: { text: "Teh end" } };
    assert.match((await wire.result("prompts/get", params)).messages[0].content.text, /Teh end$/);
  });

  test("refuses a call that needs a missing variable, and keeps .env from tests and packages", async (t) => {
    const project = await blankProject();
    const { dir, launch } = project;
    assertRan(await cli(["add", "publish", "--owner", "someone"], { cwd: dir }));
    assertRan(await cli(["add", "env", "API_KEY", "--secret"], { cwd: dir }));
    assertRan(await cli(["add", "env", "REGION", "--optional"], { cwd: dir }));
    const members = `inputSchema: object({}), run() {
      if (env.API_KEY === "real") process.exit(1);
      return [env.API_KEY.trim(), env.REGION ?? "nowhere"].join();
    }`;
    writeSource(project, "tools/mine.ts", toolFile(members, 'import { env } from "../env.ts";'));
    assert.match(await (await connect(t, launch)).refusal("mine"), /^API_KEY is not set.*\.env/);
    const wire = await connect(t, launch, { env: { API_KEY: "key" } });
    assert.equal(
      (await wire.result("tools/call", { name: "mine" })).content[0].text,
      "key,nowhere",
    );

    writeFileSync(path.join(dir, ".env"), "API_KEY=real\n");
    assertRan(await run(nodes[24], project.test.args, { cwd: dir }));
    const packed = await run("npm", ["pack", "--dry-run", "--json"], {
      cwd: dir,
      env: userOf(nodes[24]),
    });
    assertRan(packed);
    assert.match(packed.stdout, /dist\/src\/tools\/mine\.js/);
    assert.doesNotMatch(packed.stdout, /"\.env/);

    const manifest = JSON.parse(readFileSync(path.join(dir, "manifest.json"), "utf8"));
    assert.match(manifest.server.mcp_config.env.API_KEY, /^\$\{user_config\.API_KEY\}$/);
    const { API_KEY, REGION } = manifest.user_config;
    assert.deepEqual([API_KEY.sensitive, API_KEY.required], [true, true]);
    assert.deepEqual([REGION.sensitive, REGION.required, REGION.default], [false, false, ""]);
  });

  test("loses a deleted tool at the next build on Node 20", async (t) => {
    const project = await generate(["--domain", "blank", "--node", "20"]);
    assert.ok(existsSync(path.join(project.dir, "dist", "src", "tools", "greet.js")));
    rmSync(path.join(project.dir, "src", "tools", "greet.ts"));
    writeSource(project, "tools/mine.ts", plain);
    assertRan(await run("npm", ["run", "build"], { cwd: project.dir, env: userOf(nodes[20]) }));
    assert.deepEqual(await toolNames(t, project.launch), ["mine"]);
  });
});
