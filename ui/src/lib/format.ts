/** Numbers and times as text. */

/** A value with sensible digits, and an exponent only where plain digits would be long. */
export function formatValue(value: number | string | null | undefined, digits = 4): string {
  if (value === null || value === undefined) return '–'
  const number = Number(value)
  if (!Number.isFinite(number)) return Number.isNaN(number) ? 'NaN' : number > 0 ? '+∞' : '−∞'
  const size = Math.abs(number)
  let text: string
  if (size === 0 || (size >= 1e-3 && size < 1e6)) {
    text = String(size >= 10 ** digits ? Math.round(number) : Number(number.toPrecision(digits)))
  } else {
    text = number.toExponential(digits - 1).replace(/\.?0*e\+?/, 'e')
  }
  return text.replaceAll('-', '−')
}

const grouping = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 })

export const formatCount = (count: number) => grouping.format(count).replace('-', '−')

/** `250`, `12.5k`, `3M`, where that loses no digit. */
export function formatCompact(count: number): string {
  for (const [size, unit] of [
    [1e9, 'G'],
    [1e6, 'M'],
    [1e3, 'k'],
  ] as const) {
    if (Math.abs(count) >= size && count % (size / 100) === 0)
      return formatValue(count / size, 12) + unit
  }
  return formatCount(count)
}

/** The two largest units: `1h 30m`, `45s`, `0.25s`. */
export function formatDuration(seconds: number): string {
  if (seconds < 0) return `−${formatDuration(-seconds)}`
  if (seconds < 59.5) return `${formatValue(seconds, 3)}s`
  const whole = Math.round(seconds)
  const amounts = [whole / 86400, (whole / 3600) % 24, (whole / 60) % 60, whole % 60].map(
    Math.floor,
  )
  const first = amounts.findIndex(Boolean)
  return amounts
    .map((amount, unit) => (amount && unit <= first + 1 ? amount + 'dhms'[unit] : ''))
    .filter(Boolean)
    .join(' ')
}

const two = (number: number) => String(number).padStart(2, '0')

/** Local time as `2026-03-01 14:05:09`. */
export function formatTime(seconds: number | string): string {
  const time = new Date(Number(seconds) * 1000)
  if (Number.isNaN(time.getTime())) return '–'
  const day = [time.getFullYear(), time.getMonth() + 1, time.getDate()].map(two).join('-')
  return `${day} ${[time.getHours(), time.getMinutes(), time.getSeconds()].map(two).join(':')}`
}

export const formatPercent = (share: number) => `${Math.round(share * 100)} %`

/** With a decimal, and never `0 %` for something. */
export const formatShare = (share: number) =>
  share > 0 && share < 0.0005 ? '< 0.1 %' : `${(share * 100).toFixed(1)} %`

/** Each of the units is a thousand of the one before. */
function scaled(value: number, units: string[], digits: number): string {
  const size = Math.max(Math.abs(Number(value.toPrecision(digits))), 1)
  const power = Math.min(Math.floor(Math.log10(size) / 3), units.length - 1)
  return `${formatValue(value / 1000 ** power, digits)} ${units[power]}`
}

export const formatBytes = (bytes: number, digits = 3) =>
  scaled(bytes, ['B', 'kB', 'MB', 'GB', 'TB'], digits)

export const formatNanoseconds = (time: number, digits = 3) =>
  time ? scaled(time, ['ns', 'µs', 'ms', 's'], digits) : '0'

/** Three digits and a prefix: `25.6 M`, `8.21 G`. */
export function formatAmount(amount: number | string | null): string {
  if (amount === null) return '–'
  const rounded = Number(Number(amount).toPrecision(3))
  const power = Math.floor(Math.log10(Math.abs(rounded)) / 3)
  if (!(power >= 1 && power <= 6)) return formatValue(rounded, 3)
  return `${formatValue(rounded / 1000 ** power, 3)} ${'kMGTPE'[power - 1]}`
}

/** Ascending numbers as `0–3, 7`. */
export function formatRanks(ranks: number[], most = 8): string {
  const firsts = ranks.filter((rank, place) => ranks[place - 1] !== rank - 1)
  const lasts = ranks.filter((rank, place) => ranks[place + 1] !== rank + 1)
  const runs = firsts.map((first, run) => (first < lasts[run] ? `${first}–${lasts[run]}` : first))
  return [...runs.slice(0, most), ...(runs.length > most ? ['…'] : [])].join(', ')
}
