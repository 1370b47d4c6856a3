import { defineStore } from 'pinia'
import { computed, reactive } from 'vue'
import { choiceParameter, numberParameter, rangeParameter, textParameter } from '@/state/address'
import { useSelection } from '@/state/selection'
import { useServer } from '@/state/server'

export const SIDES = ['target', 'golden'] as const
export type Side = (typeof SIDES)[number]
export const MEASURES = ['relative', 'difference'] as const

/** Until runs are chosen, the second that is selected is compared with the first. */
function useSide(side: Side) {
  const [server, selection] = [useServer(), useSelection()]
  const [run, file, tag, pattern] = ['Run', 'File', 'Tag', 'Pattern'].map((name) =>
    textParameter(`accuracy.${side}${name}`),
  )
  const usual = computed(() => {
    const runs = selection.runs.length > 1 ? selection.runs : selection.byName
    return runs[side === 'target' ? 1 : 0] ?? runs[0] ?? ''
  })
  const ownFile = computed({
    get: () => file.value,
    set: (name) => ([file.value, tag.value, pattern.value] = [name, '', '']),
  })
  const ownRun = computed({
    get: () => (server.runs.has(run.value) ? run.value : usual.value),
    set: (name) => ([run.value, ownFile.value] = [name, '']),
  })
  return reactive({ run: ownRun, file: ownFile, tag, pattern })
}

/** Without a `file`, a side is the run itself. */
export const useDiffSettings = defineStore('diff', () => {
  const [target, golden] = SIDES.map(useSide)

  function swap() {
    const before = { ...target }
    Object.assign(target, { ...golden })
    Object.assign(golden, before)
  }
  return {
    target,
    golden,
    swap,
    percent: numberParameter('accuracy.tolerance', 1, 0, 1e6),
    measure: choiceParameter('accuracy.measure', MEASURES),
    zoom: rangeParameter('accuracy.zoom'),
  }
})
