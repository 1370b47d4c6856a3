import { defineStore } from 'pinia'
import { computed } from 'vue'
import { naturallySorted, toggled } from '@/lib/names'
import { flagParameter, listParameter } from './address'
import { useServer } from './server'

/** Until the user chooses, this many of the newest runs are shown. */
const AUTOMATIC_RUNS = 20

/** Which runs the views show. */
export const useSelection = defineStore('selection', () => {
  const server = useServer()
  // No run has the empty name, so it stands for a choice of none.
  const listed = listParameter('run')
  // Then the listed runs are the ones left out. That keeps the address short, and takes in new runs.
  const isAll = flagParameter('all')

  const byName = computed(() => naturallySorted(server.names))
  const isAutomatic = computed(() => !isAll.value && !listed.value.length)
  const newest = computed(() => {
    const dated = byName.value.map((name) => ({ name, created: server.createdAt(name) }))
    return dated
      .sort((a, b) => b.created - a.created)
      .slice(0, AUTOMATIC_RUNS)
      .map(({ name }) => name)
  })
  const marked = computed(() => new Set(isAutomatic.value ? newest.value : listed.value))
  const has = (name: string) => marked.value.has(name) !== isAll.value
  const runs = computed(() => {
    const [names, isInverse] = [marked.value, isAll.value]
    return byName.value.filter((name) => names.has(name) !== isInverse)
  })

  function choose(names: string[]) {
    isAll.value = names.length === byName.value.length
    listed.value = isAll.value ? [] : names.length ? names : ['']
  }

  function toggle(name: string) {
    const names = toggled([...marked.value].filter(Boolean), name)
    listed.value = names.length || isAll.value ? names : ['']
  }

  function reset() {
    isAll.value = false
    listed.value = []
  }

  return { byName, runs, isAutomatic, has, choose, toggle, reset }
})
