// Text that is not UTF-8: reading, searching and editing it.
import assert from "node:assert/strict";
import { itemsOf, pagesOf } from "../support/files.ts";

const littleEndian = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const bigEndian = (text) => littleEndian(text).swap16();

/** In either byte order, the bytes of a newline and of "a" also occur here across two characters. */
const TRAPS = "\u0a05\u0100\u0a05 \u6105\u0100\u6105";

export function encodingTests(test, open) {
  for (const encode of [littleEndian, bigEndian]) {
    test(`UTF-16 is read, searched and edited as text: ${encode.name}`, async (t) => {
      const short = `hello café\r\n${TRAPS}\r\na\r\n`;
      const long = `${`${TRAPS} 日本\n`.repeat(6000)}x${"🙂".repeat(30_000)} Café`;
      const { wire, read } = await open(t, { short: encode(short), long: encode(long) });

      assert.deepEqual(await wire.call("files_read", { path: "short" }), {
        ...{ path: "short", size: 2 * short.length + 2, mimeType: "text/plain" },
        ...{ start_line: 1, text: short, truncated: false },
      });
      assert.equal((await wire.call("files_read", { path: "short", start_line: 3 })).text, "a\r\n");
      const pages = await pagesOf(wire, "files_read", { path: "long" });
      assert.equal(pages.map(({ text }) => text).join(""), long);
      for (const page of pages) assert.ok(Buffer.byteLength(JSON.stringify(page)) < 40_000);

      assert.deepEqual(await itemsOf(wire, "files_search", { text: "CAFÉ" }), [
        { path: "long", line: 6001, text: `${"🙂".repeat(195)} Café` },
        { path: "short", line: 1, text: "hello café" },
      ]);

      const edit = { path: "short", old_text: "a\n", new_text: "é\n🙂\n" };
      assert.equal((await wire.call("files_edit", edit)).line, 3);
      assert.deepEqual(read("short", null), encode(`hello café\r\n${TRAPS}\r\né\r\n🙂\r\n`));
    });
  }

  test("other text comes in pages with a note, and an edit keeps its bytes", async (t) => {
    const rest = "naïve\n".repeat(20_000);
    const { wire, read } = await open(t, { old: Buffer.from(`hello café\n${rest}`, "latin1") });
    const note = "Not UTF-8: each \ufffd stands for bytes that could not be decoded.";

    const pages = await pagesOf(wire, "files_read", { path: "old" });
    const shown = `hello café\n${rest}`.replace(/[éï]/g, "\ufffd");
    assert.equal(pages.map(({ text }) => text).join(""), shown);
    for (const page of pages) {
      assert.equal(page.note, note);
      assert.ok(Buffer.byteLength(JSON.stringify(page)) < 40_000);
    }
    const { contents } = await wire.result("resources/read", { uri: "file:///old" });
    assert.ok(contents[0].text.includes(`\n[${note}]`));

    assert.deepEqual(await itemsOf(wire, "files_search", { text: "hello" }), [
      { path: "old", line: 1, text: "hello caf\ufffd" },
    ]);
    await wire.call("files_edit", { path: "old", old_text: "hello", new_text: "bye" });
    assert.equal(read("old", "latin1"), `bye café\n${rest}`);
  });
}
