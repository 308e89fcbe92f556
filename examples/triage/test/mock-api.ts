export * from "../vendor/api/mock.ts";
