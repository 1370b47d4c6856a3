import { defineStore } from 'pinia'
import {
  choiceParameter,
  flagParameter,
  optionalNumberParameter,
  textParameter,
  useAddress,
} from '@/state/address'

export const PANELS = ['code', 'maps', 'rays', 'calls', 'blocks', 'opcodes'] as const
export const PLANES = ['instructions', 'executions', 'subgroups'] as const
export type Panel = (typeof PANELS)[number]

const LASTING = ['capture', 'baseline', 'panel', 'plane', 'disassembly']

/** What the tab shows. All of it is in the address. */
export const useShaderSettings = defineStore('shaders', () => {
  const address = useAddress()
  return {
    to: (settings: object) => address.placeIn('shaders', LASTING, settings),
    capture: textParameter('shaders.capture'),
    baseline: textParameter('shaders.baseline'),
    shader: textParameter('shaders.shader'),
    panel: choiceParameter('shaders.panel', PANELS),
    plane: choiceParameter('shaders.plane', PLANES),
    isDisassembled: flagParameter('shaders.disassembly'),
    line: optionalNumberParameter('shaders.line'),
  }
})
