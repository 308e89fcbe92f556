// Tools import the wording of their confirmations from here, so that none depends on vendor/.
export { describeChange, describeDeletion } from "../../vendor/store/questions.ts";
