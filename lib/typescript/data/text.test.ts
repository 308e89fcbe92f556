import assert from "node:assert/strict";
import { test } from "node:test";
import { fold, indexTerms, parseSearch, passageOf } from "./text.ts";

test("folding drops case, accents and width, and keeps the marks that are letters", () => {
  assert.equal(fold("Émile STRAẞE Łódź İı ＡＢ１ ﬁn ΟΔΟΣ"), "emile strasse lodz ii ab1 fin οδοσ");
  assert.equal(fold("ｶﾞ が हिंदी 한국"), "ガ が हिंदी 한국");
});

test("text without spaces is indexed in runs, and a long word by its start too", () => {
  assert.equal(indexTerms("printer a-1"), "printer a 1 print0");
  assert.equal(indexTerms("在北京的it部"), "在北 北京 京的 it 部 在 北 京 的");
  assert.equal(indexTerms("ภาษา"), "ภาษ าษา");
});

test("a word has a term only where that stands for it", () => {
  assert.deepEqual(parseSearch(" C++  Printers? 北京 e-mail of ").words, [
    { text: "printers?", term: "printers" },
    { text: "e-mail" },
    { text: "c++" },
    { text: "北京", term: "北京" },
    { text: "of" },
  ]);
});

test("a passage is whole words around the match", () => {
  const filler = "lorem ipsum dolor\n".repeat(40);
  const passage = passageOf(`${filler}Émile runs home ${filler}`, parseSearch("emile home"));
  assert.match(
    passage,
    /^…(lorem|ipsum|dolor) .{30,} Émile runs home .{30,} (lorem|ipsum|dolor)…$/,
  );
  assert.ok(passage.length < 200);
  assert.equal(passageOf("Short\n text", parseSearch("other")), "Short text");
});
