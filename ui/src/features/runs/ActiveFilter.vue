<script setup lang="ts">
/** The filter and the brushes that are in force, each with a way to lift it. */
import { X } from '@lucide/vue'
import { describe } from '@/lib/brushes'
import { useFilter } from '@/state/filter'

defineProps<{ brushesOnly?: boolean }>()
const filter = useFilter()
</script>

<template>
  <div v-if="brushesOnly ? filter.brushes.length : filter.isActive" class="active">
    <button
      v-if="filter.where && !brushesOnly"
      class="chip"
      :class="filter.refusal ? 'danger' : 'accent'"
      :title="filter.refusal?.message ?? filter.where"
      :aria-label="$t('table.lift', [filter.where])"
      @click="filter.where = ''"
    >
      <span class="clipped">{{ filter.where }}</span><X />
    </button>
    <button
      v-for="brush in filter.brushes"
      :key="brush.column"
      class="chip accent"
      :title="describe(brush)"
      :aria-label="$t('table.lift', [describe(brush)])"
      @click="filter.brushes = filter.brushes.filter(({ column }) => column !== brush.column)"
    >
      <span class="clipped">{{ describe(brush) }}</span><X />
    </button>
  </div>
</template>

<style scoped>
.active {
  display: flex;
  flex-wrap: wrap;
  gap: 4px;
  min-width: 0;
}
.chip {
  max-width: min(100%, 280px);
}
</style>
