import type { Variable } from "../settings/project.ts";
import type { Settings } from "../settings/schema.ts";
import type { Domain } from "../settings/spec/domain.ts";
import type { Data, ExampleCall, Kind } from "./kind.ts";
import { type Names, namesOf } from "./names.ts";
import { derivePlan, type Plan } from "./plan/derive.ts";

function dataOf({ data }: Kind, { name, variablePrefix, dataFolder }: Names): Data | undefined {
  if (!data || !name) return data;
  return {
    ...data,
    variable: data.variable.replace("MCP", variablePrefix),
    defaultPath: data.defaultPath.replace("data", dataFolder),
  };
}

function traitsOf(kind: Kind, settings: Settings): Set<string> {
  const { language, runtime, access, transport, auth, store, node, publish } = settings;
  const traits = [
    ...["base", "common", language, runtime, kind.name, transport, store],
    ...(kind.traits?.(settings) ?? []),
    kind.data && store !== "postgres" && "disk",
    access === "read" ? "readonly" : "write",
    access === "full" ? "full" : "limited",
    transport === "http" && (auth ?? "token"),
    node && `node${node}`,
    publish ? "publish" : "private",
    settings.sourceName && "named",
    Object.keys(settings.sources ?? {}).length > 0 && "several",
  ];
  return new Set(traits.filter((trait) => typeof trait === "string"));
}

/** One thing that a project serves, with all that the later steps need to know of it. */
export class Source {
  readonly kind: Kind;
  /** The project's, with this source's keys. */
  readonly settings: Settings;
  readonly names: Names;
  readonly data: Data | undefined;
  /** What is true of it, and of its project. Template layers are named after these. */
  readonly traits: ReadonlySet<string>;
  #domain: Domain | undefined;
  #plan: Plan | undefined;

  constructor(kind: Kind, settings: Settings) {
    this.kind = kind;
    this.settings = settings;
    this.names = namesOf(settings);
    this.data = dataOf(kind, this.names);
    this.traits = traitsOf(kind, settings);
  }

  get domain(): Domain {
    this.#domain ??= this.kind.domainOf(this.settings, this.traits);
    return this.#domain;
  }

  get plan(): Plan {
    this.#plan ??= derivePlan(this.domain, this.settings.access, this.settings.name);
    return this.#plan;
  }

  /** Those that it reads beside the one for its data. */
  get variables(): Variable[] {
    return this.kind.variables?.(this.settings) ?? [];
  }

  /** The variable for its data, if that holds a URL. */
  get secrets(): string[] {
    return this.data && this.traits.has("postgres") ? [this.data.variable] : [];
  }

  /** With `words`, the same as arguments of this program. */
  get exampleCall(): ExampleCall & { words: string[] } {
    const { kind, settings, plan } = this;
    const call = kind.exampleCall?.(settings, plan) ?? { name: plan.tools[0]?.name ?? "" };
    const args = Object.entries(call.arguments ?? {}).map(([name, value]) => `${name}=${value}`);
    return { ...call, words: ["call", call.name, ...args].filter(Boolean) };
  }

  /** Whether it has this tool at any access level. */
  canHaveTool(name: string): boolean {
    const { plan } = new Source(this.kind, { ...this.settings, access: "full" });
    return plan.tools.some((tool) => tool.name === name);
  }
}
