<script setup lang="ts">
import { useElementSize, useScroll } from '@vueuse/core'
import { computed, useTemplateRef } from 'vue'
import { api, body } from '@/api/client'
import EmptyState from '@/components/EmptyState.vue'
import RunRow from '@/features/runs/RunRow.vue'
import { cellOf } from '@/lib/cells'
import { useFilter, useTableRequest } from '@/state/filter'
import { useSelection } from '@/state/selection'
import { useServer } from '@/state/server'
import type { Column } from '@/state/useColumns'
import CellValue from './CellValue.vue'
import ColumnHeader from './ColumnHeader.vue'
import { between, edgesOf, inBlocks, NAME_WIDTH, ROW_HEIGHT, widthOf } from './layout'
import { useCompareSettings } from './settings'

const props = defineProps<{ columns: Column[] }>()

const server = useServer()
const filter = useFilter()
const selection = useSelection()
const settings = useCompareSettings()
const viewport = useTemplateRef('viewport')
const { width, height } = useElementSize(viewport)
const { x, y } = useScroll(viewport)

const pinned = computed(() =>
  settings.pinned.flatMap((name) => props.columns.filter((c) => c.name === name)),
)
const loose = computed(() => props.columns.filter(({ name }) => !settings.pinned.includes(name)))
const pinnedEdges = computed(() => edgesOf(pinned.value, NAME_WIDTH))
const edges = computed(() => edgesOf(loose.value, pinnedEdges.value.at(-1)!))
const across = computed(() => between(edges.value, x.value, x.value + width.value))
const down = computed(() => [
  Math.floor(y.value / ROW_HEIGHT),
  Math.ceil((y.value + height.value) / ROW_HEIGHT),
])

const { data, error } = useTableRequest(
  () => {
    const [offset, end] = inBlocks(down.value[0], down.value[1], 40)
    const near = loose.value.slice(...inBlocks(across.value[0], across.value[1], 10))
    const columns = [...pinned.value, ...near].map(({ name }) => name)
    return { ...filter.choice, sort: settings.sort, columns, offset, limit: end - offset }
  },
  async (request, signal) => ({
    offset: request.offset,
    columns: new Set(request.columns),
    ...(await body(api.POST('/api/table/rows', { body: request, signal }))),
  }),
)

const total = computed(() => data.value?.total ?? 0)
const first = computed(() =>
  Math.min(Math.max(down.value[0] - 2, data.value?.offset ?? 0), total.value),
)
const rows = computed(() => {
  const { rows = [], offset = 0 } = data.value ?? {}
  return rows.slice(first.value - offset, Math.max(down.value[1] + 2 - offset, 0))
})
/** The pinned columns, a gap for those scrolled past, and those in view. */
const cells = computed(() => [
  ...pinned.value.map((column, index) => ({
    column,
    left: `${pinnedEdges.value[index]}px`,
    width: widthOf(column),
  })),
  { column: undefined, left: undefined, width: edges.value[across.value[0]] - edges.value[0] },
  ...loose.value
    .slice(...across.value)
    .map((column) => ({ column, left: undefined, width: widthOf(column) })),
])

const passing = computed(() => filter.matches ?? selection.byName)
const ticked = computed(() => passing.value.filter(selection.has).length)
const nameOrder = {
  name: 'run:name',
  group: 'run',
  goal: null,
  goal_source: 'unknown',
  is_usual: true,
  is_filled: true,
  differs: true,
} as const
</script>

<template>
  <div ref="viewport" class="scrolls" tabindex="0">
    <table
      class="listing"
      :style="{ minWidth: `${edges.at(-1)}px` }"
      :aria-label="$t('panels.table')"
      :aria-rowcount="total + 1"
    >
      <thead>
        <tr>
          <th
            class="run pinned"
            :style="{ width: `${NAME_WIDTH}px` }"
            :aria-sort="settings.directionOf('run:name')"
          >
            <div class="row">
              <input
                type="checkbox"
                :aria-label="$t('table.selectAll')"
                :checked="ticked > 0 && ticked === passing.length"
                :indeterminate="ticked > 0 && ticked < passing.length"
                @change="selection.choose(ticked === passing.length ? [] : passing)"
              />
              <button @click="settings.cycleSort(nameOrder, $event.shiftKey)">
                {{ $t('common.run') }}
              </button>
            </div>
          </th>
          <th
            v-for="{ column, left, width: own } in cells"
            :key="column?.name ?? 0"
            :class="{ pinned: left, gap: !column }"
            :style="{ left, width: `${own}px` }"
            :aria-hidden="!column || undefined"
            :aria-sort="column && settings.directionOf(column.name)"
          >
            <ColumnHeader v-if="column" :column />
          </th>
          <th class="gap" aria-hidden="true" />
        </tr>
      </thead>
      <tbody>
        <tr aria-hidden="true" :style="{ height: `${first * ROW_HEIGHT}px` }" />
        <tr v-for="({ run, values }, index) in rows" :key="run" :aria-rowindex="first + index + 2">
          <th class="run pinned" scope="row">
            <RunRow v-if="server.runs.has(run)" :run="server.runs.get(run)!" />
          </th>
          <td
            v-for="{ column, left } in cells"
            :key="column?.name ?? 0"
            class="number clipped"
            :class="{ pinned: left, gap: !column }"
            :style="{ left }"
            :aria-hidden="!column || undefined"
          >
            <CellValue
              v-if="column && data!.columns.has(column.name)"
              :cell="cellOf(values, column.name)"
              :column="column.name"
            />
          </td>
          <td class="gap" aria-hidden="true" />
        </tr>
        <tr
          aria-hidden="true"
          :style="{ height: `${Math.max(total - first - rows.length, 0) * ROW_HEIGHT}px` }"
        />
      </tbody>
    </table>
    <EmptyState
      v-if="error || !total"
      class="state"
      :title="error ?? $t(data ? 'runs.noMatch' : 'common.loading')"
      :busy="!data && !error"
    >
      <button v-if="error && settings.sort.length" class="link" @click="settings.sort = []">
        {{ $t('table.unsort') }}
      </button>
    </EmptyState>
  </div>
</template>

<style scoped>
.scrolls {
  background: var(--surface);
  overflow-anchor: none;
}
table {
  table-layout: fixed;
}
.listing thead th {
  height: 42px;
}
.listing .gap {
  padding: 0;
}
.listing .pinned {
  position: sticky;
  z-index: 1;
  background: var(--surface);
}
.listing thead .pinned {
  z-index: 3;
}
.listing .run {
  left: 0;
  padding: 0 4px 0 10px;
}
.listing .pinned:not(:has(+ .pinned)) {
  border-right: 1px solid var(--border);
}
thead .run .row {
  padding-left: 7px;
  color: var(--text);
  font-weight: 550;
}
.listing tbody tr:hover > * {
  background: var(--hover);
}
.state {
  position: sticky;
  left: 0;
}
</style>
