<script setup lang="ts">
/** The size of a graph, a box or a node. Further pairs go into the slot. */
import { computed, ref } from 'vue'
import type { Schemas } from '@/api/client'
import { formatAmount, formatCount } from '@/lib/format'
import NodeButton from './NodeButton.vue'

const props = defineProps<{
  costs: Pick<Schemas['GraphSummary'], 'parameters' | 'flops' | 'unestimated' | 'op_types'>
}>()
const emit = defineEmits<{ search: [query: string] }>()

const FEW_TYPES = 12

const showsAll = ref(false)
const types = computed(() => Object.entries(props.costs.op_types))
const exactly = (type: string) => `type:^${type.replace(/[^\w:]/g, '\\$&')}$`
</script>

<template>
  <dl class="pairs">
    <slot />
    <template v-for="name in ['parameters', 'flops'] as const" :key="name">
      <dt>{{ $t(`overlays.${name}`) }}</dt>
      <dd
        class="figure"
        :title="costs[name] === null ? undefined : formatCount(Number(costs[name]))"
      >
        {{ formatAmount(costs[name]) }}
      </dd>
    </template>
  </dl>
  <p v-if="costs.unestimated && types.length" class="muted">
    {{ $t('graph.unestimated', costs.unestimated) }}
  </p>
  <slot name="notes" />
  <section v-if="types.length">
    <h3>{{ $t('graph.types') }}</h3>
    <NodeButton
      v-for="[type, count] in showsAll ? types : types.slice(0, FEW_TYPES)"
      :key="type"
      :name="type"
      :note="formatCount(count)"
      @click="emit('search', exactly(type))"
    />
    <button v-if="!showsAll && types.length > FEW_TYPES" class="link" @click="showsAll = true">
      {{ $t('common.more', [types.length - FEW_TYPES]) }}
    </button>
  </section>
</template>
