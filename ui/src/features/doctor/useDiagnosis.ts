import { useTimeoutFn } from '@vueuse/core'
import { ref, watch } from 'vue'
import { api, body, type Schemas } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import { useServer } from '@/state/server'

/** A stall shows only as time passes, so even a complete answer is asked for again. */
const PAUSE_MS = { incomplete: 400, complete: 30_000 }

/** The doctor's accounts of some runs, or with `null` of all. Undefined asks for nothing. */
export function useDiagnosis(runs: () => string[] | null | undefined, deep: boolean) {
  const server = useServer()
  const round = ref(0)
  const { data, error } = useRequest(
    () => {
      const [wanted, status] = [runs(), server.status]
      if (wanted === undefined || !status) return undefined
      const { notebook_revision, profile_revision, dump_revision, gradient_revision } = status
      const state = [notebook_revision, profile_revision, dump_revision, gradient_revision]
      return { runs: wanted, state, round: round.value }
    },
    () => runs() ?? server.names,
    ({ runs }, signal): Promise<Schemas['Diagnosis']> =>
      body(api.POST('/api/doctor', { body: { runs, deep }, signal })),
  )
  const { start } = useTimeoutFn(
    () => round.value++,
    () => PAUSE_MS[data.value?.is_complete ? 'complete' : 'incomplete'],
    { immediate: false },
  )
  watch(data, () => start())
  return { data, error }
}

/** Hides a finding, or shows it again. The next status brings the change. */
export const dismiss = ({ run, id }: Schemas['Claim'], isDismissed: boolean) =>
  body(api.POST('/api/doctor/dismiss', { body: { run: run!, id, is_dismissed: isDismissed } }))
