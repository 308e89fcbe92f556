/**
 * What one test's server runs on. This server keeps no data yet. Once it does, make a scratch copy
 * here, name it in `env` and delete it in `remove`, so that no test touches the real thing.
 */
export async function scratchData() {
  const env: Record<string, string> = {};
  return { env, remove: async () => {} };
}
