// Imports in src/ point one way. docs/contributing.md has the order of the folders.
module.exports = {
  forbidden: [
    {
      name: "no-cycle-of-folders",
      severity: "error",
      scope: "folder",
      from: { path: "^src/[^/]+$" },
      to: { circular: true },
    },
  ],
  options: {
    // TypeScript 7 has no parser that a program can call.
    parser: "swc",
    includeOnly: "^src/",
  },
};
