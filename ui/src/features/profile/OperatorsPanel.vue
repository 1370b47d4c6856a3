<script setup lang="ts">
import { computed } from 'vue'
import { api, body } from '@/api/client'
import PanelPage from '@/components/PanelPage.vue'
import SegmentedControl from '@/components/SegmentedControl.vue'
import { column, type Row } from '@/components/tables/columns'
import OperatorLinks from '@/features/navigation/OperatorLinks.vue'
import { choiceParameter } from '@/state/address'
import { PART_COLORS } from './palette'
import RowLinks from './RowLinks.vue'
import ServedTable from './ServedTable.vue'
import ShapeChart, { type Sized } from './ShapeChart.vue'
import { useProfiles, type Facts } from './useProfiles'
import { useTable } from './useTable'

const props = defineProps<{ facts: Facts }>()

const GROUPINGS = ['name', 'type', 'shape', 'stack'] as const

const profiles = useProfiles()
const by = choiceParameter('profile.by', GROUPINGS)
const table = useTable(() => ({ table: 'operators', by: by.value }))
const rows = computed(() => table.data.value?.rows ?? [])
const withSize = (all: Row[]) => all.filter((row) => row.elements) as unknown as Sized[]
const sized = computed(() => withSize(rows.value))
async function allSized() {
  const query = { ...table.query.value, complete: true }
  return withSize((await body(api.GET('/api/profile/table', { params: { query } }))).rows)
}
/** A grouping that the profile has nothing for gives the rows of the plain one. */
const lacks = computed(() => {
  const key = { name: '', type: '', shape: 'shapes', stack: 'stack' }[by.value]
  return key && rows.value.length && !rows.value.some((row) => row[key])
})

const columns = computed(() => [
  column('name', 'text'),
  column('shapes', 'text'),
  column('source', 'text'),
  ...(rows.value.some((row) => row.type !== row.name) ? [column('type', 'text')] : []),
  column('unit', 'text'),
  column('count', 'count'),
  column('device_self_ns', 'time', { bar: PART_COLORS.compute }),
  column('device_total_ns', 'time'),
  column('host_self_ns', 'time', { bar: PART_COLORS.host }),
  column('host_total_ns', 'time'),
  column('flops', 'amount'),
  column('matrix_ns', 'time', { title: props.facts.matrix_unit ?? undefined }),
])
</script>

<template>
  <PanelPage>
    <ShapeChart
      v-if="by === 'shape' && sized.length > 1"
      class="chart"
      :rows="sized"
      :all-rows="allSized"
    />
    <ServedTable class="fills" :title="$t('profileViews.operators')" :table :columns>
      <template #controls>
        <SegmentedControl
          v-model="by"
          :label="$t('profile.groupBy')"
          :choices="GROUPINGS"
          names="profileGroupings"
        />
        <span v-if="lacks" class="chip warning">{{ $t(`profileLacks.${by}`) }}</span>
      </template>
      <template #details="{ row }">
        <code>{{ row.name }}</code>
        <code v-if="row.shapes" class="muted">{{ row.shapes }}</code>
        <pre v-if="row.stack" class="muted" tabindex="0">{{ row.stack }}</pre>
        <RowLinks
          :facts
          :name="String(row.name)"
          :views="{
            timeline: {},
            ...(row.device_self_ns ? { kernels: { kernels: 'operator' } } : {}),
            ...(by === 'shape' ? {} : { operators: { by: 'shape' } }),
          }"
        />
        <OperatorLinks
          :from="{ tab: 'profile', name: profiles.chosen.name }"
          :operator="{ name: String(row.name), type: String(row.type) }"
        />
      </template>
    </ServedTable>
  </PanelPage>
</template>
