import { useRevisedRequest } from '@/api/useRequest'
import { useServer } from '@/state/server'

/** The run that is shown, and the one that it is compared with. */
export interface Pair {
  run: string
  against?: string
}

/** A request that is repeated when either run grows, or any of msprobe's tables. */
export function useGradientRequest<Parameters extends Pair, Answer>(
  parameters: () => Parameters | undefined,
  send: (parameters: Parameters, signal: AbortSignal) => Promise<Answer>,
) {
  const server = useServer()
  const names = () => [parameters()?.run ?? [], parameters()?.against ?? []].flat()
  const hasTable = () => names().some((name) => !server.runs.has(name))
  return useRevisedRequest(
    parameters,
    () => hasTable() && server.status?.gradient_revision,
    send,
    names,
  )
}
