import { defineStore } from 'pinia'
import {
  choiceParameter,
  flagParameter,
  optionalNumberParameter,
  textParameter,
  useAddress,
} from '@/state/address'

export const VIEWS = ['overview', 'inspect', 'watchpoints', 'ranges'] as const
export const DISPLAYS = ['heat', 'table', 'histogram', 'steps'] as const
export type View = (typeof VIEWS)[number]

const PREFIX = 'debug.'
/** These hold for every view. The others begin anew in each. */
const LASTING = ['dump', 'step', 'rank', 'call', 'display']

/** What the debug tab shows. All of it is in the address. */
export const useDebugSettings = defineStore('debug', () => {
  const address = useAddress()
  const [call, tensor, slice] = ['call', 'tensor', 'slice'].map((name) =>
    textParameter(PREFIX + name),
  )
  const source = textParameter('debug.source')

  function select(name: string, shown = '') {
    ;[call.value, tensor.value, slice.value, source.value] = [name, shown, '', '']
  }

  return {
    to: (view: View, settings = {}) => address.placeIn('debug', LASTING, { view, ...settings }),
    select,
    call,
    /** As in `output:0`. */
    tensor,
    slice,
    /** A line as in `train.py:12`, where that is not the call's own. */
    source,
    dump: textParameter('debug.dump'),
    view: choiceParameter('debug.view', VIEWS),
    step: optionalNumberParameter('debug.step'),
    rank: optionalNumberParameter('debug.rank'),
    search: textParameter('debug.search'),
    /** Only the calls that come from this line are listed. */
    line: textParameter('debug.line'),
    display: choiceParameter('debug.display', DISPLAYS),
    isDifference: flagParameter('debug.difference'),
    watchpoint: optionalNumberParameter('debug.watchpoint'),
    /** The call or scope that a new watchpoint is being made for. */
    watched: textParameter('debug.watch'),
  }
})
