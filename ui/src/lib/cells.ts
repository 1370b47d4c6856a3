/** The values in the run table, as the server sends them. Undefined means that a run has none. */
import { formatValue } from './format'

export type Cell = number | string | boolean | null | string[] | undefined

/** JSON has no non-finite numbers, so they come as these words. */
const NON_FINITE = new Map([
  ['NaN', 'nan'],
  ['Infinity', 'inf'],
  ['-Infinity', '-inf'],
])

export const isNonFinite = (cell: Cell) => typeof cell === 'string' && NON_FINITE.has(cell)

export const cellOf = (values: Record<string, unknown>, column: string) =>
  (Object.hasOwn(values, column) ? values[column] : undefined) as Cell

export function cellText(cell: Cell, digits = 4): string {
  if (cell === undefined) return '–'
  if (Number.isInteger(cell) && Math.abs(cell as number) < 1e12)
    return formatValue(cell as number, 12)
  if (typeof cell === 'number' || isNonFinite(cell)) return formatValue(cell as number, digits)
  return Array.isArray(cell) ? cell.join(', ') : String(cell)
}

/** A column's name as a filter spells it. */
export const spelled = (column: string) =>
  /^[a-z_][\w./:@-]*$/i.test(column) &&
  !/^(and|or|not|in|is|contains|matches|true|false|null|none|nan|inf)$/i.test(column)
    ? column
    : `\`${column.replaceAll('`', '``')}\``

/** A value as a filter spells it. Integers that JavaScript would round have come as text. */
export function literal(cell: Exclude<Cell, undefined | string[]>): string {
  if (typeof cell !== 'string' || /^-?\d{16,19}$/.test(cell)) return String(cell)
  return NON_FINITE.get(cell) ?? `"${cell.replace(/[\\"]/g, '\\$&')}"`
}
