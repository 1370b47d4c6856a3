/** What the colours in a picture stand for, on screen and in a download. */
import { i18n } from '@/i18n'
import type { LegendEntry } from '@/plot/export'
import { FAMILY_COLORS, MARK_COLORS, marksOf, type Mark } from './palette'
import type { Look, Placed } from './scene'

export function overlayName(overlay: string): string {
  const attribute = /^attribute:(.*)/s.exec(overlay)
  return attribute ? attribute[1] : i18n.global.t(`overlays.${overlay || 'family'}`)
}

export function legendOf(items: Placed[], { scale, hasMarks }: Look): LegendEntry[] {
  const { t } = i18n.global
  const marks = new Set(items.flatMap(marksOf))
  const families = new Set<string>(
    scale || hasMarks ? [] : items.filter(({ isOpen }) => !isOpen).map(({ family }) => family),
  )
  return [
    ...Object.entries(MARK_COLORS)
      .filter(([mark]) => marks.has(mark as Mark))
      .map(([mark, color]) => ({ label: t(`marks.${mark}`), color })),
    ...Object.entries(FAMILY_COLORS)
      .filter(([family]) => families.has(family))
      .map(([family, color]) => ({ label: t(`families.${family}`), color })),
  ]
}
