import { column, type Column, type FORMATS } from '@/components/tables/columns'
import { i18n } from '@/i18n'

export const own = (key: string, format: keyof typeof FORMATS, more: Partial<Column> = {}) =>
  column(key, format, { title: i18n.global.t(`operatorColumns.${key}`), ...more })

/** Its values are the keys of a group of messages. */
export const named = (key: string, group: string) =>
  own(key, 'text', { text: (value: string) => i18n.global.t(`${group}.${value}`) })

/** Steps and ranks are listed only where they tell rows apart. */
export const placeColumns = (rows: { step: number; rank: number }[]) =>
  (['step', 'rank'] as const)
    .filter((key) => rows.some((row) => row[key] !== rows[0][key]))
    .map((key) => own(key, 'step'))

export const tensorName = ({ direction, slot }: { direction: string; slot: number }) =>
  i18n.global.t(`operatorTensors.${direction}`, [slot])
