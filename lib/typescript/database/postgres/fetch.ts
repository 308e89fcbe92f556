// Takes a statement's rows one at a time, so that a huge result is never held.
import pg from "pg";
import { Refusal } from "../../mcp/index.ts";
import type { Job } from "../engine.ts";
import { MEMORY_LIMIT_MIB } from "../limits.ts";
import { type Column, RowCollector, type Rows, type Value } from "../rows.ts";

const { BOOL, BYTEA, INT2, INT4, INT8, FLOAT4, FLOAT8 } = pg.types.builtins;
const { NUMERIC, MONEY, DATE, TIMESTAMP, TIMESTAMPTZ, INTERVAL } = pg.types.builtins;
const NUMBERS_AND_TIMES: number[] = [NUMERIC, MONEY, DATE, TIMESTAMP, TIMESTAMPTZ, INTERVAL];

/** Every other type stays as PostgreSQL writes it, which keeps decimals, dates and JSON exact. */
const PARSERS: Record<number, (text: string) => Value> = {
  [BOOL]: (text) => text === "t",
  [BYTEA]: (text) => Buffer.from(text.slice(2), "hex"),
  [INT2]: BigInt,
  [INT4]: BigInt,
  [INT8]: BigInt,
  [FLOAT4]: Number,
  [FLOAT8]: Number,
};
const types = { getTypeParser: (type: number) => PARSERS[type] ?? String };

const ROW_TOO_LARGE =
  `A row is too large to fetch: the memory limit is ${MEMORY_LIMIT_MIB} MiB. ` +
  "Read a long value in parts with substr().";

interface Fetched {
  rows: Rows;
  status: pg.QueryResultBase;
}

function toColumn({ name, dataTypeID }: pg.FieldDef): Column {
  return { name, isNumberOrTime: NUMBERS_AND_TIMES.includes(dataTypeID) };
}

export function fetchRows(client: pg.Client, job: Job, until: "full" | "end"): Promise<Fetched> {
  const { sql, params } = job.statement;
  return new Promise((resolve, reject) => {
    let collector: RowCollector | undefined;
    let bytesOfRow = 0;

    /** Without a row, the statement has ended. */
    function take(status: pg.QueryResultBase, row?: Value[]): void {
      bytesOfRow = 0;
      try {
        collector ??= new RowCollector(status.fields.map(toColumn), job.window);
        if (row) {
          collector.add(row);
        }
        if (!row || (collector.isFull && until === "full")) {
          resolve({ rows: collector.finish(), status });
        }
      } catch (error) {
        reject(error);
      }
    }

    // The driver holds a whole row in memory before it can be cut.
    client.connection.stream.on("data", (chunk: Buffer) => {
      bytesOfRow += chunk.length;
      if (bytesOfRow > MEMORY_LIMIT_MIB * 1024 * 1024) {
        reject(new Refusal(ROW_TOO_LARGE));
      }
    });

    // In the extended protocol, PostgreSQL itself refuses a second statement.
    const config = { text: sql, values: params, types, rowMode: "array", queryMode: "extended" };
    client
      .query(new pg.Query<Value[]>(config))
      .on("row", (row, status) => status && take(status, row))
      .on("end", take)
      .on("error", reject);
  });
}
