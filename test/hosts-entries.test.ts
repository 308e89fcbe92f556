// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the hosts' own references
import assert from "node:assert/strict";
import { test } from "node:test";
import { hostEntry } from "../src/hosts/entry.ts";
import { addCommand, installLink } from "../src/hosts/shortcuts.ts";
import { hostSnippet } from "../src/hosts/snippet.ts";
import { choices } from "../src/settings/choices.ts";
import { parsers } from "./support/hosts.ts";

const command = "/bin/node";
const args = ["/p/main.js"];
const url = "http://127.0.0.1:3000/mcp";
const project = {
  dir: "/p",
  name: "notes",
  launch: { command, args, env: { A: "1" } },
  secrets: ["DB"],
  auth: "token",
};
const launching = (launch, dir = "/p") => ({
  ...project,
  dir,
  secrets: [],
  launch: { command, args, env: {}, ...launch },
});

function parsedSnippet(id, subject, options) {
  const { syntax, text } = hostSnippet(id, subject, options);
  return text && parsers[syntax](text);
}

test("the stdio entry of every host, with a secret as its own reference", () => {
  const basic = (reference) => ({
    command,
    args,
    env: { A: "1", ...(reference && { DB: reference }) },
  });
  const expected = {
    "claude-desktop": ["mcpServers", basic()],
    "claude-code": ["mcpServers", basic("${DB}")],
    cursor: ["mcpServers", { type: "stdio", ...basic("${env:DB}") }],
    vscode: ["servers", { type: "stdio", ...basic("${env:DB}") }],
    windsurf: ["mcpServers", basic("${env:DB}")],
    trae: ["mcpServers", basic()],
    zed: ["context_servers", basic()],
    codex: ["mcp_servers", { ...basic(), env_vars: ["DB"] }],
    gemini: ["mcpServers", basic("${DB}")],
    cline: ["mcpServers", { ...basic(), timeout: 60 }],
    opencode: [
      "mcp",
      { type: "local", command: [command, ...args], environment: { A: "1", DB: "{env:DB}" } },
    ],
    goose: [
      "extensions",
      {
        enabled: true,
        type: "stdio",
        name: "notes",
        cmd: command,
        args,
        envs: { A: "1" },
        env_keys: ["DB"],
        timeout: 300,
      },
    ],
  };
  for (const id of choices.host) {
    const [key, entry] = expected[id];
    assert.deepEqual(parsedSnippet(id, project), { [key]: { notes: entry } });
    const hasReference = JSON.stringify(entry).includes("DB");
    assert.match(
      hostEntry(id, project).notes[0],
      hasReference ? /^Set DB in/ : /put DB in the project's \.env/,
    );
  }
});

test("the URL entry of every host, with the token as its own reference", () => {
  const bearer = (reference) => ({ headers: { Authorization: `Bearer ${reference}` } });
  const expected = {
    "claude-code": { type: "http", url, ...bearer("${MCP_TOKEN}") },
    cursor: { url, ...bearer("${env:MCP_TOKEN}") },
    vscode: { type: "http", url, ...bearer("${env:MCP_TOKEN}") },
    windsurf: { serverUrl: url, ...bearer("${env:MCP_TOKEN}") },
    trae: { url },
    zed: { url },
    codex: { url, bearer_token_env_var: "MCP_TOKEN" },
    gemini: { type: "http", url, ...bearer("${MCP_TOKEN}") },
    cline: { type: "streamableHttp", url },
    opencode: { type: "remote", url, ...bearer("{env:MCP_TOKEN}") },
    goose: {
      enabled: true,
      type: "streamable_http",
      name: "notes",
      uri: url,
      ...bearer("${MCP_TOKEN}"),
      env_keys: ["MCP_TOKEN"],
      timeout: 300,
    },
  };
  for (const id of choices.host) {
    assert.deepEqual(Object.values(parsedSnippet(id, project, { url }))[0]?.notes, expected[id]);
    assert.match(
      hostEntry(id, project, { url }).notes[0],
      expected[id] ? /MCP_TOKEN/ : /Connectors/,
    );
    assert.doesNotMatch(hostSnippet(id, { ...project, auth: "oauth" }, { url }).text, /TOKEN/);
  }
});

test("a path or a name stays text in every syntax", () => {
  const word = "C:\\new \"a\" 'b' #c: 管道\x7f\x85\u2028";
  for (const id of ["cursor", "codex", "goose"]) {
    for (const name of ["no", "null", "2024", "1e3"]) {
      const [servers] = Object.values(parsedSnippet(id, { ...launching({ args: [word] }), name }));
      assert.deepEqual(servers[name].args, [word]);
    }
  }
});

test("a path that a host would expand is an obstacle for that host alone", () => {
  const blocked = (dir) =>
    choices.host.filter(
      (id) => hostEntry(id, launching({ args: [`${dir}/m.js`] }, dir)).obstacles.length > 0,
    );
  assert.deepEqual(blocked("/a $ {b} c$"), []);
  assert.deepEqual(blocked("/$x"), ["gemini"]);
  assert.deepEqual(blocked("/{env:x}"), ["opencode"]);
  assert.deepEqual(blocked("/${x}"), [
    "claude-code",
    "cursor",
    "vscode",
    "windsurf",
    "trae",
    "gemini",
  ]);
  assert.match(
    hostEntry("claude-code", { ...project, name: "workspace" }).obstacles[0],
    /keeps the name/,
  );
});

test("Trae gets no space in its command", () => {
  assert.deepEqual(
    hostEntry("trae", launching({ command: "C:\\Program Files\\nodejs\\node.exe" })).entry,
    {
      command: "node.exe",
      args,
      env: { PATH: "C:\\Program Files\\nodejs" },
    },
  );
});

test("on Windows, Cline gets a command that its CLI's shell leaves whole", () => {
  const dir = "C:\\Users\\Ada L\\notes";
  const onNode = launching({ command: "C:\\Program Files\\node.exe", args: [`${dir}\\m.js`] }, dir);
  assert.deepEqual(hostEntry("cline", onNode).entry, {
    command: "node.exe",
    args: [".\\m.js"],
    cwd: dir,
    env: { PATH: "C:\\Program Files" },
    timeout: 60,
  });
  assert.equal(addCommand("cline", onNode), undefined);

  const inVenv = launching({ command: `${dir}\\.venv\\python.exe`, args: ["D:\\a b.py"] }, dir);
  const { entry, notes } = hostEntry("cline", inVenv);
  assert.deepEqual([entry.command, entry.env], [".\\.venv\\python.exe", undefined]);
  assert.match(notes[0], /would split D:\\a b\.py/);
  assert.deepEqual(hostEntry("cline", launching({ args: ["/a b/m.js"] }, "/a b")).entry.args, [
    "/a b/m.js",
  ]);
});

test("VS Code's add command survives PowerShell and a batch file", () => {
  const subject = launching({ command: "C:\\Program Files (x86)\\R&D 50%\\", args: ['a"b'] });
  const [, , word] = addCommand("vscode", subject, undefined, "win32");
  assert.doesNotMatch(word, /[\s&%()]|(?<!\\)"/);
  // How a Windows program reads backslashes before a quote.
  const received = word.replace(/(\\*)\1\\"/g, '$1"');
  assert.deepEqual(JSON.parse(received), { name: "notes", ...hostEntry("vscode", subject).entry });
});

test("an interpreter that belongs to one version gets a warning", () => {
  const notesFor = (command) => hostEntry("cursor", launching({ command })).notes.join();
  assert.match(notesFor("/home/a/.nvm/versions/node/v24.1.0/bin/node"), /one version.*upgrade/);
  assert.match(notesFor("/home/a/.pyenv/versions/3.12.4/bin/python3"), /one version/);
  assert.equal(notesFor("/opt/homebrew/opt/python@3.12/bin/python3.12"), "");
});

test("a project's file uses the workspace variable, and local paths that remain get a warning", () => {
  const scope = "project";
  const venv = launching(
    { command: "D:\\p\\.venv\\Scripts\\python.exe", args: ["D:\\p\\main.py"] },
    "D:\\p",
  );
  assert.deepEqual(hostEntry("vscode", venv, { scope }), {
    entry: {
      type: "stdio",
      command: "${workspaceFolder}/.venv/Scripts/python.exe",
      args: ["${workspaceFolder}/main.py"],
    },
    notes: [],
    obstacles: [],
  });
  const beside = launching({ env: { MCP_ROOT: "/p2/files" } });
  assert.match(
    hostEntry("cursor", beside, { scope }).notes[0],
    /local paths.*: \/bin\/node, \/p2\/files\. /,
  );
  assert.match(hostEntry("zed", beside, { scope }).notes[0], /local paths.*\/p\/main\.js/);
});

test("a link carries the whole entry", () => {
  const subject = launching({ args: ["/a b/+&?>>>管道/m.js"] });
  for (const id of ["cursor", "trae"]) {
    const { searchParams } = new URL(installLink(id, subject));
    assert.equal(searchParams.get("name"), "notes");
    assert.deepEqual(
      JSON.parse(Buffer.from(searchParams.get("config"), "base64").toString()),
      hostEntry(id, subject).entry,
    );
  }
  const [start, query] = installLink("vscode", subject).split("?");
  assert.equal(start, "vscode:mcp/install");
  assert.deepEqual(JSON.parse(decodeURIComponent(query)), {
    name: "notes",
    ...hostEntry("vscode", subject).entry,
  });
});

test("an add command is offered only where it can write the whole entry", () => {
  const offered = (subject) => choices.host.filter((id) => addCommand(id, subject));
  assert.deepEqual(offered(launching({})), [
    "claude-code",
    "vscode",
    "codex",
    "gemini",
    "cline",
    "opencode",
  ]);
  assert.deepEqual(offered(project), ["claude-code", "vscode", "gemini", "opencode"]);
  assert.equal(
    addCommand("claude-code", project).join(" "),
    "claude mcp add --scope user notes --env A=1 --env DB=${DB} -- /bin/node /p/main.js",
  );
});
