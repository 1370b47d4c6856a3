/** Which part of the picture is on screen. A point of the picture is at `point * scale + shift`. */
import type { Size } from '@/plot/axes'
import type { Box } from '@/plot/scene'

export interface Viewport {
  x: number
  y: number
  scale: number
}

const [LEAST_SCALE, MOST_SCALE] = [0.002, 3]
const READABLE = 0.75
const MARGIN = 24

export const onScreen = ({ x, y, scale }: Viewport, box: Box): Box => ({
  left: box.left * scale + x,
  top: box.top * scale + y,
  right: box.right * scale + x,
  bottom: box.bottom * scale + y,
})

export const inView = ({ x, y, scale }: Viewport, { width, height }: Size): Box => ({
  left: -x / scale,
  top: -y / scale,
  right: (width - x) / scale,
  bottom: (height - y) / scale,
})

export const grown = ({ left, top, right, bottom }: Box, by: number): Box => ({
  left: left - by,
  top: top - by,
  right: right + by,
  bottom: bottom + by,
})

export const overlaps = (a: Box, b: Box) =>
  a.left <= b.right && b.left <= a.right && a.top <= b.bottom && b.top <= a.bottom

export const moved = (view: Viewport, dx: number, dy: number): Viewport => ({
  ...view,
  x: view.x + dx,
  y: view.y + dy,
})

/** The point of the screen at `x`, `y` stays where it is. */
export function zoomed(view: Viewport, factor: number, x: number, y: number): Viewport {
  const scale = Math.min(Math.max(view.scale * factor, LEAST_SCALE), MOST_SCALE)
  const ratio = scale / view.scale
  return { x: x - (x - view.x) * ratio, y: y - (y - view.y) * ratio, scale }
}

export const centred = (scale: number, x: number, y: number, screen: Size): Viewport => ({
  x: screen.width / 2 - x * scale,
  y: screen.height / 2 - y * scale,
  scale,
})

export function fitted(picture: Size, screen: Size): Viewport {
  const scale = Math.min(screen.width / picture.width, screen.height / picture.height, 1.15)
  return centred(scale, picture.width / 2, picture.height / 2, screen)
}

/** All of it if that can still be read, and otherwise its beginning, above its main item. */
export function opening(picture: Size, screen: Size, main: Box): Viewport {
  const whole = fitted(picture, screen)
  if (whole.scale >= READABLE) return whole
  const fits = picture.width * READABLE <= screen.width
  const x = fits ? picture.width / 2 : (main.left + main.right) / 2
  return { ...centred(READABLE, x, 0, screen), y: 0 }
}

/** Moved as little as it takes to show a box. One that is larger than the screen shows its corner. */
export function showing(view: Viewport, box: Box, screen: Size): Viewport {
  const { left, top, right, bottom } = onScreen(view, box)
  const shift = (low: number, high: number, room: number) =>
    Math.max(Math.min(room - MARGIN - high, 0), MARGIN - low)
  return moved(view, shift(left, right, screen.width), shift(top, bottom, screen.height))
}

export function revealing(view: Viewport, box: Box, screen: Size): Viewport {
  const [x, y] = [(box.left + box.right) / 2, (box.top + box.bottom) / 2]
  return showing(centred(Math.max(view.scale, READABLE), x, y, screen), box, screen)
}
