// The files in resources/ read the API through this path, which `update` keeps for them.
export { readApi } from "./index.ts";
