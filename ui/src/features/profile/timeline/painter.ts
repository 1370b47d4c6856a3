/** Paints the timeline. It has too many boxes for a list of shapes, so it uses the pen itself. */
import type { Schemas } from '@/api/client'
import { i18n } from '@/i18n'
import { mixed } from '@/lib/colors'
import { ticks } from '@/plot/axes'
import { fontOf } from '@/plot/scene'
import { colorOf, shadeOf } from '../palette'
import { between, SIZES, type Line } from './lines'
import { xOf, yOf, type Picture } from './picture'

type Pen = CanvasRenderingContext2D

const BOX = SIZES.row - 1
const CHARACTER = 6.3
const STEP_BAND = 18
const FAINT = 0.22

export function paintTimeline(pen: Pen, picture: Picture) {
  const { width, height, scroll, theme } = picture
  pen.fillStyle = theme.surface
  pen.fillRect(0, 0, width, height)
  pen.font = fontOf({}, theme)
  pen.textBaseline = 'middle'
  const marks = ticks({ range: picture.window, unit: 'nanoseconds' }, width / 130)
  pen.fillStyle = theme.grid
  for (const { value } of marks) pen.fillRect(Math.round(xOf(picture, value)), 0, 1, height)
  const looks = looksOf(picture)
  for (const line of between(picture.lines, scroll, scroll + height)) {
    const top = line.top - scroll + SIZES.ruler
    pen.fillStyle = theme.grid
    if (line.sort === 'group') pen.fillRect(0, top, width, line.height)
    else pen.fillRect(0, top + line.height - 1, width, 1)
    if (line.sort === 'counter') paintCounter(pen, picture, line, top)
    if (line.sort === 'track')
      for (let row = line.firstRow; row < line.firstRow + line.rows; row++)
        paintRow(pen, picture, row, looks)
  }
  paintPath(pen, picture)
  paintArrows(pen, picture)
  paintRuler(pen, picture, marks)
  paintRange(pen, picture)
}

/** While a search or a path is shown, all else is faint. */
function looksOf({ contents, theme, search, path }: Picture) {
  const wanted = search.toLowerCase()
  const entries = [...contents.labels.values()].map(({ id, name, kind, is_suspect }) => {
    const isFaint = wanted ? !name.toLowerCase().includes(wanted) : !!path
    const strength = kind === 'gap' ? 0.45 : 0.36 + 0.26 * shadeOf(name)
    const hue = is_suspect ? theme.danger : colorOf(kind, name)
    const look = {
      text: kind === 'gap' ? i18n.global.t(`reasons.${name}`) : is_suspect ? `⚠ ${name}` : name,
      fill: mixed(theme.surface, hue, strength * (isFaint ? FAINT * 1.5 : 1)),
      // A box without text can be stronger, and needs to be.
      thin: mixed(theme.surface, hue, isFaint ? FAINT : strength + 0.25),
      palest: kind === 'gap' ? 0.1 : 0.5,
      ink: isFaint ? theme.muted : theme.text,
    }
    return [id, look] as const
  })
  return new Map(entries)
}

/** The part of a stretch of time that is on the canvas. It is at least a pixel wide. */
function spanOf(picture: Picture, start: number, end: number) {
  const left = Math.max(xOf(picture, start), -2)
  return [left, Math.max(Math.min(xOf(picture, end), picture.width + 2) - left, 1)]
}

function paintText(pen: Pen, text: string, left: number, width: number, middle: number) {
  const fitting = Math.floor((width - 6) / CHARACTER)
  if (fitting >= 3)
    pen.fillText(
      text.length > fitting ? `${text.slice(0, fitting - 1)}…` : text,
      left + 4,
      middle,
      width - 6,
    )
}

function paintRow(pen: Pen, picture: Picture, number: number, looks: ReturnType<typeof looksOf>) {
  const [row, top] = [picture.contents.rows.get(number), yOf(picture, number)!]
  if (!row || top < 0 || top > picture.height) return
  const pixel = (picture.window[1] - picture.window[0]) / picture.width
  for (let i = 0; i < row.start.length && row.start[i] <= picture.window[1]; i++) {
    if (row.end[i] < picture.window[0]) continue
    const [left, width] = spanOf(picture, row.start[i], row.end[i])
    const look = looks.get(row.label[i])!
    pen.fillStyle = width > 4 ? look.fill : look.thin
    // What only fills a part of its pixels is that much paler. Work must stay visible, gaps need not.
    pen.globalAlpha = Math.max(Math.min(row.total[i] / (width * pixel), 1), look.palest)
    pen.fillRect(left, top, width > 4 ? width - 1 : width, BOX)
    pen.globalAlpha = 1
    if (width < 24 || row.count[i] > 1) continue
    pen.fillStyle = look.ink
    paintText(pen, look.text, left, width, top + BOX / 2 + 0.5)
  }
}

function paintCounter(pen: Pen, picture: Picture, line: Line & { sort: 'counter' }, top: number) {
  const samples = picture.contents.counters.get(line.counter)
  const [least, bottom] = [Math.min(line.least, 0), top + line.height - 2]
  const scale = (line.height - 6) / (line.most - least || 1)
  pen.fillStyle = mixed(picture.theme.surface, picture.theme.accent, 0.5)
  pen.beginPath()
  samples?.start.forEach((start, i) => {
    const [left, width] = spanOf(picture, start, samples.end[i])
    const level = (samples.most[i] - least) * scale
    if (samples.end[i] >= picture.window[0]) pen.rect(left, bottom - level, width, level)
  })
  pen.fill()
}

function paintPath(pen: Pen, picture: Picture) {
  const shown = (picture.path ?? []).flatMap(({ name, kind, start_ns, duration_ns, row }) => {
    const top = row === null ? undefined : yOf(picture, row)
    const isInside = start_ns <= picture.window[1] && start_ns + duration_ns >= picture.window[0]
    if (top === undefined || !isInside) return []
    const [left, width] = spanOf(picture, start_ns, start_ns + duration_ns)
    return { name, kind, top, left, width }
  })
  pen.strokeStyle = picture.theme.danger
  pen.lineWidth = 1
  pen.beginPath()
  shown.forEach(({ top, left }, i) => {
    const before = shown[i - 1]
    if (!before || before.top === top) return
    pen.moveTo(before.left + before.width, before.top + BOX / 2)
    pen.lineTo(left, top + BOX / 2)
  })
  pen.stroke()
  for (const { name, kind, top, left, width } of shown) {
    pen.fillStyle = mixed(picture.theme.surface, colorOf(kind), 0.55)
    pen.fillRect(left, top, width, BOX)
    pen.fillStyle = picture.theme.danger
    pen.fillRect(left, top + BOX - 2, width, 2)
    pen.fillStyle = picture.theme.text
    paintText(pen, name, left, width, top + BOX / 2)
  }
}

function traceArrow(
  pen: Pen,
  picture: Picture,
  { source_row, start, target_row, end }: Schemas['TimelineArrow'],
) {
  const [from, to] = [yOf(picture, source_row), yOf(picture, target_row)]
  if (from === undefined || to === undefined) return
  const [x, y] = [xOf(picture, end), to + BOX / 2]
  const [tailX, tailY] = [xOf(picture, start), from + BOX / 2]
  const angle = Math.atan2(y - tailY, x - tailX)
  pen.moveTo(tailX, tailY)
  pen.lineTo(x, y)
  for (const side of [-0.45, 0.45]) {
    pen.moveTo(x, y)
    pen.lineTo(x - 6 * Math.cos(angle + side), y - 6 * Math.sin(angle + side))
  }
}

function paintArrows(pen: Pen, picture: Picture) {
  const { chosen, theme } = picture
  pen.beginPath()
  for (const arrow of picture.contents.arrows ?? []) traceArrow(pen, picture, arrow)
  ;[pen.strokeStyle, pen.lineWidth] = [theme.muted, 0.6]
  pen.stroke()
  if (!chosen) return
  const pairs = [
    ...(chosen.launcher ? [[chosen.launcher, chosen]] : []),
    ...chosen.targets.map((target) => [chosen, target]),
  ]
  pen.beginPath()
  for (const [source, target] of pairs)
    traceArrow(pen, picture, {
      source_row: source.row,
      start: source.start,
      target_row: target.row,
      end: target.start,
    })
  const top = yOf(picture, chosen.row)
  const [left, width] = spanOf(picture, chosen.start, chosen.end)
  if (top !== undefined && chosen.end >= picture.window[0]) pen.rect(left, top, width, BOX)
  ;[pen.strokeStyle, pen.lineWidth] = [theme.text, 1.4]
  pen.stroke()
}

function paintRuler(pen: Pen, picture: Picture, marks: { value: number; label: string }[]) {
  const { theme, width, window } = picture
  pen.fillStyle = theme.surface
  pen.fillRect(0, 0, width, SIZES.ruler)
  pen.fillStyle = theme.border
  pen.fillRect(0, SIZES.ruler - 1, width, 1)
  for (const { value, label } of marks) {
    const x = Math.round(xOf(picture, value))
    pen.fillStyle = theme.border
    pen.fillRect(x, 3, 1, 14)
    pen.fillStyle = theme.muted
    pen.fillText(label, x + 4, 11)
  }
  const top = SIZES.ruler - STEP_BAND - 2
  picture.steps.forEach(({ step, start, end }, place) => {
    if (end < window[0] || start > window[1]) return
    const [left, length] = spanOf(picture, start, end)
    pen.fillStyle = mixed(theme.surface, theme.accent, place % 2 ? 0.22 : 0.12)
    pen.fillRect(left, top, length, STEP_BAND)
    pen.fillStyle = theme.text
    const text = i18n.global.t('common.atStep', [step])
    if (length > text.length * CHARACTER + 6)
      paintText(pen, text, left, length, top + STEP_BAND / 2)
  })
}

function paintRange(pen: Pen, picture: Picture) {
  if (!picture.range || picture.range[1] < picture.window[0]) return
  const [left, width] = spanOf(picture, ...picture.range)
  pen.fillStyle = picture.theme.accent
  for (const edge of [left, left + width - 1]) pen.fillRect(edge, 0, 1, picture.height)
  pen.globalAlpha = 0.12
  pen.fillRect(left, 0, width, picture.height)
  pen.globalAlpha = 1
}
