import type { Fields } from "../client/json.ts";
import type { Era, Lists, Message } from "../client/protocol.ts";
import type { Session } from "./session.ts";
import type { Exchange, Expectation, Framing, Probe } from "./types.ts";

/** When it runs, what it sends, and what it expects. */
export interface Case {
  group: string;
  name: string;

  era?: Era;
  /** Runs only if the server declares one of these capabilities. */
  needs?: string[];
  /** Runs only if it does not declare this one. */
  lacks?: string;
  stdioOnly?: boolean;
  /** Runs only if writes are allowed. Otherwise any change would be somebody else's. */
  withWrites?: boolean;

  method?: string;
  params?: Fields;
  id?: string | number;
  framing?: Framing;
  /** The result gives the revision and the capabilities. If it fails, the run ends. */
  opens?: boolean;
  /** Follows nextCursor, and remembers the items of this list. */
  keep?: keyof Lists;
  /** Sends `method` once for each probe. */
  each?(session: Session): Probe[];
  /** Sends a notification, or a raw `line`, and then a ping. The reply is what comes before the ping's. */
  message?: Message;
  line?: string;
  /** Sends nothing, and judges the earlier requests whose method matches. */
  review?: RegExp;
  /** Holds a conversation of its own. A problem that it reports breaks the first rule. */
  script?(session: Session): Promise<Exchange[]>;

  /** The first rule that a reply breaks is reported. No reply at all breaks the first. */
  expect: Expectation[];
  /** The case passes only if this holds of one exchange at the end of the run. */
  provenBy?(seen: Exchange, session: Session): boolean;
}
