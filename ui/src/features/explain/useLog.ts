import { computed } from 'vue'
import { addressOf, api, body, type Schemas } from '@/api/client'
import { useAnswer, useRequest } from '@/api/useRequest'
import { useServer } from '@/state/server'
import { useExplainSettings } from './settings'

export type Log = Schemas['LogOverview'] & { place: { run: string; log: string } }

export const pictureOf = ({ place }: Log, path: string) =>
  addressOf('/api/explanation/picture', { ...place, path })

export const labelName = (log: Log, label: number) => log.labels[label]?.name ?? `#${label}`

/** The logs that there are, and the overview of the chosen one. */
export function useLog() {
  const [server, settings] = [useServer(), useExplainSettings()]
  const runs = computed(() => server.names.filter((run) => server.runs.get(run)?.has_explanations))
  const list = useRequest(
    () => runs.value,
    () => runs.value,
    (_, signal) => body(api.GET('/api/explanations', { signal })),
  )
  const logs = computed(() => list.data.value?.logs)
  const chosen = computed(() => {
    const own = logs.value?.filter(({ run }) => run === settings.run)
    return own?.find(({ log }) => log === settings.log) ?? own?.at(0) ?? logs.value?.at(0)
  })
  const { data: log, error } = useAnswer(
    () => chosen.value && { run: chosen.value.run, log: chosen.value.log },
    () => (chosen.value ? [chosen.value.run] : []),
    async (place, signal): Promise<Log> => ({
      place,
      ...(await body(api.GET('/api/explanation', { params: { query: place }, signal }))),
    }),
  )
  return { logs, chosen, log, error: computed(() => list.error.value ?? error.value) }
}
