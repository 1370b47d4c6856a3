<script setup lang="ts">
/** Some ranks on one clock. At first these are a straggler and a rank that waits for it. */
import { ChevronDown } from '@lucide/vue'
import { computed } from 'vue'
import ChoiceList from '@/components/ChoiceList.vue'
import PendingState from '@/components/PendingState.vue'
import PopoverPanel from '@/components/PopoverPanel.vue'
import { formatRanks } from '@/lib/format'
import { useProfileSettings } from '../settings'
import TimelinePanel from '../timeline/TimelinePanel.vue'
import type { JobFacts } from '../useProfiles'
import { useJobSummary } from './useJob'

const { facts } = defineProps<{ facts: JobFacts }>()

const MOST_RANKS = 16

const settings = useProfileSettings()
const { data, error } = useJobSummary()
const ranks = computed(() => {
  const chosen = facts.ranks.filter((rank) => settings.ranks.includes(String(rank)))
  if (chosen.length) return chosen.slice(0, MOST_RANKS)
  const hop = data.value?.stragglers.at(0)?.chain.at(-1)
  return hop ? [hop.rank, hop.awaited].sort((a, b) => a - b) : data.value && facts.ranks.slice(0, 2)
})

/** Slices and lines are numbered anew for other ranks. */
function choose(chosen: string[]) {
  if (!chosen.length || chosen.length > MOST_RANKS) return
  ;[settings.ranks, settings.slice, settings.toggled] = [chosen, undefined, []]
}
</script>

<template>
  <PendingState v-if="!ranks" :error />
  <TimelinePanel v-else :ranks>
    <PopoverPanel :title="$t('job.ranks')">
      <template #trigger>
        <button class="button" :aria-label="$t('job.ranks')">
          <span class="muted">{{ $t('job.ranks') }}</span>
          {{ formatRanks(ranks, 4) }}
          <ChevronDown class="muted" />
        </button>
      </template>
      <div class="stack">
        <ChoiceList
          :model-value="ranks.map(String)"
          :options="facts.ranks.map(String)"
          :label="$t('common.search')"
          multiple
          @update:model-value="choose"
        />
        <p class="muted">{{ $t('job.mostRanks', [MOST_RANKS]) }}</p>
      </div>
    </PopoverPanel>
  </TimelinePanel>
</template>
