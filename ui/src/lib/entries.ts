import type { Schemas } from '@/api/client'

export interface ChosenEntry {
  /** In the order written. */
  position: number
  step: number
  wallTime: number
  value: number
  stands: boolean
  /** Which of the entries written for this step it is, from 1. */
  version: number
  versions: number
}

/** The entry at or before a step. Without a step, the latest that stands. */
export function entryAt(
  entries: Schemas['Entries'],
  wanted: number | undefined,
  back: number,
): ChosenEntry | undefined {
  const limit = wanted ?? entries.step[entries.standing.at(-1) ?? -1] ?? Infinity
  const step = entries.step.reduce((best, at) => (at <= limit && at > best ? at : best), -Infinity)
  const positions = [...entries.step.keys()].filter((position) => entries.step[position] === step)
  if (!positions.length) return undefined
  const version = Math.max(positions.length - back, 1)
  const position = positions[version - 1]
  return {
    position,
    step,
    wallTime: Number(entries.wall_time[position]),
    value: Number(entries.value[position]),
    stands: entries.standing.includes(position),
    version,
    versions: positions.length,
  }
}
