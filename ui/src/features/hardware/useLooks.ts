import { useIntervalFn } from '@vueuse/core'
import { ref, shallowRef } from 'vue'
import { api, body, type Schemas } from '@/api/client'
import { useRequest } from '@/api/useRequest'

export type Look = Schemas['Look']

const POLL_MS = 2000
export const KEPT_SECONDS = 3600

/** The server's looks at its hardware, kept current. Only new ones are fetched. */
export function useLooks() {
  const looks = shallowRef<Look[]>([])
  const round = ref(0)
  let isWaiting = false // npu-smi can take longer than a round.
  useIntervalFn(() => isWaiting || document.hidden || round.value++, POLL_MS)

  const { data, error } = useRequest(
    () => round.value,
    () => [],
    async (_, signal) => {
      const query = { since: looks.value.at(-1)?.time ?? 0 }
      isWaiting = true
      const answer = await body(api.GET('/api/hardware', { params: { query }, signal })).finally(
        () => (isWaiting = false),
      )
      const all = [...looks.value, ...answer.looks]
      looks.value = all.filter(({ time }) => time > all.at(-1)!.time - KEPT_SECONDS)
      return answer.host
    },
  )
  return { looks, host: data, error }
}
