/** A table of values as colours. The axes count places, since the numbers may have gaps. */
import { CHARACTER_WIDTH, plot, ticks, type Plot, type Size, type Tick } from '@/plot/axes'
import { colorAt, isDark } from '@/plot/heat'
import { extent, type Range } from '@/plot/ranges'
import type { Shape, Theme } from '@/plot/scene'
import { nearestIndex } from '@/lib/search'

export interface Grid {
  /** The numbers along x, and those down y. */
  columns: number[]
  rows: number[]
  /** What those two count. */
  names: [string, string]
  /** By column, then by row. */
  values: (number | null | undefined)[][]
  format: (value: number) => string
  /** It is the low values that get the dark colours. */
  isLowBad?: boolean
  /** The places of the columns that get a mark. */
  marked?: number[]
}

export interface Cell {
  column: number
  row: number
  value: number
}

const SHADES = 48
/** Cells that would be thinner are merged. */
const LEAST_PIXELS = 3

const known = ({ values }: Grid) => values.flat().filter((value) => typeof value === 'number')

/** The palest and the darkest value. They are at least a tenth apart, so that noise stays pale. */
export function scaleOf(grid: Grid): Range {
  const [low, high] = extent(known(grid)) ?? [0, 1]
  const width = Math.max(high - low, high / 10) || 1
  return grid.isLowBad ? [high, high - width] : [low, low + width]
}

/** Of the cells in a block, the one that is farthest from the usual. So no outlier is lost. */
export function mostUnusual(grid: Grid, usual: number, columns: Range, rows: Range) {
  let found: Cell | undefined
  for (let column = columns[0]; column < columns[1]; column++)
    for (let row = rows[0]; row < rows[1]; row++) {
      const value = grid.values[column]?.[row]
      if (typeof value !== 'number') continue
      if (!found || Math.abs(value - usual) > Math.abs(found.value - usual))
        found = { column, row, value }
    }
  return found
}

function placeTicks(name: string, numbers: number[], [first, last]: Range, count: number): Tick[] {
  const range: Range = [numbers[first] - 0.5, numbers[last] + 0.5]
  const places =
    last - first < count
      ? numbers.map((_, place) => place).slice(first, last + 1)
      : ticks({ range, unit: 'count' }, count).map(({ value }) => nearestIndex(numbers, value))
  return [...new Set(places)].map((place) => ({ value: place, label: `${name} ${numbers[place]}` }))
}

export interface HeatPlot extends Plot {
  cellAt: (x: number, y: number) => Cell | undefined
}

/** `shown` are the places of the first and the last column. */
export function drawHeatMap(size: Size, grid: Grid, shown: Range, theme: Theme): HeatPlot {
  const [first, last] = shown
  const result = plot(
    size,
    { range: [first - 0.5, last + 0.5], unit: 'count' },
    { range: [grid.rows.length - 0.5, -0.5], unit: 'count' },
    { ...theme, grid: theme.surface },
    placeTicks(grid.names[1], grid.rows, [0, grid.rows.length - 1], size.height / 24),
    placeTicks(grid.names[0], grid.columns, shown, size.width / 72),
  )
  const { x, y, frame } = result
  const [across, down] = [x(1) - x(0), y(1) - y(0)].map((pitch) => Math.ceil(LEAST_PIXELS / pitch))
  const sorted = Float64Array.from(known(grid)).sort()
  const [usual, [low, high]] = [sorted[sorted.length >> 1], scaleOf(grid)]

  function cellAt(atX: number, atY: number) {
    const column = first + Math.floor((Math.min(Math.round(atX), last) - first) / across) * across
    const row = Math.floor(Math.round(atY) / down) * down
    return mostUnusual(
      grid,
      usual,
      [column, Math.min(column + across, last + 1)],
      [row, row + down],
    )
  }

  const gap = Number(Math.min(x(across) - x(0), y(down) - y(0)) > 10)
  const shades = Array.from({ length: SHADES + 1 }, (): number[] => [])
  const labels: Shape[] = []
  for (let column = first; column <= last; column += across)
    for (let row = 0; row < grid.rows.length; row += down) {
      const cell = cellAt(column, row)
      if (!cell) continue
      const share = (cell.value - low) / (high - low)
      const [left, top] = [x(column - 0.5), y(row - 0.5)].map(Math.round)
      const right = Math.round(Math.min(x(column + across - 0.5), frame.right)) - gap
      const bottom = Math.round(Math.min(y(row + down - 0.5), frame.bottom)) - gap
      const corners = [left, top, right, top, right, bottom, left, bottom]
      shades[Math.round(share * SHADES)].push(...corners, NaN, NaN)
      if (bottom - top >= 14 && right - left > 9 * CHARACTER_WIDTH) {
        const middle = { x: (left + right) / 2, y: (top + bottom) / 2, anchor: 'middle' as const }
        const color = share > 0.6 !== isDark(theme) ? '#ffffff' : '#1b2130'
        labels.push({ text: grid.format(cell.value), ...middle, color })
      }
    }
  const cells = shades.map((points, shade) => ({ points, fill: colorAt(shade / SHADES, theme) }))
  const marks = (grid.marked ?? [])
    .filter((place) => place >= first && place <= last)
    .map((place) => ({ points: [x(place) - 6, 1, x(place) + 6, 1, x(place), 9], fill: theme.text }))
  return { ...result, cellAt, shapes: [...result.shapes, ...cells, ...labels, ...marks] }
}
