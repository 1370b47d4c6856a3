/** A study's trials in the order begun, and the best so far. */
import type { Schemas } from '@/api/client'
import { placed, plot, type Plot, type Size } from '@/plot/axes'
import { nonFiniteMarks } from '@/plot/marks'
import { extent, padded, withoutBlowUp } from '@/plot/ranges'
import { dots, type Theme } from '@/plot/scene'

/** After each trial the best value up to it, or NaN while there is none. */
export function bestSoFar({ trials, goal }: Pick<Schemas['Study'], 'trials' | 'goal'>): number[] {
  const better = goal === 'minimize' ? Math.min : Math.max
  let best = NaN
  return trials.map(
    ({ value }) =>
      (best = value === null ? best : Number.isNaN(best) ? value : better(best, value)),
  )
}

export function draw(study: Schemas['Study'], size: Size, theme: Theme): Plot {
  const numbers = study.trials.map(({ number }) => number)
  const values = study.trials.map(({ value }) => value ?? NaN)
  const best = bestSoFar(study)
  const finite = values.filter(Number.isFinite)
  const range = withoutBlowUp(finite, best.slice(-1)) ?? extent(finite) ?? [0, 1]
  const last = numbers.at(-1)! + Math.max(study.planned - study.ended, 0)
  const result = plot(
    size,
    { range: [0.5, last + 0.5], unit: 'count' },
    { range: padded(range, false, 0.1), unit: 'value' },
    theme,
  )

  const stairs = placed(
    result,
    numbers.flatMap((number) => [number, number]).slice(1),
    best.flatMap((value) => [value, value]).slice(0, -1),
  )
  const marked = (state: string) =>
    study.trials.map((trial) => (trial.state === state && trial.value === null ? NaN : 0))
  // Trials without a result are marked at the edge where the bad ones are.
  const { frame } = result
  const edge =
    study.goal === 'minimize' ? result : { ...result, frame: { ...frame, top: frame.bottom - 6 } }
  const shapes = [
    { points: stairs, stroke: theme.accent, width: 2, clipped: true },
    { ...dots(placed(result, numbers, values), theme.muted, 7), clipped: true },
    dots(
      placed(
        result,
        numbers,
        values.map((value, i) => (value === best[i] && value !== best[i - 1] ? value : NaN)),
      ),
      theme.accent,
      9,
    ),
    ...nonFiniteMarks(edge, numbers, marked('pruned'), theme.muted),
    ...['failed', 'complete'].flatMap((state) =>
      nonFiniteMarks(edge, numbers, marked(state), theme.danger),
    ),
  ]
  return { ...result, shapes: [...result.shapes, ...shapes] }
}
