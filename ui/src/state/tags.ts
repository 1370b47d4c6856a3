import { defineStore } from 'pinia'
import { computed, shallowRef, watch } from 'vue'
import { api, body, type Kind, type Schemas } from '@/api/client'
import { naturallySorted } from '@/lib/names'
import { useSelection } from './selection'
import { useServer } from './server'

/** So that no single answer keeps the page busy for long. */
const RUNS_PER_REQUEST = 500

/** The tags of the selected runs. Only those of runs that changed are asked for again. */
export const useTags = defineStore('tags', () => {
  const server = useServer()
  const selection = useSelection()
  const known = shallowRef(new Map<string, Schemas['RunTags']>())
  const checkedAt = new Map<string, number | undefined>()
  let isFetching = false

  const revision = (run: string) => server.runs.get(run)?.revision
  function outdated() {
    const { runs } = server
    return selection.runs.filter((run) => checkedAt.get(run) !== runs.get(run)?.revision)
  }

  async function catchUp() {
    if (isFetching) return
    isFetching = true
    try {
      for (let runs = outdated(); runs.length; runs = outdated()) {
        await fetchTags(runs.slice(0, RUNS_PER_REQUEST))
      }
    } catch {
      // The header reports a lost connection, and the next poll tries again.
    }
    isFetching = false
  }

  async function fetchTags(names: string[]) {
    const revisions = names.map(revision)
    const runs = Object.fromEntries(names.map((run) => [run, known.value.get(run)?.digest ?? null]))
    const answer = await body(api.POST('/api/tags', { body: { runs } }))
    names.forEach((run, index) => checkedAt.set(run, revisions[index]))
    if (!answer.runs.length) return
    known.value = new Map([...known.value, ...answer.runs.map((one) => [one.run, one] as const)])
  }

  watch(() => [selection.runs, server.status], catchUp, { immediate: true })

  /** For each tag, in natural order, the selected runs that have it, as several lists. */
  function runsByTag(kind: Kind) {
    const found = new Map<string, string[][]>()
    const byRun = known.value
    // Most runs have the same tags, so each distinct list is gone through once, for all its runs.
    const alike = new Map<number, { tags: string[]; runs: string[] }>()
    for (const run of selection.runs) {
      const own = byRun.get(run)
      const tags = own?.tags[kind]
      if (!own || !tags) continue
      if (!alike.has(own.digest)) alike.set(own.digest, { tags, runs: [] })
      alike.get(own.digest)!.runs.push(run)
    }
    for (const { tags, runs } of alike.values()) {
      for (const tag of tags) {
        const lists = found.get(tag)
        if (lists) lists.push(runs)
        else found.set(tag, [runs])
      }
    }
    return { tags: naturallySorted([...found.keys()]), runs: found }
  }

  const byKind = {
    scalar: computed(() => runsByTag('scalar')),
    histogram: computed(() => runsByTag('histogram')),
    image: computed(() => runsByTag('image')),
    tensor: computed(() => runsByTag('tensor')),
    text: computed(() => runsByTag('text')),
  }
  const isLoading = computed(() => {
    const { runs } = server
    return selection.runs.some((run) => !known.value.has(run) || !runs.get(run)?.is_loaded)
  })
  const of = (kind: Kind) => byKind[kind].value.tags
  function runsWith(kind: Kind, tag: string): string[] {
    const lists = byKind[kind].value.runs.get(tag) ?? []
    if (lists.length === 1) return lists[0]
    const members = new Set(lists.flat())
    return selection.runs.filter((run) => members.has(run))
  }
  const has = (run: string, kind: Kind) => !!known.value.get(run)?.tags[kind]?.length
  return { of, has, runsWith, isLoading }
})
