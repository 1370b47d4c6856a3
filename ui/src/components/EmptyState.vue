<script setup lang="ts">
import { LoaderCircle } from '@lucide/vue'

defineProps<{ title: string; busy?: boolean }>()
</script>

<template>
  <div class="empty stack muted" role="status">
    <p class="row"><LoaderCircle v-if="busy" class="spinner" />{{ title }}</p>
    <slot />
  </div>
</template>

<style scoped>
.empty {
  flex: 1;
  align-items: center;
  justify-content: center;
  padding: 16px;
  text-align: center;
}
.spinner {
  animation: spin 1s linear infinite;
}
@keyframes spin {
  to {
    rotate: 1turn;
  }
}
</style>
