/** The columns of tables of results. Their keys are the server's. */
import { i18n } from '@/i18n'
import {
  formatAmount,
  formatBytes,
  formatCount,
  formatNanoseconds,
  formatShare,
  formatValue,
} from '@/lib/format'

export type Row = Record<string, unknown>

export interface Column {
  key: string
  title: string
  text: (value: never, row: Row) => string
  isNumber: boolean
  /** The colour of a bar that shows the value against the column's greatest. */
  bar?: string | ((value: number) => string)
  /** The value of a full bar, if that is not the greatest. */
  full?: number
}

const signed = (time: number) => (time > 0 ? '+' : '') + formatNanoseconds(time)
const NUMBERS = {
  time: (time: number) => formatNanoseconds(time),
  change: signed,
  count: formatCount,
  bytes: (bytes: number) => formatBytes(bytes),
  share: formatShare,
  amount: formatAmount,
  value: (value: number) => formatValue(value, 3),
  /** Of a step or a rank. Even 0 says something. */
  step: String,
  speed: (bytes: number) => `${formatBytes(bytes)}/s`,
}
const TEXTS = {
  text: (text: string) => text.split('\n', 1)[0],
  list: (names: string[]) => names.join(', '),
  flag: (isSo: boolean) => (isSo ? '✓' : ''),
}
export const FORMATS = { ...NUMBERS, ...TEXTS }

export const column = (
  key: string,
  format: keyof typeof FORMATS,
  more: Partial<Column> = {},
): Column => ({
  key,
  text: FORMATS[format],
  isNumber: format in NUMBERS,
  ...more,
  title: more.title ?? i18n.global.t(`profileColumns.${key}`),
})

/** What was not recorded stays undefined. */
export const shown = (format: keyof typeof NUMBERS, value: number | null | undefined) =>
  value === null || value === undefined ? undefined : NUMBERS[format](value)

const isBlank = (value: unknown, { text }: Column) =>
  text === String ? value === null : !value || (Array.isArray(value) && !value.length)

/** The first, and those of the others that say something in some row. */
export const telling = (columns: Column[], rows: Row[]) =>
  columns.filter((one, place) => !place || rows.some((row) => !isBlank(row[one.key], one)))

/** What is missing comes last in either order. */
export function sorted(rows: Row[], key: string, isAscending: boolean): Row[] {
  const known = rows.filter((row) => row[key] !== null && row[key] !== undefined)
  const order = (a: Row, b: Row) => Number(a[key]! > b[key]!) - Number(a[key]! < b[key]!)
  known.sort((a, b) => (isAscending ? order(a, b) : order(b, a)))
  return [...known, ...rows.filter((row) => row[key] === null || row[key] === undefined)]
}
