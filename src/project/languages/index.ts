import type { Choice } from "../../settings/choices.ts";
import type { Language } from "./language.ts";
import { python } from "./python.ts";
import { typescript } from "./typescript.ts";

export const languages: Record<Choice<"language">, Language> = { typescript, python };
