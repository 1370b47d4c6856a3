<script setup lang="ts">
import { useElementSize } from '@vueuse/core'
import { computed, shallowRef, useTemplateRef, watchPostEffect } from 'vue'
import type { Schemas } from '@/api/client'
import { formatValue } from '@/lib/format'
import PlotTooltip from '@/plot/PlotTooltip.vue'
import { NON_FINITE_COLOR, paintCells, type Heat } from './heat'

const props = defineProps<{
  plane: Pick<Schemas['TensorSlice'], 'cells' | 'rows' | 'columns'>
  heat: Heat
}>()

/** Cells may be this many times longer one way than the other, to use the room. */
const MOST_STRETCH = 6

const canvas = useTemplateRef('canvas')
const room = useElementSize(useTemplateRef<HTMLElement>('area'))
const pointed = shallowRef<{ row: number; column: number; clientX: number; clientY: number }>()

watchPostEffect(
  () =>
    canvas.value &&
    paintCells(canvas.value, props.plane.cells, props.plane.columns.length, props.heat),
)

const size = computed(() => {
  const [across, down] = [props.plane.columns.length, props.plane.rows.length]
  const [width, height] = [room.width.value / across, room.height.value / down]
  const stretch = across === down ? 1 : MOST_STRETCH
  const extent = (count: number, own: number, other: number) =>
    `${Math.floor(count * Math.min(own, Math.max(other * stretch, stretch > 1 ? 24 : 0)))}px`
  return { width: extent(across, width, height), height: extent(down, height, width) }
})

function point({ offsetX, offsetY, clientX, clientY }: PointerEvent) {
  const cell = (offset: number, length: number, count: number) =>
    Math.min(Math.max(Math.floor((offset / length) * count), 0), count - 1)
  const row = cell(offsetY, canvas.value!.clientHeight, props.plane.rows.length)
  const column = cell(offsetX, canvas.value!.clientWidth, props.plane.columns.length)
  pointed.value = { row, column, clientX, clientY }
}
const hasNonFinite = computed(() =>
  props.plane.cells.some((cell) => !Number.isFinite(Number(cell))),
)
</script>

<template>
  <div class="map">
    <div ref="area" class="room">
      <div class="placed">
        <p
          v-for="(ends, name) in { columns: plane.columns, rows: plane.rows }"
          :key="name"
          class="ends muted figure"
          :class="name"
        >
          <span>{{ ends[0] }}</span><span v-if="ends.length > 1">{{ ends.at(-1) }}</span>
        </p>
        <canvas
          ref="canvas"
          role="img"
          :aria-label="$t('displays.heat')"
          :style="size"
          @pointermove="point"
          @pointerleave="pointed = undefined"
        />
      </div>
    </div>
    <p class="key row muted figure">
      {{ formatValue(heat.low) }}
      <span class="ramp" :style="{ background: `linear-gradient(to right, ${heat.stops})` }" />
      {{ formatValue(heat.high) }}
      <template v-if="hasNonFinite">
        <span class="ramp odd" :style="{ background: NON_FINITE_COLOR }" />{{
          $t('figures.nonFinite')
        }}
      </template>
    </p>
    <PlotTooltip v-if="pointed" :at="pointed">
      <span class="muted"
        >[{{ plane.rows[pointed.row] }}, {{ plane.columns[pointed.column] }}]</span
      >
      {{ formatValue(plane.cells[pointed.row * plane.columns.length + pointed.column], 7) }}
    </PlotTooltip>
  </div>
</template>

<style scoped>
.map {
  display: flex;
  flex: 1;
  flex-direction: column;
  gap: 10px;
  min-height: 0;
  padding: 20px 44px 10px;
  font-size: 11px;
}
.room {
  position: relative;
  flex: 1;
}
.placed {
  position: absolute;
  top: 50%;
  left: 50%;
  translate: -50% -50%;
}
canvas {
  display: block;
  outline: 1px solid var(--border);
  cursor: crosshair;
  image-rendering: pixelated;
}
.ends {
  position: absolute;
  display: flex;
  justify-content: space-between;
}
.columns {
  inset: auto 0 calc(100% + 2px);
}
.rows {
  inset: 0 calc(100% + 6px) 0 auto;
  flex-direction: column;
  text-align: right;
}
.key {
  justify-content: center;
}
.ramp {
  width: 180px;
  height: 10px;
  border-radius: 3px;
}
.ramp.odd {
  width: 10px;
  margin-left: 10px;
}
</style>
