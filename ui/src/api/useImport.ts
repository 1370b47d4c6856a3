import { promiseTimeout, useTimeoutFn } from '@vueuse/core'
import { computed, ref, watch } from 'vue'
import { api, body, type Schemas } from './client'
import { useRequest } from './useRequest'

export interface Openings {
  profile: Schemas['OpenedProfile']
  job: Schemas['OpenedJob']
  dump: Schemas['OpenedDump']
  comparison: Schemas['OpenedComparison']
}

const POLL_MS = 200

export const isUnderWay = (job?: { state: string }) =>
  job?.state === 'waiting' || job?.state === 'running'

async function open<Sort extends keyof Openings>(
  sort: Sort,
  asked: { name: string; again?: boolean },
  signal: AbortSignal,
) {
  const route: `/api/${keyof Openings}/open` = `/api/${sort}/open`
  return (await body(api.POST(route, { body: asked, signal }))) as Openings[Sort]
}

/** Has the server read something large, and waits for the end of that. */
export async function imported<Sort extends keyof Openings>(
  sort: Sort,
  name: string,
  signal: AbortSignal,
) {
  for (;;) {
    const answer = await open(sort, { name }, signal)
    if (!isUnderWay(answer)) return answer
    await promiseTimeout(POLL_MS)
  }
}

/** Has the server read something large, and follows the progress. A new digest repeats that. */
export function useImport<Sort extends keyof Openings>(
  sort: Sort,
  name: () => string | undefined,
  digestOf: (name: string) => string | undefined,
) {
  const route: `/api/${keyof Openings}` = `/api/${sort}`
  const polls = ref(0)
  let again = false
  const { data, error } = useRequest(
    () => (name() === undefined ? undefined : ([name()!, digestOf(name()!), polls.value] as const)),
    () => [],
    async ([name], signal) => {
      const asked = { name, again }
      again = false
      return { name, ...(await open(sort, asked, signal)) }
    },
  )
  const { start } = useTimeoutFn(() => polls.value++, POLL_MS, { immediate: false })
  watch(data, (answer) => isUnderWay(answer) && start())

  async function cancel() {
    await api.POST(`${route}/cancel`, { body: { name: name()! } })
    polls.value++
  }
  function retry() {
    again = true
    polls.value++
  }
  const status = computed(() => (data.value?.name === name() ? data.value : undefined))
  const facts = computed(() => status.value?.facts as Openings[Sort]['facts'] | undefined)
  return { status, facts, error, cancel, retry }
}
