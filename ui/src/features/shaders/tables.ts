/** The tables of a capture. */
import type { Schemas } from '@/api/client'
import { column, type Column, type FORMATS } from '@/components/tables/columns'
import { i18n } from '@/i18n'

type Shader = Schemas['ShaderSummary']

const BARS: Record<string, Partial<Column>> = {
  simt_efficiency: { bar: 'var(--accent)', full: 1 },
  idle_lanes: { bar: 'var(--idle)' },
  count: { bar: 'var(--accent)' },
  saved: { bar: 'var(--good)', full: 1 },
}

const columnsOf = (formats: Record<string, keyof typeof FORMATS>) =>
  Object.entries(formats).map(([key, format]) =>
    column(key, format, { title: i18n.global.t(`shaderColumns.${key}`), ...BARS[key] }),
  )

const WASTE = { simt_efficiency: 'share', idle_lanes: 'amount', instructions: 'amount' } as const

export const shaderColumns = () =>
  columnsOf({
    name: 'text',
    stage: 'text',
    simt_efficiency: 'share',
    baseline_efficiency: 'share',
    idle_lanes: 'amount',
    baseline_idle_lanes: 'amount',
    instructions: 'amount',
    invocations: 'count',
    exits_per_entry: 'value',
  })

export const shaderRows = (shaders: Shader[], baseline: Shader[] = []) =>
  shaders.map((one) => {
    const partner = partnerOf(one, baseline)
    return {
      ...one,
      exits_per_entry: one.exits / Math.max(one.entries, 1),
      baseline_efficiency: partner?.simt_efficiency,
      baseline_idle_lanes: partner?.idle_lanes,
    }
  })

export const partnerOf = (shader: Shader, others: Shader[] = []) =>
  others.find(({ match }) => match === shader.match)

export const TABLES = {
  calls: () =>
    columnsOf({
      call: 'step',
      frame: 'step',
      pipeline: 'step',
      runs: 'count',
      invocations: 'count',
      ...WASTE,
    }),
  blocks: () => columnsOf({ label: 'step', count: 'count', subgroups: 'count', ...WASTE }),
  opcodes: () => columnsOf({ opcode: 'text', count: 'count' }),
  paths: () => columnsOf({ path: 'text', count: 'count' }),
  compaction: () =>
    columnsOf({
      site: 'step',
      line: 'step',
      window: 'count',
      active: 'count',
      occupied: 'count',
      required: 'count',
      saved: 'share',
    }),
}

export const rowsOf = ({
  calls,
  blocks,
  opcodes,
  paths,
  compaction,
}: Schemas['ShaderDetails']) => ({
  calls,
  blocks,
  opcodes: opcodes.map(({ name, count }) => ({ opcode: name, count })),
  paths: paths.map(({ path, count }) => ({ path: path.replaceAll(' ', ' → ') || '–', count })),
  compaction: compaction.map((one) => ({ ...one, saved: 1 - one.required / one.occupied })),
})
