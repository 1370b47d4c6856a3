<script setup lang="ts">
/** Samples as lines. The legend has their values at the pointer. */
import { computed, shallowRef } from 'vue'
import type { Schemas } from '@/api/client'
import ChartCard from '@/components/ChartCard.vue'
import { formatBytes, formatValue } from '@/lib/format'
import { countUpTo, nearestIndex } from '@/lib/search'
import { placed, plot, type Plot, type Size, type Unit } from '@/plot/axes'
import PlotCursor from '@/plot/PlotCursor.vue'
import { extent, padded, type Range } from '@/plot/ranges'
import { dots, type Shape } from '@/plot/scene'
import { useAppearance } from '@/state/appearance'

const props = defineProps<{
  title: string
  curves: Schemas['SampledCurve'][]
  /** Gives the curves with every sample, for the download. */
  allCurves: () => Promise<Schemas['SampledCurve'][]>
  across: Unit
  /** Memory keeps its level until the next sample, so it is drawn as stairs. */
  isMemory?: boolean
  marked?: number
  /** Unless it is zoomed. By default it shows all samples. */
  range?: Range
}>()

const appearance = useAppearance()
const zoom = shallowRef<Range>()
const legend = computed(() =>
  props.curves.map(({ name }, index) => ({ label: name, color: appearance.colorOf(index) })),
)

function draw(size: Size): Plot {
  const every = (key: 'x' | 'y') => extent(props.curves.flatMap((curve) => curve[key])) ?? [0, 1]
  const range = zoom.value ?? props.range ?? padded(every('x'), false, 0)
  const result = plot(
    size,
    { range, unit: props.across },
    { range: [0, every('y')[1] * 1.06 || 1], unit: props.isMemory ? 'bytes' : 'value' },
    appearance.theme,
  )
  const lines = props.curves.map(({ x, y }, index): Shape => {
    const twice = (values: number[]) => values.flatMap((value) => [value, value])
    const points = props.isMemory
      ? placed(result, [...twice(x).slice(1), range[1]], twice(y))
      : placed(result, x, y)
    const stroke = appearance.colorOf(index)
    return points.length > 2
      ? { points, stroke, width: 1.5, clipped: true }
      : dots(points, stroke, 6)
  })
  if (props.marked !== undefined) {
    const [at, { top, bottom }] = [result.x(props.marked), result.frame]
    lines.unshift({ points: [at, top, at, bottom], stroke: appearance.theme.text, clipped: true })
  }
  return { ...result, shapes: [...result.shapes, ...lines.reverse()] }
}

function valueAt(index: number, at = props.marked) {
  const { x, y } = props.curves[index]
  if (at === undefined) return ''
  return props.isMemory
    ? formatBytes(y[Math.max(countUpTo(x, at) - 1, 0)])
    : formatValue(y[nearestIndex(x, at)], 3)
}

async function table() {
  const curves = await props.allCurves()
  const rows = curves.flatMap(({ name, x, y }) => x.map((at, index) => [name, at, y[index]]))
  return [['name', 'x', 'y'], ...rows]
}
</script>

<template>
  <ChartCard :title :draw :legend :table zoomable @zoom="zoom = $event">
    <template #default="{ plot: drawn, pointer }">
      <PlotCursor :plot="drawn" :at="drawn.x.invert(pointer.x)" />
    </template>
    <template #figure="{ index, x }">{{ valueAt(index, x) }}</template>
  </ChartCard>
</template>
