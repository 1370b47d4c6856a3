/** Where the timeline's groups, tracks and counters stand, from top to bottom. */
import type { Schemas } from '@/api/client'

export const SIZES = { ruler: 40, group: 24, row: 17, counter: 38, gap: 4, labels: 180 }
/** A track that is deeper shows this many rows at first. */
const FIRST_ROWS = 24

interface Placed {
  /** What `toggled` calls it. */
  key: string
  name: string
  top: number
  height: number
}

export type Line = Placed &
  (
    | { sort: 'group'; isOpen: boolean }
    | { sort: 'track'; firstRow: number; rows: number; hiddenRows: number; isDeep: boolean }
    | { sort: 'counter'; counter: number; least: number; most: number }
  )

export interface Lines {
  all: Line[]
  height: number
  /** The top of each row of slices that is shown. */
  tops: Map<number, number>
}

export function linesOf(
  { tracks, counters }: Schemas['TimelineLayout'],
  toggled: Set<string>,
): Lines {
  const lines: Lines = { all: [], height: 0, tops: new Map() }
  function add(line: Line) {
    lines.all.push(line)
    lines.height += line.height
  }
  for (const group of new Set([...tracks, ...counters].map((one) => one.group))) {
    const isOpen = !toggled.has(group)
    add({ sort: 'group', key: group, name: group, top: lines.height, height: SIZES.group, isOpen })
    if (!isOpen) continue
    for (const { name, first_row: firstRow, rows: depth } of tracks.filter(
      (one) => one.group === group,
    )) {
      const [key, top, isDeep] = [String(firstRow), lines.height, depth > FIRST_ROWS]
      const rows = isDeep && !toggled.has(key) ? FIRST_ROWS : depth
      for (let row = 0; row < rows; row++)
        lines.tops.set(firstRow + row, top + SIZES.gap / 2 + row * SIZES.row)
      const height = rows * SIZES.row + SIZES.gap
      add({
        sort: 'track',
        key,
        name,
        top,
        height,
        firstRow,
        rows,
        hiddenRows: depth - rows,
        isDeep,
      })
    }
    counters.forEach(({ name, least, most, group: own, row: counter }) => {
      const place = { key: `c${counter}`, name, top: lines.height, height: SIZES.counter }
      if (own === group) add({ sort: 'counter', ...place, counter, least, most })
    })
  }
  return lines
}

/** In a merged timeline these are folded at first, so that the devices stand close together. */
export function hostGroups({ tracks }: Schemas['TimelineLayout']): string[] {
  const devices = new Set(tracks.filter((one) => !one.is_host).map((one) => one.group))
  const groups = new Set(tracks.map((one) => one.group))
  return devices.size ? [...groups].filter((group) => !devices.has(group)) : []
}

/** What has to be toggled for a row to be shown. */
export function hiding(
  { tracks }: Schemas['TimelineLayout'],
  toggled: Set<string>,
  row: number,
): string[] {
  const track = tracks.find((one) => row >= one.first_row && row < one.first_row + one.rows)
  if (!track) return []
  const isCut = row - track.first_row >= FIRST_ROWS && !toggled.has(String(track.first_row))
  return [
    ...(toggled.has(track.group) ? [track.group] : []),
    ...(isCut ? [String(track.first_row)] : []),
  ]
}

export const between = ({ all }: Lines, top: number, bottom: number) =>
  all.filter((line) => line.top < bottom && line.top + line.height > top)
