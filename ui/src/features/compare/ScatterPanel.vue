<script setup lang="ts">
import { computed, shallowRef } from 'vue'
import ChoiceButton from '@/components/ChoiceButton.vue'
import DownloadMenu from '@/components/DownloadMenu.vue'
import type { Size } from '@/plot/axes'
import { downloadDrawing, EXPORT_SIZE } from '@/plot/export'
import type { Pointer } from '@/plot/PlotCanvas.vue'
import type { Box } from '@/plot/scene'
import { useAppearance } from '@/state/appearance'
import { useFilter } from '@/state/filter'
import type { Column } from '@/state/useColumns'
import { drawScatter } from './drawing'
import RunsPlot from './RunsPlot.vue'
import { useCompareSettings } from './settings'
import { usePlotted, type Plotted } from './usePlotted'

const props = defineProps<{ columns: Column[]; metric: string }>()

const filter = useFilter()
const settings = useCompareSettings()
const appearance = useAppearance()
const size = shallowRef<Size>()

const names = computed(() => {
  const varied = props.columns.filter(({ group, differs }) => group === 'parameter' && differs)
  const likely = varied.find(({ name }) => /(^|[._])(lr|learning_rate)$/.test(name)) ?? varied[0]
  return [settings.x || (likely?.name ?? 'run:name'), settings.y || props.metric || 'run:name']
})
const { runs, dimensions, error } = usePlotted(() => names.value)
const title = computed(() => `${names.value[1]} ~ ${names.value[0]}`)

function drawAt(at: Size) {
  const look = {
    theme: appearance.theme,
    brushes: filter.brushes,
    colorOf: ({ run }: Plotted) => appearance.colorOf(run),
  }
  return drawScatter(runs.value, dimensions.value, at, look)
}
const plot = computed(() =>
  size.value && dimensions.value.length ? drawAt(size.value) : undefined,
)

function brush(from: Pointer, to: Pointer): Box {
  const [[left, right], [top, bottom]] = (['x', 'y'] as const).map((along) =>
    [from[along], to[along]].sort((a, b) => a - b),
  )
  return { left, right, top, bottom }
}

function brushed({ left, right, top, bottom }: Box) {
  const [{ x, y }, [across, up]] = [plot.value!, dimensions.value]
  const brushes = [
    across.brush(x.invert(left), x.invert(right)),
    up.brush(y.invert(bottom), y.invert(top)),
  ]
  settings.setBrushes(names.value, across.column === up.column ? brushes.slice(0, 1) : brushes)
}

function lift(_: Pointer, isOnRun: boolean) {
  if (!isOnRun) settings.setBrushes(names.value, [])
  return !isOnRun
}

const distance = ({ shares }: Plotted, pointer: Pointer) =>
  Math.hypot(plot.value!.x(shares[0]) - pointer.x, plot.value!.y(shares[1]) - pointer.y)
</script>

<template>
  <div class="controls row">
    <div v-for="(axis, index) in ['x', 'y'] as const" :key="axis" class="axis row">
      <ChoiceButton
        :model-value="names[index]"
        :label="axis"
        :options="columns.map(({ name }) => name)"
        @update:model-value="settings[axis] = $event"
      />
      <button
        class="button"
        :aria-pressed="!!dimensions[index]?.isLog"
        :disabled="!dimensions[index]?.canBeLog"
        @click="settings.flipScale(names[index])"
      >
        {{ $t(index ? 'scalars.logY' : 'scalars.logX') }}
      </button>
    </div>
    <span class="muted clipped grow">{{ $t('plots.scatterHelp') }}</span>
    <DownloadMenu
      :formats="['png', 'svg']"
      @choose="downloadDrawing(drawAt(EXPORT_SIZE), $event, title)"
    />
  </div>
  <RunsPlot
    v-slot="{ run }"
    v-model:size="size"
    v-bind="{ plot, runs, error, brush, distance, lift }"
    :columns="names"
    :label="$t('plots.scatterLabel', [runs.length, ...names])"
    @brush="brushed"
  >
    <circle :cx="plot!.x(run.shares[0])" :cy="plot!.y(run.shares[1])" r="6.5" />
  </RunsPlot>
</template>

<style scoped>
.axis {
  gap: 2px;
}
circle {
  fill: none;
  stroke: var(--text);
  stroke-width: 1.5;
}
</style>
