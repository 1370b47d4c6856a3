<script setup lang="ts">
/** Stands in for a profile or a dump until it is imported. */
import { computed } from 'vue'
import { isUnderWay, type Openings, type useImport } from '@/api/useImport'
import EmptyState from '@/components/EmptyState.vue'
import { formatPercent } from '@/lib/format'

const { job } = defineProps<{ job: ReturnType<typeof useImport<keyof Openings>> }>()
const status = computed(() => job.status.value)
const error = computed(() => job.error.value)
</script>

<template>
  <EmptyState v-if="error || !status" :title="error ?? $t('common.loading')" :busy="!error" />
  <EmptyState v-else-if="isUnderWay(status)" :title="$t('profile.importing', [status.name])">
    <p class="row figure">
      <progress :value="status.progress" :aria-label="$t('profile.importing', [status.name])" />
      {{ formatPercent(status.progress) }}
    </p>
    <button class="button" @click="job.cancel">{{ $t('profile.cancel') }}</button>
  </EmptyState>
  <EmptyState v-else :title="status.error || $t('profile.cancelled')">
    <button class="button" @click="job.retry">{{ $t('profile.retry') }}</button>
  </EmptyState>
</template>

<style scoped>
progress {
  width: 260px;
}
</style>
