// A project has one record store, which is put together in store/.
export * from "../store/index.ts";
