import { serveHttp } from "./http/server.ts";
import { httpSettings } from "./http/settings.ts";
import type { Server } from "./index.ts";
import { serveStdio } from "./serve-stdio.ts";

/** Serves stdio, or HTTP if the command line has `--http`. */
export function serve(server: Server): void {
  const settings = httpSettings();
  if (settings) {
    serveHttp(server, settings);
  } else {
    serveStdio(server);
  }
}
