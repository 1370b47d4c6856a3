<script setup lang="ts">
import { computed } from 'vue'
import PendingState from '@/components/PendingState.vue'
import SegmentedControl from '@/components/SegmentedControl.vue'
import type { Range } from '@/plot/ranges'
import { choiceParameter } from '@/state/address'
import CoresCard from './CoresCard.vue'
import GaugeCard from './GaugeCard.vue'
import { gaugesOf } from './gauges'
import { KEPT_SECONDS, useLooks } from './useLooks'

const SPANS = ['short', 'medium', 'long'] as const
const SECONDS = { short: 300, medium: 900, long: KEPT_SECONDS }
/** A server that has just started fills the charts with what it has. */
const LEAST_SECONDS = 60

const span = choiceParameter('span', SPANS)
const { looks, host, error } = useLooks()

const latest = computed(() => looks.value.at(-1))
const range = computed<Range>(() => {
  const now = latest.value!.time
  return [
    now - Math.min(SECONDS[span.value], Math.max(now - looks.value[0].time, LEAST_SECONDS)),
    now,
  ]
})
/** With the one before the range, so that lines reach its edge. */
const shown = computed(() =>
  looks.value.slice(Math.max(looks.value.findIndex(({ time }) => time >= range.value[0]) - 1, 0)),
)
const unwell = computed(() =>
  latest.value!.accelerators.filter(({ health }) => health && health !== 'OK'),
)
</script>

<template>
  <PendingState v-if="error || !latest" :error />
  <template v-else>
    <div class="toolbar row">
      <h2>{{ host }}</h2>
      <SegmentedControl
        v-model="span"
        :label="$t('hardware.span')"
        :choices="SPANS"
        names="spans"
      />
      <span v-for="{ kind, index, health } in unwell" :key="kind + index" class="chip danger"
        >{{ kind.toUpperCase() }} {{ index }}: {{ health }}</span
      >
      <span v-for="problem in latest.problems" :key="problem" class="problem" role="alert">{{
        problem
      }}</span>
      <span class="muted clipped grow">{{ $t('hardware.help') }}</span>
    </div>
    <div class="cards scrolls">
      <template v-for="gauge in gaugesOf(latest)" :key="gauge.title">
        <GaugeCard :gauge :looks="shown" :range />
        <CoresCard v-if="gauge.title === 'CPU'" :looks="shown" :range />
      </template>
    </div>
  </template>
</template>

<style scoped>
.problem {
  color: var(--warning);
}
.toolbar .grow {
  text-align: right;
}
.cards {
  display: grid;
  grid-auto-rows: 290px;
  grid-template-columns: repeat(auto-fill, minmax(390px, 1fr));
  gap: 12px;
  padding: 12px 16px;
}
</style>
