<script setup lang="ts">
/** A few figures over the steps of a dump. */
import { computed } from 'vue'
import ChartCard from '@/components/ChartCard.vue'
import { formatValue } from '@/lib/format'
import { nearestIndex } from '@/lib/search'
import { placed, plot, type Plot, type Size } from '@/plot/axes'
import { nonFiniteMarks } from '@/plot/marks'
import PlotCursor from '@/plot/PlotCursor.vue'
import { extent, padded } from '@/plot/ranges'
import { dots } from '@/plot/scene'
import { useAppearance } from '@/state/appearance'

const props = defineProps<{
  title: string
  curves: { name: string; steps: number[]; values: number[] }[]
  isLog?: boolean
  /** The steps in which some element is not finite. */
  odd?: number[]
  marked?: number
}>()
const emit = defineEmits<{ pick: [step: number] }>()

const appearance = useAppearance()
const legend = computed(() =>
  props.curves.map(({ name }, index) => ({ label: name, color: appearance.colorOf(index) })),
)

function draw(size: Size): Plot {
  const { isLog = false, odd = [], curves } = props
  const steps = extent(curves.flatMap((curve) => curve.steps)) ?? [0, 1]
  const values = extent(
    curves.flatMap((curve) => curve.values),
    isLog,
  ) ?? [1, 1]
  const result = plot(
    size,
    { range: [steps[0] - 0.25, steps[1] + 0.25], unit: 'count' },
    { range: padded(values, isLog, 0.08), unit: 'value', isLog },
    appearance.theme,
  )
  const lines = curves.flatMap((curve, index) => {
    const [points, stroke] = [placed(result, curve.steps, curve.values), appearance.colorOf(index)]
    return [{ points, stroke, width: 1.5 }, dots(points, stroke, 5)]
  })
  const marks = nonFiniteMarks(
    result,
    odd,
    odd.map(() => NaN),
    appearance.theme.danger,
  )
  return { ...result, shapes: [...result.shapes, ...lines, ...marks] }
}

function valueAt(index: number, at = props.marked) {
  const { steps, values } = props.curves[index]
  const value = at === undefined ? NaN : values[nearestIndex(steps, at)]
  return Number.isFinite(value) ? formatValue(value, 3) : ''
}

const table = () => [
  ['name', 'step', 'value'],
  ...props.curves.flatMap(({ name, steps, values }) =>
    steps.map((step, at) => [name, step, values[at]]),
  ),
]
const pick = (at: number) =>
  emit('pick', props.curves[0].steps[nearestIndex(props.curves[0].steps, at)])
</script>

<template>
  <ChartCard :title :draw :legend :table @pick="pick">
    <template #default="{ plot: drawn, pointer }">
      <PlotCursor :plot="drawn" :at="drawn.x.invert(pointer.x)" />
    </template>
    <template #figure="{ index, x }">{{ valueAt(index, x) }}</template>
  </ChartCard>
</template>
