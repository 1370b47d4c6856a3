/** What the views work out from a log's overview. */
import type { Schemas } from '@/api/client'

/** In the confusion matrix, the label of what has no truth or no prediction. */
export const NOTHING = -1

/** The pixels within any of the boxes, each its left, top, width and height. */
export function coveredArea(boxes: number[][]): number {
  const [xs, ys] = [0, 1].map((axis) =>
    [...new Set(boxes.flatMap((box) => [box[axis], box[axis] + box[axis + 2]]))].sort(
      (a, b) => a - b,
    ),
  )
  let area = 0
  for (const [column, x] of xs.slice(0, -1).entries())
    for (const [row, y] of ys.slice(0, -1).entries())
      if (boxes.some(([l, t, w, h]) => x >= l && x < l + w && y >= t && y < t + h))
        area += (xs[column + 1] - x) * (ys[row + 1] - y)
  return area
}

/** The weighted mean of those scores that a method has. A weight is 1 unless it is given. */
export function weightedMean(scores: Schemas['MethodScore'][], weights: Map<string, number>) {
  let [sum, weight] = [0, 0]
  for (const { benchmark, total } of scores) {
    if (total === null) continue
    sum += total * (weights.get(benchmark) ?? 1)
    weight += weights.get(benchmark) ?? 1
  }
  return weight ? sum / weight : null
}

export const isMistake = (cell: Schemas['Confusion']) => cell.true !== cell.predicted

/** The labels that occur. If they are too many, those of the commonest mistakes. */
export function matrixLabels(cells: Schemas['Confusion'][], most: number): number[] {
  const weight = (cell: Schemas['Confusion']) => (isMistake(cell) ? cell.count : 0)
  const ordered = cells.toSorted((a, b) => weight(b) - weight(a) || b.count - a.count)
  const labels = new Set(ordered.flatMap((cell) => [cell.true, cell.predicted]))
  labels.delete(NOTHING)
  return [...labels].slice(0, most).sort((a, b) => a - b)
}
