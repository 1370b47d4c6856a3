<script setup lang="ts">
/** One page of the samples that pass the filters, with their maps or their counterfactuals. */
import { ChevronLeft, ChevronRight } from '@lucide/vue'
import { computed, useTemplateRef, watch } from 'vue'
import { api, body } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import CodeBlock from '@/components/CodeBlock.vue'
import EmptyState from '@/components/EmptyState.vue'
import PendingState from '@/components/PendingState.vue'
import IconButton from '@/components/IconButton.vue'
import { formatCount } from '@/lib/format'
import CounterfactualRow from './CounterfactualRow.vue'
import MapControls from './MapControls.vue'
import MapGallery from './MapGallery.vue'
import SampleFilters from './SampleFilters.vue'
import { OUTCOMES, useExplainSettings } from './settings'
import type { Log } from './useLog'

const props = defineProps<{ log: Log }>()

const PAGE = 20

const settings = useExplainSettings()
const list = useTemplateRef('list')
const isMaps = settings.view === 'maps'
const filters = computed(() => ({
  label: settings.label,
  outcomes: OUTCOMES.filter(
    (one) => settings.outcomes.includes(one) && (one !== 'TN' || settings.label !== undefined),
  ),
  order: settings.order,
  descending: (settings.order !== 'id') !== settings.isReversed,
  true: settings.truth,
  predicted: settings.predicted,
  with_counterfactuals: !isMaps,
}))
const { data, error } = useRequest(
  () => ({ ...filters.value, skip: (Math.floor(settings.page) - 1) * PAGE, limit: PAGE }),
  () => [props.log.place.run],
  (query, signal) =>
    body(
      api.GET('/api/explanation/samples', {
        params: { query: { ...props.log.place, ...query } },
        signal,
      }),
    ),
)
const pages = computed(() => Math.max(Math.ceil((data.value?.count ?? 0) / PAGE), 1))
const turnTo = (page: number) => (settings.page = Math.min(Math.max(page || 1, 1), pages.value))

// The Back button changes the filters and the page together, and then the page must stay.
watch(
  () => [JSON.stringify(filters.value), settings.page],
  ([chosen, page], [earlier, earlierPage]) => {
    if (chosen !== earlier && page === earlierPage && page !== 1) settings.page = 1
    list.value?.scrollTo(0, 0)
  },
)
</script>

<template>
  <EmptyState v-if="!isMaps && !log.counterfactual_count" :title="$t('explain.noCounterfactuals')">
    <CodeBlock code="runner.register_hierarchical_occlusion()" />
  </EmptyState>
  <template v-else>
    <div class="toolbar row">
      <SampleFilters :log />
      <MapControls v-if="isMaps && log.methods.length" :log />
      <span class="grow" />
      <div v-if="data" class="pager row muted figure">
        <span role="status">{{ $t('explain.passing', [formatCount(data.count)]) }}</span>
        <IconButton
          :icon="ChevronLeft"
          :label="$t('explain.previous')"
          :disabled="settings.page <= 1"
          @click="turnTo(settings.page - 1)"
        />
        <input
          class="field"
          inputmode="numeric"
          :aria-label="$t('explain.page')"
          :value="settings.page"
          @change="turnTo(parseInt(($event.target as HTMLInputElement).value))"
        />
        / {{ formatCount(pages) }}
        <IconButton
          :icon="ChevronRight"
          :label="$t('explain.next')"
          :disabled="settings.page >= pages"
          @click="turnTo(settings.page + 1)"
        />
      </div>
    </div>
    <PendingState v-if="error || !data" :error />
    <EmptyState v-else-if="!data.samples.length" :title="$t('common.nothingMatches')" />
    <div v-else ref="list" class="scrolls" tabindex="0">
      <MapGallery v-if="isMaps" :log :samples="data.samples" />
      <template v-else>
        <CounterfactualRow v-for="sample in data.samples" :key="sample.id" :log :sample />
      </template>
    </div>
  </template>
</template>

<style scoped>
.toolbar {
  column-gap: 10px;
}
.pager {
  gap: 4px;
}
.pager input {
  width: 50px;
  padding: 0 4px;
  text-align: center;
}
.scrolls {
  background: var(--surface);
}
</style>
