/** Choosing the range of an axis. */

export type Range = [number, number]

/** The least and greatest of the values that an axis can show. */
export function extent(values: number[], isLog = false): Range | undefined {
  let low = Infinity
  let high = -Infinity
  for (const value of values) {
    if (!Number.isFinite(value) || (isLog && value <= 0)) continue
    if (value < low) low = value
    if (value > high) high = value
  }
  return low <= high ? [low, high] : undefined
}

/** A range with some room. A constant is put in the middle of a range of its own magnitude. */
export function padded([low, high]: Range, isLog: boolean, share: number): Range {
  if (isLog) {
    const factor = high > low * (1 + 1e-9) ? Math.exp((Math.log(high) - Math.log(low)) * share) : 2
    return [low / factor || low, Math.min(high * factor, Number.MAX_VALUE)]
  }
  const isConstant = high - low <= Math.abs(high) * 1e-14
  const room = isConstant ? Math.abs(high) / 2 || 1 : high * share - low * share
  // The limit keeps the width of the range finite.
  return [Math.max(low - room, -8e307), Math.min(high + room, 8e307)]
}

/** Values this many times further out than the bulk is wide would flatten everything else. */
const BLOW_UP = 1000
const NEARBY = 1.5
/** Enough values to tell where the bulk is. Extremes are taken from all of them. */
const SURVEYED = 1000

/**
 * The range of the values without a blow-up, such as that of a run that diverged; undefined if
 * there is none. `always` are values that stay in view whatever they are.
 */
export function withoutBlowUp(values: number[], always: number[]): Range | undefined {
  const stride = Math.ceil(values.length / SURVEYED)
  const surveyed = values.filter((value, i) => i % stride === 0 && Number.isFinite(value))
  if (surveyed.length < 10) return undefined
  const sorted = new Float64Array(surveyed).sort()
  const at = (share: number) => sorted[Math.round((sorted.length - 1) * share)]
  const [low, high] = extent([at(0.15), at(0.85), ...always])!
  const [least, greatest] = extent(values)!
  const width = high - low
  if (!width || greatest - least < width * BLOW_UP) return undefined
  return extent(
    values.filter((value) => value >= low - width * NEARBY && value <= high + width * NEARBY),
  )
}
