// A host for MCP Apps: Chromium shows a view in a sandboxed frame, under the official AppBridge.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { build } from "esbuild";
import { chromium } from "playwright-core";
import { cleanEnv, repository } from "./cli.ts";

/** What the specification allows a view that asks for nothing more. */
const POLICY =
  "default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; " +
  "img-src 'self' data:; media-src 'self' data:; connect-src 'none'";

const HOST_PAGE = `<!doctype html><link rel="icon" href="data:,">
<iframe sandbox="allow-scripts" style="border: 0; width: 640px; height: 40px"></iframe>
<script src="/bridge.js"></script>`;

function findChromium() {
  const candidates = process.env.PATH.split(path.delimiter).map((dir) =>
    path.join(dir, "chromium"),
  );
  const found = process.env.CHROMIUM ?? candidates.find((file) => existsSync(file));
  assert.ok(found, "Put chromium on the PATH, or name it in CHROMIUM; .ci/run installs it");
  return found;
}

/** It reaches nothing but loopback. */
export function launchChromium() {
  return chromium.launch({
    executablePath: findChromium(),
    env: cleanEnv(),
    args: ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
}

async function bundleBridge() {
  const contents = 'export * from "@modelcontextprotocol/ext-apps/app-bridge"';
  const stdin = { contents, resolveDir: repository };
  const bundled = await build({ stdin, bundle: true, globalName: "Apps", write: false });
  return bundled.outputFiles[0].text;
}

/** Runs in the host's page. */
async function connectView({ capabilities, hostContext, args }) {
  const frame = document.querySelector("iframe");
  const info = { name: "test", version: "1" };
  window.bridge = new Apps.AppBridge(null, info, capabilities, { hostContext });
  bridge.oncalltool = (params) => window.callTool(params);
  bridge.onerror = (error) => console.error(error.message);
  bridge.onsizechange = ({ height }) => {
    frame.style.height = `${height}px`;
  };

  const initialized = new Promise((resolve, reject) => {
    bridge.oninitialized = resolve;
    setTimeout(() => reject(new Error("The view did not complete the handshake.")), 30_000);
  });
  await bridge.connect(new Apps.PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.src = "/view";
  await initialized;
  await bridge.sendToolInput({ arguments: args });
}

/** The page of a tool, found as a host finds it. `client` is an official one. */
export async function readView(client, name) {
  const { tools } = await client.listTools();
  const uri = tools.find((tool) => tool.name === name)._meta.ui.resourceUri;
  assert.match(uri, /^ui:\/\//);
  const [content] = (await client.readResource({ uri })).contents;
  assert.equal(content.mimeType, "text/html;profile=mcp-app");
  return content.text;
}

/** Shows one view at a time. */
export async function startAppsHost() {
  const bodies = { "/": HOST_PAGE, "/bridge.js": await bundleBridge(), "/view": "" };
  const server = createServer(({ url }, response) => {
    const type = url.endsWith(".js") ? "text/javascript" : "text/html";
    response.setHeader("content-type", `${type}; charset=utf-8`);
    if (url === "/view") response.setHeader("content-security-policy", POLICY);
    response.end(bodies[url]);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const browser = await launchChromium();
  const page = await browser.newPage({ locale: "en-US", timezoneId: "Asia/Tokyo" });
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (line) => line.type() === "error" && problems.push(line.text()));
  let onCall = () => assert.fail("No view is open");
  await page.exposeFunction("callTool", (params) => onCall(params));

  /** `callTool` answers the view's own calls, which are also gathered in `calls`. */
  async function open(html, { args = {}, callTool, hostContext = { theme: "light" } } = {}) {
    const calls = [];
    onCall = ({ name, arguments: given }) => {
      calls.push({ name, arguments: given });
      return callTool({ name, arguments: given });
    };
    bodies["/view"] = html;
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    const capabilities = callTool ? { serverTools: {} } : {};
    await page.evaluate(connectView, { capabilities, hostContext, args });

    const frame = page.frameLocator("iframe");
    /** Calls a method of the bridge. The view answers a ping only after it has handled that. */
    const tell = (method, params) =>
      page.evaluate(
        async ([method, params]) => {
          await bridge[method](params);
          await bridge.request({ method: "ping" });
        },
        [method, params],
      );
    return {
      frame,
      calls,
      tell,
      element: page.locator("iframe"),
      show: (result) => tell("sendToolResult", result),
      press: (name) => frame.getByRole("button", { name, exact: true }).click(),
      textOf: (selector) => frame.locator(selector).innerText(),
      column: (number) => frame.locator(`td:nth-child(${number})`).allTextContents(),
    };
  }

  async function close() {
    await browser.close();
    server.close();
  }
  return { open, problems, close };
}
