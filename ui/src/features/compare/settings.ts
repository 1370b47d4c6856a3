import { defineStore } from 'pinia'
import { computed, ref } from 'vue'
import type { Goal } from '@/components/DirectionSwitch.vue'
import type { Brush } from '@/lib/brushes'
import { toggled } from '@/lib/names'
import { choiceParameter, flagParameter, listParameter, textParameter } from '@/state/address'
import { useFilter } from '@/state/filter'
import { useSelection } from '@/state/selection'
import type { Column } from '@/state/useColumns'

export const PANELS = [
  'table',
  'parallel',
  'scatter',
  'groups',
  'importance',
  'side',
  'pipeline',
] as const

const METRIC_GROUPS = ['best', 'last', 'tail', 'result', 'at_best', 'best_step']
export const isMetric = ({ group, name }: Column) =>
  METRIC_GROUPS.includes(group) || name === 'trial:value'

/** What people most likely judge by: the best accuracy or its like on held-out data, else the loss. */
export function likelyMetric(columns: Column[]): string {
  const rating = ({ name, group, goal, differs }: Column) =>
    16 * Number(differs) +
    8 * Number(/\b(eval|val|valid|validation|test|dev)(\b|_)/i.test(name)) +
    4 * Number(goal === 'maximize') +
    2 * Number(/loss/i.test(name)) +
    Number(group === (goal === 'maximize' ? 'best' : 'tail'))
  return columns.filter(isMetric).toSorted((a, b) => rating(b) - rating(a))[0]?.name ?? ''
}

/** How runs are compared. All but the search is in the address. */
export const useCompareSettings = defineStore('compare', () => {
  const filter = useFilter()
  const selection = useSelection()
  const panel = choiceParameter('panel', PANELS)
  const sort = listParameter('order')
  const pinned = listParameter('fixed')
  /** The usual columns that are hidden, and the others that are shown. */
  const flipped = listParameter('columns')
  const onlyDiffering = flagParameter('differing')
  const metric = textParameter('metric')
  const axes = listParameter('axis')
  const [x, y] = [textParameter('across'), textParameter('up')]
  /** The axes whose scale is not the one that suits their values. */
  const otherScale = listParameter('scale')
  const search = ref('')

  const isShown = (column: Column) => column.is_usual !== flipped.value.includes(column.name)
  const directionOf = (name: string) =>
    sort.value.includes(name)
      ? 'ascending'
      : sort.value.includes(`-${name}`)
        ? 'descending'
        : undefined

  /** The best first, then the other way round, then not at all. `adds` keeps the other keys. */
  function cycleSort(column: Column, adds: boolean) {
    const turns = [column.name, `-${column.name}`]
    if (column.goal === 'maximize' && isMetric(column)) turns.reverse()
    const next = turns[turns.findIndex((key) => sort.value.includes(key)) + 1]
    const others = adds ? sort.value.filter((key) => !turns.includes(key)) : []
    sort.value = next ? [...others, next] : others
  }

  /** The goal holds for all columns of a scalar, but for its best step, which is no value of it. */
  function setGoal(column: string, goal: Goal) {
    const name = column.startsWith('best_step:') ? column : column.slice(column.indexOf(':') + 1)
    for (const side of ['minimize', 'maximize'] as const) {
      const others = filter[side].filter((other) => other !== name)
      filter[side] = side === goal ? [...others, name] : others
    }
  }

  /** A new filter or brush is a new choice of runs, so earlier ticks give way to it. */
  const where = computed({
    get: () => filter.where,
    set(text) {
      filter.where = text
      selection.reset()
    },
  })
  function setBrushes(columns: string[], brushes: (Brush | undefined)[]) {
    const kept = filter.brushes.filter(({ column }) => !columns.includes(column))
    const next = [...kept, ...brushes.filter((brush) => !!brush)]
    if (next.length === kept.length && kept.length === filter.brushes.length) return
    filter.brushes = next
    selection.reset()
  }

  return {
    ...{
      panel,
      sort,
      pinned,
      flipped,
      onlyDiffering,
      metric,
      axes,
      x,
      y,
      otherScale,
      search,
      where,
    },
    ...{ isShown, directionOf, cycleSort, setGoal, setBrushes },
    flipScale: (name: string) => (otherScale.value = toggled(otherScale.value, name)),
  }
})
