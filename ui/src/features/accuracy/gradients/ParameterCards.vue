<script setup lang="ts">
/** The chosen parameter's curves, and its histogram nearest to the chosen step. */
import { X } from '@lucide/vue'
import { computed } from 'vue'
import { api, body, type Schemas } from '@/api/client'
import PendingState from '@/components/PendingState.vue'
import IconButton from '@/components/IconButton.vue'
import ElementHistogram from '@/features/debug/ElementHistogram.vue'
import { formatCount } from '@/lib/format'
import CurvesCard from './CurvesCard.vue'
import { useGradientSettings } from './settings'
import { useGradientRequest, type Pair } from './useGradientRequest'

const props = defineProps<{ pair: Pair }>()

const CARDS = [
  { name: 'similarity', figures: ['similarity'], prefersLog: false },
  { name: 'norm', figures: ['grad_norm', 'other_norm', 'unreduced_norm'], prefersLog: true },
  { name: 'range', figures: ['grad_max', 'grad_min'], prefersLog: false },
  { name: 'update', figures: ['update_ratio', 'weight_norm'], prefersLog: true },
  { name: 'moments', figures: ['moment1_norm', 'moment2_norm'], prefersLog: true },
]

const settings = useGradientSettings()
const { data, error } = useGradientRequest(
  () => ({
    ...props.pair,
    parameter: settings.parameter,
    step: settings.step && Math.round(settings.step),
    low: settings.steps?.[0],
    high: settings.steps?.[1],
  }),
  (query, signal) => body(api.GET('/api/gradients/parameter', { params: { query }, signal })),
)
const curvesOf = (figures: string[], curves: Schemas['GradientCurve'][]) =>
  figures.flatMap((name) => curves.filter(({ figure, step }) => figure === name && step.length))
const cards = computed(() =>
  CARDS.map((card) => ({
    ...card,
    curves: curvesOf(card.figures, data.value?.curves ?? []),
  })).filter(({ curves }) => curves.length),
)
async function allCurvesOf(figures: string[]) {
  const query = { ...props.pair, parameter: settings.parameter, complete: true }
  const { curves } = await body(api.GET('/api/gradients/parameter', { params: { query } }))
  return curvesOf(figures, curves)
}
const histogram = computed(() => data.value?.histogram)
</script>

<template>
  <section class="parameter" :aria-label="$t('gradients.parameter')">
    <header class="row">
      <h2 class="clipped">{{ settings.parameter }}</h2>
      <span v-if="settings.step !== undefined" class="chip">
        {{ $t('common.atStep', [formatCount(settings.step)]) }}
      </span>
      <span class="grow" />
      <IconButton :icon="X" :label="$t('common.close')" @click="settings.parameter = ''" />
    </header>
    <PendingState v-if="error || !data" :error />
    <div v-else class="cards">
      <CurvesCard
        v-for="{ name, figures, curves, prefersLog } in cards"
        :key="name"
        :title="$t(`gradientCards.${name}`)"
        :curves
        :all-curves="() => allCurvesOf(figures)"
        :prefers-log
      />
      <ElementHistogram
        v-if="histogram?.counts.length"
        :title="$t('gradientCards.histogram', [formatCount(histogram.step)])"
        :edges="histogram.edges"
        :counts="histogram.counts"
      />
    </div>
  </section>
</template>

<style scoped>
.parameter {
  display: flex;
  flex-direction: column;
  gap: 2px;
  min-width: 0;
  height: 220px;
  margin-top: -8px;
}
.cards {
  display: grid;
  flex: 1;
  grid-auto-columns: minmax(190px, 1fr);
  grid-auto-flow: column;
  gap: 10px;
  min-height: 0;
  overflow: auto hidden;
}
</style>
