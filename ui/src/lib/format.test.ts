import { expect, test } from 'vitest'
import {
  formatAmount,
  formatBytes,
  formatCompact,
  formatDuration,
  formatNanoseconds,
  formatValue,
  formatRanks,
} from './format'

test.each([
  [0.30000001192092896, '0.3'],
  [0, '0'],
  [-1234.56, '−1235'],
  [123456.7, '123457'],
  [1e-4, '1e−4'],
  [1.5e10, '1.5e10'],
  [1e20, '1e20'],
  ['NaN', 'NaN'],
  ['-Infinity', '−∞'],
  [null, '–'],
])('the value %s reads %s', (value, text) => expect(formatValue(value)).toBe(text))

test('compact counts lose no digit', () => {
  const counts = [250, 12_500, 3e6, 1_000_001]
  expect(counts.map(formatCompact)).toEqual(['250', '12.5k', '3M', '1,000,001'])
})

test('durations and sizes carry units', () => {
  const seconds = [0.25, 59.7, 5400, 3605, 90_000, -90]
  expect(seconds.map(formatDuration)).toEqual(['0.25s', '1m', '1h 30m', '1h', '1d 1h', '−1m 30s'])
  expect([0, 479e6].map((bytes) => formatBytes(bytes))).toEqual(['0 B', '479 MB'])
  const times = [0, 999_700, -1500, 7.2e12].map((time) => formatNanoseconds(time))
  expect(times).toEqual(['0', '1 ms', '−1.5 µs', '7200 s'])
})

test('amounts get a prefix, also where rounding reaches the next', () => {
  const amounts = [0, 999, 999_600, 25_557_032, '9007199254740993', null]
  expect(amounts.map(formatAmount)).toEqual(['0', '999', '1 M', '25.6 M', '9.01 P', '–'])
})

test('ranks are listed as runs', () => {
  expect(formatRanks([0, 1, 2, 7, 9, 10])).toBe('0–2, 7, 9–10')
  expect(formatRanks([0, 2, 4], 2)).toBe('0, 2, …')
})
