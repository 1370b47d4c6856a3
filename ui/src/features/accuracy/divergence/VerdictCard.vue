<script setup lang="ts">
/** The outcome over all steps, with the first divergence. */
import { ArrowRight, CircleCheck, OctagonAlert, TriangleAlert } from '@lucide/vue'
import { computed } from 'vue'
import { RouterLink } from 'vue-router'
import type { Schemas } from '@/api/client'
import { shortLine } from '@/features/debug/texts'
import { formatCount } from '@/lib/format'
import { useDivergenceSettings } from './settings'

const { facts } = defineProps<{ facts: Schemas['ComparisonFacts'] }>()

const ICONS = { same: CircleCheck, differs: OctagonAlert, incomplete: TriangleAlert }

const settings = useDivergenceSettings()
const first = computed(() => facts.first_divergence)
const total = (key: 'covered' | 'calls') =>
  formatCount(facts.steps.reduce((sum, one) => sum + one[key], 0))
</script>

<template>
  <section
    class="verdict framed"
    :class="facts.verdict"
    :aria-label="$t('comparisonColumns.verdict')"
  >
    <component :is="ICONS[facts.verdict]" />
    <div class="grow">
      <h2>{{ $t(`outcomeTitles.${facts.verdict}`, [first?.name]) }}</h2>
      <p class="row facts">
        <template v-if="first">
          <span class="chip">{{ $t('common.atStep', [formatCount(first.step)]) }}</span>
          <span v-if="facts.steps.some(({ rank }) => rank !== first!.rank)" class="chip">
            {{ $t('job.rank', [first.rank]) }}
          </span>
          <span class="chip">{{ $t(`phases.${first.phase}`) }}</span>
          <span v-if="first.line" class="chip" :title="first.line.text">{{
            shortLine(first.line)
          }}</span>
        </template>
        <span class="muted">{{
          $t('comparison.covered', [total('covered'), total('calls')])
        }}</span>
      </p>
      <template v-if="first">
        <p lang="en">{{ first.message }}</p>
        <p lang="en" class="muted">{{ first.advice }}</p>
      </template>
    </div>
    <RouterLink
      v-if="first"
      class="button"
      :to="settings.to('pair', { step: first.step, rank: first.rank, at: first.position })"
    >
      {{ $t('debugViews.inspect') }}<ArrowRight />
    </RouterLink>
  </section>
</template>

<style scoped>
.verdict {
  --tone: var(--good);
  display: flex;
  align-items: start;
  gap: 10px;
  padding: 12px 14px;
  border-color: var(--tone);
  overflow-wrap: anywhere;
}
.differs {
  --tone: var(--danger);
}
.incomplete {
  --tone: var(--warning);
}
.verdict > svg.lucide {
  width: 20px;
  height: 22px;
  color: var(--tone);
}
h2 {
  font-size: 15px;
}
.facts {
  margin: 4px 0;
}
</style>
