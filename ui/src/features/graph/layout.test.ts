import { expect, test } from 'vitest'
import type { Box } from '@/plot/scene'
import { Layouts } from './layout'
import { BORDER, laneLinks, type Level } from './links'
import { overlaps } from './viewport'

function level(box: number, ids: number[], links: number[][]): Level {
  const edges = links.map(([source, target]) => ({
    source,
    target,
    exit: source === BORDER || source >= 100 ? 0 : null,
    entry: target === BORDER || target >= 100 ? 0 : null,
  }))
  return {
    box,
    members: ids.map((id) => ({ id, width: 60 + (id % 7) * 15, height: id % 2 ? 26 : 38 })),
    entries: Number(links.some(([source]) => source === BORDER)),
    exits: Number(links.some(([, target]) => target === BORDER)),
    edges,
  }
}

const range = (length: number) => Array.from({ length }, (_, i) => i)
const line = (ids: number[]) => ids.slice(1).map((id, i) => [ids[i], id])
const holds = (outer: Box, inner: Box) =>
  outer.left < inner.left &&
  inner.right < outer.right &&
  outer.top < inner.top &&
  inner.bottom < outer.bottom

test('an edge goes on through the ports of an open box', () => {
  const outer = level(99, [1, 100, 2], line([1, 100, 2]))
  const inner = level(100, [3, 4, 5], [...line([BORDER, 3, 4, 5, BORDER]), [BORDER, 5]])
  const { boxes, routes } = new Layouts().place([outer, inner])
  for (const id of [3, 4, 5]) expect(holds(boxes.get(100)!, boxes.get(id)!)).toBe(true)
  const [into, out] = routes[0].map(({ corners }) => corners)
  for (const place of [0, 4]) expect(routes[1][place].corners.slice(0, 2)).toEqual(into.slice(-2))
  expect(routes[1][3].corners.slice(-2)).toEqual(out.slice(0, 2))
})

test('no box overlaps another, and no edge crosses one', () => {
  let seed = 1
  const random = (below: number) => (seed = (seed * 48271) % 2147483647) % below
  for (let round = 0; round < 30; round++) {
    const links = range(24).flatMap((id) => range(2).map(() => [random(id + 1), id + 1]))
    const { boxes, routes } = new Layouts().place([level(99, range(25), links)])
    const all = [...boxes.values()]
    expect(all.filter((a) => all.some((b) => a !== b && overlaps(a, b)))).toEqual([])
    for (const { corners } of routes[0])
      for (let i = 2; i < corners.length; i += 2) {
        const [x0, y0, x1, y1] = corners.slice(i - 2, i + 2)
        const swept = {
          left: Math.min(x0, x1),
          right: Math.max(x0, x1),
          top: y0 + 0.1,
          bottom: y1 - 0.1,
        }
        expect(y1 > y0 + 0.2 ? all.filter((box) => overlaps(box, swept)) : []).toEqual([])
      }
  }
})

test('a mask that goes into every layer takes a lane, and the layers stay in line', () => {
  const ids = range(6)
  const masked = level(100, ids, [...line(ids), ...ids.map((id) => [BORDER, id])])
  expect([...laneLinks(masked).keys()].map(({ target }) => target)).toEqual(ids.slice(1))
  const { boxes } = new Layouts().place([level(99, [100], []), masked])
  expect(new Set(ids.map((id) => boxes.get(id)!.left + boxes.get(id)!.right)).size).toBe(1)
  const branches = level(
    99,
    range(5),
    [1, 2, 3].flatMap((id) => line([0, id, 4])),
  )
  expect(laneLinks(branches).size).toBe(0)
})
