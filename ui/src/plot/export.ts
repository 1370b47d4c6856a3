import { download, downloadCanvas } from '@/lib/download'
import { paint, toSvg, type Drawing, type Shape } from './scene'

export interface LegendEntry {
  label: string
  color: string
  dash?: number[]
}

export const EXPORT_SIZE = { width: 900, height: 480 }
const LINE_HEIGHT = 18
/** Browsers make no larger canvas. */
const [LONGEST_SIDE, MOST_PIXELS] = [16_000, 100e6]

/** Saves a drawing with a title, a legend and notes below it. */
export function downloadDrawing(
  drawing: Drawing,
  format: 'png' | 'svg',
  title: string,
  legend: LegendEntry[] = [],
  notes: string[] = [],
) {
  const { theme, frame } = drawing
  const x = frame.left
  const y = (line: number) => drawing.height + LINE_HEIGHT * (line + 0.5)
  const caption: Shape[] = [
    { text: title, x, y: y(0), color: theme.text, bold: true },
    ...legend.flatMap(({ label, color, dash }, index) => [
      { points: [x, y(index + 1), x + 20, y(index + 1)], stroke: color, width: 2, dash },
      { text: label, x: x + 28, y: y(index + 1), color: theme.text },
    ]),
    ...notes.map((text, index) => ({
      text,
      x,
      y: y(legend.length + index + 1),
      color: theme.muted,
    })),
  ]
  const whole = {
    ...drawing,
    height: y(legend.length + notes.length + 1),
    shapes: [...drawing.shapes, ...caption],
  }
  if (format === 'svg')
    return download(new Blob([toSvg(whole)], { type: 'image/svg+xml' }), title, 'svg')
  const canvas = document.createElement('canvas')
  const { width, height } = whole
  const fitting = [
    LONGEST_SIDE / width,
    LONGEST_SIDE / height,
    (MOST_PIXELS / width / height) ** 0.5,
  ]
  paint(canvas, whole, Math.min(2, ...fitting))
  downloadCanvas(canvas, title)
}
