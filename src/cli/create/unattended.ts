import { resolveAnswers } from "../../project/answers.ts";
import { serverName } from "../../settings/spec/names.ts";
import { publicPlan } from "../../sources/plan/describe.ts";
import { catchInterruption } from "../../system/terminal/interruption.ts";
import {
  type CreateFlags,
  createProject,
  describeDraft,
  describeFiles,
  draftProject,
  type Progress,
} from "./create.ts";
import { describeEnding } from "./ending.ts";

async function defaultFolder(flags: CreateFlags): Promise<string> {
  const { settings } = await resolveAnswers(flags, process.cwd());
  return serverName(flags.name ?? settings.domain ?? settings.spec?.name ?? "") ?? "mcp-server";
}

export async function createUnattended(
  folder: string | undefined,
  flags: CreateFlags,
): Promise<void> {
  const draft = await draftProject(folder ?? (await defaultFolder(flags)), flags, false);
  const { project, plan, files, warnings } = draft;
  const say = flags.json ? console.error : console.log;
  for (const warning of warnings) console.error(`Warning: ${warning}`);
  if (!flags.json && draft.spreadsheets) say(`${draft.spreadsheets.describe()}\n`);
  if (!flags.json) say(`${describeDraft(draft, flags.dryRun)}\n`);

  if (!flags.dryRun) {
    const interruption = catchInterruption();
    const progress: Progress = async (doing, done, work) => {
      say(`${doing}...`);
      await work();
      say(done);
    };
    for (const notice of await createProject(draft, progress, interruption.signal)) say(notice);
  }

  const { dir, launch, test } = project;
  if (flags.json) {
    const result = {
      dir,
      plan: publicPlan(plan),
      files: [...files.keys()],
      launch,
      test,
      warnings,
      ...draft.spreadsheets?.report(flags.dryRun ?? false),
    };
    console.log(JSON.stringify(result, null, 2));
  } else {
    say(flags.dryRun ? describeFiles(draft) : `Created ${dir}\n\n${describeEnding(draft)}`);
  }
}
