/** Two ways to divide steps. Either adds up to each step's duration. */
import type { Schemas } from '@/api/client'
import { i18n } from '@/i18n'
import { PART_COLORS, PARTS } from './palette'
import type { Layer } from './stepBars'

type Step = Schemas['ProfileStep']

const PHASE_COLORS = {
  interval_ns: PART_COLORS.input,
  forward_backward_ns: PART_COLORS.compute,
  tail_ns: PART_COLORS.communication,
}

function withRest(steps: Step[], layers: Layer[]): Layer[] {
  const values = steps.map((step, place) =>
    layers.reduce((rest, layer) => Math.max(rest - layer.values[place], 0), step.duration_ns),
  )
  return [...layers, { label: i18n.global.t('parts.unknown'), color: '#c9ced8', values }]
}

export const partLayers = (steps: Step[]) =>
  withRest(
    steps,
    PARTS.map((part) => ({
      label: i18n.global.t(`parts.${part}`),
      color: PART_COLORS[part],
      values: steps.map(({ split }) => split?.[part] ?? 0),
    })),
  )

export const phaseLayers = (steps: Step[]) =>
  withRest(
    steps,
    Object.entries(PHASE_COLORS).map(([phase, color]) => ({
      label: i18n.global.t(`profileColumns.${phase}`),
      color,
      values: steps.map((step) => step[phase as keyof typeof PHASE_COLORS] ?? 0),
    })),
  )
