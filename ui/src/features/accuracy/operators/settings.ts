import { defineStore } from 'pinia'
import { choiceParameter, textParameter } from '@/state/address'

export const FILTERS = ['all', 'flagged', 'overflows', 'untried'] as const

/** What the operators' view shows. All of it is in the address. */
export const useOperatorSettings = defineStore('operators', () => ({
  report: textParameter('accuracy.report'),
  /** A trusted device's replay, as its dump and its name. */
  against: textParameter('accuracy.against'),
  filter: choiceParameter('accuracy.calls', FILTERS),
}))
