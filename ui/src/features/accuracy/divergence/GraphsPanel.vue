<script setup lang="ts">
/** Both graphs, coloured by error. A call that is chosen in one is shown in the other. */
import { computed } from 'vue'
import { api, body } from '@/api/client'
import PanelPage from '@/components/PanelPage.vue'
import CallGraph from '@/features/debug/CallGraph.vue'
import PairHeading from './PairHeading.vue'
import { useDivergenceSettings } from './settings'
import { useComparison } from './useComparison'

const SCALE = { overlay: 'error', least: 1e-7, most: 1, isLog: true }
const PLACES = { target: 'place', golden: 'golden_place' } as const

const [settings, comparison] = [useDivergenceSettings(), useComparison()]
const calls = computed(() => comparison.calls ?? [])

function choose(key: 'place' | 'golden_place', place: number) {
  const at = calls.value.findIndex((call) => call[key] === place)
  if (at >= 0) settings.at = at
}
</script>

<template>
  <PanelPage :is-loading="!comparison.calls" :error="comparison.callsError">
    <PairHeading />
    <div class="graphs fills">
      <CallGraph
        v-for="(key, side) in PLACES"
        :key
        :title="$t(`comparison.${side}`)"
        :dump="comparison[side]"
        :digest="comparison.digest"
        :query="{ ...comparison.frame!, is_golden: side === 'golden' }"
        :send="
          (asked, signal) => body(api.POST('/api/comparison/picture', { body: asked, signal }))
        "
        :count="calls.reduce((most, call) => Math.max(most, (call[key] ?? -1) + 1), 0)"
        :chosen="calls[comparison.position]?.[key] ?? undefined"
        :scale="SCALE"
        @choose="choose(key, $event)"
      />
    </div>
  </PanelPage>
</template>

<style scoped>
.graphs {
  display: grid;
  grid-template: minmax(0, 1fr) / repeat(2, minmax(0, 1fr));
  gap: 12px;
}
</style>
