<script setup lang="ts">
/** Paints the part of a picture that is in view, and turns pointer and keys into moves and choices. */
import { Maximize, ZoomIn, ZoomOut } from '@lucide/vue'
import { useDevicePixelRatio, useElementSize } from '@vueuse/core'
import { computed, shallowRef, useTemplateRef, watch, watchPostEffect } from 'vue'
import IconButton from '@/components/IconButton.vue'
import { paintShapes, type Box, type Theme } from '@/plot/scene'
import { CHEVRON_ROOM, isBox } from './captions'
import GraphMinimap from './GraphMinimap.vue'
import { itemAt, itemTowards } from './navigation'
import type { Picture, Piece, Placed } from './scene'
import * as views from './viewport'

const props = defineProps<{
  picture: Picture
  pieces: Piece[]
  theme: Theme
  label: string
  /** The item to outline. */
  marked?: number
  /** The item that the picture was made to show. */
  revealed?: number
}>()
const emit = defineEmits<{ select: [id: number | undefined]; toggle: [id: number] }>()

const LEAST_DRAG = 4
const LEGIBLE = 0.3
const [KEY_STEP, ZOOM_STEP] = [80, 1.35]
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
}

const [surface, canvas] = [useTemplateRef('surface'), useTemplateRef('canvas')]
const { width, height } = useElementSize(surface)
const screen = computed(() => ({ width: width.value, height: height.value }))
const { pixelRatio } = useDevicePixelRatio()
const view = shallowRef<views.Viewport>()
const hovered = shallowRef<number>()
const current = computed(() => props.picture.items.get(props.marked ?? -1))
let press: { x: number; y: number; from: views.Viewport; isDrag: boolean } | undefined
let anchor: number | undefined

watch(
  [() => props.picture, () => width.value > 0],
  ([picture, isMeasured], [before]) => {
    if (!isMeasured) return
    const isFirst = !view.value
    const main = [...picture.items.values()].reduce((a, b) => (b.size > a.size ? b : a))
    view.value ??= views.opening(picture.placement, screen.value, main.box)
    const target = picture.items.get(props.revealed ?? -1) ?? (isFirst && current.value)
    const [old, now] = [before, picture].map(
      (one) => one?.items.get(anchor ?? props.marked ?? -1)?.box,
    )
    if (target) {
      const isSeen =
        isFirst && view.value.scale === views.fitted(picture.placement, screen.value).scale
      if (!isSeen) view.value = views.revealing(view.value, target.box, screen.value)
    } else if (old && now) {
      // A box grows and shrinks from its corner, so its title stays under the pointer.
      const { scale } = view.value
      view.value = views.moved(
        view.value,
        (old.left - now.left) * scale,
        (old.top - now.top) * scale,
      )
    }
    const seen = views.inView(view.value, screen.value)
    if (![...picture.items.values()].some(({ box }) => views.overlaps(box, seen))) fit()
  },
  { immediate: true },
)

watchPostEffect(() => {
  if (!canvas.value || !view.value) return
  const [element, { x, y, scale }, ratio] = [canvas.value, view.value, pixelRatio.value]
  const [columns, rows] = [width.value, height.value].map((size) => Math.round(size * ratio))
  if (element.width !== columns || element.height !== rows)
    [element.width, element.height] = [columns, rows]
  const pen = element.getContext('2d')!
  pen.resetTransform()
  pen.clearRect(0, 0, columns, rows)
  pen.setTransform(scale * ratio, 0, 0, scale * ratio, x * ratio, y * ratio)
  const seen = views.inView(view.value, screen.value)
  for (const { bounds, shapes, details } of props.pieces)
    if (views.overlaps(bounds, seen))
      paintShapes(pen, scale < LEGIBLE ? shapes : [...shapes, ...details], props.theme, seen)
})

function outlineOf(box: Box) {
  const { left, top, right, bottom } = views.onScreen(view.value!, box)
  return {
    left: `${left}px`,
    top: `${top}px`,
    width: `${right - left}px`,
    height: `${bottom - top}px`,
  }
}

function pointed(event: MouseEvent) {
  const { left, top } = surface.value!.getBoundingClientRect()
  const { x, y, scale } = view.value!
  const point = [(event.clientX - left - x) / scale, (event.clientY - top - y) / scale]
  const item = itemAt(props.picture, point[0], point[1])
  const isOnTitle = item && point[1] < item.box.top + item.caption.height
  const isOnChevron = isOnTitle && isBox(item) && point[0] < item.box.left + CHEVRON_ROOM
  return { item, isOnTitle, isOnChevron }
}

function toggle(item?: Placed) {
  if (!item || !isBox(item)) return
  anchor = item.id
  emit('toggle', item.id)
}

function down(event: PointerEvent) {
  if (event.button > 1 || !view.value) return
  surface.value!.setPointerCapture(event.pointerId)
  press = { x: event.clientX, y: event.clientY, from: view.value, isDrag: false }
}

function move(event: PointerEvent) {
  if (!view.value) return
  if (!press) {
    const { item, isOnTitle } = pointed(event)
    hovered.value = isOnTitle ? item?.id : undefined
    return
  }
  const [dx, dy] = [event.clientX - press.x, event.clientY - press.y]
  press.isDrag ||= Math.hypot(dx, dy) >= LEAST_DRAG
  if (press.isDrag) view.value = views.moved(press.from, dx, dy)
}

let wasDrag = false
function up() {
  wasDrag = !!press?.isDrag
  press = undefined
}

function click(event: MouseEvent) {
  if (wasDrag || !view.value) return
  const { item, isOnChevron } = pointed(event)
  if (event.detail <= 1) emit('select', item?.id)
  if (event.detail === (isOnChevron ? 1 : 2)) toggle(item)
}

function wheel(event: WheelEvent) {
  if (!view.value) return
  const unit = event.deltaMode ? 20 : 1
  if (event.ctrlKey || event.metaKey) {
    const { left, top } = surface.value!.getBoundingClientRect()
    const factor = Math.exp(Math.max(-0.25, Math.min((-event.deltaY * unit) / 100, 0.25)))
    view.value = views.zoomed(view.value, factor, event.clientX - left, event.clientY - top)
  } else view.value = views.moved(view.value, -event.deltaX * unit, -event.deltaY * unit)
}

const zoom = (factor: number) =>
  (view.value = views.zoomed(view.value!, factor, width.value / 2, height.value / 2))
function fit() {
  view.value = views.fitted(props.picture.placement, screen.value)
}

function go(item?: Placed) {
  if (!item) return
  emit('select', item.id)
  const { left, top } = item.box
  const title = { left, top, right: left + item.caption.width, bottom: top + item.caption.height }
  view.value = views.showing(view.value!, title, screen.value)
}

function arrow([dx, dy]: [number, number], pans: boolean) {
  if (pans) view.value = views.moved(view.value!, -dx * KEY_STEP, -dy * KEY_STEP)
  else if (current.value) go(itemTowards(props.picture, current.value, dx, dy))
  else go(props.picture.items.values().next().value)
}

function foldParent() {
  const parent = current.value?.parent
  go(parent)
  toggle(parent)
}

function key(event: KeyboardEvent) {
  if (!view.value || event.ctrlKey || event.metaKey || event.altKey) return
  const actions: Record<string, () => unknown> = {
    '+': () => zoom(ZOOM_STEP),
    '=': () => zoom(ZOOM_STEP),
    '-': () => zoom(1 / ZOOM_STEP),
    '0': fit,
    Enter: () => toggle(current.value),
    Backspace: foldParent,
    Escape: () => emit('select', undefined),
  }
  if (event.key in ARROWS) arrow(ARROWS[event.key], event.shiftKey)
  else if (event.key in actions) actions[event.key]()
  else return
  event.preventDefault()
}

defineExpose({ toggle })
</script>

<template>
  <div class="stage">
    <div
      ref="surface"
      class="surface"
      :class="{ pointing: hovered !== undefined }"
      role="application"
      tabindex="0"
      :aria-label="label"
      @pointerdown="down"
      @pointermove="move"
      @pointerup="up"
      @pointercancel="up"
      @click="click"
      @wheel.prevent="wheel"
      @keydown="key"
    >
      <canvas v-if="view" ref="canvas" />
      <div v-if="view && current" class="outline" role="status" :style="outlineOf(current.box)">
        <span class="spoken">{{ current.caption.title }} {{ current.caption.note }}</span>
      </div>
    </div>
    <slot />
    <div v-if="view" class="corner">
      <GraphMinimap v-model="view" :size="picture.placement" :pieces :theme :screen />
      <div class="row floating">
        <IconButton :icon="ZoomOut" :label="$t('graph.zoomOut')" @click="zoom(1 / ZOOM_STEP)" />
        <IconButton :icon="ZoomIn" :label="$t('graph.zoomIn')" @click="zoom(ZOOM_STEP)" />
        <IconButton :icon="Maximize" :label="$t('graph.fit')" @click="fit" />
        <slot name="buttons" />
      </div>
    </div>
  </div>
</template>

<style scoped>
.stage {
  position: relative;
  flex: 1;
  min-width: 0;
  background: var(--surface);
}
.surface {
  position: absolute;
  inset: 0;
  overflow: clip;
  cursor: grab;
  touch-action: none;
  user-select: none;
}
.surface.pointing {
  cursor: pointer;
}
canvas {
  width: 100%;
  height: 100%;
  pointer-events: none;
}
.outline {
  position: absolute;
  border-radius: 7px;
  outline: 2px solid var(--accent);
  outline-offset: 2px;
  pointer-events: none;
}
.spoken {
  position: absolute;
  clip-path: inset(50%);
}
.corner {
  position: absolute;
  right: 12px;
  bottom: 12px;
  display: flex;
  flex-direction: column;
  align-items: end;
  gap: 8px;
}
.corner .row {
  z-index: auto;
  gap: 0;
  padding: 2px;
  box-shadow: none;
}
</style>
