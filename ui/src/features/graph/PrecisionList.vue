<script setup lang="ts">
import { api, body } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import { formatCount } from '@/lib/format'
import NodeButton from './NodeButton.vue'
import { useGraphSettings } from './settings'
import type { Choice } from './useChoices'

const props = defineProps<{ graph: Choice }>()
const settings = useGraphSettings()
const { data, error } = useRequest(
  () => ({ graph: props.graph }),
  () => [props.graph.run],
  (request, signal) => body(api.POST('/api/graph/precision', { body: request, signal })),
)
</script>

<template>
  <section :aria-label="$t('graph.precision')">
    <p v-if="error" class="error">{{ error }}</p>
    <p v-else-if="data && !data.has_types" class="muted">{{ $t('graph.noTypes') }}</p>
    <template v-else-if="data">
      <h3>{{ $t('graph.reduced', { n: formatCount(data.count) }, data.count) }}</h3>
      <template v-for="{ node, given, computed, casts } in data.operators" :key="node.number">
        <NodeButton
          :name="node.name"
          :note="`${given} → ${computed}`"
          :is-current="node.number === settings.selected"
          @click="settings.reveal(node.number)"
        />
        <div
          v-if="[node, ...casts].some(({ number }) => number === settings.selected)"
          class="casts"
        >
          <NodeButton
            v-for="cast in casts"
            :key="cast.number"
            :name="cast.name"
            :note="`${$t('marks.cast')} → ${cast.dtypes[0]}`"
            :is-current="cast.number === settings.selected"
            @click="settings.reveal(cast.number)"
          />
        </div>
      </template>
      <p v-if="data.count > data.operators.length" class="muted">
        {{ $t('common.more', [formatCount(data.count - data.operators.length)]) }}
      </p>
    </template>
  </section>
</template>

<style scoped>
.casts {
  margin-left: 4px;
  padding-left: 12px;
  border-left: 2px solid var(--border);
}
</style>
