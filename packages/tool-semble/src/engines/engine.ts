export const CONTENT_KINDS = ["code", "docs", "config", "all"] as const;
export type Content = (typeof CONTENT_KINDS)[number];

/** A file or folder that exists. */
export interface Target {
  /** Absolute. */
  path: string;
  isFile: boolean;
}

export interface Hit {
  /** Absolute. */
  file: string;
  /** Lines count from 1, and both ends are included. */
  start: number;
  end: number;
  code: string;
  /** What encloses a definition. */
  owner?: string;
  /** The number of each line of `code`, where some between `start` and `end` are left out. */
  numbers?: number[];
  /** Says which lines are left out. */
  omission?: string;
}

export interface Request {
  scope: Target;
  topK: number;
  signal?: AbortSignal;
  /** Gets a line for the user while a search takes long. */
  onProgress?(text: string): void;
}

export interface SearchRequest extends Request {
  query: string;
  content: Content;
}

export interface RelatedRequest extends Request {
  /** Absolute, and within the scope. */
  file: string;
  line: number;
}

/** Gives the best hits first. No match is an empty list; a failure throws a message meant for the model. */
export interface Engine {
  search(request: SearchRequest): Promise<Hit[]>;
  findRelated(request: RelatedRequest): Promise<Hit[]>;
  /** Whether the next search would go to the semble CLI. */
  usesCli?(): Promise<boolean>;
}

/** The engine works, but leaves out the file or line that was asked for. */
export class Unsearchable extends Error {}
