import { expect, test } from 'vitest'
import { coveredArea, matrixLabels, weightedMean } from './figures'

test('boxes that overlap count once', () => {
  expect(
    coveredArea([
      [0, 0, 4, 4],
      [2, 2, 4, 4],
      [10, 0, 1, 3],
    ]),
  ).toBe(16 + 16 - 4 + 3)
})

test('a missing score has no weight', () => {
  const score = (benchmark: string, total: number | null) => ({
    benchmark,
    total,
    method: 'm',
    by_label: [],
    count: null,
    standard_error: null,
  })
  const scores = [score('a', 1), score('b', 0), score('c', null)]
  expect(weightedMean(scores, new Map([['a', 3]]))).toBe(0.75)
  expect(weightedMean(scores.slice(2), new Map())).toBeNull()
})

test('a large matrix keeps the labels that are confused', () => {
  const cells = [
    [0, 0, 90],
    [7, 3, 5],
    [4, -1, 2],
    [1, 2, 1],
  ].map(([truth, predicted, count]) => ({
    true: truth,
    predicted,
    count,
  }))
  expect(matrixLabels(cells, 3)).toEqual([3, 4, 7])
})
