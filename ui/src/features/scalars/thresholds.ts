import type { Schemas } from '@/api/client'
import { formatValue } from '@/lib/format'

/** Flags a tag when `any` of its points, or its `last`, is beyond a value. */
export type Threshold = [tag: string, when: 'any' | 'last', side: '>' | '<', value: number]

export const isThreshold = (value: unknown): value is Threshold =>
  Array.isArray(value) &&
  typeof value[0] === 'string' &&
  ['any', 'last'].includes(value[1]) &&
  ['>', '<'].includes(value[2]) &&
  Number.isFinite(value[3])

/** The runs that crossed a threshold. A NaN crosses any: such a run must not look healthy. */
export function crossedBy<Run>(
  [tag, when, side, limit]: Threshold,
  series: { run: Run; tag: string; stats: Schemas['SeriesStats'] }[],
): Run[] {
  const isWithin = (value: unknown) =>
    value === null || (side === '>' ? Number(value) <= limit : Number(value) >= limit)
  const hasCrossed = ({ last, min, max, non_finite }: Schemas['SeriesStats']) =>
    when === 'last' ? !isWithin(last) : non_finite > 0 || !isWithin(min) || !isWithin(max)
  return series.filter((one) => one.tag === tag && hasCrossed(one.stats)).map(({ run }) => run)
}

export const describe = ([, , side, limit]: Threshold) => `${side} ${formatValue(limit, 12)}`
