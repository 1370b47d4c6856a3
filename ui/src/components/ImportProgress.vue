<script setup lang="ts">
/** Stands in for a profile, a dump or a comparison until it is imported. */
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import { isUnderWay, type Openings, type useImport } from '@/api/useImport'
import EmptyState from '@/components/EmptyState.vue'
import PendingState from '@/components/PendingState.vue'
import { formatPercent } from '@/lib/format'

const { job, title = undefined } = defineProps<{
  job: ReturnType<typeof useImport<keyof Openings>>
  title?: string
}>()
const { t } = useI18n()
const status = computed(() => job.status.value)
const heading = computed(() => title ?? t('profile.importing', [status.value?.name]))
const error = computed(() => job.error.value)
</script>

<template>
  <PendingState v-if="error || !status" :error />
  <EmptyState v-else-if="isUnderWay(status)" :title="heading">
    <p class="row figure">
      <progress :value="status.progress" :aria-label="heading" />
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
