import type { Schemas } from '@/api/client'

/** An attribute's or a constant's value. */
export const valueOf = (value: unknown): string =>
  Array.isArray(value)
    ? `[${value.map(valueOf).join(', ')}]`
    : value === null || value === ''
      ? '–'
      : String(value)

/** `float32[1, 64]` for each output that anything is known of. */
export const outputsOf = ({ dtypes, shapes }: Schemas['GraphNode']) =>
  dtypes
    .map(
      (dtype, slot) =>
        dtype + (shapes[slot] ? `[${shapes[slot].map((size) => size ?? '?').join(', ')}]` : ''),
    )
    .filter(Boolean)
