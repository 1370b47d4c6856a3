import { computed, shallowRef } from 'vue'
import type { Range } from '@/plot/ranges'
import { useProfileSettings } from '../settings'
import { SIZES } from './lines'
import { hitAt, timeOf, type Picture } from './picture'
import type { Timeline } from './useTimeline'
import { around, panned, zoomed } from './window'

const LEAST_DRAG = 4
const KEY_ZOOM = 1.35
const KEY_PAN = 0.12
const LINE_PIXELS = 30

/** Turns pointer, wheel and keys into moves of the timeline, and into choices. */
export function useGestures(
  timeline: Timeline,
  picture: () => Picture | undefined,
  scrollTo: (top: number) => void,
) {
  const settings = useProfileSettings()
  const { window, panel, chosen } = timeline
  const pointer = shallowRef<PointerEvent>()
  const drag = shallowRef<{
    x: number
    y: number
    from: Picture
    selects: boolean
    hasMoved: boolean
  }>()

  const hit = computed(() => {
    const [at, shown] = [pointer.value, picture()]
    return at && shown && !drag.value?.hasMoved ? hitAt(shown, at.offsetX, at.offsetY) : undefined
  })
  const share = () => (pointer.value ? pointer.value.offsetX / picture()!.width : 0.5)

  function press(event: PointerEvent) {
    const from = picture()
    if (!from || event.button) return
    ;(event.target as Element).setPointerCapture(event.pointerId)
    const selects = event.shiftKey || event.offsetY < SIZES.ruler
    drag.value = { x: event.offsetX, y: event.offsetY, from, selects, hasMoved: false }
    pointer.value = event
  }

  function move(event: PointerEvent) {
    pointer.value = event
    if (!drag.value) return
    const { x, y, from, selects, hasMoved } = drag.value
    if (!hasMoved && Math.hypot(event.offsetX - x, event.offsetY - y) < LEAST_DRAG) return
    drag.value = { ...drag.value, hasMoved: true }
    if (selects) {
      const times = [x, event.offsetX].map((at) => Math.round(timeOf(from, at)))
      ;[settings.range, panel.value] = [times.sort((a, b) => a - b) as Range, 'range']
    } else {
      window.value = panned(from.window, (x - event.offsetX) / from.width)
      scrollTo(from.scroll + y - event.offsetY)
    }
  }

  function release() {
    if (drag.value && !drag.value.hasMoved) {
      settings.slice = hit.value && 'id' in hit.value ? hit.value.id : undefined
      if (settings.slice !== undefined) panel.value = 'slice'
    }
    drag.value = undefined
  }

  function wheel(event: WheelEvent) {
    const unit = event.deltaMode ? LINE_PIXELS : 1
    const across = unit * (event.shiftKey ? event.deltaX || event.deltaY : event.deltaX)
    const { width } = picture()!
    if (Math.abs(across) >= Math.abs(unit * event.deltaY))
      window.value = panned(window.value, across / width)
    else {
      const factor = Math.exp(Math.max(-0.5, Math.min((unit * event.deltaY) / 300, 0.5)))
      window.value = zoomed(window.value, factor, event.offsetX / width)
    }
  }

  function fit() {
    const own = chosen.value && ([chosen.value.start, chosen.value.end] as Range)
    const wanted = panel.value === 'range' ? (settings.range ?? own) : (own ?? settings.range)
    if (wanted) window.value = around(wanted, 0.1)
  }

  /** By the keys' places, so that WASD is the same on any layout. */
  const KEYS: Record<string, () => unknown> = {
    KeyW: () => (window.value = zoomed(window.value, 1 / KEY_ZOOM, share())),
    KeyS: () => (window.value = zoomed(window.value, KEY_ZOOM, share())),
    KeyA: () => (window.value = panned(window.value, -KEY_PAN)),
    KeyD: () => (window.value = panned(window.value, KEY_PAN)),
    KeyF: fit,
    Digit0: () => (settings.window = undefined),
    Escape: () => (settings.slice = settings.range = undefined),
  }

  function key(event: KeyboardEvent) {
    const isTaken = (event.target as Element).closest('input, select, textarea, [role=dialog]')
    if (isTaken || event.ctrlKey || event.metaKey || event.altKey || !picture()) return
    KEYS[event.code]?.()
  }

  const cancel = () => (drag.value = pointer.value = undefined)
  return { pointer, hit, press, move, release, cancel, wheel, fit, key }
}
