// Fills a Gitea with what the jobs work on, through its own API.
import assert from "node:assert/strict";

export const REPO = "shop";
export const LABELS = ["bug", "docs", "feature", "question"];
export const ISSUES = 120;
export const COMMITS = 12;

const prose = (seed, sentences) =>
  Array.from({ length: sentences }, (_, index) => `Step ${seed}.${index} fails as before.`);

/** Gives the pull request's number and its diff. */
export async function fillRepository({ url, user, token }) {
  async function send(path, body) {
    const headers = { authorization: `token ${token}`, "content-type": "application/json" };
    const options = body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers };
    const response = await fetch(`${url}/api/v1${path}`, options);
    assert.ok(response.ok, `${path}: ${response.status}`);
    return path.endsWith(".diff") ? response.text() : response.json();
  }
  const base = `/repos/${user}/${REPO}`;
  const commit = (name, lines, more) =>
    send(`${base}/contents/${name}`, { content: btoa(lines.join("\n")), ...more });

  await send("/user/repos", { name: REPO, auto_init: true, default_branch: "main" });
  const labels = [];
  for (const name of LABELS) labels.push(await send(`${base}/labels`, { name, color: "#336699" }));
  for (let index = 0; index < ISSUES; index++) {
    const [title, body] = [`Checkout problem ${index}`, prose(index, 10).join(" ")];
    await send(`${base}/issues`, { title, body, labels: [labels[index % labels.length].id] });
  }

  await send(`${base}/releases`, { tag_name: "v1", name: "v1", body: "The first release." });
  for (let index = 0; index < COMMITS; index++) {
    await commit(`part-${index}.txt`, prose(index, 3), { message: `Add part ${index}` });
  }

  await commit("steps.txt", prose(0, 6700), { message: "List the steps", new_branch: "steps" });
  const pull = { title: "List the steps", body: "All of them.", head: "steps", base: "main" };
  const { number } = await send(`${base}/pulls`, pull);
  return { number, diff: await send(`${base}/pulls/${number}.diff`) };
}
