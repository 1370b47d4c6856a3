import { defineStore } from 'pinia'
import { computed } from 'vue'
import { api, body, type Schemas } from '@/api/client'
import { i18n } from '@/i18n'
import { useNotices } from '@/state/notices'
import { useServer } from '@/state/server'
import { useUndo } from '@/state/undo'
import { useSavedDocument } from '@/state/useSavedDocument'

export type Watchpoint = Schemas['WatchpointFields']

const { t } = i18n.global

const titleOf = (watchpoint: Watchpoint) => t(`conditions.${watchpoint.condition}`)

/** What a watchpoint checks. It has no id, and another tab may have moved it or switched it. */
const keyOf = ({ condition, parameters, nodes, types, is_lenient }: Watchpoint) =>
  JSON.stringify([condition, Object.entries(parameters).sort(), nodes, types, is_lenient])

/** Where a watchpoint is in a list, or -1. Of several equal ones, that at `index` counts. */
function indexIn(list: Watchpoint[], watchpoint: Watchpoint, index = 0) {
  const keys = list.map(keyOf)
  return keys[index] === keyOf(watchpoint) ? index : keys.indexOf(keyOf(watchpoint))
}

/** The saved watchpoints. On a read-only server, changes last until the page is closed. */
export const useWatchpoints = defineStore('watchpoints', () => {
  const [server, notices, undo] = [useServer(), useNotices(), useUndo()]
  const read = (signal?: AbortSignal) => body(api.GET('/api/watchpoints', { signal }))
  const { data, error, change } = useSavedDocument(read)

  /** `changed` makes the new list of the present one. Null stands for the recommended ones. */
  async function save(changed: (list: Watchpoint[]) => Watchpoint[] | null) {
    const { before, after } = await change(async (current) => {
      const watchpoints = changed(current.watchpoints)
      if (server.status?.is_read_only) return watchpoints ? { ...current, watchpoints } : read()
      const request = { watchpoints, expected_version: current.version }
      return body(api.POST('/api/watchpoints/save', { body: request }))
    })
    return { before: before.watchpoints, after: after.watchpoints }
  }

  const add = (watchpoint: Watchpoint) => save((list) => [watchpoint, ...list])

  /** If the old one is no longer there, the new one is added. Gives whether it was there. */
  async function swap(old: Watchpoint, edited: Watchpoint, index: number) {
    const { before } = await save((list) => {
      const at = indexIn(list, old, index)
      return at < 0 ? [edited, ...list] : list.with(at, { ...edited, is_on: list[at].is_on })
    })
    return indexIn(before, old) >= 0
  }

  async function replace(old: Watchpoint, edited: Watchpoint, index: number) {
    if (keyOf(old) === keyOf(edited)) return
    if (await swap(old, edited, index))
      undo.offer(t('undo.watchpointChanged', [titleOf(old)]), () => swap(edited, old, index))
    else notices.show(t('conflicts.watchpoint'))
  }

  const switchTo = (watchpoint: Watchpoint, index: number, is_on: boolean) =>
    notices.attempt(() =>
      save((list) => {
        const at = indexIn(list, watchpoint, index)
        return at < 0 ? list : list.with(at, { ...list[at], is_on })
      }),
    )

  const remove = (watchpoint: Watchpoint, index: number) =>
    undo.perform(t('undo.watchpointDeleted', [titleOf(watchpoint)]), async () => {
      const { before } = await save((list) => {
        const at = indexIn(list, watchpoint, index)
        return at < 0 ? list : list.toSpliced(at, 1)
      })
      const at = indexIn(before, watchpoint, index)
      return at < 0 ? undefined : () => save((list) => list.toSpliced(at, 0, before[at]))
    })

  const reset = () =>
    undo.perform(t('undo.watchpointsReset'), async () => {
      const { before, after: recommended } = await save(() => null)
      const isNew = (watchpoint: Watchpoint) => indexIn([...recommended, ...before], watchpoint) < 0
      return () => save((list) => [...list.filter(isNew), ...before])
    })

  return {
    ...{ error, add, replace, switchTo, remove, reset },
    list: computed(() => data.value?.watchpoints),
    conditions: computed(() => new Map(data.value?.conditions.map((one) => [one.name, one]))),
  }
})
