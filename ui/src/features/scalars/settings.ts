import { defineStore } from 'pinia'
import { computed, shallowRef } from 'vue'
import { toggled } from '@/lib/names'
import {
  choiceParameter,
  flagParameter,
  jsonListParameter,
  listParameter,
  numberParameter,
  rangeParameter,
  textParameter,
} from '@/state/address'
import { isThreshold } from './thresholds'

export const AXES = ['step', 'relative', 'wall', 'order'] as const
export type AxisName = (typeof AXES)[number] | 'scalar'
export const MIDDLES = ['mean', 'median'] as const
export const BANDS = ['std', 'confidence', 'quartiles', 'range'] as const

/** A chart is the tags that it shows. */
export type Chart = string[]

export const keyOf = (chart: Chart) => JSON.stringify(chart)
const isChart = (value: unknown): value is Chart =>
  Array.isArray(value) && value.length > 0 && value.every((tag) => typeof tag === 'string')

/** How the scalar charts are shown. All but the cursor is in the address. */
export const useScalarSettings = defineStore('scalars', () => {
  const query = textParameter('tags')
  const smoothing = numberParameter('smooth', 0, 0, 0.999)
  const range = rangeParameter('zoom')
  const chosenAxis = choiceParameter('x', AXES)
  const chosenXTag = textParameter('xtag')
  const middle = choiceParameter('middle', MIDDLES)
  const band = choiceParameter('band', BANDS)
  const wantsLogX = flagParameter('logx')
  const allLogY = flagParameter('logy')
  const otherScale = listParameter('flip')
  const uncut = listParameter('fit')
  const pinned = jsonListParameter('pin', isChart)
  const full = jsonListParameter('full', isChart)
  const thresholds = jsonListParameter('alert', isThreshold)
  /** Where the pointer is on the x axis, in whichever chart. */
  const cursor = shallowRef<number>()

  /** The scalar along the x axis, if that is what it shows. */
  const xTag = computed({
    get: () => chosenXTag.value,
    set(tag) {
      range.value = undefined // A range of steps means nothing on another axis.
      chosenXTag.value = tag
    },
  })
  const axis = computed<AxisName>({
    get: () => (xTag.value ? 'scalar' : chosenAxis.value),
    set(name) {
      xTag.value = ''
      if (name !== 'scalar') chosenAxis.value = name
    },
  })
  const isLogX = computed(() => wantsLogX.value && axis.value !== 'wall')
  const isLogY = (chart: Chart) => allLogY.value !== otherScale.value.includes(keyOf(chart))
  const isPinned = (chart: Chart) => pinned.value.some((other) => keyOf(other) === keyOf(chart))

  function toggleLogY(chart?: Chart) {
    otherScale.value = chart ? toggled(otherScale.value, keyOf(chart)) : []
    if (!chart) allLogY.value = !allLogY.value
  }

  function togglePin(chart: Chart) {
    const others = pinned.value.filter((other) => keyOf(other) !== keyOf(chart))
    pinned.value = isPinned(chart) ? others : [...others, chart]
  }

  /** A chart of several tags lives among the pinned ones, in place of the one it was made from. */
  function combine(from: Chart, tags: Chart) {
    const charts = isPinned(from)
      ? pinned.value.map((chart) => (keyOf(chart) === keyOf(from) ? tags : chart))
      : [...pinned.value, tags]
    pinned.value = [...new Map(charts.map((chart) => [keyOf(chart), chart])).values()]
    if (full.value.length) full.value = [tags]
  }

  return {
    ...{
      query,
      smoothing,
      range,
      axis,
      xTag,
      middle,
      band,
      wantsLogX,
      isLogX,
      allLogY,
      uncut,
      pinned,
      full,
      thresholds,
      cursor,
    },
    ...{ isLogY, isPinned, toggleLogY, togglePin, combine },
  }
})
