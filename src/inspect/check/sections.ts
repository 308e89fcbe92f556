// Where the specification states each rule, and since when.

/** A section's path, by the revision from which it holds. The first is the one that it began in. */
export type Section = Record<string, string>;

function fromTheStart(path: string): Section {
  return { "2024-11-05": path };
}

function modern(path: string): Section {
  return { "2026-07-28": path };
}

export const sections = {
  responses: { "2024-11-05": "basic/messages#responses", "2025-03-26": "basic#responses" },
  notifications: {
    "2024-11-05": "basic/messages#notifications",
    "2025-03-26": "basic#notifications",
  },
  resultType: modern("basic#resulttype"),
  meta: modern("basic#_meta"),
  schemaDialect: { "2025-11-25": "basic#schema-dialect" },
  ping: fromTheStart("basic/utilities/ping#behavior-requirements"),

  initialization: fromTheStart("basic/lifecycle#initialization"),
  legacyNegotiation: fromTheStart("basic/lifecycle#version-negotiation"),
  modernNegotiation: modern("basic/versioning#protocol-version-negotiation"),
  discover: modern("server/discover#response"),
  shutdown: {
    "2024-11-05": "basic/lifecycle#shutdown",
    "2026-07-28": "basic/transports/stdio#shutdown",
  },

  stdio: {
    "2024-11-05": "basic/transports#stdio",
    "2026-07-28": "basic/transports/stdio#receiving-messages",
  },
  httpMessages: {
    "2025-03-26": "basic/transports#sending-messages-to-the-server",
    "2026-07-28": "basic/transports/streamable-http#sending-messages",
  },
  origin: {
    "2024-11-05": "basic/transports#security-warning",
    "2026-07-28": "basic/transports/streamable-http#security-%26-endpoint",
  },
  versionHeader: {
    "2025-06-18": "basic/transports#protocol-version-header",
    "2026-07-28": "basic/transports/streamable-http#protocol-version-header",
  },
  headerValidation: modern("basic/transports/streamable-http#server-validation"),

  toolCapability: fromTheStart("server/tools#capabilities"),
  toolList: fromTheStart("server/tools#listing-tools"),
  toolNames: { "2025-11-25": "server/tools#tool-names" },
  toolAnnotations: { "2025-03-26": "server/tools#tool" },
  toolResults: fromTheStart("server/tools#tool-result"),
  structuredContent: { "2025-06-18": "server/tools#structured-content" },
  outputSchema: { "2025-06-18": "server/tools#output-schema" },
  toolErrors: fromTheStart("server/tools#error-handling"),
  toolSecurity: fromTheStart("server/tools#security-considerations"),

  resourceCapability: fromTheStart("server/resources#capabilities"),
  resourceList: fromTheStart("server/resources#listing-resources"),
  resourceTemplates: fromTheStart("server/resources#resource-templates"),
  resourceContents: fromTheStart("server/resources#resource-contents"),
  resourceErrors: fromTheStart("server/resources#error-handling"),
  resourceSubscriptions: fromTheStart("server/resources#subscriptions"),
  acknowledgment: modern("basic/patterns/subscriptions#acknowledgment"),
  subscriptionNotices: modern("basic/patterns/subscriptions#receiving-notifications"),

  promptCapability: fromTheStart("server/prompts#capabilities"),
  promptList: fromTheStart("server/prompts#listing-prompts"),
  promptMessages: fromTheStart("server/prompts#promptmessage"),
  promptErrors: fromTheStart("server/prompts#error-handling"),

  completions: { "2025-03-26": "server/utilities/completion#capabilities" },
  logLevel: fromTheStart("server/utilities/logging#setting-log-level"),
  paginationErrors: fromTheStart("server/utilities/pagination#error-handling"),
  caching: modern("server/utilities/caching#cacheable-results"),
} satisfies Record<string, Section>;

export interface Sourced {
  /** Absent for a rule that is not the specification's. */
  section?: Section;
  /** The revision that the rule began in, if that is later than its section's. */
  since?: string;
}

export function firstRevisionOf({ section = {}, since }: Sourced): string | undefined {
  return since ?? Object.keys(section)[0];
}

export function holdsIn(rule: Sourced, revision: string): boolean {
  return (firstRevisionOf(rule) ?? "") <= revision;
}

/** The rule's section, in the revision that the server speaks. */
export function linkTo({ section = {} }: Sourced, revision: string): string | undefined {
  const path = Object.entries(section).findLast(([from]) => from <= revision)?.[1];
  return path && `https://modelcontextprotocol.io/specification/${revision}/${path}`;
}
