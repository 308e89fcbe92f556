import { withDetails } from "./details.ts";
import type { Tool } from "./index.ts";

/** The same tool, which first shows its title and arguments to the person for their agreement. */
export function askFirst(definition: Tool): Tool {
  return {
    ...definition,
    async run(args, context) {
      await context.confirm(withDetails(`${definition.title}?`, args as object));
      return definition.run(args, context);
    },
  };
}
