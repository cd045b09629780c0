/** Cuts `items` into runs, in which each item `follows(previous, item)`. */
export function runsOf(items, follows) {
  const runs = [];
  for (const item of items) {
    if (runs.length && follows(runs.at(-1).at(-1), item)) runs.at(-1).push(item);
    else runs.push([item]);
  }
  return runs;
}
