import { cellText, literal, spelled, type Cell } from './cells'

/** What was dragged over on a column's axis: a range of numbers, other values, and having none. */
export interface Brush {
  column: string
  range?: [number, number]
  values: Exclude<Cell, undefined | string[]>[]
  missing?: boolean
}

export function isBrush(value: unknown): value is Brush {
  const { column, range, values } = (value ?? {}) as Brush
  const isRange = Array.isArray(range) && range.length === 2 && range.every(Number.isFinite)
  return (
    typeof column === 'string' &&
    Array.isArray(values) &&
    values.every((one) => one === null || typeof one !== 'object') &&
    (isRange || (range === undefined && (values.length > 0 || !!(value as Brush).missing)))
  )
}

/** A brush in the filter language. */
export function asFilter({ column, range, values, missing }: Brush): string {
  const name = spelled(column)
  return [
    range && `${range[0]} <= ${name} <= ${range[1]}`,
    values.length && `${name} in [${values.map(literal).join(', ')}]`,
    missing && `${name} is missing`,
  ]
    .filter(Boolean)
    .join(' or ')
}

export function describe({ column, range, values, missing }: Brush): string {
  const span = range ? [range.map((end) => cellText(end)).join(' … ')] : []
  return `${column}: ${[...span, ...values.map((one) => cellText(one)), ...(missing ? ['–'] : [])].join(', ')}`
}
