export { serveStdio as serve } from "./serve-stdio.ts";
