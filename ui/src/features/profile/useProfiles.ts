import { useTimeoutFn } from '@vueuse/core'
import { defineStore } from 'pinia'
import { computed, ref, watch } from 'vue'
import { api, body, type Schemas } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import { useServer } from '@/state/server'
import { useProfileSettings } from './settings'

export type Facts = Schemas['ProfileFacts']

const POLL_MS = 200

export const isUnderWay = (job?: { state: string }) =>
  job?.state === 'waiting' || job?.state === 'running'

/** The profiles that there are, and the one that is chosen. */
export const useProfiles = defineStore('profiles', () => {
  const [server, settings] = [useServer(), useProfileSettings()]
  const { data, error } = useRequest(
    () =>
      server.isSearched || server.status?.profile_count
        ? server.status?.profile_revision
        : undefined,
    () => [],
    (_, signal) => body(api.GET('/api/profiles', { signal })),
  )
  const digests = computed(() => new Map(data.value?.profiles.map((one) => [one.name, one.digest])))
  const names = computed(() => [...digests.value.keys()])

  /** A folder stands for the first profile in it. */
  const find = (wanted: string) =>
    digests.value.has(wanted) ? wanted : names.value.find((name) => name.startsWith(`${wanted}/`))
  const name = computed(() => (settings.name ? find(settings.name) : names.value.at(0)))
  const chosen = computed(() => ({
    name: name.value ?? '',
    first: settings.steps?.[0],
    last: settings.steps?.[1],
  }))
  return { listing: data, error, digests, names, find, name, chosen }
})

/** A request about a profile, which is repeated when the profile's files have changed. */
export function useProfileRequest<Query extends { name: string }, Answer>(
  query: () => Query | undefined,
  send: (query: Query, signal: AbortSignal) => Promise<Answer>,
) {
  const profiles = useProfiles()
  return useRequest(
    () => {
      const asked = query()
      return asked && ([asked, profiles.digests.get(asked.name)] as const)
    },
    () => [],
    ([asked], signal) => send(asked, signal),
  )
}

/** Has a profile imported, and follows the progress. */
export function useImport(name: () => string | undefined) {
  const polls = ref(0)
  let again = false
  const { data, error } = useProfileRequest(
    () => (name() === undefined ? undefined : { name: name()!, polls: polls.value }),
    async ({ name }, signal) => {
      const asked = { name, again }
      again = false
      return { name, ...(await body(api.POST('/api/profile/open', { body: asked, signal }))) }
    },
  )
  const { start } = useTimeoutFn(() => polls.value++, POLL_MS, { immediate: false })
  watch(data, (answer) => isUnderWay(answer) && start())

  async function cancel() {
    await api.POST('/api/profile/cancel', { body: { name: name()! } })
    polls.value++
  }
  function retry() {
    again = true
    polls.value++
  }
  const status = computed(() => (data.value?.name === name() ? data.value : undefined))
  return { status, facts: computed(() => status.value?.facts), error, cancel, retry }
}
