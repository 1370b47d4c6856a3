/** The colours of a map of gradients. */
import { colorAt, isDark } from '@/plot/heat'
import { NON_FINITE_COLOR } from '@/features/tensors/heat'
import { mixed } from '@/lib/colors'
import { formatShare, formatValue } from '@/lib/format'
import type { LegendEntry } from '@/plot/export'
import type { Theme } from '@/plot/scene'

export interface Shading {
  colorOf: (value: number) => string
  format: (value: number) => string
  legend: LegendEntry[]
}

/** The palest and the darkest value of the figures that are shares. Half the signs agree by chance. */
export const SHARES: Record<string, number[] | undefined> = {
  similarity: [1, 0.5],
  grad_zeros: [0, 1],
}
const SHADES = 48
/** In powers of ten: how far a scale may reach past the bulk of the values, and a relative one past 1. */
const [BEYOND, REACH] = [3, 2]

const stepped = (share: number, least = 0) =>
  Math.round(Math.min(Math.max(share, least), 1) * SHADES) / SHADES

/** Powers of ten. A few values that are only rounding, or that blew up, do not flatten the rest. */
export function decadesOf(values: number[]): [number, number] {
  const levels = Float64Array.from(values, (value) => Math.log10(Math.abs(value)))
  const sorted = levels.filter(Number.isFinite).sort()
  const at = (share: number) => sorted[Math.round((sorted.length - 1) * share)] ?? 0
  const low = at(0.1)
  return [low, Math.max(Math.min(at(1), at(0.9) + BEYOND), low + 1)]
}

export function shadingOf(
  figure: string,
  values: number[],
  isRelative: boolean,
  theme: Theme,
): Shading {
  const level = (value: number) => Math.log10(Math.abs(value))
  const spread = (low: number, high: number) =>
    [0, 0.25, 0.5, 0.75, 1].map((share) => low + share * (high - low))
  const shares = SHARES[figure]

  function scale(): [(value: number) => string, number[]] {
    if (shares) {
      const [pale, dark] = shares
      return [
        (value) => colorAt(stepped((value - pale) / (dark - pale)), theme),
        spread(pale, dark),
      ]
    }
    const [low, high] = isRelative ? [-REACH, REACH] : decadesOf(values)
    const blue = isDark(theme) ? '#6db8f2' : '#0b5fa5'
    const colorOf = (value: number) => {
      if (!value) return theme.muted
      if (!isRelative) return colorAt(stepped((level(value) - low) / (high - low)), theme)
      const share = stepped(level(value) / REACH, -1)
      return share < 0 ? mixed(colorAt(0, theme), blue, -share) : colorAt(share, theme)
    }
    return [colorOf, spread(low, high).map((power) => 10 ** power)]
  }

  const [finiteColor, stops] = scale()
  const colorOf = (value: number) =>
    Number.isFinite(value) ? finiteColor(value) : NON_FINITE_COLOR
  const format = (value: number, digits = 3) =>
    shares
      ? formatShare(value)
      : formatValue(value, digits) + (isRelative && isFinite(value) ? '×' : '')
  const legend = [
    ...(!shares && values.includes(0) ? [0] : []).concat(stops).map((value) => ({
      label: format(value, 2),
      color: colorOf(value),
    })),
    ...(values.every(Number.isFinite) ? [] : [{ label: 'NaN, ∞', color: NON_FINITE_COLOR }]),
  ]
  return { colorOf, format, legend }
}
