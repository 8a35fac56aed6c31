import { model } from "./scratch.ts";

/** Stands in the stored sessions for the folder that held the project and the home folder. */
export const SCRATCH_ROOT = "/scratch-root";

/** The project in which the stored sessions were made, and are opened. */
export const FIXTURE_PROJECT = {
  git: true,
  files: {
    "a.txt": "one\n",
    "notes.txt": "A line of notes that is long enough to be worth masking later.\n".repeat(40),
  },
  models: [model("main"), model("small", 1, { contextWindow: 30_000, maxTokens: 2000 })],
};
