<script setup lang="ts">
/** Shows a plot, and turns pointer and keyboard into a cursor, a zoom along x or a brush. */
import { useDevicePixelRatio, useEventListener, useResizeObserver } from '@vueuse/core'
import { computed, ref, shallowRef, useTemplateRef, watchPostEffect } from 'vue'
import type { Plot, Size } from './axes'
import type { Range } from './ranges'
import { paint, type Box } from './scene'

export interface Pointer {
  /** Pixels within the plot. */
  x: number
  y: number
  /** Pixels within the window. */
  clientX: number
  clientY: number
}

const props = defineProps<{
  plot?: Plot
  label: string
  zoomable?: boolean
  /** What a drag between two points covers. */
  brush?: (from: Pointer, to: Pointer) => Box
}>()
const size = defineModel<Size>('size')
const pointer = defineModel<Pointer>('pointer')
const emit = defineEmits<{ zoom: [range: Range | undefined]; brush: [box: Box]; pick: [] }>()

const LEAST_DRAG = 6
const KEY_STEP = 8

const surface = useTemplateRef('surface')
const canvas = useTemplateRef('canvas')
const { pixelRatio } = useDevicePixelRatio()
const dragStart = shallowRef<Pointer>()
const fontsLoaded = ref(0)

useResizeObserver(surface, ([{ contentRect }]) => {
  const [width, height] = [contentRect.width, contentRect.height].map(Math.floor)
  if (width && height) size.value = { width, height }
})
useEventListener(document.fonts, 'loadingdone', () => fontsLoaded.value++)
watchPostEffect(() => {
  void fontsLoaded.value
  if (props.plot && canvas.value) paint(canvas.value, props.plot, pixelRatio.value)
})

const selection = computed<Box | undefined>(() => {
  const [from, to] = [dragStart.value, pointer.value]
  if (!from || !to || !props.plot) return undefined
  if (Math.hypot(to.x - from.x, props.brush ? to.y - from.y : 0) < LEAST_DRAG) return undefined
  const [left, right] = [from.x, to.x].sort((a, b) => a - b)
  return props.brush?.(from, to) ?? { ...props.plot.frame, left, right }
})

function pointAt(x: number, y: number): Pointer | undefined {
  if (!props.plot) return undefined
  const { left, right } = props.plot.frame
  const origin = surface.value!.getBoundingClientRect()
  const inside = Math.min(Math.max(x, left), right)
  return (pointer.value = { x: inside, y, clientX: origin.left + inside, clientY: origin.top + y })
}

function press(event: PointerEvent) {
  if (!(props.zoomable || props.brush) || event.button) return
  surface.value!.setPointerCapture(event.pointerId)
  dragStart.value = pointAt(event.offsetX, event.offsetY)
}

function release() {
  const box = selection.value
  if (!box && dragStart.value) emit('pick')
  else if (box && props.brush) emit('brush', box)
  else if (box) zoomTo([box.left, box.right])
  dragStart.value = undefined
}

function zoomTo([left, right]: number[]) {
  const [low, high] = [left, right].map(props.plot!.x.invert)
  // Digits finer than a pixel would only lengthen the address.
  const decimals = Math.min(
    Math.max(3 - Math.floor(Math.log10(props.plot!.x.invert(left + 100) - low)), 0),
    12,
  )
  const range = [low, high].map((end) => Number(end.toFixed(decimals))) as Range
  if (range[0] < range[1]) emit('zoom', range)
}

function zoomBy(factor: number, centre?: number) {
  if (!props.plot || !props.zoomable) return
  const { left, right } = props.plot.frame
  const fixed = centre ?? (left + right) / 2
  zoomTo([left, right].map((edge) => fixed + (edge - fixed) * factor))
}

function wheel(event: WheelEvent) {
  if (!props.zoomable || !(event.ctrlKey || event.metaKey)) return
  event.preventDefault()
  zoomBy(Math.exp(Math.max(-0.3, Math.min(event.deltaY / 100, 0.3))), pointer.value?.x)
}

function key(event: KeyboardEvent) {
  if (!props.plot || event.ctrlKey || event.metaKey || event.altKey) return
  const { left, right, top, bottom } = props.plot.frame
  const { x, y } = pointer.value ?? { x: (left + right) / 2, y: (top + bottom) / 2 }
  const actions: Record<string, () => unknown> = {
    ArrowLeft: () => pointAt(x - KEY_STEP, y),
    ArrowRight: () => pointAt(x + KEY_STEP, y),
    ArrowUp: () => pointAt(x, Math.max(y - KEY_STEP / 2, top)),
    ArrowDown: () => pointAt(x, Math.min(y + KEY_STEP / 2, bottom)),
    Home: () => pointAt(left, y),
    End: () => pointAt(right, y),
    '+': () => zoomBy(0.5, x),
    '=': () => zoomBy(0.5, x),
    '-': () => zoomBy(2, x),
    Enter: () => emit('pick'),
    '0': () => emit('zoom', undefined),
  }
  if (!(event.key in actions)) return
  event.preventDefault()
  actions[event.key]()
}
</script>

<template>
  <div
    ref="surface"
    class="surface"
    role="img"
    tabindex="0"
    :aria-label="label"
    @pointermove="pointAt($event.offsetX, $event.offsetY)"
    @pointerleave="pointer = undefined"
    @pointerdown="press"
    @pointerup="release"
    @pointercancel="dragStart = undefined"
    @dblclick="emit('zoom', undefined)"
    @wheel="wheel"
    @keydown="key"
    @blur="pointer = undefined"
  >
    <canvas
      v-if="plot"
      ref="canvas"
      :style="{ width: `${plot.width}px`, height: `${plot.height}px` }"
    />
    <svg v-if="plot" aria-hidden="true">
      <rect
        v-if="selection"
        class="selection"
        :x="selection.left"
        :y="selection.top"
        :width="selection.right - selection.left"
        :height="selection.bottom - selection.top"
      />
      <slot />
    </svg>
  </div>
</template>

<style scoped>
.surface {
  position: relative;
  flex: 1;
  min-height: 0;
  overflow: hidden;
  cursor: crosshair;
  touch-action: pan-y;
  user-select: none;
}
canvas,
svg {
  position: absolute;
  inset: 0;
  width: 100%;
  height: 100%;
  pointer-events: none;
}
.selection {
  fill: var(--accent);
  opacity: 0.14;
}
.surface :deep(.cursor) {
  stroke: var(--muted);
  stroke-dasharray: 3 3;
}
</style>
