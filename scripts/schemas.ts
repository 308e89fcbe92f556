// Writes schema/ from the zod source: npx tsx scripts/schemas.ts
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { jsonSchemas } from "../src/settings/json-schemas.ts";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
for (const [file, schema] of Object.entries(jsonSchemas)) {
  writeFileSync(`schema/${file}`, JSON.stringify(schema));
}
const biome = "node_modules/@biomejs/biome/bin/biome";
execFileSync(process.execPath, [biome, "format", "--write", "schema"], { stdio: "inherit" });
