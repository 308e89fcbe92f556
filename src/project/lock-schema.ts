// The shape of .mcp-server.lock. Creating a project only writes a lock, and so does not load this.
import * as z from "zod/mini";
import { isProjectPath } from "../disk/files.ts";
import { settingsSchema } from "../settings/schema.ts";
import { addedSchema } from "./added.ts";
import { CUSTOM_LAYOUT_FORMAT, LOCK_FORMAT } from "./lock.ts";

export const lockSchema = z.strictObject({
  format: z.literal([CUSTOM_LAYOUT_FORMAT, LOCK_FORMAT]),
  generator: z.string(),
  files: z.record(z.string(), z.string()).check(
    z.refine((files) => Object.keys(files).every(isProjectPath), {
      error: ({ input }) =>
        `names ${Object.keys(input as object).find((file) => !isProjectPath(file))}, which is outside the project; restore the lock from version control`,
    }),
  ),
  manifests: z.record(z.string(), z.unknown()),
  added: z.array(addedSchema),
  /** Present while the owner has code written for 0.1.0: the modules that are kept for it. */
  forwarders: z.optional(z.array(z.string())),
  /** What the files were rendered from. mcp-server.json may be ahead of it. */
  settings: settingsSchema,
});

export type Lock = z.infer<typeof lockSchema>;
