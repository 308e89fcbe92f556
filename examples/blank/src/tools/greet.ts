// An example to copy, and then to delete along with its test.
import { object, readOnly, tool } from "../mcp/index.ts";

export default tool({
  title: "Greet",
  description: "Greet someone by name. Use it to check that the server answers.",
  annotations: readOnly,
  inputSchema: object(
    {
      name: { type: "string", description: "Who to greet" },
    },
    ["name"],
  ),
  outputSchema: object({ message: { type: "string" } }, ["message"]),
  run: ({ name }) => ({ message: `Hello, ${name}!` }),
});
