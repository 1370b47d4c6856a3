/** Tensors, lines and thresholds as text. */
import type { Schemas } from '@/api/client'
import { i18n } from '@/i18n'
import { formatCount, formatValue } from '@/lib/format'

type Tensor = Schemas['TensorFacts']
export type Line = Pick<Schemas['SourceLine'], 'file' | 'number'>

const ODD = { nan: 'NaN', positive_infinity: '+∞', negative_infinity: '−∞' } as const
const SIGNS: Record<string, string> = { gt: '>', lt: '<', ge: '≥' }

export const keyOf = ({ side, slot }: Pick<Tensor, 'side' | 'slot'>) => `${side}:${slot}`
export const lineKey = ({ file, number }: Line) => `${file}:${number}`
export const fileName = (file: string) => file.split(/[/\\]/).pop()!
export const shortLine = ({ file, number }: Line) => `${fileName(file)}:${number}`

export function parseLine(key: string): Line | undefined {
  const found = /^(.+):(\d{1,9})$/s.exec(key)
  return found ? { file: found[1], number: Number(found[2]) } : undefined
}

/** `3 NaN`, or only `NaN` where the dump has not counted. */
export const oddities = (tensor: Tensor) =>
  Object.entries(ODD).flatMap(([name, label]) => {
    const count = tensor[name as keyof typeof ODD]
    return count ? [count > 0 ? `${formatCount(count)} ${label}` : label] : []
  })

/** `max_gt` is `max >`. */
export function parameterLabel(name: string) {
  const [, stem, sign] = /^(.*?)(?:_(gt|lt|ge))?$/.exec(name)!
  const { t, te } = i18n.global
  const key = `watchParameters.${stem}`
  return `${te(key) ? t(key) : stem} ${SIGNS[sign] ?? ''}`.trim()
}

export const parameterText = (name: string, value: number | null) =>
  `${parameterLabel(name)} ${value === null ? '' : formatValue(value, 8)}`.trim()
