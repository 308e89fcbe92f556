// `npm run copy-store` runs this file. The server does not import it.
import { copyStore } from "../../vendor/store/postgres/copy-from-sqlite.ts";
import { entities } from "../entities.ts";

await copyStore(entities);
