/** What the timeline has to draw, and what lies under a point of it. */
import type { Schemas } from '@/api/client'
import { countUpTo } from '@/lib/search'
import type { Range } from '@/plot/ranges'
import type { Theme } from '@/plot/scene'
import { between, SIZES, type Lines } from './lines'

export interface Contents {
  rows: Map<number, Schemas['TimelineRow']>
  counters: Map<number, Schemas['TimelineSamples']>
  labels: Map<number, Schemas['TimelineLabel']>
  arrows: Schemas['TimelineArrow'][] | null
}

export interface Picture {
  width: number
  height: number
  scroll: number
  window: Range
  lines: Lines
  contents: Contents
  steps: Schemas['StepPlace'][]
  theme: Theme
  search: string
  range?: Range
  chosen?: Schemas['SliceDetails']
  path?: Schemas['Segment'][]
}

export const contentsOf = (viewport?: Schemas['Viewport']): Contents => ({
  rows: new Map(viewport?.rows.map((row) => [row.row, row])),
  counters: new Map(viewport?.counters.map((row) => [row.row, row])),
  labels: new Map(viewport?.labels.map((label) => [label.id, label])),
  arrows: viewport?.arrows ?? null,
})

export const xOf = ({ window: [start, end], width }: Picture, time: number) =>
  ((time - start) / (end - start)) * width

export const timeOf = ({ window: [start, end], width }: Picture, x: number) =>
  start + (x / width) * (end - start)

/** The top of a row in the canvas, if it is shown at all. */
export function yOf({ lines, scroll }: Picture, row: number) {
  const top = lines.tops.get(row)
  return top === undefined ? undefined : top - scroll + SIZES.ruler
}

export type Hit =
  | { id: number; label: Schemas['TimelineLabel']; duration: number; count: number }
  | { name: string; least: number; most: number }

/** A slice as thin as a line can be hit from a little beside it. */
const REACH = 3

export function hitAt(picture: Picture, x: number, y: number): Hit | undefined {
  const top = y - SIZES.ruler + picture.scroll
  const [line] = y < SIZES.ruler ? [] : between(picture.lines, top, top + 0.01)
  const time = timeOf(picture, x)
  if (line?.sort === 'counter') {
    const samples = picture.contents.counters.get(line.counter)
    const place = samples ? countUpTo(samples.start, time) - 1 : -1
    return samples && place >= 0
      ? { name: line.name, least: samples.least[place], most: samples.most[place] }
      : undefined
  }
  if (line?.sort !== 'track') return undefined
  const depth = Math.min(
    Math.max(Math.floor((top - line.top - SIZES.gap / 2) / SIZES.row), 0),
    line.rows - 1,
  )
  const row = picture.contents.rows.get(line.firstRow + depth)
  if (!row) return undefined
  const after = countUpTo(row.start, time)
  const distance = (i: number) =>
    i in row.start
      ? Math.max(xOf(picture, row.start[i]) - x, x - xOf(picture, row.end[i]))
      : Infinity
  const place = distance(after - 1) <= distance(after) ? after - 1 : after
  if (distance(place) > REACH) return undefined
  const label = picture.contents.labels.get(row.label[place])!
  return {
    id: row.id[place],
    label,
    duration: row.end[place] - row.start[place],
    count: row.count[place],
  }
}
