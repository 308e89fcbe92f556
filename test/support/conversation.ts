// Seeded random requests, valid and invalid, made up from what a server lists.

/** Text on which languages disagree: case, white space, length and order. */
const WORDS = [
  ...[
    "alpha",
    "Beta",
    "GAMMA",
    "al",
    "a",
    "Straße",
    "STRASSE",
    "İi",
    "ıI",
    "ΟΔΟΣ",
    "οδοσ",
    "ǅ",
    "ﬁn",
  ],
  ...[
    "é",
    "e\u0301",
    "日本",
    "🙂",
    "🙂🙂🙂",
    "\uff5e",
    "%",
    "_",
    '"',
    "'",
    "\\",
    "*",
    "AND",
    "NEAR(",
  ],
  ...[
    "\u001c",
    "\u0085",
    "\ufeff",
    "\u00a0",
    "\u2028",
    "\n",
    "\t",
    "\u007f",
    "١",
    "1",
    "12",
    "{id}",
  ],
];
const VARIABLES = "1|2|3|4|999|0|01|%31|%|%ff|%00|1\n||1/2|١|x y|\ud83d|1\0".split("|");
const DATES = [
  "2030-01-31",
  "2028-02-29",
  "2030-02-29",
  "0000-02-29",
  "2030-13-01",
  "２０３０-01-31",
];
const TIMES = ["T09:30:00Z", "T23:59:59.123+09:00", "T24:00:00Z", "t09:30:00z", "T09:30:00Z\n", ""];

/** A number as it is to be spelled on the wire. */
const spelled = (text) => `<number ${text}>`;
const NUMBERS = [
  "1.0",
  "2e0",
  "-0.0",
  "1.5",
  "1e21",
  "1e-7",
  "1e999",
  "9007199254740993",
  "0",
  "-1",
];
const STRANGE = [null, true, false, "", " ", "1", "\0", "\ud800", [], [null], [[]], {}, { a: 1 }];

export function lineOf(message) {
  return `${JSON.stringify({ jsonrpc: "2.0", ...message }).replace(/"<number (.+?)>"/g, "$1")}\n`;
}

/**
 * `lists` has the server's tools, prompts and resourceTemplates. `values` gives likely values for
 * arguments by name, where a made-up one would nearly always be refused.
 */
export function conversation(seed, { tools, prompts, resourceTemplates }, values = {}) {
  let state = seed;
  const below = (count) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * count);
  };
  const chance = (percent) => below(100) < percent;
  const pick = (items) => items[below(items.length)];
  const some = (most, make) => Array.from({ length: below(most + 1) }, make);
  const strange = () => (chance(40) ? spelled(pick(NUMBERS)) : pick(STRANGE));
  const words = () => [pick(WORDS), ...some(2, () => pick(WORDS))].join(pick([" ", ""]));

  function text({ format, maxLength = 50 }, name) {
    if (format) return pick(DATES) + (format === "date" && chance(90) ? "" : pick(TIMES));
    if (name === "cursor") return pick(["3", "10", "0", "03", "3\n", "x", "١"]);
    if (name === "query") return chance(70) ? pick(WORDS) : words();
    const length = Math.min(maxLength, 60_000) + below(2);
    return chance(8) ? pick(["🙂", "x", '"']).repeat(length) : words();
  }

  function valueFor(schema, name) {
    if (chance(5)) return strange();
    if (Object.hasOwn(values, name) && chance(92)) return pick(values[name]);
    if (schema.enum) return pick(schema.enum);
    if (schema.anyOf) return valueFor(pick(schema.anyOf), name);
    if (schema.items) return some(chance(90) ? 2 : 5, () => valueFor(schema.items));
    if (schema.type === "boolean") return chance(50);
    if (schema.type === "string") return text(schema, name);
    if (chance(schema.type === "number" ? 60 : 10)) return spelled(pick(NUMBERS));
    return chance(90)
      ? 1 + below(6)
      : pick([schema.minimum ?? 0, schema.maximum ?? 0]) + below(3) - 1;
  }

  function argumentsFor({ properties = {}, required = [] }) {
    const given = Object.entries(properties)
      .filter(([name]) => chance(required.includes(name) ? 97 : name === "cursor" ? 10 : 30))
      .map(([name, schema]) => [name, valueFor(schema, name)]);
    const unknown = chance(3) ? [[pick(["nope", "context", "é"]), 1]] : [];
    return Object.fromEntries([...given, ...unknown]);
  }

  const variable = (name) =>
    Object.hasOwn(values, name) && chance(80) ? pick(values[name]) : pick(VARIABLES);
  const uri = () =>
    pick(resourceTemplates).uriTemplate.replace(/\{\+?(\w+)\}/g, (_, name) => variable(name));

  function call() {
    const tool = pick(tools);
    return ["tools/call", { name: tool.name, arguments: argumentsFor(tool.inputSchema) }];
  }

  function prompt() {
    const { name, arguments: list } = pick(prompts);
    const given = list
      .filter(() => chance(90))
      .map((each) => [each.name, chance(85) ? variable(each.name) : pick([null, words()])]);
    return ["prompts/get", { name, arguments: Object.fromEntries(given) }];
  }

  function completion() {
    const { uriTemplate } = pick(resourceTemplates);
    const about = prompts.length > 0 && chance(50) && pick(prompts);
    const name = about ? pick(about.arguments)?.name : /(\w+)\}/.exec(uriTemplate)[1];
    const ref = about
      ? { type: "ref/prompt", name: about.name }
      : { type: "ref/resource", uri: uriTemplate };
    const value = chance(50) ? variable(name).slice(0, below(4)) : words();
    return ["completion/complete", { ref, argument: { name: name ?? "none", value } }];
  }

  const others = [
    () => ["resources/read", { uri: uri() }],
    () => ["resources/read", { uri: uri() }],
    () => [
      "resources/list",
      chance(60) ? {} : { cursor: pick(["0:3", "1:2", "9:1", "0:x", "x", ""]) },
    ],
    () => [pick(["resources/subscribe", "resources/unsubscribe"]), { uri: uri() }],
    () => [pick(["tools/list", "prompts/list", "resources/templates/list", "ping"]), {}],
    () => [pick(["logging/setLevel", "nope", "__class__", "tasks/list"]), { level: "info" }],
    () => [pick(["tools/call", "prompts/get"]), { name: pick(["nope", "constructor", ""]) }],
    completion,
    ...(prompts.length > 0 ? [prompt, prompt] : []),
  ];

  /** `isMalformed` says that the protocol's own schema may refuse the params. */
  return function next() {
    const [method, params] = chance(70) ? call() : pick(others)();
    const isSpoiled = chance(6);
    if (isSpoiled) {
      const key = pick([...Object.keys(params), "cursor"]);
      params[key] = chance(30) ? undefined : strange();
    }
    const hasNull =
      method === "prompts/get" && Object.values(params.arguments ?? {}).includes(null);
    return { method, params, isMalformed: isSpoiled || hasNull };
  };
}
