/** What the layout is given: the members of each open box, and the links between them. */

export const BORDER = -1

export interface Link {
  /** An item, or `BORDER`. */
  source: number
  target: number
  /** The ports at its ends, where those are open boxes or the border. */
  exit: number | null
  entry: number | null
}

export interface Level {
  box: number
  /** In the order of computation, with the size that each has while it is closed. */
  members: { id: number; width: number; height: number }[]
  entries: number
  exits: number
  edges: Link[]
}

export type Side = 'left' | 'right'

const MANY = 3

/**
 * The links that share a lane at the side, and not a way of their own through the rows.
 *
 * A mask that goes into every layer, or the activations that all go to the gradients, would
 * otherwise push the main line into a staircase.
 */
export function laneLinks({ members, edges }: Level): Map<Link, Side> {
  const places = new Map(members.map(({ id }, place) => [id, place]))
  const start = (link: Link) => places.get(link.source) ?? -1
  const end = (link: Link) => places.get(link.target) ?? members.length
  const [latestSource, earliestTarget] = [new Map<number, number>(), new Map<number, number>()]
  const forward = edges.filter((link) => start(link) < end(link))
  for (const link of forward) {
    latestSource.set(link.target, Math.max(start(link), latestSource.get(link.target) ?? -1))
    earliestTarget.set(
      link.source,
      Math.min(end(link), earliestTarget.get(link.source) ?? Infinity),
    )
  }

  const lanes = new Map<Link, Side>()
  function gather(side: Side, hub: 'source' | 'target', isSkip: (link: Link) => boolean) {
    const skips = new Map<number, Link[]>()
    for (const link of forward)
      if (!lanes.has(link) && isSkip(link))
        skips.set(link[hub], [...(skips.get(link[hub]) ?? []), link])
    for (const links of skips.values()) {
      const others = new Set(links.map((link) => link[hub === 'source' ? 'target' : 'source']))
      if (others.size >= MANY) for (const link of links) lanes.set(link, side)
    }
  }
  const hasLater = (link: Link) => start(link) < latestSource.get(link.target)!
  const hasEarlier = (link: Link) => end(link) > earliestTarget.get(link.source)!
  gather('right', 'target', (link) => hasEarlier(link) && hasLater(link))
  gather(
    'left',
    'source',
    (link) =>
      link.target !== BORDER && hasLater(link) && (link.source === BORDER || hasEarlier(link)),
  )
  return lanes
}
