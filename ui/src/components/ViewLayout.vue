<script setup lang="ts">
/** A toolbar above a view, and what to say when the view has nothing to show. */
import { computed } from 'vue'
import type { Kind } from '@/api/client'
import { useSelection } from '@/state/selection'
import { useTags } from '@/state/tags'
import CodeBlock from './CodeBlock.vue'
import EmptyState from './EmptyState.vue'

const props = defineProps<{ kind: Kind; hasNoMatch?: boolean }>()
const selection = useSelection()
const tags = useTags()
const hasTags = computed(() => tags.of(props.kind).length > 0)

const EXAMPLES: Record<Kind, string> = {
  scalar: '"loss", 0.31',
  histogram: '"weights", layer.weight',
  image: '"samples", batch',
  tensor: '"attention", scores',
  text: '"prompt", "Once upon a time"',
}
</script>

<template>
  <EmptyState v-if="!selection.runs.length" :title="$t('views.noRuns')" />
  <EmptyState v-else-if="!hasTags && tags.isLoading" :title="$t('common.loading')" busy />
  <EmptyState v-else-if="!hasTags" :title="$t('views.noTags', [$t(`kinds.${kind}`)])">
    <CodeBlock
      class="example"
      :code="`record.add_value(&quot;${kind}&quot;, ${EXAMPLES[kind]})\nrecord.record(step)`"
    />
  </EmptyState>
  <template v-else>
    <div class="toolbar row"><slot name="toolbar" /></div>
    <EmptyState v-if="hasNoMatch" :title="$t('views.noMatch')" />
    <slot v-else />
  </template>
</template>

<style scoped>
.toolbar :slotted(.search) {
  flex: 1 1 130px;
  max-width: 280px;
}
.example {
  color: var(--text);
  text-align: left;
}
</style>
