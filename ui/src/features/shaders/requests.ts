import { computed } from 'vue'
import { api, body } from '@/api/client'
import { useRequest } from '@/api/useRequest'

/** An answer about one capture. It is never one to an earlier question. */
function useAnswer<Query extends { run: string }, Answer>(
  query: () => Query | undefined,
  send: (query: Query, signal: AbortSignal) => Promise<Answer>,
) {
  const { data, error } = useRequest(
    query,
    () => [query()?.run ?? ''],
    async (asked, signal) => ({ key: JSON.stringify(asked), answer: await send(asked, signal) }),
  )
  const isCurrent = () => data.value?.key === JSON.stringify(query())
  return { data: computed(() => (isCurrent() ? data.value?.answer : undefined)), error }
}

export const useCapture = (run: () => string | undefined) =>
  useAnswer(
    () => (run() ? { run: run()! } : undefined),
    (query, signal) => body(api.GET('/api/shaders', { params: { query }, signal })),
  )

export const useShader = (query: () => { run: string; shader: string } | undefined) =>
  useAnswer(query, (query, signal) => body(api.GET('/api/shader', { params: { query }, signal })))

export const useHeatCells = (
  query: () => { run: string; name: string; plane: 'instructions' | 'executions' | 'subgroups' },
) =>
  useAnswer(query, (query, signal) =>
    body(api.GET('/api/shader/map', { params: { query }, signal })),
  )
