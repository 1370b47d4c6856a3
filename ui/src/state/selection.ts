import { defineStore } from 'pinia'
import { computed } from 'vue'
import { naturallySorted, toggled } from '@/lib/names'
import { flagParameter, listParameter, textParameter } from './address'
import { useFilter } from './filter'
import { useNotebook } from './notebook'
import { useServer } from './server'

/** Until the user chooses, this many of the newest runs are shown. */
const AUTOMATIC_RUNS = 20

/** Which runs the views show: those ticked, or else those that pass the filter, or the newest. */
export const useSelection = defineStore('selection', () => {
  const server = useServer()
  const filter = useFilter()
  const notebook = useNotebook()
  // No run has the empty name, so it stands for a choice of none.
  const listed = listParameter('run')
  // Then the listed runs are the ones left out. That keeps the address short, and takes in new runs.
  const isAll = flagParameter('all')
  // A group's figures must not silently leave out its older runs.
  const [groupBy, groupPattern] = [listParameter('group'), textParameter('pattern')]

  const sorted = computed(() => naturallySorted(server.names))
  const byName = computed(() => {
    const hidden = filter.showsArchived ? undefined : notebook.archived
    return hidden?.size ? sorted.value.filter((name) => !hidden.has(name)) : sorted.value
  })
  const isAutomatic = computed(() => !isAll.value && !listed.value.length)
  const newest = computed(() => {
    const dated = byName.value.map((name) => ({ name, created: server.createdAt(name) }))
    return dated
      .sort((a, b) => b.created - a.created)
      .slice(0, AUTOMATIC_RUNS)
      .map(({ name }) => name)
  })
  const automatic = computed(() => {
    if (filter.isActive && (filter.matches || !filter.refusal)) return filter.matches ?? []
    return groupBy.value.length || groupPattern.value ? byName.value : newest.value
  })
  const marked = computed(() => new Set(isAutomatic.value ? automatic.value : listed.value))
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

  return { groupBy, groupPattern, byName, runs, isAutomatic, has, choose, toggle, reset }
})
