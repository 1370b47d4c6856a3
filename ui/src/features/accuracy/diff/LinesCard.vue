<script setup lang="ts">
/** Lines over the steps that both sides have. The legend has their values at the pointer. */
import type { Schemas } from '@/api/client'
import ChartCard from '@/components/ChartCard.vue'
import { formatValue } from '@/lib/format'
import { nearestIndex } from '@/lib/search'
import type { Size } from '@/plot/axes'
import PlotCursor from '@/plot/PlotCursor.vue'
import { useAppearance } from '@/state/appearance'
import { drawLines, type Line } from './drawing'
import { useDiffSettings } from './settings'

const props = defineProps<{
  title: string
  curve: Schemas['DiffCurve']
  lines: Line[]
  /** Gives the lines with every step, for the download. */
  allLines: () => Promise<{ steps: number[]; lines: Line[] }>
  levels?: number[]
}>()

const [appearance, settings] = [useAppearance(), useDiffSettings()]

function draw(size: Size) {
  const { curve, lines, levels = [] } = props
  const given = { steps: curve.step, lines, levels, parting: curve.figures.parting_step }
  return drawLines(size, { ...given, zoom: settings.zoom }, appearance.theme)
}

function valueAt(index: number, at?: number) {
  const { step, figures } = props.curve
  const place = nearestIndex(step, at ?? figures.parting_step ?? figures.last_step)
  return [formatValue(props.lines[index].values[place], 5), step[place]]
}

async function table() {
  const { steps, lines } = await props.allLines()
  const rows = steps.map((step, at) => [step, ...lines.map(({ values }) => values[at])])
  return [['step', ...lines.map(({ label }) => label)], ...rows]
}
</script>

<template>
  <ChartCard
    class="chart"
    :title
    :draw
    :legend="lines"
    :table
    zoomable
    @zoom="settings.zoom = $event"
  >
    <template #controls><slot /></template>
    <template #default="{ plot, pointer }">
      <PlotCursor :plot :at="curve.step[nearestIndex(curve.step, plot.x.invert(pointer.x))]" />
    </template>
    <template #figure="{ index, x }">{{ $t('diff.valueAt', valueAt(index, x)) }}</template>
  </ChartCard>
</template>

<style scoped>
.chart {
  height: 260px;
}
.chart :deep(.figure) {
  white-space: nowrap;
}
</style>
