<script setup lang="ts">
import { computed } from 'vue'
import type { Schemas } from '@/api/client'
import { claimsOf, SIGNS, TONES } from '@/lib/findings'

const props = defineProps<{ accounts: Schemas['Account'][] }>()

const counts = computed(() => {
  const claims = props.accounts.flatMap(claimsOf)
  return (['error', 'warning', 'info'] as const)
    .map((severity) => ({
      severity,
      count: claims.filter((one) => one.severity === severity).length,
    }))
    .filter(({ count }) => count)
})
</script>

<template>
  <span v-if="counts.length" class="row">
    <span
      v-for="{ severity, count } in counts"
      :key="severity"
      class="chip"
      :class="TONES[severity]"
    >
      <component :is="SIGNS[severity]" />{{ $t(`severities.${severity}`, count) }}
    </span>
  </span>
</template>
