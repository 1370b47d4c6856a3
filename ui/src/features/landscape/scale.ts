/** How a loss becomes a height and a colour. */
import type { Schemas } from '@/api/client'
import { heatOf } from '@/features/tensors/heat'
import { formatValue } from '@/lib/format'
import { ticks } from '@/plot/axes'
import type { Box, Shape, Theme } from '@/plot/scene'

export type Terrain = Schemas['Terrain']

export interface LossScale {
  /** From 0 at the least loss to 1 at the greatest. NaN for what is not finite. */
  level: (loss: number | string) => number
  loss: (level: number) => number
  marks: { level: number; label: string }[]
}

const heat = heatOf(0, 1)
const BAR = { width: 10, gap: 12, steps: 48 }
export const LEGEND_WIDTH = 68

export const colorOf = (level: number, light = 1) =>
  `rgb(${heat.rgb(level).map((channel) => Math.round(channel * light))})`

/** A logarithm needs positive losses. With any other, the scale is linear. */
export function lossScale(terrains: Terrain[], wantsLog: boolean): LossScale {
  const ends = terrains
    .flatMap((one) => [one.least_loss, one.greatest_loss])
    .filter((end) => end !== null)
  const [low, top] = ends.length ? [Math.min(...ends), Math.max(...ends)] : [0, 1]
  const high = top > low ? top : low + (Math.abs(low) || 1)
  const isLog = wantsLog && low > 0
  const [there, back] = isLog ? [Math.log, Math.exp] : [Number, Number]
  const [start, span] = [there(low), there(high) - there(low)]
  const level = (loss: number | string) =>
    Number.isFinite(Number(loss)) ? (there(Math.max(Number(loss), low)) - start) / span : NaN
  return {
    level,
    loss: (share) => back(start + share * span),
    marks: ticks({ range: [low, high], unit: 'value', isLog }, 6).map(({ value }) => ({
      level: level(value),
      label: formatValue(value),
    })),
  }
}

/** A bar of the colours, to the right of a frame. */
export function legend({ right, top, bottom }: Box, scale: LossScale, theme: Theme): Shape[] {
  const left = right + BAR.gap
  const y = (level: number) => bottom + (top - bottom) * level
  return [
    ...Array.from({ length: BAR.steps }, (_, step) => ({
      box: {
        left,
        right: left + BAR.width,
        top: y((step + 1) / BAR.steps) - 0.5,
        bottom: y(step / BAR.steps),
      },
      radius: 0,
      fill: colorOf((step + 0.5) / BAR.steps),
    })),
    ...scale.marks.map(({ level, label }) => ({
      text: label,
      x: left + BAR.width + 5,
      y: y(level),
      color: theme.muted,
    })),
  ]
}
