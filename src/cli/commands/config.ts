import { addCommand, installLink } from "../../hosts/shortcuts.ts";
import { describeConfig, type HostConfig, hostConfig } from "../../hosts/snippet.ts";
import { envFileVariables } from "../../project/env-file.ts";
import { languages } from "../../project/languages/index.ts";
import { loadApplied } from "../../project/load.ts";
import { choices } from "../../settings/choices.ts";
import { commandLine } from "../../system/terminal/shell.ts";
import { type HostFlags, hostCommand, openProject } from "../install/command-line.ts";
import { missingVariableNotes, withoutSupplied } from "../install/variables.ts";

export const command = hostCommand("Print what a host needs to use this server.").action(
  (dir: string, flags: HostFlags) => {
    const opened = openProject(dir, flags);
    const saved = envFileVariables(opened.dir);
    const project = withoutSupplied(opened, saved);
    const unset = flags.url ? [] : missingVariableNotes(project, saved);
    const { settings } = loadApplied(dir);
    const missing = !flags.url && languages[settings.language].missingTool(settings);
    if (missing) console.error(`Warning: ${missing}\n`);
    const ids = flags.host ?? (project.hosts.length > 0 ? project.hosts : choices.host);
    const configs = ids.map((id): HostConfig => {
      const config = hostConfig(id, project, flags);
      if (config.file) config.notes.unshift(...unset);
      if (flags.scope === "project") return config;
      const words = addCommand(id, project, flags.url);
      const link = installLink(id, project, flags.url);
      return { ...config, link, command: words && commandLine(words) };
    });
    console.log(
      flags.json
        ? JSON.stringify({ name: project.name, launch: project.launch, hosts: configs }, null, 2)
        : configs.map(describeConfig).join("\n\n\n"),
    );
  },
);
