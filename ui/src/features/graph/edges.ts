/** An edge as shapes. */
import { mixed } from '@/lib/colors'
import type { Theme } from '@/plot/scene'
import type { Piece } from './scene'
import { grown } from './viewport'

interface Style {
  label: string
  halo: string
  /** From 0 to 1. A paler colour, unlike opacity, does not darken where edges share a lane. */
  strength: number
  dash?: number[]
  hasHead: boolean
}

const CURVE_STEPS = 16
const HEAD = 7

export function edgePiece(corners: number[], theme: Theme, style: Style): Piece {
  const { label, halo, strength, dash, hasHead } = style
  const color = mixed(theme.surface, theme.muted, strength)
  const [xs, ys] = [0, 1].map((axis) => corners.filter((_, i) => i % 2 === axis))
  const [x, y] = corners.slice(-2)
  const back = y + (ys.findLast((other) => Math.abs(other - y) > 0.01)! > y ? HEAD : -HEAD)
  // The line must arrive upright, behind its head.
  const isSteep = hasHead && Math.abs(ys.at(-2)! - y) < HEAD
  const points = curved(isSteep ? [...corners.slice(0, -3), back, x, y] : corners)
  const head = { points: [x, y, x - HEAD / 2, back, x + HEAD / 2, back, x, y], fill: color }
  const tone = mixed(theme.surface, theme.muted, strength / 0.85)
  const [left, right] = [Math.min(...xs), Math.max(...xs) + 7 * label.length]
  return {
    bounds: grown({ left, top: Math.min(...ys), right, bottom: Math.max(...ys) }, 8),
    shapes: [{ points, stroke: color, width: 1.2, dash }, ...(hasHead ? [head] : [])],
    details: label
      ? [{ text: label, x: xs[0] + 8, y: ys[0] + 11, color: tone, size: 9.5, halo }]
      : [],
  }
}

/** Each step sideways becomes an S that leaves and arrives upright. */
function curved(corners: number[]): number[] {
  const points = corners.slice(0, 2)
  for (let i = 2; i < corners.length; i += 2) {
    const [x0, y0, x1, y1] = corners.slice(i - 2, i + 2)
    const steps = Math.abs(x1 - x0) < 0.5 || y0 === y1 ? 1 : CURVE_STEPS
    for (let step = 1; step <= steps; step++) {
      const t = step / steps
      points.push(
        x0 + (x1 - x0) * t * t * (3 - 2 * t),
        y0 + (y1 - y0) * t * (1.5 - 1.5 * t + t * t),
      )
    }
  }
  return points
}
