import { placed, plot, type Plot, type Size } from '@/plot/axes'
import { nonFiniteMarks, restartMark } from '@/plot/marks'
import { extent, padded, withoutBlowUp, type Range } from '@/plot/ranges'
import { dots, type Shape, type Theme } from '@/plot/scene'

export interface Line {
  label: string
  color: string
  values: number[]
}

/** `levels` are drawn dashed, and stay in view. `parting` is the step that gets a flag. */
export interface Lines {
  steps: number[]
  lines: Line[]
  levels: number[]
  parting: number | null
  band?: { color: string; low: number[]; high: number[] }
  zoom?: Range
}

export function drawLines(size: Size, given: Lines, theme: Theme): Plot {
  const { steps, lines, levels, parting, band } = given
  const across = given.zoom ?? padded(extent(steps) ?? [0, 1], false, 0)
  const isInView = (_: number, place: number) =>
    steps[place] >= across[0] && steps[place] <= across[1]
  const columns = [...lines.map((line) => line.values), band?.low ?? [], band?.high ?? []]
  const values = [...levels, ...columns.flatMap((column) => column.filter(isInView))]
  const range = padded(withoutBlowUp(values, levels) ?? extent(values) ?? [0, 1], false, 0.06)
  const result = plot(size, { range: across, unit: 'count' }, { range, unit: 'value' }, theme)

  const { left, right } = result.frame
  const dashed = levels.map((level): Shape => {
    const at = Math.round(result.y(level)) + 0.5
    return { points: [left, at, right, at], stroke: theme.muted, dash: [4, 4] }
  })
  const drawn = lines.toReversed().flatMap(({ values, color }): Shape[] => {
    const points = placed(result, steps, values)
    const line = { points, stroke: color, width: 1.5, clipped: true }
    return [
      steps.length > 1 ? line : dots(points, color, 6),
      ...nonFiniteMarks(result, steps, values, color),
    ]
  })
  const around =
    band &&
    placed(result, [...steps, ...steps.toReversed()], [...band.low, ...band.high.toReversed()])
  const area = around ? [{ points: around, fill: band.color, opacity: 0.2, clipped: true }] : []
  const flag = parting === null ? [] : restartMark(result, parting, theme.danger)
  return { ...result, shapes: [...result.shapes, ...area, ...dashed, ...drawn, ...flag] }
}
