<script setup lang="ts">
import { api, body } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import { formatCount } from '@/lib/format'
import NodeButton from './NodeButton.vue'
import { useGraphSettings } from './settings'
import type { Choice } from './useChoices'

const props = defineProps<{ graph: Choice; query: string }>()
const settings = useGraphSettings()
const { data, error } = useRequest(
  () => ({ graph: props.graph, query: props.query }),
  () => [props.graph.run],
  (request, signal) => body(api.POST('/api/graph/search', { body: request, signal })),
)

/** Reveals the hit after the selected one, or before it. */
function step(by: 1 | -1) {
  const hits = data.value?.hits ?? []
  const place = hits.findIndex(({ number }) => number === settings.selected)
  if (hits.length)
    settings.reveal(hits.at((Math.max(place, by < 0 ? 0 : -1) + by) % hits.length)!.number)
}
defineExpose({ step })
</script>

<template>
  <section :aria-label="$t('graph.search')">
    <p v-if="error" class="error">{{ error }}</p>
    <template v-else-if="data">
      <h3>{{ $t('graph.hits', { n: formatCount(data.count) }, data.count) }}</h3>
      <NodeButton
        v-for="{ number, name, type } in data.hits"
        :key="number"
        :name
        :note="type"
        :is-current="number === settings.selected"
        @click="settings.reveal(number)"
      />
      <p v-if="data.count > data.hits.length" class="muted">
        {{ $t('common.more', [formatCount(data.count - data.hits.length)]) }}
      </p>
      <p v-if="!data.count" class="muted">{{ $t('graph.searchHelp') }}</p>
    </template>
  </section>
</template>
