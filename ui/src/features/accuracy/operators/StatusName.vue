<script setup lang="ts">
/** The first cell of a row that opens: its verdict and its name. */
import type { Schemas } from '@/api/client'
import type { Row } from '@/components/tables/columns'
import { useExpanded } from '@/components/tables/state'
import StatusChip from './StatusChip.vue'

defineProps<{ row: Row }>()
const expanded = useExpanded()
type Status = Schemas['CallRow']['status']
</script>

<template>
  <button class="row" :aria-expanded="expanded === row.rowId">
    <StatusChip :status="row.status as Status" />
    <span class="clipped">{{ row.name }}</span>
  </button>
</template>

<style scoped>
button {
  width: 100%;
}
button:hover,
button[aria-expanded='true'] {
  color: var(--accent);
}
</style>
