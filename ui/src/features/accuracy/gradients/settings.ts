import { defineStore } from 'pinia'
import {
  flagParameter,
  optionalNumberParameter,
  rangeParameter,
  textParameter,
} from '@/state/address'

/** What the view of gradients shows. All of it is in the address. */
export const useGradientSettings = defineStore('gradients', () => ({
  run: textParameter('accuracy.run'),
  against: textParameter('accuracy.against'),
  figure: textParameter('accuracy.figure'),
  isRelative: flagParameter('accuracy.relative'),
  /** The chosen cell. */
  parameter: textParameter('accuracy.parameter'),
  step: optionalNumberParameter('accuracy.step'),
  /** The zoom: in steps, and in places among the parameters that match the search. */
  steps: rangeParameter('accuracy.steps'),
  rows: rangeParameter('accuracy.rows'),
}))
