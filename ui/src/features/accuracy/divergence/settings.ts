import { defineStore } from 'pinia'
import {
  choiceParameter,
  optionalNumberParameter,
  textParameter,
  useAddress,
} from '@/state/address'

export const DISPLAYS = ['overview', 'graphs', 'pair'] as const
export const FILTERS = ['all', 'errors', 'unmatched'] as const
export type Display = (typeof DISPLAYS)[number]

const LASTING = ['target', 'golden', 'noise', 'step', 'rank', 'at', 'filter', 'search']

/** What is shown of a comparison. All of it is in the address. */
export const useDivergenceSettings = defineStore('divergence', () => {
  const address = useAddress()
  return {
    to: (display: Display, settings = {}) =>
      address.placeIn('accuracy', LASTING, { display, ...settings }),
    display: choiceParameter('accuracy.display', DISPLAYS),
    filter: choiceParameter('accuracy.filter', FILTERS),
    /** A second golden run. */
    noise: textParameter('accuracy.noise'),
    step: optionalNumberParameter('accuracy.step'),
    rank: optionalNumberParameter('accuracy.rank'),
    /** The position of the chosen pair of calls, and the place of one of its pairs of tensors. */
    at: optionalNumberParameter('accuracy.at'),
    tensor: optionalNumberParameter('accuracy.tensor'),
    slice: textParameter('accuracy.slice'),
  }
})
