<script setup lang="ts">
/** Some figures of one parameter. The legend has their values at the pointer, or at the chosen step. */
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import type { Schemas } from '@/api/client'
import ChartCard from '@/components/ChartCard.vue'
import { formatValue } from '@/lib/format'
import { nearestIndex } from '@/lib/search'
import { placed, plot, type Plot, type Size } from '@/plot/axes'
import { nonFiniteMarks } from '@/plot/marks'
import PlotCursor from '@/plot/PlotCursor.vue'
import { extent, padded } from '@/plot/ranges'
import { dots, type Shape } from '@/plot/scene'
import { useAppearance } from '@/state/appearance'
import { useGradientSettings } from './settings'

const props = defineProps<{
  title: string
  curves: Schemas['GradientCurve'][]
  /** Gives the curves with every step, for the download. */
  allCurves: () => Promise<Schemas['GradientCurve'][]>
  prefersLog: boolean
}>()

const MOST_DOTS = 40

const [appearance, settings, { t }] = [useAppearance(), useGradientSettings(), useI18n()]
const lines = computed(() =>
  props.curves.map(({ figure, step, value }, index) => ({
    figure,
    steps: step,
    values: value.map(Number),
    label: t(`gradientCurves.${figure}`),
    color: appearance.colorOf(index),
  })),
)

function draw(size: Size): Plot {
  const [all, { theme }] = [lines.value.flatMap(({ values }) => values), appearance]
  const isLog = props.prefersLog && !!extent(all, true)
  const range = padded(extent(lines.value.flatMap(({ steps }) => steps))!, false, 0.02)
  const heights = padded(extent(all, isLog) ?? [0, 1], isLog, 0.08)
  const result = plot(
    size,
    { range, unit: 'count' },
    { range: heights, unit: 'value', isLog },
    theme,
  )
  const shapes = lines.value.toReversed().flatMap(({ steps, values, color }): Shape[] => {
    const points = placed(result, steps, values)
    return [
      { points, stroke: color, width: 1.25 },
      ...(steps.length > MOST_DOTS ? [] : [dots(points, color, 4)]),
      ...nonFiniteMarks(result, steps, values, theme.danger),
    ]
  })
  const at = result.x(settings.step ?? NaN)
  const { top, bottom } = result.frame
  const chosen = { points: [at, top, at, bottom], stroke: theme.muted, dash: [2, 3], clipped: true }
  return { ...result, shapes: [...result.shapes, ...shapes, chosen] }
}

const nearest = (index: number, at = settings.step ?? Infinity) =>
  nearestIndex(lines.value[index].steps, at)
async function table() {
  const curves = await props.allCurves()
  const rows = curves.flatMap(({ figure, step, value }) =>
    step.map((at, i) => [figure, at, value[i]]),
  )
  return [['figure', 'step', 'value'], ...rows]
}
</script>

<template>
  <ChartCard
    :title
    :draw
    :legend="lines"
    :table
    zoomable
    @zoom="settings.steps = $event"
    @pick="settings.step = lines[0].steps[nearest(0, $event)]"
  >
    <template #default="{ plot: drawn, pointer }">
      <PlotCursor :plot="drawn" :at="drawn.x.invert(pointer.x)" />
    </template>
    <template #figure="{ index, x }">
      {{ formatValue(lines[index].values[nearest(index, x)], 3) }}
    </template>
  </ChartCard>
</template>
