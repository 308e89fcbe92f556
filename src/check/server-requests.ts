import { type Connection, isObject, parseJson } from "./driver.ts";

/** A legacy server may ask its client things, and wait. We offer nothing but an answer to ping. */
export function answerServerRequest(connection: Connection, line: string): boolean {
  const message = line.includes('"method"') && parseJson(line);
  if (!isObject(message) || message.jsonrpc !== "2.0") return false;
  const { id, method } = message;
  if (id === undefined || typeof method !== "string") return false;
  const error = { code: -32601, message: "Method not found" };
  connection.send(method === "ping" ? { id, result: {} } : { id, error });
  return true;
}
