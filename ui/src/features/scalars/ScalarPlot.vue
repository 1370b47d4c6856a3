<script setup lang="ts">
/** The plot of a chart, with the cursor that all charts share and a tooltip in the one pointed at. */
import { computed, onUnmounted, shallowRef, watch } from 'vue'
import { useI18n } from 'vue-i18n'
import ClippedName from '@/components/ClippedName.vue'
import RunSwatch from '@/components/RunSwatch.vue'
import StepMenu, { type Pick } from '@/features/navigation/StepMenu.vue'
import { formatCount, formatDuration, formatTime, formatValue } from '@/lib/format'
import { placed, type Plot, type Size } from '@/plot/axes'
import PlotCanvas, { type Pointer } from '@/plot/PlotCanvas.vue'
import PlotTooltip from '@/plot/PlotTooltip.vue'
import type { Range } from '@/plot/ranges'
import { useAppearance } from '@/state/appearance'
import { readingsAt, type Line, type Spread } from './lines'
import { useScalarSettings, type AxisName } from './settings'

const props = defineProps<{ plot?: Plot; lines: Line[]; axis: AxisName; label: string }>()
const size = defineModel<Size>('size')

const MOST_ROWS = 12

const { t } = useI18n()
const settings = useScalarSettings()
const appearance = useAppearance()
const pointer = shallowRef<Pointer>()

watch([pointer, () => pointer.value && props.plot], () => {
  settings.cursor = pointer.value && props.plot?.x.invert(pointer.value.x)
})
onUnmounted(() => pointer.value && (settings.cursor = undefined))

const cursorX = computed(() => {
  if (!props.plot || settings.cursor === undefined) return undefined
  const at = props.plot.x(settings.cursor)
  return at >= props.plot.frame.left - 0.5 && at <= props.plot.frame.right + 0.5 ? at : undefined
})

const readings = computed(() => {
  if (cursorX.value === undefined) return []
  return readingsAt(props.lines, settings.cursor!).map(({ line, index }) => {
    const [x, y] = placed(props.plot!, [line.x[index]], [line.shown[index]])
    return { line, index, x, y }
  })
})

const nearest = computed(() => {
  // What is off scale, or no number, is at the edge.
  const inside = (y: number) => Math.min(Math.max(y || 0, 0), props.plot!.frame.bottom)
  const distance = ({ x, y }: { x: number; y: number }) =>
    Math.hypot(x - pointer.value!.x, inside(y) - pointer.value!.y)
  const distances = pointer.value ? readings.value.map(distance) : []
  return distances.indexOf(Math.min(...distances))
})

/** With many lines, the rows around the nearest one. */
const rows = computed(() => {
  const first = Math.max(
    Math.min(nearest.value - MOST_ROWS / 2, readings.value.length - MOST_ROWS),
    0,
  )
  return readings.value.slice(first, first + MOST_ROWS)
})
const isSmoothed = computed(() => props.lines.some((line) => line.shown !== line.raw))
const hasSpread = computed(() => props.lines.some((line) => line.spread))

/** The last column is the time, unless a group or a scalar along x leaves none to show. */
const showsTime = computed(
  () => props.axis === 'wall' || (props.axis !== 'scalar' && !props.lines[0].band),
)
const placeTitle = computed(
  () => settings.xTag || t(showsTime.value ? 'common.time' : `axes.${props.axis}`),
)

function placeOf(line: Line, index: number) {
  if (props.axis === 'relative') return formatDuration(line.x[index])
  if (showsTime.value) return formatTime(line.wallTime[index] ?? line.x[index]).slice(5)
  return props.axis === 'scalar' ? formatValue(line.x[index], 5) : formatCount(line.x[index])
}

const spanOf = ({ low, high }: Spread, index: number) =>
  Number.isNaN(low[index]) ? '–' : `${formatValue(low[index])} … ${formatValue(high[index])}`

const picked = shallowRef<Pick>()

/** A group's line is of no one run. */
function pick() {
  const { line, index } = readings.value[nearest.value] ?? {}
  if (!pointer.value || typeof line?.run !== 'string') return
  const { clientX, clientY } = pointer.value
  picked.value = { run: line.run, step: line.step[index], clientX, clientY }
}

function zoom(range?: Range) {
  ;[settings.range, picked.value] = [range, undefined]
}
</script>

<template>
  <PlotCanvas
    v-model:size="size"
    v-model:pointer="pointer"
    :plot
    :label
    zoomable
    @zoom="zoom"
    @pick="pick"
  >
    <template v-if="plot && cursorX !== undefined">
      <line
        class="cursor"
        :x1="cursorX"
        :x2="cursorX"
        :y1="plot.frame.top"
        :y2="plot.frame.bottom"
      />
      <circle
        v-for="{ line, x, y } in rows.filter(
          ({ x, y }) => y >= plot!.frame.top && x >= plot!.frame.left - 1,
        )"
        :key="line.label"
        :cx="x"
        :cy="y"
        :r="readings[nearest]?.line === line ? 5 : 3.5"
        :fill="appearance.colorOf(line.run)"
      />
    </template>
  </PlotCanvas>
  <StepMenu v-if="picked" v-bind="picked" @close="picked = undefined" />
  <PlotTooltip v-else-if="pointer && rows.length" :at="pointer">
    <table class="table figure">
      <thead>
        <tr>
          <th />
          <th v-if="isSmoothed">{{ $t('scalars.smoothed') }}</th>
          <template v-if="lines[0].band">
            <th>{{ $t(`middles.${settings.middle}`) }}</th>
            <th>{{ $t(`bands.${settings.band}`) }}</th>
            <th>{{ $t('runs.title') }}</th>
          </template>
          <template v-else>
            <th>{{ $t(hasSpread ? 'middles.mean' : 'common.value') }}</th>
            <th v-if="hasSpread">{{ $t('bands.range') }}</th>
            <th>{{ $t('common.step') }}</th>
          </template>
          <th>{{ placeTitle }}</th>
        </tr>
      </thead>
      <tbody>
        <tr
          v-for="{ line, index } in rows"
          :key="line.label"
          :class="{ nearest: readings[nearest]?.line === line }"
        >
          <td>
            <span class="name row">
              <RunSwatch :run="line.run" :dash="line.dash" /><ClippedName :name="line.label" />
            </span>
          </td>
          <td v-if="isSmoothed">{{ formatValue(line.shown[index], 5) }}</td>
          <td>{{ formatValue(line.raw[index], 5) }}</td>
          <template v-if="line.band">
            <td>{{ spanOf(line.band, index) }}</td>
            <td>{{ line.band.count[index] }} / {{ line.band.runs }}</td>
          </template>
          <template v-else>
            <td v-if="hasSpread">{{ line.spread ? spanOf(line.spread, index) : '–' }}</td>
            <td>{{ formatCount(line.step[index]) }}</td>
          </template>
          <td class="muted">{{ placeOf(line, index) }}</td>
        </tr>
      </tbody>
    </table>
    <p v-if="readings.length > rows.length" class="muted">
      {{ $t('common.more', [readings.length - rows.length]) }}
    </p>
  </PlotTooltip>
</template>

<style scoped>
circle {
  stroke: var(--surface);
  stroke-width: 1.5;
}
.name {
  gap: 6px;
  max-width: 300px;
}
.nearest {
  font-weight: 650;
}
</style>
