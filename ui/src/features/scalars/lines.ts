import type { Schemas } from '@/api/client'
import { nearestIndex } from '@/lib/search'
import { extent } from '@/plot/ranges'

/** Tags that share a chart are told apart by their dashes, and runs by their colour. */
const DASHES = [[], [6, 5], [1, 4], [10, 4, 1, 4], [3, 7]]

/** Around the line of a group. `count` of its `runs` stand behind each place. */
export type Band = Omit<Schemas['GroupBand'], 'low' | 'high'> & Spread

/** For each place of a line, the least and the greatest of the values behind it. */
export interface Spread {
  low: number[]
  high: number[]
}

interface Places {
  x: number[]
  value: number[]
}

export interface Line {
  /** The run's name, or the group's number. */
  run: string | number
  tag: string
  label: string
  /** Undefined if the chart has only one tag. */
  dash?: number[]
  x: number[]
  step: number[]
  wallTime: (number | string)[]
  raw: number[]
  /** The smoothed values, or else the raw ones. */
  shown: number[]
  restarts: number[]
  stats: Schemas['SeriesStats']
  unplaced: number
  turns_back: boolean
  band?: Band
  /** Where a step has several values, the line is their mean. */
  spread?: Spread
  /** The indices of the points that stand beside the line. */
  results: number[]
  /** What resumes have replaced. */
  replaced: Places[]
}

export function captioned(name: string, tag: string, tags: string[], isAlone: boolean) {
  if (tags.length === 1) return { label: name }
  return {
    label: isAlone ? tag : `${name} · ${tag}`,
    dash: DASHES[tags.indexOf(tag) % DASHES.length],
  }
}

type Columns = Omit<Schemas['ReportLine'], 'count' | 'non_finite' | 'replaced_count'>

/** What it takes to draw a run's line, from the columns that the server sends. */
export function shapeOf(line: Columns) {
  const raw = line.value.map(Number)
  const { low, high, replaced } = line
  return {
    x: line.x ?? line.step,
    raw,
    shown: line.smoothed?.map(Number) ?? raw,
    spread: low && high ? { low: low.map(Number), high: high.map(Number) } : undefined,
    replaced: (replaced?.starts ?? []).map((start, index, starts) => ({
      x: replaced!.x.slice(start, starts[index + 1]),
      value: replaced!.value.slice(start, starts[index + 1]).map(Number),
    })),
  }
}

export function toLines(
  lines: Schemas['Line'][],
  tags: string[],
  labelOf: (run: string) => string,
): Line[] {
  const hasOneRun = lines.every(({ run }) => run === lines[0].run)
  return lines.map((line) => ({
    ...line,
    ...captioned(labelOf(line.run), line.tag, tags, hasOneRun),
    ...shapeOf(line),
    wallTime: line.wall_time,
  }))
}

/** `optimizer=Adam, rate=0.1` has no room in a legend, but `Adam, 0.1` has. */
const brief = (group: string) =>
  /=.*, .*=/.test(group) ? group.replace(/(^|, )[^,=]+=/g, '$1') : group

/** `groups` are the names of all groups, whose places decide the colours. */
export function bandLines(bands: Schemas['GroupBand'][], tags: string[], groups: string[]): Line[] {
  return bands.map((band) => {
    const middle = band.middle.map(Number)
    const [min, max] = extent(middle) ?? [null, null]
    const steps = { first_step: null, last_step: null, restarts: [], in_write_order: false }
    const leftOut = { superseded: 0, superseded_non_finite: 0, duplicates: 0 }
    const non_finite = band.non_finite.reduce((most, count) => Math.max(most, count), 0)
    return {
      ...captioned(`${brief(band.group)} (${band.runs})`, band.tag, tags, false),
      ...{ run: groups.indexOf(band.group), tag: band.tag, x: band.x, raw: middle, shown: middle },
      ...{ step: [], wallTime: [], restarts: [], unplaced: 0, turns_back: false },
      ...{ results: [], replaced: [] },
      stats: {
        ...steps,
        ...leftOut,
        count: middle.length,
        non_finite,
        last: band.middle.at(-1)!,
        min,
        max,
      },
      band: { ...band, low: band.low.map(Number), high: band.high.map(Number) },
    }
  })
}

export interface Reading {
  line: Line
  index: number
}

/** Each line's point nearest to a place on the x axis: NaN first, then from high to low. */
export function readingsAt(lines: Line[], x: number): Reading[] {
  const rank = ({ line, index }: Reading) =>
    Number.isNaN(line.shown[index]) ? Infinity : line.shown[index]
  return lines
    .filter((line) => line.x.length)
    .map((line) => ({ line, index: nearestIndex(line.x, x) }))
    .sort((a, b) => rank(b) - rank(a) || 0)
}
