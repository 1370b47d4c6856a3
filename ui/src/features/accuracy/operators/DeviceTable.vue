<script setup lang="ts">
/** Each tensor's error on one device, beside that on a trusted one. */
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import { api, body, type Schemas } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import PanelPage from '@/components/PanelPage.vue'
import SearchInput from '@/components/SearchInput.vue'
import FigureTable from '@/components/tables/FigureTable.vue'
import LocalTable from '@/components/tables/LocalTable.vue'
import { formatCount } from '@/lib/format'
import { matcher } from '@/lib/names'
import { useAccuracySettings } from '../settings'
import { named, own, placeColumns, tensorName } from './columns'
import StatusChip from './StatusChip.vue'
import StatusName from './StatusName.vue'
import type { Chosen } from './useReports'

const props = defineProps<{ chosen: Chosen; golden: Chosen }>()
const [shared, { t }] = [useAccuracySettings(), useI18n()]
function fetchChecks(complete: boolean, signal?: AbortSignal) {
  const [{ name, report }, golden] = [props.chosen, props.golden]
  const query = { name, report, golden: golden.name, golden_report: golden.report, complete }
  return body(api.GET('/api/operators/devices', { params: { query }, signal }))
}
const { data, error } = useRequest(
  () => [props.chosen, props.golden],
  () => [],
  (_, signal) => fetchChecks(false, signal),
)
function rowsOf(checks: Schemas['DeviceCheck'][]) {
  const matches = matcher(shared.search)
  return checks
    .filter(({ name, operator }) => matches(name) || matches(operator))
    .map((one) => ({
      ...one,
      rowId: [one.step, one.rank, one.source, one.direction, one.slot, one.name].join('.'),
      tensor: tensorName(one),
    }))
}
const rows = computed(() => rowsOf(data.value?.checks ?? []))
const allRows = async () => rowsOf((await fetchChecks(true)).checks)
const columns = () => [
  own('name', 'text'),
  own('operator', 'text'),
  own('tensor', 'text'),
  named('source', 'operatorSources'),
  own('dtype', 'text'),
  named('standard', 'operatorStandards'),
  ...placeColumns(rows.value),
]
const criterionColumns = () => [
  { ...named('name', 'operatorCriteria'), title: t('operatorColumns.criterion') },
  named('status', 'operatorStatuses'),
  own('value', 'value'),
]
type Criteria = Schemas['Criterion'][]
</script>

<template>
  <PanelPage :is-loading="!data" :error>
    <p v-if="data" class="row">
      <StatusChip v-for="one in data.statuses" :key="one.status" v-bind="one" />
      <span v-if="data.unmatched" class="chip">
        {{ $t('operators.unmatched', [formatCount(data.unmatched)]) }}
      </span>
      <span class="muted">{{ $t('operators.devices') }}</span>
    </p>
    <LocalTable
      class="fills"
      :title="$t('operators.tensors')"
      :columns="columns()"
      :rows
      :all-rows
      sortable
    >
      <template #controls>
        <SearchInput v-model="shared.search" :label="$t('debug.searchCalls')" />
      </template>
      <template #first="{ row }"><StatusName :row /></template>
      <template #details="{ row }">
        <FigureTable
          class="framed"
          :columns="criterionColumns()"
          :rows="row.criteria as Criteria"
        />
      </template>
    </LocalTable>
  </PanelPage>
</template>
