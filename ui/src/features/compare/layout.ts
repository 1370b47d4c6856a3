/** Where the run table's columns lie. Only the rows and columns in view exist in the page. */
import { countUpTo } from '@/lib/search'
import type { Column } from '@/state/useColumns'

export const ROW_HEIGHT = 32
export const NAME_WIDTH = 270

/** A column's name without its group. */
export const titleOf = ({ name, group }: Column) =>
  name.startsWith(`${group}:`) ? name.slice(group.length + 1) : name

const WIDE =
  /^(run:(note|tags|label|began)|origin:(command|folder|git\.commit|platform)|data:.*path|loss_function|network)$/

export function widthOf(column: Column): number {
  if (column.name === 'pipeline:stages') return 440
  const least = WIDE.test(column.name) ? 150 : 84
  return Math.min(Math.max(Math.ceil(titleOf(column).length * 7.2) + 36, least), 260)
}

/** The left edge of each column, and last the right edge of all. */
export function edgesOf(columns: Column[], start: number): number[] {
  const edges = [start]
  for (const column of columns) edges.push(edges.at(-1)! + widthOf(column))
  return edges
}

/** The first and one past the last of the columns that overlap a stretch. */
export const between = (edges: number[], from: number, to: number) => [
  Math.max(countUpTo(edges, from) - 1, 0),
  Math.min(countUpTo(edges, to), edges.length - 1),
]

/** A window widened to whole blocks, so that a little scrolling needs no new request. */
export const inBlocks = (from: number, to: number, block: number) => [
  Math.max(Math.floor(from / block - 0.5), 0) * block,
  Math.ceil(to / block + 0.5) * block,
]
