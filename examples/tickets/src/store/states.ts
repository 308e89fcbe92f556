// A state is a field whose value moves only along the transitions of the spec. An entity has one.
import { Refusal } from "../mcp/index.ts";
import { ownValue } from "./records.ts";
import { type WithoutDefaults, withoutDefault } from "./schemas.ts";
import type { Entity, Fields } from "./types.ts";

type Stateful = Entity & Required<Pick<Entity, "transitions">>;
type HasState<E extends Stateful = Stateful> = { readonly entity: E };
type StateField<E extends Stateful> = keyof E["transitions"] & string;

/** Hosts cut long descriptions. */
const MAX_MOVES_LENGTH = 600;

/** The name of the field that holds the state. */
export function stateField<E extends Stateful>({ entity }: HasState<E>): StateField<E> {
  return Object.keys(entity.transitions)[0] as StateField<E>;
}

/** One argument, named after the field, for the state to move to. */
export function stateArgument<E extends Stateful>(table: HasState<E>) {
  const name = stateField(table);
  const argument = { [name]: withoutDefault(table.entity.fields[name] ?? {}) };
  return argument as WithoutDefaults<Pick<E["fields"], StateField<E>>>;
}

function movesOf(table: HasState): Record<string, readonly string[]> {
  return table.entity.transitions[stateField(table)] ?? {};
}

/** For a description: " Allowed: open to closed; closed to open.", or nothing. */
export function describeMoves(table: HasState): string {
  const moves = Object.entries(movesOf(table))
    .filter(([, targets]) => targets.length > 0)
    .map(([from, targets]) => `${from} to ${targets.join(" or ")}`)
    .join("; ");
  return moves.length > 0 && moves.length <= MAX_MOVES_LENGTH ? ` Allowed: ${moves}.` : "";
}

/** Refuses unless the record may take the state in `move`. It may always stay as it is. */
export function checkMove(table: HasState, record: Fields, move: Fields): void {
  const { entity } = table;
  const name = stateField(table);
  const from = String(ownValue(record, name) ?? entity.fields[name]?.default);
  const to = String(move[name]);
  const allowed = ownValue(movesOf(table), from) ?? [];
  if (to === from || allowed.includes(to)) {
    return;
  }

  const advice = allowed.length > 0 ? `It can move to: ${allowed.join(", ")}.` : "That is final.";
  throw new Refusal(`This ${entity.name} is ${from} and cannot move to ${to}. ${advice}`);
}
