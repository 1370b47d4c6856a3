import { computed, shallowRef } from 'vue'
import { useI18n } from 'vue-i18n'
import { api, body } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import { download } from '@/lib/download'
import { marksOn } from '@/lib/findings'
import { formatValue } from '@/lib/format'
import type { Size } from '@/plot/axes'
import { downloadDrawing, EXPORT_SIZE } from '@/plot/export'
import { useAppearance } from '@/state/appearance'
import { useFindings } from '@/state/findings'
import { useGrouping } from '@/state/grouping'
import { useNotebook } from '@/state/notebook'
import { useTags } from '@/state/tags'
import { draw, rangesOf } from './drawing'
import { bandLines, toLines } from './lines'
import { keyOf, useScalarSettings, type Chart } from './settings'

/** More lines than this cannot be read, and would only slow the page. The card says so. */
export const MOST_RUNS = 300
export const MOST_GROUPS = 100
/** Widths are rounded up to this, so that resizing the window does not fetch at each pixel. */
const WIDTH_STEP = 250

/** The data and the drawing of one chart. */
export function useChart(source: () => Chart, expectedWidth: number) {
  const { t } = useI18n()
  const tags = useTags()
  const settings = useScalarSettings()
  const appearance = useAppearance()
  const grouping = useGrouping()
  const notebook = useNotebook()
  const findings = useFindings()
  const size = shallowRef<Size>()
  // The grid hands over a new but equal list whenever it regroups, which must not redraw.
  const key = computed(() => keyOf(source()))
  const chart = (): Chart => JSON.parse(key.value)

  const allRuns = computed(() => {
    const lists = chart().map((tag) => tags.runsWith('scalar', tag))
    return lists.length === 1 ? lists[0] : [...new Set(lists.flat())]
  })
  const runs = computed(() => (grouping.isOn ? allRuns.value : allRuns.value.slice(0, MOST_RUNS)))
  const pixels = computed(() => {
    const width = Math.ceil((size.value?.width ?? expectedWidth) / WIDTH_STEP) * WIDTH_STEP
    // A crowd of lines shares a budget of points. Their extremes are kept at any resolution.
    const count = groups.value?.length || runs.value.length || 1
    return Math.min(width, 8000, Math.max(Math.round(10_000 / count), 50))
  })

  /** Undefined until the groups are known, and empty if runs are not grouped. */
  const allGroups = computed(() =>
    grouping.isOn ? grouping.groups?.map(({ name, runs }) => ({ name, runs })) : [],
  )
  const groups = computed(() => allGroups.value?.slice(0, MOST_GROUPS))
  const along = computed(() => ({
    tags: chart(),
    axis: settings.axis,
    x_tag: settings.xTag,
    smoothing: settings.smoothing,
  }))

  const { data, error } = useRequest(
    () => {
      const [low, high] = settings.range ?? []
      const view = { ...along.value, low, high, is_log: settings.isLogX, pixels: pixels.value }
      if (!grouping.isOn) return { ...view, runs: runs.value }
      const { middle, band } = settings
      return groups.value && { ...view, groups: groups.value, middle, band }
    },
    () => runs.value,
    async (request, signal) => {
      const { axis, tags } = request
      if ('runs' in request) {
        const { lines } = await body(api.POST('/api/scalars/chart', { body: request, signal }))
        return { axis, lines: () => toLines(lines, tags, notebook.labelOf) }
      }
      const { bands } = await body(api.POST('/api/scalars/bands', { body: request, signal }))
      const names = request.groups.map(({ name }) => name)
      return { axis, lines: () => bandLines(bands, tags, names) }
    },
  )

  const lines = computed(() => data.value?.lines() ?? [])
  // Until the lines for a new axis arrive, the old ones are drawn on the old one.
  const axis = computed(() => data.value?.axis ?? settings.axis)
  const thresholds = computed(() => settings.thresholds.filter(([tag]) => chart().includes(tag)))
  const claims = computed(() => marksOn(findings.accounts, chart()))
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
      claims: axis.value === 'step' ? claims.value : [],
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
      settings.xTag && `${t('scalars.axis')}: ${settings.xTag}`,
      grouping.isOn &&
        `${t(`middles.${settings.middle}`)}, ${t(`bands.${settings.band}`)}. ${t('scalars.fewerRunsHelp')}`,
      blowUp !== undefined && t('scalars.offScale', [formatValue(blowUp, 2)]),
      lines.value.some(({ stats }) => stats.non_finite) && t('scalars.nonFiniteHelp'),
    ].filter((note): note is string => !!note)
  }

  async function save(format: 'png' | 'svg' | 'csv') {
    const title = chart().join(', ')
    if (format === 'csv') {
      const request = { runs: allRuns.value, tags: chart(), superseded: axis.value === 'order' }
      const grouped = { ...along.value, groups: allGroups.value ?? [] }
      const csv = grouping.isOn
        ? api.POST('/api/scalars/bands/export', { body: grouped, parseAs: 'blob' })
        : api.POST('/api/scalars/export', { body: request, parseAs: 'blob' })
      return download(await body(csv), title, 'csv')
    }
    const drawing = drawAt(EXPORT_SIZE)
    const legend = lines.value.map((line) => ({ ...line, color: appearance.colorOf(line.run) }))
    if (drawing) downloadDrawing(drawing, format, title, legend, notes())
  }

  return {
    ...{ size, lines, axis, thresholds, claims, scales, ranges, save },
    error: computed(() => (grouping.isOn && grouping.error) || error.value),
    plot: computed(() => drawAt(size.value)),
    runCount: computed(() => allRuns.value.length),
    isLoading: computed(() => !data.value),
  }
}
