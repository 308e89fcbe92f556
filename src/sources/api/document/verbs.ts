// The verbs that tell what an operation does. Nothing here belongs to one API.
import type { Effect } from "../../../settings/spec/domain.ts";

export interface Verb {
  word: string;
  effect: Effect;
  /** Such as "archive" or "refund", which may as well name the thing that is read. */
  isAlsoNoun: boolean;
}

const ONLY_VERBS: Record<Effect, string> = {
  read: "get fetch retrieve describe inspect find compare",
  add: "create add insert",
  change: `update edit modify rename replace upsert overwrite put cancel abort stop terminate kill
    enable disable activate deactivate suspend unsuspend resume pause approve reject decline dismiss
    reset restart reboot shutdown rotate regenerate logout logoff signout subscribe unsubscribe
    unpublish unarchive unblock unban unlock unlink unassign unfollow unpin unmerge unset detach
    disconnect invalidate expire redact finalize reopen resend rerun kick toggle send`,
  delete: `delete remove destroy erase purge revoke wipe prune truncate expunge discard uninstall
    unregister deregister`,
};

const VERBS_AND_NOUNS: Record<Effect, string> = {
  read: "list read show view search query check count preview download lookup return",
  add: "new upload register",
  change: `set change patch move copy merge transfer refund charge pay capture void reverse archive
    restore close open start run execute trigger sync refresh lock block ban mute mark assign attach
    link publish release deploy install upgrade accept confirm verify submit complete apply import
    save write join leave invite follow login`,
  delete: "drop clear trash flush del",
};

function verbsOf(words: Record<Effect, string>, isAlsoNoun: boolean): [string, Verb][] {
  return (Object.keys(words) as Effect[]).flatMap((effect) =>
    words[effect].split(/\s+/).map((word): [string, Verb] => [word, { word, effect, isAlsoNoun }]),
  );
}

const VERBS = new Map([...verbsOf(ONLY_VERBS, false), ...verbsOf(VERBS_AND_NOUNS, true)]);

export function verbFor(word = ""): Verb | undefined {
  return VERBS.get(word);
}

/** A sentence may also say "Deletes" or "Modifies". */
export function sentenceVerbFor(word = ""): Verb | undefined {
  const forms = [word, word.replace(/s$/, ""), word.replace(/es$/, ""), word.replace(/ies$/, "y")];
  return forms.map(verbFor).find(Boolean);
}
