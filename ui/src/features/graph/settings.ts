import { defineStore } from 'pinia'
import { computed, ref } from 'vue'
import {
  choiceParameter,
  flagParameter,
  listParameter,
  numberParameter,
  optionalNumberParameter,
  textParameter,
} from '@/state/address'

/** What the graph tab shows. All of it is in the address. */
export const useGraphSettings = defineStore('graph', () => {
  const [run, name] = [textParameter('graph.run'), textParameter('graph.name')]
  // The main graph's name is empty, so no value at all stands for the default.
  const functions = listParameter('graph.function')
  const [otherRun, otherName] = [textParameter('graph.against'), textParameter('graph.againstName')]
  const side = choiceParameter('graph.side', ['new', 'old'])
  const openText = textParameter('graph.open')
  const item = optionalNumberParameter('graph.item')
  const hasBookkeeping = flagParameter('graph.bookkeeping')
  const [upstream, downstream] = [
    flagParameter('graph.upstream'),
    flagParameter('graph.downstream'),
  ]
  const around = optionalNumberParameter('graph.around')

  /** Until the user opens or folds a box, the server chooses. */
  const open = computed({
    get: () => (openText.value ? (openText.value.match(/\d{1,9}/g) ?? []).map(Number) : undefined),
    set: (boxes) => (openText.value = boxes ? boxes.join('.') || 'none' : ''),
  })
  const selected = computed({
    get: () => (Number.isSafeInteger(item.value) ? item.value : undefined),
    set: (id) => (item.value = id),
  })
  /** The item whose boxes are to be opened, until that has happened. */
  const wanted = ref(open.value ? undefined : selected.value)

  function reveal(id: number) {
    around.value = undefined
    selected.value = wanted.value = id
  }

  /** Items are numbered anew in each graph. */
  function forgetItems() {
    open.value = selected.value = wanted.value = around.value = undefined
  }

  return {
    run,
    name,
    functions,
    otherRun,
    otherName,
    side,
    open,
    selected,
    wanted,
    hasBookkeeping,
    upstream,
    downstream,
    around,
    hops: numberParameter('graph.hops', 2, 1, 20),
    query: textParameter('graph.search'),
    overlay: textParameter('graph.overlay'),
    profile: textParameter('graph.profile'),
    showsPrecision: flagParameter('graph.precision'),
    reveal,
    forgetItems,
  }
})
