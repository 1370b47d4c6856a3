import { defineStore } from 'pinia'
import { computed, reactive } from 'vue'
import { choiceParameter, numberParameter, rangeParameter, textParameter } from '@/state/address'
import { useSelection } from '@/state/selection'
import { useServer } from '@/state/server'

export const SIDES = ['target', 'golden'] as const
export type Side = (typeof SIDES)[number]
export const MEASURES = ['relative', 'difference'] as const

/** Until runs are chosen, the second that is selected is compared with the first. */
function useSide(side: Side, onOtherTag: () => void) {
  const [server, selection] = [useServer(), useSelection()]
  const [run, file, tag, pattern] = ['Run', 'File', 'Tag', 'Pattern'].map((name) =>
    textParameter(`accuracy.${side}${name}`),
  )
  const usual = computed(() => {
    const runs = selection.runs.length > 1 ? selection.runs : selection.byName
    return runs[side === 'target' ? 1 : 0] ?? runs[0] ?? ''
  })
  const ownTag = computed({
    get: () => tag.value,
    set(name) {
      if (name !== tag.value) onOtherTag()
      tag.value = name
    },
  })
  const ownFile = computed({
    get: () => file.value,
    set: (name) => ([file.value, ownTag.value, pattern.value] = [name, '', '']),
  })
  const ownRun = computed({
    get: () => (server.runs.has(run.value) ? run.value : usual.value),
    set: (name) => ([run.value, ownFile.value] = [name, '']),
  })
  return reactive({ run: ownRun, file: ownFile, tag: ownTag, pattern })
}

/** Without a `file`, a side is the run itself. */
export const useDiffSettings = defineStore('diff', () => {
  /** Empty until the user says which way the chosen curve is better. */
  const goal = choiceParameter('accuracy.goal', ['', 'minimize', 'maximize'] as const)
  const [target, golden] = SIDES.map((side) => useSide(side, () => (goal.value = '')))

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
    goal,
    measure: choiceParameter('accuracy.measure', MEASURES),
    zoom: rangeParameter('accuracy.zoom'),
  }
})
