/** The colours of a heat map. */
import { scaleLinear } from 'd3-scale'

/** From dark violet to yellow for values of one sign; blue and red around zero for both signs. */
const SEQUENTIAL = ['#440154', '#3b528b', '#21918c', '#5ec962', '#fde725']
const DIVERGING = ['#1b5aa6', '#7fb3dc', '#f6f6f4', '#f0a077', '#b11f2b']
export const NON_FINITE_COLOR = '#ff00d4'
const LEVELS = 255

export interface Heat {
  low: number
  high: number
  stops: string[]
  /** Red, green and blue, from 0 to 255. */
  rgb: (value: number) => number[]
}

export function heatOf(min: number | null, max: number | null): Heat {
  const isSigned = (min ?? 0) < 0 && (max ?? 0) > 0
  const reach = Math.max(-(min ?? 0), max ?? 0)
  const [low, high] = isSigned ? [-reach, reach] : [min ?? 0, max ?? 0]
  const stops = isSigned ? DIVERGING : SEQUENTIAL
  const blend = scaleLinear(
    stops.map((_, i) => (i * (LEVELS - 1)) / (stops.length - 1)),
    stops,
  )
  const table = Array.from({ length: LEVELS }, (_, level) =>
    blend(level).match(/\d+/g)!.map(Number),
  )
  const rgb = (value: number) => {
    if (!Number.isFinite(value)) return [255, 0, 212]
    const share = high > low ? (value / 2 - low / 2) / (high / 2 - low / 2) : 0.5
    return table[Math.round(Math.min(Math.max(share, 0), 1) * (LEVELS - 1))]
  }
  return { low, high, stops, rgb }
}

/** A pixel for each cell. */
export function paintCells(
  canvas: HTMLCanvasElement,
  cells: (number | string)[],
  columns: number,
  heat: Heat,
) {
  const image = new ImageData(columns, cells.length / columns)
  cells.forEach((cell, index) => image.data.set([...heat.rgb(Number(cell)), 255], index * 4))
  canvas.width = image.width
  canvas.height = image.height
  canvas.getContext('2d')!.putImageData(image, 0, 0)
}
