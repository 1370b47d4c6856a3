<script setup lang="ts">
/** Scores from 0 to 1 as bars. A tick marks that of a random map. */
import { Download } from '@lucide/vue'
import IconButton from '@/components/IconButton.vue'
import TableFrame from '@/components/tables/TableFrame.vue'
import { downloadCsv } from '@/lib/download'

export interface Cell {
  score?: number | null
  chance?: number | null
  note?: string
}

const props = defineProps<{
  title: string
  corner: string
  columns: string[]
  rows: { name: string; cells: Cell[] }[]
}>()

const MOST_ROWS = 200

const percent = (share: number) => `${100 * Math.min(Math.max(share, 0), 1)}%`

function save() {
  const lines = props.rows.map(({ name, cells }) => [
    name,
    ...cells.map(({ score }) => score ?? null),
  ])
  downloadCsv([[props.corner, ...props.columns], ...lines], props.title)
}
</script>

<template>
  <TableFrame :title :listed="Math.min(rows.length, MOST_ROWS)" :count="rows.length">
    <template #controls>
      <h3>{{ title }}</h3>
      <slot name="controls" />
    </template>
    <template #actions>
      <IconButton :icon="Download" :label="$t('formats.csv')" @click="save" />
    </template>
    <div class="scrolls" tabindex="0">
      <table class="listing" :style="{ minWidth: `${170 + 130 * columns.length}px` }">
        <thead>
          <tr>
            <th class="name">{{ corner }}</th>
            <th v-for="(name, at) in columns" :key="at" :title="name">
              <slot name="heading" :title="name" :at
                ><p class="clipped">{{ name }}</p></slot
              >
            </th>
          </tr>
        </thead>
        <tbody>
          <tr v-for="({ name, cells }, row) in rows.slice(0, MOST_ROWS)" :key="row">
            <th scope="row" class="clipped" :title="name">{{ name }}</th>
            <td v-for="({ score, chance, note }, at) in cells" :key="at" :title="note">
              <div v-if="typeof score === 'number'" class="row figure">
                {{ score.toFixed(3) }}
                <span class="track grow">
                  <span
                    class="bar"
                    :class="{ low: typeof chance === 'number' && score <= chance }"
                    :style="{ width: percent(score) }"
                  />
                  <span
                    v-if="typeof chance === 'number'"
                    class="tick"
                    :style="{ left: percent(chance) }"
                  />
                </span>
              </div>
              <span v-else class="muted">–</span>
            </td>
          </tr>
        </tbody>
      </table>
    </div>
  </TableFrame>
</template>

<style scoped>
table {
  table-layout: fixed;
}
.name {
  width: 170px;
}
.listing thead th {
  padding-block: 4px 6px;
  vertical-align: bottom;
}
.track {
  position: relative;
  height: 8px;
  border-radius: 2px;
  background: var(--hover);
}
.bar {
  display: block;
  height: 100%;
  border-radius: 2px;
  background: var(--accent);
}
.low {
  background: var(--muted);
  opacity: 0.5;
}
.tick {
  position: absolute;
  inset-block: -3px;
  border-left: 2px solid var(--text);
}
</style>
