export function editDistance(from: string, to: string): number {
  let row = Array.from({ length: to.length + 1 }, (_, column) => column);
  for (let line = 0; line < from.length; line++) {
    const above = row;
    row = [line + 1];
    for (let column = 0; column < to.length; column++) {
      const swap = (above[column] ?? 0) + (from[line] === to[column] ? 0 : 1);
      row.push(Math.min(swap, (above[column + 1] ?? 0) + 1, (row[column] ?? 0) + 1));
    }
  }
  return row[to.length] ?? 0;
}

/** The candidate that is spelled most like `word`, letter case aside. */
export function nearest(word: string, candidates: string[]): string | undefined {
  const distanceTo = (name: string) =>
    editDistance(word.toLowerCase(), name.toLowerCase()) / Math.max(word.length, name.length);
  return candidates.map((name) => ({ name, distance: distanceTo(name) })).sort((a, b) => a.distance - b.distance)[0]
    ?.name;
}
