import { type Choice, choices } from "../choices.ts";
import { type Machine, pathsOf, thisMachine, userLocation } from "./files.ts";

/** The hosts that have left their settings on this machine. */
export function detectHosts(machine: Machine = thisMachine()): Choice<"host">[] {
  const { dirname, join } = pathsOf(machine);
  return choices.host.filter((id) => {
    const { file } = userLocation(id, machine);
    // Claude Code's file lies in the home folder itself, and Cline's in one that it makes late.
    const folder =
      id === "claude-code"
        ? join(machine.home, ".claude")
        : id === "cline"
          ? join(machine.home, ".cline")
          : dirname(file);
    return machine.exists(file) || machine.exists(folder);
  });
}
