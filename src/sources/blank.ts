import type { Kind } from "./kind.ts";
import { listedDomain } from "./listed.ts";

export const blank: Kind = {
  ...listedDomain("blank"),
  packages: [],
  offers: [
    {
      label: "Blank",
      hint: "one example tool; you write the rest",
      flags: () => ({ domain: "blank" }),
    },
  ],
  defaultAccess: "write",
  hasStore: false,
  exampleCall: () => ({ name: "greet", arguments: { name: "World" } }),
};
