import { defineStore } from 'pinia'
import {
  choiceParameter,
  flagParameter,
  listParameter,
  numberParameter,
  textParameter,
} from '@/state/address'

export const MODES = ['contours', 'heat', 'surface'] as const
export const SCALES = ['log', 'linear'] as const

/** What the tab shows. All of it is in the address. */
export const useLandscapeSettings = defineStore('landscape', () => ({
  runs: listParameter('landscape.runs'),
  name: textParameter('landscape.name'),
  mode: choiceParameter('landscape.mode', MODES),
  scale: choiceParameter('landscape.scale', SCALES),
  /** Each run has colours of its own, and not one scale for all. */
  isApart: flagParameter('landscape.apart'),
  /** The share of the path that is drawn. */
  played: numberParameter('landscape.played', 1, 0, 1),
  /** Degrees, of the 3-D view. */
  turn: numberParameter('landscape.turn', -35, -180, 180),
  tilt: numberParameter('landscape.tilt', 32, 0, 90),
}))
