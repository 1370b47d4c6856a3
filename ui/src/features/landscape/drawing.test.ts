import { expect, test } from 'vitest'
import type { Path, Theme } from '@/plot/scene'
import { flat } from './flat'
import { lossScale, type Terrain } from './scale'
import { solid } from './solid'

const axis = Array.from({ length: 41 }, (_, at) => at / 20 - 1)
const bowl = {
  x: axis,
  y: axis,
  losses: axis.map((y) => axis.map((x) => x * x + y * y)),
  least_loss: 0,
  greatest_loss: 2,
} as Terrain
const [size, theme] = [{ width: 600, height: 500 }, {} as Theme]

test('a scale is logarithmic only if every loss is positive', () => {
  expect(lossScale([{ ...bowl, least_loss: 0.02 }], true).level(0.2)).toBeCloseTo(0.5)
  expect(lossScale([bowl], true).level(0.5)).toBe(0.25)
  expect(lossScale([bowl], true).level('Infinity')).toBeNaN()
})

test("a bowl's contour is a circle around its centre", () => {
  const drawn = flat(bowl, size, lossScale([bowl], false), true, theme)
  const { points } = drawn.shapes.filter((shape) => 'clipped' in shape)[2] as Path
  const radii = points
    .flatMap((x, at) =>
      at % 2 ? [] : Math.hypot(drawn.x.invert(x), drawn.y.invert(points[at + 1])),
    )
    .filter((radius) => radius < 1)
  expect(radii.length).toBeGreaterThan(40)
  for (const radius of radii) expect(radius).toBeCloseTo(0.5, 2)
})

test('from above, height does not move a point', () => {
  const { project } = solid(bowl, size, lossScale([bowl], false), { turn: 0, tilt: 90 }, theme)
  expect(project(1, 1, 0)[1]).toBeCloseTo(project(1, 1, 2)[1])
  expect(project(1, 1, 0)[0]).toBeGreaterThan(project(0, 0, 0)[0])
  expect(project(1, 1, 0)[1]).toBeLessThan(project(0, 0, 0)[1])
})
