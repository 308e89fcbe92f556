// The runtime that speaks the protocol.
export { serve } from "../../vendor/mcp/stdlib/serve.ts";
