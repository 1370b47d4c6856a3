import { computed, onScopeDispose, shallowRef, watch } from 'vue'
import { useServer } from '@/state/server'

type Send<Parameters, Answer> = (parameters: Parameters, signal: AbortSignal) => Promise<Answer>

/**
 * Keeps the answer to a request current. The last answer stays until the next has arrived.
 *
 * New parameters abort the request under way. New data in one of `runs` does not: the request is
 * repeated afterwards, so that a slow answer is not starved by a run that keeps growing.
 */
export function useRequest<Parameters, Answer>(
  parameters: () => Parameters | undefined,
  runs: () => string[],
  send: Send<Parameters, Answer>,
) {
  const server = useServer()
  const data = shallowRef<Answer>()
  const error = shallowRef<string>()
  let current: AbortController | undefined
  let mustRepeat = false

  async function start() {
    current?.abort()
    const wanted = parameters()
    const own = (current = wanted === undefined ? undefined : new AbortController())
    mustRepeat = false
    if (!own || wanted === undefined) return
    try {
      const answer = await send(wanted, own.signal)
      if (own === current) [data.value, error.value] = [answer, undefined]
    } catch (failure) {
      // A lost connection is reported once, in the header, and the last answer stays.
      if (own === current && !(failure instanceof TypeError))
        error.value = (failure as Error).message
    }
    if (own !== current) return
    current = undefined
    if (mustRepeat) void start()
  }

  watch(() => JSON.stringify(parameters()), start, { immediate: true })
  watch(
    () => `${server.connections} ${server.revisionOf(runs())}`,
    () => (current ? (mustRepeat = true) : start()),
  )
  onScopeDispose(() => {
    current?.abort()
    current = undefined
  })
  return { data, error }
}

/** Like `useRequest`, but it never shows the answer to an earlier question. */
export function useAnswer<Parameters, Answer>(
  parameters: () => Parameters | undefined,
  runs: () => string[],
  send: Send<Parameters, Answer>,
) {
  const { data, error } = useRequest(parameters, runs, async (asked, signal) => ({
    key: JSON.stringify(asked),
    answer: await send(asked, signal),
  }))
  const isCurrent = () => data.value?.key === JSON.stringify(parameters())
  return { data: computed(() => (isCurrent() ? data.value?.answer : undefined)), error }
}

/** Like `useRequest`, and it is also repeated when `revision` changes, which is not sent. */
export function useRevisedRequest<Parameters, Answer>(
  parameters: () => Parameters | undefined,
  revision: (parameters: Parameters) => unknown,
  send: Send<Parameters, Answer>,
  runs: () => string[] = () => [],
) {
  return useRequest(
    () => {
      const asked = parameters()
      return asked === undefined ? undefined : ([asked, revision(asked)] as const)
    },
    runs,
    ([asked], signal) => send(asked, signal),
  )
}
