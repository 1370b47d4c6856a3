<script setup lang="ts">
/** One run's dataset pipeline as a diagram. The table below it has all runs' pipelines. */
import { computed } from 'vue'
import { api, body } from '@/api/client'
import ChoiceButton from '@/components/ChoiceButton.vue'
import EmptyState from '@/components/EmptyState.vue'
import PendingState from '@/components/PendingState.vue'
import { useRunDetails } from '@/features/runs/useRunDetails'
import { textParameter } from '@/state/address'
import { useFilter, useTableRequest } from '@/state/filter'
import { useSelection } from '@/state/selection'
import PipelineStage from './PipelineStage.vue'

const filter = useFilter()
const selection = useSelection()
const chosen = textParameter('pipeline')

const { data } = useTableRequest(
  () => ({ ...filter.choice, columns: ['pipeline:stages'] }),
  (request, signal) => body(api.POST('/api/table/rows', { body: request, signal })),
)
const options = computed(() =>
  (data.value?.rows ?? []).filter(({ values }) => values['pipeline:stages']).map(({ run }) => run),
)
const run = computed({
  get: () =>
    options.value.includes(chosen.value)
      ? chosen.value
      : (options.value.find(selection.has) ?? options.value[0]),
  set: (name) => (chosen.value = name),
})
const { details, error } = useRunDetails(() => run.value)
</script>

<template>
  <EmptyState v-if="data && !options.length" :title="$t('pipeline.none')" />
  <template v-else>
    <div class="controls row">
      <ChoiceButton v-if="run" v-model="run" :label="$t('common.run')" :options />
    </div>
    <PendingState v-if="error || !details?.pipeline" :error />
    <div v-else class="scrolls diagram" tabindex="0">
      <PipelineStage :stage="details.pipeline" />
    </div>
  </template>
</template>

<style scoped>
.diagram {
  display: flex;
  padding: 4px 16px 16px;
}
.diagram > * {
  margin: auto;
}
</style>
