// What people write for a number or a date that they do not have.

/** A new spec takes these, whether or not this week's sheet has them. */
export const USUAL_MARKS = ["NA", "N/A", "#N/A", "-"];

const MARK = /^(#?n\/?a|n\.a\.?|nan|null|none|nil|nr|\\N|-{1,3}|[–—?.…]|\.{2,3})$/i;

export const isAbsent = (cell: unknown): boolean => typeof cell === "string" && MARK.test(cell);
