/** From lines to a drawing. */
import type { Claim } from '@/lib/findings'
import { placed, plot, type Plot, type Size, type Unit } from '@/plot/axes'
import { findingMark, nonFiniteMarks, restartMark } from '@/plot/marks'
import { extent, padded, withoutBlowUp, type Range } from '@/plot/ranges'
import { dots, type Shape, type Theme } from '@/plot/scene'
import { bandShapes } from './bandShapes'
import type { Line } from './lines'
import { replacedShapes, resultShapes, spreadShapes, withoutResults } from './runShapes'
import type { AxisName } from './settings'

const UNITS: Record<AxisName, Unit> = {
  step: 'count',
  order: 'count',
  relative: 'duration',
  wall: 'time',
  scalar: 'value',
}
/** A line with fewer points than this shows them as dots. */
const FEW_POINTS = 30

type Drawn = Pick<
  Line,
  | 'run'
  | 'x'
  | 'raw'
  | 'shown'
  | 'dash'
  | 'restarts'
  | 'turns_back'
  | 'band'
  | 'spread'
  | 'results'
  | 'replaced'
>

export interface Ranges {
  x: Range
  y: Range
  /** The value furthest out, if a blow-up is or could be left off the scale. */
  blowUp?: number
  /** A logarithmic axis has no place for some of the points. */
  hidesPoints: boolean
}

export interface Scales {
  zoom?: Range
  isLogX: boolean
  isLogY: boolean
  fitsAll: boolean
}

/** Many times faster than `flat`. */
const joined = (lists: number[][]) => ([] as number[]).concat(...lists)

/** The ranges that fit what is in view; undefined if no point is. */
export function rangesOf(
  lines: Drawn[],
  { zoom, isLogX, isLogY, fitsAll }: Scales,
): Ranges | undefined {
  const allX = joined(lines.flatMap((line) => [line.x, ...line.replaced.map(({ x }) => x)]))
  const data = extent(allX, isLogX)
  if (!data || (zoom && (zoom[0] > data[1] || zoom[1] < data[0]))) return undefined
  const whole: Range =
    data[0] < data[1] ? data : isLogX ? padded(data, true, 0) : [data[0] - 1, data[1] + 1]
  const x: Range = zoom
    ? [isLogX && zoom[0] <= 0 ? Math.min(whole[0], zoom[1] / 2) : zoom[0], zoom[1]]
    : whole

  const raw = lines.map((line) => {
    const inView = (list: number[]) => list.filter((_, i) => line.x[i] >= x[0] && line.x[i] <= x[1])
    const around = line.band ?? line.spread
    const edges = around ? [around.low, around.high].map(inView) : []
    const inside = joined([inView(line.raw), ...edges])
    // Between two points, the line that passes through is all there is to see.
    return inside.length || line.x[0] > x[1] || line.x.at(-1)! < x[0] ? inside : line.raw
  })
  const values = joined(raw)
  const all = extent(values, isLogY)
  // A logarithmic axis has room for a blow-up.
  const cut = isLogY
    ? undefined
    : withoutBlowUp(
        values,
        raw.flatMap((line) => line.slice(0, 1)),
      )
  return {
    x,
    y: padded((fitsAll ? all : (cut ?? all)) ?? (isLogY ? [1, 10] : [0, 1]), isLogY, 0.06),
    blowUp: cut && all && (all[1] > cut[1] ? all[1] : all[0] < cut[0] ? all[0] : undefined),
    hidesPoints: (isLogY && values.some((v) => v <= 0)) || (isLogX && allX.some((at) => at <= 0)),
  }
}

export interface Look {
  axis: AxisName
  thresholds: number[]
  claims: Claim[]
  theme: Theme
  colorOf: (run: string | number) => string
}

export function draw(lines: Drawn[], size: Size, ranges: Ranges, scales: Scales, look: Look): Plot {
  const xAxis = { range: ranges.x, unit: UNITS[look.axis], isLog: scales.isLogX }
  const result = plot(
    size,
    xAxis,
    { range: ranges.y, unit: 'value', isLog: scales.isLogY },
    look.theme,
  )
  const { left, right, top, bottom } = result.frame
  const [behind, front, marks]: Shape[][] = [[], [], []]
  // Thin strokes are much faster to paint, and many lines are easier to read that way too.
  const width = lines.length > 20 ? 1 : 1.5

  for (const whole of lines) {
    const [line, stroke] = [withoutResults(whole), look.colorOf(whole.run)]
    behind.push(...replacedShapes(result, line, stroke), ...spreadShapes(result, line, stroke))
    marks.push(...resultShapes(result, whole, stroke, look.theme.surface))
    const points = placed(result, line.x, line.shown)
    if (line.band) {
      const shapes = bandShapes(result, line, line.band, stroke)
      behind.push(...shapes.behind)
      front.push(...shapes.front)
    } else if (line.shown !== line.raw && !line.turns_back) {
      behind.push({
        points: placed(result, line.x, line.raw),
        stroke,
        opacity: 0.22,
        clipped: true,
      })
    }
    if (!line.band && !line.turns_back)
      front.push({ points, stroke, width, dash: line.dash, clipped: true })
    const isDotted = line.x.length < FEW_POINTS || line.turns_back
    const dotted = (isDotted ? points : isolated(points)).map((pixel, i) =>
      pixel >= (i % 2 ? top : left) - 0.5 && pixel <= (i % 2 ? bottom : right) + 0.5 ? pixel : NaN,
    )
    if (dotted.length)
      front.push(dots(dotted, stroke, line.x.length < FEW_POINTS || !isDotted ? 4.5 : 3))
    const marked = line.band?.non_finite.map((count) => (count ? NaN : 0)) ?? whole.raw
    marks.push(...nonFiniteMarks(result, whole.x, marked, stroke))
    marks.push(...line.restarts.flatMap((place) => restartMark(result, place, stroke)))
  }
  const { muted: info, warning, danger: error } = look.theme
  for (const { step, severity } of look.claims) {
    if (step !== null) marks.push(...findingMark(result, step, { info, warning, error }[severity]))
  }
  for (const value of look.thresholds) {
    const y = Math.round(result.y(value)) + 0.5
    marks.push({
      points: [left, y, right, y],
      stroke: look.theme.danger,
      dash: [5, 4],
      clipped: true,
    })
  }
  return { ...result, shapes: [...result.shapes, ...behind, ...front, ...marks] }
}

/** The points between two gaps, which no stroke would show. */
function isolated(points: number[]): number[] {
  const isDrawn = (i: number) =>
    i >= 0 && i < points.length && !Number.isNaN(points[i] + points[i + 1])
  const found: number[] = []
  for (let i = 0; i < points.length; i += 2) {
    if (isDrawn(i) && !isDrawn(i - 2) && !isDrawn(i + 2)) found.push(points[i], points[i + 1])
  }
  return found
}
