import type { Plot } from './axes'
import type { Path } from './scene'

/** Marks closer than this would melt into a bar. */
const LEAST_GAP = 11
const SIZE = 3.5

/** A cross for NaN and a triangle for each infinity, at the top or the bottom of the frame. */
export function nonFiniteMarks(
  { x, frame }: Plot,
  xs: number[],
  values: number[],
  color: string,
): Path[] {
  const marks: Path[] = []
  const lastAt = new Map<number, number>()
  values.forEach((value, index) => {
    if (Number.isFinite(value)) return
    const at = x(xs[index])
    const isInside = at >= frame.left - 0.5 && at <= frame.right + 0.5
    if (!isInside || at - (lastAt.get(value) ?? -Infinity) < LEAST_GAP) return
    lastAt.set(value, at)
    const [left, right, y] = [at - SIZE, at + SIZE, value < 0 ? frame.bottom - SIZE - 1 : frame.top]
    if (Number.isNaN(value)) {
      const points = [left, y - SIZE, right, y + SIZE, NaN, NaN, left, y + SIZE, right, y - SIZE]
      marks.push({ points, stroke: color, width: 1.75 })
    } else {
      const tip = Math.sign(value) * (SIZE + 0.5)
      marks.push({ points: [left - 1, y + tip, right + 1, y + tip, at, y - tip], fill: color })
    }
  })
  return marks
}

/** A dashed line with a small flag, where a training began again. */
export function restartMark({ x, frame }: Plot, place: number, color: string): Path[] {
  const at = Math.round(x(place)) + 0.5
  return [
    { points: [at, frame.top, at, frame.bottom], stroke: color, dash: [2, 4], clipped: true },
    {
      points: [at, frame.top, at + 8, frame.top + 4, at, frame.top + 8],
      fill: color,
      clipped: true,
    },
  ]
}

/** A line with a diamond on the axis, where the doctor has found something. */
export function findingMark({ x, frame }: Plot, place: number, color: string): Path[] {
  const [at, y, size] = [Math.round(x(place)) + 0.5, frame.bottom, SIZE + 1.5]
  if (!(at >= frame.left && at <= frame.right + 1)) return []
  return [
    { points: [at, frame.top, at, y], stroke: color, opacity: 0.35 },
    { points: [at - size, y, at, y - size, at + size, y, at, y + size], fill: color },
  ]
}
