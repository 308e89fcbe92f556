export { callSchema, describeOperation, operationName, runOperation } from "./search.ts";
