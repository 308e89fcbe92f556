import { httpSuite } from "../suites/http.ts";
import { oauthSuite } from "../suites/oauth.ts";
import { probedProject } from "../support/http.ts";

const plain = await probedProject("python");
const oauth = await probedProject("python", ["--auth", "oauth"]);

httpSuite("Python", plain);
oauthSuite("Python", oauth);
