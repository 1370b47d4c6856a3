/** What the colours of a graph mean. */
import { mixed } from '@/lib/colors'
import { formatAmount, formatBytes, formatNanoseconds, formatValue } from '@/lib/format'
import type { Theme } from '@/plot/scene'
import type { Item } from './captions'

/** Okabe and Ito's hues, as for runs. They are mixed with the surface, so they suit both themes. */
export const FAMILY_COLORS: Partial<Record<Item['family'], string>> = {
  convolution: '#0072b2',
  product: '#56b4e9',
  attention: '#d55e00',
  recurrent: '#882255',
  embedding: '#cc79a7',
  normalization: '#e69f00',
  activation: '#009e73',
  pooling: '#7a68d9',
}

/** Where an item has several marks, the first gives it its colour. */
export const MARK_COLORS = {
  hit: '#b5379b',
  nonFinite: '#d6402b',
  makes: '#d6402b',
  extra: '#009e73',
  missing: '#7a68d9',
  watched: '#e69f00',
  added: '#009e73',
  removed: '#d6402b',
  changed: '#e69f00',
  reduced: '#d55e00',
  cast: '#56b4e9',
  upstream: '#0072b2',
  downstream: '#e69f00',
  redistribution: '#d55e00',
  communication: '#e69f00',
  sharded: '#009e73',
}
export type Mark = keyof typeof MARK_COLORS

export const marksOf = (item: Item) =>
  (Object.keys(MARK_COLORS) as Mark[]).filter((mark) => item.marks[mark])

/** The values that an overlay's colours span. */
export interface Scale {
  overlay: string
  least: number
  most: number
  isLog?: boolean
}

export function scaleOf(overlay: string, items: Item[]): Scale | undefined {
  const values = items.flatMap(({ value }) => value ?? [])
  const end = (pick: typeof Math.min) => values.reduce((a, b) => pick(a, b), 0)
  return overlay ? { overlay, least: end(Math.min), most: end(Math.max) } : undefined
}

export function shareOf({ least, most, isLog }: Scale, value: number) {
  if (isLog) return Math.log(Math.max(value, least) / least) / Math.log(most / least)
  return most > least ? (value - least) / (most - least) : 0
}

export const heat = (theme: Theme, share: number) => mixed(theme.surface, '#ee6a1c', share * 0.8)

const FORMATS: Record<string, (value: number) => string> = {
  memory: formatBytes,
  time: formatNanoseconds,
  error: (error) => formatValue(error, 2),
}

export const valueText = ({ overlay }: Scale, value: number) =>
  (FORMATS[overlay] ?? formatAmount)(value)
