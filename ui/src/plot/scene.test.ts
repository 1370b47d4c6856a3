import { expect, test } from 'vitest'
import { toSvg, type Shape, type Theme } from './scene'

const theme = { surface: '#fff', font: '"Inter"' } as Theme
const svg = (shape: Shape) =>
  toSvg({
    width: 9,
    height: 9,
    frame: { left: 0, top: 0, right: 9, bottom: 9 },
    shapes: [shape],
    theme,
  })

test('a NaN lifts the pen', () => {
  expect(svg({ points: [0, 0, 1, 1, 2, NaN, 3, 3] })).toContain(
    'd="M0.00 0.00L1.00 1.00M3.00 3.00"',
  )
})

test('a name stays text', () => {
  expect(svg({ text: '<b>&\0', x: 0, y: 0, color: 'red' })).toContain('>&#60;b&#62;&#38; </text>')
})
