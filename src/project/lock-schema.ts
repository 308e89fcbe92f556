// The shape of .mcp-server.lock. Creating a project only writes a lock, and so does not load this.
import * as z from "zod/mini";
import { settingsSchema } from "../settings/schema.ts";
import { isProjectPath } from "../system/disk/files.ts";
import { addedSchema } from "./added.ts";
import { LOCK_FORMAT } from "./lock.ts";

export const lockSchema = z.strictObject({
  format: z.literal([1, LOCK_FORMAT]),
  generator: z.string(),
  files: z.record(z.string(), z.string()).check(
    z.refine((files) => Object.keys(files).every(isProjectPath), {
      error: ({ input }) =>
        `names ${Object.keys(input as object).find((file) => !isProjectPath(file))}, which is outside the project; restore the lock from version control`,
    }),
  ),
  manifests: z.record(z.string(), z.unknown()),
  added: z.array(addedSchema),
  /** 0.2.0 wrote this if the owner had code written for 0.1.0. */
  forwarders: z.optional(z.array(z.string())),
  /** What the files were rendered from. mcp-server.json may be ahead of it. */
  settings: settingsSchema,
});

export type Lock = z.infer<typeof lockSchema>;
