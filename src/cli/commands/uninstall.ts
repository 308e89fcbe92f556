import {
  editingCommand,
  type HostFlags,
  hostsToEdit,
  openProject,
} from "../install/command-line.ts";
import { describeInstall, uninstallFromHosts } from "../install/install.ts";

export const command = editingCommand(
  "Remove the server's entry from a host's file.",
  "remove the entry of this name even if it is another server's",
).action(async (dir: string, flags: HostFlags) => {
  const project = openProject(dir, flags);
  const outcome = await uninstallFromHosts(project, hostsToEdit(project, flags), flags);
  console.log(flags.json ? JSON.stringify(outcome, null, 2) : describeInstall(outcome));
});
