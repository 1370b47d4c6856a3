<script setup lang="ts">
/** Explains the marks on a chart. */
import { computed } from 'vue'
import PopoverPanel from '@/components/PopoverPanel.vue'
import RunSwatch from '@/components/RunSwatch.vue'
import { ruleTitle, SIGNS, TONES, type Claim } from '@/lib/findings'
import { useNotebook } from '@/state/notebook'
import StoryLine from './StoryLine.vue'

const MOST_LISTED = 20

const props = defineProps<{ claims: Claim[] }>()
const notebook = useNotebook()
const severity = computed(
  () =>
    (['error', 'warning'] as const).find((own) =>
      props.claims.some((one) => one.severity === own),
    ) ?? 'info',
)
</script>

<template>
  <PopoverPanel :title="$t('findings.title')">
    <template #trigger>
      <button class="chip" :class="TONES[severity]">
        <component :is="SIGNS[severity]" />
        {{ claims.length > 1 ? $t('doctor.count', [claims.length]) : ruleTitle(claims[0].rule) }}
      </button>
    </template>
    <div v-for="claim in claims.slice(0, MOST_LISTED)" :key="claim.id">
      <p class="row muted"><RunSwatch :run="claim.run!" />{{ notebook.labelOf(claim.run!) }}</p>
      <StoryLine :claims="[{ ...claim, relation: null }]" />
    </div>
    <p v-if="claims.length > MOST_LISTED" class="muted">
      {{ $t('common.more', [claims.length - MOST_LISTED]) }}
    </p>
  </PopoverPanel>
</template>

<style scoped>
div > ol {
  padding: 0;
}
</style>
