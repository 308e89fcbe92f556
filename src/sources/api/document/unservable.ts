/** An operation that no tool can stand for. The message says why, and follows "Skipped: ". */
export class Unservable extends Error {}
