/** A Marey chart: time runs along x, each rank has a band, and lines join a collective's ranks. */
import type { Schemas } from '@/api/client'
import { plot, type Plot, type Size } from '@/plot/axes'
import type { Range } from '@/plot/ranges'
import type { Path, Theme } from '@/plot/scene'
import { PART_COLORS } from '../palette'

type Journey = Schemas['Journey']

export const MAREY_COLORS = {
  own: PART_COLORS.compute,
  wait: PART_COLORS.idle,
  transfer: PART_COLORS.communication,
}
const THICKEST = 34
/** More lines than this would hide the bands. */
const MOST_JOINTS = 1500

export function drawMarey(
  size: Size,
  journeys: Journey[],
  window: Range | undefined,
  labelOf: (journey: Journey) => string,
  theme: Theme,
): Plot {
  const stride = Math.ceil(journeys.length / Math.max(size.height / 20, 1))
  const range = window ?? [0, Math.max(1, ...journeys.map((one) => one.end_ns))]
  const result = plot(
    size,
    { range, unit: 'nanoseconds' },
    { range: [journeys.length - 0.5, -0.5], unit: 'count' },
    theme,
    journeys.flatMap((one, value) => (value % stride ? [] : { value, label: labelOf(one) })),
  )
  const { x, y } = result
  const pitch = y(1) - y(0)
  const half = Math.min(pitch * (pitch < 5 ? 1 : 0.6), THICKEST) / 2
  const [own, wait, transfer] = Object.values(MAREY_COLORS).map((fill): Path => ({
    points: [],
    fill,
    clipped: true,
  }))
  const bar = ({ points }: Path, from: number, to: number, top: number, bottom: number) =>
    points.push(x(from), top, x(to), top, x(to), bottom, x(from), bottom, NaN, NaN)

  const joints = new Map<number, { time: number; middle: number }[]>()
  journeys.forEach((one, place) => {
    const middle = y(place)
    bar(own, one.start_ns, one.end_ns, middle - half, middle + half)
    one.starts.forEach((start, call) => {
      if (start > range[1] || one.ends[call] < range[0]) return
      const top = one.awaited[call] ? middle - half : middle + half / 2
      bar(wait, start, start + one.waits[call], top, middle + half)
      bar(transfer, start + one.waits[call], one.ends[call], top, middle + half)
      // What is received arrives at the call's end. In all else it is the start that differs.
      const time = one.kinds[call] === 'recv' ? one.ends[call] : start
      const key = one.collectives[call]
      joints.set(key, [...(joints.get(key) ?? []), { time, middle }])
    })
  })
  const shared = [...joints.values()].filter((stops) => stops.length > 1)
  const points = shared.flatMap((stops) => [
    ...stops.flatMap(({ time, middle }) => [x(time), middle]),
    NaN,
    NaN,
  ])
  const lines =
    points.length / 2 > MOST_JOINTS
      ? []
      : [{ points, stroke: theme.text, opacity: 0.55, clipped: true }]
  return { ...result, shapes: [...result.shapes, own, wait, transfer, ...lines] }
}

/** The rank and its call at a point. One that the rank stands still for goes before the others. */
export function callAt(journeys: Journey[], time: number, place: number) {
  const journey = journeys[Math.min(Math.max(Math.round(place), 0), journeys.length - 1)]
  const calls = journey.starts.flatMap((start, call) =>
    start <= time && time <= journey.ends[call] ? call : [],
  )
  return { journey, call: calls.find((call) => journey.awaited[call]) ?? calls.at(0) }
}
