<script setup lang="ts">
/** A chart whose legend has each line's value at the pointer. A lazy one is painted once in view. */
import { useElementVisibility } from '@vueuse/core'
import { computed, ref, shallowRef, useTemplateRef } from 'vue'
import type { Schemas } from '@/api/client'
import ClippedName from '@/components/ClippedName.vue'
import IconButton from '@/components/IconButton.vue'
import { draw, rangesOf } from '@/features/scalars/drawing'
import { bandLines, captioned, shapeOf } from '@/features/scalars/lines'
import type { Claim } from '@/lib/findings'
import { formatCount, formatValue } from '@/lib/format'
import { nearestIndex } from '@/lib/search'
import type { Size } from '@/plot/axes'
import PlotCanvas, { type Pointer } from '@/plot/PlotCanvas.vue'
import PlotCursor from '@/plot/PlotCursor.vue'
import type { Range } from '@/plot/ranges'
import { readTheme } from '@/plot/theme'

const props = defineProps<{
  chart: Schemas['ReportChart']
  runs: Map<string, { label: string; color: string }>
  /** The names of all groups, whose places decide their colours. */
  groups: string[]
  palette: string[]
  claims: Claim[]
  beginsLog: boolean
  isLazy: boolean
}>()
const zoom = defineModel<Range>('zoom')

const [size, pointer] = [shallowRef<Size>(), shallowRef<Pointer>()]
const [isLogY, fitsAll] = [ref(props.beginsLog), ref(false)]
const isInView = useElementVisibility(useTemplateRef('card'), { rootMargin: '1500px', once: true })
const title = props.chart.tags.join(', ')
const colorOf = (run: string | number) =>
  typeof run === 'number' ? props.palette[run % props.palette.length] : props.runs.get(run)!.color

const ofRuns = props.chart.lines.map((line) => ({
  ...line,
  ...shapeOf(line),
  ...captioned(props.runs.get(line.run)!.label, line.tag, props.chart.tags, false),
  turns_back: false,
}))
const lines = [...ofRuns, ...bandLines(props.chart.bands, props.chart.tags, props.groups)]
const total = (field: 'count' | 'non_finite' | 'replaced_count') =>
  props.chart.lines.reduce((sum, line) => sum + line[field], 0)
const points = total('count')
const kept = ofRuns.reduce((sum, { x }) => sum + x.length, 0)

const scales = computed(() => ({
  zoom: zoom.value,
  isLogX: false,
  isLogY: isLogY.value,
  fitsAll: fitsAll.value,
}))
const ranges = computed(() => rangesOf(lines, scales.value))
const plot = computed(() => {
  if ((props.isLazy && !isInView.value) || !size.value || !ranges.value) return undefined
  const look = {
    axis: 'step' as const,
    thresholds: [],
    claims: props.claims,
    theme: readTheme(),
    colorOf,
  }
  return draw(lines, size.value, ranges.value, scales.value, look)
})
const at = computed(() => pointer.value && plot.value?.x.invert(pointer.value.x))
const description = computed(() => {
  const ends = [...(ranges.value?.x ?? []), ...(ranges.value?.y ?? [])]
  return [title, ...ends.map((end) => formatValue(end, 6))]
})
const valueOf = ({ x, raw }: (typeof lines)[number]) =>
  formatValue(raw[at.value === undefined ? raw.length - 1 : nearestIndex(x, at.value)])
</script>

<template>
  <section ref="card" class="card" :aria-label="title">
    <header class="row">
      <h3 class="clipped">{{ title }}</h3>
      <span v-if="kept < points" class="chip" :title="$t('report.reducedHelp')">
        {{ $t('report.reduced', [formatCount(kept), formatCount(points)]) }}
      </span>
      <span v-if="total('non_finite')" class="chip danger" :title="$t('scalars.nonFiniteHelp')">
        {{ $t('common.nonFinite', [formatCount(total('non_finite'))]) }}
      </span>
      <span v-if="total('replaced_count')" class="chip">
        {{ $t('common.supersededCount', [formatCount(total('replaced_count'))]) }}
      </span>
      <button v-if="ranges?.blowUp !== undefined" class="chip warning" @click="fitsAll = !fitsAll">
        {{
          fitsAll ? $t('scalars.fitBulk') : $t('scalars.offScale', [formatValue(ranges.blowUp, 2)])
        }}
      </button>
      <span class="grow" />
      <span v-if="at !== undefined" class="muted figure">
        {{ $t('common.atStep', [formatCount(Math.round(at))]) }}
      </span>
      <IconButton :label="$t('scalars.logScale')" :pressed="isLogY" @click="isLogY = !isLogY"
        >log</IconButton
      >
    </header>
    <PlotCanvas
      v-model:size="size"
      v-model:pointer="pointer"
      :plot
      :label="$t('scalars.description', description.toSpliced(1, 0, $t('axes.step')))"
      zoomable
      @zoom="zoom = $event"
    >
      <PlotCursor v-if="plot && at !== undefined" :plot :at />
    </PlotCanvas>
    <ul tabindex="0">
      <li v-for="(line, index) in lines" :key="index" class="row" :title="line.label">
        <span class="dot" :style="{ background: colorOf(line.run) }" />
        <ClippedName class="muted grow" :name="line.label" />
        <span class="figure">{{ valueOf(line) }}</span>
      </li>
    </ul>
  </section>
</template>

<style scoped>
header {
  height: 36px;
  padding: 0 6px 0 12px;
}
section > .surface {
  flex: none;
  height: 240px;
}
ul {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(180px, 1fr));
  gap: 0 16px;
  max-height: 85px;
  margin: 0 12px 8px;
  overflow: auto;
  font-size: 11px;
  line-height: 17px;
}
li.row {
  gap: 5px;
}
</style>
