import { type Choice, choices } from "../settings/choices.ts";
import { clineFolder, type Machine, pathsOf, thisMachine, userLocation } from "./files.ts";

/** Claude Code's file lies in the home folder itself, and Cline's in one that it makes late. */
function settingsFolder(id: Choice<"host">, file: string, machine: Machine): string {
  const { dirname, join } = pathsOf(machine);
  if (id === "claude-code") return join(machine.home, ".claude");
  if (id === "cline") return clineFolder(machine);
  return dirname(file);
}

/** The hosts that have left their settings on this machine. */
export function detectHosts(machine: Machine = thisMachine()): Choice<"host">[] {
  return choices.host.filter((id) => {
    const { file } = userLocation(id, machine);
    return machine.exists(file) || machine.exists(settingsFolder(id, file, machine));
  });
}
