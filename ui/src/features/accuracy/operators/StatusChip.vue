<script setup lang="ts">
import { formatCount } from '@/lib/format'

defineProps<{ status: 'pass' | 'warning' | 'error' | null; count?: number }>()
const TONES = { pass: 'good', warning: 'warning', error: 'danger' }
</script>

<template>
  <span
    class="chip"
    :class="[status && count !== 0 && TONES[status], { even: count === undefined }]"
  >
    {{ $t(`operatorStatuses.${status ?? 'none'}`) }}
    <b v-if="count !== undefined">{{ formatCount(count) }}</b>
  </span>
</template>

<style scoped>
.even {
  justify-content: center;
  width: 60px;
}
</style>
