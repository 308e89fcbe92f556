import { requestApi } from "../api/index.ts";
import { repoCompareDiff, repoCreateRelease, repoGetLatestRelease } from "../api/operations.ts";
import { additive, object, openWorld, tool } from "../mcp/index.ts";

const text = { type: "string" } as const;

export default tool({
  title: "Draft a release",
  description: "Drafts a release of main, with a line for each commit since the latest release.",
  annotations: openWorld(additive),
  inputSchema: object({ owner: text, repo: text, tag: text }, ["owner", "repo", "tag"]),
  outputSchema: object({ url: text, notes: text }, ["notes"]),
  async run({ tag, ...where }, context) {
    const latest = await requestApi(repoGetLatestRelease, where, context);
    const basehead = `${latest.body.tag_name}...main`;
    const compared = await requestApi(repoCompareDiff, { ...where, basehead }, context);

    const subjects = compared.body.commits?.map(({ commit }) => commit?.message?.split("\n")[0]);
    const notes = (subjects ?? []).map((subject) => `- ${subject}`).join("\n");
    const body = { tag_name: tag, name: tag, body: notes, draft: true };
    const release = await requestApi(repoCreateRelease, { ...where, body }, context);
    return { url: release.body.html_url, notes };
  },
});
