<script setup lang="ts">
/** The numbers of a slice. Only the cells in view exist. */
import { useElementSize, useScroll } from '@vueuse/core'
import { computed, useTemplateRef } from 'vue'
import type { Schemas } from '@/api/client'
import { formatValue } from '@/lib/format'
import type { Heat } from './heat'

const props = defineProps<{ plane: Schemas['TensorSlice']; heat: Heat }>()

const CELL = { width: 86, height: 26 }
const ROW_HEADER = 56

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
const rows = computed(() => inView(y.value, height.value, CELL.height, props.plane.rows.length))
const columns = computed(() => inView(x.value, width.value, CELL.width, props.plane.columns.length))

const sheet = computed(() => ({
  width: `${ROW_HEADER + props.plane.columns.length * CELL.width}px`,
  height: `${(props.plane.rows.length + 1) * CELL.height}px`,
  padding: `${rows.value[0] * CELL.height}px 0 0 ${columns.value[0] * CELL.width}px`,
}))
const cellsOf = (row: number) =>
  columns.value.map((column) => props.plane.cells[row * props.plane.columns.length + column])
const shown = (cell: number | string) =>
  /int|bool/.test(props.plane.dtype) ? cell : formatValue(cell, 5)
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
  width: 86px;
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
