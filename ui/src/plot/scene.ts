/**
 * A drawing is a list of shapes. The same list is painted on a canvas and written as SVG, so a
 * download shows exactly what the screen does.
 */

export interface Theme {
  surface: string
  grid: string
  border: string
  text: string
  muted: string
  warning: string
  danger: string
  accent: string
  font: string
}

export interface Box {
  left: number
  top: number
  right: number
  bottom: number
}

export interface Path {
  /** x and y in turn. A pair with a NaN lifts the pen. */
  points: number[]
  stroke?: string
  fill?: string
  width?: number
  dash?: number[]
  opacity?: number
  /** Cut off at the drawing's frame. */
  clipped?: boolean
}

export interface Label {
  text: string
  x: number
  y: number
  color: string
  anchor?: 'start' | 'middle' | 'end'
  bold?: boolean
  size?: number
  /** Its measured width. A file that is opened with another font keeps to it. */
  length?: number
  opacity?: number
  /** The colour of an outline that keeps the text readable over lines. */
  halo?: string
}

/** A rectangle with round corners. */
export interface Plate extends Omit<Path, 'points' | 'clipped'> {
  box: Box
  radius: number
}

export type Shape = Path | Label | Plate

export interface Drawing {
  width: number
  height: number
  frame: Box
  shapes: Shape[]
  theme: Theme
}

export const FONT_SIZE = 11

/** Calls `visit` for each point, and says whether the pen was lifted before it. */
function trace(points: number[], visit: (x: number, y: number, isStart: boolean) => void) {
  for (let i = 0, isStart = true; i < points.length; i += 2) {
    const isGap: boolean = Number.isNaN(points[i] + points[i + 1])
    if (!isGap) visit(points[i], points[i + 1], isStart)
    isStart = isGap
  }
}

export function paint(canvas: HTMLCanvasElement, drawing: Drawing, scale: number) {
  const { frame, theme } = drawing
  canvas.width = Math.round(drawing.width * scale)
  canvas.height = Math.round(drawing.height * scale)
  const pen = canvas.getContext('2d')!
  pen.scale(scale, scale)
  pen.fillStyle = theme.surface
  pen.fillRect(0, 0, drawing.width, drawing.height)
  paintShapes(pen, drawing.shapes, theme, frame)
}

/** `frame` is where the shapes that ask for it are cut off. */
export function paintShapes(
  pen: CanvasRenderingContext2D,
  shapes: Shape[],
  theme: Theme,
  frame: Box,
) {
  pen.lineJoin = pen.lineCap = 'round'
  pen.textBaseline = 'middle'
  let isClipped = false
  for (const shape of shapes) {
    // Clipping is costly, so it is switched only between shapes that differ in it.
    if (isClipped !== ('clipped' in shape && !!shape.clipped)) {
      isClipped = !isClipped
      if (isClipped) clipTo(pen, frame)
      else pen.restore()
    }
    if ('text' in shape) paintLabel(pen, shape, theme)
    else paintPath(pen, shape)
  }
}

function clipTo(pen: CanvasRenderingContext2D, { left, top, right, bottom }: Box) {
  pen.save()
  pen.beginPath()
  pen.rect(left, top, right - left, bottom - top)
  pen.clip()
}

export const fontOf = ({ bold, size = FONT_SIZE }: Partial<Label>, theme: Theme) =>
  `${bold ? 600 : 400} ${size}px ${theme.font}`

function paintLabel(pen: CanvasRenderingContext2D, label: Label, theme: Theme) {
  pen.globalAlpha = label.opacity ?? 1
  pen.font = fontOf(label, theme)
  pen.fillStyle = label.color
  pen.textAlign = label.anchor === 'middle' ? 'center' : (label.anchor ?? 'start')
  if (label.halo) {
    ;[pen.strokeStyle, pen.lineWidth] = [label.halo, 3.5]
    pen.setLineDash([])
    pen.strokeText(label.text, label.x, label.y)
  }
  pen.fillText(label.text, label.x, label.y)
}

function paintPath(pen: CanvasRenderingContext2D, path: Path | Plate) {
  pen.globalAlpha = path.opacity ?? 1
  pen.beginPath()
  if ('box' in path) {
    const { left, top, right, bottom } = path.box
    pen.roundRect(left, top, right - left, bottom - top, path.radius)
  } else trace(path.points, (x, y, isStart) => (isStart ? pen.moveTo(x, y) : pen.lineTo(x, y)))
  if (path.fill) {
    pen.fillStyle = path.fill
    pen.fill()
  }
  if (path.stroke) {
    pen.strokeStyle = path.stroke
    pen.lineWidth = path.width ?? 1
    pen.setLineDash(path.dash ?? [])
    pen.stroke()
  }
}

/** XML cannot hold control characters at all. */
const escaped = (text: string) =>
  text.replace(/\p{Cc}/gu, ' ').replace(/[<>&"]/g, (c) => `&#${c.charCodeAt(0)};`)

export function toSvg({ width, height, frame, shapes, theme }: Drawing): string {
  const size = `width="${frame.right - frame.left}" height="${frame.bottom - frame.top}"`
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}"`,
    ` font-family="${escaped(theme.font)}" font-size="${FONT_SIZE}" stroke-linejoin="round" stroke-linecap="round">`,
    `<clipPath id="frame"><rect x="${frame.left}" y="${frame.top}" ${size}/></clipPath>`,
    `<rect width="100%" height="100%" fill="${theme.surface}"/>`,
    ...shapes.map((shape) => ('text' in shape ? svgLabel(shape) : svgPath(shape))),
    '</svg>',
  ].join('\n')
}

function svgLabel(label: Label): string {
  const { text, x, y, color, anchor = 'start', bold, halo, size = FONT_SIZE, opacity = 1 } = label
  const font = `font-weight="${bold ? 600 : 400}" font-size="${size}"`
  const style = `fill="${color}" opacity="${opacity}" text-anchor="${anchor}" ${font}`
  const outline = halo ? ` stroke="${halo}" stroke-width="3.5" paint-order="stroke"` : ''
  const length = label.length
    ? ` textLength="${label.length.toFixed(1)}" lengthAdjust="spacingAndGlyphs"`
    : ''
  return `<text x="${x}" y="${y}"${length} dominant-baseline="central" ${style}${outline}>${escaped(text)}</text>`
}

function svgPath(path: Path | Plate): string {
  const { fill, stroke, width = 1, dash, opacity = 1 } = path
  const style = `fill="${fill ?? 'none'}" stroke="${stroke ?? 'none'}" stroke-width="${width}" opacity="${opacity}"`
  const dashes = dash?.length ? ` stroke-dasharray="${dash.join(' ')}"` : ''
  if ('box' in path) {
    const { left, top, right, bottom } = path.box
    const place = `x="${left}" y="${top}" width="${right - left}" height="${bottom - top}"`
    return `<rect ${place} rx="${path.radius}" ${style}${dashes}/>`
  }
  let data = ''
  trace(
    path.points,
    (x, y, isStart) => (data += `${isStart ? 'M' : 'L'}${x.toFixed(2)} ${y.toFixed(2)}`),
  )
  return `<path d="${data}" ${style}${dashes}${path.clipped ? ' clip-path="url(#frame)"' : ''}/>`
}

/** Dots, as strokes too short to see anything of but their round ends. */
export function dots(points: number[], color: string, diameter: number): Path {
  const strokes: number[] = []
  trace(points, (x, y) => strokes.push(x, y, x + 0.01, y, NaN, NaN))
  return { points: strokes, stroke: color, width: diameter }
}
