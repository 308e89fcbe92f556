// What a run has really seen to work. Anything else that did not fail is unverified.
import { callableTools, fixedPrefixOf, isExternal, sampledResources } from "./probes.ts";
import type { Session } from "./session.ts";
import { isUnmarkedError } from "./tool-results.ts";
import type { Exchange, Unverified } from "./types.ts";

const LEFT_ALONE = "Left alone, as external";

export function succeeded({ reply, wantedInput }: Exchange): boolean {
  return (
    Boolean(reply?.result) && !reply?.result?.isError && !wantedInput && !isUnmarkedError(reply)
  );
}

/** A tool that refuses everything shows nothing by refusing a wrong argument. */
export function refusedByAWorkingTool({ reply, tool }: Exchange, session: Session): boolean {
  return Boolean(reply && tool) && requestsFor(session, "tools/call", tool?.name).some(succeeded);
}

function requestsFor({ log }: Session, method: string, subject: string | undefined): Exchange[] {
  return log.filter(
    ({ sent }) => sent.method === method && (sent.params?.name ?? sent.params?.uri) === subject,
  );
}

export function unverifiedSubjects(session: Session): Unverified[] {
  const { tools, resources, resourceTemplates, prompts } = session.lists;
  const found: Unverified[] = [];
  const noteUnlessSeen = (group: string, method: string, name: string, reason: string): void => {
    const requests = requestsFor(session, method, name);
    if (!requests.some(succeeded)) {
      const hasAsked = requests.some(({ wantedInput }) => wantedInput);
      found.push({
        group,
        name,
        reason: hasAsked ? "Asked for input, and was given none" : reason,
      });
    }
  };

  const callable = callableTools(session);
  for (const tool of tools) {
    const wasTried = callable.includes(tool) && session.triedTools.has(tool.name);
    noteUnlessSeen(
      "tools",
      "tools/call",
      tool.name,
      wasTried ? "No made-up call succeeded" : "Not called",
    );
  }

  for (const { uri } of sampledResources(session)) {
    noteUnlessSeen("resources", "resources/read", uri, "No read succeeded");
  }
  const readUris = session.log
    .filter(({ sent }) => sent.method === "resources/read")
    .filter(succeeded)
    .map(({ sent }) => String(sent.params?.uri));
  for (const template of resourceTemplates.filter((each) => !isExternal(each))) {
    if (!readUris.some((uri) => uri.startsWith(fixedPrefixOf(template)))) {
      found.push({
        group: "resources",
        name: template.uriTemplate,
        reason: "Templates with no listed resource that was read",
      });
    }
  }
  for (const each of [...resources, ...resourceTemplates].filter(isExternal)) {
    const name = "uri" in each ? each.uri : each.uriTemplate;
    found.push({ group: "resources", name, reason: LEFT_ALONE });
  }

  for (const prompt of prompts) {
    const reason = isExternal(prompt) ? LEFT_ALONE : "No made-up request succeeded";
    noteUnlessSeen("prompts", "prompts/get", prompt.name, reason);
  }
  return found;
}
