// Starts the real server with --http, and checks what stands between the network and the tools.
import { httpStarter } from "../vendor/testing/http/client.ts";
import { testHttp } from "../vendor/testing/oauth/auth.ts";
import { scratchData } from "./scratch.ts";

testHttp(httpStarter(scratchData));
