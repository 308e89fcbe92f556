import { httpSuite } from "../suites/http.ts";
import { oauthSuite } from "../suites/oauth.ts";
import { probedProject } from "../support/http.ts";

const [plain, oauth] = await Promise.all([
  probedProject("typescript"),
  probedProject("typescript", ["--auth", "oauth"]),
]);

httpSuite("TypeScript", plain);
oauthSuite("TypeScript", oauth);
