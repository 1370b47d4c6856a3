import { defineStore } from 'pinia'
import { choiceParameter, textParameter, useAddress } from '@/state/address'

export const VIEWS = ['divergence', 'operators', 'gradients', 'diff'] as const
export type View = (typeof VIEWS)[number]

/** These hold for every view. The others begin anew in each. */
const LASTING = ['target', 'golden']

/** What the views of the accuracy tab share. All of it is in the address. */
export const useAccuracySettings = defineStore('accuracy', () => {
  const address = useAddress()
  return {
    to: (view: View, settings = {}) => address.placeIn('accuracy', LASTING, { view, ...settings }),
    view: choiceParameter('accuracy.view', VIEWS),
    /** The dump that is in doubt, and the one that is trusted. */
    target: textParameter('accuracy.target'),
    golden: textParameter('accuracy.golden'),
    search: textParameter('accuracy.search'),
  }
})
