import { expect, test } from 'vitest'
import type { Schemas } from '@/api/client'
import { crossedBy, type Threshold } from './thresholds'

const SERIES = [
  { run: 'fell', tag: 'loss', stats: { min: 0.1, max: 3, last: 0.1 } },
  { run: 'overflowed', tag: 'loss', stats: { min: 1, max: 1, last: 'Infinity', non_finite: 1 } },
  { run: 'nan', tag: 'loss', stats: { min: null, max: null, last: 'NaN', non_finite: 1 } },
  { run: 'fell', tag: 'other', stats: { min: -9, max: 9, last: 9 } },
] as Schemas['SeriesFigures'][]

test.each<[Threshold, string[]]>([
  [
    ['loss', 'any', '>', 2],
    ['fell', 'overflowed', 'nan'],
  ],
  [
    ['loss', 'any', '<', 0.1],
    ['overflowed', 'nan'],
  ],
  [
    ['loss', 'last', '>', 2],
    ['overflowed', 'nan'],
  ],
  [
    ['loss', 'last', '<', 0.5],
    ['fell', 'nan'],
  ],
])('%j', (threshold, runs) => expect(crossedBy(threshold, SERIES)).toEqual(runs))
