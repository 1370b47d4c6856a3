import { defineStore } from 'pinia'
import { computed } from 'vue'
import { naturallySorted } from '@/lib/names'
import { listParameter } from './address'
import { useServer } from './server'

/** Until the user chooses, this many of the newest runs are shown. */
const AUTOMATIC_RUNS = 20

/** Which runs the views show. */
export const useSelection = defineStore('selection', () => {
  const server = useServer()
  // No run has the empty name, so it stands for a choice of none.
  const chosen = listParameter('run')

  const byName = computed(() => naturallySorted(server.names))
  const isAutomatic = computed(() => !chosen.value.length)
  const newest = computed<string[]>((before) => {
    const created = (name: string) => server.runs.get(name)?.created ?? 0
    const all = byName.value
    const latest =
      all.length > AUTOMATIC_RUNS ? all.toSorted((a, b) => created(b) - created(a)) : all
    const names = latest.slice(0, AUTOMATIC_RUNS)
    return before?.length === names.length && names.every((name, i) => name === before[i])
      ? before
      : names
  })
  const wanted = computed(() => new Set(isAutomatic.value ? newest.value : chosen.value))
  const runs = computed(() => byName.value.filter((name) => wanted.value.has(name)))

  function choose(names: string[]) {
    chosen.value = names.length ? names : ['']
  }

  function toggle(name: string) {
    choose(
      wanted.value.has(name) ? runs.value.filter((other) => other !== name) : [...runs.value, name],
    )
  }

  const has = (name: string) => wanted.value.has(name)
  const reset = () => (chosen.value = [])
  return { byName, runs, isAutomatic, has, choose, toggle, reset }
})
