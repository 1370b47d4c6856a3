import { defineStore } from 'pinia'
import { computed, shallowRef, watch } from 'vue'
import { api, body, Refusal } from '@/api/client'
import { useRevisedRequest } from '@/api/useRequest'
import { asFilter, isBrush } from '@/lib/brushes'
import { flagParameter, jsonListParameter, listParameter, textParameter } from './address'
import { useNotebook } from './notebook'
import { useServer } from './server'

/** Like `useRequest`, for an answer that any run or annotation may change. */
export function useTableRequest<Request, Answer>(
  request: () => Request | undefined,
  send: (request: Request, signal: AbortSignal) => Promise<Answer>,
) {
  const [server, notebook] = [useServer(), useNotebook()]
  return useRevisedRequest(
    request,
    () => [notebook.revision, server.names.length],
    send,
    () => server.names,
  )
}

/** Which runs pass the typed filter and the brushes, and what counts as best among them. */
export const useFilter = defineStore('filter', () => {
  const where = textParameter('where')
  const brushes = jsonListParameter('brush', isBrush)
  const showsArchived = flagParameter('archived')
  const objective = textParameter('objective')
  const minimize = listParameter('minimize')
  const maximize = listParameter('maximize')
  const isActive = computed(() => !!where.value.trim() || brushes.value.length > 0)

  const judging = computed(() => ({
    archived: showsArchived.value,
    objective: objective.value || undefined,
    minimize: minimize.value,
    maximize: maximize.value,
  }))
  /** The last filters that the server took. While one is half typed, the views keep to these. */
  const passed = shallowRef<{ where: string[]; runs: string[] }>()
  const { data } = useTableRequest(
    () =>
      isActive.value
        ? { ...judging.value, where: [where.value, ...brushes.value.map(asFilter)] }
        : undefined,
    async (request, signal) => {
      try {
        const { rows } = await body(api.POST('/api/table/rows', { body: request, signal }))
        const runs = rows.map(({ run }) => run)
        const next = { where: request.where, runs }
        // A live run must not make every view select and draw all over again.
        if (JSON.stringify(next) !== JSON.stringify(passed.value)) passed.value = next
        return {}
      } catch (failure) {
        if (failure instanceof Refusal) return { refusal: failure }
        throw failure
      }
    },
  )

  watch(isActive, () => (passed.value = data.value = undefined))

  const applied = computed(() => (isActive.value ? passed.value?.where : []))
  return {
    ...{ where, brushes, showsArchived, objective, minimize, maximize, isActive, judging },
    matches: computed(() => (isActive.value ? passed.value?.runs : undefined)),
    refusal: computed(() => (isActive.value ? data.value?.refusal : undefined)),
    /** For requests about the runs that pass. */
    choice: computed(() => ({ ...judging.value, where: applied.value ?? [] })),
    /** The same without the brushes, for the views in which one brushes. */
    unbrushed: computed(() => ({ ...judging.value, where: applied.value?.slice(0, 1) ?? [] })),
  }
})
