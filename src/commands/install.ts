import {
  editingCommand,
  type HostFlags,
  hostsToEdit,
  openProject,
} from "../install/command-line.ts";
import { describeInstall, installIntoHosts } from "../install/install.ts";

export const command = editingCommand(
  "Prove that the server starts, then write its entry into a host's file.",
  "replace another server's entry of the same name",
).action(async (dir: string, flags: HostFlags) => {
  const project = openProject(dir, flags);
  const outcome = await installIntoHosts(project, hostsToEdit(project, flags), flags);
  console.log(flags.json ? JSON.stringify(outcome, null, 2) : describeInstall(outcome));
  if (outcome.hosts.some(({ action }) => action === "manual")) process.exitCode = 1;
});
