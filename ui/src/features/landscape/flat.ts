/** A landscape from above: as contours, or as a cell for each point. */
import { contours } from 'd3-contour'
import { scaleLinear } from 'd3-scale'
import { plot, type Plot, type Size } from '@/plot/axes'
import type { Range } from '@/plot/ranges'
import type { Shape, Theme } from '@/plot/scene'
import { colorOf, legend, LEGEND_WIDTH, type LossScale, type Terrain } from './scale'

const BANDS = 16

/** From a place in a grid, which may lie between two or beyond the last, to its coordinate. */
const along = (axis: number[]) => scaleLinear([...axis.keys()], axis)

export function flat(
  terrain: Terrain,
  size: Size,
  scale: LossScale,
  hasContours: boolean,
  theme: Theme,
): Plot {
  const [x, y] = [terrain.x, terrain.y].map((axis) => ({
    range: [axis[0], axis.at(-1)] as Range,
    unit: 'value' as const,
  }))
  const base = plot({ ...size, width: size.width - LEGEND_WIDTH + 14 }, x, y, theme)
  const [column, row] = [along(terrain.x), along(terrain.y)]
  const pixel = (i: number, j: number) => [base.x(column(i)), base.y(row(j))]
  const levels = terrain.losses.flat().map(scale.level)
  const width = terrain.x.length

  const cell = (at: number): Shape => {
    const [i, j, fill] = [at % width, Math.floor(at / width), colorOf(levels[at])]
    const corners = [
      [-1, -1],
      [1, -1],
      [1, 1],
      [-1, 1],
    ]
    const points = corners.flatMap(([di, dj]) => pixel(i + di / 2, j + dj / 2))
    return { points, fill, stroke: fill, width: 0.6, clipped: true }
  }
  const shapes = [...levels.keys()]
    .filter((at) => !hasContours || Number.isNaN(levels[at]))
    .map(cell)
  if (hasContours) {
    const thresholds = Array.from({ length: BANDS }, (_, band) => (band ? band / BANDS : -1))
    const heights = levels.map((level) => (Number.isNaN(level) ? 1 : level))
    const bands = contours().size([width, terrain.y.length]).thresholds(thresholds)(heights)
    // The library puts a value in the middle of its cell.
    const outline = (ring: number[][]) => [
      ...ring.flatMap(([i, j]) => pixel(i - 0.5, j - 0.5)),
      NaN,
      NaN,
    ]
    shapes.unshift(
      ...bands.map(({ coordinates }, band) => ({
        points: coordinates.flat().flatMap(outline),
        fill: colorOf((band + 0.5) / BANDS),
        stroke: colorOf((band + 0.5) / BANDS, 0.72),
        width: 0.8,
        clipped: true,
      })),
    )
  }
  return {
    ...base,
    ...size,
    shapes: [...base.shapes, ...shapes, ...legend(base.frame, scale, theme)],
  }
}
