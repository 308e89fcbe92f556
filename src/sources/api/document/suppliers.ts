// Which operations give the ids that another one needs: the list of such things, or a search for them.
import type { ApiOperation } from "./catalog.ts";
import type { Stemmer } from "./stemmer.ts";

/** Such as `ids`, `track_uri` and `labelIds`. The group is what it identifies. */
const ID_NAME = /^(?:(.*?)[_-]?)(?:(?<![a-z])(?:id|uri)|Id|ID|Uri)s?$/;

/** A read, as a source of ids. */
interface Source {
  position: number;
  /** The path without the names of its variables. */
  shape: string;
  variables: number;
  /** The stems of what it gives. */
  things: string[];
  isSearch: boolean;
}

/** An id that an operation takes. */
interface Need {
  things: string[];
  /** The path up to the id, within which the caller knows every other id. */
  scope: string;
  /** The thing comes from elsewhere, so no list of what is here has it. */
  isNew?: boolean;
}

function shapeOf(path: string): string {
  return path.replace(/\{[^{}]*\}/g, "{}").replace(/\?.*|\/$/g, "");
}

function lastSegmentOf(path: string): string {
  return path.split("/").findLast((segment) => segment !== "" && !segment.includes("{")) ?? "";
}

function sourceOf(operation: ApiOperation, position: number, stemmer: Stemmer): Source {
  const shape = shapeOf(operation.endpoint.path);
  const isSearch = /(^|[^a-z])(search|find|lookup)([^a-z]|$)/i.test(shape);
  const subject = stemmer.stemsOf(lastSegmentOf(shape));
  // One search may serve for many kinds of thing, which it then lists as choices.
  const choices = Object.values(operation.arguments).flatMap(
    (each) => (each.items ?? each).enum ?? [],
  );
  const isGeneral = isSearch && !/search\/|\/[^/]{3,}\/search/.test(shape);
  // A path such as /me names nothing, and its summary says whose id it gives.
  const isOwn = /^(\/v?\d+)?\/(me|self|whoami)$/.test(shape);
  const said = isOwn
    ? operation.summary
    : isSearch
      ? `${shape} ${isGeneral ? choices.join(" ") : ""}`
      : "";
  return {
    position,
    shape,
    variables: shape.split("{}").length - 1,
    things: said ? stemmer.stemsOf(said) : subject.slice(-1),
    isSearch,
  };
}

/** The last id of the path, and those among the other arguments. Earlier ids are mostly known. */
function needsOf(operation: ApiOperation, stemmer: Stemmer): Need[] {
  const { endpoint, arguments: args, required, effect } = operation;
  const shape = shapeOf(endpoint.path);
  const scope = shape.slice(0, Math.max(shape.lastIndexOf("/{}"), 0));
  const inPath = scope ? [{ things: stemmer.stemsOf(lastSegmentOf(scope)).slice(-1), scope }] : [];

  const { properties = {}, required: requiredFields = [] } = args.body ?? {};
  const names = [
    ...Object.keys(args).filter((name) => endpoint.parameters?.[name]?.in === "query"),
    ...Object.keys(properties),
  ];
  const others = names.flatMap((name) => {
    const [isId, thing] = ID_NAME.exec(name) ?? [];
    // A bare `ids` is what a write works on, even where the document does not require it.
    const isNeeded =
      [...required, ...requiredFields].includes(name) || (!thing && effect !== "read");
    const things = stemmer.stemsOf(thing || lastSegmentOf(shape)).slice(-1);
    return isId && isNeeded ? { things, scope: shape, isNew: !thing && effect !== "delete" } : [];
  });
  return [...inPath, ...others];
}

/** The one nearest to the need, among those that ask for no id which the caller lacks. */
function nearest(sources: Source[], { scope }: Need): Source | undefined {
  const reachable = sources.filter(
    ({ shape, variables }) =>
      variables === 0 || scope.startsWith(shape.slice(0, shape.lastIndexOf("{}"))),
  );
  return reachable.toSorted(
    (a, b) =>
      Number(b.shape === scope) - Number(a.shape === scope) ||
      b.variables - a.variables ||
      a.shape.length - b.shape.length,
  )[0];
}

export interface Suppliers {
  /** The positions of the operations that list what it needs. */
  lists: number[];
  /** The positions of those that find it by a name. */
  searches: number[];
}

export function suppliersOf(operations: ApiOperation[], stemmer: Stemmer): Suppliers[] {
  const sources = operations
    .flatMap((each, position) =>
      each.effect === "read" && !each.deprecated ? sourceOf(each, position, stemmer) : [],
    )
    .filter(({ shape }) => !shape.endsWith("{}"));
  const byThing = new Map<string, Source[]>();
  for (const source of sources) {
    for (const thing of source.things) {
      byThing.set(thing, [...(byThing.get(thing) ?? []), source]);
    }
  }
  const general = sources.filter(({ shape }) => /^(\/v?\d+)?\/search$/.test(shape));

  return operations.map((operation, position) => {
    const found = needsOf(operation, stemmer).map((need) => {
      const fitting = need.things.flatMap((thing) => byThing.get(thing) ?? []);
      const searches = fitting.filter(({ isSearch }) => isSearch);
      return {
        list: need.isNew
          ? undefined
          : nearest(
              fitting.filter(({ isSearch }) => !isSearch),
              need,
            ),
        search: nearest(searches.length > 0 ? searches : general, need),
      };
    });
    const positionsOf = (kind: "list" | "search"): number[] =>
      [...new Set(found.flatMap((each) => each[kind]?.position ?? []))].filter(
        (each) => each !== position,
      );
    return { lists: positionsOf("list"), searches: positionsOf("search") };
  });
}
