<script setup lang="ts">
import { CircleCheck } from '@lucide/vue'
import { computed } from 'vue'
import FindingList from '@/components/FindingList.vue'
import PanelPage from '@/components/PanelPage.vue'
import { formatRanks } from '@/lib/format'
import OriginCard from './OriginCard.vue'
import { useDumps } from './useDumps'

const dumps = useDumps()
const origin = computed(() => (dumps.summary?.first?.is_harmful ? dumps.summary.first : undefined))
const findings = computed(() =>
  (dumps.summary?.findings ?? []).filter(({ rule }) => !origin.value || rule !== 'non-finite'),
)
const extent = computed(() => [
  formatRanks(dumps.steps),
  formatRanks(dumps.ranks.map(({ rank }) => rank)),
])
</script>

<template>
  <PanelPage :is-loading="!dumps.summary" :error="dumps.summaryError">
    <OriginCard v-if="origin" :origin />
    <FindingList v-if="findings.length" :findings />
    <p v-else-if="!origin" class="framed row quiet"><CircleCheck />{{ $t('debug.quiet') }}</p>
    <p class="muted">{{ $t('debug.extent', extent) }}</p>
  </PanelPage>
</template>

<style scoped>
.quiet {
  padding: 12px 14px;
}
.quiet svg {
  color: var(--good);
}
</style>
