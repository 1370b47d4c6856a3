/** From a distribution over steps to ridges, or to percentile bands. */
import type { Schemas } from '@/api/client'
import { formatCompact } from '@/lib/format'
import { placed, plot, type Plot, type Size } from '@/plot/axes'
import { nonFiniteMarks } from '@/plot/marks'
import { extent, padded, type Range } from '@/plot/ranges'
import { dots, type Theme } from '@/plot/scene'

export type Distribution = Schemas['Distribution']
export const FORMS = ['ridges', 'bands'] as const
export type Form = (typeof FORMS)[number]

export const nonFiniteCount = ({ nan, positive_infinity, negative_infinity }: Schemas['Figures']) =>
  nan + positive_infinity + negative_infinity

/** The share of the height that the tallest peak takes. The rest separates the ridges. */
const PEAK = 0.3

/** Where a ridge stands, from 1 at the top to 0 at the bottom. The latest is in front. */
export const baselineOf = (index: number, count: number) =>
  count > 1 ? (1 - PEAK) * (1 - index / (count - 1)) : 0

export function ridges(
  { edges, steps }: Distribution,
  size: Size,
  color: string,
  theme: Theme,
): Plot {
  const stride = Math.ceil(steps.length / Math.max(size.height / 44, 2))
  const labels = steps
    .map(({ x }, index) => ({
      value: baselineOf(index, steps.length),
      label: formatCompact(x),
    }))
    .filter((_, index) => (steps.length - 1 - index) % stride === 0)
  const range = padded([edges[0], edges.at(-1)!], false, 0.02)
  const result = plot(
    size,
    { range, unit: 'value' },
    { range: [0, 1], unit: 'value' },
    theme,
    labels,
  )

  // One histogram is drawn as bars. Many are easier to follow as lines through the bars' middles.
  const isAlone = steps.length === 1
  const tips = edges
    .slice(1)
    .flatMap((right, i) => (isAlone ? [edges[i], right] : [edges[i] / 2 + right / 2]))
  const xs = [range[0], edges[0], ...tips, edges.at(-1)!, range[1]]
  steps.forEach(({ counts, figures }, index) => {
    const base = baselineOf(index, steps.length)
    // Each ridge has its own scale: one sharp spike must not flatten all the others.
    const rise = (isAlone ? 0.95 : PEAK) / (Math.max(...counts) || 1)
    const tops = counts.flatMap((count) => Array(isAlone ? 2 : 1).fill(base + count * rise))
    const points = placed(result, xs, [base, base, ...tops, base, base])
    const recency = (index + 1) / steps.length
    result.shapes.push(
      { points, fill: theme.surface },
      { points, fill: color, opacity: 0.12 + 0.5 * recency },
      {
        points,
        stroke: nonFiniteCount(figures) ? theme.danger : color,
        opacity: 0.45 + 0.55 * recency,
      },
    )
  })
  return result
}

export function bands({ steps }: Distribution, size: Size, color: string, theme: Theme): Plot {
  const xs = steps.map(({ x }) => x)
  const levels = steps[0].percentiles.map((_, level) =>
    steps.map(({ percentiles }) => Number(percentiles[level])),
  )
  const range: Range = xs[0] < xs.at(-1)! ? [xs[0], xs.at(-1)!] : [xs[0] - 1, xs[0] + 1]
  const values = padded(extent(levels.flat()) ?? [0, 1], false, 0.06)
  const result = plot(size, { range, unit: 'count' }, { range: values, unit: 'value' }, theme)

  // Steps without any finite value have no percentiles, and split the bands.
  const median = levels[(levels.length - 1) / 2]
  for (const stretch of stretches(median)) {
    const across =
      stretch.length > 1 ? stretch.map((i) => xs[i]) : aroundOne(result, xs[stretch[0]])
    const along = (level: number[]) => across.map((_, i) => level[stretch[i] ?? stretch[0]])
    for (let level = 0; level < (levels.length - 1) / 2; level++) {
      const outline = [...along(levels[level]), ...along(levels.at(-1 - level)!).reverse()]
      const points = placed(result, [...across, ...across.toReversed()], outline)
      result.shapes.push({ points, fill: color, opacity: 0.17, clipped: true })
    }
  }
  const middle = placed(result, xs, median)
  result.shapes.push(
    xs.length > 1
      ? { points: middle, stroke: color, width: 1.5, clipped: true }
      : dots(middle, color, 5),
  )
  const flagged = steps.map(({ figures }) => (nonFiniteCount(figures) ? NaN : 0))
  result.shapes.push(...nonFiniteMarks(result, xs, flagged, theme.danger))
  return result
}

/** The indices of each run of finite values. */
function stretches(values: number[]): number[][] {
  const found: number[][] = []
  values.forEach((value, index) => {
    if (!Number.isFinite(value)) return
    if (!Number.isFinite(values[index - 1])) found.push([])
    found.at(-1)!.push(index)
  })
  return found
}

/** A single step is drawn as a narrow column. */
const aroundOne = ({ x }: Plot, step: number) => [x.invert(x(step) - 8), x.invert(x(step) + 8)]
