<script setup lang="ts">
/** A slice as a heat map or as numbers. It says so if that is not every element. */
import { computed } from 'vue'
import type { Schemas } from '@/api/client'
import EmptyState from '@/components/EmptyState.vue'
import PendingState from '@/components/PendingState.vue'
import { heatOf } from './heat'
import TensorHeatMap from './TensorHeatMap.vue'
import TensorTable from './TensorTable.vue'

const props = defineProps<{ plane?: Schemas['TensorSlice']; error?: string; isHeat: boolean }>()
const heat = computed(() =>
  heatOf(props.plane?.slice_figures.min ?? null, props.plane?.slice_figures.max ?? null),
)
</script>

<template>
  <PendingState v-if="error || !plane" :error />
  <EmptyState v-else-if="!plane.cells.length" :title="$t('tensors.empty')" />
  <template v-else>
    <p v-if="plane.cells.length < plane.slice_figures.count" class="partial">
      {{
        isHeat
          ? $t('tensors.reduced', plane.block)
          : $t('tensors.cropped', [plane.rows.length, plane.columns.length])
      }}
    </p>
    <component :is="isHeat ? TensorHeatMap : TensorTable" :plane :heat />
  </template>
</template>

<style scoped>
.partial {
  padding: 4px 12px;
  background: var(--warning-soft);
  color: var(--warning);
  font-size: 12px;
}
</style>
