import { computed, shallowRef } from 'vue'
import { useI18n } from 'vue-i18n'
import { api, body } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import { download } from '@/lib/download'
import { formatValue } from '@/lib/format'
import type { Size } from '@/plot/axes'
import { downloadDrawing, EXPORT_SIZE } from '@/plot/export'
import { useAppearance } from '@/state/appearance'
import { useTags } from '@/state/tags'
import { draw, rangesOf } from './drawing'
import { toLines } from './lines'
import { keyOf, useScalarSettings, type Chart } from './settings'

/** More lines than this cannot be read, and would only slow the page. The card says so. */
export const MOST_RUNS = 300
/** Widths are rounded up to this, so that resizing the window does not fetch at each pixel. */
const WIDTH_STEP = 250

/** The data and the drawing of one chart. */
export function useChart(source: () => Chart, expectedWidth: number) {
  const { t } = useI18n()
  const tags = useTags()
  const settings = useScalarSettings()
  const appearance = useAppearance()
  const size = shallowRef<Size>()
  // The grid hands over a new but equal list whenever it regroups, which must not redraw.
  const key = computed(() => keyOf(source()))
  const chart = (): Chart => JSON.parse(key.value)

  const allRuns = computed(() => {
    const lists = chart().map((tag) => tags.runsWith('scalar', tag))
    return lists.length === 1 ? lists[0] : [...new Set(lists.flat())]
  })
  const runs = computed(() => allRuns.value.slice(0, MOST_RUNS))
  const pixels = computed(() => {
    const width = Math.ceil((size.value?.width ?? expectedWidth) / WIDTH_STEP) * WIDTH_STEP
    // A crowd of lines shares a budget of points. Their extremes are kept at any resolution.
    return Math.min(width, 8000, Math.max(Math.round(10_000 / Math.max(runs.value.length, 1)), 50))
  })

  const { data, error } = useRequest(
    () => ({
      runs: runs.value,
      tags: chart(),
      axis: settings.axis,
      low: settings.range?.[0],
      high: settings.range?.[1],
      is_log: settings.isLogX,
      pixels: pixels.value,
      smoothing: settings.smoothing,
    }),
    () => runs.value,
    async (request, signal) => {
      const { lines } = await body(api.POST('/api/scalars/chart', { body: request, signal }))
      return { axis: request.axis, lines: toLines(lines, request.tags) }
    },
  )

  const lines = computed(() => data.value?.lines ?? [])
  // Until the lines for a new axis arrive, the old ones are drawn on the old one.
  const axis = computed(() => data.value?.axis ?? settings.axis)
  const thresholds = computed(() => settings.thresholds.filter(([tag]) => chart().includes(tag)))
  const scales = computed(() => ({
    zoom: settings.range,
    isLogX: settings.isLogX,
    isLogY: settings.isLogY(chart()),
    fitsAll: settings.uncut.includes(key.value),
  }))
  const ranges = computed(() => rangesOf(lines.value, scales.value))

  function drawAt(at: Size | undefined) {
    const { theme, colorOf } = appearance
    const look = {
      axis: axis.value,
      thresholds: thresholds.value.map((rule) => rule[3]),
      theme,
      colorOf,
    }
    return at && ranges.value && draw(lines.value, at, ranges.value, scales.value, look)
  }

  /** What a picture needs to be read rightly without the page around it. */
  function notes() {
    const blowUp = scales.value.fitsAll ? undefined : ranges.value?.blowUp
    return [
      settings.smoothing > 0 && `${t('scalars.smoothing')} ${settings.smoothing}`,
      blowUp !== undefined && t('scalars.offScale', [formatValue(blowUp, 2)]),
      lines.value.some(({ stats }) => stats.non_finite) && t('scalars.nonFiniteHelp'),
    ].filter((note) => note !== false)
  }

  async function save(format: 'png' | 'svg' | 'csv') {
    const title = chart().join(', ')
    if (format === 'csv') {
      const request = { runs: allRuns.value, tags: chart(), superseded: axis.value === 'order' }
      const csv = await body(api.POST('/api/scalars/export', { body: request, parseAs: 'blob' }))
      return download(csv, title, 'csv')
    }
    const drawing = drawAt(EXPORT_SIZE)
    const legend = lines.value.map((line) => ({ ...line, color: appearance.colorOf(line.run) }))
    if (drawing) downloadDrawing(drawing, format, title, legend, notes())
  }

  return {
    ...{ size, lines, axis, thresholds, scales, ranges, error, save },
    plot: computed(() => drawAt(size.value)),
    runCount: computed(() => allRuns.value.length),
    isLoading: computed(() => !data.value),
  }
}
