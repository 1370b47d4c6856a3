import { defineStore } from 'pinia'
import { computed, ref } from 'vue'
import { api, body, type Schemas } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import { useServer } from '@/state/server'

export type Watchpoint = Schemas['WatchpointFields']

/** The saved watchpoints. On a read-only server, changes last until the page is closed. */
export const useWatchpoints = defineStore('watchpoints', () => {
  const server = useServer()
  const { data } = useRequest(
    () => server.status?.notebook_revision,
    () => [],
    (_, signal) => body(api.GET('/api/watchpoints', { signal })),
  )
  const error = ref<string>()

  /** Null restores the recommended ones. Gives whether they were taken. */
  async function save(watchpoints: Watchpoint[] | null) {
    try {
      if (!server.status?.is_read_only)
        data.value = await body(api.POST('/api/watchpoints/save', { body: { watchpoints } }))
      else if (watchpoints) data.value = { ...data.value!, watchpoints }
      else data.value = await body(api.GET('/api/watchpoints'))
      error.value = undefined
    } catch (failure) {
      error.value = (failure as Error).message
    }
    return !error.value
  }

  return {
    ...{ error, save },
    list: computed(() => data.value?.watchpoints),
    conditions: computed(() => new Map(data.value?.conditions.map((one) => [one.name, one]))),
  }
})
