import { defineStore, storeToRefs } from 'pinia'
import { computed } from 'vue'
import { api, body, type Schemas } from '@/api/client'
import { useImport } from '@/api/useImport'
import { useRequest, useRevisedRequest } from '@/api/useRequest'
import { countUpTo } from '@/lib/search'
import { useServer } from '@/state/server'
import { useDebugSettings } from './settings'

export const isAttached = ({ state }: Schemas['Training']) =>
  state === 'running' || state === 'paused'

/** The dumps and trainings that there are. */
export const useDumpList = defineStore('dumpList', () => {
  const server = useServer()
  const { data: listing, error } = useRequest(
    () =>
      server.status?.dump_count || server.isSearched ? server.status?.dump_revision : undefined,
    () => [],
    (_, signal) => body(api.GET('/api/dumps', { signal })),
  )
  const trainings = computed(() => [...(listing.value?.trainings ?? [])].reverse())
  const all = computed(() => [...trainings.value, ...(listing.value?.dumps ?? [])])
  const digestOf = (wanted: string) => all.value.find((one) => one.name === wanted)?.digest
  return { listing, error, trainings, all, digestOf }
})

/** The dump or training that is chosen, with its step. */
export const useDumps = defineStore('dumps', () => {
  const settings = useDebugSettings()
  const { digestOf } = useDumpList()
  const { listing, error, trainings, all } = storeToRefs(useDumpList())
  const name = computed(() => {
    if (settings.dump) return digestOf(settings.dump) === undefined ? undefined : settings.dump
    return (trainings.value.find(isAttached) ?? all.value.at(0))?.name
  })
  const training = computed(() => trainings.value.find((one) => one.name === name.value))
  const opening = useImport('dump', () => name.value, digestOf)
  const ranks = computed(() => opening.facts.value?.ranks ?? [])

  const summary = useRequest(
    () => (ranks.value.length ? [name.value!, digestOf(name.value!)!] : undefined),
    () => [],
    async ([name], signal) => ({
      name,
      ...(await body(api.GET('/api/dump/summary', { params: { query: { name } }, signal }))),
    }),
  )
  const ownSummary = computed(() =>
    summary.data.value?.name === name.value ? summary.data.value : undefined,
  )
  /** A dump opens at its first non-finite value, and a training at its last step. */
  const first = computed(() => (training.value ? undefined : ownSummary.value?.first))
  const rank = computed(
    () =>
      ranks.value.find((one) => one.rank === (settings.rank ?? first.value?.rank)) ??
      ranks.value.at(0),
  )
  const frame = computed(() => {
    if (!rank.value) return undefined
    const wanted = settings.step ?? first.value?.step ?? Infinity
    const step = rank.value.steps[Math.max(countUpTo(rank.value.steps, wanted) - 1, 0)]
    return { name: name.value!, step, rank: rank.value.rank }
  })

  return {
    ...{ listing, error, name, training, digestOf, ranks, frame },
    opening: computed(() => opening),
    names: computed(() => all.value.map((one) => one.name)),
    steps: computed(() => rank.value?.steps ?? []),
    summary: ownSummary,
    summaryError: summary.error,
  }
})

/** A request about a dump, which is repeated when that has changed. */
export function useDumpRequest<Query extends { name: string }, Answer>(
  query: () => Query | undefined,
  send: (query: Query, signal: AbortSignal) => Promise<Answer>,
) {
  const dumps = useDumpList()
  return useRevisedRequest(query, ({ name }) => dumps.digestOf(name), send)
}

/** The calls of the chosen step, with the frame that they are of. */
export function useCalls() {
  const dumps = useDumps()
  return useDumpRequest(
    () => dumps.frame,
    async (query, signal) => ({
      frame: query,
      ...(await body(api.GET('/api/dump/calls', { params: { query }, signal }))),
    }),
  )
}

export type Frame = NonNullable<ReturnType<typeof useDumps>['frame']>
