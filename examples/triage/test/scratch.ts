import { startMockApi } from "./mock-api.ts";

/** What one test's server runs on: a mock, so that no test reaches the real API. */
export async function scratchData() {
  const { env, close } = await startMockApi();
  return { env, remove: close };
}
