import { cli } from "./cli.ts";

export async function checkJson(args, options) {
  const ran = await cli(["check", "--json", ...args], options);
  return { ...ran, report: JSON.parse(ran.stdout) };
}

/** The problem of each finding, in all groups or in one. */
export function problems(report, group) {
  return report.cases
    .filter((each) => !group || each.group === group)
    .flatMap(({ findings }) => findings.map(({ problem }) => problem));
}
