/** Which charts the hardware gets. What a machine lacks, or does not report, gets none. */
import type { Schemas } from '@/api/client'
import { i18n } from '@/i18n'
import type { Look } from './useLooks'

type Reading = (look: Look) => number | null | undefined

export interface Gauge {
  title: string
  unit: string
  /** The top of the axis, or else the least that it may be. */
  most?: number
  least?: number
  note?: string
  lines: { label: string; read: Reading }[]
}

const scaled =
  (read: Reading, unit: number): Reading =>
  (look) =>
    (read(look) ?? NaN) / unit
const line = (label: string, read: Reading, unit = 1) => ({ label, read: scaled(read, unit) })
const idOf = ({ kind, index }: Schemas['Accelerator']) => `${kind.toUpperCase()} ${index}`

function acceleratorGauges(latest: Look): Gauge[] {
  const { t } = i18n.global
  const devices = latest.accelerators
  const lines = (
    field: 'utilization_percent' | 'memory_used' | 'power_watts' | 'temperature_celsius',
    unit = 1,
  ) =>
    devices.map((device) =>
      line(
        idOf(device),
        (look) => look.accelerators.find((one) => idOf(one) === idOf(device))?.[field],
        unit,
      ),
    )
  const kind = [...new Set(devices.map((device) => device.kind.toUpperCase()))].join(', ')
  const memory = Math.max(...devices.map((device) => device.memory_total ?? 0)) / 1e9
  const note = [...new Set(devices.map(({ name }) => name))].join(', ')
  return [
    {
      title: t('hardware.utilization', [kind]),
      unit: '%',
      most: 100,
      note,
      lines: lines('utilization_percent'),
    },
    {
      title: t('hardware.deviceMemory', [kind]),
      unit: 'GB',
      most: memory,
      lines: lines('memory_used', 1e9),
    },
    { title: t('hardware.power', [kind]), unit: 'W', least: 50, lines: lines('power_watts') },
    {
      title: t('hardware.temperature', [kind]),
      unit: '°C',
      least: 90,
      lines: lines('temperature_celsius'),
    },
  ]
}

export function gaugesOf(latest: Look): Gauge[] {
  const { t } = i18n.global
  const gigabytes = (bytes: number) => (bytes / 1e9).toFixed(1)
  const { disk_used, disk_total, memory_total } = latest
  const gauges: Gauge[] = [
    ...acceleratorGauges(latest),
    {
      ...{
        title: 'CPU',
        unit: '%',
        most: 100,
        note: t('hardware.cores', latest.core_percent.length),
      },
      lines: [
        line(t('hardware.allCores'), (look) => look.cpu_percent),
        line(t('hardware.busiest'), (look) => Math.max(...look.core_percent)),
      ],
    },
    {
      ...{
        title: t('hardware.memory'),
        unit: 'GB',
        most: memory_total / 1e9,
        note: `${gigabytes(memory_total)} GB`,
      },
      lines: [line(t('hardware.used'), (look) => look.memory_total - look.memory_available, 1e9)],
    },
    {
      ...{ title: t('hardware.disk'), unit: 'MB/s', least: 1 },
      note: disk_total
        ? t('hardware.space', [gigabytes(disk_total - disk_used!), gigabytes(disk_total)])
        : undefined,
      lines: [
        line(t('hardware.read'), (look) => look.disk_read_rate, 1e6),
        line(t('hardware.written'), (look) => look.disk_write_rate, 1e6),
      ],
    },
    {
      ...{ title: t('hardware.network'), unit: 'MB/s', least: 0.1 },
      lines: [
        line(t('hardware.received'), (look) => look.network_receive_rate, 1e6),
        line(t('hardware.sent'), (look) => look.network_send_rate, 1e6),
      ],
    },
  ]
  return gauges.filter(({ lines }) => lines.some(({ read }) => Number.isFinite(read(latest))))
}
