<script setup lang="ts">
/** Rows as they are given. With the slot `details`, a row opens at a click. */
import { ArrowDown, ArrowUp } from '@lucide/vue'
import { computed } from 'vue'
import { extent } from '@/plot/ranges'
import { telling, type Column, type Row } from './columns'
import { useExpanded } from './state'

export interface Order {
  key: string
  isAscending: boolean
}

const props = defineProps<{ columns: Column[]; rows: Row[] }>()
const order = defineModel<Order>('order')
defineSlots<{
  first?: (props: { row: Row }) => unknown
  details?: (props: { row: Row }) => unknown
}>()

const expanded = useExpanded()
const columns = computed(() => telling(props.columns, props.rows))
const greatest = computed(() =>
  columns.value.map(
    ({ key, bar }) => bar && extent(props.rows.map((row) => Math.abs(Number(row[key]))))?.[1],
  ),
)

function barOf({ key, bar, full }: Column, place: number, row: Row) {
  const value = Number(row[key])
  const color = typeof bar === 'function' ? bar(value) : bar
  const share = Math.abs(value) / (full || greatest.value[place] || 1)
  return { width: `${100 * Math.min(share, 1)}%`, background: color }
}

const textOf = ({ key, text }: Column, row: Row) =>
  row[key] === null || row[key] === undefined ? '–' : text(row[key] as never, row)

function sortBy({ key, isNumber }: Column) {
  const isAscending = order.value?.key === key ? !order.value.isAscending : !isNumber
  order.value = { key, isAscending }
}
const direction = (key: string) =>
  order.value?.key === key ? (order.value.isAscending ? 'ascending' : 'descending') : undefined

/** Short enough for the address, and the same row after sorting. */
const idOf = (row: Row) =>
  (row.rowId as string | undefined) ??
  [row.name, row.shapes, row.count, row.kernels, row.total_ns, row.start_ns, row.bytes]
    .join('|')
    .slice(-80)
const toggle = (row: Row) => (expanded.value = expanded.value === idOf(row) ? '' : idOf(row))
</script>

<template>
  <div class="scrolls" tabindex="0">
    <table class="listing">
      <thead>
        <tr>
          <th
            v-for="one in columns"
            :key="one.key"
            :class="{ number: one.isNumber }"
            :aria-sort="direction(one.key)"
          >
            <button v-if="order" @click="sortBy(one)">
              {{ one.title }}
              <component :is="order.isAscending ? ArrowUp : ArrowDown" v-if="direction(one.key)" />
            </button>
            <template v-else>{{ one.title }}</template>
          </th>
        </tr>
      </thead>
      <tbody>
        <template v-for="(row, index) in rows" :key="index">
          <tr :class="{ opens: $slots.details }" @click="$slots.details && toggle(row)">
            <td
              v-for="(one, place) in columns"
              :key="one.key"
              :class="[one.isNumber ? 'number' : 'text clipped', { barred: one.bar }]"
              :title="one.isNumber ? undefined : String(row[one.key] ?? '').slice(0, 1000)"
            >
              <slot v-if="!place" name="first" :row>
                <button
                  v-if="$slots.details"
                  class="opener clipped"
                  :aria-expanded="expanded === idOf(row)"
                >
                  {{ textOf(one, row) }}
                </button>
                <template v-else>{{ textOf(one, row) }}</template>
              </slot>
              <template v-else>
                <span v-if="one.bar" class="track"><span :style="barOf(one, place, row)" /></span>
                {{ textOf(one, row) }}
              </template>
            </td>
          </tr>
          <tr v-if="$slots.details && expanded === idOf(row)" class="details">
            <td :colspan="columns.length">
              <div class="stack"><slot name="details" :row /></div>
            </td>
          </tr>
        </template>
      </tbody>
    </table>
    <p v-if="!rows.length" class="none muted">{{ $t('common.nothingMatches') }}</p>
  </div>
</template>

<style scoped>
.listing td {
  height: 28px;
}
tbody tr:not(.details):hover {
  background: var(--hover);
}
.opens {
  cursor: pointer;
}
th button {
  display: inline-flex;
  align-items: center;
  gap: 2px;
}
th[aria-sort] {
  color: var(--text);
}
th svg.lucide {
  width: 12px;
}
.listing :is(th, td):first-child {
  text-align: left;
}
td.text {
  max-width: 240px;
}
td.text:first-child {
  width: 50%;
  min-width: 170px;
  max-width: 0;
}
.opener {
  display: block;
  width: 100%;
  text-align: left;
}
.opener:hover,
.opener[aria-expanded='true'] {
  color: var(--accent);
}
.listing td.barred {
  position: relative;
  min-width: 156px;
}
.track {
  position: absolute;
  inset: 10px 78px 10px 14px;
  display: flex;
}
.track span {
  border-radius: 2px;
}
.details > td {
  max-width: 0;
  padding-block: 10px;
  background: var(--page);
  overflow-wrap: anywhere;
  white-space: normal;
}
.details :deep(pre) {
  max-height: 260px;
  overflow: auto;
  white-space: pre-wrap;
}
.none {
  padding: 20px;
  text-align: center;
}
</style>
