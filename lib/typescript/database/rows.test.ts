import assert from "node:assert/strict";
import { test } from "node:test";
import { RESULT_SIZE } from "./limits.ts";
import { RowCollector, type Rows, type Value } from "./rows.ts";
import { namesSecret } from "./secrets.ts";

function collect(columns: string[], rows: Value[][], cursor?: string): Rows {
  const window = { size: RESULT_SIZE, show: [], cursor };
  const collector = new RowCollector(
    columns.map((name) => ({ name })),
    window,
  );
  for (const row of rows) {
    collector.add(row);
  }
  return collector.finish();
}

test("a name says whether its column is a secret", () => {
  const secrets = `password Password_Hash hashed_password passwordhash encrypted_password user_pass
    api_key APIKey access_token refreshToken token token_hash client_secret private_key_pem
    password_salt password2 recovery_codes credentials max(password) api_key_sha256`;
  const others = `commit_hash token_count total_tokens price_per_token next_page_token has_password
    password_changed_at token_type secretary key sort_key public_key boarding_pass salt api_key_id`;
  assert.deepEqual(
    secrets.split(/\s+/).filter((name) => !namesSecret(name)),
    [],
  );
  assert.deepEqual(others.split(/\s+/).filter(namesSecret), []);
});

test("pages join to the whole, whether they are cut by count, by size or within a row", () => {
  const lengthAt = (index: number) => (index === 450 ? 2 ** 20 : index > 400 ? 5000 : 1);
  const rows = Array.from({ length: 500 }, (_, index) => [index, "\u0001".repeat(lengthAt(index))]);

  const ids = [];
  for (let cursor: string | undefined = ""; cursor !== undefined; ) {
    const page = collect(["id", "text"], rows, cursor);
    assert.ok(JSON.stringify(page).length < 39_000);
    ids.push(...page.rows.map(([id]) => id));
    cursor = page.nextCursor;
  }
  assert.deepEqual(ids, [...rows.keys()]);
});

test("a cursor is refused if rows before it came or went", () => {
  const rows = Array.from({ length: 300 }, (_, index) => [index]);
  const { nextCursor } = collect(["id"], rows, "");
  for (const changed of [rows.slice(1), [[-1], ...rows], rows.slice(0, 100)]) {
    assert.throws(() => collect(["id"], changed, nextCursor), /have changed since that cursor/);
  }
  assert.throws(() => collect(["id"], rows, "200"), /Unknown cursor/);
});
