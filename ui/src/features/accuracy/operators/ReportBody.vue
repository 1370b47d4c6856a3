<script setup lang="ts">
/** One replay or perturbation: its counts, its findings and its calls. */
import { CircleCheck } from '@lucide/vue'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import { api, body, type Schemas } from '@/api/client'
import FindingList from '@/components/FindingList.vue'
import SearchInput from '@/components/SearchInput.vue'
import SegmentedControl from '@/components/SegmentedControl.vue'
import LocalTable from '@/components/tables/LocalTable.vue'
import { formatCount } from '@/lib/format'
import { matcher } from '@/lib/names'
import { useAccuracySettings } from '../settings'
import CallDetails from './CallDetails.vue'
import { named, own, placeColumns } from './columns'
import { FILTERS, useOperatorSettings } from './settings'
import StatusChip from './StatusChip.vue'
import StatusName from './StatusName.vue'
import type { Chosen } from './useReports'

type Call = Schemas['CallRow']

const props = defineProps<{ chosen: Chosen; summary: Schemas['OpenedReport'] }>()
const [shared, settings, { t }] = [useAccuracySettings(), useOperatorSettings(), useI18n()]

const KEEPS: Record<(typeof FILTERS)[number], (call: Call) => unknown> = {
  all: () => true,
  flagged: ({ status }) => status && status !== 'pass',
  overflows: ({ overflow }) => overflow,
  untried: ({ obstacle }) => obstacle,
}

function rowsOf(calls: Call[]) {
  const matches = matcher(shared.search)
  const isSought = ({ name, operator }: Call) =>
    name === shared.search || matches(name) || matches(operator)
  return calls
    .filter((call) => KEEPS[settings.filter](call) && isSought(call))
    .map((call) => ({ ...call, rowId: `${call.step}.${call.rank}.${call.name}` }))
}
const rows = computed(() => rowsOf(props.summary.rows))
async function allRows() {
  const query = { name: props.chosen.name, report: props.chosen.report, complete: true }
  return rowsOf((await body(api.GET('/api/operators/report', { params: { query } }))).rows)
}
const untried = computed(() => props.summary.obstacles.reduce((sum, one) => sum + one.count, 0))
const reasons = computed(() =>
  props.summary.obstacles.map((one) => `${t(`operatorObstacles.${one.obstacle}`)}: ${one.count}`),
)
const isWhole = computed(() => settings.filter === 'all' && !shared.search)
const columns = () => [
  own('name', 'text'),
  own('operator', 'text'),
  own('dtype', 'text'),
  named('inputs', 'operatorInputs'),
  named('msprobe', 'operatorStatuses'),
  named('overflow', 'operatorOverflows'),
  ...(settings.filter === 'untried' ? [named('obstacle', 'operatorObstacles')] : []),
  own(
    'error',
    'value',
    props.summary.kind === 'perturb' ? { title: t('operatorColumns.change') } : {},
  ),
  own('amplification', 'value'),
  ...placeColumns(props.summary.rows),
]
</script>

<template>
  <p class="row counts">
    <StatusChip v-for="one in summary.statuses" :key="one.status" v-bind="one" />
    <StatusChip :status="null" :count="untried" :title="reasons.join('\n')" />
    <span v-if="summary.done < summary.count" class="chip accent">
      {{ $t('operators.unfinished', [formatCount(summary.done), formatCount(summary.count)]) }}
    </span>
    <span v-if="summary.is_outdated" class="chip warning">{{ $t('operators.outdated') }}</span>
    <span class="muted">
      {{ $t(`operators.${summary.kind}`, [summary.framework || '–', summary.device]) }}
    </span>
  </p>
  <FindingList v-if="summary.findings.length" class="findings" :findings="summary.findings" />
  <p v-else-if="untried < summary.done" class="framed row quiet">
    <CircleCheck />{{ $t(`operators.${summary.kind}Quiet`) }}
  </p>
  <LocalTable
    class="calls"
    :title="$t('operators.calls')"
    :columns="columns()"
    :rows
    :all-rows
    :count="isWhole ? summary.done : undefined"
    sortable
  >
    <template #controls>
      <SearchInput v-model="shared.search" :label="$t('debug.searchCalls')" />
      <SegmentedControl
        v-model="settings.filter"
        :choices="FILTERS"
        names="operatorFilters"
        :label="$t('operators.calls')"
      />
    </template>
    <template #first="{ row }"><StatusName :row /></template>
    <template #details="{ row }"><CallDetails :chosen :row="row as Call" /></template>
  </LocalTable>
</template>

<style scoped>
.counts,
.findings,
.quiet {
  flex: none;
}
.counts {
  flex-wrap: wrap;
}
.findings {
  max-height: 36%;
  overflow: auto;
}
.calls {
  flex: 1 0 260px;
}
.quiet {
  padding: 12px 14px;
}
.quiet svg {
  color: var(--good);
}
</style>
