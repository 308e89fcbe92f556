import { Command } from "commander";

export const command = new Command().description("Create a Model Context Protocol server.");
