/** The values of every option, default first. */
export const choices = {
  domain: ["notes", "tickets", "files", "database", "blank"],
  language: ["typescript", "python"],
  runtime: ["stdlib", "sdk"],
  access: ["read", "write", "full"],
  transport: ["stdio", "http"],
  auth: ["token", "oauth"],
  actAs: ["server", "caller"],
  store: ["sqlite", "postgres"],
  tools: ["auto", "each", "search"],
  node: ["22", "20"],
  host: [
    "claude-desktop",
    "claude-code",
    "cursor",
    "vscode",
    "windsurf",
    "trae",
    "zed",
    "codex",
    "gemini",
    "cline",
    "opencode",
    "goose",
  ],
} as const;

export type Choice<Option extends keyof typeof choices> = (typeof choices)[Option][number];
