import { expect, test } from 'vitest'
import type { Theme } from '@/plot/scene'
import { colorAt } from '@/plot/heat'
import { drawHeatMap, scaleOf, type Grid } from './heatMap'

const theme = { surface: '#fff' } as Theme
const gridOf = (values: number[], more: Partial<Grid> = {}): Grid => ({
  columns: values.map((_, rank) => rank),
  rows: [1],
  names: ['Rank', 'Step'],
  values: values.map((value) => [value]),
  format: String,
  ...more,
})

test.each([
  [200, 1],
  [10, 0],
])('a value of %d among 10,000 of 100 keeps its colour and its rank', (value, share) => {
  const grid = gridOf(Array.from({ length: 10_000 }, (_, rank) => (rank === 6131 ? value : 100)))
  const map = drawHeatMap({ width: 900, height: 200 }, grid, [0, 9999], theme)
  const cells = map.shapes.find((shape) => 'fill' in shape && shape.fill === colorAt(share, theme))
  const { points } = cells as { points: number[] }
  expect(points).toHaveLength(10)
  expect(points[2] - points[0]).toBeGreaterThanOrEqual(3)
  expect(map.cellAt(map.x.invert(points[0] + 1), 0)).toEqual({ column: 6131, row: 0, value })
})

test('noise does not fill the scale', () => {
  expect(scaleOf(gridOf([99, 100]))).toEqual([99, 109])
  expect(scaleOf(gridOf([5, 20], { isLowBad: true }))).toEqual([20, 5])
})
