import { defineStore } from 'pinia'
import { computed } from 'vue'
import {
  choiceParameter,
  flagParameter,
  jsonListParameter,
  listParameter,
  numberParameter,
  optionalNumberParameter,
  textParameter,
  useAddress,
} from '@/state/address'

export const VIEWS = ['maps', 'confusion', 'scores', 'counterfactuals'] as const
export const OUTCOMES = ['TP', 'FP', 'FN', 'TN'] as const
export const ORDERS = ['id', 'confidence', 'uncertainty'] as const
export type View = (typeof VIEWS)[number]

const LASTING = ['run', 'log', 'opacity', 'hide', 'weight']

const isWeight = (value: unknown): value is [string, number] =>
  Array.isArray(value) &&
  typeof value[0] === 'string' &&
  typeof value[1] === 'number' &&
  value[1] >= 0

/** What the tab shows. All of it is in the address. */
export const useExplainSettings = defineStore('explain', () => {
  const address = useAddress()
  const weights = jsonListParameter('explain.weight', isWeight)
  return {
    to: (view: View, settings = {}) => address.placeIn('explain', LASTING, { view, ...settings }),
    view: choiceParameter('explain.view', VIEWS),
    run: textParameter('explain.run'),
    log: textParameter('explain.log'),
    label: optionalNumberParameter('explain.label'),
    outcomes: listParameter('explain.outcome'),
    order: choiceParameter('explain.order', ORDERS),
    isReversed: flagParameter('explain.reversed'),
    /** With `predicted`, a cell of the confusion matrix. */
    truth: optionalNumberParameter('explain.true'),
    predicted: optionalNumberParameter('explain.predicted'),
    page: numberParameter('explain.page', 1, 1, 1e8),
    opacity: numberParameter('explain.opacity', 0.75, 0, 1),
    hidden: listParameter('explain.hide'),
    /** The sample that is enlarged. */
    full: optionalNumberParameter('explain.full'),
    benchmark: textParameter('explain.benchmark'),
    weights: computed({
      get: () => new Map(weights.value),
      set: (all) => (weights.value = [...all].filter(([, weight]) => weight !== 1)),
    }),
  }
})
