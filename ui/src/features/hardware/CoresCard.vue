<script setup lang="ts">
/** Each core's load over time, as a row that is the darker the busier it was. */
import { computed, shallowRef } from 'vue'
import DataCard from '@/components/DataCard.vue'
import { formatTime } from '@/lib/format'
import { nearestIndex } from '@/lib/search'
import { plot, type Size } from '@/plot/axes'
import PlotCanvas, { type Pointer } from '@/plot/PlotCanvas.vue'
import PlotTooltip from '@/plot/PlotTooltip.vue'
import type { Range } from '@/plot/ranges'
import type { Path } from '@/plot/scene'
import { useAppearance } from '@/state/appearance'
import type { Look } from './useLooks'

const props = defineProps<{ looks: Look[]; range: Range }>()

const SHADES = 10
/** Looks that lie closer than this many pixels share a cell, which shows the busiest. */
const LEAST_WIDTH = 3

const appearance = useAppearance()
const size = shallowRef<Size>()
const pointer = shallowRef<Pointer>()
const count = computed(() => props.looks.at(-1)!.core_percent.length)

const drawing = computed(() => {
  if (!size.value) return undefined
  const { theme } = appearance
  const marked = Array.from({ length: count.value }, (_, core) => ({
    value: core + 0.5,
    label: String(core),
  }))
  const ticks = marked.filter((_, core) => core % Math.ceil(count.value / 8) === 0)
  const result = plot(
    size.value,
    { range: props.range, unit: 'time' },
    { range: [count.value, 0], unit: 'count' },
    theme,
    ticks,
  )
  const { x, y } = result
  const shades = Array.from({ length: SHADES }, (_, shade): Path => ({
    points: [],
    fill: theme.accent,
    opacity: 0.06 + (0.94 * shade) / (SHADES - 1),
    clipped: true,
  }))
  const gap = count.value > 32 ? 0 : 1
  let [left, busiest] = [Math.round(x(props.looks[0].time - 2)), [] as number[]]
  for (const look of props.looks) {
    busiest = look.core_percent.map((percent, core) => Math.max(percent, busiest[core] ?? 0))
    const right = Math.round(x(look.time))
    if (right - left < LEAST_WIDTH && look !== props.looks.at(-1)) continue
    for (const [core, percent] of busiest.entries()) {
      const [top, bottom] = [Math.round(y(core)) + gap, Math.round(y(core + 1))]
      shades[Math.round((percent / 100) * (SHADES - 1))].points.push(
        left,
        top,
        right,
        top,
        right,
        bottom,
        left,
        bottom,
        NaN,
        NaN,
      )
    }
    ;[left, busiest] = [right, []]
  }
  return { ...result, shapes: [...result.shapes.filter((shape) => 'text' in shape), ...shades] }
})

const pointed = computed(() => {
  if (!pointer.value || !drawing.value) return undefined
  const core = Math.min(
    Math.max(Math.floor(drawing.value.y.invert(pointer.value.y)), 0),
    count.value - 1,
  )
  const look =
    props.looks[
      nearestIndex(
        props.looks.map(({ time }) => time),
        drawing.value.x.invert(pointer.value.x),
      )
    ]
  return [core, Math.round(look.core_percent[core]), formatTime(look.time).slice(11)]
})
</script>

<template>
  <DataCard :title="$t('hardware.byCore')" :is-loading="false">
    <template #notes>
      <span class="row muted">0<span class="ramp" />100 %</span>
    </template>
    <PlotCanvas
      v-model:size="size"
      v-model:pointer="pointer"
      :plot="drawing"
      :label="$t('hardware.byCore')"
    />
    <PlotTooltip v-if="pointer && pointed" :at="pointer">{{
      $t('hardware.core', pointed)
    }}</PlotTooltip>
  </DataCard>
</template>

<style scoped>
.ramp {
  width: 48px;
  height: 8px;
  border-radius: 4px;
  background: linear-gradient(to right, var(--accent-soft), var(--accent));
}
</style>
