import { expect, test } from 'vitest'
import { asked, fitted, zoomed } from './window'

test('a window stays within the profile, and has a length', () => {
  expect(fitted([-500, 1500], 10_000)).toEqual([0, 2000])
  expect(fitted([9000, 30_000], 10_000)).toEqual([0, 10_000])
  expect(fitted([0, 0], 0)).toEqual([0, 100])
})

test('zooming keeps the time under the pointer', () => {
  expect(zoomed([1000, 5000], 0.5, 0.25)).toEqual([1500, 3500])
})

test('what is asked for covers the window in whole pixels, and outlasts a small move', () => {
  for (const length of [100, 12_345, 3e9, 4e13]) {
    const { start, end, pixels } = asked([7e12, 7e12 + length], 1000)
    expect([start <= 7e12, end >= 7e12 + length, Number.isInteger(pixels)]).toEqual([
      true,
      true,
      true,
    ])
    expect(pixels).toBeLessThan(2300)
  }
  expect(asked([1_000_000, 2_000_000], 1000)).toEqual(asked([1_010_000, 2_010_000], 1000))
})
