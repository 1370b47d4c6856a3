import { api, body } from '@/api/client'
import { useAnswer } from '@/api/useRequest'

const useShaderAnswer = <Query extends { run: string }, Answer>(
  query: () => Query | undefined,
  send: (query: Query, signal: AbortSignal) => Promise<Answer>,
) => useAnswer(query, () => [query()?.run ?? ''], send)

export const useCapture = (run: () => string | undefined) =>
  useShaderAnswer(
    () => (run() ? { run: run()! } : undefined),
    (query, signal) => body(api.GET('/api/shaders', { params: { query }, signal })),
  )

export const useShader = (query: () => { run: string; shader: string } | undefined) =>
  useShaderAnswer(query, (query, signal) =>
    body(api.GET('/api/shader', { params: { query }, signal })),
  )

export const useHeatCells = (
  query: () => { run: string; name: string; plane: 'instructions' | 'executions' | 'subgroups' },
) =>
  useShaderAnswer(query, (query, signal) =>
    body(api.GET('/api/shader/map', { params: { query }, signal })),
  )
