import { expect, test } from 'vitest'
import { ticks, type Axis } from './axes'
import { padded, withoutBlowUp } from './ranges'

const labels = (axis: Axis) => ticks(axis, 4).map(({ label }) => label)

test.each<[Axis, string[]]>([
  [{ range: [0.99999, 1.00003], unit: 'value' }, ['0.99999', '1', '1.00001', '1.00002', '1.00003']],
  [{ range: [0, 3e38], unit: 'value' }, ['0', '1e38', '2e38', '3e38']],
  [{ range: [1e-9, 1e30], unit: 'value', isLog: true }, ['1e−8', '1', '1e8', '1e16', '1e24']],
  [{ range: [0.15, 3], unit: 'value', isLog: true }, ['0.2', '0.5', '1', '2']],
  [{ range: [1, 2], unit: 'count' }, ['1', '2']],
  [{ range: [0, 7000], unit: 'duration' }, ['0s', '30m', '1h', '1h 30m']],
])('ticks of %j', (axis, expected) => expect(labels(axis)).toEqual(expected))

test('a constant sits in the middle of a range of its own size', () => {
  expect(padded([1e-4, 1e-4], false, 0.1)).toEqual([5e-5, expect.closeTo(1.5e-4, 10)])
  expect(padded([0, 0], false, 0.1)).toEqual([-1, 1])
  expect(padded([3, 3], true, 0.1)).toEqual([1.5, 6])
})

test('only a blow-up is left off the scale', () => {
  const noise = Array.from({ length: 100 }, (_, i) => 1 + (i % 10) / 10)
  expect(withoutBlowUp([...noise, 1e9, NaN], [1])).toEqual([1, 1.9])
  expect(withoutBlowUp([...noise, 50], [1])).toBeUndefined()
  // A loss that starts high, and a spike on a flat line, are what the user wants to see.
  expect(withoutBlowUp([1e9, ...noise], [1e9])).toBeUndefined()
  expect(withoutBlowUp([...noise.map(() => 1), 1000], [1])).toBeUndefined()
})
