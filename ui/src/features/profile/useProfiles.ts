import { defineStore } from 'pinia'
import { computed } from 'vue'
import { api, body, type Schemas } from '@/api/client'
import { useImport } from '@/api/useImport'
import { useRequest, useRevisedRequest } from '@/api/useRequest'
import { useServer } from '@/state/server'
import { useProfileSettings } from './settings'

export type Facts = Schemas['ProfileFacts']
export type JobFacts = Schemas['JobFacts']

/** The profiles that there are, the jobs that they make up, and the one of these that is chosen. */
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
  /** Profilers make up long names, so one that is alone below its folder goes by that. */
  const short = computed(() => {
    const counts = new Map<string, number>()
    for (const name of names.value)
      for (const { index } of `${name}/`.matchAll(/\//g))
        counts.set(name.slice(0, index), (counts.get(name.slice(0, index)) ?? 0) + 1)
    const folderOf = (name: string) => name.replace(/\/[^/]*$/, '')
    return new Map(
      names.value.map((name) => [name, counts.get(folderOf(name)) === 1 ? folderOf(name) : name]),
    )
  })
  const shortOf = (name: string) => short.value.get(name) ?? name
  const shortNames = computed(() => [...short.value.values()])
  const jobs = computed(() => new Map(data.value?.jobs.map((one) => [one.name, one])))
  const jobOf = (name?: string) =>
    data.value?.jobs.find((one) => one.profiles.includes(name!))?.name
  /** At first it is the first profile, or the job that has it. */
  const job = computed(() => settings.job || (settings.name ? undefined : jobOf(names.value.at(0))))
  const name = computed(() => {
    if (job.value) return jobs.value.get(job.value)?.name
    return settings.name ? find(settings.name) : names.value.at(0)
  })
  const digestOf = (name: string) =>
    job.value ? jobs.value.get(name)?.digest : digests.value.get(name)
  const chosen = computed(() => ({
    name: name.value ?? '',
    first: settings.steps?.[0],
    last: settings.steps?.[1],
  }))
  return {
    listing: data,
    error,
    digestOf,
    names,
    shortNames,
    shortOf,
    find,
    jobs,
    jobOf,
    job,
    name,
    chosen,
  }
})

/** A request about a profile or a job, which is repeated when its files have changed. */
export function useProfileRequest<Query extends { name: string }, Answer>(
  query: () => Query | undefined,
  send: (query: Query, signal: AbortSignal) => Promise<Answer>,
) {
  const profiles = useProfiles()
  return useRevisedRequest(query, ({ name }) => profiles.digestOf(name), send)
}

/** Has a profile imported, or a job's ranks summarised. */
export const useProfileImport = <Sort extends 'profile' | 'job'>(
  sort: Sort,
  name: () => string | undefined,
) => useImport(sort, name, useProfiles().digestOf)
