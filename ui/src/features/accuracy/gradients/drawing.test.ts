import { expect, test } from 'vitest'
import { NON_FINITE_COLOR } from '@/features/tensors/heat'
import type { Theme } from '@/plot/scene'
import { drawMap, type Cells } from './drawing'
import { decadesOf, shadingOf } from './shading'

const theme = { surface: '#fff', muted: '#888888' } as Theme
const cells: Cells = {
  names: ['a', 'b', 'c'],
  rows: [0, 1],
  columns: [10, 20],
  last_step: 20,
  parameter: [0, -1, 2, 1],
  step: [10, 0, 10, 20],
  value: [0, 0, 'NaN', 5],
}

test('a cell tells the parameter and the step whose value it shows', () => {
  const shading = shadingOf('grad_norm', [0, NaN, 5], false, theme)
  const { cellAt, x, y, shapes } = drawMap({ width: 600, height: 300 }, cells, shading, theme)
  expect(cellAt(x(14), y(1.2))).toEqual({ name: 'c', step: 10, value: NaN })
  expect(cellAt(x(16), y(2.8))).toEqual({ name: 'b', step: 20, value: 5 })
  expect([cellAt(x(20), y(0.5)), cellAt(x(10), 0), cellAt(x(10), 299)].filter(Boolean)).toEqual([])
  const fills = shapes.flatMap((shape) => ('fill' in shape ? shape.fill : []))
  expect(fills).toEqual([theme.muted, NON_FINITE_COLOR, shading.colorOf(5)])
})

test('rounding and a blow-up do not flatten the scale', () => {
  const bulk = Array.from({ length: 50 }, (_, place) => (place % 2 ? 0.01 : -10))
  expect(decadesOf([1e-12, 0, NaN, ...bulk, 1e30])).toEqual([-2, 4])
  expect(decadesOf([100, 101])).toEqual([2, 3])
})
