/** From the server's cells to a map: steps along x, and the places of parameters down y. */
import type { Schemas } from '@/api/client'
import { countUpTo } from '@/lib/search'
import { CHARACTER_WIDTH, plot, type Plot, type Size } from '@/plot/axes'
import { extent } from '@/plot/ranges'
import type { Box, Shape, Theme } from '@/plot/scene'
import type { Shading } from './shading'

export type Cells = Schemas['GradientMap'] & { names: string[] }

export interface Cell {
  name: string
  step: number
  value: number
}

export interface MapPlot extends Plot {
  /** At a pixel. */
  cellAt: (x: number, y: number) => Cell | undefined
}

/** Pixels, and characters. */
export const [LEAST_CELL, LONGEST_NAME] = [3, 34]
const [LABEL_HEIGHT, LEAST_FRAMED] = [13, 10]

const shortened = (name: string) =>
  name.length > LONGEST_NAME ? `…${name.slice(1 - LONGEST_NAME)}` : name

/** A column of one step is centred on it. */
function edgesOf({ columns, last_step }: Cells): number[] {
  const gaps = columns.slice(1).map((step, place) => step - columns[place])
  const half = (last_step === columns.at(-1) ? (extent(gaps)?.[0] ?? 1) : 1) / 2
  return [...columns.map((step) => step - half), last_step! + half]
}

const corners = ({ left, top, right, bottom }: Box) =>
  [left, top, right, top, right, bottom, left, bottom, left, top, NaN, NaN] as const

const isPale = (color: string) =>
  [0.3, 0.6, 0.1].reduce(
    (sum, weight, channel) => sum + weight * parseInt(color.substr(1 + 2 * channel, 2), 16),
    0,
  ) > 135

/** `marked` are steps. The cells must have a row and a column. */
export function drawMap(
  size: Size,
  cells: Cells,
  { colorOf, format }: Shading,
  theme: Theme,
  marked: number[] = [],
  chosen: Partial<Cell> = {},
): MapPlot {
  const { names, columns } = cells
  const [across, down] = [edgesOf(cells), [...cells.rows, names.length]]
  const stride = Math.ceil((names.length * LABEL_HEIGHT) / Math.max(size.height - 34, 1))
  const result = plot(
    size,
    { range: [across[0], across.at(-1)!], unit: 'count' },
    { range: [names.length, 0], unit: 'count' },
    { ...theme, grid: theme.surface },
    names.flatMap((name, at) => (at % stride ? [] : { value: at + 0.5, label: shortened(name) })),
  )
  const { x, y, frame } = result
  const [xs, ys] = [across.map((edge) => Math.round(x(edge))), down.map((at) => Math.round(y(at)))]
  const gap = Number(Math.min((xs.at(-1)! - xs[0]) / columns.length, ys[1] - ys[0]) > LEAST_FRAMED)

  function cellOf(row: number, column: number): Cell | undefined {
    const place = row * columns.length + column
    const name = names[cells.parameter[place]]
    if (name === undefined || column < 0 || column >= columns.length) return undefined
    return { name, step: cells.step[place], value: Number(cells.value[place]) }
  }
  const boxOf = (row: number, column: number): Box => ({
    left: Math.min(xs[column], xs[column + 1] - 2),
    right: xs[column + 1] - gap,
    top: ys[row],
    bottom: ys[row + 1] - gap,
  })

  const fills = new Map<string, number[]>()
  const labels: Shape[] = []
  cells.rows.forEach((_, row) =>
    columns.forEach((_, column) => {
      const cell = cellOf(row, column)
      if (!cell) return
      const [box, fill] = [boxOf(row, column), colorOf(cell.value)]
      if (!fills.has(fill)) fills.set(fill, [])
      fills.get(fill)!.push(...corners(box))
      if (box.bottom - box.top < LABEL_HEIGHT - 1 || box.right - box.left < 9 * CHARACTER_WIDTH)
        return
      const middle = { x: (box.left + box.right) / 2, y: (box.top + box.bottom + 1) / 2 }
      const color = isPale(fill) ? '#1b2130' : '#ffffff'
      labels.push({ text: format(cell.value), ...middle, color, anchor: 'middle' })
    }),
  )
  // Where thin columns overlap, the rarer colour lies on top.
  const painted = [...fills].sort(([, a], [, b]) => b.length - a.length)
  const marks: Shape[] = marked
    .map((step) => x(step))
    .filter((at) => at >= frame.left && at <= frame.right)
    .map((at) => ({ points: [at - 6, 1, at + 6, 1, at, 9], fill: theme.text }))
  const row = countUpTo(cells.rows, names.indexOf(chosen.name ?? '')) - 1
  if (row >= 0) {
    const box = { ...frame, top: ys[row] - 0.5, bottom: ys[row + 1] - gap + 0.5 }
    marks.push({ points: [...corners(box)], stroke: theme.accent, width: 1.5 })
  }
  return {
    ...result,
    shapes: [
      ...result.shapes,
      ...painted.map(([fill, points]) => ({ points, fill })),
      ...labels,
      ...marks,
    ],
    cellAt: (atX, atY) =>
      cellOf(countUpTo(ys, atY) - 1, Math.min(countUpTo(xs, atX), columns.length) - 1),
  }
}
