/** Placing the members of each open box in rows, with dagre. The innermost boxes come first. */
import { graphlib, layout } from '@dagrejs/dagre'
import type { Box } from '@/plot/scene'
import { BORDER, laneLinks, type Level, type Link, type Side } from './links'
import { GAP, HEADER, Router, SIDE, type Inside, type Route, type Spot } from './routing'

export interface Placement {
  boxes: Map<number, Box>
  /** For each level and each of its edges. */
  routes: Route[][]
  width: number
  height: number
}

const [PORT_ROOM, MARGIN, LANE_ROOM] = [18, 24, 14]
const SPACING = { nodesep: 20, edgesep: 14, ranksep: GAP }
/** dagre's time grows with the edges' lengths. Beyond this many, the longest are not routed. */
const MOST_ROUTED = 160
const MOST_REMEMBERED = 4000

export class Layouts {
  private readonly known = new Map<string, Inside>()

  /** Outer levels must come before those within them. */
  place(levels: Level[]): Placement {
    if (this.known.size > MOST_REMEMBERED) this.known.clear()
    const closedWidths = new Map(levels.flatMap((l) => l.members.map((m) => [m.id, m.width])))
    const insides = new Map<number, Inside>()
    for (const level of levels.toReversed()) {
      const inner = level.members.map(({ id }) => insides.get(id))
      const outlines = inner.map((one) => one && [one.width, one.height, one.entries, one.exits])
      const leastWidth = closedWidths.get(level.box)
      const key = JSON.stringify([level, outlines, leastWidth])
      if (!this.known.has(key)) this.known.set(key, arrange(level, insides, leastWidth))
      insides.set(level.box, this.known.get(key)!)
    }

    const boxes = new Map<number, Box>()
    const routes = levels.map(({ box }) => {
      const { left = 0, top = 0 } = boxes.get(box) ?? {}
      const inside = insides.get(box)!
      for (const [id, { x, y, width, height }] of inside.spots) {
        const [ownLeft, ownTop] = [left + x - width / 2, top + y - height / 2]
        boxes.set(id, {
          left: ownLeft,
          top: ownTop,
          right: ownLeft + width,
          bottom: ownTop + height,
        })
      }
      return inside.routes.map(({ corners, isAside }) => ({
        corners: corners.map((value, i) => value + (i % 2 ? top : left)),
        isAside,
      }))
    })
    const { width, height } = insides.get(levels[0].box)!
    return { boxes, routes, width, height }
  }
}

const endsOf = ({ source, target, exit, entry }: Link) => [
  source === BORDER ? `entry ${exit}` : String(source),
  target === BORDER ? `exit ${entry}` : String(target),
]

/** `leastWidth` is the box's own while closed. The root has none. */
function arrange(level: Level, insides: Map<number, Inside>, leastWidth?: number): Inside {
  const lanes = laneLinks(level)
  const graph = rows({ ...level, edges: level.edges.filter((link) => !lanes.has(link)) }, insides)
  const members: Spot[] = level.members.map(({ id }) => graph.node(String(id)))
  const edge = (side: 1 | -1) =>
    side * Math.max(...members.map(({ y, height }) => side * y + height / 2))
  const isRoot = leastWidth === undefined
  const above = isRoot ? MARGIN : HEADER + (level.entries ? PORT_ROOM : 0)
  const below = isRoot ? MARGIN : SIDE + (level.exits ? PORT_ROOM / 2 : 0)
  const sides = new Set(lanes.values())
  const [left, right] = (['left', 'right'] as Side[]).map((side) =>
    sides.has(side) ? LANE_ROOM : 0,
  )
  const innerWidth = graph.graph().width + left + right
  const width = Math.max(innerWidth + 2 * (isRoot ? MARGIN : SIDE), leastWidth ?? 0)
  const height = edge(1) - edge(-1) + above + below
  const [dx, dy] = [(width - innerWidth) / 2 + left, above - edge(-1)]
  const laneX = { left: dx - LANE_ROOM, right: width - dx + left }

  const spots = new Map(
    level.members.map(({ id }, i) => {
      const { x, y, width, height } = members[i]
      return [id, { x: x + dx, y: y + dy, width, height }]
    }),
  )
  const ports = (name: string, length: number, lane: number) =>
    Array.from({ length }, (_, port) => `${name} ${port}`).map((port): number =>
      graph.hasNode(port) ? graph.node(port).x + dx : lane,
    )
  const [entries, exits] = [
    ports('entry', level.entries, laneX.left),
    ports('exit', level.exits, laneX.right),
  ]
  const router = new Router({ width, height, spots, entries, exits }, insides)
  const routes = level.edges.map((link) => {
    const side = lanes.get(link)
    if (side) return { corners: router.along(link, laneX[side]), isAside: true }
    const [source, target] = endsOf(link)
    const points: { x: number; y: number }[] = graph.edge(source, target)?.points ?? []
    const corners = router.through(
      link,
      points.slice(1, -1).map(({ x, y }) => [x + dx, y + dy]),
    )
    return { corners, isAside: false }
  })
  return { width, height, spots, entries, exits, routes }
}

function rows(level: Level, insides: Map<number, Inside>) {
  const graph = new graphlib.Graph().setGraph({ ...SPACING })
  for (const member of level.members) {
    const { width, height } = insides.get(member.id) ?? member
    graph.setNode(String(member.id), { width, height })
  }
  const places = new Map(level.members.map(({ id }, place) => [id, place]))
  const length = ({ source, target }: Link) =>
    Math.abs((places.get(target) ?? places.size) - (places.get(source) ?? -1))
  const links = level.edges.filter(({ source, target }) => source !== target)
  const routed = new Set(links.toSorted((a, b) => length(a) - length(b)).slice(0, MOST_ROUTED))
  for (const link of links) {
    const [source, target] = endsOf(link)
    for (const end of [source, target])
      if (!graph.hasNode(end)) graph.setNode(end, { width: 1, height: 1 })
    if (routed.has(link)) graph.setEdge(source, target, {})
  }
  layout(graph)
  return graph
}
