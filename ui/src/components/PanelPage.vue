<script setup lang="ts">
/** The body of a view, or else its error or that it is loading. */
import PendingState from '@/components/PendingState.vue'

defineProps<{ isLoading?: boolean; error?: string }>()
</script>

<template>
  <PendingState v-if="error || isLoading" :error />
  <div v-else class="page stack"><slot /></div>
</template>

<style scoped>
.page {
  flex: 1;
  gap: 12px;
  min-height: 0;
  padding: 12px 16px 16px;
  overflow: auto;
}
.page > :slotted(*) {
  flex: none;
}
.page > :slotted(.fills) {
  flex: 1 0 260px;
}
.page > :slotted(.side-by-side) {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(460px, 1fr));
  gap: 12px;
}
.page :slotted(.chart) {
  height: 250px;
}
</style>
