import { expect, test } from 'vitest'
import { plot } from '@/plot/axes'
import type { Theme } from '@/plot/scene'
import { bandShapes } from './bandShapes'
import { bandLines } from './lines'

test('a line is dotted where fewer runs count, and the band ends with the last two', () => {
  const [line] = bandLines(
    [
      {
        ...{ group: 'a', tag: 'loss', runs: 3, x: [0, 1, 2, 3], middle: [2, 2, 2, 2] },
        ...{ low: [1, 1, 1, 'NaN'], high: [3, 3, 3, 'NaN'], count: [3, 3, 2, 1] },
        ...{ interpolated: [0, 0, 0, 0], non_finite: [0, 0, 0, 0] },
      },
    ],
    ['loss'],
    ['a'],
  )
  const axis = { range: [0, 3] as [number, number], unit: 'value' as const }
  const drawing = plot({ width: 300, height: 200 }, axis, axis, {} as Theme)
  const corners = (points: number[]) =>
    points.flatMap((at, i) =>
      Number.isNaN(at) ? [] : [Math.round((i % 2 ? drawing.y : drawing.x).invert(at)) + 0],
    )
  const { behind, front } = bandShapes(drawing, line, line.band!, 'red')
  expect(corners(behind[0].points)).toEqual([0, 3, 1, 3, 2, 3, 2, 1, 1, 1, 0, 1])
  expect(front.map(({ points }) => corners(points))).toEqual([
    [0, 2, 1, 2],
    [1, 2, 2, 2, 3, 2],
  ])
})
