<script setup lang="ts">
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import PanelPage from '@/components/PanelPage.vue'
import SegmentedControl from '@/components/SegmentedControl.vue'
import { column, type Row } from '@/components/tables/columns'
import { choiceParameter, offeredChoice } from '@/state/address'
import { PART_COLORS } from './palette'
import RowLinks from './RowLinks.vue'
import ServedTable from './ServedTable.vue'
import type { Facts } from './useProfiles'
import { useTable } from './useTable'

const props = defineProps<{ facts: Facts }>()

const LISTS = ['name', 'type', 'operator', 'units', 'counters'] as const

const { t } = useI18n()
const offered = computed(() => LISTS.filter((one) => props.facts.kernel_lists.includes(one)))
const list = offeredChoice(choiceParameter('profile.kernels', LISTS), offered)
const table = useTable(() =>
  list.value === 'units' || list.value === 'counters'
    ? { table: list.value }
    : { table: 'kernels', by: list.value },
)

const unitText = (isEligible: boolean, row: Row) =>
  isEligible ? t(row.uses_matrix_unit ? 'profile.unitUsed' : 'profile.unitUnused') : ''

const columns = computed(() => {
  const unit = props.facts.matrix_unit ?? ''
  if (list.value === 'units')
    return [
      column('name', 'text', { title: t('profileColumns.eligible') }),
      column('kernels', 'count', { title: t('profileViews.kernels') }),
      column('total_ns', 'time'),
      column('matrix_ns', 'time', {
        title: t('profileColumns.withUnit', [unit]),
        bar: PART_COLORS.compute,
      }),
      column('unused_ns', 'time', {
        title: t('profileColumns.withoutUnit', [unit]),
        bar: PART_COLORS.input,
      }),
    ]
  if (list.value === 'counters') {
    const names = new Set(
      table.data.value?.rows.flatMap(Object.keys).filter((key) => key !== 'name'),
    )
    return [
      column('name', 'text'),
      ...[...names].map((key) => column(key, 'value', { title: key })),
    ]
  }
  return [
    column('name', 'text'),
    column('operators', 'list'),
    column('unit', 'text'),
    column('count', 'count'),
    column('total_ns', 'time', { bar: PART_COLORS.compute }),
    ...['mean_ns', 'min_ns', 'max_ns', 'suspect_ns'].map((key) => column(key, 'time')),
    ...(unit ? [column('is_matrix_eligible', 'flag', { title: unit, text: unitText })] : []),
    column('blocks_per_sm', 'value'),
    column('occupancy', 'share'),
  ]
})
const launchers = (row: Row) => (row.operators ?? []) as string[]
</script>

<template>
  <PanelPage>
    <ServedTable class="fills" :title="$t('profileViews.kernels')" :table :columns>
      <template #controls>
        <SegmentedControl
          v-model="list"
          :label="$t('profile.groupBy')"
          :choices="offered"
          names="profileGroupings"
        />
      </template>
      <template #details="{ row }">
        <code>{{ row.name }}</code>
        <RowLinks
          :facts
          :name="String(row.name)"
          :views="
            list === 'units'
              ? { kernels: { kernels: 'operator' }, operators: { by: 'shape' } }
              : { timeline: {} }
          "
        />
        <div v-for="name in launchers(row).slice(0, 10)" :key="name" class="row">
          <span class="muted">{{ $t('profileColumns.operators') }}</span>
          <code class="clipped">{{ name }}</code>
          <RowLinks :facts :name :views="{ operators: { by: 'shape' } }" />
        </div>
      </template>
    </ServedTable>
  </PanelPage>
</template>
