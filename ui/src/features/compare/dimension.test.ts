import { expect, test } from 'vitest'
import { asFilter } from '@/lib/brushes'
import { dimension } from './dimension'

test('a wide span of positive numbers is logarithmic, unless flipped', () => {
  const rates = [0.0001, 0.01, 1]
  expect(dimension('rate', rates).share(0.01)).toBeCloseTo(0.5)
  expect(dimension('rate', rates, true).share(0.01)).toBeLessThan(0.1)
  expect(dimension('rate', [0, ...rates]).canBeLog).toBe(false)
})

test('missing, NaN, null and the text "null" each have a place below the numbers', () => {
  const cells = [undefined, 'NaN', null, 'null', 1, 2]
  const places = cells.map(dimension('a', cells).share)
  expect(new Set(places).size).toBe(6)
  expect(Math.max(...places.slice(0, 4))).toBeLessThan(places[4])
})

test('a brush becomes a filter for exactly what it covers', () => {
  const axis = dimension('odd name', [undefined, 'NaN', 'say "hi"', 1, 1.0001, 2])
  const brush = axis.brush(0, axis.share(1.00005))!
  expect(asFilter(brush)).toMatch(
    /^0\.9\d* <= `odd name` <= 1\.0000[1-9]\d* or `odd name` in \[nan, "say \\"hi\\""\] or `odd name` is missing$/,
  )
  expect(axis.span(brush)![1]).toBeCloseTo(axis.share(1))
})

test('a brush between two categories covers nothing', () => {
  const axis = dimension('optimizer', ['Adam', 'SGD'])
  expect(axis.brush(0.4, 0.6)).toBeUndefined()
  expect(asFilter(axis.brush(0.6, 1)!)).toBe('optimizer in ["SGD"]')
})
