/** The stretch of time that the timeline shows, in whole nanoseconds. */
import type { Range } from '@/plot/ranges'

const SHORTEST = 100

/** Moved, and if need be cut, to lie within the profile. */
export function fitted([start, end]: Range, span: number): Range {
  const length = Math.round(Math.max(Math.min(end - start, span), SHORTEST))
  const first = Math.round(Math.max(Math.min(start, span - length), 0))
  return [first, first + length]
}

/** The time at `share` of the width stays where it is. */
export function zoomed([start, end]: Range, factor: number, share: number): Range {
  const length = Math.max((end - start) * factor, SHORTEST)
  const first = start + (end - start - length) * share
  return [first, first + length]
}

export const panned = ([start, end]: Range, share: number): Range => [
  start + (end - start) * share,
  end + (end - start) * share,
]

export const around = ([start, end]: Range, room: number): Range =>
  zoomed([start, end], 1 + 2 * room, 0.5)

/** What to ask the server for. It has a margin, and stays the same while the window moves a little. */
export function asked([start, end]: Range, width: number) {
  const pixel = 2 ** Math.max(Math.round(Math.log2((end - start) / width)), 0)
  const cell = pixel * 256
  const [first, last] = [Math.floor(start / cell - 0.5) * cell, Math.ceil(end / cell + 0.5) * cell]
  return { start: first, end: last, pixels: (last - first) / pixel }
}
