import { placed, type Plot } from '@/plot/axes'
import type { Path } from '@/plot/scene'
import type { Band, Line, Spread } from './lines'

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

const part = (points: number[], [from, to]: number[]) => points.slice(2 * from, 2 * to + 2)

/** The areas between two edges, wherever both have a place and `isWanted` holds. */
export function areas(
  plot: Plot,
  x: number[],
  edges: Spread,
  color: string,
  isWanted: (index: number) => boolean = () => true,
): Path[] {
  // On a logarithmic axis, an area that reaches below zero goes down to the frame.
  const floor = plot.y.domain()[0]
  const lows = edges.low.map((value) =>
    value <= 0 && !Number.isFinite(plot.y(value)) ? floor : value,
  )
  const [low, high] = [lows, edges.high].map((ys) => placed(plot, x, ys))
  const isWide = (index: number) =>
    isWanted(index) && !Number.isNaN(low[2 * index] + low[2 * index + 1] + high[2 * index + 1])
  return stretches(x.length, (a, b) => isWide(a) && isWide(b)).map((stretch) => {
    const back = part(low, stretch).map((_, i, all) => all[all.length - 2 - i + 2 * (i % 2)])
    return { points: [...part(high, stretch), ...back], fill: color, opacity: 0.16, clipped: true }
  })
}

/** A group's band, and its line: solid where all its runs count, and dotted where fewer do. */
export function bandShapes(
  plot: Plot,
  line: Pick<Line, 'x' | 'shown' | 'dash'>,
  band: Band,
  color: string,
) {
  const middle = placed(plot, line.x, line.shown)
  const isWhole = (a: number, b: number) => Math.min(band.count[a], band.count[b]) === band.runs
  const behind = areas(plot, line.x, band, color)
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
