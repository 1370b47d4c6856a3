<script setup lang="ts">
/** The displays of a comparison, its step and rank, and its downloads. */
import { computed } from 'vue'
import { addressOf, api } from '@/api/client'
import ChoiceButton from '@/components/ChoiceButton.vue'
import DownloadMenu from '@/components/DownloadMenu.vue'
import ImportNotes from '@/components/ImportNotes.vue'
import LabelledSlider from '@/components/LabelledSlider.vue'
import ViewLinks from '@/components/ViewLinks.vue'
import { formatCount } from '@/lib/format'
import { useCsvDownload } from '@/state/useCsvDownload'
import { DISPLAYS, useDivergenceSettings } from './settings'
import { useComparison } from './useComparison'

const [settings, comparison] = [useDivergenceSettings(), useComparison()]
const ranks = computed(() => [...new Set(comparison.steps.map(({ rank }) => String(rank)))])
const steps = computed(() =>
  comparison.steps.filter(({ rank }) => rank === comparison.frame?.rank).map(({ step }) => step!),
)
const place = computed({
  get: () => steps.value.indexOf(comparison.frame!.step),
  set: (at) => (settings.step = steps.value[at]),
})

const saveCsv = useCsvDownload()

function save(format: 'csv' | 'xlsx') {
  const query = { name: comparison.name! }
  if (format === 'xlsx') return location.assign(addressOf('/api/comparison/table.xlsx', query))
  const answer = api.GET('/api/comparison/table.csv', { params: { query }, parseAs: 'blob' })
  return saveCsv(answer, 'compare_result')
}
</script>

<template>
  <div class="toolbar row">
    <ViewLinks
      :views="DISPLAYS"
      :current="settings.display"
      :to="settings.to"
      names="comparisonDisplays"
    />
    <span class="grow" />
    <ImportNotes :diagnostics="comparison.opening.status.value?.diagnostics" />
    <template v-if="comparison.frame">
      <ChoiceButton
        v-if="ranks.length > 1"
        :model-value="String(comparison.frame.rank)"
        :options="ranks"
        :label="$t('debug.rank')"
        @update:model-value="settings.rank = Number($event)"
      />
      <LabelledSlider
        v-if="steps.length > 1"
        v-model="place"
        class="steps"
        :label="$t('common.step')"
        :min="0"
        :max="steps.length - 1"
        :step="1"
        :shown="formatCount(comparison.frame.step)"
      />
      <DownloadMenu :formats="['csv', 'xlsx']" @choose="save" />
    </template>
  </div>
</template>

<style scoped>
.toolbar .steps {
  flex: 0 1 260px;
}
</style>
