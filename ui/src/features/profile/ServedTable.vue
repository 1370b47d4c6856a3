<script setup lang="ts">
/** A table that the server searches and sorts. */
import { Download } from '@lucide/vue'
import { addressOf, api } from '@/api/client'
import PendingState from '@/components/PendingState.vue'
import SearchInput from '@/components/SearchInput.vue'
import type { Column, Row } from '@/components/tables/columns'
import FigureTable from '@/components/tables/FigureTable.vue'
import { useOrder } from '@/components/tables/state'
import TableFrame from '@/components/tables/TableFrame.vue'
import { useCsvDownload } from '@/state/useCsvDownload'
import { useProfileSettings } from './settings'
import type { useTable } from './useTable'

const { table } = defineProps<{
  title: string
  table: ReturnType<typeof useTable>
  columns: Column[]
}>()
defineSlots<{
  controls?: () => unknown
  first?: (props: { row: Row }) => unknown
  details?: (props: { row: Row }) => unknown
}>()
const { query, data, error } = table
const [settings, order] = [useProfileSettings(), useOrder()]
const saveCsv = useCsvDownload()

function save() {
  const params = { query: query.value }
  return saveCsv(api.GET('/api/profile/table.csv', { params, parseAs: 'blob' }), query.value.table)
}
</script>

<template>
  <TableFrame :title :listed="data?.rows.length" :count="data?.count">
    <template v-if="$slots.controls" #controls>
      <slot name="controls" />
      <SearchInput
        v-model="settings.search"
        :label="$t('common.search')"
        :title="$t('profile.searchHelp')"
      />
      <span v-if="data?.is_reported" class="chip" :title="$t('profile.reportedHelp')">
        {{ $t('profile.reported') }}
      </span>
    </template>
    <template #actions>
      <a
        class="icon-button"
        :href="addressOf('/api/profile/table.csv', query)"
        :title="$t('formats.csv')"
        :aria-label="$t('formats.csv')"
        @click.prevent="save"
      >
        <Download />
      </a>
    </template>
    <PendingState v-if="error || !data" :error />
    <FigureTable v-else v-model:order="order" :columns :rows="data.rows">
      <template v-if="$slots.first" #first="{ row }"><slot name="first" :row /></template>
      <template v-if="$slots.details" #details="{ row }"><slot name="details" :row /></template>
    </FigureTable>
  </TableFrame>
</template>
