<script setup lang="ts">
import { computed } from 'vue'
import { api, body } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import SegmentedControl from '@/components/SegmentedControl.vue'
import { formatCount } from '@/lib/format'
import NodeButton from './NodeButton.vue'
import { useGraphSettings } from './settings'
import { valueOf } from './text'
import type { Choice } from './useChoices'

type Side = 'old' | 'new'

const props = defineProps<{ baseline: Choice; current: Choice }>()
const settings = useGraphSettings()
const { data, error } = useRequest(
  () => ({ old: props.baseline, new: props.current }),
  () => [props.baseline.run, props.current.run],
  (request, signal) => body(api.POST('/api/graph/difference', { body: request, signal })),
)

const side = computed({
  get: () => settings.side,
  set: (wanted: Side) => {
    if (wanted !== settings.side) settings.forgetItems()
    settings.side = wanted
  },
})

/** An added node is only in the new graph, and a removed one only in the old. */
const lists = computed(() => {
  const { added = [], removed = [], changed = [] } = data.value ?? {}
  return {
    added: added.map((node) => ({ node, side: 'new' as Side, changes: {} })),
    removed: removed.map((node) => ({ node, side: 'old' as Side, changes: {} })),
    changed: changed.map((one) => ({
      node: one[side.value],
      side: side.value,
      changes: one.changes,
    })),
  }
})
const isSame = computed(() => Object.values(lists.value).every((list) => !list.length))

function show(number: number, where: Side) {
  side.value = where
  settings.reveal(number)
}
</script>

<template>
  <section class="stack" :aria-label="$t('graph.against')">
    <SegmentedControl
      v-model="side"
      :choices="['new', 'old']"
      names="sides"
      :label="$t('graph.side')"
    />
    <p v-if="error" class="error">{{ error }}</p>
    <p v-else-if="!data" class="muted">{{ $t('common.loading') }}</p>
    <p v-else-if="isSame">{{ $t('graph.same', [formatCount(data.unchanged)]) }}</p>
    <template v-else>
      <template v-for="(list, name) in lists" :key="name">
        <div v-if="list.length">
          <h3>{{ formatCount(data.counts[name]) }} {{ $t(`marks.${name}`) }}</h3>
          <NodeButton
            v-for="{ node, side: where, changes } in list"
            :key="node.number"
            :name="node.name"
            :note="node.type"
            :is-current="where === side && node.number === settings.selected"
            @click="show(node.number, where)"
          >
            <span v-for="(values, what) in changes" :key="what" class="change muted">
              {{ what }}: {{ valueOf(values[0]) }} → {{ valueOf(values[1]) }}
            </span>
          </NodeButton>
          <p v-if="data.counts[name] > list.length" class="muted">
            {{ $t('common.more', [formatCount(data.counts[name] - list.length)]) }}
          </p>
        </div>
      </template>
      <p class="muted">{{ $t('graph.unchanged', [formatCount(data.unchanged)]) }}</p>
    </template>
  </section>
</template>

<style scoped>
.change {
  display: block;
  padding-left: 10px;
  font-size: 11.5px;
}
.stack > :first-child {
  align-self: start;
}
</style>
