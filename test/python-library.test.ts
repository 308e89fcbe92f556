import { pythonLibrarySuite } from "./suites/python-library.ts";

pythonLibrarySuite("python3", false);
