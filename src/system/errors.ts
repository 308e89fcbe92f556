/** The command could not do its job. The message is written for the user. */
export class Failure extends Error {
  readonly exitCode: number = 1;
  /** What --json prints beside the message. */
  details?: object;
}

/** Wrong usage or bad input. The message names the cause and the fix. */
export class UsageError extends Failure {
  override readonly exitCode = 2;
}

export class Cancelled extends Failure {
  override readonly exitCode = 130;

  constructor(message = "Cancelled. Nothing was written.") {
    super(message);
  }
}
