<script setup lang="ts">
/** Each call's error in the order of execution, under the error that is allowed there. */
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import type { Schemas } from '@/api/client'
import ChartCard from '@/components/ChartCard.vue'
import { mixed } from '@/lib/colors'
import { formatValue } from '@/lib/format'
import { rangeParameter } from '@/state/address'
import { placed, plot, type Plot, type Size } from '@/plot/axes'
import { nonFiniteMarks, restartMark } from '@/plot/marks'
import PlotCursor from '@/plot/PlotCursor.vue'
import { extent, padded } from '@/plot/ranges'
import { dots } from '@/plot/scene'
import { useAppearance } from '@/state/appearance'
import { amount, type Verdict } from './texts'

const props = defineProps<{ calls: Schemas['CallVerdict'][]; first?: number }>()
const emit = defineEmits<{ pick: [position: number] }>()

const [LEAST, MOST] = [1e-9, 10]

const [appearance, { t }, zoom] = [useAppearance(), useI18n(), rangeParameter('accuracy.zoom')]
const groups = computed(() => [
  { verdicts: ['rounding', 'equal'] as Verdict[], color: appearance.colorOf(0), size: 4 },
  { verdicts: ['passes'] as Verdict[], color: '#e69f00', size: 4 },
  { verdicts: ['makes'] as Verdict[], color: appearance.theme.danger, size: 8 },
])
const faint = computed(() => mixed(appearance.theme.surface, appearance.theme.muted, 0.5))
const legend = computed(() => [
  ...groups.value.map(({ verdicts, color }) => ({
    label: t(`callVerdicts.${verdicts[0]}`),
    color,
  })),
  { label: t('comparison.allowed'), color: faint.value },
])
const positions = computed(() => [...props.calls.keys()])
const errors = computed(() =>
  props.calls.map(({ error, verdict }) =>
    verdict === 'equivalent' ? NaN : (amount(error) ?? NaN),
  ),
)

function draw(size: Size): Plot {
  const [low, high] = extent(errors.value, true) ?? [LEAST, LEAST]
  const bounds = [Math.max(Math.min(low, 1e-7) / 3, LEAST), Math.min(Math.max(high, 1e-5), MOST)]
  const within = (error: number) => Math.min(Math.max(error, bounds[0]), bounds[1])
  const result = plot(
    size,
    { range: zoom.value ?? [-1, props.calls.length], unit: 'count' },
    { range: padded([bounds[0], bounds[1]], true, 0.06), unit: 'value', isLog: true },
    appearance.theme,
  )
  const pointsOf = (values: number[]) => placed(result, positions.value, values)
  const allowed = props.calls.map(({ allowed }) => amount(allowed) ?? NaN)
  const ceiling = allowed.map((one) => (one > bounds[1] ? NaN : within(one)))
  const marks = groups.value.map(({ verdicts, color, size }) => {
    const own = errors.value.map((error, at) =>
      verdicts.includes(props.calls[at].verdict) ? within(error) : NaN,
    )
    return dots(pointsOf(own), color, size)
  })
  const boundless = positions.value.filter((at) => errors.value[at] === Infinity)
  const { danger } = appearance.theme
  const shapes = [
    ...[dots(pointsOf(ceiling), faint.value, 3), ...marks].map((one) => ({
      ...one,
      clipped: true,
    })),
    ...nonFiniteMarks(
      result,
      boundless,
      boundless.map(() => Infinity),
      danger,
    ),
    ...(props.first === undefined ? [] : restartMark(result, props.first, danger)),
  ]
  return { ...result, shapes: [...result.shapes, ...shapes] }
}

const nearest = (x: number) => Math.min(Math.max(Math.round(x), 0), props.calls.length - 1)
const table = () => [
  ['name', 'golden_name', 'verdict', 'error', 'allowed'],
  ...props.calls.map((one) => [one.name, one.golden_name, one.verdict, one.error, one.allowed]),
]
</script>

<template>
  <ChartCard
    :title="$t('comparison.along')"
    :note="errors.includes(0) ? $t('comparison.zero') : undefined"
    :draw
    :legend
    :table
    zoomable
    @zoom="zoom = $event"
    @pick="emit('pick', nearest($event))"
  >
    <template #default="{ plot: drawn, pointer }">
      <PlotCursor :plot="drawn" :at="nearest(drawn.x.invert(pointer.x))" />
    </template>
    <template #tooltip="{ plot: drawn, pointer }">
      <div v-for="call in [calls[nearest(drawn.x.invert(pointer.x))]]" :key="call.type">
        <strong>{{ call.name ?? call.golden_name }}</strong>
        <p class="figure">
          {{ formatValue(call.error, 3) }} · {{ $t(`callVerdicts.${call.verdict}`) }}
        </p>
      </div>
    </template>
  </ChartCard>
</template>
