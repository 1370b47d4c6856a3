import type { Schemas } from '@/api/client'
import { nearestIndex } from '@/lib/search'

/** Tags that share a chart are told apart by their dashes, and runs by their colour. */
const DASHES = [[], [6, 5], [1, 4], [10, 4, 1, 4], [3, 7]]

export interface Line {
  run: string
  tag: string
  label: string
  /** Undefined if the chart has only one tag. */
  dash?: number[]
  x: number[]
  step: number[]
  wallTime: (number | string)[]
  raw: number[]
  /** The smoothed values, or else the raw ones. */
  shown: number[]
  restarts: number[]
  stats: Schemas['SeriesStats']
}

export function toLines(lines: Schemas['Line'][], tags: string[]): Line[] {
  const hasOneRun = lines.every(({ run }) => run === lines[0].run)
  return lines.map((line) => {
    const raw = line.value.map(Number)
    return {
      ...line,
      label: tags.length === 1 ? line.run : hasOneRun ? line.tag : `${line.run} · ${line.tag}`,
      dash: tags.length === 1 ? undefined : DASHES[tags.indexOf(line.tag) % DASHES.length],
      x: line.x ?? line.step,
      wallTime: line.wall_time,
      raw,
      shown: line.smoothed?.map(Number) ?? raw,
    }
  })
}

export interface Reading {
  line: Line
  index: number
}

/** Each line's point nearest to a place on the x axis: NaN first, then from high to low. */
export function readingsAt(lines: Line[], x: number): Reading[] {
  const rank = ({ line, index }: Reading) =>
    Number.isNaN(line.shown[index]) ? Infinity : line.shown[index]
  return lines
    .filter((line) => line.x.length)
    .map((line) => ({ line, index: nearestIndex(line.x, x) }))
    .sort((a, b) => rank(b) - rank(a) || 0)
}
