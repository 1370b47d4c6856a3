<script setup lang="ts">
/** Lists crossed thresholds, so that they are seen even when their charts are out of view. */
import { Bell } from '@lucide/vue'
import { computed } from 'vue'
import { api, body } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import { useSelection } from '@/state/selection'
import { useScalarSettings } from './settings'
import { crossedBy, describe } from './thresholds'

const NAMED_RUNS = 3

const settings = useScalarSettings()
const selection = useSelection()

const { data } = useRequest(
  () => {
    const tags = [...new Set(settings.thresholds.map(([tag]) => tag))]
    return tags.length ? { runs: selection.runs, tags } : undefined
  },
  () => selection.runs,
  (request, signal) => body(api.POST('/api/scalars/figures', { body: request, signal })),
)
const crossed = computed(() =>
  settings.thresholds
    .map((rule) => ({ rule, runs: crossedBy(rule, data.value?.series ?? []) }))
    .filter(({ runs }) => runs.length),
)
</script>

<template>
  <div v-if="crossed.length" class="banner row" role="alert">
    <Bell />
    <button
      v-for="{ rule, runs } in crossed"
      :key="String(rule)"
      @click="settings.full = [[rule[0]]]"
    >
      <b>{{ rule[0] }} {{ describe(rule) }}</b>
      {{ $t('thresholds.crossedIn', [runs.slice(0, NAMED_RUNS).join(', ')]) }}
      <template v-if="runs.length > NAMED_RUNS">{{
        $t('common.more', [runs.length - NAMED_RUNS])
      }}</template>
    </button>
  </div>
</template>

<style scoped>
.banner {
  flex-wrap: wrap;
  gap: 2px 14px;
  padding: 6px 16px;
  background: var(--danger-soft);
  color: var(--danger);
}
button:hover {
  text-decoration: underline;
}
b {
  font-weight: 600;
}
</style>
