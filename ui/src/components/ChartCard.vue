<script setup lang="ts">
/** A chart with its legend and its downloads. The default slot is drawn over the plot. */
import { computed, shallowRef } from 'vue'
import { downloadCsv } from '@/lib/download'
import type { Plot, Size } from '@/plot/axes'
import { downloadDrawing, EXPORT_SIZE, type LegendEntry } from '@/plot/export'
import PlotCanvas, { type Pointer } from '@/plot/PlotCanvas.vue'
import PlotTooltip from '@/plot/PlotTooltip.vue'
import type { Range } from '@/plot/ranges'
import { useNotices } from '@/state/notices'
import DataCard from './DataCard.vue'
import DownloadMenu from './DownloadMenu.vue'

type Table = (string | number | null)[][]

const props = defineProps<{
  title: string
  note?: string
  draw: (size: Size) => Plot
  legend: LegendEntry[]
  /** Every point, also those that are not drawn. */
  table: () => Table | Promise<Table>
  zoomable?: boolean
}>()
const emit = defineEmits<{
  zoom: [range: Range | undefined]
  pick: [x: number, y: number, plot: Plot]
}>()
defineSlots<{
  controls?: () => unknown
  default?: (props: { plot: Plot; pointer: Pointer }) => unknown
  tooltip?: (props: { plot: Plot; pointer: Pointer }) => unknown
  figure?: (props: { index: number; x?: number }) => unknown
}>()

const size = shallowRef<Size>()
const pointer = shallowRef<Pointer>()
const plot = computed(() => size.value && props.draw(size.value))
const x = computed(() => pointer.value && plot.value?.x.invert(pointer.value.x))

const notices = useNotices()

function save(format: 'png' | 'svg' | 'csv') {
  if (format === 'csv')
    void notices.attempt(async () => downloadCsv(await props.table(), props.title))
  else downloadDrawing(props.draw(EXPORT_SIZE), format, props.title, props.legend)
}
</script>

<template>
  <DataCard :title :is-loading="false">
    <template #notes>
      <slot name="controls" />
      <span class="muted clipped" :title="note">{{ note }}</span>
    </template>
    <template #actions><DownloadMenu :formats="['png', 'svg', 'csv']" @choose="save" /></template>
    <PlotCanvas
      v-model:size="size"
      v-model:pointer="pointer"
      :plot
      :label="title"
      :zoomable
      @zoom="emit('zoom', $event)"
      @pick="plot && pointer && emit('pick', x!, plot.y.invert(pointer.y), plot)"
    >
      <slot v-if="plot && pointer" :plot :pointer />
    </PlotCanvas>
    <PlotTooltip v-if="plot && pointer && $slots.tooltip" :at="pointer">
      <slot name="tooltip" :plot :pointer />
    </PlotTooltip>
    <ul>
      <li v-for="({ label, color }, index) in legend" :key="index" class="row" :title="label">
        <span class="dot" :style="{ background: color }" />
        <span class="muted clipped">{{ label }}</span>
        <span class="figure"><slot name="figure" :index :x /></span>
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
  max-width: 260px;
}
</style>
