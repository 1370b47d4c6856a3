<script setup lang="ts">
/** What the comparison did not cover. */
import type { Schemas } from '@/api/client'

defineProps<{ gaps: Schemas['Gap'][] }>()
</script>

<template>
  <section class="framed stack" :aria-label="$t('diff.notCovered')">
    <h3>{{ $t('diff.notCovered') }}</h3>
    <p v-for="({ reason, message }, index) in gaps" :key="index">
      <span class="chip warning">{{ $t(`diffGaps.${reason}`) }}</span>
      <span lang="en">{{ message }}</span>
    </p>
  </section>
</template>

<style scoped>
section {
  flex: none;
  gap: 6px;
  padding: 10px 12px;
}
.chip {
  margin-right: 8px;
}
</style>
