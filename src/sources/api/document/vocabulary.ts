// The words that people use for what APIs do. Nothing here belongs to one API.
import type { Method } from "./catalog.ts";

/** What people say when they mean a method. */
export const VERBS: Record<Method, string> = {
  GET: "get show read view see fetch retrieve look check download detail what which who when how",
  HEAD: "check exists",
  POST: `create add new make open start send submit publish post write upload set put register
    generate save record`,
  PUT: "update set add put replace change edit give make mark save",
  PATCH: "update edit change modify set rename close reopen make mark turn move",
  DELETE: "delete remove erase drop cancel revoke clear destroy discard stop off out rid",
};

/** For a GET of a whole collection. */
export const LISTING_VERBS = "list all every find browse history recent many";

/** Words that say nothing about which operation is meant. */
export const FILLERS = `a an the of for to in on at from by with and or as is are am be was were
  this that these it its up about into please can could do does did has have want need some much
  something another`;

/** In a title, each word of a line also stands for the others. */
export const SYNONYMS = [
  "create add new make",
  "update edit change modify",
  "delete remove",
  "search find query lookup",
  "cancel stop abort",
  "run trigger dispatch execute",
  "upload attach attachment asset",
  "download export",
  "enable activate",
  "disable deactivate",
  "invite invitation",
  "review approve approval",
  "subscribe subscription watch",
  "star stargazer",
  "compare diff difference",
  "copy clone duplicate",
  "import migrate",
  "verify validate",
  "authenticated current my me i mine own logged",
  "user profile person people account someone somebody",
  "member membership",
  "permission access",
  "repo repository",
  "org organization organisation",
  "hook webhook",
  "pull pr",
  "ref branch",
  "content file",
  "folder directory dir",
  "config configuration setting preference",
  "image picture photo avatar",
  "email mail",
  "info information detail",
  "stat statistic",
  "env environment",
  "app application",
  "auth authentication authorization",
];
