import type { Case } from "../case.ts";
import { capabilityCases } from "./capabilities.ts";
import { endOfInputCases, messageCases, responseReviews } from "./messages.ts";
import { legacyOpening, modernOpening } from "./opening.ts";
import { promptCases } from "./prompts.ts";
import { resourceCases } from "./resources.ts";
import { casesAfterWrites, casesBeforeWrites } from "./subscriptions.ts";
import {
  argumentCases,
  readOnlyToolCases,
  toolList,
  toolNameCases,
  toolsThatAdd,
  toolsThatWrite,
} from "./tools.ts";

/** Run in this order, once for each era. Later cases use what earlier ones learned and wrote. */
export const allCases: Case[] = [
  ...legacyOpening,
  ...modernOpening,
  ...messageCases,
  ...capabilityCases,
  toolList,
  ...toolNameCases,
  toolsThatAdd,
  ...resourceCases,
  ...promptCases,
  ...readOnlyToolCases,
  ...argumentCases,
  ...casesBeforeWrites,
  toolsThatWrite,
  ...casesAfterWrites,
  ...responseReviews,
  ...endOfInputCases,
];
