<script setup lang="ts">
/** The selected runs side by side: first what differs, then what they have in common. */
import { computed } from 'vue'
import { api, body } from '@/api/client'
import EmptyState from '@/components/EmptyState.vue'
import PendingState from '@/components/PendingState.vue'
import RunSwatch from '@/components/RunSwatch.vue'
import { cellOf, cellText, type Cell } from '@/lib/cells'
import { downloadCsv } from '@/lib/download'
import { useFilter, useTableRequest } from '@/state/filter'
import { useNotebook } from '@/state/notebook'
import { useSelection } from '@/state/selection'
import { useColumns, type Column } from '@/state/useColumns'
import CellValue from './CellValue.vue'
import { useCompareSettings } from './settings'

const MOST_RUNS = 20

const filter = useFilter()
const notebook = useNotebook()
const selection = useSelection()
const settings = useCompareSettings()

const request = computed(() => ({ ...filter.judging, runs: selection.runs.slice(0, MOST_RUNS) }))
const { columns } = useColumns(() => request.value)
const { data, error } = useTableRequest(
  () => ({ ...request.value, sort: settings.sort, columns: columns.value.map(({ name }) => name) }),
  (wanted, signal) => body(api.POST('/api/table/rows', { body: wanted, signal })),
)
const runs = computed(() => data.value?.rows ?? [])

const isSame = (a: Cell, b: Cell) => JSON.stringify(a) === JSON.stringify(b)
/** Enough digits for numbers that differ to look different. */
const digitsFor = (cells: Cell[]) =>
  [4, 6, 9].find(
    (digits) =>
      new Set(cells.map((c) => cellText(c, digits))).size === new Set(cells.map(String)).size,
  ) ?? 17

const isListed = ({ name }: Column) => !['run:name', 'run:label', 'run:archived'].includes(name)

const sections = computed(() => {
  const lines = columns.value
    .filter(isListed)
    .map((column) => ({
      ...column,
      cells: runs.value.map(({ values }) => cellOf(values, column.name)),
    }))
    .filter(({ cells }) => cells.some((cell) => cell !== undefined))
    .map((line) => ({ ...line, digits: digitsFor(line.cells) }))
    .sort((a, b) => Number(b.group === 'parameter') - Number(a.group === 'parameter'))
  const [different, same] = [true, false].map((wanted) =>
    lines.filter(({ differs }) => differs === wanted),
  )
  return settings.onlyDiffering ? { different } : { different, same }
})

/** All selected runs, also those for which the page has no room. */
async function save() {
  const choice = { ...filter.judging, runs: selection.runs, sort: settings.sort }
  const described = await body(api.POST('/api/table/columns', { body: choice }))
  const names = described.columns
    .filter((column) => isListed(column) && column.is_filled)
    .filter(({ differs }) => differs || !settings.onlyDiffering)
    .sort((a, b) => Number(b.differs) - Number(a.differs))
    .map(({ name }) => name)
  const { rows } = await body(api.POST('/api/table/rows', { body: { ...choice, columns: names } }))
  const lines = names.map((name) => [name, ...rows.map(({ values }) => cellOf(values, name))])
  downloadCsv([['column', ...rows.map(({ run }) => run)], ...lines], 'side-by-side')
}
defineExpose({ save, canSave: computed(() => selection.runs.length > 1) })
</script>

<template>
  <EmptyState v-if="selection.runs.length < 2" :title="$t('side.tooFew')" />
  <PendingState v-else-if="error || !data" :error />
  <div v-else class="scrolls" tabindex="0">
    <table class="listing" :aria-label="$t('panels.side')">
      <thead>
        <tr>
          <th class="name">
            <span v-if="selection.runs.length > MOST_RUNS" class="chip warning">{{
              $t('scalars.someRuns', [MOST_RUNS, selection.runs.length])
            }}</span>
          </th>
          <th v-for="{ run } in runs" :key="run" :title="run">
            <span class="run row"><RunSwatch :run />{{ notebook.labelOf(run) }}</span>
          </th>
        </tr>
      </thead>
      <tbody v-for="(lines = [], section) in sections" :key="section">
        <tr>
          <th class="section" :colspan="runs.length + 1" scope="rowgroup">
            <span>{{ $t(`side.${section}`, [lines.length]) }}</span>
          </th>
        </tr>
        <tr v-for="{ name, cells, digits } in lines" :key="name">
          <th class="name clipped" scope="row" :title="name">{{ name }}</th>
          <td
            v-for="(cell, index) in cells"
            :key="index"
            class="figure clipped"
            :class="{ other: !isSame(cell, cells[0]) }"
          >
            <CellValue :cell :column="name" :digits />
          </td>
        </tr>
      </tbody>
    </table>
  </div>
</template>

<style scoped>
.listing tbody :is(th, td) {
  height: 27px;
}
.listing .name {
  position: sticky;
  z-index: 1;
  left: 0;
  width: 270px;
  min-width: 270px;
  max-width: 270px;
  padding-left: 16px;
  border-right: 1px solid var(--border);
  background: var(--surface);
  color: var(--muted);
}
.listing thead .name {
  z-index: 3;
}
.run {
  color: var(--text);
  font-weight: 550;
}
td {
  max-width: 240px;
}
.listing .section {
  background: var(--page);
  font-weight: 600;
}
.section span {
  position: sticky;
  left: 16px;
}
.other {
  background: color-mix(in srgb, var(--warning-soft) 60%, transparent);
}
</style>
