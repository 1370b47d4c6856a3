<script setup lang="ts">
/** One tensor: a slice of it or of its change, its histogram, and its figures over the steps. */
import { Crosshair, Diff, Download, Sheet } from '@lucide/vue'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import { addressOf, api, body, type Schemas } from '@/api/client'
import EmptyState from '@/components/EmptyState.vue'
import PendingState from '@/components/PendingState.vue'
import IconButton from '@/components/IconButton.vue'
import SegmentedControl from '@/components/SegmentedControl.vue'
import SliceInput from '@/features/tensors/SliceInput.vue'
import TensorPlane from '@/features/tensors/TensorPlane.vue'
import { formatCount, formatValue } from '@/lib/format'
import { useCsvDownload } from '@/state/useCsvDownload'
import ElementHistogram from './ElementHistogram.vue'
import { DISPLAYS, useDebugSettings } from './settings'
import StepCurves from './StepCurves.vue'
import { oddities } from './texts'
import { useDumpRequest, type Frame } from './useDumps'

const props = defineProps<{ frame: Frame; call: string; tensor: Schemas['TensorFacts'] }>()

const CURVES = ['max', 'mean', 'min'] as const

const [settings, { t }] = [useDebugSettings(), useI18n()]
const chosen = computed(() => {
  const { frame, call, tensor } = props
  return { ...frame, call, side: tensor.side, slot: tensor.slot }
})
const display = computed(() => (props.tensor.is_stored ? settings.display : 'steps'))
const isPlane = computed(() => display.value === 'heat' || display.value === 'table')

const { data: plane, error: sliceError } = useDumpRequest(
  () =>
    isPlane.value
      ? {
          ...chosen.value,
          slice: settings.slice || undefined,
          overview: display.value === 'heat',
          difference: settings.isDifference,
        }
      : undefined,
  (query, signal) => body(api.GET('/api/dump/tensor', { params: { query }, signal })),
)
const { data: survey, error } = useDumpRequest(
  () => (!isPlane.value || oddities(props.tensor).length ? chosen.value : undefined),
  (query, signal) => body(api.GET('/api/dump/tensor/survey', { params: { query }, signal })),
)
const curves = computed(() =>
  CURVES.map((figure) => ({
    name: t(`figures.${figure}`),
    steps: survey.value!.steps.map(({ step }) => step),
    values: survey.value!.steps.map(({ tensor }) => tensor[figure] ?? NaN),
  })),
)
const oddSteps = computed(() =>
  survey.value?.steps.filter(({ tensor }) => oddities(tensor).length).map(({ step }) => step),
)

const saveCsv = useCsvDownload()

function save() {
  const { call, side, slot, step } = chosen.value
  const [slice, difference] = [settings.slice || undefined, settings.isDifference]
  const query = { ...chosen.value, slice, difference }
  const title = [`${call}.${side}.${slot}.step${step}`, difference && 'difference', slice]
  const answer = api.GET('/api/dump/tensor.csv', { params: { query }, parseAs: 'blob' })
  return saveCsv(answer, title.filter(Boolean).join(' '))
}

/** The element becomes the slice's first. */
function jump(element: number[]) {
  const parts = element.map((index, axis) => (axis < element.length - 2 ? index : `${index}:`))
  ;[settings.slice, settings.display, settings.isDifference] = [parts.join(', '), 'table', false]
}
</script>

<template>
  <section class="tensor" :aria-label="$t('debug.tensor')">
    <div v-if="tensor.is_stored" class="controls row">
      <SegmentedControl
        v-model="settings.display"
        :label="$t('tensors.display')"
        :choices="DISPLAYS"
        names="displays"
      />
      <span class="grow" />
      <a
        class="icon-button"
        :href="addressOf('/api/dump/tensor.npy', chosen)"
        :title="$t('debug.download')"
        :aria-label="$t('debug.download')"
        download
      >
        <Download />
      </a>
    </div>
    <p v-else class="controls muted">{{ $t('debug.onlyStatistics') }}</p>
    <template v-if="isPlane">
      <div class="controls row">
        <SliceInput v-model="settings.slice" :shown="plane?.slice" :is-invalid="!!sliceError" />
        <IconButton
          :icon="Diff"
          :label="$t('debug.difference')"
          :pressed="settings.isDifference"
          @click="settings.isDifference = !settings.isDifference"
        />
        <span class="grow" />
        <button
          v-if="oddities(tensor).length && survey?.first_non_finite"
          class="button"
          @click="jump(survey.first_non_finite)"
        >
          <Crosshair />{{ $t('debug.jump') }}
        </button>
        <IconButton :icon="Sheet" :label="$t('formats.csv')" @click="save" />
      </div>
      <TensorPlane :plane :error="sliceError" :is-heat="display === 'heat'" />
    </template>
    <PendingState v-else-if="error || !survey" :error />
    <StepCurves
      v-else-if="display === 'steps'"
      :title="$t('debug.overSteps')"
      :curves
      :odd="oddSteps"
      :marked="frame.step"
      @pick="settings.step = $event"
    />
    <ElementHistogram
      v-else-if="survey.counts.length"
      :edges="survey.edges"
      :counts="survey.counts"
    />
    <EmptyState v-else :title="$t('debug.noFinite')" />
    <footer class="row muted figure">
      <span v-for="text in oddities(tensor)" :key="text" class="error">{{ text }}</span>
      <span>{{ $t('figures.mean') }} {{ formatValue(tensor.mean) }}</span>
      <span>{{ $t('debug.norm') }} {{ formatValue(tensor.norm) }}</span>
      <span v-if="tensor.zeros !== null"
        >{{ $t('debug.zeros') }} {{ formatCount(tensor.zeros) }}</span
      >
      <span v-if="tensor.note" class="clipped" lang="en" :title="tensor.note">{{
        tensor.note
      }}</span>
    </footer>
  </section>
</template>

<style scoped>
.tensor {
  display: flex;
  flex: 1 0 300px;
  flex-direction: column;
  min-height: 0;
  padding-top: 8px;
  border-top: 1px solid var(--border);
}
.controls {
  flex: none;
  padding: 0 8px 8px 12px;
}
.tensor > .card {
  flex: 1;
  border: 0;
}
footer {
  flex: none;
  flex-wrap: wrap;
  gap: 0 14px;
  padding: 5px 12px;
  border-top: 1px solid var(--grid);
  font-size: 12px;
}
</style>
