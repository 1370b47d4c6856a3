/** A column as an axis. Numbers take one stretch of it, and every other value a slot of its own. */
import { scaleLinear, scaleLog } from 'd3-scale'
import type { Brush } from '@/lib/brushes'
import { cellText, isNonFinite, type Cell } from '@/lib/cells'
import { naturallySorted } from '@/lib/names'
import { ticks, type Tick } from '@/plot/axes'
import { extent, padded, type Range } from '@/plot/ranges'

/** Positive numbers that span this factor get a logarithmic scale. */
const WIDE_SPAN = 50
/** So few distinct numbers are marked themselves, in place of round ones. */
const FEW_VALUES = 6

export interface Dimension {
  column: string
  isLog: boolean
  canBeLog: boolean
  /** A cell's place, from 0 to 1. */
  share: (cell: Cell) => number
  /** At most about `count`, with places from 0 to 1. */
  ticks: (count: number) => Tick[]
  /** What lies between two places; undefined if nothing can. */
  brush: (from: number, to: number) => Brush | undefined
  /** The places that a brush covers. */
  span: (brush: Brush) => Range | undefined
}

/** A run's tags are one text here. */
const plain = (cell: Cell) => (Array.isArray(cell) ? cell.join(', ') : cell)
const keyOf = (cell: Cell) => `${typeof plain(cell)} ${plain(cell)}`

export function dimension(column: string, cells: Cell[], flipsScale = false): Dimension {
  const numbers = cells.filter((cell) => typeof cell === 'number')
  const distinct = [...new Set(numbers)].sort((a, b) => a - b)
  const ends = extent(numbers)
  const canBeLog = !!ends && ends[0] > 0 && ends[0] < ends[1]
  const isLog = canBeLog && ends[1] / ends[0] >= WIDE_SPAN !== flipsScale

  const others = new Map(
    cells.filter((c) => typeof c !== 'number').map((c) => [keyOf(c), plain(c)]),
  )
  const isOdd = (key: string) => others.get(key) === undefined || isNonFinite(others.get(key))
  const keys = naturallySorted([...others.keys()]).sort(
    (a, b) => Number(isOdd(b)) - Number(isOdd(a)),
  )
  const slotted = ends ? Math.min(keys.length * 0.1, 0.5) : 1
  const slots = new Map(keys.map((key, index) => [key, (slotted * (index + 0.5)) / keys.length]))

  const range = padded(ends ?? [0, 1], isLog, 0.04)
  const scale = isLog ? scaleLog(range, [slotted, 1]) : scaleLinear(range, [slotted, 1])
  const share = (cell: Cell) =>
    typeof cell === 'number' ? scale(cell) : (slots.get(keyOf(cell)) ?? NaN)

  function numberTicks(count: number): Tick[] {
    if (!ends) return []
    if (distinct.length <= FEW_VALUES)
      return distinct.map((value) => ({ value, label: cellText(value) }))
    const isWhole = distinct.every(Number.isInteger)
    return ticks({ range, unit: isWhole ? 'count' : 'value', isLog }, count)
  }

  /** With few digits, but never so few that a run changes sides. */
  function rounded(place: number): number {
    const exact = scale.invert(place)
    const rank = (limit: number) =>
      distinct.filter((value) => value <= limit).length +
      distinct.filter((value) => value < limit).length
    const tries = [2, 3, 4, 6, 9].map((digits) => Number(exact.toPrecision(digits)))
    return (
      tries.find((short) => rank(short) === rank(exact) && Math.abs(scale(short) - place) < 0.01) ??
      exact
    )
  }

  return {
    ...{ column, isLog, canBeLog, share },
    ticks(count) {
      const marked = [
        ...keys.map((key) => ({ value: slots.get(key)!, label: cellText(others.get(key)) })),
        ...numberTicks(count).map(({ value, label }) => ({ value: scale(value), label })),
      ]
      let free = -Infinity
      return marked.filter(({ value }) => value >= free && (free = value + 0.3 / count))
    },
    brush(from, to) {
      const inside = keys
        .filter((key) => slots.get(key)! >= from && slots.get(key)! <= to)
        .map((key) => others.get(key))
      const hasNumbers = ends && to > slotted
      if (!hasNumbers && !inside.length) return undefined
      return {
        column,
        range: hasNumbers ? [rounded(Math.max(from, slotted)), rounded(to)] : undefined,
        values: inside.filter((cell) => cell !== undefined),
        missing: inside.includes(undefined) || undefined,
      }
    },
    span({ range: brushed = [], values, missing }) {
      const room = slotted / Math.max(keys.length, 1) / 3
      const slots = [...values, ...(missing ? [undefined] : [])]
        .map(share)
        .flatMap((at) => [at - room, at + room])
      const places = extent([
        ...slots,
        ...brushed.map((end) => (isLog && end <= 0 ? slotted : scale(end))),
      ])
      return places && [Math.max(places[0], 0), Math.min(places[1], 1)]
    },
  }
}
