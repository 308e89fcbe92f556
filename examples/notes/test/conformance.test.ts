// Checks what every server owes its clients. It learns the tools, resources and prompts from the
// running server, so it covers those that you add. It runs on scratch data, and leaves alone any
// tool that is open-world and any resource or prompt that is `external`.
import { testConformance } from "../vendor/testing/conformance.ts";
import { startServer } from "./client.ts";

testConformance(startServer);
