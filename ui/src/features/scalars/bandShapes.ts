import { placed, type Plot } from '@/plot/axes'
import type { Path } from '@/plot/scene'
import type { Band, Line } from './lines'

/** The stretches of indices, ends included, in which `holds` is true for each neighbouring pair. */
export function stretches(length: number, holds: (a: number, b: number) => boolean) {
  const found: [number, number][] = []
  for (let index = 1; index < length; index++) {
    if (!holds(index - 1, index)) continue
    if (found.at(-1)?.[1] === index - 1) found.at(-1)![1] = index
    else found.push([index - 1, index])
  }
  return found
}

/** A group's band, and its line: solid where all its runs count, and dotted where fewer do. */
export function bandShapes(
  plot: Plot,
  line: Pick<Line, 'x' | 'shown' | 'dash'>,
  band: Band,
  color: string,
) {
  // On a logarithmic axis, a band that reaches below zero goes down to the frame.
  const floor = plot.y.domain()[0]
  const lows = band.low.map((value) =>
    value <= 0 && !Number.isFinite(plot.y(value)) ? floor : value,
  )
  const [middle, low, high] = [line.shown, lows, band.high].map((ys) => placed(plot, line.x, ys))
  const part = (points: number[], [from, to]: number[]) => points.slice(2 * from, 2 * to + 2)
  const isWide = (index: number) =>
    !Number.isNaN(low[2 * index] + low[2 * index + 1] + high[2 * index + 1])
  const isWhole = (a: number, b: number) => Math.min(band.count[a], band.count[b]) === band.runs

  const behind = stretches(line.x.length, (a, b) => isWide(a) && isWide(b)).map((stretch): Path => {
    const back = part(low, stretch).map((_, i, all) => all[all.length - 2 - i + 2 * (i % 2)])
    return { points: [...part(high, stretch), ...back], fill: color, opacity: 0.16, clipped: true }
  })
  const strokes = (holds: typeof isWhole) =>
    stretches(line.x.length, holds).flatMap((stretch) => [...part(middle, stretch), NaN, NaN])
  const front: Path[] = [
    { points: strokes(isWhole), stroke: color, width: 1.75, dash: line.dash, clipped: true },
    {
      points: strokes((a, b) => !isWhole(a, b)),
      stroke: color,
      width: 1.5,
      dash: [1, 4],
      clipped: true,
    },
  ]
  return { behind, front }
}
