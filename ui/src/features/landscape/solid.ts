/** A landscape as a surface in space. Its tiles are painted from the back to the front. */
import { scaleLinear } from 'd3-scale'
import { ticks, type Plot, type Size } from '@/plot/axes'
import type { Shape, Theme } from '@/plot/scene'
import { colorOf, legend, LEGEND_WIDTH, type LossScale, type Terrain } from './scale'
import type { Projection } from './trail'

export interface Camera {
  turn: number
  tilt: number
}

/** Of the box whose floor runs from −1 to 1 both ways. */
const HEIGHT = 1.2
const MARGIN = 22

export function solid(
  terrain: Terrain,
  size: Size,
  scale: LossScale,
  camera: Camera,
  theme: Theme,
): Plot & { project: Projection } {
  const frame = { left: 0, top: 10, right: size.width - LEGEND_WIDTH, bottom: size.height - 24 }
  const [turn, tilt] = [camera.turn, camera.tilt].map((degrees) => (degrees * Math.PI) / 180)
  const [sin, cos] = [Math.sin(turn), Math.cos(turn)]
  const depth = (u: number, v: number) => u * sin + v * cos
  // The zoom allows for the floor's diagonal, so that it stays the same while the view turns.
  const tall = 2 * Math.SQRT2 * Math.sin(tilt) + HEIGHT * Math.cos(tilt)
  const zoom = Math.min(
    (frame.right - 2 * MARGIN) / (2 * Math.SQRT2),
    (size.height - 2 * MARGIN) / tall,
  )
  const pixel = (u: number, v: number, level: number): [number, number] => [
    frame.right / 2 + zoom * (u * cos - v * sin),
    size.height / 2 -
      zoom * (depth(u, v) * Math.sin(tilt) + (level - 0.5) * HEIGHT * Math.cos(tilt)),
  ]
  const [x, y] = [terrain.x, terrain.y].map((axis) => scaleLinear([axis[0], axis.at(-1)!], [-1, 1]))
  const [us, vs] = [terrain.x.map(x), terrain.y.map(y)]
  const levels = terrain.losses.map((row) => row.map(scale.level))
  const clamped = (level: number) => (Number.isNaN(level) ? 1 : Math.min(level, 1))

  const tiles = vs.slice(1).flatMap((_, j) =>
    us.slice(1).map((_, i) => {
      const corners = [
        [i, j],
        [i + 1, j],
        [i + 1, j + 1],
        [i, j + 1],
      ]
      const [a, b, c, d] = corners.map(([column, row]) => levels[row][column])
      const slope = ((b + c - a - d) * us.length * cos - (c + d - a - b) * vs.length * sin) / 4
      const [level, light] = [(a + b + c + d) / 4, 0.9 + 0.1 * Math.tanh(slope || 0)]
      const points = corners.flatMap(([column, row]) =>
        pixel(us[column], vs[row], clamped(levels[row][column])),
      )
      const stroke = colorOf(level, us.length > 64 ? light : light * 0.8)
      return {
        depth: depth(us[i], vs[j]),
        shape: { points, fill: colorOf(level, light), stroke, width: 0.6 },
      }
    }),
  )

  const floor: Shape[] = []
  const [frontU, frontV] = [sin > 0 ? -1 : 1, cos > 0 ? -1 : 1]
  for (const [place, isX] of [
    [x, true],
    [y, false],
  ] as const) {
    for (const { value, label } of ticks(
      { range: place.domain() as [number, number], unit: 'value' },
      4,
    )) {
      const at = (other: number) =>
        isX ? pixel(place(value), other * frontV, 0) : pixel(other * frontU, place(value), 0)
      const [left, top] = at(1.14)
      floor.push({ points: [...at(-1), ...at(1)], stroke: theme.border })
      floor.push({ text: label, x: left, y: top, color: theme.muted, anchor: 'middle' })
    }
  }
  const rim = [
    [-1, -1],
    [1, -1],
    [1, 1],
    [-1, 1],
    [-1, -1],
  ].flatMap(([u, v]) => pixel(u, v, 0))
  return {
    ...size,
    frame,
    theme,
    x,
    y,
    project: (atX, atY, loss) => pixel(x(atX), y(atY), clamped(scale.level(loss))),
    shapes: [
      ...floor,
      { points: rim, stroke: theme.muted, opacity: 0.6 },
      ...tiles.sort((a, b) => b.depth - a.depth).map(({ shape }) => shape),
      ...legend(frame, scale, theme),
    ],
  }
}
