/** Finding items of a picture by place. */
import type { Picture, Placed } from './scene'

/** The innermost. */
export const itemAt = (picture: Picture, x: number, y: number) =>
  [...picture.items.values()].findLast(
    ({ box }) => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom,
  )

/** An open box is where its title is. */
const pointOf = ({ box, caption }: Placed) => [
  box.left + caption.width / 2,
  box.top + caption.height / 2,
]

/** The nearest item in a direction. Straying sideways costs more than going on. */
export function itemTowards(picture: Picture, from: Placed, dx: number, dy: number) {
  const [x0, y0] = pointOf(from)
  let [best, least]: [Placed | undefined, number] = [undefined, Infinity]
  for (const item of picture.items.values()) {
    const [x, y] = pointOf(item)
    const [ahead, aside] = [(x - x0) * dx + (y - y0) * dy, Math.abs((x - x0) * dy + (y - y0) * dx)]
    const cost = ahead + aside * (dy ? 0.25 : 4)
    if (ahead > 12 && cost < least) [best, least] = [item, cost]
  }
  return best
}
