import { scaleLinear, scaleLog, scaleTime, type ScaleContinuousNumeric } from 'd3-scale'
import {
  formatBytes,
  formatCompact,
  formatDuration,
  formatNanoseconds,
  formatTime,
  formatValue,
} from '@/lib/format'
import type { Range } from './ranges'
import { FONT_SIZE, type Box, type Drawing, type Shape, type Theme } from './scene'

export type Unit = 'value' | 'count' | 'duration' | 'time' | 'nanoseconds' | 'bytes'
export type Scale = ScaleContinuousNumeric<number, number>

export interface Axis {
  range: Range
  unit: Unit
  isLog?: boolean
}

export interface Tick {
  value: number
  label: string
}

export interface Size {
  width: number
  height: number
}

/** A drawing with the scales that turn values into its pixels. */
export interface Plot extends Drawing {
  x: Scale
  y: Scale
}

export const CHARACTER_WIDTH = FONT_SIZE * 0.6
const DURATION_STEPS = [15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200]
const DAY = 86400

/** About `count` round places on an axis, with labels that differ from each other. */
export function ticks({ range, unit, isLog }: Axis, count: number): Tick[] {
  const linear = scaleLinear(range, [0, 1]).ticks(count)
  const values = isLog && range[1] / range[0] >= 8 ? logTicks(range, count) : linear
  const labelled = (list: number[], format: (value: number) => string) =>
    list.map((value) => ({ value, label: format(value) }))
  if (unit === 'count') return labelled(values.filter(Number.isInteger), formatCompact)
  if (unit === 'time') return timeTicks(range, count)
  if (unit === 'duration')
    return labelled(isLog ? values : durationTicks(range, count, linear), formatDuration)
  // Round places need no rounding, so any digits that are left are wanted.
  const format = { nanoseconds: formatNanoseconds, bytes: formatBytes, value: formatValue }[unit]
  return labelled(values, (value) => format(value, 13))
}

function logTicks([low, high]: Range, count: number): number[] {
  const [first, last] = [Math.floor(Math.log10(low)), Math.ceil(Math.log10(high))]
  const perDecade = count / (Math.log10(high) - Math.log10(low))
  const leads = perDecade >= 2.5 ? [1, 2, 5] : perDecade >= 1.6 ? [1, 3] : [1]
  const stride = Math.ceil(0.8 / perDecade)
  return Array.from({ length: last - first + 1 }, (_, index) => first + index)
    .filter((power) => power % stride === 0)
    .flatMap((power) => leads.map((lead) => Number(`${lead}e${power}`)))
    .filter((value) => value >= low && value <= high)
}

function durationTicks([low, high]: Range, count: number, linear: number[]): number[] {
  const wanted = (high - low) / (count + 1)
  if (wanted <= 10) return linear
  const step = DURATION_STEPS.find((size) => size >= wanted) ?? Math.ceil(wanted / DAY) * DAY
  const first = Math.ceil(low / step)
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step)
}

function timeTicks([low, high]: Range, count: number): Tick[] {
  const times = scaleTime([low * 1000, high * 1000], [0, 1]).ticks(count)
  const step = times.length > 1 ? (+times[1] - +times[0]) / 1000 : 1
  // Parts of `2026-03-01 14:05:09`, by how far apart the ticks are.
  const [start, end] =
    step >= 27 * DAY
      ? [0, 7]
      : step >= DAY - 3600
        ? [5, 10]
        : step >= 10800
          ? [5, 16]
          : step >= 60
            ? [11, 16]
            : [11, 19]
  return times.map((time) => {
    const fraction = step < 1 ? `.${String(time.getMilliseconds()).padStart(3, '0')}` : ''
    return { value: +time / 1000, label: formatTime(+time / 1000).slice(start, end) + fraction }
  })
}

const scale = ({ range, isLog }: Axis, pixels: Range): Scale =>
  isLog ? scaleLog(range, pixels) : scaleLinear(range, pixels)

/** An empty plot: grid, labels and scales. Ticks that are given replace an axis's own. */
export function plot(
  { width, height }: Size,
  xAxis: Axis,
  yAxis: Axis,
  theme: Theme,
  yTicks?: Tick[],
  xTicks?: Tick[],
): Plot {
  const rows = yTicks ?? ticks(yAxis, Math.max(Math.round(height / 48), 2))
  const left = Math.max(
    38,
    ...rows.map(({ label }) => Math.ceil(label.length * CHARACTER_WIDTH) + 14),
  )
  const frame: Box = { left, top: 10, right: width - 14, bottom: height - 24 }
  const x = scale(xAxis, [frame.left, frame.right])
  const y = scale(yAxis, [frame.bottom, frame.top])
  const crisp = (pixel: number) => Math.round(pixel) + 0.5

  const shapes: Shape[] = []
  for (const { value, label } of rows) {
    const at = crisp(y(value))
    shapes.push({ points: [frame.left, at, frame.right, at], stroke: theme.grid })
    shapes.push({ text: label, x: frame.left - 6, y: at, color: theme.muted, anchor: 'end' })
  }
  let freeFrom = 0
  for (const { value, label } of xTicks ?? ticks(xAxis, Math.max(Math.round(width / 95), 4))) {
    const [at, half] = [crisp(x(value)), (label.length * CHARACTER_WIDTH) / 2]
    shapes.push({ points: [at, frame.top, at, frame.bottom], stroke: theme.grid })
    if (at - half < freeFrom || at + half > width) continue
    shapes.push({ text: label, x: at, y: frame.bottom + 13, color: theme.muted, anchor: 'middle' })
    freeFrom = at + half + 8
  }
  const base = crisp(frame.bottom)
  shapes.push({ points: [frame.left, base, frame.right, base], stroke: theme.border })
  return { width, height, frame, shapes, theme, x, y }
}

/** Far enough off screen to keep a line's slope, and near enough for a canvas to draw it. */
const FARTHEST = 1e6

/** Values as the points of a path. What the axes cannot show lifts the pen. */
export function placed({ x, y }: Plot, xs: number[], ys: number[]): number[] {
  const pixel = (at: number | undefined) =>
    Number.isFinite(at) ? Math.max(-FARTHEST, Math.min(at!, FARTHEST)) : NaN
  const points = new Array<number>(2 * xs.length)
  for (let i = 0; i < xs.length; i++) {
    points[2 * i] = pixel(x(xs[i]))
    points[2 * i + 1] = pixel(y(ys[i]))
  }
  return points
}
