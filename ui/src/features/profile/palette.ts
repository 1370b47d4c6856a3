/** One colour for each sort of work, in every view. They are the hues that runs have. */
import type { Schemas } from '@/api/client'

export type Part = keyof Schemas['Split']

/** In the order in which a step's parts are stacked. */
export const PART_COLORS: Record<Part, string> = {
  compute: '#1b7fc0',
  overlap: '#6fc0ee',
  communication: '#e69f00',
  copy: '#cc79a7',
  input: '#d55e00',
  host: '#0fa87e',
  idle: '#a3adbd',
}
export const PARTS = Object.keys(PART_COLORS) as Part[]

const KIND_COLORS: Record<string, string> = {
  kernel: PART_COLORS.compute,
  collective: PART_COLORS.communication,
  host_collective: PART_COLORS.communication,
  copy: PART_COLORS.copy,
  input: PART_COLORS.input,
  operator: PART_COLORS.host,
  module: '#7a68d9',
  annotation: '#7a68d9',
  scope: '#7a68d9',
  passes: '#7a68d9',
  runtime: '#999933',
  sync: '#b5379b',
  garbage: '#882255',
}

/** A gap in the device's work is named after its reason, and has the colour of that. */
export const colorOf = (kind: string, name = '') =>
  (kind === 'gap' ? KIND_COLORS[name === 'host' ? 'operator' : name] : KIND_COLORS[kind]) ??
  PART_COLORS.idle

/** From 0 to 1, and always the same for a name. Neighbours of one kind differ in it. */
export function shadeOf(name: string): number {
  let hash = 0
  for (let i = 0; i < name.length; i++) hash = (Math.imul(hash, 31) + name.charCodeAt(i)) | 0
  return (Math.imul(hash, 0x9e3779b1) >>> 29) / 7
}

export const changeColor = (change: number) => PART_COLORS[change > 0 ? 'input' : 'compute']
