// What a worker has seen of each file, so that it does not write a whole file over a change that it knows nothing of.

import type { FileChange, FileVersion } from "../store/format.ts";
import { identityOf } from "./log.ts";
import { contentOf, hashOf, MAX_FILE_BYTES, stampOf, statOf } from "./store.ts";

const UNSEEN = "changed by someone else";

export class Sight {
  /** By absolute path: the content that the worker believes the file to have. */
  private readonly known = new Map<string, string>();
  private readonly since: number;

  /** `since` is when the worker first began. A command can show it any file, so it may have seen any from then on. */
  constructor(since: number) {
    this.since = since;
  }

  noteRead(file: string): void {
    const stat = statOf(file);
    try {
      const content = stat && stat.size <= MAX_FILE_BYTES ? contentOf(file, stat) : undefined;
      this.known.set(file, content ? hashOf(content.bytes) : identityOf(stat && stampOf(stat)));
    } catch {
      // The read itself will report an unreadable file.
    }
  }

  noteWritten(file: string, version?: FileVersion): void {
    this.known.set(file, identityOf(version));
  }

  /**
   * `isOwn` says that only the worker's call was running. Even so, a change during a command may be the user's.
   */
  noteChange({ path, before, after, isObserved }: FileChange, isOwn: boolean): void {
    const known = this.known.get(path);
    const follows = known === undefined || !before || (!isObserved && known === identityOf(before));
    this.known.set(path, isOwn && follows ? identityOf(after) : (known ?? UNSEEN));
  }

  isOutOfDate(file: string, now?: FileVersion): boolean {
    if (!now) return false;
    const known = this.known.get(file);
    return known === undefined ? (statOf(file)?.mtimeMs ?? 0) > this.since : known !== identityOf(now);
  }
}
