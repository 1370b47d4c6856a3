/** The two lines of text on each item, and the size that they need. */
import type { Schemas } from '@/api/client'
import { i18n } from '@/i18n'
import { formatCount } from '@/lib/format'
import { fontOf, type Label, type Theme } from '@/plot/scene'

export type Item = Schemas['GraphItem']

export interface Caption {
  title: string
  note: string
  titleWidth: number
  noteWidth: number
  width: number
  height: number
}

export const TITLE = { bold: true, size: 12 }
export const NOTE = { size: 10.5 }
export const CHEVRON_ROOM = 26
export const COUNT_ROOM = 44
const [LEAST_WIDTH, WIDEST_TEXT, PADDING] = [72, 220, 14]
const BOXES = new Set(['scope', 'repeat', 'block', 'part'])

export const isBox = ({ form }: Schemas['ItemLabel']) => BOXES.has(form)

/** What an item is called, and what it is. A number alone makes a poor title. */
export function wording(item: Schemas['ItemLabel']): [title: string, note: string] {
  const { t } = i18n.global
  const { form, name, type } = item
  if (form === 'operator') return [type || name, type && !isTelling(name, type) ? '' : name]
  if (form === 'block' || (form === 'repeat' && !name)) return [name || t('boxes.block'), type]
  if (form === 'part') return [name || t('boxes.part'), '']
  if (form === 'repeat') return type ? [type, name] : [name, '']
  if (form === 'scope') return type && /^\d+$/.test(name) ? [type, name] : [name, type]
  return [name || t(`boxes.${form}`), form === 'missing' ? t('boxes.missing') : type]
}

/** A name such as `Add-op3` or `node_add_2` says no more than the type. */
function isTelling(name: string, type: string): boolean {
  const bare = (text: string) => text.toLowerCase().replace(/^node_|^\w+::|-op\d+$|[\W_\d]/g, '')
  return bare(name) !== bare(type)
}

export function captioner(theme: Theme): (item: Item) => Caption {
  const pen = document.createElement('canvas').getContext('2d')!

  function fitted(text: string, style: Partial<Label>): [string, number] {
    pen.font = fontOf(style, theme)
    const { width } = pen.measureText(text)
    if (width <= WIDEST_TEXT) return [text, width]
    const kept = Math.floor(((text.length * WIDEST_TEXT) / width - 2) / 2)
    return fitted(`${text.slice(0, kept)}…${text.slice(text.length - kept)}`, style)
  }

  return (item) => {
    const [heading, sort] = wording(item)
    const size = isBox(item)
      ? i18n.global.t('graph.nodes', { n: formatCount(item.size) }, item.size)
      : item.weights
    const [title, titleWidth] = fitted(heading, TITLE)
    const [note, noteWidth] = fitted([sort, size].filter(Boolean).join(' · '), NOTE)
    const room =
      PADDING + (isBox(item) ? CHEVRON_ROOM : PADDING) + (item.count > 1 ? COUNT_ROOM : 0)
    const width = Math.ceil(Math.max(LEAST_WIDTH, Math.max(titleWidth, noteWidth) + room))
    return { title, note, titleWidth, noteWidth, width, height: note ? 38 : 26 }
  }
}
