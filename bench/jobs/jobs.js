// Each job, as a model does it with the built-in tools and with the owner's, and its right outcome.
import { isDeepStrictEqual } from "node:util";
import { COMMITS, ISSUES, LABELS } from "./repository.js";

const REPOSITORY = "/repos/{owner}/{repo}";

const sortIssues = {
  title: `Sort ${ISSUES} issues by label`,
  async withBuiltIn(model, where) {
    const list = await model.find("list a repository's issues", `GET ${REPOSITORY}/issues`);
    const args = { ...where, type: "issues", limit: 50 };
    const issues = (await model.run(list, args, ["number", "title", "labels.name"])).flat();
    return LABELS.map((label) => issues.filter(({ labels }) => labels[0].name === label).length);
  },
  async withOwn(model, where) {
    const { labels } = await model.call("issues_by_label", where);
    return LABELS.map((label) => labels[label].length);
  },
  isDone: (counts) => isDeepStrictEqual(counts, Array(LABELS.length).fill(ISSUES / LABELS.length)),
};

const readPull = {
  title: "Read a pull request with a 200 KB diff",
  async withBuiltIn(model, where, { number: index }) {
    const route = `GET ${REPOSITORY}/pulls/{index}`;
    const get = await model.find("get a pull request", route);
    const [{ title }] = await model.run(get, { ...where, index }, ["title", "body"]);
    const download = await model.find("get a pull request's diff", `${route}.{diffType}`);
    const parts = await model.run(download, { ...where, index, diffType: "diff" });
    return `${title}\n${parts.join("")}`;
  },
  withOwn: (model, where, { number: index }) => model.call("read_pull", { ...where, index }),
  isDone: (text, { diff }) => text.startsWith("List the steps") && text.endsWith(diff),
};

const makeRelease = {
  title: `Make a release, with notes from ${COMMITS} commits`,
  async withBuiltIn(model, where, { tag }) {
    const get = await model.find("get the latest release", `GET ${REPOSITORY}/releases/latest`);
    const [latest] = await model.run(get, where, ["tag_name"]);
    const compare = await model.find("compare commits", `GET ${REPOSITORY}/compare/{basehead}`);
    const args = { ...where, basehead: `${latest.tag_name}...main` };
    const parts = await model.run(compare, args, ["commits.commit.message"]);
    const notes = parts.flatMap(({ commits }) => commits).map(({ commit }) => commit.message);

    const create = await model.find("create a release", `POST ${REPOSITORY}/releases`);
    const body = { tag_name: tag, name: tag, body: notes.join(""), draft: true };
    const [release] = await model.run(create, { ...where, body }, ["html_url", "body"]);
    return release.body;
  },
  withOwn: async (model, where, { tag }) =>
    (await model.call("draft_release", { ...where, tag })).notes,
  isDone: (notes) => new Set(notes.match(/Add part \d+/g)).size === COMMITS,
};

export const jobs = [sortIssues, readPull, makeRelease];
