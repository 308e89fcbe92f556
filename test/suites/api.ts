// What an API's server sends and what it makes of replies, the same in every language and runtime.
import assert from "node:assert/strict";
import { once } from "node:events";
import { after, before, describe, test } from "node:test";
import { gzipSync } from "node:zlib";
import { documentFile, startRecorder } from "../support/openapi.ts";
import { connect } from "../support/wire.ts";
import { styleCases, wireDocument } from "./api-document.ts";

const TOKEN = "s3cret/token+1";
const base64 = (content) => Buffer.from(content).toString("base64");
const redirect = (status, location) => ({ status, headers: { location } });

/**
 * `create(flags)` generates a project. In `search` mode, calls go through the three runners.
 * Only the library reads the variables, and an SDK is slow to start, so it can do without `variables`.
 */
export function apiSuite(title, create, { mode = "each", variables = true } = {}) {
  describe(`an API's server: ${title}`, () => {
    const cleanups = [];
    const scope = { after: (cleanup) => cleanups.push(cleanup) };
    let api = null;
    let other = null;
    let project = null;
    let wire = null;

    async function start(t, env) {
      const server = await connect(t, project.launch, { env: { MCP_NO_ENV_FILES: "1", ...env } });
      const route = async (name, args) => {
        if (mode === "each") return [name, args];
        const { tool } = await server.call("api_describe", { name });
        return [tool, { name, arguments: args }];
      };
      return {
        server,
        route,
        call: async (name, args = {}) => server.call(...(await route(name, args))),
        refusal: async (name, args = {}) => server.refusal(...(await route(name, args))),
        async result(operation, args = {}) {
          const [name, routed] = await route(operation, args);
          return server.result("tools/call", { name, arguments: routed });
        },
        async schema(name) {
          if (mode === "search") return (await server.call("api_describe", { name })).inputSchema;
          const { tools } = await server.result("tools/list");
          return tools.find((tool) => tool.name === name).inputSchema;
        },
      };
    }

    /** The one request that a call makes. */
    async function sent(name, args, client = wire) {
      api.answer();
      await client.call(name, args);
      assert.equal(api.requests.length, 1);
      return api.requests[0];
    }

    function resultOf(reply, args) {
      api.answer(reply);
      return wire.call("list_things", args);
    }

    before(async () => {
      [api, other] = [await startRecorder(), await startRecorder()];
      cleanups.push(api.close, other.close);
      const document = documentFile(wireDocument(api.url, other.url));
      project = await create(["--openapi", document, "--access", "full", "--tools", mode]);
      wire = await start(scope, { MCP_API_TOKEN: TOKEN });
    });
    after(() => Promise.all(cleanups.map((cleanup) => cleanup())));

    test("every style and explode of the specification's table", async () => {
      for (const { name, about, values, url } of styleCases) {
        assert.equal((await sent(name, values)).url, `/v2${url}`, about);
      }
    });

    test("headers, cookies, JSON and reserved characters in parameters", async () => {
      const { url, headers } = await sent("places", {
        "X-Trace": "a b",
        "X-List": ["x", "y"],
        "X-Colour": { R: 1, G: 2 },
        session: "a;b",
        seen: ["x", "y"],
        filter_a: false,
        link: "https://a/b?c&d#e",
        where: { R: 1 },
      });
      const query = "%24filter%5Ba%5D=false&link=https://a/b?c%26d%23e&where=%7B%22R%22%3A1%7D";
      assert.equal(url, `/v2/places?${query}`);
      assert.deepEqual(
        [headers["x-trace"], headers["x-list"], headers["x-colour"], headers.cookie],
        ["a b", "x,y", "R=1,G=2", "session=a%3Bb; seen=x,y"],
      );
      assert.match(await wire.refusal("places", { "X-Trace": "a\r\nB: c" }), /one line of ASCII/);
      assert.match(await wire.refusal("places", { Authorization: "mine" }), /unknown/);
    });

    test("one name in every place, and names that a language keeps for itself", async () => {
      const names = { name: "p", name_query: "q", name_header: "h", name_cookie: "c" };
      const { method, url, headers, body } = await sent("put_thing", {
        ...names,
        body: { name: "b" },
      });
      assert.deepEqual(
        [method, url, headers.name, headers.cookie, body],
        ["PUT", "/v2/things/p?name=q", "h", "name=c", '{"name":"b"}'],
      );
      const keywords = await sent("import", { from: "1", context: "2", l: "3", end_: "4" });
      assert.equal(keywords.url, "/v2/keywords?mode=fixed&from=1&context=2&l=3&end_=4");
      assert.equal(
        (await sent("list_things")).url,
        "/v2/things",
        "a default is the API's to apply",
      );
    });

    test("no value makes a call reach another path", async () => {
      assert.equal((await sent("get_thing", { name: "a/b c?" })).url, "/v2/things/a%2Fb%20c%3F");
      assert.equal((await sent("get_thing", { name: "%2e%2e" })).url, "/v2/things/%252e%252e");
      assert.equal((await sent("get_thing", { name: "..\\x#" })).url, "/v2/things/..%5Cx%23");
      api.answer();
      for (const name of ["..", ".", ""]) await wire.refusal("delete_thing", { name });
      await wire.refusal("style_0", { text: "a", list: [], colour: { R: 1 } });
      await wire.refusal("style_2", { text: ".", list: ["a"], colour: { R: 1 } });
      assert.deepEqual(api.requests, []);
    });

    test("a JSON body arrives as it was given", async () => {
      assert.equal((await sent("send_array", { body: [1, 2] })).body, "[1,2]");
      assert.equal((await sent("delete_thing", { name: "a", body: ["x"] })).body, '["x"]');

      const body = { note: null, state: null, label: "", extra: null, other: { a: "" } };
      const patched = await sent("patch_thing", { name: "a", body });
      assert.deepEqual(JSON.parse(patched.body), body);
      assert.equal(patched.headers["content-type"], "application/json");

      const tree = { name: "a", child: { child: { name: "", child: { child: { name: "é" } } } } };
      assert.deepEqual(JSON.parse((await sent("send_tree", { body: tree })).body), tree);
    });

    test("both halves of an allOf are listed and required", async () => {
      const { properties, required } = (await wire.schema("send_both")).properties.body;
      assert.deepEqual(
        [Object.keys(properties), required],
        [
          ["a", "b"],
          ["a", "b"],
        ],
      );
      assert.match(await wire.refusal("send_both", { body: { a: "x" } }), /\bb\b.*required/);
      assert.equal((await sent("send_both", { body: { a: "x", b: 1 } })).body, '{"a":"x","b":1}');
    });

    test("forms, files, bytes and text", async () => {
      const fields = { text: "a b&", list: ["x", "y"], short: ["x", "y"], deep: { R: 1 } };
      const form = await sent("send_form", { body: { ...fields, json: { G: 2 } } });
      assert.equal(form.headers["content-type"], "application/x-www-form-urlencoded");
      assert.equal(
        form.body,
        "text=a%20b%26&list=x&list=y&short=x,y&deep%5BR%5D=1&json=%7B%22G%22%3A2%7D",
      );

      const bytes = Buffer.from([0, 255, 13, 10, 254]);
      const more = [`data:text/csv;name=é.csv;base64,${base64("a,b")}`];
      const body = { file: base64(bytes), more, list: ["x", "y"], colour: { R: 1 } };
      const upload = await sent("send_files", { body });
      const parts = await new Response(upload.bytes, { headers: upload.headers }).formData();
      const [file, csv] = [parts.get("file"), parts.get("more")];
      assert.deepEqual(
        [file.name, file.type, Buffer.from(await file.arrayBuffer())],
        ["file", "image/png", bytes],
      );
      assert.deepEqual([csv.name, csv.type, await csv.text()], ["é.csv", "text/csv", "a,b"]);
      assert.deepEqual([parts.getAll("list"), parts.get("colour")], [["x", "y"], '{"R":1}']);

      assert.deepEqual((await sent("send_bytes", { body: base64(bytes) })).bytes, bytes);
      assert.match(await wire.refusal("send_bytes", { body: "not base64!" }), /base64/);
      const xml = await sent("send_xml", { body: "<a>é</a>" });
      assert.deepEqual([xml.headers["content-type"], xml.body], ["application/xml", "<a>é</a>"]);
    });

    test("an operation's own server is used", async () => {
      other.answer();
      await wire.call("get_elsewhere");
      assert.equal(other.requests[0].url, "/own/elsewhere");
    });

    test("replies that are empty, odd, compressed or binary", async () => {
      assert.deepEqual(await resultOf({ status: 204, body: "" }), { status: 204 });
      assert.deepEqual(await wire.call("count_things"), { status: 204 });
      assert.deepEqual(await resultOf({ status: 201, headers: { location: "/a/7" }, body: "" }), {
        status: 201,
        headers: { location: "/a/7" },
        note: "Location: /a/7",
      });
      assert.deepEqual(await resultOf({ body: "null" }), { status: 200, body: null });
      assert.equal((await resultOf({ body: "{broken" })).body, "{broken");
      const large = '{"id":9007199254740993,"n":-9007199254740991,"s":"12345678901234567890"}';
      assert.deepEqual((await resultOf({ body: large })).body, {
        id: "9007199254740993",
        n: -9007199254740991,
        s: "12345678901234567890",
      });

      const zipped = { headers: { "content-encoding": "gzip" }, body: gzipSync("[1]") };
      assert.deepEqual((await resultOf(zipped)).body, [1]);
      const latin = { "content-type": "text/plain; charset=iso-8859-1" };
      assert.equal((await resultOf({ headers: latin, body: Buffer.from([233]) })).body, "é");

      const png = Buffer.from([137, 80, 78, 71]);
      api.answer({ headers: { "content-type": "image/png" }, body: png });
      const { content } = await wire.result("list_things");
      assert.deepEqual(content[1], { type: "image", data: base64(png), mimeType: "image/png" });
      api.answer({ headers: { "content-type": "application/pdf" }, body: png });
      assert.equal((await wire.result("list_things")).content[1].resource.blob, base64(png));
    });

    test("reply_fields and the size limit keep whole items", async () => {
      const items = Array.from({ length: 500 }, (_, id) => ({
        id,
        user: { name: "é".repeat(90), id },
      }));
      const cut = await resultOf({ body: items });
      assert.deepEqual([cut.truncated, cut.body], [true, items.slice(0, 137)]);
      assert.match(cut.note, /cut before body\[137\].*reply_fields: id, user/);
      const wrapped = await resultOf({ body: { items, total: 500 } });
      assert.deepEqual(wrapped.body, { items: items.slice(0, 137), total: 500 });
      const text = await resultOf({ body: { id: 1, text: "x".repeat(50_000) } });
      assert.match(text.body.text, /^x{29000,30000}$/);

      const few = await resultOf(
        { body: { items, total: 500 } },
        { reply_fields: ["items.user.id"] },
      );
      assert.deepEqual(few, {
        status: 200,
        body: { items: items.map(({ id }) => ({ user: { id } })) },
      });

      const bomb = gzipSync(Buffer.alloc(33 * 1024 * 1024, " "), { level: 1 });
      const huge = await resultOf({ headers: { "content-encoding": "gzip" }, body: bomb });
      assert.deepEqual([huge.truncated, huge.body], [true, undefined]);
      assert.match(huge.note, /over 32 MiB/);
    });

    test("next holds the arguments for the following page", async () => {
      const given = { tag: ["a", "b"], reply_fields: ["id"] };
      const link = '</x?page=9>; rel="last", </x?tag=a&tag=b&page=2&cursor=007&z=1>; rel="next"';
      const { next } = await resultOf({ headers: { link } }, given);
      assert.deepEqual(next, { ...given, page: 2, cursor: "007" });
      assert.equal(
        (await sent("list_things", next)).url,
        "/v2/things?page=2&cursor=007&tag=a&tag=b",
      );
      const stuck = await resultOf({ headers: { link } }, next);
      assert.match(await wire.refusal("list_things", stuck.next), /same page again/);
    });

    /** The result of each call, from the first to the one that has no `next`. */
    async function follow(args = {}) {
      const results = [await wire.call("list_things", args)];
      for (let given = args; results.at(-1).next; ) {
        assert.ok(results.length < 20);
        given = { ...given, ...results.at(-1).next };
        results.push(await wire.call("list_things", given));
      }
      return results;
    }

    test("next gives the rest of a page that was cut, and then the next page", async () => {
      const items = Array.from({ length: 100 }, (_, id) => ({ id, text: "x".repeat(1000) }));
      api.answer((response, { url }) => {
        const isFirst = !url.includes("page=2");
        const link = isFirst ? '<?page=2>; rel="next"' : '<?page=1>; rel="prev"';
        const page = isFirst ? items.slice(0, 50) : items.slice(50);
        response.writeHead(200, { link }).end(JSON.stringify({ at: Math.random(), items: page }));
      });
      const results = await follow();
      assert.deepEqual(
        results.map(({ body }) => body.items.length),
        [29, 21, 29, 21],
      );
      assert.deepEqual(
        results.flatMap(({ body }) => body.items),
        items,
      );
    });

    test("the parts of a text join to the whole, unless it changes in between", async () => {
      const text = '+ é "中" 😀\n'.repeat(5000);
      const headers = { "content-type": "text/plain" };
      api.answer({ headers, body: text });
      const results = await follow();
      assert.equal(results.map(({ body }) => body).join(""), text);

      api.answer({ headers, body: `new ${text}` });
      assert.match(await wire.refusal("list_things", results[0].next), /has changed/);
    });

    test("a write's reply that was cut is marked, and has no next", async () => {
      api.answer({
        headers: { link: '<?page=2>; rel="next"' },
        body: { text: "x".repeat(50_000) },
      });
      const { body, truncated, next } = await wire.call("add_thing", { body: {} });
      assert.deepEqual([truncated, next], [true, undefined]);
      assert.match(await wire.refusal("add_thing", { body }), /in place of the real value/);
    });

    test("a result with an image or a file stays under 1 MB", async () => {
      for (const type of ["image/png", "application/zip"]) {
        api.answer({ headers: { "content-type": type }, body: Buffer.alloc(700_000, 255) });
        const fitting = await wire.result("list_things");
        assert.ok(fitting.content.length === 2 && JSON.stringify(fitting).length < 1_000_000);
        api.answer({ headers: { "content-type": type }, body: Buffer.alloc(760_000, 255) });
        assert.match((await wire.call("list_things")).note, /too large/);
      }
    });

    test("an interim reply is not the reply", async () => {
      api.answer((response) => {
        response.writeProcessing();
        response.writeEarlyHints({ link: "</a.css>; rel=preload" });
        response.end("7");
      });
      assert.deepEqual(await wire.call("list_things"), { status: 200, body: 7 });
    });

    test("a cancelled call hangs up", async () => {
      const arrival = new Promise((resolve) => api.answer(resolve));
      const [name, args] = await wire.route("list_things", {});
      const requestId = wire.server.send("tools/call", { name, arguments: args });
      const closed = once(await arrival, "close", { signal: AbortSignal.timeout(10_000) });
      wire.server.notify("notifications/cancelled", { requestId });
      await closed;
    });

    test("credentials are sent, and hidden where the API echoes them", async () => {
      assert.equal((await sent("list_things")).headers.authorization, `Bearer ${TOKEN}`);
      assert.equal((await sent("get_open")).headers.authorization, undefined);
      const echo = `{"a":"${TOKEN.replace("/", "\\/")}","b":"?t=${encodeURIComponent(TOKEN)}"}`;
      assert.deepEqual((await resultOf({ body: echo })).body, { a: "[hidden]", b: "?t=[hidden]" });
      api.answer({ status: 401, body: { message: `bad ${TOKEN}` } });
      assert.match(await wire.refusal("list_things"), /401.*bad \[hidden\].*MCP_API_TOKEN/s);
      assert.ok(!wire.server.stderr.includes(TOKEN));
    });

    test("redirects keep credentials to the API's origin, and never repeat a POST in doubt", async () => {
      api.answer(redirect(301, "/moved"), redirect(302, `${other.url}/away`));
      other.answer({ body: [1] });
      assert.deepEqual((await wire.call("places", { session: "a" })).body, [1]);
      assert.deepEqual(
        [api.requests[1].url, api.requests[1].headers.authorization],
        ["/moved", `Bearer ${TOKEN}`],
      );
      const { authorization, cookie } = other.requests[0].headers;
      assert.deepEqual([authorization, cookie], [undefined, undefined]);

      const methods = () => api.requests.map(({ method, body }) => `${method} ${body}`);
      api.answer(redirect(307, "/moved"), redirect(303, "/made"), {});
      await wire.call("add_thing", { body: {} });
      assert.deepEqual(methods(), ["POST {}", "POST {}", "GET "]);
      api.answer(redirect(301, "/moved"));
      assert.match(await wire.refusal("add_thing", { body: {} }), /301.*\/moved.*not sent again/);
      assert.deepEqual(methods(), ["POST {}"]);
      assert.match(await wire.refusal("list_things"), /more than 5 times/);
      api.answer(redirect(302, "file:///nothing"));
      assert.match(await wire.refusal("list_things"), /cannot be followed/);
    });

    test("a busy API is asked again, but not for a POST or a PATCH", async () => {
      const busy = (status, wait = "0") => ({ status, headers: { "retry-after": wait } });
      const attempts = async (work, ...replies) => {
        api.answer(...replies);
        await work();
        return api.requests.length;
      };
      const past = new Date(0).toUTCString();
      assert.equal(
        await attempts(() => wire.call("list_things"), busy(429), busy(503, past), {}),
        3,
      );
      assert.equal(await attempts(() => wire.refusal("list_things"), busy(429)), 4);
      assert.equal(await attempts(() => wire.refusal("list_things"), { status: 500 }), 1);
      assert.equal(await attempts(() => wire.refusal("add_thing", { body: {} }), busy(503)), 1);
      const patch = () => wire.refusal("patch_thing", { name: "a", body: {} });
      assert.equal(await attempts(patch, busy(429)), 1);
      api.answer(busy(429, "3600"));
      assert.match(await wire.refusal("list_things"), /429.*Retry-After: 3600/s);
    });

    if (variables) {
      test("the user's URL beats an operation's own server", async (t) => {
        const client = await start(t, { MCP_API_URL: `${api.url}/mine/` });
        assert.equal((await sent("get_elsewhere", {}, client)).url, "/mine/elsewhere");
      });

      test("a password and more credentials are sent, hidden, and kept from other origins", async (t) => {
        const client = await start(t, {
          MCP_API_USER: "ada",
          MCP_API_PASSWORD: "pässword",
          MCP_API_HEADERS:
            '{"X-Key": "another-secret", "X-Api-Version": "2030-01-31", "?appId": "a/secret"}',
        });
        const { url, headers } = await sent("list_things", {}, client);
        assert.equal(url, "/v2/things?appId=a%2Fsecret");
        assert.equal(headers.authorization, `Basic ${base64("ada:pässword")}`);
        api.answer({ body: [headers.authorization, headers["x-key"], headers["x-api-version"]] });
        assert.deepEqual((await client.call("list_things")).body, [
          "Basic [hidden]",
          "[hidden]",
          "2030-01-31",
        ]);

        api.answer(redirect(302, `${other.url}/away?appId=a%2Fsecret&kept=1`));
        other.answer();
        await client.call("list_things");
        const [away] = other.requests;
        assert.deepEqual([away.url, away.headers["x-key"]], ["/away?kept=1", undefined]);
      });

      test("a write that times out or is cut off may have been applied", async (t) => {
        const client = await start(t, { MCP_API_TIMEOUT: "0.3" });
        api.answer(() => {});
        assert.match(
          await client.refusal("add_thing", { body: {} }),
          /within 0.3 s.*may have been applied/,
        );
        assert.doesNotMatch(await client.refusal("list_things"), /applied/);

        for (const start of ["HTTP/1.1 200 OK\r\nX-Slow: ", "HTTP/1.1 200 OK\r\n\r\n"]) {
          api.answer(({ socket }) => {
            socket.write(start);
            const dripping = setInterval(() => socket.write("a"), 20);
            socket.on("close", () => clearInterval(dripping));
          });
          assert.match(await client.refusal("list_things"), /within 0.3 s/);
        }

        api.answer((response) => {
          response.writeHead(200, { "content-length": 100 }).write("[1", () => response.destroy());
        });
        assert.match(
          await wire.refusal("add_thing", { body: {} }),
          /failed.*may have been applied/,
        );
        assert.equal(api.requests.length, 1);
      });

      test("HTTP_PROXY is used, except for what NO_PROXY names", async (t) => {
        const proxy = other.url.replace("//", "//me:p%40ss@");
        const proxied = await start(t, { HTTP_PROXY: proxy, MCP_API_TOKEN: "Bot a-token" });
        other.answer();
        await proxied.call("list_things");
        const [{ url, headers }] = other.requests;
        assert.deepEqual(
          [url, headers.host, headers["proxy-authorization"], headers.authorization],
          [
            `${api.url}/v2/things`,
            `127.0.0.1:${api.port}`,
            `Basic ${base64("me:p@ss")}`,
            "Bot a-token",
          ],
        );
        const direct = await start(t, { http_proxy: proxy, NO_PROXY: "example.com, 127.0.0.1" });
        assert.equal((await sent("list_things", {}, direct)).url, "/v2/things");
      });
    }

    if (mode === "search") {
      test("each runner takes only its own kind of operation", async () => {
        api.answer();
        const call = { name: "delete_thing", arguments: { name: "a" } };
        for (const runner of ["api_read", "api_write"]) {
          assert.match(await wire.server.refusal(runner, call), /DELETE.*api_delete/);
        }
        const unknown = await wire.server.refusal("api_read", { name: "things_list" });
        assert.match(unknown, /no operation things_list.*list_things/);
        assert.deepEqual(api.requests, []);
      });
      return;
    }

    test("hints follow from the method, and long ids give distinct names that hosts take", async () => {
      const { tools } = await wire.server.result("tools/list");
      const hints = ["get_thing", "add_thing", "put_thing", "patch_thing", "delete_thing"].map(
        (name) => {
          const { annotations: each } = tools.find((tool) => tool.name === name);
          return [each.readOnlyHint, each.destructiveHint, each.idempotentHint, each.openWorldHint]
            .map(Number)
            .join("");
        },
      );
      assert.deepEqual(hints, ["1011", "0001", "0111", "0101", "0111"]);

      const long = tools.map(({ name }) => name).filter((name) => name.startsWith("list_every"));
      assert.ok(long.every((name) => `server${name}`.length <= 50));
      assert.deepEqual(
        [(await sent(long[0])).url, (await sent(long[1])).url],
        ["/v2/long/a", "/v2/long/b"],
      );
    });

    test("a GET that its path addresses is a resource", async () => {
      api.answer({ body: { id: 1 } });
      const uri = "api://things/a%2Fb";
      const { contents } = await wire.server.result("resources/read", { uri });
      assert.deepEqual(contents, [{ uri, mimeType: "application/json", text: '{"id":1}' }]);
      assert.equal(api.requests[0].url, "/v2/things/a%2Fb");
    });
  });
}
