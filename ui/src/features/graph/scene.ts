/** A laid-out graph as shapes, each with its bounds, so that only those in view are painted. */
import type { Schemas } from '@/api/client'
import { mixed } from '@/lib/colors'
import { formatCount } from '@/lib/format'
import type { Box, Shape, Theme } from '@/plot/scene'
import { CHEVRON_ROOM, COUNT_ROOM, isBox, NOTE, TITLE, type Caption, type Item } from './captions'
import { edgePiece } from './edges'
import type { Placement } from './layout'
import {
  FAMILY_COLORS,
  heat,
  MARK_COLORS,
  marksOf,
  shareOf,
  valueText,
  type Scale,
} from './palette'
import { grown } from './viewport'

/** An item where it is drawn. `parent` is the box around it, unless that is the root. */
export interface Placed extends Item {
  box: Box
  caption: Caption
  parent?: Placed
  depth: number
  isOpen: boolean
}

export interface Picture {
  answer: Schemas['GraphPicture']
  placement: Placement
  /** Outer ones come first. */
  items: Map<number, Placed>
}

/** `details` are left out when they would be too small to read. */
export interface Piece {
  bounds: Box
  shapes: Shape[]
  details: Shape[]
}

export interface Look {
  theme: Theme
  scale?: Scale
  /** Unmarked items fade, except this one. */
  fadesAllBut?: number
  hasMarks: boolean
}

const RADIUS = 7
const FADED = 0.28

export function pictureOf(
  answer: Schemas['GraphPicture'],
  placement: Placement,
  captions: Map<number, Caption>,
): Picture {
  const open = new Set(answer.levels.map(({ box }) => box))
  const items = new Map<number, Placed>()
  for (const { box, members } of answer.levels) {
    const parent = items.get(box)
    for (const item of members) {
      const place = { box: placement.boxes.get(item.id)!, parent, depth: (parent?.depth ?? -1) + 1 }
      items.set(item.id, {
        ...item,
        ...place,
        caption: captions.get(item.id)!,
        isOpen: open.has(item.id),
      })
    }
  }
  return { answer, placement, items }
}

/** From back to front: open boxes, edges, then their titles and all that is closed. */
export function pieces({ answer, placement, items }: Picture, look: Look): Piece[] {
  const all = [...items.values()]
  const isLit = (item?: Placed) =>
    look.fadesAllBut === undefined ||
    !item ||
    item.id === look.fadesAllBut ||
    marksOf(item).length > 0
  const edges = answer.levels.flatMap((level, index) => {
    const [around, labelled] = [items.get(level.box), new Set<string>()]
    const halo = around ? frameFill(look.theme, around.depth) : look.theme.surface
    const drawn = level.edges.map((edge, place) => {
      const { corners, isAside } = placement.routes[index][place]
      const [source, target] = [items.get(edge.source), items.get(edge.target)]
      // A shape is written once: where its value first leaves a closed item.
      const key = `${edge.source} ${edge.label}`
      const isLabelled = source && !source.isOpen && !isAside && !labelled.has(key)
      if (isLabelled) labelled.add(key)
      const piece = edgePiece(corners, look.theme, {
        label: isLabelled ? edge.label : '',
        halo,
        strength: isLit(source) && isLit(target) ? (isAside ? 0.4 : 0.85) : 0.2,
        dash: edge.is_control ? [2, 4] : undefined,
        hasHead: !!target && (!target.isOpen || edge.entry === null),
      })
      return { piece, isAside }
    })
    return drawn.sort((a, b) => Number(b.isAside) - Number(a.isAside)).map(({ piece }) => piece)
  })
  return [
    ...all.filter(({ isOpen }) => isOpen).map((item) => framePiece(item, look.theme)),
    ...edges,
    ...all.map((item) => itemPiece(item, look, isLit(item) ? 1 : FADED)),
  ]
}

const frameFill = (theme: Theme, depth: number) =>
  mixed(theme.surface, theme.muted, depth % 2 ? 0.02 : 0.075)
const outline = (theme: Theme) => mixed(theme.surface, theme.muted, 0.5)

function framePiece({ box, depth, form }: Placed, theme: Theme): Piece {
  const dash = form === 'scope' ? undefined : [5, 4]
  const plate = {
    box,
    radius: RADIUS + 2,
    fill: frameFill(theme, depth),
    stroke: outline(theme),
    dash,
  }
  return { bounds: box, shapes: [plate], details: [] }
}

function colors(item: Placed, { theme, scale, hasMarks }: Look) {
  const [mark] = marksOf(item)
  const own = item.form === 'missing' ? theme.danger : FAMILY_COLORS[item.family]
  const hue = mark ? MARK_COLORS[mark] : scale || hasMarks ? undefined : own
  const plain = isBox(item) && !scale ? mixed(theme.surface, theme.muted, 0.13) : theme.surface
  const tint = hue ? mixed(theme.surface, hue, 0.2) : plain
  const fill = scale && item.value !== null ? heat(theme, shareOf(scale, item.value)) : tint
  return {
    fill,
    stroke: hue ? mixed(theme.surface, hue, mark ? 1 : 0.7) : outline(theme),
    width: mark ? 2 : 1,
  }
}

function itemPiece(item: Placed, look: Look, opacity: number): Piece {
  const { box, caption, isOpen } = item
  const shapes: Shape[] = []
  const top = { ...box, right: box.left + caption.width, bottom: box.top + caption.height }
  if (isOpen) {
    // Edges pass behind the title.
    shapes.push({ box: grown(top, -4), radius: RADIUS, fill: frameFill(look.theme, item.depth) })
  } else {
    const isEnd = !isBox(item) && item.form !== 'operator'
    const plate = { radius: isEnd ? caption.height / 2 : RADIUS, ...colors(item, look), opacity }
    // A repeat is a stack of cards.
    for (const shift of item.count > 1 && opacity === 1 ? [6, 3, 0] : [0]) {
      const { left, top, right, bottom } = box
      const moved = {
        left: left + shift,
        top: top + shift,
        right: right + shift,
        bottom: bottom + shift,
      }
      shapes.push({ ...plate, box: moved })
    }
  }
  const details = [...texts(item, look), ...(isOpen ? [] : remarks(item, look))]
  return {
    bounds: grown(top, 40),
    shapes,
    details: opacity < 1 ? details.map((shape) => ({ ...shape, opacity })) : details,
  }
}

function texts(item: Placed, { theme, scale }: Look): Shape[] {
  const { box, caption, isOpen } = item
  const middle = box.top + caption.height / 2
  const place = isBox(item)
    ? { x: box.left + CHEVRON_ROOM }
    : { x: (box.left + box.right) / 2, anchor: 'middle' as const }
  const shapes: Shape[] = [
    {
      text: caption.title,
      length: caption.titleWidth,
      ...place,
      y: middle - (caption.note ? 7 : 0),
      color: theme.text,
      ...TITLE,
    },
    {
      text: caption.note,
      length: caption.noteWidth,
      ...place,
      y: middle + 8,
      color: scale ? theme.text : theme.muted,
      ...NOTE,
    },
  ]
  if (isBox(item)) {
    const x = box.left + CHEVRON_ROOM / 2
    const points = isOpen
      ? [x - 4, middle - 2, x, middle + 2, x + 4, middle - 2]
      : [x - 2, middle - 4, x + 2, middle, x - 2, middle + 4]
    shapes.push({ points, stroke: theme.muted, width: 1.6 })
  }
  if (item.count > 1) {
    const x = box.left + caption.width - COUNT_ROOM / 2 - 4
    const text = `×${formatCount(item.count)}`
    const size = text.length > 4 ? 11 : 14
    shapes.push({
      text,
      x,
      y: middle,
      anchor: 'middle',
      color: scale ? theme.text : theme.accent,
      bold: true,
      size,
    })
  }
  return shapes
}

/** On a closed item's upper edge: its value, and how many marked nodes a box holds. */
function remarks(item: Placed, { theme, scale }: Look): Shape[] {
  const badges = (isBox(item) ? marksOf(item) : []).map((mark) => ({
    text: formatCount(item.marks[mark]),
    fill: mixed(theme.surface, MARK_COLORS[mark], 0.3),
    stroke: MARK_COLORS[mark],
  }))
  if (scale && item.value)
    badges.push({ text: valueText(scale, item.value), fill: theme.surface, stroke: outline(theme) })
  const { top } = item.box
  let right = item.box.right + 8
  return badges.toReversed().flatMap(({ text, fill, stroke }) => {
    const box = { left: right - 10 - 6 * text.length, top: top - 11, right, bottom: top + 4 }
    const place = { x: (box.left + right) / 2, y: top - 3, anchor: 'middle' as const }
    right = box.left - 3
    return [
      { box, radius: 8, fill, stroke },
      { text, ...place, color: theme.text, bold: true, size: 10 },
    ]
  })
}
