import type { Choice } from "../project/choices.ts";
import type { Language } from "./language.ts";
import { typescript } from "./typescript.ts";

export const languages = { typescript } as Record<Choice<"language">, Language>;
