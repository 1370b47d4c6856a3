/** Edges run straight down through a row, and bend only between rows, so that none crosses a box. */
import type { Link } from './links'

/** A member, by its middle. */
export interface Spot {
  x: number
  y: number
  width: number
  height: number
}

export interface Route {
  /** x and y in turn. */
  corners: number[]
  /** It takes a lane at the side. */
  isAside: boolean
}

/** A level on its own, from its box's top left corner. */
export interface Inside {
  width: number
  height: number
  spots: Map<number, Spot>
  entries: number[]
  exits: number[]
  routes: Route[]
}

export const [HEADER, SIDE, GAP] = [40, 16, 26]

export class Router {
  /** Half the height of each row, by the y of its middle. */
  private readonly halves = new Map<number, number>()

  constructor(
    private readonly own: Omit<Inside, 'routes'>,
    private readonly insides: Map<number, Inside>,
  ) {
    for (const { y, height } of own.spots.values())
      this.halves.set(Math.round(y), Math.max(height / 2, this.half(y)))
  }

  /** By way of dagre's points. Those between rows are of no use. */
  through(link: Link, points: number[][]): number[] {
    const [from, to] = [link.source, link.target].map((id) => this.own.spots.get(id))
    if (from && from === to) return loop(from)
    const way = from && to && to.y < from.y ? -1 : 1
    const middle = points
      .filter(([, y]) => this.half(y))
      .flatMap(([x, y]) => [x, y - way * this.half(y), x, y + way * this.half(y)])
    const start = this.start(link, way, middle[0] ?? to?.x ?? this.own.exits[link.entry!])
    const end = this.end(link, way, middle.at(-2) ?? from?.x ?? this.own.entries[link.exit!])
    return [...start, ...middle, ...end]
  }

  /** Along a lane at the side. */
  along(link: Link, x: number): number[] {
    const [start, end] = [this.start(link, 1, x), this.end(link, 1, x)]
    const [top, bottom] = [start[3] + GAP, end[1] - GAP]
    return top <= bottom ? [...start, x, top, x, bottom, ...end] : [...start, ...end]
  }

  private start({ source, exit }: Link, way: number, towards: number): number[] {
    const [spot, port] = [this.own.spots.get(source), exit ?? -1]
    if (!spot) return [this.own.entries[port], 0, this.own.entries[port], HEADER - 4]
    const x = attachment(spot, way, towards, this.insides.get(source)?.exits[port])
    return [x, spot.y + (way * spot.height) / 2, x, spot.y + way * this.half(spot.y)]
  }

  private end({ target, entry }: Link, way: number, towards: number): number[] {
    const [spot, port, { exits, height }] = [this.own.spots.get(target), entry ?? -1, this.own]
    if (!spot) return [exits[port], height - 3, exits[port], height]
    const x = attachment(spot, way, towards, this.insides.get(target)?.entries[port])
    return [x, spot.y - way * this.half(spot.y), x, spot.y - (way * spot.height) / 2]
  }

  private half(y: number) {
    return this.halves.get(Math.round(y)) ?? 0
  }
}

/** At a member's port, or else leaning towards the other end. An edge that goes back keeps aside. */
function attachment({ x, width }: Spot, way: number, towards: number, port?: number): number {
  if (port !== undefined) return x - width / 2 + port
  const room = Math.max(width / 2 - SIDE, 0)
  return x + Math.max(-room, Math.min((towards - x) / 4 + (way < 0 ? SIDE : 0), room))
}

function loop({ x, y, width, height }: Spot): number[] {
  const [inner, outer] = [x + width / 2 - SIDE, x + width / 2 + 9]
  const [top, bottom] = [y - height / 2, y + height / 2]
  const corners = [
    [inner, bottom],
    [inner, bottom + 8],
    [outer, bottom + 8],
    [outer, top - 12],
    [inner, top - 12],
    [inner, top],
  ]
  return corners.flat()
}
