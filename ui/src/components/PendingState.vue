<script setup lang="ts">
/** In place of an answer that has not come: why it failed, or else that it is on its way. */
import EmptyState from './EmptyState.vue'

defineProps<{ error?: string }>()
</script>

<template>
  <EmptyState :title="error ?? $t('common.loading')" :busy="!error"><slot /></EmptyState>
</template>
