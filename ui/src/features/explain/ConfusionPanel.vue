<script setup lang="ts">
/** Which label is taken for which. Each count leads to its samples. */
import { Download } from '@lucide/vue'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import { RouterLink } from 'vue-router'
import type { Schemas } from '@/api/client'
import EmptyState from '@/components/EmptyState.vue'
import FindingList from '@/components/FindingList.vue'
import IconButton from '@/components/IconButton.vue'
import PanelPage from '@/components/PanelPage.vue'
import { column } from '@/components/tables/columns'
import LocalTable from '@/components/tables/LocalTable.vue'
import TableFrame from '@/components/tables/TableFrame.vue'
import { downloadCsv } from '@/lib/download'
import { formatCount } from '@/lib/format'
import { isMistake, matrixLabels, NOTHING } from './figures'
import { useExplainSettings } from './settings'
import { labelName, type Log } from './useLog'

const props = defineProps<{ log: Log }>()

const MOST_LABELS = 24

const [settings, { t }] = [useExplainSettings(), useI18n()]
const nameOf = (label: number) =>
  label === NOTHING ? t('explain.nothing') : labelName(props.log, label)
const findings = computed(() =>
  props.log.findings.filter(({ rule }) => rule === 'confused-classes'),
)
const labels = computed(() => matrixLabels(props.log.confusion, MOST_LABELS))
const sideOf = (side: 'true' | 'predicted') =>
  props.log.confusion.some((cell) => cell[side] === NOTHING)
    ? [...labels.value, NOTHING]
    : labels.value
const across = computed(() => sideOf('predicted'))
const rows = computed(() =>
  sideOf('true').map((label) => {
    const own = props.log.confusion.filter((cell) => cell.true === label)
    const cells = across.value.map((other) => own.find(({ predicted }) => predicted === other))
    return { label, cells, total: own.reduce((sum, { count }) => sum + count, 0) }
  }),
)

function shadeOf(cell: Schemas['Confusion'], total: number) {
  const hue = isMistake(cell) ? 'var(--danger)' : 'var(--accent)'
  return {
    background: `color-mix(in srgb, ${hue} ${8 + 42 * Math.sqrt(cell.count / total)}%, transparent)`,
  }
}

const classes = computed(() =>
  props.log.labels
    .map(({ name, true_positives: hits, false_positives, false_negatives }, label) => ({
      label,
      name,
      samples: hits + false_negatives,
      recall: hits + false_negatives ? hits / (hits + false_negatives) : null,
      precision: hits + false_positives ? hits / (hits + false_positives) : null,
    }))
    .filter(({ recall, precision }) => recall !== null || precision !== null)
    .sort((a, b) => (a.recall ?? 1) - (b.recall ?? 1)),
)
const columns = computed(() => [
  column('name', 'text', { title: t('explain.label') }),
  column('samples', 'count', { title: t('explain.count') }),
  column('recall', 'share', { title: t('explain.recall'), bar: 'var(--accent)', full: 1 }),
  column('precision', 'share', { title: t('explain.precision'), bar: 'var(--accent)', full: 1 }),
])

function save() {
  const lines = props.log.confusion.map((cell) => [
    nameOf(cell.true),
    nameOf(cell.predicted),
    cell.count,
  ])
  downloadCsv([['true', 'predicted', 'count'], ...lines], 'confusion')
}
</script>

<template>
  <EmptyState v-if="!log.confusion.length" :title="$t('explain.noLabels')" />
  <PanelPage v-else>
    <FindingList v-if="findings.length" :findings />
    <div class="pair" :class="{ wide: labels.length > 12 }">
      <TableFrame :title="$t('explainViews.confusion')">
        <template #actions>
          <span v-if="labels.length < classes.length" class="muted">
            {{ $t('explain.mostConfused', [labels.length, formatCount(classes.length)]) }}
          </span>
          <IconButton :icon="Download" :label="$t('formats.csv')" @click="save" />
        </template>
        <div class="scrolls">
          <table class="matrix">
            <thead>
              <tr>
                <td class="corner muted">{{ $t('explain.axes') }}</td>
                <th v-for="label in across" :key="label" scope="col" :title="nameOf(label)">
                  <span class="clipped">{{ nameOf(label) }}</span>
                </th>
              </tr>
            </thead>
            <tbody>
              <tr v-for="{ label, cells, total } in rows" :key="label">
                <th scope="row" class="clipped" :title="nameOf(label)">{{ nameOf(label) }}</th>
                <td v-for="(cell, at) in cells" :key="at">
                  <RouterLink
                    v-if="cell"
                    class="figure"
                    :style="shadeOf(cell, total)"
                    :title="$t('explain.takenFor', [nameOf(label), nameOf(cell.predicted)])"
                    :to="settings.to('maps', { true: label, predicted: cell.predicted })"
                  >
                    {{ formatCount(cell.count) }}
                  </RouterLink>
                </td>
              </tr>
            </tbody>
          </table>
        </div>
      </TableFrame>
      <LocalTable :title="$t('explain.classes')" :columns :rows="classes" sortable>
        <template #first="{ row }">
          <RouterLink class="link" :to="settings.to('maps', { label: row.label })">
            {{ row.name }}
          </RouterLink>
        </template>
      </LocalTable>
    </div>
  </PanelPage>
</template>

<style scoped>
.pair {
  display: grid;
  grid-template-columns: repeat(2, minmax(0, 1fr));
  align-items: start;
  gap: 12px;
}
.wide {
  grid-template-columns: minmax(0, 1fr);
}
.matrix {
  width: calc(100% - 20px);
  margin: 0 10px 10px;
  border-spacing: 2px;
  table-layout: fixed;
}
.matrix th {
  color: var(--muted);
  font-weight: 400;
}
.corner {
  width: 130px;
  font-size: 11px;
}
.corner,
thead th {
  vertical-align: bottom;
}
thead span {
  display: block;
}
.wide thead span {
  max-height: 110px;
  margin: auto;
  rotate: 180deg;
  writing-mode: vertical-rl;
}
tbody th {
  padding-right: 8px;
  text-align: right;
}
tbody td {
  height: 42px;
  padding: 0;
  border-radius: 4px;
  background: var(--page);
}
.wide tbody td {
  height: 26px;
  font-size: 11px;
}
.matrix a {
  display: grid;
  place-items: center;
  height: 100%;
  border-radius: 4px;
  color: inherit;
  text-decoration: none;
}
.matrix a:hover {
  outline: 2px solid var(--accent);
}
</style>
