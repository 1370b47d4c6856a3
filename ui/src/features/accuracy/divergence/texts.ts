/** How verdicts and errors are shown. */
import type { Schemas } from '@/api/client'
import { column, type Column, type FORMATS } from '@/components/tables/columns'
import { i18n } from '@/i18n'

export type Verdict = Schemas['CallVerdict']['verdict']

export const TONES: Partial<Record<Verdict, string>> = {
  makes: 'danger',
  passes: 'warning',
  equal: 'good',
  rounding: 'good',
}

/** An infinite error comes as text. */
export const amount = (error: number | string | null) => (error === null ? null : Number(error))

export const own = (key: string, format: keyof typeof FORMATS, more: Partial<Column> = {}) =>
  column(key, format, { title: i18n.global.t(`comparisonColumns.${key}`), ...more })

/** A column of keys of the messages in `names`. */
export const named = (key: string, names: string) =>
  own(key, 'text', { text: (value: string) => i18n.global.t(`${names}.${value}`) })
