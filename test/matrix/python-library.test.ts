import { pythonLibrarySuite } from "../suites/python-library.ts";
import { provided } from "../support/provided.ts";
import { pythonTool } from "../support/python.ts";

pythonLibrarySuite(pythonTool("python"), true, {
  MCP_TEST_DATABASE: provided("MCP_TEST_DATABASE"),
});
