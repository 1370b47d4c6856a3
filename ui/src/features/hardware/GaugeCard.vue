<script setup lang="ts">
/** One quantity over time. The legend has its value at the pointer, or else now. */
import { computed, shallowRef } from 'vue'
import DataCard from '@/components/DataCard.vue'
import DownloadMenu from '@/components/DownloadMenu.vue'
import RunSwatch from '@/components/RunSwatch.vue'
import { downloadCsv } from '@/lib/download'
import { formatValue } from '@/lib/format'
import { nearestIndex } from '@/lib/search'
import { placed, plot, type Plot, type Size } from '@/plot/axes'
import { downloadDrawing, EXPORT_SIZE } from '@/plot/export'
import PlotCanvas, { type Pointer } from '@/plot/PlotCanvas.vue'
import { extent, type Range } from '@/plot/ranges'
import { dots } from '@/plot/scene'
import { useAppearance } from '@/state/appearance'
import type { Gauge } from './gauges'
import type { Look } from './useLooks'

const props = defineProps<{ gauge: Gauge; looks: Look[]; range: Range }>()

const appearance = useAppearance()
const size = shallowRef<Size>()
const pointer = shallowRef<Pointer>()

const title = computed(() => `${props.gauge.title} (${props.gauge.unit})`)
const times = computed(() => props.looks.map(({ time }) => time))
const series = computed(() =>
  props.gauge.lines.map(({ read }) => props.looks.map((look) => read(look) ?? NaN)),
)

function drawAt(at: Size): Plot {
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
const drawing = computed(() => size.value && drawAt(size.value))
const shown = computed(() =>
  pointer.value && drawing.value
    ? nearestIndex(times.value, drawing.value.x.invert(pointer.value.x))
    : times.value.length - 1,
)

function save(format: 'png' | 'svg' | 'csv') {
  const labels = props.gauge.lines.map(({ label }) => label)
  const rows = times.value.map((time, index) => [
    time,
    ...series.value.map((values) => values[index]),
  ])
  if (format === 'csv') return downloadCsv([['time', ...labels], ...rows], title.value)
  downloadDrawing(
    drawAt(EXPORT_SIZE),
    format,
    title.value,
    labels.map((label, index) => ({ label, color: appearance.colorOf(index) })),
  )
}
</script>

<template>
  <DataCard :title :is-loading="false">
    <template #notes
      ><span class="muted clipped">{{ gauge.note }}</span></template
    >
    <template #actions><DownloadMenu :formats="['png', 'svg', 'csv']" @choose="save" /></template>
    <PlotCanvas v-model:size="size" v-model:pointer="pointer" :plot="drawing" :label="title">
      <line
        v-if="pointer && drawing"
        class="cursor"
        :x1="drawing.x(times[shown])"
        :x2="drawing.x(times[shown])"
        :y1="drawing.frame.top"
        :y2="drawing.frame.bottom"
      />
    </PlotCanvas>
    <ul>
      <li v-for="({ label }, index) in gauge.lines" :key="label" class="row">
        <RunSwatch :run="index" /><span class="muted">{{ label }}</span>
        <span class="figure">{{
          formatValue(Math.round(series[index][shown] * 100) / 100, 3)
        }}</span>
      </li>
    </ul>
  </DataCard>
</template>

<style scoped>
ul {
  display: flex;
  flex-wrap: wrap;
  gap: 0 14px;
  padding: 0 12px 8px;
  font-size: 11px;
}
li.row {
  gap: 5px;
}
</style>
