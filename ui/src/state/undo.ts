import { useEventListener } from '@vueuse/core'
import { defineStore } from 'pinia'
import { computed, shallowRef } from 'vue'
import { useNotices } from './notices'

/** Brings back what was deleted, and keeps whatever was made since. */
export type Restore = () => unknown

/** For devices that do not count clicks: a second one this soon and this near is a double click. */
const DOUBLE_CLICK = { ms: 400, pixels: 5 }

function isDoubleClick(first: MouseEvent, second: MouseEvent) {
  const distance = Math.hypot(second.clientX - first.clientX, second.clientY - first.clientY)
  const isSoon = second.timeStamp - first.timeStamp < DOUBLE_CLICK.ms
  return second.detail > 1 || (isSoon && distance <= DOUBLE_CLICK.pixels)
}

/** The one way in which the page deletes or replaces something that a user made. */
export const useUndo = defineStore('undo', () => {
  const notices = useNotices()
  const deletions = shallowRef<{ message: string; restore: Restore }[]>([])
  let lastClick: MouseEvent | undefined
  let deletingClick: MouseEvent | undefined

  // By the second click, the next item of a list has moved under the pointer.
  useEventListener(
    window,
    'click',
    (click) => {
      if (deletingClick && isDoubleClick(deletingClick, click)) {
        click.preventDefault()
        click.stopImmediatePropagation()
      } else {
        deletingClick = undefined
        lastClick = click
      }
    },
    { capture: true },
  )

  /** In a click's handler: if the click is the first of a double click, the second does nothing. */
  function ignoreSecondClick() {
    const isBeingHandled = lastClick?.eventPhase !== Event.NONE
    if (isBeingHandled) deletingClick = lastClick
  }

  function offer(message: string, restore: Restore) {
    deletions.value = [...deletions.value, { message, restore }]
  }

  /** Runs `remove`, which gives the way back, or nothing if nothing was lost. */
  function perform(message: string, remove: () => Promise<Restore | undefined> | Restore) {
    ignoreSecondClick()
    return notices.attempt(async () => {
      const restore = await remove()
      if (restore) offer(message, restore)
    })
  }

  /** Undoes the latest deletion. If that fails, it stays on offer. */
  async function undoLatest() {
    const latest = deletions.value.at(-1)
    if (!latest) return
    deletions.value = deletions.value.slice(0, -1)
    if (!(await notices.attempt(latest.restore))) offer(latest.message, latest.restore)
  }

  useEventListener(window, 'keydown', (event) => {
    const isUndo = event.key === 'z' && (event.ctrlKey || event.metaKey) && !event.shiftKey
    const isTyping = (event.target as Element).matches('textarea, input:not([type=checkbox])')
    if (!isUndo || isTyping || !deletions.value.length) return
    event.preventDefault()
    void undoLatest()
  })

  return {
    ...{ perform, offer, undoLatest, ignoreSecondClick },
    latest: computed(() => deletions.value.at(-1)?.message),
    forget: () => (deletions.value = []),
  }
})
