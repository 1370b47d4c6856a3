<script setup lang="ts">
/** One tensor series: a slice at one step, its figures, and its distribution over all steps. */
import { api, body } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import DataCard from '@/components/DataCard.vue'
import DownloadMenu from '@/components/DownloadMenu.vue'
import EmptyState from '@/components/EmptyState.vue'
import EntryPager from '@/components/EntryPager.vue'
import SegmentedControl from '@/components/SegmentedControl.vue'
import StepSlider from '@/components/StepSlider.vue'
import DistributionCard from '@/features/histograms/DistributionCard.vue'
import { downloadCanvas } from '@/lib/download'
import { formatCount } from '@/lib/format'
import { choiceParameter, optionalNumberParameter, rangeParameter } from '@/state/address'
import { useNotices } from '@/state/notices'
import { useCsvDownload } from '@/state/useCsvDownload'
import { useEntries } from '@/state/useEntries'
import { heatOf, paintCells } from './heat'
import SliceInput from './SliceInput.vue'
import TensorFigures from './TensorFigures.vue'
import TensorPlane from './TensorPlane.vue'

const props = defineProps<{ run: string; tag: string }>()
const slice = defineModel<string>('slice', { required: true })

const DISPLAYS = ['heat', 'table'] as const

const display = choiceParameter('display', DISPLAYS)
const step = optionalNumberParameter('tensor.step')
const zoom = rangeParameter('tensor.steps')
const { steps, entry, back, error, isLoading } = useEntries(
  'tensor',
  () => props,
  () => step.value,
)

const chosen = () =>
  entry.value && {
    ...{ run: props.run, tag: props.tag, position: entry.value.position },
    slice: slice.value || undefined,
  }
const { data: plane, error: sliceError } = useRequest(
  () => entry.value && { ...chosen()!, overview: display.value === 'heat' },
  () => [props.run],
  (query, signal) => body(api.GET('/api/tensor', { params: { query }, signal })),
)

const [notices, saveCsv] = [useNotices(), useCsvDownload()]

function save(format: 'png' | 'csv') {
  const query = chosen()!
  const title = [props.tag, props.run, entry.value!.step, slice.value].join(' ').trim()
  if (format === 'csv')
    return saveCsv(api.GET('/api/tensor.csv', { params: { query }, parseAs: 'blob' }), title)
  return notices.attempt(async () => {
    // The table has only a corner of a large slice.
    const overview = api.GET('/api/tensor', { params: { query: { ...query, overview: true } } })
    const { cells, columns, slice_figures } = await body(overview)
    const canvas = document.createElement('canvas')
    paintCells(canvas, cells, columns.length, heatOf(slice_figures.min, slice_figures.max))
    downloadCanvas(canvas, title)
  })
}
</script>

<template>
  <div class="inspector">
    <Teleport defer to="#tensor-controls">
      <StepSlider v-model="step" :steps />
      <SegmentedControl
        v-model="display"
        :label="$t('tensors.display')"
        :choices="DISPLAYS"
        names="displays"
      />
    </Teleport>
    <DataCard class="slice" :title="tag" :is-loading :error>
      <template #notes>
        <span v-if="plane" class="chip figure"
          >{{ plane.dtype }} [{{ plane.shape.join(', ') }}]</span
        >
      </template>
      <template #actions>
        <DownloadMenu
          v-if="entry && plane?.cells.length"
          :formats="['png', 'csv']"
          @choose="save"
        />
      </template>
      <div class="controls row">
        <SliceInput v-model="slice" :shown="plane?.slice" :is-invalid="!!sliceError" />
        <span class="grow" />
        <EntryPager v-if="entry" v-model="back" :entry />
      </div>
      <EmptyState v-if="!entry" :title="$t('common.beginsAt', [formatCount(steps[0])])" />
      <TensorPlane v-else :plane :error="sliceError" :is-heat="display === 'heat'" />
    </DataCard>
    <DataCard :title="$t('tensors.statistics')" :is-loading="!plane && !!entry && !sliceError">
      <TensorFigures v-if="plane && entry && !sliceError" :plane />
    </DataCard>
    <DistributionCard
      v-model:zoom="zoom"
      kind="tensor"
      form="bands"
      :run
      :tag
      :title="$t('tensors.overSteps')"
    />
  </div>
</template>

<style scoped>
.inspector {
  display: grid;
  flex: 1;
  grid-template: 236px minmax(200px, 1fr) / minmax(0, 1fr) clamp(300px, 32%, 520px);
  gap: 12px;
  min-height: 0;
  padding: 12px 16px;
  overflow: auto;
}
.slice {
  grid-row: span 2;
}
.controls {
  padding: 0 12px 8px;
  white-space: nowrap;
}
</style>
