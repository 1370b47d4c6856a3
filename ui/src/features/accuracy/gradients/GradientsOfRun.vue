<script setup lang="ts">
/** One run's map and findings, and below them the chosen parameter. */
import { CircleCheck } from '@lucide/vue'
import { computed } from 'vue'
import type { Schemas } from '@/api/client'
import FindingList from '@/components/FindingList.vue'
import { formatCount, formatShare } from '@/lib/format'
import { matcher } from '@/lib/names'
import { useAccuracySettings } from '../settings'
import MapCard from './MapCard.vue'
import ParameterCards from './ParameterCards.vue'
import { useGradientSettings } from './settings'
import type { Pair } from './useGradientRequest'

const props = defineProps<{ pair: Pair; figure: string; summary: Schemas['GradientSummary'] }>()

const [shared, settings] = [useAccuracySettings(), useGradientSettings()]
const names = computed(() => props.summary.parameters.filter(matcher(shared.search)))
const marked = computed(() => props.summary.findings.flatMap(({ step }) => step ?? []))
const ends = computed(() => {
  const { first, last } = props.summary.agreement ?? {}
  return [first ?? [], last ?? []].flat().map(formatShare)
})
</script>

<template>
  <div class="upper fills">
    <MapCard :pair :figure :title="$t(`gradientFigures.${figure}`)" :names :marked />
    <aside class="stack">
      <p v-if="summary.refusal" class="framed note error" lang="en" role="alert">
        {{ summary.refusal }}
      </p>
      <div v-if="summary.agreement" class="framed note">
        <p v-if="ends.length">{{ $t('gradients.agreement', ends) }}</p>
        <p
          v-if="summary.agreement.unmatched.length"
          class="muted clipped"
          :title="summary.agreement.unmatched.join('\n')"
        >
          {{ $t('gradients.unmatched', [summary.agreement.unmatched.join(', ')]) }}
        </p>
      </div>
      <FindingList v-if="summary.findings.length" :findings="summary.findings" />
      <p v-else class="framed row note"><CircleCheck />{{ $t('gradients.quiet') }}</p>
      <p class="muted">
        {{
          $t('gradients.extent', [summary.parameters.length, summary.step_count].map(formatCount))
        }}
      </p>
    </aside>
  </div>
  <ParameterCards v-if="settings.parameter" :pair />
</template>

<style scoped>
.upper {
  display: grid;
  flex: 1 0 260px;
  grid-template: minmax(0, 1fr) / minmax(0, 1fr) 360px;
  gap: 12px;
  min-height: 0;
}
aside {
  overflow: auto;
}
.note {
  padding: 10px 14px;
  overflow-wrap: anywhere;
}
.note svg {
  color: var(--good);
}
</style>
