// Kept for your files that import it. Import from "./database/transaction.ts" instead.
export { connectOrRefuse as connect } from "./database/transaction.ts";
