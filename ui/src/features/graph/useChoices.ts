import { computed } from 'vue'
import { api, body, type Schemas } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import { useSelection } from '@/state/selection'
import { useServer } from '@/state/server'
import { useGraphSettings } from './settings'

export type Choice = Schemas['GraphChoice']

/** The graphs that there are. */
export function useGraphList() {
  const server = useServer()
  const holders = computed(() =>
    [...server.runs.values()].filter((run) => run.has_graph).map(({ name }) => name),
  )
  const { data, error } = useRequest(
    () => holders.value,
    () => holders.value,
    (_, signal) => body(api.GET('/api/graphs', { signal })),
  )

  /** By the text under which each is offered. */
  const all = computed(
    () =>
      new Map(
        data.value?.runs.flatMap(({ run, graphs }) =>
          graphs.map((name) => [run === '.' ? name : `${run}/${name}`, { run, name }] as const),
        ),
      ),
  )
  return { all, data, error }
}

/** The graph that is chosen, and the one that it is compared with. */
export function useChoices() {
  const [server, selection, settings] = [useServer(), useSelection(), useGraphSettings()]
  const { all, data, error } = useGraphList()
  const find = (run: string, name: string) =>
    [...all.value].find(([, one]) => one.run === run && (!name || one.name === name))

  const chosen = computed(() => {
    if (settings.run) return find(settings.run, settings.name)
    const entries = [...all.value]
    return entries.find(([, { run }]) => selection.has(run)) ?? entries.at(0)
  })
  const other = computed(() => find(settings.otherRun, settings.otherName))

  const label = computed({
    get: () => chosen.value?.[0] ?? '',
    set: (text) => {
      ;({ run: settings.run, name: settings.name } = all.value.get(text)!)
      ;[settings.functions, settings.side, settings.profile] = [[], 'new', '']
      settings.forgetItems()
    },
  })
  const otherLabel = computed({
    get: () => other.value?.[0] ?? '',
    set: (text) => {
      const { run = '', name = '' } = all.value.get(text) ?? {}
      if (settings.side === 'old') settings.forgetItems()
      ;[settings.otherRun, settings.otherName, settings.side] = [run, name, 'new']
    },
  })

  const current = computed<Choice | undefined>(
    () => chosen.value && { ...chosen.value[1], function: settings.functions[0] },
  )
  const baseline = computed<Choice | undefined>(() => other.value?.[1])
  const isOld = computed(() => !!baseline.value && settings.side === 'old')
  return {
    error,
    isLoading: computed(() => !data.value || !!server.status?.is_loading),
    labels: computed(() => [...all.value.keys()]),
    label,
    otherLabel,
    current,
    baseline,
    isOld,
    drawn: computed(() => (isOld.value ? baseline.value : current.value)),
  }
}
