// The API's operations, for the tools that find and run them. They are kept in catalog/.
import { openCatalog } from "../../vendor/api/search/index.ts";
import { callApi } from "./index.ts";

export const {
  callSchema,
  checkCall,
  describeOperation,
  describeWithReply,
  findMatches,
  operationName,
  runOperation,
  searchOperations,
} = openCatalog({ prefix: "api", folder: "catalog", callApi });
