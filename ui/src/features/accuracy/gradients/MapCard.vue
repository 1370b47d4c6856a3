<script setup lang="ts">
/** One figure by parameter and step. A drag zooms in both, and a click chooses a cell. */
import { refDebounced } from '@vueuse/core'
import { computed, shallowRef } from 'vue'
import { api, body } from '@/api/client'
import DataCard from '@/components/DataCard.vue'
import DownloadMenu from '@/components/DownloadMenu.vue'
import EmptyState from '@/components/EmptyState.vue'
import { formatCount } from '@/lib/format'
import type { Size } from '@/plot/axes'
import { downloadDrawing } from '@/plot/export'
import PlotCanvas, { type Pointer } from '@/plot/PlotCanvas.vue'
import PlotTooltip from '@/plot/PlotTooltip.vue'
import type { Range } from '@/plot/ranges'
import type { Box } from '@/plot/scene'
import { useAppearance } from '@/state/appearance'
import { useCsvDownload } from '@/state/useCsvDownload'
import { drawMap, LEAST_CELL } from './drawing'
import { useGradientSettings } from './settings'
import { shadingOf, SHARES } from './shading'
import { useGradientRequest, type Pair } from './useGradientRequest'

const props = defineProps<{
  pair: Pair
  figure: string
  title: string
  names: string[]
  /** The steps that have a finding. */
  marked: number[]
}>()

/** What the labels and the axis take, at the most. */
const MARGINS = { width: 250, height: 34 }

const [settings, appearance] = [useGradientSettings(), useAppearance()]
const [size, pointer] = [shallowRef<Size>(), shallowRef<Pointer>()]
const settledSize = refDebounced(size, 60)
const firstRow = computed(() => Math.max(Math.floor(settings.rows?.[0] ?? 0), 0))
const fitting = (pixels: number) => Math.min(Math.max(Math.floor(pixels / LEAST_CELL), 1), 1000)

const { data, error } = useGradientRequest(
  () =>
    settledSize.value && {
      ...props.pair,
      figure: props.figure,
      parameters: props.names.slice(firstRow.value, settings.rows?.[1]),
      low: settings.steps?.[0],
      high: settings.steps?.[1],
      rows: fitting(settledSize.value.height - MARGINS.height),
      columns: fitting(settledSize.value.width - MARGINS.width),
      is_relative: settings.isRelative && !SHARES[props.figure],
    },
  async (asked, signal) => {
    const cells = await body(api.POST('/api/gradients/map', { body: asked, signal }))
    return { ...cells, names: asked.parameters, asked }
  },
)
const filled = computed(() =>
  (data.value?.parameter ?? []).flatMap((owner, place) => (owner < 0 ? [] : place)),
)
const shading = computed(() => {
  if (!data.value || !filled.value.length) return undefined
  const { asked, value } = data.value
  const values = filled.value.map((place) => Number(value[place]))
  return shadingOf(asked.figure, values, asked.is_relative, appearance.theme)
})
const plot = computed(
  () =>
    size.value &&
    shading.value &&
    drawMap(size.value, data.value!, shading.value, appearance.theme, props.marked, {
      name: settings.parameter,
    }),
)
const pointed = computed(
  () => pointer.value && plot.value?.cellAt(pointer.value.x, pointer.value.y),
)
const isMerged = computed(() => {
  const cells = data.value
  return (
    cells && (cells.rows.length < cells.names.length || cells.columns.at(-1)! < cells.last_step!)
  )
})

/** A drag that stays level zooms only in the steps. */
function covered(from: Pointer, to: Pointer): Box {
  const [left, right] = [from.x, to.x].sort((a, b) => a - b)
  const [top, bottom] = [from.y, to.y].sort((a, b) => a - b)
  return {
    ...plot.value!.frame,
    ...(right - left > 8 && { left, right }),
    ...(bottom - top > 16 && { top, bottom }),
  }
}

function zoomInto({ left, right, top, bottom }: Box) {
  const { x, y, frame } = plot.value!
  const outward = (low: number, high: number): Range => [Math.floor(low), Math.ceil(high)]
  const placeAt = (pixel: number) => firstRow.value + y.copy().clamp(true).invert(pixel)
  if (right - left < frame.right - frame.left)
    settings.steps = outward(x.invert(left), x.invert(right))
  if (top !== frame.top || bottom !== frame.bottom)
    settings.rows = outward(placeAt(top), placeAt(bottom))
}

function zoom(steps?: Range) {
  settings.steps = steps
  if (!steps) settings.rows = undefined
}

function pick() {
  if (pointed.value) [settings.parameter, settings.step] = [pointed.value.name, pointed.value.step]
}

const saveCsv = useCsvDownload()

function save(format: 'png' | 'svg' | 'csv') {
  if (!plot.value || !data.value) return
  if (format !== 'csv')
    return downloadDrawing(plot.value, format, props.title, shading.value!.legend)
  const request = { ...props.pair, figure: props.figure, parameters: props.names }
  const answer = api.POST('/api/gradients/values.csv', { body: request, parseAs: 'blob' })
  return saveCsv(answer, props.title)
}
</script>

<template>
  <DataCard :title :is-loading="false" :error>
    <template #notes>
      <label v-if="!SHARES[figure]" class="row relative" :title="$t('gradients.relativeHelp')">
        <input v-model="settings.isRelative" type="checkbox" />{{ $t('gradients.relative') }}
      </label>
      <button v-if="settings.steps || settings.rows" class="chip accent" @click="zoom()">
        {{ $t('common.resetZoom') }}
      </button>
    </template>
    <template #actions><DownloadMenu :formats="['png', 'svg', 'csv']" @choose="save" /></template>
    <div class="area">
      <PlotCanvas
        v-model:size="size"
        v-model:pointer="pointer"
        :plot
        :label="title"
        :brush="plot && covered"
        zoomable
        @brush="zoomInto"
        @zoom="zoom"
        @pick="pick"
      />
      <EmptyState
        v-if="!plot"
        class="over"
        :title="$t(data ? 'gradients.nothingHere' : 'common.loading')"
        :busy="!data"
      />
    </div>
    <PlotTooltip v-if="pointed && pointer && shading" :at="pointer">
      <p>{{ pointed.name }}</p>
      <p class="figure">
        {{ $t('common.atStep', [formatCount(pointed.step)]) }}:
        <b>{{ shading.format(pointed.value) }}</b>
      </p>
    </PlotTooltip>
    <footer class="row muted">
      <span v-for="{ label, color } in shading?.legend" :key="label" class="row figure">
        <span class="dot" :style="{ background: color }" />{{ label }}
      </span>
      <span class="grow clipped hint">{{
        $t(isMerged ? 'gradients.merged' : 'gradients.hint')
      }}</span>
    </footer>
  </DataCard>
</template>

<style scoped>
.relative {
  gap: 5px;
  margin: 0 8px;
  white-space: nowrap;
}
.area {
  position: relative;
  display: flex;
  flex: 1;
  min-height: 0;
}
.over {
  position: absolute;
  inset: 0;
}
footer {
  flex: none;
  gap: 12px;
  height: 24px;
  padding: 0 14px 8px 12px;
  font-size: 11px;
}
footer .row {
  flex: none;
  gap: 5px;
}
.dot {
  box-shadow: 0 0 0 1px var(--border);
}
.hint {
  text-align: right;
}
</style>
