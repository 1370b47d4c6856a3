/** What a run's line has besides its stroke: the range of its steps, results and replaced points. */
import { placed, type Plot } from '@/plot/axes'
import { nonFiniteMarks } from '@/plot/marks'
import { dots, type Path } from '@/plot/scene'
import { areas } from './bandShapes'
import type { Line } from './lines'

const FAINT = 0.35

/** The line without the results beside it. */
export function withoutResults<
  Drawn extends Pick<Line, 'x' | 'raw' | 'shown' | 'results' | 'spread'>,
>(line: Drawn): Drawn {
  if (!line.results.length) return line
  const beside = new Set(line.results)
  const onLine = (column: number[]) => column.filter((_, index) => !beside.has(index))
  const raw = onLine(line.raw)
  return {
    ...line,
    x: onLine(line.x),
    raw,
    shown: line.shown === line.raw ? raw : onLine(line.shown),
    spread: line.spread && { low: onLine(line.spread.low), high: onLine(line.spread.high) },
  }
}

/** An area around the line. The range of a step whose neighbours have none is a bar. */
export function spreadShapes(
  plot: Plot,
  { x, spread }: Pick<Line, 'x' | 'spread'>,
  color: string,
): Path[] {
  if (!spread) return []
  const isWide = (index: number) => spread.low[index] < spread.high[index]
  const bars = x.flatMap((at, index) =>
    isWide(index) && !isWide(index - 1) && !isWide(index + 1)
      ? [...placed(plot, [at, at], [spread.low[index], spread.high[index]]), NaN, NaN]
      : [],
  )
  const bar: Path = { points: bars, stroke: color, width: 3, opacity: FAINT, clipped: true }
  return [...areas(plot, x, spread, color, isWide), ...(bars.length ? [bar] : [])]
}

/** Rings, so that they are not taken for points of the line. */
export function resultShapes(
  plot: Plot,
  { x, raw, results }: Pick<Line, 'x' | 'raw' | 'results'>,
  color: string,
  surface: string,
): Path[] {
  const { left, right, top, bottom } = plot.frame
  const centres = results
    .map((index) => placed(plot, [x[index]], [raw[index]]))
    .filter(([at, y]) => at >= left - 0.5 && at <= right + 0.5 && y >= top && y <= bottom)
    .flat()
  return centres.length ? [dots(centres, color, 9), dots(centres, surface, 5)] : []
}

export function replacedShapes(
  plot: Plot,
  { replaced }: Pick<Line, 'replaced'>,
  color: string,
): Path[] {
  return replaced
    .flatMap(({ x, value }): Path[] => {
      const points = placed(plot, x, value)
      const stretch = x.length > 1 ? { points, stroke: color } : dots(points, color, 4)
      return [{ ...stretch, clipped: true }, ...nonFiniteMarks(plot, x, value, color)]
    })
    .map((shape) => ({ ...shape, opacity: FAINT }))
}
