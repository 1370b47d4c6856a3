<script setup lang="ts">
/** The numbers of a slice. Only the cells in view exist. */
import { useElementSize, useScroll } from '@vueuse/core'
import { computed, useTemplateRef } from 'vue'
import type { Schemas } from '@/api/client'
import { formatValue } from '@/lib/format'
import type { Heat } from './heat'

const props = defineProps<{ plane: Schemas['TensorSlice']; heat: Heat }>()

const ROW_HEIGHT = 26
const DIGIT_WIDTH = 7.8
const ROW_HEADER = 56

const isWhole = computed(() => /int|bool/.test(props.plane.dtype))
const shown = (cell: number | string) => (isWhole.value ? cell : formatValue(cell, 5))

/** Wide enough for any number of the slice, such as −1.2346e−15. */
const cellWidth = computed(() => {
  const { min, max } = props.plane.slice_figures
  const lengths = [min, max, props.plane.columns.at(-1)].map(
    (end) => BigInt(Math.trunc(end ?? 0)).toString().length,
  )
  return Math.ceil((isWhole.value ? Math.max(...lengths, 3) : 11) * DIGIT_WIDTH) + 16
})

const viewport = useTemplateRef('viewport')
const { width, height } = useElementSize(viewport)
const { x, y } = useScroll(viewport)

function inView(scrolled: number, length: number, cell: number, count: number) {
  const first = Math.min(Math.floor(scrolled / cell), count - 1)
  return Array.from(
    { length: Math.min(Math.ceil(length / cell) + 1, count - first) },
    (_, i) => first + i,
  )
}
const rows = computed(() => inView(y.value, height.value, ROW_HEIGHT, props.plane.rows.length))
const columns = computed(() =>
  inView(x.value, width.value, cellWidth.value, props.plane.columns.length),
)

const sheet = computed(() => ({
  '--cell-width': `${cellWidth.value}px`,
  width: `${ROW_HEADER + props.plane.columns.length * cellWidth.value}px`,
  height: `${(props.plane.rows.length + 1) * ROW_HEIGHT}px`,
  padding: `${rows.value[0] * ROW_HEIGHT}px 0 0 ${columns.value[0] * cellWidth.value}px`,
}))
const cellsOf = (row: number) =>
  columns.value.map((column) => props.plane.cells[row * props.plane.columns.length + column])
</script>

<template>
  <div ref="viewport" class="viewport" tabindex="0">
    <div :style="sheet">
      <table class="figure">
        <thead>
          <tr>
            <td class="index" />
            <th v-for="column in columns" :key="column" scope="col">{{ plane.columns[column] }}</th>
          </tr>
        </thead>
        <tbody>
          <tr v-for="row in rows" :key="row">
            <th class="index" scope="row">{{ plane.rows[row] }}</th>
            <td
              v-for="(cell, index) in cellsOf(row)"
              :key="index"
              :title="String(cell)"
              :style="{ background: `rgb(${heat.rgb(Number(cell)).join(' ')} / 16%)` }"
            >
              {{ shown(cell) }}
            </td>
          </tr>
        </tbody>
      </table>
    </div>
  </div>
</template>

<style scoped>
.viewport {
  flex: 1;
  min-height: 0;
  overflow: auto;
  overflow-anchor: none;
  border-top: 1px solid var(--border);
}
table {
  width: 0;
  border-spacing: 0;
  font-size: 12px;
  table-layout: fixed;
}
th,
td {
  width: var(--cell-width);
  height: 26px;
  padding: 0 8px;
  overflow: hidden;
  box-shadow: inset -1px -1px var(--surface);
  text-align: right;
  text-overflow: ellipsis;
}
th,
.index {
  position: sticky;
  background: var(--surface);
  color: var(--muted);
  font-weight: 400;
}
thead :is(th, td) {
  z-index: 1;
  top: 0;
}
.index {
  left: 0;
  width: 56px;
}
thead .index {
  z-index: 2;
}
</style>
