/** Searching rising numbers. */

/** How many of the values are at most `limit`. */
export function countUpTo(values: ArrayLike<number>, limit: number): number {
  let [low, high] = [0, values.length]
  while (low < high) {
    const middle = (low + high) >>> 1
    if (values[middle] <= limit) low = middle + 1
    else high = middle
  }
  return low
}

/** The index of the value that is closest to `target`; -1 if there are none. */
export function nearestIndex(values: ArrayLike<number>, target: number): number {
  const after = countUpTo(values, target)
  if (after === values.length) return after - 1
  return after && target - values[after - 1] <= values[after] - target ? after - 1 : after
}
