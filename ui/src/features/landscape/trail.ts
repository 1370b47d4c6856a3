/** The training's path, as far as it has been played. */
import { dots, type Shape } from '@/plot/scene'
import type { Terrain } from './scale'

export type Projection = (x: number, y: number, loss: number) => [number, number]

const [INK, OUTLINE, HEAD] = ['#ffffff', '#1b2130', '#ff6b3d']
/** Numbers are left out where they would be nearer to each other than this. */
const LEAST_GAP = 22

/** The last point that has been reached. */
export const reached = ({ path }: Terrain, played: number) =>
  Math.floor(played * (path.length - 1) + 1e-9)

export function trail(terrain: Terrain, played: number, project: Projection): Shape[] {
  const pixels = terrain.path.map(({ x, y, loss }) => project(Number(x), Number(y), Number(loss)))
  if (!pixels.length) return marker(project(0, 0, Number(terrain.final_loss)))
  const last = reached(terrain, played)
  const [from, to] = [pixels[last], pixels[last + 1] ?? pixels[last]]
  const beyond = played * (pixels.length - 1) - last
  const head = from.map((start, axis) => start + (to[axis] - start) * beyond)
  const passed = pixels.slice(0, last + 1)
  const points = [...passed.flat(), ...head]
  const shapes: Shape[] = [
    { points: pixels.flat(), stroke: INK, dash: [2, 4], opacity: 0.6 },
    { points, stroke: OUTLINE, width: 4, opacity: 0.55 },
    { points, stroke: INK, width: 2 },
    dots(passed.flat(), OUTLINE, 8),
    dots(passed.flat(), INK, 6),
    ...marker(head),
  ]
  const labelled: number[][] = []
  for (const [at, [x, y]] of [...passed.entries()].reverse()) {
    if (labelled.some(([ox, oy]) => Math.hypot(x - ox, y - oy) < LEAST_GAP)) continue
    labelled.push([x, y])
    const text = String(terrain.path[at].number)
    shapes.push({ text, x: x + 7, y: y - 9, color: INK, halo: OUTLINE, bold: true })
  }
  return shapes
}

const marker = (point: number[]) => [dots(point, INK, 12), dots(point, HEAD, 8)]
