import { useEventListener } from '@vueuse/core'
import { defineStore } from 'pinia'
import { computed, ref, shallowRef } from 'vue'
import { api, body, type Schemas } from '@/api/client'
import { i18n } from '@/i18n'

export type Run = Schemas['RunSummary']

const POLL_MS = { loading: 250, visible: 1000, hidden: 30_000 }

/** What the server has. It polls one revision number, and fetches only the runs that changed. */
export const useServer = defineStore('server', () => {
  const status = shallowRef<Schemas['Status']>()
  const runs = shallowRef(new Map<string, Run>())
  /** Changes only when runs come or go, so that sorting and selecting need not follow each write. */
  const names = shallowRef<string[]>([])
  const error = ref<string>()
  /** Grows each time contact is regained, which repeats all requests. */
  const connections = ref(0)
  /** Both runs and profiles have been looked for. */
  const isSearched = computed(
    () => status.value?.is_loading === false && status.value.profile_count !== null,
  )
  const created = new Map<string, number>()
  let revision = 0
  let timer: number | undefined

  async function fetchRuns() {
    const changes = await body(api.GET('/api/runs', { params: { query: { since: revision } } }))
    const next = new Map(changes.is_complete ? [] : runs.value)
    for (const run of changes.runs) {
      next.set(run.name, run)
      created.set(run.name, run.created)
    }
    if (changes.is_complete || next.size !== runs.value.size) names.value = [...next.keys()]
    runs.value = next
    revision = changes.revision
  }

  async function poll() {
    timer = undefined
    try {
      const latest = await body(api.GET('/api/status'))
      if (latest.revision !== revision) await fetchRuns()
      status.value = latest
      if (error.value) connections.value++
      error.value = undefined
    } catch (failure) {
      const isOffline = failure instanceof TypeError
      error.value = isOffline ? i18n.global.t('status.offline') : (failure as Error).message
    }
    const pace = document.hidden
      ? 'hidden'
      : status.value && !isSearched.value
        ? 'loading'
        : 'visible'
    // A request has the server list its bucket again, and that costs money.
    const isResting = document.hidden && /^(s3|obs):/.test(status.value?.base_dir ?? '')
    timer = window.setTimeout(isResting ? () => {} : poll, POLL_MS[pace])
  }

  useEventListener(document, 'visibilitychange', () => {
    if (document.hidden || timer === undefined) return
    clearTimeout(timer)
    void poll()
  })
  void poll()

  function revisionOf(wanted: string[]) {
    const known = runs.value
    return wanted.reduce((latest, name) => Math.max(latest, known.get(name)?.revision ?? 0), 0)
  }
  /** Not reactive: whoever orders runs by it need only follow `names`. */
  const createdAt = (name: string) => created.get(name) ?? 0
  const isLive = (run: Run) => !error.value && run.live_until > (status.value?.time ?? Infinity)

  return { status, runs, names, error, connections, isSearched, revisionOf, createdAt, isLive }
})
