<script setup lang="ts">
/** A table that is sorted in the browser. A page has at most one that is `sortable`. */
import { Download } from '@lucide/vue'
import { computed } from 'vue'
import IconButton from '@/components/IconButton.vue'
import { downloadCsv } from '@/lib/download'
import { useNotices } from '@/state/notices'
import { sorted, type Column, type Row } from './columns'
import FigureTable from './FigureTable.vue'
import { useOrder } from './state'
import TableFrame from './TableFrame.vue'

const props = defineProps<{
  title: string
  columns: Column[]
  rows: object[]
  count?: number
  /** Gives the rows of the download, where `rows` may be only some of them. */
  allRows?: () => object[] | Promise<object[]>
  sortable?: boolean
}>()
defineSlots<{
  controls?: () => unknown
  first?: (props: { row: Row }) => unknown
  details?: (props: { row: Row }) => unknown
}>()

const MOST_ROWS = 500

const chosen = useOrder()
const order = computed({
  get: () => (props.sortable ? chosen.value : undefined),
  set: (value) => (chosen.value = value!),
})
const inOrder = (rows: object[]) =>
  sorted(rows as Row[], order.value?.key ?? '', !!order.value?.isAscending)
const rows = computed(() => inOrder(props.rows))
const notices = useNotices()

const save = () =>
  notices.attempt(async () => {
    const [title, keys] = [props.title, props.columns.map(({ key }) => key)]
    const all = props.allRows ? inOrder(await props.allRows()) : rows.value
    await downloadCsv([keys, ...all.map((row) => keys.map((key) => row[key]))], title)
  })
</script>

<template>
  <TableFrame :title :listed="Math.min(rows.length, MOST_ROWS)" :count="count ?? rows.length">
    <template v-if="$slots.controls" #controls><slot name="controls" /></template>
    <template #actions>
      <IconButton :icon="Download" :label="$t('formats.csv')" @click="save" />
    </template>
    <FigureTable v-model:order="order" :columns :rows="rows.slice(0, MOST_ROWS)">
      <template v-if="$slots.first" #first="{ row }"><slot name="first" :row /></template>
      <template v-if="$slots.details" #details="{ row }"><slot name="details" :row /></template>
    </FigureTable>
  </TableFrame>
</template>
