import type { Schemas } from '@/api/client'

export interface ChosenEntry {
  /** In the order written. */
  position: number
  step: number
  wallTime: number
  value: number
  isReplaced: boolean
  /** Which of the entries written for this step it is, from 1. */
  version: number
  versions: number
}

/** The entries that can be shown, in write order, each with its place on the step axis. */
export function placesOf({ step, standing, x, superseded }: Schemas['Entries']) {
  const current = standing.map((position, index): [number, number] => [position, x[index]])
  const replaced = superseded.map((position): [number, number] => [position, step[position]])
  return new Map([...current, ...replaced].sort(([a], [b]) => a - b))
}

/** The entry at or before a step. Without a step, the latest current one. */
export function entryAt(
  entries: Schemas['Entries'],
  wanted: number | undefined,
  back: number,
): ChosenEntry | undefined {
  const limit = wanted ?? entries.x.at(-1) ?? Infinity
  const places = [...placesOf(entries)]
  const place = places.reduce((best, [, at]) => (at <= limit && at > best ? at : best), -Infinity)
  const positions = places.filter(([, at]) => at === place).map(([position]) => position)
  if (!positions.length) return undefined
  const version = Math.max(positions.length - back, 1)
  const position = positions[version - 1]
  return {
    position,
    step: entries.step[position],
    wallTime: Number(entries.wall_time[position]),
    value: Number(entries.value[position]),
    isReplaced: entries.superseded.includes(position),
    version,
    versions: positions.length,
  }
}
