// The words that people use for what APIs do. Nothing here belongs to one API.
import type { Method } from "./catalog.ts";

/** What people say when they mean a method. */
export const VERBS: Record<Method, string> = {
  GET: "get show read view see fetch retrieve look what which who",
  HEAD: "check exists",
  POST: "create add new make open start send submit publish post write upload set",
  PUT: "update set add replace change edit give",
  PATCH: "update edit change modify set rename close reopen",
  DELETE: "delete remove erase drop cancel revoke",
};

/** For a GET of a whole collection. */
export const LISTING_VERBS = "list all every find browse history";

/** Words that say nothing about which operation is meant. */
export const FILLERS = `a an the of for to in on at from by with and or as is are am be this that
  these it its up about into please can could how do does want need some someone somebody something`;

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
  "assign assignee",
  "review reviewer approve approval",
  "subscribe subscription watch",
  "star stargazer",
  "authenticated current my me i mine own logged",
  "user profile person people account",
  "member membership",
  "repo repository",
  "org organization organisation",
  "hook webhook",
  "pull pr",
  "content file",
  "config configuration setting preference",
  "image picture photo avatar",
  "email mail",
  "info information detail",
  "stat statistic",
  "env environment",
  "app application",
  "auth authentication authorization",
];
