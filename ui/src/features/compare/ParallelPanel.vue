<script setup lang="ts">
import { Columns3 } from '@lucide/vue'
import { computed, shallowRef } from 'vue'
import ChoiceList from '@/components/ChoiceList.vue'
import DownloadMenu from '@/components/DownloadMenu.vue'
import EmptyState from '@/components/EmptyState.vue'
import PopoverPanel from '@/components/PopoverPanel.vue'
import type { Size } from '@/plot/axes'
import { downloadDrawing, EXPORT_SIZE } from '@/plot/export'
import type { Pointer } from '@/plot/PlotCanvas.vue'
import type { Box } from '@/plot/scene'
import { useAppearance } from '@/state/appearance'
import { useFilter } from '@/state/filter'
import type { Column } from '@/state/useColumns'
import { byRank, drawParallel, lineOf, RAMPS } from './drawing'
import RunsPlot from './RunsPlot.vue'
import MetricChoice from './MetricChoice.vue'
import { useCompareSettings } from './settings'
import { usePlotted, type Plotted } from './usePlotted'

const props = defineProps<{ columns: Column[] }>()
const metric = defineModel<string>('metric', { required: true })

const USUAL_AXES = 7

const filter = useFilter()
const settings = useCompareSettings()
const appearance = useAppearance()
const size = shallowRef<Size>()

const chosen = computed({
  get() {
    const varied = props.columns.filter(({ group, differs }) => group === 'parameter' && differs)
    return settings.axes.length
      ? settings.axes
      : varied.slice(0, USUAL_AXES).map(({ name }) => name)
  },
  set: (names) => (settings.axes = names),
})
const names = computed(() =>
  [...chosen.value.filter((name) => name !== metric.value), metric.value].filter(Boolean),
)
const { runs, dimensions, error } = usePlotted(() => names.value)
const ramp = computed(() => RAMPS[appearance.isDark ? 'dark' : 'light'])

const goal = computed(() => props.columns.find(({ name }) => name === metric.value)?.goal)

function drawAt(at: Size) {
  const { theme } = appearance
  const isLessBetter = goal.value === 'minimize'
  const colorOf = byRank(runs.value, metric.value, isLessBetter, ramp.value, theme.muted)
  return drawParallel(
    runs.value,
    dimensions.value,
    at,
    { theme, colorOf, brushes: filter.brushes },
    ramp.value,
  )
}
const plot = computed(() =>
  size.value && dimensions.value.length ? drawAt(size.value) : undefined,
)

const axisAt = (x: number) =>
  Math.min(Math.max(Math.round(plot.value!.x.invert(x)), 0), dimensions.value.length - 1)

function brush(from: Pointer, to: Pointer): Box {
  const { x, frame } = plot.value!
  const [top, bottom] = [from.y, to.y]
    .map((y) => Math.min(Math.max(y, frame.top), frame.bottom))
    .sort((a, b) => a - b)
  return { left: x(axisAt(from.x)) - 7, right: x(axisAt(from.x)) + 7, top, bottom }
}

function brushed({ left, top, bottom }: Box) {
  const axis = dimensions.value[axisAt(left)]
  settings.setBrushes(
    [axis.column],
    [axis.brush(plot.value!.y.invert(bottom), plot.value!.y.invert(top))],
  )
}

/** A click on an axis lifts its brush, and one on its title switches its scale. */
function lift({ x, y }: Pointer) {
  const { column, canBeLog } = dimensions.value[axisAt(x)]
  const isOnTitle = y < plot.value!.frame.top - 6
  const isOnAxis = Math.abs(plot.value!.x(axisAt(x)) - x) < 9
  if (isOnTitle && canBeLog) settings.flipScale(column)
  else if (isOnAxis) settings.setBrushes([column], [])
  return isOnTitle || isOnAxis
}

function distance({ shares }: Plotted, pointer: Pointer) {
  const place = plot.value!.x.invert(pointer.x)
  const [from, to] = [shares[Math.floor(place)], shares[Math.ceil(place)]]
  return Math.abs(plot.value!.y(from + (to - from) * (place % 1)) - pointer.y)
}
</script>

<template>
  <div class="controls row">
    <MetricChoice v-model="metric" :columns />
    <PopoverPanel :title="$t('plots.axes')">
      <template #trigger>
        <button class="button"><Columns3 />{{ $t('plots.axes') }}</button>
      </template>
      <ChoiceList
        v-model="chosen"
        :options="columns.map(({ name }) => name)"
        :label="$t('table.searchColumns')"
        multiple
      />
    </PopoverPanel>
    <span class="muted clipped grow">{{ $t('plots.parallelHelp') }}</span>
    <span class="row muted">
      {{ $t(goal ? 'plots.worse' : 'plots.lower')
      }}<span class="ramp" :style="{ background: `linear-gradient(to right, ${ramp})` }" />{{
        $t(goal ? 'plots.better' : 'plots.higher')
      }}
    </span>
    <DownloadMenu
      :formats="['png', 'svg']"
      @choose="downloadDrawing(drawAt(EXPORT_SIZE), $event, $t('panels.parallel'))"
    />
  </div>
  <EmptyState v-if="names.length < 2" :title="$t('plots.nothingDiffers')" />
  <RunsPlot
    v-else
    v-slot="{ run }"
    v-model:size="size"
    v-bind="{ plot, runs, error, brush, distance, lift }"
    :columns="names"
    :label="$t('plots.parallelLabel', [runs.length, names.join(', ')])"
    @brush="brushed"
  >
    <polyline :points="lineOf(plot!, run).join(' ')" />
  </RunsPlot>
</template>

<style scoped>
.ramp {
  width: 64px;
  height: 8px;
  border-radius: 4px;
}
polyline {
  fill: none;
  stroke: var(--text);
  stroke-width: 2.5;
}
</style>
