<script setup lang="ts">
/** The target in the band within which another seed of the golden run would lie. */
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import type { Schemas } from '@/api/client'
import ChartCard from '@/components/ChartCard.vue'
import type { Size } from '@/plot/axes'
import { useAppearance } from '@/state/appearance'
import { drawLines } from './drawing'
import { useDiffSettings } from './settings'

const { spread } = defineProps<{ spread: Schemas['Spread']; isCovered: boolean }>()
const [{ t }, appearance, settings] = [useI18n(), useAppearance(), useDiffSettings()]

const lines = computed(() => [
  {
    label: t('diff.target'),
    color: appearance.colorOf(settings.target.run),
    values: spread.target.map(Number),
  },
])
const band = computed(() => ({
  label: t('diff.seedBand', [spread.seeds.length]),
  color: appearance.theme.muted,
  low: spread.low.map(Number),
  high: spread.high.map(Number),
}))

function draw(size: Size) {
  const given = { steps: spread.step, lines: lines.value, levels: [], parting: spread.parting_step }
  return drawLines(size, { ...given, band: band.value, zoom: settings.zoom }, appearance.theme)
}
const table = () => [
  ['step', 'target', 'low', 'high'],
  ...spread.step.map((step, at) => [step, spread.target[at], spread.low[at], spread.high[at]]),
]
</script>

<template>
  <ChartCard
    class="chart"
    :title="$t('diff.seeds')"
    :note="spread.seeds.join(', ')"
    :draw
    :legend="[...lines, band]"
    :table
    zoomable
    @zoom="settings.zoom = $event"
  >
    <template #controls>
      <span v-if="spread.parting_step === null" class="chip" :class="{ good: isCovered }">{{
        $t('diff.withinSeeds')
      }}</span>
      <span v-else class="chip danger">{{ $t('diff.leavesSeeds', [spread.parting_step]) }}</span>
      <span v-if="spread.ends_worse" class="chip danger">{{ $t('diff.endsWorse') }}</span>
    </template>
  </ChartCard>
</template>
