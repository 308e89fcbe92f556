// The files in which a project keeps its settings.

export const SETTINGS_FILE = "mcp-server.json";
export const SETTINGS_FORMAT = 1;
/** Lets editors complete mcp-server.json, with no network and no path of this machine. */
export const SCHEMA_FILE = ".mcp-server.schema.json";
/** Git-ignored. It holds the paths that belong to this machine. */
export const LOCAL_FILE = ".mcp-server.local.json";
