/** Steps as stacked bars. The axis counts places, since the steps' numbers may have gaps. */
import { nearestIndex } from '@/lib/search'
import { plot, ticks, type Plot, type Size } from '@/plot/axes'
import { extent } from '@/plot/ranges'
import type { Path, Theme } from '@/plot/scene'

export interface Layer {
  label: string
  color: string
  /** One for each step. */
  values: number[]
}

const WIDEST_BAR = 64

export function drawBars(size: Size, numbers: number[], layers: Layer[], theme: Theme): Plot {
  const totals = numbers.map((_, place) =>
    layers.reduce((sum, { values }) => sum + values[place], 0),
  )
  const marks = ticks(
    { range: [numbers[0] - 0.5, numbers.at(-1)! + 0.5], unit: 'count' },
    Math.min(numbers.length, size.width / 60),
  )
  const result = plot(
    size,
    { range: [-0.5, numbers.length - 0.5], unit: 'count' },
    { range: [0, (extent(totals)?.[1] || 1) * 1.04], unit: 'nanoseconds' },
    theme,
    undefined,
    marks
      .map(({ value }) => nearestIndex(numbers, value))
      .map((place) => ({ value: place, label: String(numbers[place]) })),
  )
  const { x, y } = result
  // A slow step must stay visible among thousands.
  const pitch = x(1) - x(0)
  const half = Math.max(Math.min(pitch * (pitch < 5 ? 1 : 0.76), WIDEST_BAR), 1) / 2
  const bases = numbers.map(() => 0)
  const bars = layers.map(({ color, values }): Path => {
    const points = values.flatMap((value, place) => {
      const [left, right] = [x(place) - half, x(place) + half]
      const [bottom, top] = [y(bases[place]), y((bases[place] += value))]
      return value ? [left, bottom, left, top, right, top, right, bottom, NaN, NaN] : []
    })
    return { points, fill: color }
  })
  return { ...result, shapes: [...result.shapes, ...bars.reverse()] }
}
