/** Parallel coordinates and scatter plots, from runs that have their places on some axes. */
import { scaleLinear } from 'd3-scale'
import type { Brush } from '@/lib/brushes'
import { cellOf } from '@/lib/cells'
import { CHARACTER_WIDTH, plot, type Plot, type Size } from '@/plot/axes'
import { dots, type Box, type Path, type Shape, type Theme } from '@/plot/scene'
import type { Dimension } from './dimension'
import type { Plotted } from './usePlotted'

/** From the worst run to the best. They are from viridis, which reads the same without colour vision. */
export const RAMPS = {
  light: ['#e0c61c', '#7ccb55', '#2fb47c', '#1f9a8a', '#287c8e', '#355f8d', '#433e85', '#440154'],
  dark: ['#4a4f9c', '#39689b', '#2a7f9a', '#1f9a8a', '#2fb47c', '#6ccd5a', '#b8de29', '#fde725'],
}

export interface Look {
  theme: Theme
  brushes: Brush[]
  colorOf: (run: Plotted) => string
}

/** Colours by the rank of the last axis, so that an outlier does not wash out all the others. */
export function byRank(
  runs: Plotted[],
  column: string,
  isLessBetter: boolean,
  ramp: string[],
  other: string,
) {
  const value = ({ values }: Plotted) => cellOf(values, column)
  const numbers = [...new Set(runs.map(value))].filter((cell) => typeof cell === 'number')
  numbers.sort((a, b) => (isLessBetter ? b - a : a - b))
  const colors = new Map<unknown, string>(
    numbers.map((number, rank) => [
      number,
      ramp[Math.floor(((rank + 0.5) / numbers.length) * ramp.length)],
    ]),
  )
  return (run: Plotted) => colors.get(value(run)) ?? other
}

const fitted = (text: string, width: number) => {
  const room = Math.max(Math.floor(width / CHARACTER_WIDTH), 4)
  return text.length > room ? `${text.slice(0, room - 1)}…` : text
}

const rectangle = ({ left, top, right, bottom }: Box, color: string): Path[] => {
  const points = [left, top, right, top, right, bottom, left, bottom, left, top]
  return [
    { points, fill: color, opacity: 0.16 },
    { points, stroke: color },
  ]
}

function spanOf(axis: Dimension, brushes: Brush[]) {
  const brush = brushes.find(({ column }) => column === axis.column)
  return brush && axis.span(brush)
}

/** Runs of one colour as one path, which paints many times faster. Those outside the brushes come first. */
function inLayers(
  runs: Plotted[],
  look: Look,
  pointsOf: (run: Plotted) => number[],
  order: string[] = [],
) {
  const layers = new Map<string, number[]>(['', ...order].map((color) => [color, []]))
  for (const run of runs) {
    const color = run.isInside ? look.colorOf(run) : ''
    if (!layers.has(color)) layers.set(color, [])
    layers.get(color)!.push(...pointsOf(run), NaN, NaN)
  }
  return [...layers].map(([color, points]) => ({
    points,
    color: color || look.theme.muted,
    isInside: !!color,
  }))
}

export const lineOf = ({ x, y }: Plot, run: Plotted) =>
  run.shares.flatMap((share, axis) => [x(axis), y(share)])

export function drawParallel(
  runs: Plotted[],
  axes: Dimension[],
  size: Size,
  look: Look,
  ramp: string[],
): Plot {
  const { theme } = look
  const frame = { left: 0, top: 34, right: size.width, bottom: size.height - 12 }
  const x = scaleLinear([-0.45, axes.length - 0.55], [frame.left, frame.right])
  const y = scaleLinear([0, 1], [frame.bottom, frame.top])
  const result: Plot = { ...size, frame, theme, x, y, shapes: [] }
  const isCrowded = runs.length > 300
  const layers = inLayers(runs, look, (run) => lineOf(result, run), [theme.muted, ...ramp])
  const shapes: Shape[] = layers.map(({ points, color, isInside }) => ({
    ...{ points, stroke: color, width: isCrowded || !isInside ? 1 : 1.5 },
    opacity: !isInside ? 0.14 : isCrowded ? 0.45 : 0.8,
  }))
  const gap = x(1) - x(0)
  axes.forEach((axis, index) => {
    const at = Math.round(x(index)) + 0.5
    const title = fitted(axis.column + (axis.isLog ? ' (log)' : ''), gap * 0.9)
    shapes.push({ points: [at, frame.top, at, frame.bottom], stroke: theme.muted })
    shapes.push({ text: title, x: at, y: 16, color: theme.text, anchor: 'middle', bold: true })
    for (const { value, label } of axis.ticks(Math.max(size.height / 50, 3))) {
      const text = fitted(label, gap * 0.42)
      shapes.push({ points: [at - 4, y(value), at, y(value)], stroke: theme.muted })
      shapes.push({
        text,
        x: at - 7,
        y: y(value),
        color: theme.text,
        anchor: 'end',
        halo: theme.surface,
      })
    }
    const span = spanOf(axis, look.brushes)
    if (span)
      shapes.push(
        ...rectangle(
          { left: at - 7, right: at + 7, top: y(span[1]), bottom: y(span[0]) },
          theme.accent,
        ),
      )
  })
  return { ...result, shapes }
}

export function drawScatter(
  runs: Plotted[],
  [across, up]: Dimension[],
  size: Size,
  look: Look,
): Plot {
  const unit = { range: [0, 1] as [number, number], unit: 'value' as const }
  const marks = (axis: Dimension, count: number) =>
    axis.ticks(count).map(({ value, label }) => ({ value, label: fitted(label, 130) }))
  const result = plot(
    size,
    unit,
    unit,
    look.theme,
    marks(up, Math.max(size.height / 50, 3)),
    marks(across, size.width / 110),
  )
  const { x, y } = result
  const layers = inLayers(runs, look, ({ shares }) => [x(shares[0]), y(shares[1])])
  const shapes: Shape[] = layers.map(({ points, color, isInside }) => ({
    ...dots(points, color, runs.length > 1000 ? 4 : 8),
    opacity: isInside ? 0.85 : 0.2,
  }))
  const [wide, high] = [across, up].map((axis) => spanOf(axis, look.brushes))
  if (wide || high) {
    const [[left, right], [bottom, top]] = [(wide ?? [0, 1]).map(x), (high ?? [0, 1]).map(y)]
    shapes.unshift(...rectangle({ left, right, top, bottom }, look.theme.accent))
  }
  return { ...result, shapes: [...result.shapes, ...shapes] }
}
