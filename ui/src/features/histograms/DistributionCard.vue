<script setup lang="ts">
/** How the values of a histogram or a tensor are distributed, over steps. */
import { computed, shallowRef } from 'vue'
import { api, body } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import DataCard from '@/components/DataCard.vue'
import DownloadMenu from '@/components/DownloadMenu.vue'
import EmptyState from '@/components/EmptyState.vue'
import { formatCount } from '@/lib/format'
import { nearestIndex } from '@/lib/search'
import type { Size } from '@/plot/axes'
import { downloadDrawing, EXPORT_SIZE } from '@/plot/export'
import PlotCanvas, { type Pointer } from '@/plot/PlotCanvas.vue'
import type { Range } from '@/plot/ranges'
import { useAppearance } from '@/state/appearance'
import { useCsvDownload } from '@/state/useCsvDownload'
import DistributionTooltip from './DistributionTooltip.vue'
import { bands, baselineOf, nonFiniteCount, ridges, type Form } from './drawing'

const props = defineProps<{
  kind: 'histogram' | 'tensor'
  run: string
  tag: string
  form: Form
  /** Shown in place of the tag and the run. */
  title?: string
}>()
const zoom = defineModel<Range>('zoom')
const isFull = defineModel<boolean | undefined>('full', { default: undefined })

const appearance = useAppearance()
const size = shallowRef<Size>()
const pointer = shallowRef<Pointer>()

const { data, error } = useRequest(
  () => {
    const { kind, run, tag, form } = props
    const limit = (form === 'ridges' ? 24 : 120) * (isFull.value ? 3 : 1)
    return { kind, run, tag, limit, low: zoom.value?.[0], high: zoom.value?.[1] }
  },
  () => [props.run],
  (query, signal) => body(api.GET('/api/distribution', { params: { query }, signal })),
)
const steps = computed(() => data.value?.steps ?? [])
const firstNonFinite = computed(() => steps.value.find(({ figures }) => nonFiniteCount(figures)))

function drawAt(at: Size | undefined) {
  if (!at || !data.value || !steps.value.length) return undefined
  const draw = props.form === 'ridges' ? ridges : bands
  return draw(data.value, at, appearance.colorOf(props.run), appearance.theme)
}
const plot = computed(() => drawAt(size.value))

/** The step that is pointed at, and where its line lies in pixels. */
const pointed = computed(() => {
  if (!plot.value || !pointer.value) return undefined
  const { x, y, frame } = plot.value
  const isRidge = props.form === 'ridges'
  const places = steps.value.map((step, i) =>
    isRidge ? y(baselineOf(i, steps.value.length)) : x(step.x),
  )
  const index = nearestIndex(places, isRidge ? pointer.value.y : pointer.value.x)
  const at = places[index]
  const line = isRidge
    ? { x1: frame.left, x2: frame.right, y1: at, y2: at }
    : { x1: at, x2: at, y1: frame.top, y2: frame.bottom }
  return { step: steps.value[index], line, value: isRidge ? x.invert(pointer.value.x) : undefined }
})

const saveCsv = useCsvDownload()

function save(format: 'png' | 'svg' | 'csv') {
  const title = `${props.tag} · ${props.run}`
  const drawing = drawAt(EXPORT_SIZE)
  if (!drawing) return
  if (format !== 'csv') return downloadDrawing(drawing, format, title)
  const query = { kind: props.kind, run: props.run, tag: props.tag }
  return saveCsv(api.GET('/api/distribution.csv', { params: { query }, parseAs: 'blob' }), title)
}
</script>

<template>
  <DataCard
    v-model:full="isFull"
    :title="title ?? tag"
    :run="title ? undefined : run"
    :is-loading="!data"
    :error
  >
    <template #actions><DownloadMenu :formats="['png', 'svg', 'csv']" @choose="save" /></template>
    <EmptyState v-if="!steps.length" :title="$t('scalars.nothingInRange')" />
    <PlotCanvas
      v-else
      v-model:size="size"
      v-model:pointer="pointer"
      :plot
      :label="`${tag}: ${$t(`forms.${form}`)}`"
      :zoomable="form === 'bands'"
      @zoom="zoom = $event"
    >
      <line v-if="pointed" class="cursor" v-bind="pointed.line" />
    </PlotCanvas>
    <footer v-if="data" class="row muted">
      <span class="grow clipped" :title="$t('histograms.choiceHelp')">
        {{
          steps.length < data.steps_in_range
            ? $t('histograms.someSteps', [steps.length, formatCount(data.steps_in_range)])
            : $t('histograms.allSteps', steps.length)
        }}
      </span>
      <span v-if="data.superseded" class="chip">{{
        $t('common.supersededCount', [formatCount(data.superseded)])
      }}</span>
      <span v-if="firstNonFinite" class="chip danger">
        {{ $t('histograms.nonFiniteAt', [formatCount(firstNonFinite.step)]) }}
      </span>
    </footer>
    <DistributionTooltip
      v-if="data && pointed && pointer"
      :at="pointer"
      :distribution="data"
      :step="pointed.step"
      :value="pointed.value"
    />
  </DataCard>
</template>

<style scoped>
footer {
  flex: none;
  gap: 4px;
  height: 26px;
  padding: 0 8px 6px 12px;
  font-size: 11px;
}
</style>
