<script setup lang="ts">
/** The whole picture in small, with the part in view. It shows only while some is out of view. */
import { computed, useTemplateRef, watchPostEffect } from 'vue'
import type { Size } from '@/plot/axes'
import { paint, type Theme } from '@/plot/scene'
import type { Piece } from './scene'
import { centred, inView, type Viewport } from './viewport'

const props = defineProps<{ size: Size; screen: Size; pieces: Piece[]; theme: Theme }>()
const view = defineModel<Viewport>({ required: true })

const [WIDEST, HIGHEST, LEAST] = [150, 210, 44]

const canvas = useTemplateRef('canvas')
const scale = computed(() => Math.min(WIDEST / props.size.width, HIGHEST / props.size.height))
const seen = computed(() => inView(view.value, props.screen))
const isNeeded = computed(() => {
  const { left, top, right, bottom } = seen.value
  return Math.max(left, top, props.size.width - right, props.size.height - bottom) > 16
})

const percent = (part: number, whole: number) => `${Math.min(Math.max(part / whole, 0), 1) * 100}%`
const frame = computed(() => {
  const [{ left, top, right, bottom }, { width, height }] = [seen.value, props.size]
  const sides = [
    percent(top, height),
    percent(width - right, width),
    percent(height - bottom, height),
  ]
  return { inset: [...sides, percent(left, width)].join(' ') }
})
const extent = computed(() => ({
  width: `${Math.max(props.size.width * scale.value, LEAST)}px`,
  height: `${Math.max(props.size.height * scale.value, LEAST)}px`,
}))

watchPostEffect(() => {
  if (!canvas.value) return
  const { width, height } = props.size
  const shapes = props.pieces
    .flatMap((piece) => piece.shapes)
    .map((shape) => ({ ...shape, width: 0.5 / scale.value }))
  const whole = { left: 0, top: 0, right: width, bottom: height }
  const sharp = Math.max(2 * scale.value, 1 / Math.min(width, height))
  paint(canvas.value, { width, height, frame: whole, shapes, theme: props.theme }, sharp)
})

function point(event: PointerEvent) {
  if (!event.buttons) return
  const element = event.currentTarget as HTMLElement
  element.setPointerCapture(event.pointerId)
  const { left, top, width, height } = element.getBoundingClientRect()
  const x = ((event.clientX - left) / width) * props.size.width
  const y = ((event.clientY - top) / height) * props.size.height
  view.value = centred(view.value.scale, x, y, props.screen)
}
</script>

<template>
  <div
    v-if="isNeeded"
    class="minimap"
    role="img"
    :aria-label="$t('graph.minimap')"
    :style="extent"
    @pointerdown="point"
    @pointermove="point"
  >
    <canvas ref="canvas" />
    <div :style="frame" />
  </div>
</template>

<style scoped>
.minimap {
  position: relative;
  overflow: hidden;
  border: 1px solid var(--border);
  border-radius: 8px;
  cursor: move;
  touch-action: none;
}
canvas {
  width: 100%;
  height: 100%;
}
.minimap div {
  position: absolute;
  min-height: 3px;
  border: 1px solid var(--accent);
  border-radius: 3px;
  background: color-mix(in srgb, var(--accent) 12%, transparent);
}
</style>
