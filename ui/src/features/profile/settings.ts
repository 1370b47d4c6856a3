import { defineStore } from 'pinia'
import { computed } from 'vue'
import {
  choiceParameter,
  flagParameter,
  listParameter,
  optionalNumberParameter,
  rangeParameter,
  textParameter,
  useAddress,
} from '@/state/address'

export const VIEWS = [
  'overview',
  'steps',
  'operators',
  'modules',
  'kernels',
  'timeline',
  'memory',
  'input',
  'difference',
] as const
export const JOB_VIEWS = ['overview', 'communication', 'execution', 'timeline', 'clocks'] as const
export type View = (typeof VIEWS)[number] | (typeof JOB_VIEWS)[number]

/** The first and the last step. */
export type Steps = [number, number]

/** These hold for every view. The others begin anew in each. */
const LASTING = ['name', 'job', 'steps', 'baseline', 'baselineSteps']

function stepsParameter(name: string) {
  const text = textParameter(name)
  return computed({
    get() {
      const found = /^(\d{1,15})~(\d{1,15})$/.exec(text.value)
      return found ? (found.slice(1).map(Number) as Steps) : undefined
    },
    set: (steps) => (text.value = steps?.join('~') ?? ''),
  })
}

/** What the profile tab shows. All of it is in the address. */
export const useProfileSettings = defineStore('profile', () => {
  const address = useAddress()

  return {
    /** The place of a view, with some of its settings. */
    to: (view: View, settings = {}) => address.placeIn('profile', LASTING, { view, ...settings }),
    name: textParameter('profile.name'),
    job: textParameter('profile.job'),
    view: choiceParameter('profile.view', [...VIEWS, ...JOB_VIEWS]),
    steps: stepsParameter('profile.steps'),
    search: textParameter('profile.search'),
    module: textParameter('profile.module'),
    toggled: listParameter('profile.toggled'),
    device: textParameter('profile.device'),
    moment: optionalNumberParameter('profile.moment'),
    window: rangeParameter('profile.window'),
    range: rangeParameter('profile.range'),
    slice: optionalNumberParameter('profile.slice'),
    pathStep: optionalNumberParameter('profile.path'),
    hasArrows: flagParameter('profile.arrows'),
    figure: textParameter('profile.figure'),
    rank: optionalNumberParameter('profile.rank'),
    ranks: listParameter('profile.ranks'),
    step: optionalNumberParameter('profile.step'),
    baseline: textParameter('profile.baseline'),
    baselineSteps: stepsParameter('profile.baselineSteps'),
  }
})
