<script setup lang="ts">
import { computed } from 'vue'
import { cellText, isNonFinite, type Cell } from '@/lib/cells'
import { formatTime } from '@/lib/format'

const props = defineProps<{ cell: Cell; column: string; digits?: number }>()
const isBlank = computed(() => props.cell === undefined || props.cell === null)
</script>

<template>
  <span v-if="Array.isArray(cell)" :title="cellText(cell)">
    <span v-for="tag in cell" :key="tag" class="chip accent">{{ tag }}</span>
  </span>
  <span
    v-else
    :class="{ muted: isBlank, error: isNonFinite(cell) }"
    :title="cell === undefined ? $t('table.missing') : String(cell)"
  >
    {{ column === 'run:began' ? formatTime(cell as number) : cellText(cell, digits) }}
  </span>
</template>

<style scoped>
.chip + .chip {
  margin-left: 3px;
}
</style>
