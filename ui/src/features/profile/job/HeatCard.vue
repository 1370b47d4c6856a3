<script setup lang="ts">
import { computed } from 'vue'
import ChartCard from '@/components/ChartCard.vue'
import type { Plot, Size } from '@/plot/axes'
import type { Pointer } from '@/plot/PlotCanvas.vue'
import type { Range } from '@/plot/ranges'
import { useAppearance } from '@/state/appearance'
import { useProfileSettings } from '../settings'
import { colorAt } from '@/plot/heat'
import { drawHeatMap, scaleOf, type Cell, type Grid, type HeatPlot } from './heatMap'

const { grid } = defineProps<{
  title: string
  note?: string
  grid: Grid
}>()
const emit = defineEmits<{ pick: [column: number, row: number] }>()

const [appearance, settings] = [useAppearance(), useProfileSettings()]
const shown = computed(() => {
  const last = grid.columns.length - 1
  const ends = settings.window?.map((end) => Math.min(Math.max(Math.round(end), 0), last))
  return (ends ?? [0, last]) as Range
})
const draw = (size: Size) => drawHeatMap(size, grid, shown.value, appearance.theme)

const legend = computed(() => {
  const [low, high] = scaleOf(grid)
  return [0, 1 / 3, 2 / 3, 1].map((share) => ({
    label: grid.format(low + share * (high - low)),
    color: colorAt(share, appearance.theme),
  }))
})
const table = () => [
  [grid.names.join(' \\ '), ...grid.rows],
  ...grid.columns.map((number, column) => [
    number,
    ...grid.rows.map((_, row) => grid.values[column][row] ?? null),
  ]),
]

const under = (plot: Plot, { x, y }: Pointer): Cell[] =>
  [(plot as HeatPlot).cellAt(plot.x.invert(x), plot.y.invert(y)) ?? []].flat()

function pick(x: number, y: number, plot: Plot) {
  const cell = (plot as HeatPlot).cellAt(x, y)
  if (cell) emit('pick', grid.columns[cell.column], grid.rows[cell.row])
}
</script>

<template>
  <ChartCard
    :title
    :note
    :draw
    :legend
    :table
    zoomable
    @zoom="settings.window = $event"
    @pick="pick"
  >
    <template #controls><slot /></template>
    <template #tooltip="{ plot, pointer }">
      <p v-for="{ column, row, value } in under(plot, pointer)" :key="column" class="figure">
        {{ grid.names[0] }} {{ grid.columns[column] }} · {{ grid.names[1] }} {{ grid.rows[row] }}:
        <b>{{ grid.format(value) }}</b>
      </p>
      <p v-if="!under(plot, pointer).length" class="muted">–</p>
    </template>
  </ChartCard>
</template>
