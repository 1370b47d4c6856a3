<script setup lang="ts">
import { computed } from 'vue'
import { RouterLink, useRouter } from 'vue-router'
import PanelPage from '@/components/PanelPage.vue'
import SearchInput from '@/components/SearchInput.vue'
import SegmentedControl from '@/components/SegmentedControl.vue'
import LocalTable from '@/components/tables/LocalTable.vue'
import { matcher } from '@/lib/names'
import { useAccuracySettings } from '../settings'
import ErrorChart from './ErrorChart.vue'
import { FILTERS, useDivergenceSettings } from './settings'
import { amount, named, own, TONES, type Verdict } from './texts'
import { useComparison } from './useComparison'
import VerdictCard from './VerdictCard.vue'

const KEPT: Partial<Record<(typeof FILTERS)[number], Verdict[]>> = {
  errors: ['makes', 'passes'],
  unmatched: ['extra', 'missing', 'merged', 'unjudged'],
}

const [router, comparison] = [useRouter(), useComparison()]
const [shared, settings] = [useAccuracySettings(), useDivergenceSettings()]

const rows = computed(() => {
  const [matches, kept] = [matcher(shared.search), KEPT[settings.filter]]
  return (comparison.calls ?? [])
    .map((call, position) => ({
      ...call,
      position,
      name: call.name ?? call.golden_name!,
      error: amount(call.error),
      allowed: amount(call.allowed),
    }))
    .filter((row) => (kept?.includes(row.verdict) ?? true) && [row.name, row.type].some(matches))
})
const columns = () => [
  own('name', 'text'),
  own('golden_name', 'text'),
  named('verdict', 'callVerdicts'),
  own('error', 'value'),
  own('allowed', 'value'),
  own('position', 'step'),
]

const steps = computed(() =>
  comparison.facts!.steps.map((one) => ({
    ...one,
    step: one.step ?? one.golden_step,
    first: one.first_divergence?.name,
    isPaired: comparison.steps.includes(one),
  })),
)
const stepColumns = () => [
  own('step', 'step', { isNumber: false }),
  named('verdict', 'outcomes'),
  own('first', 'text'),
  own('rank', 'step'),
  ...['calls', 'covered', 'extra'].map((key) => own(key, 'count')),
]
</script>

<template>
  <PanelPage :is-loading="comparison.frame && !comparison.calls" :error="comparison.callsError">
    <VerdictCard :facts="comparison.facts!" />
    <template v-if="comparison.calls?.length">
      <ErrorChart
        class="errors"
        :calls="comparison.calls"
        :first="comparison.outcome?.first_divergence?.position"
        @pick="router.push(settings.to('pair', { at: $event }))"
      />
      <LocalTable class="fills" :title="$t('comparison.calls')" :columns="columns()" :rows sortable>
        <template #controls>
          <SegmentedControl
            v-model="settings.filter"
            :label="$t('comparison.show')"
            :choices="FILTERS"
            names="comparisonFilters"
          />
          <SearchInput v-model="shared.search" :label="$t('debug.searchCalls')" />
        </template>
        <template #first="{ row }">
          <span class="dot" :class="TONES[row.verdict as Verdict]" />
          <RouterLink class="link" :to="settings.to('pair', { at: row.position })">{{
            row.name
          }}</RouterLink>
        </template>
      </LocalTable>
    </template>
    <LocalTable
      v-if="steps.length > 1 || !comparison.frame"
      class="steps"
      :title="$t('comparison.steps')"
      :columns="stepColumns()"
      :rows="steps"
    >
      <template #first="{ row }">
        <RouterLink
          v-if="row.isPaired"
          class="link"
          :to="settings.to('overview', { step: row.step, rank: row.rank, at: undefined })"
        >
          {{ $t('common.atStep', [row.step]) }}
        </RouterLink>
        <template v-else>{{ $t('common.atStep', [row.step]) }}</template>
      </template>
    </LocalTable>
  </PanelPage>
</template>

<style scoped>
.errors {
  height: max(210px, 26vh);
}
.steps {
  max-height: 300px;
}
.dot {
  display: inline-block;
  margin-right: 8px;
  background: var(--border);
}
.good {
  background: var(--good);
}
.warning {
  background: #e69f00;
}
.danger {
  background: var(--danger);
}
</style>
