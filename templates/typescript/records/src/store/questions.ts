// What a tool can ask the person before it changes or deletes a record.
export { describeChange, describeDeletion } from "../../vendor/store/questions.ts";
