<script setup lang="ts">
/** One quantity over time. The legend has its value at the pointer, or else now. */
import { computed } from 'vue'
import ChartCard from '@/components/ChartCard.vue'
import { formatValue } from '@/lib/format'
import { nearestIndex } from '@/lib/search'
import { placed, plot, type Plot, type Size } from '@/plot/axes'
import PlotCursor from '@/plot/PlotCursor.vue'
import { extent, type Range } from '@/plot/ranges'
import { dots } from '@/plot/scene'
import { useAppearance } from '@/state/appearance'
import type { Gauge } from './gauges'
import type { Look } from './useLooks'

const props = defineProps<{ gauge: Gauge; looks: Look[]; range: Range }>()

const appearance = useAppearance()
const times = computed(() => props.looks.map(({ time }) => time))
const series = computed(() =>
  props.gauge.lines.map(({ read }) => props.looks.map((look) => read(look) ?? NaN)),
)
const legend = computed(() =>
  props.gauge.lines.map(({ label }, index) => ({ label, color: appearance.colorOf(index) })),
)

function draw(at: Size): Plot {
  const { most, least = 0 } = props.gauge
  const top = most || Math.max((extent(series.value.flat())?.[1] ?? 0) * 1.1, least)
  const result = plot(
    at,
    { range: props.range, unit: 'time' },
    { range: [0, top], unit: 'value' },
    appearance.theme,
  )
  const lines = series.value.flatMap((values, index) => {
    const [points, stroke] = [placed(result, times.value, values), appearance.colorOf(index)]
    return [{ points, stroke, width: 1.5, clipped: true }, dots(points.slice(-2), stroke, 5)]
  })
  return { ...result, shapes: [...result.shapes, ...lines.reverse()] }
}

const shown = (time = Infinity) => nearestIndex(times.value, time)
const table = () => [
  ['time', ...legend.value.map(({ label }) => label)],
  ...times.value.map((time, index) => [time, ...series.value.map((values) => values[index])]),
]
</script>

<template>
  <ChartCard :title="`${gauge.title} (${gauge.unit})`" :note="gauge.note" :draw :legend :table>
    <template #default="{ plot: drawn, pointer }">
      <PlotCursor :plot="drawn" :at="times[shown(drawn.x.invert(pointer.x))]" />
    </template>
    <template #figure="{ index, x }">
      {{ formatValue(Math.round(series[index][shown(x)] * 100) / 100, 3) }}
    </template>
  </ChartCard>
</template>
