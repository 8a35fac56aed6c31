// The exercises, their tests and their solutions are model-written.
import { ACROSS_FILES } from "./across-files.ts";
import { ONE_FILE } from "./one-file.ts";

export const EXERCISES = [...ONE_FILE, ...ACROSS_FILES];
