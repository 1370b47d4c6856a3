<script setup lang="ts">
/** From a rank that waits, through the groups between, to the straggler. */
import { ArrowRight } from '@lucide/vue'
import { computed } from 'vue'
import { RouterLink } from 'vue-router'
import type { Schemas } from '@/api/client'
import { formatNanoseconds } from '@/lib/format'
import { useProfileSettings } from '../settings'
import type { JobFacts } from '../useProfiles'
import { useRankLink } from './useJob'

const { straggler, facts } = defineProps<{ straggler: Schemas['Straggler']; facts: JobFacts }>()

const [settings, linkTo] = [useProfileSettings(), useRankLink(() => facts)]
const timeline = computed(() => {
  const step = straggler.steps[straggler.steps.length >> 1]
  const ranks = [...straggler.chain.map(({ rank }) => rank), straggler.rank].map(String)
  return settings.to('timeline', { ranks, steps: `${step}~${step}` })
})
</script>

<template>
  <nav class="framed row" :aria-label="$t('job.chain', [straggler.rank])">
    <template v-for="{ rank, kind, group, wait_ns } in straggler.chain" :key="rank">
      <RouterLink class="chip accent" :to="linkTo(rank)">{{ $t('job.rank', [rank]) }}</RouterLink>
      <span class="muted">
        {{ $t('job.hop', [formatNanoseconds(wait_ns), `${kind} ${group}`]) }}
      </span>
    </template>
    <RouterLink class="chip warning" :to="linkTo(straggler.rank)">
      {{ $t('job.rank', [straggler.rank]) }}
    </RouterLink>
    <span class="grow" />
    <RouterLink v-if="facts.views.includes('timeline')" class="link row" :to="timeline">
      {{ $t('job.chainTimeline') }}<ArrowRight />
    </RouterLink>
  </nav>
</template>

<style scoped>
nav {
  flex-wrap: wrap;
  padding: 8px 14px;
}
.chip {
  text-decoration: none;
}
.link {
  gap: 4px;
}
</style>
